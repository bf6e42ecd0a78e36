#!/bin/sh
# Model files, lrtrain predict and lrtrain eval.
. tests/cli/lib.sh
FIXTURES=$ROOT/tests/fixtures

test_files_of_format_1_still_open() {
    printf 'city,age\nNice,50\nOslo,unknown\n' >new.csv
    exits 0 lrtrain predict "$FIXTURES/logistic-v1.json" new.csv --missing mean
    near "$(cell out probability 1)" '1 / (1 + exp(0.9891711742476761 - 50 * 0.00736416379417446 - 0.6320130947717213))' 1e-14
    near "$(cell out probability 2)" '1 / (1 + exp(0.6607294690274952))' 1e-14
    same "$(cell out prediction 1),$(cell out prediction 2)" 'yes,not yes'
    has err '"Oslo" on line 3'
    has err '1 in age'
    exits 0 lrtrain eval "$FIXTURES/softmax-v1.json" "$FIXTURES/customers.csv" --json
    near "$(field out cross_entropy cross_entropy)" "$(field "$FIXTURES/softmax-v1.json" training cost)"
    exits 0 lrtrain eval "$FIXTURES/linear-v1.json" "$FIXTURES/customers.csv" --json
    near "$(field out '"mse"' mse) / 2" "$(field "$FIXTURES/linear-v1.json" training cost)"
    exits 0 lrtrain plot "$FIXTURES/curves-v1.csv"
    has out '*** cross-entropy   ooo mse   ... held-out rows'
}

test_format_1_keeps_its_levels_and_its_way_with_numbers() {
    printf 'kind,size\nNA,2.5\n?,2.50\n\\N,10\nplain,1e1\n,2.5\n' >new.csv
    exits 0 lrtrain predict "$FIXTURES/markers-v1.json" new.csv
    same "$(awk 'NR > 1 { printf "%.6g ", $1 }' out)" '2 1 13 14 7 '
}

test_files_of_format_2_still_open() {
    for model in logistic linear; do
        exits 0 lrtrain eval "$FIXTURES/$model-v2.json" "$FIXTURES/members.csv" --json
        [ $model = linear ] && cost="$(field out '"mse"' mse) / 2" || cost=$(field out cross_entropy cross_entropy)
        near "$cost" "$(field "$FIXTURES/$model-v2.json" training cost)"
    done
    exits 0 lrtrain predict "$FIXTURES/logistic-v2.json" "$FIXTURES/members.csv"
    same "$(cut -d, -f1 out | sort -u | tr '\n' ' ')" '001 002 prediction '
}

test_answers_match_however_they_are_spelled() {
    spelled() { printf 'member,n,y\n%s,1,%s\n%s,2,%s\n%s,3,%s\n%s,1,%s\n%s,2,%s\n%s,5,%s\n' "$1" "$1" "$1" "$2" "$1" "$1" "$2" "$1" "$2" "$2" "$2" "$1"; }
    spelled True False >a.csv && spelled 1 0 >b.csv && spelled y N >c.csv && spelled 1.0 0.0 >d.csv
    for trained in a b c d; do
        lrtrain $trained.csv -q -o m.json
        for scored in a b c d; do
            lrtrain eval m.json $scored.csv --json >scores
            lrtrain $trained.csv --test $scored.csv -q --summary s.csv
            near "$(field scores cross_entropy cross_entropy)" "$(field m.json training cost)"
            near "$(cell s.csv holdout_cross_entropy 1)" "$(field m.json training cost)"
        done
    done
    printf 'member,n,y\n1,yes,1\n' >new.csv
    refuses 1 'column n: "yes" is not a number' predict m.json new.csv
    refuses 1 'column n: "yes" is not a number' d.csv --test new.csv
}

test_an_unseen_level_is_refused_unless_it_is_a_rarity() {
    lrtrain "$FIXTURES/customers.csv" -q -o m.json
    printf 'age,city\n30,Lyon\n30,Pariss\n' >new.csv
    refuses 1 'line 3, column city: "Pariss" is not a level that was trained on; the nearest is "Paris"' predict m.json new.csv
    awk 'BEGIN { print "g,y"; for (i = 0; i < 90; i++) print "g" i % 30 "," i }' | lrtrain - -q -o m.json
    printf 'g\ng1\ng2\nnew\n' >new.csv
    exits 0 lrtrain predict m.json new.csv
    refuses 1 '"new"' predict m.json new.csv --missing error
    printf 'g\nG1\nG2\ng3\n' >new.csv
    refuses 1 'nearest is "g1"' predict m.json new.csv
}

test_a_column_keeps_its_sign() {
    signed() { printf 'x,y\n1%s,2\n2%s,3\n4%s,7\n' "$1" "$1" "$1"; }
    signed % >percent.csv && signed '' >plain.csv && signed '$' >dollars.csv && signed € >euros.csv
    for pair in percent:plain plain:percent dollars:euros dollars:percent; do
        lrtrain "${pair%:*}.csv" -q -o m.json
        refuses 1 'where the training rows had' predict m.json "${pair#*:}.csv"
    done
    exits 0 lrtrain predict m.json plain.csv
}

test_predict_writes_a_row_for_each_row_in_order() {
    table 50000 >big.csv
    lrtrain big.csv -q -o m.json
    lrtrain predict m.json big.csv --keep a,y --threads 3 -o p.csv
    same "$(head -n 1 p.csv)" a,y,prediction,probability
    cut -d, -f1,4 big.csv >kept
    cut -d, -f1,2 p.csv | cmp - kept
    lrtrain predict m.json - --keep a --keep y --threads 1 --memory 64K <big.csv | cmp - p.csv
    near "$(awk -F, 'NR > 1 { sum -= log($2 ? $4 : 1 - $4) } END { printf "%.15g", sum / 50000 }' p.csv)" \
        "$(field m.json training cost)"
    echo 'soon,1,k1,0' >>big.csv
    refuses 1 'line 50002' predict m.json big.csv
    same "$(cat out)" ''
}

test_predict_skips_no_row_above_the_last_value() {
    lrtrain data/exams.csv -q -o m.json
    printf 'hours,sleep\n-,-\n,\n1,7\nTotal,7\n,\n' >new.csv
    exits 0 lrtrain predict m.json new.csv --na - --na Total
    lines out 5
    same "$(cell out probability 1)" "$(cell out probability 2)"
    has err 'skipped 1 row with no values, from line 6'
    printf 'hours,sleep\nh,h\n1,7\n2,7\n3,7\n' >new.csv
    refuses 1 'line 2' predict m.json new.csv
    has err 'if the row gives units'
}

test_each_kind_of_model_predicts() {
    lrtrain data/penguins.csv -y species -q -o softmax.json
    exits 0 lrtrain predict softmax.json data/penguins.csv
    same "$(head -n 1 out)" prediction,probability_Adelie,probability_Chinstrap,probability_Gentoo
    lines out 345
    near "$(cell out probability_Adelie 1) + $(cell out probability_Chinstrap 1) + $(cell out probability_Gentoo 1)" 1
    lrtrain data/and.csv -m perceptron -q -o - | lrtrain predict - data/and.csv >out
    same "$(tr '\n' ' ' <out)" 'prediction 0 0 0 1 '
    printf '1,3\n2,5\n4,9\n' | lrtrain - -q -o line.json
    echo 10 | lrtrain predict line.json - >out
    near "$(cell out prediction 1)" 21 1e-15
}

test_kept_text_stays_text() {
    lrtrain data/exams.csv -q -o m.json
    printf 'note,hours,sleep\n=1+2,-1,7\n"a, ""b""",9,7\n' >new.csv
    exits 0 lrtrain predict m.json new.csv --keep note,hours --threshold 0.99
    has out "'=1+2,-1,0,"
    has out '"a, ""b""",9,0,'
}

test_eval_gives_the_confusion_matrix() {
    printf 'x,y\n1,no\n2,yes\n3,no\n4,yes\n' | lrtrain - -q -o m.json
    printf 'truth,x,n\nYES,9,3\nyes,0,1\nno,0,5\nno,9,2\n' >test.csv
    exits 0 lrtrain eval m.json test.csv -y truth --weights n --json
    same "$(tr -d ' \n' <out | sed 's/.*"confusion"://')" '[[5,2],[1,3]]}'
    near "$(field out precision precision)" 0.6
    exits 0 lrtrain eval m.json test.csv -y truth
    has out 'actual \ predicted'
    refuses 1 'no column "y"' eval m.json test.csv
    printf 'x,y\n1,no\n2,perhaps\n' >test.csv
    refuses 1 'line 3, column y: "perhaps" is not one of the classes' eval m.json test.csv
    printf 'x,y\n1,no\n,perhaps\n' | lrtrain eval m.json - --missing drop
    printf 'hours,sleep,passed\n1,7,2\n' >test.csv
    refuses 1 '"2" is not one of the classes' data/exams.csv --test test.csv
    refuses 1 'no column "x"' predict m.json data/exams.csv
    refuses 2 'a row for every row' predict m.json test.csv --missing drop
}

test_a_damaged_or_newer_model_is_refused() {
    model=$FIXTURES/logistic-v1.json data=$FIXTURES/customers.csv
    sed 's/"version": 1/"version": 3/' "$model" >m.json
    refuses 1 'newer lrtrain' predict m.json "$data"
    head -n 9 "$model" >m.json
    refuses 1 'm.json, line 10' predict m.json "$data"
    refuses 1 'not a model file' predict "$data" "$model"
    echo '{}' >m.json
    refuses 1 'not a model file' predict m.json "$data"
    for damage in 's/"logistic"/"forest"/' 's/"Nice", /"Lyon", /' 's/"fallback": 0/"fallback": 4/' \
        's/"scale": [0-9.]*/"scale": 0/' '/city=Lyon/d' 's/"value": 0.25/"value": 0.35/' 's/"not yes", //' \
        's/"threshold": 0.5/"threshold": 2/' 's/"bias": true/"bias": 1/' 's/"numeric": false, "c/"numeric": true, "c/'; do
        sed "$damage" "$model" >m.json
        refuses 1 'm.json: the model is damaged' predict m.json "$data"
    done
}

test_fuzz_inputs_stay_harmless() {
    for target in csv number model curve formula engine; do
        FUZZ_TARGET=$target FUZZ_FILE=scratch replay "$ROOT/tests/fuzz/inputs/$target"/*
    done
}

run_tests
