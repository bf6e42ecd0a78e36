#!/bin/sh
# Several files as one table.
. tests/cli/lib.sh

# All of a JSON report but its files' names.
result() { lrtrain "$@" --json -q | grep -v '"files\{0,1\}":'; }

thirds() {
    for share in 0 1 2; do
        awk -v share=$share 'NR == 1 || int((NR - 2) / 115) == share' data/penguins.csv >$share.csv
    done
}

test_every_mode_and_command_takes_them_as_one() {
    thirds
    for options in '-y sex --stats' '-y species --mode sgd --epochs 3' '-y sex -m perceptron --cv 3' \
        '-f log(body_mass_g)~ns(bill_depth_mm,3)*sex --cluster island' '-y year --memory 4K --holdout 0.3'; do
        # shellcheck disable=SC2086 # lists of words
        same "$(set -f && result 0.csv 1.csv 2.csv $options)" "$(set -f && result data/penguins.csv $options)"
    done
    lrtrain data/penguins.csv -y sex -q -o model.json
    same "$(result eval model.json 0.csv - 2.csv <1.csv)" "$(result eval model.json data/penguins.csv)"
    same "$(result inspect 0.csv 1.csv 2.csv)" "$(result inspect data/penguins.csv)"
    awk -F, -v OFS=, '{ first = $1; $1 = $8; $8 = first; print }' 1.csv >turned.csv
    same "$(lrtrain predict model.json 0.csv turned.csv 2.csv -q --keep species)" \
        "$(lrtrain predict model.json data/penguins.csv -q --keep species)"
}

test_each_has_its_own_dialect_order_and_totals() {
    printf 'x,kind,y\n1.5,a,2.25\n2.5,b,4.5\n4,a,3\n' >a.csv
    printf 'Sales\n\nY;x;kind\r\n7,5;3,125;b\r\n1;8;c\r\n9,25;1,5;c\r\n17,75;12,625;Total\r\n' >b.csv
    echo x,kind,y >empty.csv
    { cat a.csv && printf '3.125,b,7.5\n8,c,1\n1.5,c,9.25\n'; } >all.csv
    exits 0 lrtrain a.csv empty.csv b.csv --json
    has err 'note: b.csv: skipped 1 row of totals, from line 7'
    has out '"file": "a.csv and 2 more files"'
    same "$(grep '"term"' out)" "$(result all.csv | grep '"term"')"
}

test_types_are_settled_over_them_all() {
    printf 'g,y\n1,1\n2,2\n1,3\n' >a.csv
    printf 'g,y\nu,5\nu,7\nv,1\nv,3\n' >b.csv
    lrtrain a.csv b.csv --json -q >out
    near "$(field out g=u value)" 4
}

test_row_numbers_and_levels_match_across_files() {
    printf ',d,y\n1,1.5,4\n2,2,7\n3,2,6\n' >a.csv
    printf ';d;y\n1;1,5;2\n2;2;3\n3;1,5;6\n' >b.csv
    exits 0 lrtrain a.csv b.csv --categorical d --json -o model.json
    has err 'left out col1 (identifier)'
    same "$(grep -c '"term"' out)" 2
    lrtrain predict model.json a.csv b.csv >out
    near "$(cell out prediction 1)" "$(cell out prediction 4)"
}

test_a_mark_that_shows_late_has_the_file_read_again() {
    printf 'x,y\n1.5,1\n2,4\n' >a.csv
    awk 'BEGIN { print "x;y"; for (i = 0; i < 200; i++) print i % 7 ";" i % 5; print "1,250;3"; print "2,5;1" }' >b.csv
    tr ',;' '.,' <b.csv >c.csv
    same "$(result a.csv b.csv)" "$(result a.csv c.csv)"
}

test_messages_name_the_file_and_its_own_line() {
    table 50 >a.csv
    table 30 | sed '7s/^[^,]*/oops/' >b.csv
    refuses 1 'b.csv, line 7, column a: "oops" is not a number' a.csv b.csv
    table 30 | cut -d, -f1,3,4 >c.csv
    refuses 1 'c.csv: there is no column "b", which a.csv has' a.csv c.csv
    refuses 1 'c.csv: there is no column "b", which a.csv has' c.csv a.csv
    table 30 | sed 1d >d.csv
    refuses 1 'only one of them has a header' a.csv d.csv
    table 30 | sed '5s/,[0-9]*,k/,-3,k/' >e.csv
    refuses 1 'e.csv, line 5: log1p(b)' a.csv e.csv -f 'y ~ log1p(b)'
    refuses 1 'absent.csv: No such file' a.csv absent.csv
    refuses 2 'only one of the files' a.csv - -
    refuses 2 'would overwrite an input' a.csv e.csv -o e.csv
}

test_more_files_than_may_be_open() {
    awk 'BEGIN { for (i = 0; i < 300; i++) { f = "p" i ".csv"; print "x,y\n" i "," 3 * i + 1 >f; close(f) } }'
    # shellcheck disable=SC3045 # every shell has it
    (ulimit -n 40 && lrtrain p*.csv --json -q >out)
    near "$(field out '"x"' value)" 3
    has out '"rows": 300'
}

run_tests
