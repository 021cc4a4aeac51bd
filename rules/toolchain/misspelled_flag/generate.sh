#!/bin/sh
# Lists the long options of GCC, Clang and nvcc, without their first dashes, `no-` and values.
# Usage: generate.sh GCC CLANG NVCC... (the table is from GCC 15, Clang 23, and CUDA 12.4 and 13.0)
set -eu
export LC_ALL=C
gcc=$1
clang=$2
shift 2

{
    for start in -W -f; do
        "$gcc" --completion=$start
        "$clang" --autocomplete=$start
    done | cut -f1 | sed -E 's/^-([Wf])no-/-\1/; s/^-Werror=/-W/'
    for nvcc in "$@"; do
        "$nvcc" --help | grep '^--' | grep -oE '(^|\()--?[a-z][a-z-]+' | tr -d '('
    done
} | sed -E 's/^--?//; s/[=, ].*//' | grep -E '^.{6}' | sort -u >"$(dirname "$0")/flags.txt"
