//! `buildlint fix --pr`.

use serde_json::json;

use crate::fake::{Fault, Hub, git};
use crate::support::text;
use crate::{CLONE, NVTX};

fn hazards() -> Hub {
    Hub::with(&[("Makefile", NVTX), ("fetch.mk", CLONE)])
}

#[test]
fn the_branch_has_the_tree_of_fix_and_a_rerun_writes_nothing() {
    let hub = hazards();
    hub.work
        .write("latin.mk", [b"# \xe9\r\n", NVTX.as_bytes()].concat());
    git(&hub.work, "add --chmod=+x latin.mk");
    git(&hub.work, "checkout latin.mk");
    hub.push(&[]);
    hub.run("fix --pr --dry-run").ends(0, "Would open");
    assert_eq!(hub.writes(), 0);
    hub.run("fix --pr").ends(0, "Opened");
    assert!(
        hub.runner
            .read("outputs")
            .contains("fixed=3\npull-request-url=http://localhost/pull/1\n")
    );
    assert_eq!(
        git(&hub.state().bare, "rev-list --count main..buildlint/fixes"),
        "2"
    );
    let tree = git(&hub.state().bare, "rev-parse buildlint/fixes^{tree}");
    hub.run("fix").ends(0, "Fixed 3");
    git(&hub.work, "add -A");
    assert_eq!(git(&hub.work, "write-tree"), tree);
    git(&hub.work, "reset -q --hard");

    hub.push(&[("README", "other\n")]);
    hub.run("fix --pr").ends(0, "up to date");
    assert_eq!(hub.writes(), 0);
    hub.push(&[("more.mk", CLONE)]);
    hub.run("fix --pr").ends(0, "Updated");
    assert!(text(&hub.state().pulls[0]["body"]).contains("more.mk"));
}

#[test]
fn a_commit_that_a_person_made_or_amended_stays() {
    for command in ["commit -qam mine", "commit -qa --amend --no-edit"] {
        let hub = hazards();
        hub.run("fix --pr").ends(0, "Opened");
        git(&hub.work, "fetch -q");
        git(&hub.work, "switch -q buildlint/fixes");
        hub.work.write("README", "mine\n");
        git(&hub.work, command);
        git(&hub.work, "push -qf");
        git(&hub.work, "switch -q main");
        hub.push(&[("more.mk", CLONE)]);
        hub.run("fix --pr").ends(2, "a person's commit");
        assert_eq!(hub.writes(), 0);
    }
}

#[test]
fn declined_and_baselined_fixes_are_left_out() {
    let hub = hazards();
    hub.run("check --write-baseline known.json")
        .ends(0, "Recorded");
    hub.run("fix --pr --baseline known.json")
        .ends(0, "Nothing to fix");
    hub.run("fix --pr").ends(0, "Opened");
    hub.state().pulls[0]["state"] = json!("closed");
    hub.run("fix --pr").ends(1, "Left out 2 fixes");
    assert_eq!(hub.writes(), 0);
    hub.push(&[("more.mk", CLONE)]);
    hub.run("fix --pr").ends(1, "Opened");
    assert_eq!(
        git(&hub.state().bare, "diff --name-only main buildlint/fixes"),
        "more.mk"
    );
}

#[test]
fn the_setting_is_named_and_lost_answers_repeat_nothing() {
    let hub = hazards();
    let message = "GitHub Actions is not permitted to create or approve pull requests.";
    hub.fail("git/create-ref", Fault::LoseAnswer);
    hub.fail("pulls/create", Fault::Refuse(403, None, message));
    let run = hub.run("fix --pr");
    run.ends(2, "Allow GitHub Actions");
    run.ends(2, "/compare/main...buildlint/fixes");
    hub.fail("pulls/create", Fault::LoseAnswer);
    hub.run("fix --pr").ends(0, "Opened");
    assert_eq!(hub.writes(), 1);
}

#[test]
fn unsafe_fixes_are_marked_and_unpushed_work_is_refused() {
    let hub = Hub::with(&[("Makefile", NVTX), ("app.c", "#include <nvToolsExt.h>\n")]);
    hub.run("fix --pr --unsafe-fixes --extend-select nvtx-legacy-link")
        .ends(0, "Opened");
    assert!(text(&hub.state().pulls[0]["body"]).contains("### `nvtx-legacy-link` (unsafe)"));
    git(&hub.work, "commit -qm local --allow-empty");
    hub.run("fix --pr").ends(2, "push it first");
}
