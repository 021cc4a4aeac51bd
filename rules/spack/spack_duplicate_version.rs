use super::duplicates;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "spack-duplicate-version",
    level: Level::Warning,
    group: Group::Default,
    dialects: &[Dialect::Spack],
    manual: include_str!("spack_duplicate_version.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = &build.spack else {
        return;
    };
    for class in &model.recipe.classes {
        duplicates::report(build, "version", &class.versions, findings);
    }
}
