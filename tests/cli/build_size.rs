//! Builds whose files and values are each within the limits, and pass them together.

use crate::ALLOCATOR;
use crate::support::{Folder, list};

/// Comments of which a build has room for one copy: by their bytes, and by their lines.
fn paddings() -> [String; 2] {
    [format!("#{}\n", "-".repeat(4 << 20)), "\n".repeat(500_000)]
}

#[test]
fn a_cmake_file_without_room_may_define_anything_and_is_checked_alone() {
    let top = "cmake_minimum_required(VERSION 3.20)\nproject(a C)\nadd_library(a a.c)\n\
               include(one.cmake)\ninclude(one.cmake)\ninclude(two.cmake)\n\
               target_link_libraries(a Threads::Threads)\n";
    let findings = |one: &str, two: &str| {
        let two = format!("message(ERROR a)\n{two}");
        Folder::with([
            ("CMakeLists.txt", top),
            ("one.cmake", one),
            ("two.cmake", &two),
        ])
        .findings("--select cmake-unknown-target,cmake-message-mode,unreadable-file")
    };
    let in_two = "two.cmake:1 cmake-message-mode";
    let items = format!("set(a {})\n", "m;".repeat(500_000));
    for padding in paddings().into_iter().chain([items]) {
        assert_eq!(
            findings(&padding, ""),
            ["CMakeLists.txt:7 cmake-unknown-target", in_two]
        );
        assert_eq!(findings(&padding, &padding), [in_two]);
    }
}

#[test]
fn a_makefile_without_room_may_define_anything_and_is_checked_alone() {
    let top = "include one.mk two.mk\napp: absent.c\n\t$(CC) -o $@ $<\n";
    let findings = |one: &str, two: &str| {
        let two = format!("{ALLOCATOR}{two}");
        Folder::with([("Makefile", top), ("one.mk", one), ("two.mk", &two)])
            .findings("--select missing-path,allocator-default-on,unreadable-file")
    };
    let in_two = "two.mk:1 allocator-default-on";
    for padding in paddings() {
        assert_eq!(findings(&padding, ""), ["Makefile:2 missing-path", in_two]);
        assert_eq!(findings(&padding, &padding), [in_two]);
    }
}

#[test]
fn a_fragment_counts_for_each_automake_file_that_includes_it() {
    let script = "AC_INIT([a], [1])\nAM_INIT_AUTOMAKE\nAC_CONFIG_FILES([a/Makefile b/Makefile])\n";
    let makefile = "include $(top_srcdir)/common.am\nAM_CFLAGS += -g\n";
    let findings = |fragment: &str| {
        Folder::with([
            ("configure.ac", script),
            ("a/Makefile.am", makefile),
            ("b/Makefile.am", makefile),
            ("common.am", fragment),
        ])
        .findings("--select automake-append-before-set,unreadable-file")
    };
    let found = ["a", "b"].map(|it| format!("{it}/Makefile.am:2 automake-append-before-set"));
    assert_eq!(findings(""), found);
    assert_eq!(findings(&paddings()[0]), found[..1]);
}

#[test]
fn an_autotools_build_without_room_is_skipped_with_the_cause() {
    let script = "AC_INIT([a], [1])\nm4_include([one.m4])\n";
    for padding in paddings().map(|it| it.replace('\n', "dnl\n")) {
        let folder = Folder::with([
            ("configure.ac", script),
            ("one.m4", &format!("AC_PROG_CC\n{padding}")),
            ("z.mk", ALLOCATOR),
        ]);
        let findings = || folder.findings("--select allocator-default-on,unreadable-file");
        assert_eq!(findings(), ["z.mk:1 allocator-default-on"]);
        folder.write("Makefile.am", padding.replace("dnl", "#"));
        assert_eq!(
            findings(),
            [
                "Makefile.am:1 unreadable-file",
                "configure.ac:1 unreadable-file",
                "one.m4:1 unreadable-file",
                "z.mk:1 allocator-default-on"
            ]
        );
        let report = folder.run("check --format json").stdout;
        assert!(report.contains("its build has more than 8 MiB or 1000000 lines in all"));
    }
}

#[test]
fn an_m4_file_that_cannot_be_read_may_substitute_anything() {
    let script = "AC_INIT([a], [1])\nm4_include([one.m4])\nAM_INIT_AUTOMAKE\n\
                  AC_CONFIG_FILES([Makefile])\n";
    let findings = |included: &str| {
        Folder::with([
            ("configure.ac", script),
            ("one.m4", included),
            ("Makefile.am", "LDADD = @SOUND_LIBS@\n"),
        ])
        .findings("--select unsubstituted-placeholder,unreadable-file,missing-path")
    };
    assert_eq!(
        findings("AC_PROG_CC\n"),
        ["Makefile.am:1 unsubstituted-placeholder"]
    );
    assert_eq!(
        findings("AC_SUBST([SOUND_LIBS])\n\0"),
        ["one.m4:1 unreadable-file"]
    );
}

#[test]
fn a_build_that_lists_too_many_words_is_skipped_with_the_cause() {
    let (items, words) = ("m;".repeat(900), "m ".repeat(900));
    // The prerequisites are listed by a rule, and the others by the evaluation.
    for (path, opening, statement) in [
        (
            "CMakeLists.txt",
            format!("set(A \"{items}\")\n"),
            "unknown(${A})\n",
        ),
        ("Makefile", format!("A = {words}\n"), "a: $(A)\n"),
        (
            "configure.ac",
            format!("AC_INIT\nA=\"{words}\"\n"),
            "for i in $A; do :; done\n",
        ),
    ] {
        let text = opening + &statement.repeat(4_000);
        let folder = Folder::with([(path, text.as_str()), ("z.mk", ALLOCATOR)]);
        let report = folder.report("");
        let rules = list(&report["findings"]).iter().map(|it| &it["rule"]);
        assert_eq!(
            Vec::from_iter(rules),
            ["unreadable-file", "allocator-default-on"],
            "{path}"
        );
        assert_eq!(
            report["files"][0]["reason"],
            "its build expands to more words and branches than can be followed"
        );
    }
}

/// The findings of 24 builds, of which each has a fault that only a shared file shows.
fn findings_of_many_builds(files: [(&str, &str); 2], shared: (&str, &str), rule: &str) -> usize {
    let folder = Folder::with([shared]);
    for index in 10..34 {
        for (name, text) in files {
            folder.write(&format!("part{index}/{name}"), text);
        }
    }
    let findings = folder.findings(&format!("--select {rule},unreadable-file"));
    assert!(findings.iter().all(|it| it.ends_with(rule)), "{findings:?}");
    assert!(findings[0].starts_with("part10/"), "{findings:?}");
    findings.len()
}

#[test]
fn a_file_that_has_cost_many_builds_too_much_is_unseen_in_the_rest() {
    // By its bytes alone, this is spent by two builds in each of the eight lanes.
    let padding = format!("#{}\n", "-".repeat(8_100_000));
    let cmake = "cmake_minimum_required(VERSION 3.20)\nproject(a C)\ninclude(../tools.cmake)\n\
                 add_library(a a.c)\ntarget_link_libraries(a Threads::Threads)\n";
    let make = "include ../tools.mk\napp: absent.c\n\t$(CC) -o $@ $<\n";
    for (files, shared, rule) in [
        (
            [("CMakeLists.txt", cmake), ("a.c", "")],
            ("tools.cmake", "set(A 1)\n"),
            "cmake-unknown-target",
        ),
        (
            [("Makefile", make), ("a.c", "")],
            ("tools.mk", "A = 1\n"),
            "missing-path",
        ),
    ] {
        let count = |text: &str| findings_of_many_builds(files, (shared.0, text), rule);
        assert_eq!(count(shared.1), 24, "{rule}");
        assert_eq!(count(&format!("{}{padding}", shared.1)), 16, "{rule}");
    }
}

#[test]
fn an_m4_file_that_has_cost_many_builds_too_much_may_substitute_anything() {
    // The m4 file is also a build of its own. Its name sorts last, so that one uses no allowance.
    let macros = "AC_DEFUN([SHARED_CHECKS], [AC_PROG_CC])\n";
    let padded = format!("{macros}dnl {}\n", "-".repeat(7_500_000));
    for loading in ["m4_include([../tools.m4])", "SHARED_CHECKS"] {
        let script = format!(
            "AC_INIT([a], [1])\n{loading}\nAM_INIT_AUTOMAKE\nAC_CONFIG_FILES([Makefile])\n"
        );
        let files = [
            ("configure.ac", script.as_str()),
            ("Makefile.am", "LDADD = @SOUND_LIBS@\n"),
        ];
        let rule = "unsubstituted-placeholder";
        let count = |text: &str| findings_of_many_builds(files, ("tools.m4", text), rule);
        assert_eq!(count(macros), 24, "{loading}");
        assert_eq!(count(&padded), 16, "{loading}");
    }
}
