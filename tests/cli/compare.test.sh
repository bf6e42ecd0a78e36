#!/bin/sh
# lrtrain compare and plot, and the experiments.
. tests/cli/lib.sh

test_both_losses_start_alike_and_match_lone_runs() {
    exits 0 lrtrain compare data/exams.csv --epochs 20 --curve c.csv --summary s.csv
    has out 'Best    by cross_entropy, cross-entropy; by mse, cross-entropy; by error_rate'
    has out 'ooo mse'
    lacks out "$(printf '\033')"
    same "$(head -n 1 c.csv)" run,epoch,cost,cross_entropy,mse,error_rate
    lines c.csv 43
    same "$(cell c.csv cost 22)" 0.125
    same "$(cell s.csv lr 1)" "$(cell s.csv lr 2)"
    lrtrain data/exams.csv --loss mse --epochs 20 -q --summary alone.csv
    same "$(cell alone.csv cost 1)" "$(cell s.csv cost mse)"
}

test_a_grid_runs_each_valid_combination_once() {
    exits 0 lrtrain compare data/exams.csv --model linear,logistic,perceptron --loss cross-entropy,mse \
        --mode newton,minibatch --batch-size 4,8 --epochs 3 --summary s.csv --name g
    lines s.csv 12
    has s.csv 'g logistic mse minibatch batch-size=8,'
    has err skipped
    lrtrain compare data/exams.csv --lr 0.1,1,3 --cv 3 --epochs 9 --json --threads 1 >one
    lrtrain compare data/exams.csv --lr 0.1,1,3 --cv 3 --epochs 9 --json --threads 4 | cmp - one
    has one '"best_on": "cv"'
}

test_the_best_run_is_saved_and_divergence_is_only_marked() {
    exits 0 lrtrain compare data/exams.csv --lr 1000,0.01,1 --epochs 30 --test data/separable.csv \
        -o best.json --curve c.csv --plot p.svg
    has out 'Best    lr=1, by cross_entropy (measures are from the held-out rows)'
    has p.svg 'These diverged: lr=1000.'
    has p.svg 'held-out rows'
    same "$(head -n 1 c.csv | cut -d, -f7-)" holdout_cross_entropy,holdout_mse,holdout_error_rate
    lrtrain eval best.json data/separable.csv --json >scored
    near "$(field scored cross_entropy cross_entropy)" "$(cell c.csv holdout_cross_entropy 93)" 1e-14
    refuses 3 diverged compare data/exams.csv --lr 1000,2000 --epochs 30 -o none.json
    [ ! -e none.json ]
    refuses 3 separated compare data/separable.csv --l2 0,1
}

test_cross_validation_picks_among_penalties() {
    exits 0 lrtrain compare data/exams.csv --l2 0.001,0.1 --json
    has out '"best_on": "cv"'
    has out '"cv_folds": 5'
    exits 0 lrtrain compare data/exams.csv --l2 0.001,0.1 --holdout 0.2 --cv 3 --json
    has out '"best_on": "cv"'
    exits 0 lrtrain compare data/exams.csv --l2 0.001,0.1 --holdout 0.2 --json
    has out '"best_on": "holdout"'
}

test_curves_fit_the_terminal() {
    for width in 40 80 120; do
        COLUMNS=$width lrtrain compare data/exams.csv --lr 0.1,1 --l2 0,0.1 --epochs 300 >out
        same "$(awk -v width=$width 'length > width' out)" ''
        has out '*** lr=0.1'
    done
}

test_plot_overlays_files_on_a_common_measure() {
    lrtrain data/exams.csv --lr 1 --epochs 10 --name '=<b>&' --curve a.csv -q
    lrtrain data/exams.csv --lr 1 --epochs 10 --name '=<b>&' --curve b.csv --loss mse -q
    lrtrain data/exams.csv -m perceptron --curve c.csv -q
    has a.csv "'=<b>&,0,"
    exits 0 lrtrain plot a.csv b.csv --plot -
    has out '>b.csv: =&lt;b&gt;&amp;<'
    has out '>cross-entropy<'
    exits 0 lrtrain plot a.csv c.csv
    has out 'error rate'
    exits 0 lrtrain plot a.csv c.csv --measure cross-entropy
    has err 'only 1 of the 2'
    refuses 1 'not a curve file' plot data/exams.csv
    sed '3s/,1,/,one,/' a.csv >bad.csv
    refuses 1 'line 3, column epoch' plot bad.csv
}

test_a_long_run_makes_a_small_figure() {
    lrtrain data/and.csv --lr 1 --epochs 100000 -q --plot p.svg
    holds "$(wc -c <p.svg) < 20000"
    has p.svg 'epoch (log scale)'
    has p.svg 'cross-entropy (log scale)'
}

experiments() { "$MAKE" -j4 -f "${1:-data}/Makefile" OUT=r >log; }
result() { cell r/summary.csv "$2" "$1"; }
theta() { field "r/$1.model.json" "\"term\": \"$2\"" value; }
boundary() { echo "(($2 - ($(theta "$1" '(bias)'))) / $(theta "$1" x))"; }

test_each_experiment_shows_its_claim() {
    experiments
    holds "$(result stall-cross-entropy accuracy) > 0.8 && $(result stall-mse accuracy) < 0.25"

    same "$(result mse-from-flat status) $(result mse-from-steep status)" 'converged converged'
    holds "$(theta mse-from-flat x) < 0 && $(theta mse-from-steep x) > 0.5"
    near "$(theta cross-entropy-from-flat x)" "$(theta cross-entropy-from-steep x)"

    holds "$(boundary linear-far 0.5) - $(boundary linear-near 0.5) > 0.5"
    near "$(boundary logistic-far 0)" "$(boundary logistic-near 0)" 0.001

    holds "$(result stochastic_0.01 cost) < $(result minibatch_0.01 cost)"
    holds "$(result minibatch_0.01 cost) < $(result batch_0.01 cost)"
    holds "$(result batch_10 cost) < $(result minibatch_10 cost)"
    same "$(result stochastic_10 status) $(result batch_100 status)" 'diverged diverged'

    same "$(result separable status) $(result overlapping status)" 'converged max-epochs'
    near "4 * $(theta separable-slow hours)" "$(theta separable hours)" 0
    same "$(cut -d, -f2- r/separable.curve.csv)" "$(cut -d, -f2- r/separable-slow.curve.csv)"

    holds "$(result momentum cost) < $(result plain cost) && $(result adam cost) < $(result plain cost)"
    same "$(result accelerated status) $(result patient status)" 'converged stopped-early'
    holds "$(result overfitted cost) < $(result patient cost)"
    holds "$(result overfitted holdout_cross_entropy) > 1.5 * $(result patient holdout_cross_entropy)"
}

test_a_copy_of_the_experiments_redoes_only_what_changed() {
    cp -R "$ROOT/data" mine
    experiments mine
    experiments mine
    lacks log lrtrain
    sleep 1 # for file systems with coarse times
    sed 's/--lr 0.25/--lr 0.5/' "$ROOT/data/Makefile" >mine/Makefile
    echo 9,1 >>mine/near.csv
    experiments mine
    same "$(grep -c -e --allow-divergence log)" 7
    printf 'x,y\n1,0\n2,90000\n3,90001\n4,1\n' | tee held.csv >mine/large.csv
    { echo 'run.large = large.csv --test=held.csv' && cat "$ROOT/data/Makefile"; } >mine/Makefile
    experiments mine
    has log ' 1.0125e+09 '
    sleep 1
    echo 5,1 >>held.csv
    rm r/overlapping.model.json
    experiments mine
    same "$(grep -c -e --allow-divergence log)" 2
    [ -s r/overlapping.model.json ]
}

run_tests
