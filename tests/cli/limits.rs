//! Files made to exhaust a reader. Each must end, and hide no other file's findings.

use crate::ALLOCATOR;
use crate::support::Folder;

const CMAKE: &str = "CMakeLists.txt";
const AUTOCONF: &str = "configure.ac";
const MAKE: &str = "Makefile";
const SPACK: &str = "package.py";
const RECIPE: &str = "from spack.package import *\nclass A(Package):\n";

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn survives(path: &str, content: String) {
    let content = if path == AUTOCONF {
        format!("AC_INIT([a], [1])\n{content}")
    } else {
        content
    };
    let folder = Folder::with([
        (format!("a/{path}"), content.as_str()),
        ("z.mk".to_owned(), ALLOCATOR),
    ]);
    let findings = folder.findings("--select all");
    assert_eq!(
        findings.last().unwrap(),
        "z.mk:1 allocator-default-on",
        "{path}"
    );
}

#[test]
fn deeply_nested_blocks() {
    for (path, open, close) in [
        (CMAKE, "if(A)\n", "endif()\n"),
        (CMAKE, "set(a ${", "})"),
        (AUTOCONF, "if true; then\n", ":; fi\n"),
        (AUTOCONF, "AS_IF([true], [", "])"),
        (AUTOCONF, "a=$(", ")"),
        (MAKE, "ifdef A\n", "endif\n"),
        (MAKE, "$(strip ", ")"),
    ] {
        survives(path, open.repeat(20_000) + &close.repeat(20_000));
    }
    survives(
        MAKE,
        format!(
            "a:\n\t{}test a == b{}\n",
            "( ".repeat(20_000),
            " )".repeat(20_000)
        ),
    );
    survives(
        SPACK,
        format!(
            "{RECIPE}    a = {}'+b' in spec{}\n",
            "(".repeat(20_000),
            ")".repeat(20_000)
        ),
    );
}

#[test]
fn unclosed_quotes() {
    for (path, opener) in [
        (CMAKE, "set(a \"\n"),
        (CMAKE, "set(a [[\n"),
        (AUTOCONF, "["),
        (AUTOCONF, "a=\"`'\n"),
        (MAKE, "A = $(\n"),
    ] {
        survives(path, opener.repeat(100_000));
    }
    survives(
        SPACK,
        RECIPE.to_owned() + &"    variant('\n".repeat(100_000),
    );
}

#[test]
fn a_variable_that_doubles_sixty_times() {
    survives(
        CMAKE,
        format!(
            "set(a -lx)\n{}link_libraries(${{a}})\n",
            "set(a ${a} ${a})\n".repeat(60)
        ),
    );
    survives(
        AUTOCONF,
        format!("LIBS=-lx\n{}", "LIBS=\"$LIBS $LIBS\"\n".repeat(60)),
    );
    survives(
        AUTOCONF,
        numbered(60, |n| format!("m4_define([A{n}], [A{0} A{0}])\n", n + 1)) + "A0\n",
    );
    survives(
        MAKE,
        format!(
            "LDLIBS := -lx\n{}",
            "LDLIBS := $(LDLIBS) $(LDLIBS)\n".repeat(60)
        ),
    );
    survives(
        MAKE,
        numbered(60, |n| format!("A{n} = $(A{0}) $(A{0})\n", n + 1)) + "LDLIBS = $(A0)\n",
    );
}

#[test]
fn independent_branches_feeding_one_list() {
    survives(
        CMAKE,
        numbered(500, |n| format!("if(A{n})\nlist(APPEND l x{n})\nendif()\n"))
            + "if(l)\nlink_libraries(${l})\nendif()\n",
    );
    survives(
        AUTOCONF,
        numbered(500, |n| {
            format!("if test $a{n} = yes; then LIBS=\"$LIBS -lx{n}\"; fi\n")
        }),
    );
    survives(
        MAKE,
        numbered(500, |n| {
            format!("ifdef A{n}\nLDLIBS := $(LDLIBS)x{n}\nendif\n")
        }),
    );
}

#[test]
fn recursive_macros_and_include_cycles() {
    survives(CMAKE, "macro(m)\nm()\nm()\nendmacro()\nm()\ninclude(CMakeLists.txt)\nadd_subdirectory(.)\nwhile(1)\nendwhile()\n".to_owned());
    survives(
        AUTOCONF,
        "AC_DEFUN([M], [M M])\nM\nm4_include([configure.ac])\n".to_owned(),
    );
    survives(
        MAKE,
        "include Makefile Makefile\nf = $(call f) $(call f)\nLDLIBS := $(call f)\n".to_owned(),
    );
}
