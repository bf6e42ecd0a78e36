#!/bin/sh
# Formulas and inference, from the command line to saved models and figures.
. tests/cli/lib.sh

FIXTURES=$ROOT/tests/fixtures

test_a_saved_formula_needs_only_the_raw_columns() {
    lrtrain data/penguins.csv -f 'log(body_mass_g / year) ~ ns(bill_depth_mm, 3) * sex + species:sqrt(flipper_length_mm)' \
        --baseline sex=male -q -o m.json --json >fit
    has fit '"term": "ns(bill_depth_mm, 3)2:sex=female"'
    exits 0 lrtrain eval m.json data/penguins.csv --json
    near "$(field out '"mse"' mse)" "$(field fit '"mse":' mse)" 1e-13
    printf 'sex,species,flipper_length_mm,bill_depth_mm\nmale,Gentoo,220,15\n,Adelie,,18\n' >new.csv
    exits 0 lrtrain predict m.json new.csv
    near "exp($(cell out prediction 1)) * 2008" 5400 0.05
    echo male,Adelie,-1,18 >>new.csv
    refuses 1 'line 4: sqrt(flipper_length_mm) has no valid value' predict m.json new.csv
    refuses 2 'standard errors' predict m.json new.csv --interval 0.9
    refuses 2 'nearest is "male"' data/penguins.csv --baseline sex=mael
    refuses 2 'nearest category is sex' data/penguins.csv --baseline sexx=male
    refuses 2 'takes the place' data/penguins.csv -f 'sex ~ .' --drop year
}

test_formula_files_of_format_2_still_open() {
    for model in formula counts; do
        exits 0 lrtrain eval "$FIXTURES/$model-v2.json" "$ROOT/data/penguins.csv" --missing drop --json
        [ $model = formula ] && cost="$(field out '"mse"' mse) / 2" || cost=$(field out cross_entropy cross_entropy)
        near "$cost" "$(field "$FIXTURES/$model-v2.json" training cost)"
        exits 0 lrtrain predict "$FIXTURES/$model-v2.json" data/penguins.csv --interval 0.5
    done
    for damage in 's/"variable": 1/"variable": 9/' 's/"term": 1/"term": 7/' 's/"knots": \[/&99, /' \
        's/"expression": "sex"/"expression": "log(sex)"/' 's/"left": "log(/&x/' 's/"rows": \[/&[1], /'; do
        sed "$damage" "$FIXTURES/formula-v2.json" >m.json
        refuses 1 damaged predict m.json data/penguins.csv
    done
}

# A line through four points: at their mean, the variance is σ² (1 + 1/4), and t with 2 degrees of
# freedom leaves a fifth outside 4 √2 / 3.
# The powers of the year span what those of the years since 2018 do.
test_intervals_keep_their_digits_on_nearly_collinear_terms() {
    awk 'BEGIN { print "year,since,lone,firm,pair,won"; for (i = 0; i < 600; i++)
        printf "%d,%d,%d,f%d,g%d,%d\n", 2015 + i % 6, i % 6 - 3, (i % 7 == 0), i % 41, (i % 11 < 5), (sin(i * i) > 0) }' >t.csv
    for errors in --stats --robust --cluster=firm --cluster=pair; do
        for column in year since; do
            lrtrain t.csv -f "won ~ poly($column, 3) + lone" "$errors" -o $column.json -q >/dev/null
            lrtrain predict $column.json t.csv --interval 0.95 -q >$column.csv
        done
        for row in 1 2 6; do
            near "$(cell year.csv upper $row)" "$(cell since.csv upper $row)" 1e-7
        done
    done
    lacks since.json '"root"'
    sed 's/"root": \[/&[1],/' year.json >damaged.json
    refuses 1 covariance predict damaged.json t.csv
}

test_an_interval_on_paper() {
    printf 'x,y\n1,1\n2,2\n3,4\n4,5\n' | lrtrain - --stats -q -o m.json
    printf 'x\n2.5\n' >new.csv
    exits 0 lrtrain predict m.json new.csv --interval 0.8
    near "$(cell out upper 1) - 3" '4 * sqrt(2) / 3 * sqrt(0.1 * 1.25)'
    # Three of four in one level: z is ln 3, with the variance 1/3 + 1.
    printf 'g,k,n\na,3,4\nb,1,2\nc,1,3\n' >counts.csv
    lrtrain counts.csv -f 'cbind(k, n - k) ~ g' --stats -q -o m.json
    exits 0 lrtrain predict m.json counts.csv --interval 0.95
    near "$(cell out lower 1)" '1 / (1 + exp(1.959963984540054 * sqrt(4 / 3)) / 3)'
}

test_streaming_changes_no_term() {
    table 30000 >t.csv
    set -- t.csv -f 'I(y + a) ~ ns(b, 3) * kind' --cluster b --cv 2 --json
    lrtrain "$@" >whole
    lrtrain "$@" --memory 64K --threads 3 | cmp - whole
    has whole '"clusters": 97'
}

test_the_report_reads_as_a_statistician_expects() {
    exits 0 lrtrain data/penguins.csv -f 'body_mass_g ~ species + sex' --robust
    lacks out epoch
    has out 'robust (HC1)'
    has out 'joint test'
    exits 0 lrtrain data/penguins.csv -f 'sex ~ body_mass_g' --firth
    grep -Eq '^body_mass_g .* 1[.]00[0-9]{2,} +1[.]00[0-9]+ +1[.]00[0-9]+$' out
    has out Firth
    exits 0 lrtrain data/penguins.csv -f 'bill_depth_mm ~ factor(body_mass_g) + sex' --stats
    grep -q '^body_mass_g: 92 terms' out
    exits 0 lrtrain inspect data/penguins.csv -f 'sex ~ year * island' --cluster species
    has out 'year:island=Dream'
    has out cluster
    refuses 2 'two classes' data/penguins.csv -y species --firth
    refuses 2 'no other' data/exams.csv --firth --l2 1
}

test_a_curved_boundary_is_drawn() {
    awk 'BEGIN { print "a,b,y"; for (i = 0; i < 300; i++) print sin(i) "," cos(7 * i) "," (sin(i)^2 + cos(7 * i)^2 < 0.5) }' >ring.csv
    exits 0 lrtrain ring.csv -f 'y ~ poly(a, b, 2)' --figure fit=-
    holds "$(grep '#0072b2' out | head -n 1 | tr -cd L | wc -c) > 100"
    same "$(grep '#0072b2' out | head -n 1 | tr -cd M)" M
    exits 0 lrtrain compare ring.csv -f 'b ~ ns(a, 3)' --l2 0.1,1 --report -
    has out 'The fit to'
    refuses 2 numeric data/penguins.csv -f 'year ~ sex' --figure fit=-
}

run_tests
