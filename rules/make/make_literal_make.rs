use crate::model::make::Invocation;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "make-literal-make",
    level: Level::Warning,
    group: Group::Default,
    dialects: &[Dialect::Make, Dialect::Automake],
    manual: include_str!("make_literal_make.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    for model in &build.makefiles {
        for recipe in model
            .recipes
            .iter()
            .filter(|recipe| model.text(recipe.text.span()).contains("make"))
        {
            let text = model.shell_text(recipe);
            let commands = model.invocations(text);
            if text.is_recursive
                || commands
                    .iter()
                    .any(|command| command.variable == Some("MAKE"))
            {
                continue;
            }
            let calls: Vec<_> = commands
                .iter()
                .filter(|command| is_sub_make(command))
                .map(|command| command.word.span())
                .collect();
            let Some(&first) = calls.first() else {
                continue;
            };
            // A line with `$(MAKE)` runs under `make -n` too, with all else that is on it.
            let is_harmless = |command: &Invocation| {
                matches!(
                    &*command.program,
                    "make" | "cd" | "echo" | "test" | "[" | "exit" | "true" | ":"
                ) && command.statement.redirections().is_empty()
            };
            let edits = calls.iter().map(|&span| Edit::replace(span, "$(MAKE)"));
            findings.push(
                Finding::new(
                    first,
                    "a literal `make` is cut off from the make that runs it",
                )
                .label(
                    "under `make -j` it gets no job slots, and it may be another make altogether",
                )
                .fix(Fix::new(
                    Safety::safe_if(commands.iter().all(is_harmless)),
                    "write `$(MAKE)`",
                    edits,
                )),
            );
        }
    }
}

fn is_sub_make(command: &Invocation) -> bool {
    let resets_flags = command.statement.simple().is_some_and(|simple| {
        simple
            .assignments
            .iter()
            .any(|each| each.name == "MAKEFLAGS")
    });
    command.word.text() == "make"
        && command.word.is_verbatim()
        && !resets_flags
        && !command.has_argument(|word| matches!(word, "-v" | "--version" | "--help"))
}
