mod autoconf;
mod cmake;
mod make;

use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "unbalanced-delimiter",
    level: Level::Error,
    group: Group::Default,
    dialects: Dialect::BUILD_SYSTEMS,
    manual: include_str!("unbalanced_delimiter.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    if let Some(model) = &build.cmake {
        cmake::check(model, findings);
    }
    if let Some(model) = &build.autoconf {
        autoconf::check(build, model, findings);
    }
    for model in &build.makefiles {
        make::check(model, findings);
    }
}
