use crate::model::facts::Flag;
use crate::model::logic::Atom;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "cross-host-path",
    level: Level::Warning,
    group: Group::Packaging,
    dialects: Dialect::BUILD_SYSTEMS,
    manual: include_str!("cross_host_path.md"),
    check,
};

const HOST_FOLDERS: [&str; 4] = [
    "-I/usr/include",
    "-I/usr/local/include",
    "-L/usr/lib",
    "-L/usr/local/lib",
];

fn check(build: &Build, findings: &mut Findings) {
    findings.extend(
        build
            .facts
            .flags
            .iter()
            .filter_map(|flag| judge(build, flag)),
    );
}

fn judge(build: &Build, flag: &Flag) -> Option<Finding> {
    let (text, guard) = (flag.word.pattern(), &flag.word.guard);
    if !HOST_FOLDERS.iter().any(|folder| text.starts_with(folder)) {
        return None;
    }
    // A branch for one system, or a fallback after a search, is deliberate. So is the default of an
    // option, whose folder was typed apart from the flag.
    let is_deliberate = guard.has_atom(|atom, holds| match atom {
        Atom::Platform(_) => holds,
        _ => atom.is_probe() && !holds,
    });
    let span = flag
        .word
        .source_span()
        .filter(|_| !is_deliberate && guard.can_cross_compile().is_yes())?;
    let finding = Finding::new(
        span,
        format!("`{}` names a folder of the build machine", build.text(span)),
    );
    Some(
        finding
            .label("a cross build takes the wrong headers or libraries from it")
            .help("ask pkg-config, or let an option give the folder")
            .reached_under(guard),
    )
}
