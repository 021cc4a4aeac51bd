use std::fs;
use std::process::Command;

use crate::support::Folder;
use crate::{ALLOCATOR, WINDOWS_NAME};

const SOURCE: &str = "#include <nvToolsExt.h>\n";

#[test]
fn unsafe_fixes_are_held_back_and_counted() {
    let folder = Folder::with([("Makefile", WINDOWS_NAME), ("app.c", SOURCE)]);
    let run = folder.run("fix");
    assert_eq!(
        (run.code, folder.read("Makefile").as_str()),
        (1, "LDLIBS += -lnvToolsExt\n")
    );
    assert!(
        run.stdout.contains("Fixed 1 finding in 1 file")
            && run.stdout.contains("1 unsafe fix held back")
    );
    assert_eq!(folder.run("fix --unsafe-fixes").code, 0);
    assert_eq!(folder.read("app.c"), "#include <nvtx3/nvToolsExt.h>\n");
}

#[test]
fn a_fix_that_would_edit_an_excluded_file_is_dropped_whole() {
    let makefile = "LDLIBS += -lnvToolsExt\n";
    let folder = Folder::with([
        ("buildlint.toml", "exclude = ['*.c']"),
        ("Makefile", makefile),
        ("app.c", SOURCE),
    ]);
    assert_eq!(folder.run("fix --unsafe-fixes").code, 1);
    assert_eq!(
        [folder.read("Makefile"), folder.read("app.c")],
        [makefile, SOURCE]
    );
}

#[test]
fn a_fix_that_breaks_the_syntax_or_leaves_its_finding_is_dropped_alone() {
    let rule = |id, from, to| {
        format!(
            "[[rule]]\nid = '{id}'\nfact = 'link'\nmatch = '{from}'\nreplace = '{to}'\nmessage = 'no'\n"
        )
    };
    let config = [
        rule("breaks", "^a$", "a("),
        rule("stays", "^b", "bb"),
        rule("works", "^c$", "d"),
    ]
    .concat();
    let folder = Folder::with([
        ("buildlint.toml", config.as_str()),
        ("x.cmake", "link_libraries(a b c)\n"),
    ]);
    assert_eq!(folder.run("fix --unsafe-fixes").code, 1);
    assert_eq!(folder.read("x.cmake"), "link_libraries(a b d)\n");
}

#[test]
fn git_applies_the_diff_however_the_files_were_saved() {
    let files: [(&str, &[u8]); 3] = [
        (
            "a b/Makefile",
            b"\xef\xbb\xbf# caf\xe9\r\nUSE_JEMALLOC = 1\r\nA = 1",
        ),
        ("é/config.mk", b"USE_JEMALLOC = 1"),
        ("Makefile", WINDOWS_NAME.as_bytes()),
    ];
    let (patched, fixed) = (Folder::with(files), Folder::with(files));
    let output = patched.command().args(["fix", "--diff"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(patched.read("Makefile"), WINDOWS_NAME);
    patched.write("fixes.diff", output.stdout);
    let applied = Command::new("git")
        .args(["apply", "fixes.diff"])
        .current_dir(patched.root())
        .output();
    assert!(applied.unwrap().status.success());
    fixed.run("fix");
    for (path, _) in files {
        assert_eq!(
            fs::read(patched.path(path)).unwrap(),
            fs::read(fixed.path(path)).unwrap()
        );
    }
    let saved = fs::read(fixed.path("a b/Makefile")).unwrap();
    assert_eq!(saved, b"\xef\xbb\xbf# caf\xe9\r\nUSE_JEMALLOC = 0\r\nA = 1");
}

#[test]
fn a_dry_run_changes_nothing() {
    let folder = Folder::with([("Makefile", ALLOCATOR)]);
    assert!(
        folder
            .run("fix --dry-run")
            .stdout
            .contains("Would fix 1 finding")
    );
    assert_eq!(folder.read("Makefile"), ALLOCATOR);
}

#[test]
fn an_empty_diff_says_that_there_is_nothing_to_fix() {
    let run = Folder::with([("Makefile", "A = 1\n")]).run("fix --diff");
    assert_eq!(run.stderr, "Nothing to fix. No findings in 1 file.\n");
}

#[cfg(unix)]
mod on_unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;
    use crate::support::{BINARY, Run};

    fn set_mode(folder: &Folder, path: &str, mode: u32) {
        fs::set_permissions(folder.path(path), fs::Permissions::from_mode(mode)).unwrap();
    }

    #[test]
    fn the_mode_and_links_survive() {
        let folder = Folder::with([("real.mk", ALLOCATOR)]);
        set_mode(&folder, "real.mk", 0o751);
        symlink("real.mk", folder.path("Makefile")).unwrap();
        assert_eq!(folder.run("fix Makefile").code, 0);
        assert_eq!(folder.read("real.mk"), "USE_JEMALLOC = 0\n");
        assert_eq!(
            folder
                .path("real.mk")
                .metadata()
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o751
        );
        assert!(folder.path("Makefile").is_symlink());
    }

    #[test]
    fn one_read_only_file_stops_all_writing() {
        let folder = Folder::with([("a.mk", ALLOCATOR), ("b.mk", ALLOCATOR)]);
        set_mode(&folder, "b.mk", 0o444);
        let run = folder.run("fix");
        assert_eq!(run.code, 2);
        assert!(
            run.stderr
                .contains("no file was changed: cannot write b.mk: it is read-only"),
            "{}",
            run.stderr
        );
        assert_eq!(folder.read("a.mk"), ALLOCATOR);
        assert_eq!(
            fs::read_dir(folder.root()).unwrap().count(),
            2,
            "a staged file was left"
        );
    }

    /// A limit on file size fails a write halfway, as a full disk does. Unless its signal is
    /// ignored, it also kills the process there.
    #[test]
    fn a_write_that_fails_or_is_killed_leaves_every_file_whole() {
        let large = format!("{ALLOCATOR}{}", "# padding\n".repeat(5000));
        for (signal, code) in [("trap '' XFSZ;", 2), ("", -1)] {
            let folder = Folder::with([("a.mk", ALLOCATOR), ("b.mk", &large)]);
            let script = format!("{signal} ulimit -c 0; ulimit -f 8; exec \"$0\" fix");
            let output = Command::new("sh")
                .args(["-c", &script, BINARY])
                .current_dir(folder.root())
                .output();
            assert_eq!(Run::from(output.unwrap()).code, code);
            assert_eq!(
                [folder.read("a.mk"), folder.read("b.mk")],
                [ALLOCATOR, &large]
            );
        }
    }
}
