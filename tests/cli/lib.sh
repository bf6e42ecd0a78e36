# shellcheck shell=sh
# A test is a function whose name starts with test_. It runs under `set -e` in an empty folder that
# has the samples in data/, and the file's last line calls run_tests.

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "$*" >"$WORK/skipped"
    exit 0
}

# Runs a command, with its output in the files out and err, and checks its exit status.
exits() {
    wanted=$1
    shift
    status=0
    "$@" >out 2>err || status=$?
    [ "$status" = "$wanted" ] || fail "exit $status, not $wanted: $* $(cat err)"
}

has() { grep -F -q -e "$2" "$1" || fail "no \"$2\" in $1: $(head -c 600 "$1")"; }
lacks() { ! grep -F -q -e "$2" "$1" || fail "\"$2\" in $1"; }
same() { [ "$1" = "$2" ] || fail "\"$1\" is not \"$2\""; }
lines() { same "$(awk 'END { print NR }' "$1")" "$2"; }

# refuses STATUS MESSAGE ARGUMENT...
refuses() {
    refusal=$1 message=$2
    shift 2
    exits "$refusal" lrtrain "$@"
    has err "$message"
}

# An awk condition must hold.
holds() { awk "BEGIN { exit !($1) }" || fail "not so: $1"; }
near() { holds "(($1) - ($2))^2 <= (${3:-1e-9} * ($2))^2"; }

# cell FILE COLUMN ROW: the row is a number from 1, or the text of its first cell.
cell() {
    awk -F, -v name="$2" -v row="$3" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) column = i }
        NR > 1 && column && (row ~ /^[0-9]+$/ ? NR - 1 == row : $1 == row) { print $column }' "$1"
}

# field FILE LINE KEY: a JSON number, from the first line that holds LINE.
field() { grep -F -e "$2" "$1" | sed -n "1s/.*\"$3\": \([^,}]*\).*/\1/p"; }

# blocks FILE LANGUAGE: the text of the file's code blocks in that language.
blocks() { awk -v start='```'"$2" '$0 == "```" { inside = 0 } inside; $0 == start { inside = 1 }' "$1"; }

# A synthetic table of so many rows.
table() {
    awk -v rows="$1" 'BEGIN {
        print "a,b,kind,y"
        for (i = 0; i < rows; i++)
            printf "%.3f,%d,k%d,%d\n", sin(i), i % 97, i % 5, (sin(i) + cos(7 * i) > 0)
    }'
}

# A synthetic panel of 1,020 people, each with four rows, in 105 firms.
staff() {
    awk 'BEGIN {
        print "who,firm,x,y"
        for (i = 0; i < 4080; i++)
            printf "p%d,f%d,%.3f,%.3f\n", i % 1020, i * i % 1009 % 105, sin(i), sin(i) + cos(7 * i)
    }'
}

run_tests() {
    sed -n 's/^\(test_[a-z0-9_]*\)().*/\1/p' "$0" | while read -r test; do
        mkdir "$WORK/$test"
        ln -s "$ROOT/data" "$WORK/$test/data"
        rm -f "$WORK/skipped"
        (
            set -e
            cd "$WORK/$test"
            "$test"
        ) >"$WORK/log" 2>&1 </dev/null
        # shellcheck disable=SC2181 # as a condition, the subshell would ignore set -e
        if [ $? != 0 ]; then
            sed 's/^/  /' "$WORK/log"
            echo "FAIL $test"
        elif [ -f "$WORK/skipped" ]; then
            echo "skip $test: $(cat "$WORK/skipped")"
        else
            echo "ok $test"
            rm -rf "${WORK:?}/$test"
        fi
    done
}
