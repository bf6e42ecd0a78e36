#!/bin/sh
# What happens when the system lets lrtrain down, or the input passes a limit.
. tests/cli/lib.sh

# Makes each event of one kind go wrong in turn. A run must then fail with a message, leaving the
# folder o as it was, or do all that a sound run does.
each_fault() {
    kind=$1 message=$2
    shift 2
    mkdir -p o tmp
    rm -f o/*
    TMPDIR=$PWD/tmp lrtrain "$@" >wanted
    for file in o/*; do [ ! -f "$file" ] || { cat "$file" >>wanted && echo old >"$file"; }; done
    rm -rf before && cp -R o before
    n=1
    while :; do
        status=0
        TMPDIR=$PWD/tmp LRTRAIN_FAULT="$kind $n" faulty "$@" >out 2>err || status=$?
        case $kind.$status in
        *.0)
            for file in o/*; do [ ! -f "$file" ] || cat "$file" >>out; done
            cmp out wanted || fail "$kind $n changed the result"
            cp -R before/. o
            ;;
        sigint.130 | sigterm.143) diff -r before o ;;
        *.1) diff -r before o && has err "$message" ;;
        *) fail "$kind $n: exit $status: $(cat err)" ;;
        esac
        read -r last <err || last=
        case $last in *'never reached') break ;; esac
        lacks err leaked
        n=$((n + 1))
    done
    same "$(ls -A tmp)" ''
    holds "$n > 1"
}

test_every_allocation_may_fail() {
    customers=$ROOT/tests/fixtures/customers.csv
    each_fault alloc 'out of memory' compare "$customers" -q --positive yes --mode sgd,lbfgs --cv 2 \
        --epochs 2 --threads 1 -o o/m.json --curve o/c.csv --plot o/p.svg --summary o/s.csv
    printf 'a,b,c,y\n1,2,2,1\n2,4,1,0\n3,6,4,1\n4,8,3,0\n5,10,5,1\n5,10,5,0\n' >twins.csv
    each_fault alloc 'out of memory' twins.csv -q --json --landscape o/l.svg
    each_fault alloc 'out of memory' twins.csv -q --json -y c --stats --holdout 0.2
    each_fault alloc 'out of memory' twins.csv -q --json --l1 0.1 --balance --test twins.csv
    each_fault alloc 'out of memory' predict "$ROOT/tests/fixtures/softmax-v1.json" "$customers" -q --keep y -o o/p.csv
    each_fault alloc 'out of memory' eval "$ROOT/tests/fixtures/logistic-v1.json" "$customers" -q
    each_fault alloc 'out of memory' inspect "$customers" -q
    each_fault alloc 'out of memory' plot "$ROOT/tests/fixtures/curves-v1.csv" -q
    each_fault alloc 'out of memory' twins.csv -q -f 'cbind(y, 1) ~ ns(a, 2):c' --cluster b --firth -o o/m.json
    each_fault alloc 'out of memory' predict "$ROOT/tests/fixtures/formula-v2.json" data/penguins.csv -q --interval 0.9
    each_fault alloc 'out of memory' compare twins.csv -q -f 'y ~ a * c' --mode sgd --seed 1,2 --epochs 1 \
        --threads 1 --optimizer adam,accelerated --report o/r.html --trace o/t.csv
    table 600 >t.csv
    each_fault alloc 'out of memory' t.csv -q --json --memory 2K --mode sgd --epochs 1
}

test_every_write_may_fail() {
    table 600 >t.csv
    each_fault write 'No space left' t.csv -q --json --memory 2K --mode sgd --epochs 1 -o o/m.json --curve o/c.csv
    lrtrain t.csv -q -o m.json
    each_fault write 'No space left' predict m.json t.csv -q --memory 2K -o o/p.csv
}

test_older_files_stay_if_any_rename_or_sync_fails() {
    each_fault rename 'not permitted' data/exams.csv -q -o o/m.json --curve o/c.csv --summary o/s.csv
    rm o/c.csv
    LRTRAIN_FAULT='rename 3' exits 1 faulty data/exams.csv -q -o o/m.json --curve o/c.csv
    [ ! -e o/c.csv ]
    [ "$ISO" != 1 ] || skip 'the ISO build cannot sync'
    each_fault sync 'rror' data/exams.csv -q -o o/m.json --curve o/c.csv
}

test_any_name_for_a_standard_stream_keeps_its_place() {
    ln -s /dev/stdout link
    for name in /dev/stdout /dev/fd/1 /proc/self/fd/1 link; do
        if [ ! -e $name ] || [ "$ISO$name" = 1link ]; then continue; fi
        { echo before && lrtrain data/exams.csv -q --summary $name && echo after; } >log
        same "$(cut -c 1-5 log | tr '\n' ' ')" 'befor name, cross after '
    done
    { echo before >&2 && lrtrain data/exams.csv -q --summary /dev/stderr && echo after >&2; } 2>log
    lines log 4
    lrtrain data/exams.csv -q --summary /dev/fd/3 3>>log
    lines log 6
}

test_a_replaced_file_keeps_its_owner_and_a_link_its_place() {
    [ "$ISO" != 1 ] || skip 'the ISO build knows nothing of links'
    mkdir a b
    ln -s ../b/next a/link && ln -s real.json b/next && ln -s loop loop
    lrtrain data/exams.csv -q -o a/link
    has b/real.json lrtrain-model
    same "$(find a b -type l | sort | tr '\n' ' ')" 'a/link b/next '
    refuses 1 'cannot write loop' data/exams.csv -o loop
    chown 12345:54321 b/real.json 2>/dev/null || skip 'only root can give a file away'
    lrtrain data/exams.csv -q -o a/link
    same "$(find b -user 12345 -group 54321)" b/real.json
}

test_streams_that_do_not_block_are_waited_for() {
    [ "$ISO" != 1 ] || skip 'the ISO build cannot wait'
    dd iflag=nonblock count=0 2>/dev/null || skip 'this dd cannot set the flag'
    table 30000 >t.csv
    lrtrain t.csv -q -o m.json
    { head -n 5 t.csv && sleep 1 && tail -n +6 t.csv; } |
        { dd iflag=nonblock oflag=nonblock count=0 2>/dev/null && lrtrain predict m.json -; } |
        { sleep 2 && cat; } >p.csv
    lrtrain predict m.json t.csv | cmp - p.csv
}

test_threads_that_cannot_start_are_done_without() {
    [ "$ISO" != 1 ] || skip 'the ISO build has no threads'
    table 50000 >t.csv
    each_fault thread none t.csv -q --json --threads 3 --lr 1 --epochs 1
}

test_signals_while_writing_leave_no_trace() {
    [ "$ISO" != 1 ] || skip 'the ISO build cannot hold signals'
    for signal in sigint sigterm; do
        each_fault $signal none data/exams.csv -q --json --memory 2K -o o/m.json --summary o/s.csv
    done
}

test_a_signal_while_training_leaves_no_trace() {
    mkdir o && echo old >o/m.json
    table 5000 >t.csv
    TMPDIR=$PWD/o lrtrain t.csv --epochs 9000000 --memory 8K -o o/m.json --curve o/c.csv &
    sleep 1
    kill -TERM $!
    exits 143 wait $!
    same "$(ls -A o) $(cat o/m.json)" 'm.json old'
}

test_an_input_that_changes_is_refused() {
    table 3000 >t.csv
    LRTRAIN_VICTIM=t.csv && export LRTRAIN_VICTIM
    each_fault change 'changed while it was being read' t.csv -q -o o/m.json
}

test_a_full_output_is_an_error_and_a_closed_one_is_not() {
    table 30000 >t.csv
    lrtrain t.csv -q -o m.json
    [ "$ISO" != 1 ] || trap '' XFSZ
    { lrtrain predict m.json t.csv 2>err || echo $? >status; } | head -n 1 >/dev/null
    [ "$ISO" = 1 ] || same "$(cat status err)" 141
    (ulimit -f 8 && refuses 1 'p.csv' predict m.json t.csv -o p.csv)
    same "$(find . -name '*.tmp' -o -name p.csv)" ''
    refuses 1 no/m.json t.csv -o no/m.json
    [ -w /dev/full ] || skip 'no /dev/full'
    exits 1 sh -c 'lrtrain t.csv -o new.json >/dev/full'
    has err 'No space left'
    [ ! -e new.json ]
}

test_outputs_never_replace_inputs() {
    cp data/exams.csv d.csv
    ln -s d.csv link.csv
    for path in d.csv ./d.csv link.csv; do refuses 2 'overwrite an input' d.csv --curve $path; done
    refuses 2 'overwrite an input' data/exams.csv --test d.csv -o d.csv
    [ "$ISO" != 1 ] || skip 'the ISO build knows nothing of links'
    exits 2 sh -c 'lrtrain - -o d.csv <d.csv'
    cmp d.csv data/exams.csv
    chmod 600 d.csv
    lrtrain data/exams.csv -q -o link.csv --curve /dev/null
    has d.csv lrtrain-model
    same "$(find link.csv -type l) $(find d.csv -perm 600)" 'link.csv d.csv'
    refuses 1 directory data/exams.csv -o .
    refuses 1 'too long' data/exams.csv -o new.json --curve "$(printf '%0300d' 0)"
    [ ! -e new.json ]
}

# Sanitizers and emulators reserve more address space than the limit allows.
# shellcheck disable=SC3045 # where the shell has no ulimit -v, the tests run without it
limit_memory() {
    if (ulimit -v 400000 && lrtrain --version) >/dev/null 2>&1; then ulimit -v 400000; fi
}

test_input_past_a_limit_is_refused_in_little_memory() {
    awk 'BEGIN { for (i = 0; i < 300003; i++) printf "%d%s", i, (i % 100001 == 100000 ? "\n" : ",") }' >wide.csv
    awk 'BEGIN { print "a,y\n1,2\n2,3"; printf "\""; for (i = 0; i < 300000; i++) printf "%060d\n", i }' >long.csv
    awk 'BEGIN { print "a,y"; for (i = 0; i < 300003; i++) printf "v%d,%d\n", i % 100001, i % 1001 }' >levels.csv
    awk 'BEGIN { print "a,y"; for (i = 0; i < 9000; i++) printf "v%d,c%d\n", i % 3001, i % 1000 }' >terms.csv
    awk 'BEGIN { printf "{\"a\":"; for (i = 0; i < 100000; i++) printf "[" }' >deep.json
    echo '{' >huge.json
    dd if=/dev/null of=huge.json bs=1048576 seek=513 2>/dev/null
    [ "$ISO" = 1 ] || [ -n "$RUN" ] || limit_memory
    refuses 1 'limit of 100000 columns' wide.csv
    refuses 1 'line 4: the row passes the limit of 16 MiB' long.csv
    refuses 1 'limit of 100000 levels' levels.csv
    refuses 1 'limit of 100000 levels' levels.csv --categorical a
    refuses 1 'limit of 1000 classes' levels.csv --drop a -m logistic
    refuses 1 'limit of 2000000 coefficients' terms.csv
    refuses 1 'limit of 16 levels' predict deep.json data/exams.csv
    refuses 1 'limit of 512 MiB' predict huge.json data/exams.csv
    list=1,2,3,4,5,6,7,8,9,10,11
    refuses 2 'limit of 10000' compare data/exams.csv --lr $list --l2 $list --l1 $list --batch-size $list
}

test_a_hessian_past_the_memory_is_done_without() {
    case "$FLAGS $RUN $ISO" in *-fsanitize* | *qemu* | *' 1') skip 'this build cannot see a limit on memory' ;; esac
    awk 'BEGIN { for (i = 0; i <= 40; i++) for (j = 1; j <= 3000; j++)
        printf "%s%s", i ? int(9 * sin(i * j)) : "x" j, j < 3000 ? "," : "\n" }' >wide.csv
    # shellcheck disable=SC3045 # every shell has it
    ulimit -v 150000
    exits 0 lrtrain wide.csv --threads 1
    has err 'coefficients in this memory, collinear columns are not looked for'
    refuses 2 'in this memory' wide.csv --mode newton
}

test_so_is_the_space_of_the_rows() {
    case "$FLAGS $RUN $ISO" in *-fsanitize* | *qemu* | *' 1') skip 'this build cannot see a limit on memory' ;; esac
    awk 'BEGIN { for (i = 0; i <= 1500; i++) for (j = 1; j <= 1600; j++)
        printf "%s%s", i ? int(9 * rand()) : "x" j, j < 1600 ? "," : "\n" }' >square.csv
    # shellcheck disable=SC3045 # every shell has it
    ulimit -v 60000
    exits 0 lrtrain square.csv --threads 1 --l2 0.001
    has out converged
}

run_tests
