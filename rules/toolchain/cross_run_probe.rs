use crate::model::facts::ProbeKind;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "cross-run-probe",
    level: Level::Warning,
    group: Group::Packaging,
    dialects: &[Dialect::CMake, Dialect::Autoconf],
    manual: include_str!("cross_run_probe.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    let kind = ProbeKind::Run {
        has_cross_answer: false,
    };
    for probe in &build.facts.probes {
        if probe.kind != kind || !probe.guard.can_cross_compile().is_yes() {
            continue;
        }
        let help = match probe.dialect {
            Dialect::Autoconf => "give the answer for cross builds as the fourth argument",
            _ => "test `CMAKE_CROSSCOMPILING` first, and assume an answer there",
        };
        let name = probe
            .statement
            .part(0..probe.command.len().min(probe.statement.len()));
        let finding = Finding::new(
            name,
            format!(
                "`{}` runs a program, which a cross build cannot do",
                probe.command
            ),
        );
        findings.push(
            finding
                .label("the configuration stops, unless the answer is preset")
                .help(help),
        );
    }
}
