#!/bin/sh
# Times one table as 1, 8 and 80 files, read here and through an engine on this machine.
# usage: engine.sh LRTRAIN FILE...
set -eu
LRTRAIN=$(realpath "$1")
WORK=$(mktemp -d)
export LRTRAIN WORK
trap 'rm -rf "$WORK"' EXIT
shift
# shellcheck disable=SC2016 # for the engine's own shell
engine='xargs "$LRTRAIN" part "$LRTRAIN_REQUEST"'

best() {
    for _ in 1 2 3 4 5; do
        start=$(date +%s%N)
        "$LRTRAIN" -q "$@"
        echo $((($(date +%s%N) - start) / 1000000))
    done | sort -n | head -n 1
}

printf '%-12s%6s%9s%11s%8s%15s\n' table files 'here ms' 'engine ms' passes 'longest reply'
for table in "$@"; do
    for count in 1 8 80; do
        rm -f "$WORK"/*
        awk -v count="$count" 'NR == 1 { for (i = 0; i < count; i++) print >(ENVIRON["WORK"] "/" i ".csv"); next }
            { print >(ENVIRON["WORK"] "/" NR % count ".csv") }' "$table"
        "$LRTRAIN" -q "$WORK"/*.csv --engine "$engine | tee -a \"\$WORK/replies\""
        printf '%-12s%6s%9s%11s%8s%15s\n' "${table##*/}" "$count" "$(best "$WORK"/*.csv)" \
            "$(best "$WORK"/*.csv --engine "$engine")" $(($(wc -l <"$WORK/replies") / count)) "$(wc -L <"$WORK/replies")"
    done
done
