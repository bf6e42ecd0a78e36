#!/bin/sh
# Runs the unit tests and then tests/cli, and counts the lines that start with ok, skip or FAIL.
# usage: run.sh BUILD_FOLDER [NAME...]
set -u
ROOT=$(pwd)
BUILD_NAME=$1
BUILD=$(cd "$1" && pwd)
shift
WORK=$BUILD/test-work
LC_ALL=C
export ROOT BUILD BUILD_NAME WORK LC_ALL
unset COLUMNS LRTRAIN_KERNELS MAKEFLAGS MFLAGS
rm -rf "$WORK"
mkdir -p "$WORK/bin" "$WORK/unit"

for program in lrtrain unit replay faulty; do
    printf '#!/bin/sh\nexec %s "%s" "$@"\n' "${RUN:-}" "$BUILD/$program" >"$WORK/bin/$program"
    chmod +x "$WORK/bin/$program"
done
PATH=$WORK/bin:$PATH

[ $# -gt 0 ] || set -- unit tests/cli/*.test.sh
for name in "$@"; do
    name=$(basename "$name" .test.sh)
    if [ "$name" = unit ]; then
        (cd "$WORK/unit" && unit)
    else
        sh "tests/cli/$name.test.sh" </dev/null
    fi 2>&1 || echo "FAIL $name ended early"
done | awk '
    /^ok / { passed++; next }
    /^skip / { skipped++ }
    /^FAIL / { failed++ }
    { print }
    END {
        printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
        exit failed || !passed
    }'
