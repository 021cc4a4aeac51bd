use crate::support::{Folder, list, text};
use crate::{ALLOCATOR, WINDOWS_NAME};

#[test]
fn an_unreadable_file_is_reported_with_its_cause_and_hides_nothing() {
    let utf16: Vec<u8> = "\u{feff}A = 1\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (content, cause) in [
        (b"\x7fELF\0\0\x01".to_vec(), "NUL bytes"),
        (utf16, "UTF-16"),
        (b"A = 1\rB = 2\r".to_vec(), "lone CR"),
        (vec![b'#'; 45 << 20], "larger than 8 MiB"),
        (vec![b'\n'; 1_000_001], "more than 1000000 lines"),
        (
            ["ifdef A\n".repeat(201), "endif\n".repeat(201)]
                .concat()
                .into(),
            "200 levels",
        ),
    ] {
        let folder = Folder::with([("a.mk", content), ("b.mk", ALLOCATOR.into())]);
        let report = folder.report("");
        let rules: Vec<_> = list(&report["findings"])
            .iter()
            .map(|finding| text(&finding["rule"]))
            .collect();
        assert_eq!(rules, ["unreadable-file", "allocator-default-on"]);
        assert_eq!(report["files"][0]["status"], "skipped");
        assert!(
            text(&report["files"][0]["reason"]).contains(cause),
            "{}",
            report["files"][0]
        );
        assert!(
            folder
                .run("check")
                .stdout
                .contains("(0 partial, 1 skipped)")
        );
    }
}

#[test]
fn a_file_that_its_tool_rejects_is_partial_and_still_checked() {
    for (path, content) in [
        (
            "a.cmake",
            "link_libraries(nvToolsExt64_1)\nset(A\n".to_owned(),
        ),
        (
            "a.cmake",
            "if(A)\nlink_libraries(nvToolsExt64_1)\n".to_owned(),
        ),
        ("Makefile", format!("ifdef A\n{WINDOWS_NAME}")),
        (
            "Makefile.am",
            "LDADD = -lnvToolsExt64_1\nendif\n".to_owned(),
        ),
        (
            "configure.ac",
            "AC_INIT([a], [1])\nLIBS=-lnvToolsExt64_1\nAC_MSG_NOTICE([open\n".to_owned(),
        ),
    ] {
        let report = Folder::with([(path, &content)]).report("--select gpu");
        let mut rules: Vec<_> = list(&report["findings"])
            .iter()
            .map(|finding| text(&finding["rule"]))
            .collect();
        rules.sort();
        rules.dedup();
        assert_eq!(rules, ["nvtx-windows-library", "syntax-error"], "{content}");
        assert_eq!(report["files"][0]["status"], "partial");
    }
}

#[cfg(unix)]
#[test]
fn control_characters_cannot_drive_the_terminal() {
    let makefile = "USE_JEMALLOC = 1# \x1b[2J \x07 \u{9b}2J \u{202e} \r.\n";
    let folder = Folder::with([("\x1b]0;title\x07\n\u{9b}/Makefile", makefile)]);
    for arguments in [
        "check",
        "check --format json",
        "fix --dry-run",
        "check \x1b[2J",
        "check --select \x1b[2J",
    ] {
        let run = folder.run(arguments);
        let shown = run.stdout + &run.stderr;
        assert!(
            !shown.is_empty() && !shown.contains(|c: char| c.is_control() && c != '\n'),
            "{arguments}: {shown:?}"
        );
    }
}

#[test]
fn a_fragment_for_another_tool_is_no_syntax_error() {
    let fragment = "if WITH_SOUND\nsources = sound.c\nendif\n";
    let folder = Folder::with([("sound/parts.mk", fragment), ("port.mk", "@settings@\n")]);
    let errors = || folder.findings("--select syntax-error");
    assert_eq!(
        errors(),
        [
            "sound/parts.mk:1 syntax-error",
            "sound/parts.mk:3 syntax-error"
        ]
    );
    folder.write("Makefile.am", "bin_PROGRAMS = app\n");
    assert_eq!(errors(), [""; 0]);
}
