use crate::model::facts::ProbeKind;
use crate::model::value::Word;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "flag-missing-dash",
    level: Level::Error,
    group: Group::Default,
    dialects: &[Dialect::CMake, Dialect::Autoconf],
    manual: include_str!("flag_missing_dash.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    let probes = build
        .facts
        .probes
        .iter()
        .filter(|probe| probe.kind == ProbeKind::Flag);
    // Later words may be the first one's arguments.
    findings.extend(probes.filter_map(|probe| judge(probe.subjects.first()?)));
}

fn judge(flag: &Word) -> Option<Finding> {
    let text = flag.literal()?;
    let is_warning = text
        .strip_prefix('W')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_lowercase()));
    let is_feature =
        text.starts_with(['f', 'm']) && text.contains(['-', '=']) && !text.contains(['/', '.']);
    let is_known = [
        "std=", "pedantic", "pthread", "fPI", "fopenmp", "flto", "msse", "mavx",
    ]
    .iter()
    .any(|start| text.starts_with(start));
    let span = flag
        .written_span()
        .filter(|_| is_warning || is_feature || is_known)?;
    let finding = Finding::new(
        span,
        format!("`{text}` lacks its dash, so the compiler takes it for a file"),
    );
    let fix = Fix::new(
        Safety::Unsafe,
        format!("write `-{text}`"),
        [Edit::insert_before(span, "-")],
    );
    Some(finding.label("this check always fails").fix(fix))
}
