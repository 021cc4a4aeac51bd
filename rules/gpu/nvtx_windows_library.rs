use super::nvtx;
use crate::model::facts::ProbeKind;
use crate::model::logic::Platform;
use crate::model::value::Word;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "nvtx-windows-library",
    level: Level::Error,
    group: Group::Default,
    dialects: Dialect::BUILD_SYSTEMS,
    manual: include_str!("nvtx_windows_library.md"),
    check,
};

fn check(build: &Build, findings: &mut Vec<Finding>) {
    let linked = build.facts.links.iter().map(|link| &link.name);
    findings.extend(linked.filter_map(|name| judge(build, name)));
}

fn judge(build: &Build, name: &Word) -> Option<Finding> {
    let text = name
        .literal()
        .filter(|text| nvtx::is_windows_library(text))?;
    if !name.guard.can_run_on(&Platform::Linux).is_yes() {
        return None;
    }
    let fix = name.written_span().map(|span| {
        Fix::new(
            Safety::Safe,
            "link `nvToolsExt`",
            [Edit::replace(span, nvtx::LIBRARY)],
        )
    });
    let finding = Finding::new(
        name.span()?,
        format!("`{text}` is NVTX's library name on Windows only"),
    );
    Some(
        finding
            .label("cannot link on Linux")
            .reached_under(&name.guard)
            .fix(fix),
    )
}
