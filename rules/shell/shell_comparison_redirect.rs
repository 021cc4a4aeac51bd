use crate::rules::prelude::*;
use crate::syntax::shell::{Redirection, Simple};

pub static RULE: Rule = Rule {
    id: "shell-comparison-redirect",
    level: Level::Error,
    group: Group::Default,
    dialects: &[Dialect::Autoconf, Dialect::Automake, Dialect::Make],
    manual: include_str!("shell_comparison_redirect.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    let may_compare = |text: &str| {
        let tests = ["test ", "[ ", "expr "]
            .iter()
            .any(|name| text.contains(name));
        text.contains(">=") || text.contains("<=") || (tests && text.contains(['<', '>']))
    };
    build
        .shell(may_compare)
        .each_command(|script, statement, simple| {
            let mut redirections = statement
                .redirections()
                .iter()
                .filter(|_| script.tree.problems.is_empty());
            let Some(first) =
                redirections.find(|it| matches!(it.operator, ">" | "<") && it.descriptor.is_none())
            else {
                return;
            };
            if build.text(first.span) == first.operator && is_comparison(simple, first) {
                findings.push(report(simple, first));
            }
        });
}

fn is_comparison(command: &Simple, redirection: &Redirection) -> bool {
    let target = &redirection.target;
    let is_or_equal =
        target.text().starts_with('=') && target.span().before() == redirection.span.after();
    let operands = command
        .arguments()
        .iter()
        .filter(|word| word.text() != "]" && word.text() != "!")
        .count();
    match command.name().as_deref() {
        Some("[[") => false,
        Some("test" | "[" | "expr") if operands == 1 && target.text() != "/dev/null" => true,
        _ => {
            is_or_equal
                && command
                    .words
                    .first()
                    .is_some_and(|word| !word.has_hole() || command.words.len() > 1)
        }
    }
}

fn report(command: &Simple, redirection: &Redirection) -> Finding {
    let sign = redirection.operator;
    let finding = Finding::new(
        redirection.span,
        format!("the shell takes this `{sign}` for a redirection"),
    );
    let finding = finding.label(match sign {
        ">" => "it writes a file, and nothing is compared",
        _ => "it reads a file, and nothing is compared",
    });
    match command.name().as_deref() {
        Some("test" | "[") => finding.help("compare numbers with `-gt`, `-ge`, `-lt` or `-le`"),
        _ => finding.fix(Fix::new(
            Safety::Unsafe,
            format!("write `\\{sign}`"),
            [Edit::insert_before(redirection.span, "\\")],
        )),
    }
}
