use crate::model::autoconf::{Call, Model, Role};
use crate::rules::prelude::*;
use crate::syntax::shell::{Command, Statement};

pub static RULE: Rule = Rule {
    id: "autoconf-empty-branch",
    level: Level::Error,
    group: Group::Default,
    dialects: &[Dialect::Autoconf],
    manual: include_str!("autoconf_empty_branch.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = &build.autoconf else {
        return;
    };
    build.shell(|_| false).each_statement(|script, statement| {
        let (Command::If(branches), []) = (&statement.command, &script.tree.problems[..]) else {
            return;
        };
        for branch in branches
            .iter()
            .filter(|branch| leaves_nothing(model, &branch.body))
        {
            let span = branch.keyword;
            let source = build.source(span);
            // With more on the line, the `:` would take that for its arguments.
            let ends_line = source
                .slice(span.after().to(source.lines(span)))
                .trim()
                .is_empty();
            let fix = Fix::new(
                Safety::Safe,
                "add the command `:`",
                [Edit::insert_after(span, " :")],
            );
            findings.push(
                Finding::new(span, "nothing is left of this branch after m4")
                    .label("an empty branch is a syntax error in configure")
                    .fix(ends_line.then_some(fix)),
            );
        }
    });
}

fn leaves_nothing(model: &Model, body: &[Statement]) -> bool {
    let vanishes = |call: &Call| match call.name.as_str() {
        "AC_SUBST" => call.word(1).is_none(),
        "AC_ARG_VAR" | "AC_PREREQ" | "AC_CONFIG_MACRO_DIR" => true,
        name => name.starts_with("AH_") && call.role == Role::Plain,
    };
    body.iter()
        .all(|statement| model.call_of(statement).is_some_and(vanishes))
}
