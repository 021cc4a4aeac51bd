mod cmake;

use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "unreachable-branch",
    level: Level::Warning,
    group: Group::Default,
    dialects: &[Dialect::CMake],
    manual: include_str!("unreachable_branch.md"),
    check,
};

fn check(build: &Build, findings: &mut Vec<Finding>) {
    if let Some(model) = &build.cmake {
        cmake::check(model, findings);
    }
}
