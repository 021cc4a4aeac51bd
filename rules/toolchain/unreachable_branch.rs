mod cmake;
mod make;
mod shell;

use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "unreachable-branch",
    level: Level::Warning,
    group: Group::Default,
    dialects: Dialect::BUILD_SYSTEMS,
    manual: include_str!("unreachable_branch.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    if let Some(model) = &build.cmake {
        cmake::check(model, findings);
    }
    for model in &build.makefiles {
        make::check(model, findings);
    }
    shell::check(build, findings);
}
