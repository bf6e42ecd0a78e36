#!/bin/sh
# Prints the best of five times, and the peak memory, of each stage. usage: run.sh BENCH_FOLDER
set -eu
cd "$1"

best() {
    label=$1
    shift
    printf '%-60s' "$label"
    for _ in 1 2 3 4 5; do "$@" 2>&1 >/dev/null; done | sort -n | head -n 1
}
lrtrain() { ./stages command -q "$@"; }
portable() { LRTRAIN_KERNELS=portable ./stages command -q "$@"; }
avx2() { LRTRAIN_KERNELS=avx2 ./stages command -q "$@"; }
# shellcheck disable=SC2002 # the pipe is what is timed
piped() { cat tall.csv | lrtrain -; }
run() { best "$*" lrtrain "$@"; }

printf '%-60s%8s %8s\n' stage seconds MB
best 'library: read tall.csv' ./stages read tall.csv
best 'library: fit tall.csv' ./stages fit tall.csv
best 'library: fit arrays, 1,000,000 x 28' ./stages arrays 1000000
best 'library: predict the arrays' ./stages scores 1000000
run tall.csv -o model.json
run inspect tall.csv
run predict model.json tall.csv
run eval model.json tall.csv
for dialect in quoted semicolon crlf; do run inspect "$dialect.csv"; done
run gaps.csv
run text.csv
run tall.csv --stats
run tall.csv --holdout 0.2
run tall.csv --cv 5
run tall.csv --l1 0.01
run tall.csv --balance
run classes.csv --weights y --target x1
run tall.csv --mode minibatch --epochs 10
run compare tall.csv --epochs 50
run tall.csv --memory 32M
run tall.csv --memory 32M --mode sgd --epochs 10
run tall.csv --threads 1
best 'tall.csv through a pipe' piped
best 'tall.csv, AVX2 kernels at most' avx2 tall.csv
best 'tall.csv, portable kernels' portable tall.csv
run short.csv
run broad.csv
run tall.csv --mode batch
run tall.csv --mode minibatch
run short.csv --mode sgd
run tall.csv --mode sgd --epochs 10 --optimizer adam
run tall.csv --report report.html
run tall.csv --formula 'y ~ ns(x1, 4) + x2 * x3'
run text.csv --formula 'y ~ . + (x1 + x2 + x3 + x4 + x5)^2' --robust
run text.csv --cluster t16
run tall.csv --firth
run short.csv --l1 auto
