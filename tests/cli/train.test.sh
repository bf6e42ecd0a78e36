#!/bin/sh
# lrtrain train, and the command line in general.
. tests/cli/lib.sh

# The reference values here are from R 4.2's glm and lm.
test_logistic_statistics_match_r() {
    exits 0 lrtrain data/exams.csv --stats --json
    near "$(field out '"(bias)"' value)" -7.530757923305
    near "$(field out '"(bias)"' std_error)" 1.501947455896
    near "$(field out '"hours"' p_value)" 1.98079707915e-14 1e-8
    near "$(field out '"sleep"' odds_ratio)" 'exp(0.504449746340)'
    near "$(field out '"aic"' aic)" 155.1562452283676
}

test_linear_statistics_match_r() {
    exits 0 lrtrain data/exams.csv -y hours --stats --json
    near "$(field out '"passed"' p_value)" 2.27492041145e-31
    near "$(field out '"sleep"' ci_high)" -0.041926731297088
    near "$(field out '"sigma"' sigma)" 2.528756165310394
    near "$(field out '"aic"' aic)" 943.6437047530645
    near "$(field out '"r2"' r2)" 0.49876901265017
}

test_a_real_file_matches_r_from_a_pipe_too() {
    lrtrain data/penguins.csv -y sex --json 2>err | grep -v '"file"' >from-file
    has err 'dropped 11 rows'
    near "$(field from-file species=Gentoo value)" -8.7662597915011
    tr '\n' '\r' <data/penguins.csv | lrtrain - -ysex --json -q | grep -v '"file"' | cmp - from-file
}

test_reports_say_what_was_done() {
    exits 0 lrtrain data/penguins.csv -y species --l2 0.1 --l1 0.001 --balance --cv 3 --no-bias
    has out '3 classes'
    has out 'cross-validated'
    has out 'root mean square'
    exits 0 lrtrain data/exams.csv --mode minibatch --batch-size=8 --holdout 0.25
    has out '150 to train and 50 to test'
    has out 'batches of 8'
    has out 'held-out rows'
    exits 0 lrtrain data/exams.csv -m perceptron --epochs 20
    has out 'the best was epoch'
    exits 0 lrtrain "$ROOT/tests/fixtures/customers.csv" --features age --stats
    has out 'yes vs maybe'
    exits 0 lrtrain data/penguins.csv
    has err 'pass -m logistic'
}

test_the_report_and_json_state_what_shaped_the_fit() {
    { echo Survey && cat data/penguins.csv && echo 'Source: Palmer Station'; } >p.csv
    exits 0 lrtrain p.csv -y island --positive Dream --weights year --threshold 0.3 --lr 1 --epochs 2
    tr -s '\n ' '  ' <out >report
    for part in '2 rows skipped' '19 missing cells filled' 'counts, with the sum 690762' 'threshold 0.3' \
        'baseline species=Adelie, sex=female' 'lr 1 (constant)'; do
        has report "$part"
    done
    exits 0 lrtrain p.csv -y sex -q --json
    same "$(cat err)" ''
    has out '"dropped 11 rows where the target, sex, is missing"'
    same "$(field out dropped_rows dropped_rows) $(field out filled_cells filled_cells)" '11 0'
}

test_statistics_come_from_complete_rows_only() {
    exits 0 lrtrain data/penguins.csv -y body_mass_g --stats --json
    has out '"rows": 333'
    has out p_value
    exits 0 lrtrain data/penguins.csv -y body_mass_g --stats --json --missing mean
    has out '"rows": 342'
    lacks out p_value
}

test_the_method_that_finished_is_the_one_reported() {
    printf 'a,b,y\n1,1.00001,0\n2,2,1\n3,3.00001,1\n4,4,0\n5,5.00001,0\n6,6,1\n' >close.csv
    exits 0 lrtrain close.csv --mode lbfgs
    has out "Method  Newton's method"
    has err 'L-BFGS could not vouch'
}

test_json_records_the_settings() {
    exits 0 lrtrain data/penguins.csv -y sex --features bill_depth_mm --weights year --mode sgd \
        --init 1,0 --tol 0.1 --momentum 0.5 --seed 7 --cv 2 --holdout 0.1 --stats --json
    for part in '"lr": ' '"schedule": "linear"' '"momentum": 0.5' '"seed": 7' '"init": [1, 0]' '"cv": {' '"holdout": {' \
        '"weights": "year"' '"no_stats"'; do
        has out "$part"
    done
    printf 'id,x,y\n1,2,3\n2,3,5\n3,5,6\n' | lrtrain - --json -q >out
    has out '{"column": "id", "reason": "identifier"}'
}

test_seeds_matter_and_outputs_do_not() {
    lrtrain data/exams.csv --mode sgd -q -o plain.json
    lrtrain data/exams.csv --mode sgd -q -o rich.json --curve c.csv --plot p.svg --landscape l.svg
    lrtrain data/exams.csv --mode sgd -q -o other.json --seed 2
    cmp plain.json rich.json
    ! cmp -s plain.json other.json || fail 'the seed changed nothing'
}

test_divergence_keeps_the_curve_but_not_the_model() {
    echo old >m.json
    refuses 3 'try --lr' data/exams.csv -m linear --lr 50 -o m.json --curve c.csv --summary s.csv
    same "$(cat m.json)" old
    same "$(cell s.csv status 1)" diverged
    lacks c.csv nan
    has out 'diverged after'
    exits 0 lrtrain data/exams.csv -m linear --lr 50 --allow-divergence --json
    has out '"cost": null'
    exits 0 lrtrain data/exams.csv -m linear --mode hebb --lr 1
}

test_unused_options_get_a_note() {
    exits 0 lrtrain data/exams.csv --mode newton --lr 1 --batch-size 4 --epochs 9 --curve c.csv
    has err 'does not use --lr, --batch-size'
    has err '--mode batch'
    lines c.csv 11
    exits 0 lrtrain inspect data/exams.csv --lr 1
    has err 'inspect does not use --lr'
    exits 0 lrtrain data/penguins.csv -q
    same "$(cat out err)" ''
}

test_mistakes_get_the_nearest_match() {
    refuses 2 --epochs data/exams.csv --epoch5 3
    refuses 2 --model data/exams.csv -model linear
    refuses 2 '"passed"' data/exams.csv -y pased
    refuses 2 'is minibatch' data/exams.csv --mode minbatch
    refuses 2 'is compare' comapre data/exams.csv
    refuses 2 '"Gentoo"' data/penguins.csv -y species --positive gento
}

test_bad_usage_exits_2() {
    refuses 2 usage
    refuses 2 usage predict model.json
    for options in --lr '--lr 0' '--lr x' '--lr 1,2' '--epochs 1.5' '--holdout 1' '--json=1' \
        '--memory lots' '--delimiter ab' '--delimiter 1' '--decimal x' '--header --no-header' \
        '-m linear --loss cross-entropy' '-m perceptron --mode newton' '-m perceptron --l2 1' \
        '-m perceptron --loss mse' '--mode direct' '-m linear --mode direct --l1 1' '--init 1' \
        '--init a,b,c' '--cv 201' '--holdout 0.001' '--holdout 0.2 --test data/exams.csv' '--keep hours' \
        '-y hours --balance' '--weights passed -y passed' '--drop hours --features hours' \
        '--curve - --json' '--curve a --summary ./a' '--plot p.png' '--encoding no-such' '--measure holdout_mse --plot p'; do
        # shellcheck disable=SC2086 # split on purpose
        exits 2 lrtrain data/exams.csv $options
    done
    refuses 2 'two classes' data/penguins.csv -y species -m linear
    refuses 2 'two classes' data/penguins.csv -y species -m linear
}

test_bad_data_exits_1() {
    refuses 1 missing.csv missing.csv
    refuses 1 data data
    printf 'x,sold\n1,1\n2,1\n' >one.csv
    refuses 1 'sold, is "1" in every row' one.csv -m logistic
    refuses 1 'nothing to fit' one.csv --no-bias --drop x
    printf 'x,y\n1e200,1\n2,\n3,3\n' >huge.csv
    refuses 1 'column x' huge.csv
    printf 'x,y\n1,\n,2\n' >gaps.csv
    refuses 1 'leaves none' gaps.csv --missing drop
}

test_other_encodings_are_named_and_never_guessed() {
    printf 'ville,y\nN\356mes,1\nLyon,0\nN\356mes,3\n' >latin.csv
    refuses 1 --encoding latin.csv
    [ "$ISO" != 1 ] || skip 'the ISO build has no --encoding'
    printf '\377\376x\0,\0y\0\n\0001\0,\0002\0\n\0002\0,\0005\0\n\0' >wide.csv
    refuses 1 '--encoding utf-16' wide.csv
    printf '\377\376\0\0x\0\0\0' >wider.csv
    refuses 1 '--encoding utf-32' wider.csv
    lrtrain wide.csv --encoding utf-16 -m linear --json >out 2>err || skip "$(cat err)"
    near "$(field out '"term": "x"' value)" 3
    exits 0 lrtrain latin.csv --encoding windows-1252
    has out 'ville=Nîmes'
    refuses 1 'line 2' latin.csv --encoding ascii
    printf 'x,y\n1,no\n2,yes\n3,no\n4,yes' | lrtrain - --encoding windows-1258 >out
    has out 'yes (positive) against no'
    # Each euro sign takes three bytes of UTF-8, so the last piece does not fit at once.
    { echo g,y && yes "$(printf '\200\200\200\200\200\200\200,1\na,0')" | head -n 4000; } >euros.csv
    exits 0 lrtrain inspect euros.csv --encoding windows-1252
    has out '4000 rows'
}

test_inspect_shows_how_a_file_is_read() {
    printf 'Report\nid;day;price;town;sold\n1;01.02.2024;1,5;a;ja\n2;02.02.2024;;b;nein\n' >export.csv
    exits 0 lrtrain inspect export.csv
    has out 'separated by semicolons, decimal comma, a header, starting on line 2'
    has out 'left out: date'
    exits 0 lrtrain inspect export.csv --json --delimiter semicolon --skip 1
    has out '{"name": "price", "type": "numeric", "missing": 1, "role": "feature"}'
    { cat data/exams.csv && echo 'many,7,1'; } >stray.csv
    refuses 1 'line 202' inspect stray.csv --json
    has out '"rows": 201'
}

test_text_cannot_drive_the_terminal() {
    printf '\033[2Jx,y\n1,\033[31ma\n2,b\n3,\033[31ma\n4,b\n' >codes.csv
    { lrtrain codes.csv --lr 1 --name "$(printf '\033]0;')"; lrtrain codes.csv --json; lrtrain inspect codes.csv; } >out 2>&1
    lacks out "$(printf '\033')"
    has out '\x1b[2Jx'
}

test_help_and_manuals_cover_every_option() {
    exits 0 lrtrain --version
    has out 'lrtrain 2.'
    exits 0 lrtrain predict --help
    has out --keep
    lacks out --epochs
    lrtrain --help >help
    same "$(sed -n 4p help)" Examples
    same "$(awk 'length > 80' help)" ''
    lrtrain --generate man | sed 's/\\-/-/g' >page
    lrtrain --generate bash >for-bash
    lrtrain --generate zsh >for-zsh
    sed -n 's/^  .... *\(--[a-z0-9-]*\).*/\1/p' help >options
    holds "$(awk 'END { print NR }' options) > 45"
    while read -r option; do
        for file in page for-bash for-zsh "$ROOT/docs/commands.md"; do has "$file" "$option"; done
    done <options
}

test_bash_completes_a_value_after_an_equals_sign() {
    command -v bash >/dev/null || skip 'no bash'
    lrtrain --generate bash >for-bash
    for words in '--mode = ba' '--mode ba' '--schedule ='; do
        bash -c ". ./for-bash; COMP_WORDS=(lrtrain $words); COMP_CWORD=\$((\${#COMP_WORDS[@]} - 1))
            _lrtrain; echo \"\${COMPREPLY[*]}\""
    done >out
    same "$(tr '\n' , <out)" 'batch,batch,constant decay linear,'
}

run_tests
