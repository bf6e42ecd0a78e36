#!/bin/sh
# Figures, the report page and the trace.
. tests/cli/lib.sh

test_the_trace_has_each_step() {
    exits 0 lrtrain data/and.csv -m perceptron --no-scale --no-shuffle --epochs 1 --name p --trace -
    same "$(tr '\n' ' ' <out)" 'run,epoch,step,row,z,h,error,(bias),a,b p,0,0,,,,,0,0,0 p,1,1,1,0,1,-1,-1,0,0 p,1,2,2,-1,0,0,-1,0,0 p,1,3,3,-1,0,0,-1,0,0 p,1,4,4,-1,0,1,0,1,1 '
    for options in '--mode sgd' '--mode minibatch --momentum 0.5' '--mode batch'; do
        # shellcheck disable=SC2086 # they are several words
        lrtrain data/exams.csv $options --epochs 3 --trace t.csv -q -o traced.json
        # shellcheck disable=SC2086
        lrtrain data/exams.csv $options --epochs 3 -q -o - | cmp - traced.json
        same "$(tail -n 1 t.csv | cut -d, -f9)" "$(field traced.json '"term": "hours"' value)"
    done
    lines t.csv 5
    exits 0 lrtrain compare data/penguins.csv -y species --mode minibatch --epochs 2 --trace -
    lines out 47
    has out ',Gentoo:year'
    table 40000 >long.csv
    refuses 2 'limit of 128 MiB' long.csv --mode sgd --epochs 1000 --trace long-trace.csv
    refuses 2 'in memory' long.csv --memory 64K --trace long-trace.csv
}

test_seeds_are_one_line_and_one_band() {
    exits 0 lrtrain compare data/exams.csv --mode sgd --lr 0.01,0.1 --epochs 5 --seed 1..3,7 \
        --summary s.csv --curve c.csv --plot p.svg
    lines s.csv 9
    same "$(grep -c '^lr=' out)" 2
    mean=$(awk -F, 'NR > 5 { sum += $15 } END { printf "%.4g", sum / 4 }' s.csv)
    grep -q "^lr=0.1 .* $mean (" out
    same "$(grep -c fill-opacity p.svg)" 2
    same "$(lrtrain plot c.csv --plot - | grep -c fill-opacity)" 2
    refuses 2 'limit of 10000' compare data/exams.csv --seed 1..1e12
    refuses 2 '5..1' compare data/exams.csv --seed 5..1
}

test_a_dozen_runs_pair_up_and_fit_the_screen() {
    exits 0 lrtrain compare data/exams.csv --loss cross-entropy,mse --mode batch,sgd --lr 0.01,0.1,1 \
        --epochs 20 --plot p.svg
    tail -n 23 out >screen
    has screen 'Data '
    has screen 'by mse, '
    has out '+++ lr=1'
    same "$(awk 'length > 80' out)" ''
    has p.svg '>mse stochastic<'
    has p.svg '>minimum<'
    lacks p.svg 'own cost'
}

test_the_fit_figure_marks_the_boundary() {
    exits 0 lrtrain compare data/far.csv -m linear,logistic --figure fit=- --title 'a <b>'
    has out 'linear is at 5.31'
    has out '<title>a &lt;b&gt;</title>'
    # The boundary of these rows is a = b, which is the panel's diagonal.
    printf 'a,b,y\n0,1,0\n1,0,1\n1,2,0\n2,1,1\n0,0,0\n0,0,1\n2,2,0\n2,2,1\n' >tie.csv
    exits 0 lrtrain tie.csv --l2 0.1 --figure fit=-
    grep -Eq 'M2.0 [0-9.]+h0L[0-9.]+ 2.0"|M[0-9.]+ 2.0h0L2.0 [0-9.]+"' out
    exits 0 lrtrain data/penguins.csv -y species --features bill_length_mm,bill_depth_mm --figure fit=-
    same "$(grep '#0072b2' out | head -n 1 | tr -cd L)" LLL
}

test_the_surface_runs_from_the_minimum() {
    exits 0 lrtrain compare data/near.csv --lr 1 --epochs 50 --figure surface=s.svg --summary s.csv
    near "$(sed -n 's/.*>cross-entropy, from \([0-9.]*\) .*/\1/p' s.svg)" "$(cell s.csv optimum 1)" 0.02
    has s.svg '½ MSE, from'
    has s.svg 'θ of x'
    exits 0 lrtrain compare data/penguins.csv -y species --l2 0.1 --lr 1,1e9 --epochs 9 --figure surface=-
    has out 'slice of'
    has out '+ penalty'
    lacks out nan
}

test_figures_of_many_rows_stay_small() {
    table 200000 >long.csv
    for model in logistic linear; do
        lrtrain long.csv -m $model --features a,b -q --figure fit=1.svg --figure surface=2.svg \
            --figure scores=3.svg --figure terms=4.svg
        holds "$(cat 1.svg 2.svg 3.svg 4.svg | wc -c) < 250000"
    done
    has 3.svg 'Normal Q-Q'
    has 4.svg '95% intervals'
}

test_a_figure_that_cannot_apply_is_refused() {
    refuses 2 'one or two numeric' data/penguins.csv -y sex --figure fit=f.svg
    refuses 2 'all linear' compare data/near.csv -m linear,logistic --figure surface=f.svg
    refuses 2 probabilities data/penguins.csv -y species -m perceptron --figure scores=f.svg
    refuses 2 'nearest to "bowl"' data/near.csv --figure bowl=f.svg
    refuses 2 'a kind and a file' data/near.csv --figure f.svg
    refuses 2 'writes SVG' data/near.csv --figure fit=f.png
    refuses 2 'both name' data/near.csv --figure fit=f.svg --figure terms=f.svg
    [ ! -e f.svg ]
}

test_the_report_is_one_page_of_text() {
    sed '1s/.*/<script>,a\&b,<i>y/' data/exams.csv >marked.csv
    echo 'NA,7,1' >>marked.csv
    lrtrain marked.csv --lr 1 --epochs 20 -q --report r.html -o m.json --name "it's"
    for part in "<pre>lrtrain marked.csv --lr 1" "'it'\\''s'" '&lt;script&gt;' 'separated by commas' \
        'filled missing cells' 'Training on' 'The fit to' 'The cost surface' ROC 'The terms'; do
        has r.html "$part"
    done
    lacks r.html '<script'
    lacks r.html '<i>'
    lacks r.html href
    exits 0 lrtrain eval m.json marked.csv --report e.html --threshold 0.3
    has e.html "<td>0.3</td><td>$(sed -n 's/^precision *//p' out)</td><td>$(sed -n 's/^recall *//p' out)</td>"
    exits 0 lrtrain compare data/penguins.csv -y species --epochs 5 --holdout 0.2 --report -
    has out 'share that is right'
    exits 0 lrtrain data/exams.csv --lr 1000 --epochs 9 --allow-divergence --report -
    has out 'These diverged'
}

test_a_penalty_path_is_reported_and_drawn() {
    exits 0 lrtrain data/penguins.csv -y species --l1 auto --figure path=p.svg
    has out 'within'
    has p.svg ':bill_length_mm<'
    exits 0 lrtrain compare data/exams.csv --l2 0,auto --holdout 0.2 --json
    has out '"name": "l2=auto"'
    has out '"best_on": "cv"'
    has out '{"l1": 0, "l2": 1000, "nonzero": 2, "cv_cost": '
    refuses 2 'auto' data/exams.csv --figure path=p.svg
    refuses 2 perceptron data/exams.csv -m perceptron --l1 auto
}

test_training_goes_on_from_a_saved_model() {
    lrtrain data/exams.csv --lr 0.5 --epochs 5 -q -o m.json
    lrtrain data/exams.csv --lr 0.5 --epochs 7 -q -o m.json --init m.json
    exits 0 lrtrain data/exams.csv --lr 0.5 --epochs 12 -o whole.json
    near "$(field m.json '"cost"' cost)" "$(field whole.json '"cost"' cost)" 1e-13
    has out '% above the minimum'
    has out 0.372891
    refuses 2 'overwrite an input' data/exams.csv --init m.json --curve m.json
    refuses 3 diverged data/near.csv -m linear --holdout 0.3 --patience 3 --lr 3
    refuses 2 'held-out rows' data/exams.csv --patience 3
    refuses 2 perceptron data/exams.csv -m perceptron --optimizer accelerated
}

test_the_levels_of_a_large_category_have_their_intervals() {
    staff >staff.csv
    lrtrain staff.csv -f 'y ~ who' --robust --figure terms=figure.svg >/dev/null
    lrtrain staff.csv -f 'y ~ who' --robust --report page.html >/dev/null
    has figure.svg '95% intervals'
    has page.html '95% intervals'
}

run_tests
