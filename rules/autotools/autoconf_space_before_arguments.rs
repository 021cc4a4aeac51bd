use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "autoconf-space-before-arguments",
    level: Level::Error,
    group: Group::Default,
    dialects: &[Dialect::Autoconf],
    manual: include_str!("autoconf_space_before_arguments.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    for call in build.autoconf.iter().flat_map(|model| &model.calls) {
        let Some(gap) = call.gap else {
            continue;
        };
        // A macro that takes none may have worked by luck, with the parentheses as a subshell.
        let safety = Safety::safe_if(call.name.starts_with("AC_MSG_"));
        findings.push(
            Finding::new(
                gap,
                format!(
                    "`{}` gets no arguments, because of the blank before `(`",
                    call.name
                ),
            )
            .label("the parentheses end up in the shell code")
            .fix(Fix::new(safety, "remove the blank", [Edit::delete(gap)])),
        );
    }
}
