mod cmake;
mod make;

use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "undefined-in-configuration",
    level: Level::Error,
    group: Group::Default,
    dialects: &[Dialect::CMake, Dialect::Automake, Dialect::Make],
    manual: include_str!("undefined_in_configuration.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    if let Some(model) = &build.cmake {
        cmake::check(model, findings);
    }
    make::check(build, findings);
}
