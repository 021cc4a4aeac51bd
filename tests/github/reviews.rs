//! `buildlint review`.

use serde_json::json;

use crate::fake::{Fault, Hub, RULES, git};
use crate::support::{Folder, list, text};
use crate::{CLONE, NVTX, filler};

fn hazard() -> Hub {
    let hub = Hub::with(&[("Makefile", "A = 1\n")]);
    hub.propose(&[("Makefile", &format!("A = 1\n{NVTX}"))]);
    hub
}

#[test]
fn suggestions_give_the_bytes_of_fix_also_on_a_merge_with_a_moved_base() {
    for shift in [0, 2, 7] {
        let base = filler("A", 20);
        let head = format!(
            "{base}{NVTX}all:\n\tgit clone git://github.com/a/b && git clone git://github.com/a/c\n"
        );
        let hub = Hub::with(&[("Makefile", &base)]);
        hub.propose(&[("Makefile", &head)]);
        git(&hub.work, "switch -q main");
        hub.push(&[("Makefile", &(filler("B", shift) + &base))]);
        git(&hub.work, "merge -q --no-edit topic");
        let checkout = Folder::with::<&str, &str>([]);
        git(
            &checkout,
            &format!("clone -q --depth 1 file://{} .", hub.work.root().display()),
        );
        hub.run_in(&checkout, "review", &[])
            .ends(1, "with 2 comments");

        let mut lines = Vec::from_iter(head.split_inclusive('\n').map(str::to_owned));
        for comment in list(&hub.state().reviews[0]["comments"]) {
            let block = text(&comment["body"])
                .split_once("```suggestion\n")
                .unwrap()
                .1;
            lines[comment["line"].as_u64().unwrap() as usize - 1] = block.replace("```\n", "");
        }
        let fixed = Folder::with([("Makefile", &head)]);
        fixed.run(&format!("fix --select {RULES}"));
        assert_eq!(lines.concat(), fixed.read("Makefile"));
    }
}

#[test]
fn a_rerun_repeats_nothing_and_trusts_only_its_own_marker() {
    let hub = hazard();
    hub.run("review --dry-run").ends(1, "```suggestion");
    assert_eq!(hub.writes(), 0);
    hub.run("review").ends(1, "Posted");
    hub.run("review").ends(1, "Nothing new");
    assert_eq!(hub.writes(), 0);
    hub.state().reviews[0]["user"] = json!({"login": "author"});
    hub.run("review").ends(1, "Posted");
}

#[test]
fn older_renamed_and_baselined_findings_are_left_out() {
    let hub = Hub::with(&[("Makefile", NVTX), ("old.mk", CLONE)]);
    git(&hub.work, "mv old.mk new.mk");
    hub.propose(&[("Makefile", &format!("A = 1\n{NVTX}")), ("more.mk", NVTX)]);
    hub.run("review --dry-run")
        .ends(1, "found 1 new build hazard");
    hub.run("check --write-baseline known.json")
        .ends(0, "Recorded");
    hub.run("review --baseline known.json")
        .ends(0, "Nothing new");
}

#[test]
fn a_read_only_token_gives_annotations() {
    let hub = hazard();
    hub.fail(
        "pulls/create-review",
        Fault::Refuse(403, None, "Resource not accessible by integration"),
    );
    hub.run("review").ends(1, "\n::error file=Makefile,line=2,");
    assert!(hub.runner.read("summary").contains("read-only"));
}

#[test]
fn refused_comments_move_to_the_body() {
    let hub = hazard();
    hub.fail(
        "pulls/create-review",
        Fault::Refuse(422, None, "Line could not be resolved"),
    );
    hub.run("review").ends(1, "with 0 comments");
    assert!(text(&hub.state().reviews[0]["body"]).contains("`Makefile:2`"));
}

#[test]
fn failures_on_the_way_still_give_one_review() {
    let hub = hazard();
    hub.fail("pulls/list-files", Fault::Refuse(503, None, "Unavailable"));
    hub.fail(
        "pulls/get",
        Fault::Refuse(403, Some(("retry-after", "1")), "secondary rate limit"),
    );
    hub.fail("pulls/create-review", Fault::LoseAnswer);
    hub.run("review").ends(1, "waiting 1 s");
    assert_eq!(hub.writes(), 1);
    assert_eq!(hub.state().reviews.len(), 1);
}

#[test]
fn each_refusal_names_its_remedy() {
    let hub = hazard();
    hub.run_in(&hub.work, "review", &[("GITHUB_TOKEN", "stale")])
        .ends(2, "set GITHUB_TOKEN");
    hub.fail(
        "pulls/get",
        Fault::Refuse(429, Some(("retry-after", "3000")), ""),
    );
    hub.run("review").ends(2, "run again in 3000 s");
    hub.push(&[]);
    hub.run("review").ends(2, "has moved");
    (0..4).for_each(|_| hub.fail("pulls/list-files", Fault::Hang));
    hub.run_in(&hub.work, "review", &[("BUILDLINT_GITHUB_TIMEOUT", "0.2")])
        .ends(2, "Run again later");
    assert!(hub.state().reviews.is_empty());
}

#[test]
fn a_missing_patch_is_reported_in_a_body_within_the_cap() {
    let hub = Hub::with(&[]);
    hub.propose(&[("Makefile", &(filler("A", 2000) + &NVTX.repeat(400)))]);
    hub.run("review").ends(1, "with 0 comments");
    assert!(text(&hub.state().reviews[0]["body"]).contains("left out for lack of room"));
    assert!(hub.runner.read("summary").contains("are not known"));
}

#[test]
fn three_thousand_files_take_at_most_forty_requests() {
    let hub = Hub::with(&[]);
    for index in 0..3005 {
        hub.work.write(
            &format!("{index:04}.mk"),
            if index % 100 == 0 { NVTX } else { "A = 1\n" },
        );
    }
    hub.propose(&[]);
    let run = hub.run("review");
    run.ends(1, "with 25 comments");
    run.ends(1, "5 more went unreviewed");
    assert_eq!(hub.state().log.len(), 33);
}
