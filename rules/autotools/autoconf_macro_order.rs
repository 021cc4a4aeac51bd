use crate::model::autoconf::{Invocation, Model, Role};
use crate::model::facts::ProbeKind;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "autoconf-macro-order",
    level: Level::Warning,
    group: Group::Default,
    dialects: &[Dialect::Autoconf],
    manual: include_str!("autoconf_macro_order.md"),
    check,
};

/// Their effects reach the build through `config.status`.
const RECORDED: [&str; 4] = [
    "AC_DEFINE",
    "AC_DEFINE_UNQUOTED",
    "AC_CONFIG_FILES",
    "AC_CHECK_HEADERS",
];
/// Besides the probes, these compile test programs.
const COMPILING: [&str; 4] = [
    "LT_INIT",
    "AC_PROG_LIBTOOL",
    "AM_PROG_LIBTOOL",
    "AC_CHECK_SIZEOF",
];

fn check(build: &Build, findings: &mut Findings) {
    if let Some(model) = build.configure_script() {
        findings.extend(late_extensions(model));
        after_output(model, findings);
    }
}

fn late_extensions(model: &Model) -> Option<Finding> {
    let invocations = &model.run.invocations;
    let at = invocations
        .iter()
        .position(|it| matches!(&*it.call.name, "AC_USE_SYSTEM_EXTENSIONS" | "AC_GNU_SOURCE"))?;
    let compiles = |it: &&Invocation| match it.call.role {
        Role::Probe(kind) => matches!(
            kind,
            ProbeKind::Header | ProbeKind::Compile | ProbeKind::Flag | ProbeKind::Run { .. }
        ),
        _ => {
            COMPILING.contains(&&*it.call.name)
                || it.call.name == "AM_PROG_AR"
                || it.call.name.starts_with("AC_CHECK_DECL")
        }
    };
    // A macro that is not followed may have required it in time.
    let mut known = invocations[..at]
        .iter()
        .take_while(|it| it.call.foreign_file.is_none() || it.call.role != Role::Unknown);
    let (early, late) = (&known.find(compiles)?.call, &invocations[at]);
    late.parent.is_none().then(|| {
        Finding::new(
            late.call.name_span,
            format!("`{}` comes after a test that compiles", late.call.name),
        )
        .label("autoconf warns, and earlier tests do not see the extensions")
        .related(early.name_span, "this runs without them")
        .help(format!("move it above `{}`", early.name))
    })
}

fn after_output(model: &Model, findings: &mut Findings) {
    let invocations = &model.run.invocations;
    let Some(at) = invocations
        .iter()
        .rposition(|it| it.call.name == "AC_OUTPUT")
    else {
        return;
    };
    let is_late = |it: &&Invocation| {
        let sets_value = it.call.name == "AC_SUBST" && it.call.word(1).is_some();
        (sets_value || RECORDED.contains(&&*it.call.name))
            && !model.chain(it.parent).any(|(index, _)| index == at)
    };
    for late in invocations[at + 1..].iter().filter(is_late) {
        findings.push(
            Finding::new(
                late.call.name_span,
                format!("`{}` comes after `AC_OUTPUT`", late.call.name),
            )
            .label("this does not reach the files, which are written by now")
            .related(invocations[at].call.name_span, "they are written here")
            .help("move it above `AC_OUTPUT`"),
        );
    }
}
