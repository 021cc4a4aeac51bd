use serde_json::{Value, json};

use crate::support::Folder;
use crate::{ALLOCATOR, WINDOWS_NAME};

const ALLOCATOR_FINDING: &str = "a.mk:1 allocator-default-on";
const NAME_FINDING: &str = "old/b.mk:1 nvtx-windows-library";

const OWN_RULE: &str = r#"
[[rule]]
id = "site-old-blas"
fact = "link"
match = "^goto2$"
replace = "openblas"
message = "use OpenBLAS"
"#;

fn configured(config: &str) -> Folder {
    Folder::with([
        ("buildlint.toml", config),
        ("a.mk", ALLOCATOR),
        ("old/b.mk", WINDOWS_NAME),
    ])
}

#[test]
fn the_config_chooses_rules_and_files_and_flags_beat_it() {
    let (allocator, name, both) = (
        &[ALLOCATOR_FINDING][..],
        &[NAME_FINDING][..],
        &[ALLOCATOR_FINDING, NAME_FINDING][..],
    );
    for (config, flags, expected) in [
        ("select = ['allocator-default-on']", "", allocator),
        (
            "select = ['allocator-default-on']",
            "--select nvtx-windows-library",
            name,
        ),
        (
            "select = ['allocator-default-on']",
            "--extend-select nvtx-windows-library",
            both,
        ),
        (
            "select = ['cmake']\nextend-select = ['gpu']",
            "--ignore allocator-default-on",
            name,
        ),
        (
            "ignore = ['gpu']",
            "--select allocator-default-on",
            allocator,
        ),
        ("exclude = ['old']", "", allocator),
        ("exclude = ['old/*.mk']", "a.mk old/b.mk", allocator),
        ("exclude = ['/b.mk']", "", both),
        ("[ignore-by-path]\n'old/' = ['gpu']", "", allocator),
        ("\u{feff}ignore = ['allocator-default-on']\r\n", "", name),
    ] {
        assert_eq!(
            configured(config).findings(flags),
            expected,
            "{config} {flags}"
        );
    }
}

#[test]
fn a_rules_own_level_beats_its_familys() {
    let folder = configured("");
    folder.write(
        "other.toml",
        "[levels]\nallocator-default-on = 'error'\ngpu = 'warning'\n",
    );
    let findings = &folder.report("--config other.toml")["findings"];
    assert_eq!(
        [&findings[0]["level"], &findings[1]["level"]],
        ["error", "warning"]
    );
}

#[test]
fn a_bad_config_exits_2_and_points_at_the_cause() {
    for (config, expected) in [
        ("selct = []".to_owned(), "unknown field `selct`"),
        ("select = [".to_owned(), "line 1"),
        (
            "\nignore = ['gpus']".to_owned(),
            "buildlint.toml:2:11: no rule, family or group is named `gpus`; did you mean `gpu`?",
        ),
        (
            "exclude = ['[']".to_owned(),
            "buildlint.toml:1:12: error parsing glob",
        ),
        (
            "[levels]\ngpu = 'fatal'".to_owned(),
            "unknown variant `fatal`",
        ),
        (
            "baseline = 'known.json'".to_owned(),
            "--write-baseline known.json",
        ),
        (OWN_RULE.replace("^goto2$", "goto("), "line 5"),
        (
            OWN_RULE.replace("\"link\"", "\"library\""),
            "unknown variant `library`",
        ),
        (
            OWN_RULE.replace("site-old-blas", "gpu"),
            "buildlint.toml:3:6: the rule id `gpu` is already taken",
        ),
        (
            OWN_RULE.repeat(2),
            "buildlint.toml:10:6: the rule id `site-old-blas` is already taken",
        ),
    ] {
        let run = configured(&config).run("check");
        assert_eq!((run.code, run.stdout.as_str()), (2, ""));
        assert!(
            run.stderr.contains(expected),
            "{expected} is not in:\n{}",
            run.stderr
        );
    }
}

#[test]
fn one_rule_of_the_projects_own_covers_every_dialect() {
    let files = [
        (
            "a/CMakeLists.txt",
            "# goto2\nlink_libraries(goto2 goto22)\n",
        ),
        (
            "b/configure.ac",
            "AC_INIT([b], [1])\nLIBS=\"-lgoto2 $LIBS\"\n",
        ),
        ("c/Makefile.am", "# -lgoto2\nLDADD = -lgoto2\n"),
        (
            "d/Makefile",
            "# buildlint: ignore[site-old-blas] kept\nLDLIBS = -lgoto2\n",
        ),
    ];
    let folder = Folder::with(files.into_iter().chain([("buildlint.toml", OWN_RULE)]));
    let expected = ["a/CMakeLists.txt", "b/configure.ac", "c/Makefile.am"]
        .map(|path| format!("{path}:2 site-old-blas"));
    assert_eq!(folder.findings("--select custom,reading"), expected);
    assert!(
        folder
            .run("check")
            .stdout
            .contains("warning[site-old-blas]: use OpenBLAS")
    );
    assert_eq!(folder.run("fix --select site-old-blas").code, 1);
    assert_eq!(
        folder.run("fix --select site-old-blas --unsafe-fixes").code,
        0
    );
    assert_eq!(
        folder.read("a/CMakeLists.txt"),
        "# goto2\nlink_libraries(openblas goto22)\n"
    );
    assert_eq!(folder.read("d/Makefile"), files[3].1);
}

#[test]
fn each_kind_of_fact_can_be_matched_and_replaced() {
    let before = "option(OLD_GUI \"\" ON)\nfind_package(Qt4)\nADD_DEFINITIONS(-O4)\n";
    for (fact, pattern, replacement, old, new) in [
        ("option", "^OLD_(.*)", "${1}_OLD", "OLD_GUI", "GUI_OLD"),
        ("package", "^Qt4$", "Qt6", "Qt4", "Qt6"),
        (
            "command",
            "^add_definitions$",
            "add_compile_options",
            "ADD_DEFINITIONS",
            "add_compile_options",
        ),
        ("flag", "^-O4$", "-O3", "-O4", "-O3"),
    ] {
        let rule = format!(
            "[[rule]]\nid = 'own'\nfact = '{fact}'\nmatch = '{pattern}'\nreplace = '{replacement}'\nmessage = 'no'"
        );
        let folder = Folder::with([
            ("buildlint.toml", rule.as_str()),
            ("CMakeLists.txt", before),
        ]);
        assert_eq!(
            folder.run("fix --select own --unsafe-fixes").code,
            0,
            "{fact}"
        );
        assert_eq!(folder.read("CMakeLists.txt"), before.replace(old, new));
    }
}

#[test]
fn the_schema_accepts_what_the_config_does() {
    let schema: Value = serde_json::from_str(&configured("").run("schema").stdout).unwrap();
    let is_valid = |config: &Value| jsonschema::is_valid(&schema, config);
    assert!(is_valid(
        &toml::from_str(&format!(
            "exclude = ['a']\nlevels.gpu = 'error'\n{OWN_RULE}"
        ))
        .unwrap()
    ));
    assert!(!is_valid(&json!({"selct": []})));
    assert!(!is_valid(&json!({"rule": [{"id": "a"}]})));
}
