#!/bin/sh
# The installed program and library, and the examples in the docs.
. tests/cli/lib.sh

# Installs what is already built, whatever flags it was built with.
staged() {
    "$MAKE" -s -C "$ROOT" -o all -o "$BUILD_NAME/lrtrain" BUILD="$BUILD_NAME" RUN="$RUN" ISO="$ISO" \
        DESTDIR="$PWD/stage area" PREFIX=/opt/x "$@"
}

test_install_expands_a_tilde_and_lists_extra_libraries() {
    # shellcheck disable=SC2088 # as zsh passes it on
    HOME=/home/u staged install 'PREFIX=~/my tools' LDLIBS=-liconv
    has 'stage area/home/u/my tools/lib/pkgconfig/lrtrain.pc' 'prefix=/home/u/my tools'
    has 'stage area/home/u/my tools/lib/pkgconfig/lrtrain.pc' '-llrtrain -liconv -lm'
}

test_a_dry_run_runs_nothing_and_a_build_is_brief() {
    "$MAKE" -n -C "$ROOT" test BUILD="$PWD/dry" >out
    [ ! -e dry ]
    "$MAKE" -C "$ROOT" BUILD="$PWD/b" "$PWD/b/src/base/names.o" >out
    lacks out std=c23
    "$MAKE" -C "$ROOT" BUILD="$PWD/b" "$PWD/b/src/base/powers.o" V=1 >out
    has out std=c23
}

test_an_old_compiler_is_named_as_the_cause() {
    if "$MAKE" -C "$ROOT" BUILD="$PWD/b" CC="$CC -U__clang__ -U__GNUC__ -D__GNUC__=15" "$PWD/b/flags" >out 2>err; then
        return 1
    fi
    has err 'needs GCC 16'
    [ ! -e b/flags ]
}

test_the_documented_program_builds_against_the_installed_library() {
    staged install
    prefix="$PWD/stage area/opt/x"
    same "$(find "$prefix" -type f | awk 'END { print NR }')" 7
    has "$prefix/lib/pkgconfig/lrtrain.pc" prefix=/opt/x
    blocks "$ROOT/docs/library.md" c >example.c
    # As C11, which is all that the header asks of its users.
    # shellcheck disable=SC2086 # lists of words
    $CC $FLAGS -std=c11 -Wall -Werror -I"$prefix/include" example.c -L"$prefix/lib" -llrtrain -lm -pthread -o example
    $RUN ./example >out
    blocks "$ROOT/docs/library.md" output | diff - out
    staged uninstall
    same "$(find "$prefix" -type f)" ''
}

test_the_library_exports_only_prefixed_names_and_no_variables() {
    case $FLAGS in *-fsanitize* | *--coverage*) skip 'instrumented builds add symbols' ;; esac
    objdump -t "$BUILD/liblrtrain.a" >symbols 2>/dev/null || skip 'no objdump for this archive'
    has symbols lrtrain_train
    same "$(awk '$2 == "g" && $NF !~ /^(lr|lrtrain)_/' symbols)" ''
    same "$(awk '/ O (\.t?bss|\.t?data|\*COM\*)/ && !/\.rel\.ro/' symbols)" ''
}

test_the_shell_examples_in_the_docs_run() {
    for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
        [ "$ISO" != 1 ] || [ "${page##*/}" != machines.md ] || continue
        blocks "$page" sh >example.sh
        sh -e example.sh >out 2>err || fail "$page: $(cat err)"
    done
    [ -s model.json ]
}

test_the_transcripts_in_the_docs_are_true() {
    for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
        blocks "$page" console >wanted
        sed -n 's/^\$ //p' wanted | while read -r command; do
            printf '$ %s\n' "$command"
            sh -c "$command" 2>&1 </dev/null || true
        done | diff wanted - || fail "$page is out of date"
    done
}

test_the_sweep_recipe_runs() {
    parallel --version 2>/dev/null | grep -q GNU || skip 'no GNU parallel'
    blocks "$ROOT/docs/experiments.md" bash >sweep.sh
    HOME=$PWD bash -e sweep.sh
    lines sweep.csv 9
    has sweep.csv diverged
}

run_tests
