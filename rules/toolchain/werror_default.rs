use super::default_flags;
use crate::model::facts::Language;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "werror-default",
    level: Level::Warning,
    group: Group::Packaging,
    dialects: Dialect::BUILD_SYSTEMS,
    manual: include_str!("werror_default.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    for flag in default_flags::matching(build, |text| matches!(text, "-Werror" | "/WX" | "-WX")) {
        // nvcc's `-Werror` takes the kinds of warning as its argument.
        let has_kinds = flag.usage.language == Some(Language::Cuda) && flag.argument.is_some();
        let Some(span) = flag.word.span().filter(|_| !has_kinds) else {
            continue;
        };
        let finding = Finding::new(span, format!("`{}` is on by default", flag.word.pattern()))
            .label("each warning that a newer compiler adds stops the build")
            .help("put it behind an option that is off by default, and turn that on in CI");
        findings.push(finding.reached_under(&flag.word.guard));
    }
}
