use super::default_flags;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "march-native",
    level: Level::Warning,
    group: Group::Packaging,
    dialects: Dialect::BUILD_SYSTEMS,
    manual: include_str!("march_native.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    for flag in default_flags::matching(build, |text| {
        matches!(text, "-march=native" | "-mcpu=native" | "-xHost")
    }) {
        findings.extend(flag.word.span().map(|span| {
            Finding::new(span, format!("`{}` is on by default", flag.word.pattern()))
                .label("the binaries may crash on any other processor")
                .help("put it behind an option that is off by default")
                .reached_under(&flag.word.guard)
        }));
    }
}
