# shellcheck shell=sh
# What the tests on real engines share. They run in a folder of their own, with lrtrain in bin/.
set -eu
ROOT=$(pwd)
LRTRAIN=$(realpath "$1")
WORK=$(mktemp -d)
. tests/cli/lib.sh
cd "$WORK"
mkdir bin
ln -s "$LRTRAIN" bin/lrtrain
PATH=$WORK/bin:$PATH

# deal FOLDER NAME...: shares the penguins among files of those names.
deal() {
    folder=$1
    shift
    mkdir -p "$folder"
    share=0
    for name in "$@"; do
        awk -v share="$share" -v count=$# 'NR == 1 || NR % count == share' "$ROOT/data/penguins.csv" >"$folder/$name"
        share=$((share + 1))
    done
}

# Whether two reports have the same coefficients and errors, to ten digits.
agree() {
    for term in '(bias)' bill_depth_mm species=Gentoo; do
        for key in value std_error; do
            near "$(field "$1" "\"$term\"" $key)" "$(field "$2" "\"$term\"" $key)" 1e-10
        done
    done
}
