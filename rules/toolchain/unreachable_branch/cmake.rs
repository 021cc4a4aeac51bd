use crate::model::cmake::Model;
use crate::model::cmake::analysis::branches::{DeadBranch, dead_branches};
use crate::rules::prelude::*;

pub fn check(model: &Model, findings: &mut Findings) {
    for (_, script) in &model.scripts {
        findings.extend(dead_branches(script).iter().filter_map(report));
    }
}

fn report(dead: &DeadBranch) -> Option<Finding> {
    // A branch that only complains guards against later edits.
    if dead.body.iter().all(|command| command.name == "message") {
        return None;
    }
    let finding = match dead.test.span == dead.branch.span {
        true => Finding::new(dead.test.span, "this condition can never hold here")
            .label("its branch never runs"),
        false => Finding::new(dead.test.span, "this condition always holds here")
            .related(dead.branch.span, "so this branch never runs"),
    };
    let finding = finding.related(dead.cause, "this test has already decided it");
    Some(finding.help("test the narrower case first, or loosen the outer test"))
}
