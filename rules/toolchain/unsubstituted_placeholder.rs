mod autotools;

use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "unsubstituted-placeholder",
    level: Level::Error,
    group: Group::Default,
    dialects: &[Dialect::Autoconf, Dialect::Automake],
    manual: include_str!("unsubstituted_placeholder.md"),
    check,
};

fn check(build: &Build, findings: &mut Vec<Finding>) {
    if let Some(script) = build.autoconf.as_ref().filter(|script| script.is_whole) {
        autotools::check(build, script, findings);
    }
}
