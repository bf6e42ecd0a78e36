# Totals gcov's listings. A line of a header counts as run if any file that includes it ran it.
BEGIN { FS = ":" }
$3 == "Source" { file = $4 }
file ~ /^src\// && $2 > 0 && $1 ~ /[0-9#]/ {
    line = file ":" ($2 + 0)
    if (!(line in was_run))
        lines[file]++
    if (!was_run[line] && $1 !~ /#/) {
        was_run[line] = 1
        covered[file]++
    }
}
END {
    for (file in lines) {
        if (covered[file] < lines[file])
            printf "%-32s %4d of %4d lines\n", file, covered[file], lines[file] | "sort"
        all += lines[file]
        run += covered[file]
    }
    close("sort")
    printf "%.1f%% of %d lines\n", 100 * run / all, all
    exit run < 0.95 * all
}
