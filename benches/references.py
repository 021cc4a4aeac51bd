#!/usr/bin/env python3
"""Find statements that take too long or too much memory when each reads a large value.

Each input sets the variable `A` in one of several shapes, and then repeats one statement that uses it.
"""

from __future__ import annotations

import argparse
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from peers import measure


@dataclass
class Dialect:
    """In the texts, `#N` stands for a number that keeps the names apart."""

    path: str
    opening: str
    assignment: str
    separator: str
    reference: str
    conditional_append: str
    statements: str


CMAKE = """\
set(B#N x${A})|set(${A}#N 1)|list(APPEND B#N ${A})|list(REMOVE_ITEM A x)|list(GET A 0 B)|list(JOIN A , B#N)
string(REPLACE l k B#N "${A}")|string(TOUPPER "${A}" B#N)|string(REGEX REPLACE l k B#N "${A}")
get_filename_component(B#N "${A}" NAME)|separate_arguments(B#N UNIX_COMMAND "${A}")|message(${A})|unknown(${A})
if(A)\\nendif()|if(A STREQUAL b)\\nendif()|if(${A})\\nendif()|if(b IN_LIST A)\\nendif()|if(b MATCHES "${A}")\\nendif()
foreach(i ${A})\\nendforeach()|link_libraries(${A})|add_compile_options(${A})|set(CMAKE_C_FLAGS "${A}")
add_library(l#N ${A})|add_library(${A}#N a.c)|install(FILES ${A} DESTINATION x)|include(${A})|find_package(${A})
option(O#N "${A}" "${A}")|check_c_source_compiles("${A}" R#N)|wrapper(${A})|cmake_parse_arguments(P "${A}" "" "" x)"""
MAKE = """\
B#N := x$A|B#N = $A|$A#N = 1|$A: b|t#N: $A|t#N: CFLAGS = $A|t#N:\\n\\t$(CC) $A -o $@|t#N:\\n\\tcd $A; $A|include $A|$A
ifeq ($A,b)\\nendif|ifdef A\\nendif|ifdef $A\\nendif|CFLAGS#N := $A|B#N := $(subst l,k,$A)|B#N := $(A:m=k)|B#N := $($A)
B#N := $(filter -l%,$A)|B#N := $(addprefix $A,a b)|B#N := $(foreach i,$A,$i)|B#N := $(shell $A)|B#N := $(strip $A)"""
AUTOMAKE = "bin_PROGRAMS += $(A)|p#N_LDADD = $(A)|p#N_SOURCES = $(A)|EXTRA_DIST += $(A)|SUBDIRS += $(A)"
AUTOCONF = """\
B#N=x$A|LIBS=$A|CFLAGS="$CFLAGS $A"|AC_SUBST([B#N], [$A])|AC_CHECK_FUNCS([$A])|AC_CHECK_LIB([$A], [f])
AC_CONFIG_FILES([$A])|AC_DEFINE_UNQUOTED([B#N], [$A])|AC_COMPILE_IFELSE([AC_LANG_SOURCE([$A])])
AC_ARG_ENABLE([b#N], [$A], [], [enable_b#N=$A])|if test "$A" = b; then :; fi|case $A in b) ;; esac
for i in $A; do :; done|B#N=${A:-b}|$A b"""
CMAKE_OPENING = "cmake_minimum_required(VERSION 3.20)\nproject(a C)\nfunction(wrapper)\nendfunction()\n"
CMAKE_APPEND = "if(W#N)\nlist(APPEND A -lp#N)\nendif()\n"
MAKE_APPEND = "ifdef W#N\nA += -lp#N\nendif\n"
SHELL_APPEND = 'if test "$w#N" = yes; then A="$A -lp#N"; fi\n'
DIALECTS = [
    Dialect("CMakeLists.txt", CMAKE_OPENING, 'set(A "{}")\n', ";", "${U#N}", CMAKE_APPEND, CMAKE),
    Dialect("Makefile", "", "A := {}\n", " ", "$(U#N)", MAKE_APPEND, MAKE),
    Dialect("Makefile.am", "", "A = {}\n", " ", "$(U#N)", "if W#N\nA += -lp#N\nendif\n", AUTOMAKE),
    Dialect("configure.ac", "AC_INIT([a], [1])\n", 'A="{}"\n', " ", "${U#N}", SHELL_APPEND, AUTOCONF),
]


def numbered(text: str, count: int) -> str:
    return "".join(text.replace("#N", str(number)) for number in range(count))


def shapes(dialect: Dialect) -> dict[str, str]:
    """Each in a size that the budgets count as light, and in one near the largest that a value can have."""
    result = {}
    for size in (50, 15_000):
        result[f"{32 * size} bytes"] = dialect.assignment.format("-l" + "m" * 32 * size)
        result[f"{8 * size} words"] = dialect.assignment.format(f"-lm{dialect.separator}" * 8 * size)
        result[f"{size} pieces"] = dialect.assignment.format(numbered(dialect.reference, size))
        choices = size // 10
        result[f"{choices} choices"] = dialect.assignment.format("-lm") + numbered(dialect.conditional_append, choices)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", help="only the dialects with these file names")
    parser.add_argument("--binary", type=os.path.abspath, default="target/release/buildlint")
    parser.add_argument("--bytes", type=int, default=1_000_000, help="the size of the repeated statements")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--megabytes", type=int, default=2048)
    options = parser.parse_args()
    caps = ["timeout", str(options.seconds), "prlimit", f"--data={2 * options.megabytes << 20}"]
    command = [*caps, options.binary, "check", "--select", "all", "--format", "json"]
    timings = []
    for dialect in (it for it in DIALECTS if it.path in (options.paths or [it.path])):
        for statement in dialect.statements.replace("\n", "|").split("|"):
            line = statement.replace("\\n", "\n").replace("\\t", "\t") + "\n"
            uses = numbered(line, options.bytes // len(line.replace("#N", "00000")))
            for shape, assignment in shapes(dialect).items():
                with tempfile.TemporaryDirectory() as name:
                    (Path(name) / dialect.path).write_text(dialect.opening + assignment + uses)
                    timing = measure(command, Path(name))
                timings.append(timing)
                if timing.exit_code not in (0, 1) or timing.peak_megabytes > options.megabytes:
                    cost = f"{timing.seconds:.1f} s, {timing.peak_megabytes:.0f} MB, exit {timing.exit_code}"
                    print(f"{dialect.path}: `{statement}` with {shape}: {cost}", flush=True)
    slowest, largest = max(it.seconds for it in timings), max(it.peak_megabytes for it in timings)
    print(f"{len(timings)} inputs, of which the slowest took {slowest:.1f} s and the largest {largest:.0f} MB")


if __name__ == "__main__":
    main()
