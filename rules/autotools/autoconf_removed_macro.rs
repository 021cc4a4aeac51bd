use crate::model::autoconf::Role;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "autoconf-removed-macro",
    level: Level::Error,
    group: Group::Default,
    dialects: &[Dialect::Autoconf],
    manual: include_str!("autoconf_removed_macro.md"),
    check,
};

/// Each with the feature that went with it, in Automake 1.12.
const REMOVED: [(&str, &str); 3] = [
    (
        "AM_C_PROTOTYPES",
        "support for compilers without prototypes",
    ),
    (
        "fp_C_PROTOTYPES",
        "support for compilers without prototypes",
    ),
    ("AM_WITH_REGEX", "the choice of the rx library"),
];

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = &build.autoconf else {
        return;
    };
    let mut first_init = None;
    let calls = model.run.invocations.iter().map(|each| &each.call);
    for call in calls.filter(|call| {
        !call.is_optional && call.role != Role::Expanded && call.foreign_file.is_none()
    }) {
        if let Some((name, feature)) = REMOVED.iter().find(|(name, _)| call.name == *name) {
            let edit = Edit::remove(build.source(call.span), call.span);
            findings.push(
                Finding::new(
                    call.name_span,
                    format!("Automake has removed `{name}`, with {feature}"),
                )
                .label("autoreconf stops here")
                .fix(Fix::new(Safety::Unsafe, "remove the call", [edit])),
            );
        } else if call.name == "AM_INIT_AUTOMAKE" && model.is_whole {
            findings.extend(first_init.map(|first| {
                Finding::new(
                    call.name_span,
                    "Automake no longer allows a second `AM_INIT_AUTOMAKE`",
                )
                .label("autoreconf stops here")
                .related(first, "the first call")
                .help("give all options to one call")
            }));
            first_init.get_or_insert(call.name_span);
        } else if call.name == "AC_OUTPUT" && call.arguments.len() > 3 {
            findings.push(
                Finding::new(
                    call.name_span,
                    "Autoconf 2.73 rejects `AC_OUTPUT` with more than three arguments",
                )
                .level(Level::Warning)
                .help("list the files in `AC_CONFIG_FILES`, parted by blanks"),
            );
        }
    }
}
