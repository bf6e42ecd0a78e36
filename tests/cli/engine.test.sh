#!/bin/sh
# --engine and lrtrain part, with the shell's own tools as engines.
# shellcheck disable=SC2016 # an engine's variables are for its own shell
. tests/cli/lib.sh

PART='xargs lrtrain part "$LRTRAIN_REQUEST"'

# Each has one species, and so only some of the levels.
thirds() {
    [ "$ISO" != 1 ] || skip 'the ISO build starts no programs'
    for share in 0 1 2; do
        awk -v share=$share 'NR == 1 || int((NR - 2) / 115) == share' data/penguins.csv >$share.csv
    done
}

figures() { grep -e '"term"' -e '"cost"' -e '"rows"' -e '_rows"' "$1" | sed 's/"p_value": [^,}]*//' | tr -s ' ,{}:' '\n'; }

# agrees ARGUMENT...: to ten digits, with and without the engine.
agrees() {
    lrtrain "$@" --json -q >here
    exits 0 lrtrain "$@" --json --engine "$PART"
    figures here >wanted
    figures out | paste wanted - | awk -F '\t' '
        $1 != $2 && !($1 + 0 != 0 && ($1 - $2)^2 <= 1e-20 * ($1^2 + 1e-4)) { print; bad = 1 }
        END { exit bad || NR < 20 }' || fail "$*"
}

passes() { grep -c '] pass ' err; }

test_exact_fits_agree_in_few_passes() {
    thirds
    agrees 0.csv 1.csv 2.csv -y body_mass_g --stats
    same "$(passes)" 4
    agrees 0.csv 1.csv 2.csv -y sex
    holds "$(passes) <= 11"
    agrees 0.csv 1.csv 2.csv -y sex --robust --weights year
    has err 'AUC is left out: it needs the rows in one place'
    agrees 0.csv 1.csv 2.csv -y species --l2 0.1 --balance
    agrees 0.csv 1.csv 2.csv -y body_mass_g --l1 20 --test 1.csv
}

test_nearly_collinear_columns_beside_a_large_category() {
    thirds
    awk 'BEGIN { print "x,near,who,y"; for (i = 0; i < 1600; i++)
        printf "%d,%.7f,p%d,%.3f\n", i % 7, i % 7 + i % 11 / 1e7, i % 400, i % 11 + sin(i) }' >near.csv
    lrtrain near.csv --stats | grep '^near ' >wanted
    exits 0 lrtrain near.csv --stats --engine "$PART"
    has err 'a QR factor of terms less their levels'
    same "$(grep '^near ' out)" "$(cat wanted)"
    exits 0 lrtrain near.csv --robust --engine "$PART"
    has err 'robust errors of nearly collinear columns need the rows in one place'
}

test_levels_get_their_robust_errors() {
    thirds
    staff >staff.csv
    agrees staff.csv -f 'y ~ x + who' --robust
    same "$(grep -c std_error out)" 1021
}

test_formulas_and_descent_agree() {
    thirds
    agrees 0.csv 1.csv 2.csv -f 'log(body_mass_g) ~ . - year + sex:poly(bill_depth_mm, 2)' --baseline island=Dream
    agrees 0.csv 1.csv 2.csv -f 'cbind(flipper_length_mm, 250 - flipper_length_mm) ~ sex' --stats
    agrees 0.csv 1.csv 2.csv -f 'I(bill_depth_mm / 30) ~ sex' -m logistic
    agrees compare 0.csv 1.csv 2.csv -y sex --loss cross-entropy,mse --lr 0.5,1 --epochs 3
    same "$(passes)" 6
}

test_files_that_disagree_are_read_by_one_plan() {
    thirds
    printf 'g,x,y\n1,0.5,1\n2,1.5,2\n1,4,3\n' >a.csv
    printf 'y;x;g\n5;1,5;u\n7;2;u\n1;0,25;v\n3;9;v\n' >b.csv
    echo g,x,y >empty.csv
    agrees a.csv empty.csv b.csv a.csv
}

test_the_order_of_replies_and_other_lines_change_no_byte() {
    thirds
    lrtrain 0.csv 1.csv 2.csv -y year -q --json --engine "$PART" >wanted
    lrtrain 0.csv 1.csv 2.csv -y year -q --json --engine "echo starting; $PART --threads 1 | sort -r | sed p" | cmp - wanted
    lrtrain 0.csv 1.csv 2.csv -y year -q --json --engine "LRTRAIN_KERNELS=avx2 $PART" | cmp - wanted
}

# spoils MESSAGE ENGINE
spoils() {
    refuses 1 "$1" 0.csv 1.csv 2.csv -y year -o model.json --engine "$2"
    if [ -s out ] || [ -e model.json ]; then fail 'there is output'; fi
}

test_a_bad_reply_is_an_error_that_names_the_file() {
    thirds
    spoils '1.csv: in pass 1 of the engine, no reply came' "$PART | sed 2d"
    spoils '0.csv: in pass 1 of the engine, which ended with status 7, no reply came for this file, nor for 2 more' 'exit 7'
    spoils 'in pass 1, the engine ended with status 3' "$PART; exit 3"
    spoils '2.csv: in pass 1 of the engine, the reply is damaged' "$PART | sed '3s/AA/AB/'"
    spoils '1.csv: the reply is from lrtrain 0.9,' "$PART | sed '2s/ [^ ]* / 0.9 /'"
    spoils '0.csv: in pass 2 of the engine, the reply is stale' "[ -f kept ] || $PART >kept; cat kept"
    spoils 'data/penguins.csv: in pass 1 of the engine, a reply came for this file' "$PART data/penguins.csv"
    mkdir copy
    sed 3d 1.csv >copy/1.csv
    spoils '1.csv: in pass 1 of the engine, two replies came from copies' "$PART; cd copy; echo 1.csv | $PART"
    spoils '1.csv: in pass 2 of the engine, the file is not as it was' "$PART; cp copy/1.csv ."
}

test_a_fault_in_a_file_comes_back_with_its_line() {
    thirds
    refuses 1 'absent.csv: No such file' 0.csv absent.csv --engine "$PART"
    lrtrain 0.csv 1.csv -y year -q --engine "cat >names; (cd data && $PART) <names; $PART <names"
    sed '9s/,[0-9]*$/,soon/' 1.csv >typo.csv
    refuses 1 'typo.csv, line 9, column year: "soon" is not a number' 0.csv typo.csv --engine "$PART"
    cut -d, -f2- 1.csv >short.csv
    refuses 1 'short.csv: there is no column "species", which 0.csv has' 0.csv short.csv --engine "$PART"
    refuses 1 '1.csv, line 39: log(bill_depth_mm - 15)' 0.csv 1.csv -f 'year ~ log(bill_depth_mm - 15)' --engine "$PART"
    refuses 1 'is not the file that LRTRAIN_REQUEST names' part 0.csv 1.csv
}

test_what_needs_the_rows_is_refused_before_any_work() {
    thirds
    for options in '--cv 3' '--holdout 0.2' '--l1 auto' '--mode sgd' '-m perceptron' '--cluster island' \
        '--report r.html' '--figure fit=f.svg' '-f year~ns(bill_depth_mm,3)'; do
        # shellcheck disable=SC2086 # lists of words
        refuses 2 'the rows in one place' 0.csv $options --engine 'touch ran'
    done
    refuses 2 'cross-validated' compare 0.csv --l2 1,2 --engine 'touch ran'
    refuses 2 'names that fit on a line' - --engine 'touch ran'
    refuses 2 'predict has no --engine' predict model.json 0.csv --engine 'touch ran'
    [ ! -e ran ]
}

test_names_are_only_data_and_nothing_is_left_behind() {
    thirds
    mkdir scratch
    mv 1.csv '$(touch hurt) 100%.csv'
    TMPDIR=$PWD/scratch lrtrain 0.csv ./*%.csv -y year -q --engine 'while IFS= read -r name; do
        lrtrain part "$LRTRAIN_REQUEST" "$name"; done'
    [ ! -e hurt ]
    TMPDIR=$PWD/scratch exits 143 lrtrain 0.csv -q --engine 'kill $PPID; exec sleep 5'
    same "$(ls scratch)" ''
}

test_the_iso_build_says_that_it_has_no_engine() {
    [ "$ISO" = 1 ] || skip 'this build has one'
    refuses 1 'starts no programs' data/exams.csv --engine true
}

run_tests
