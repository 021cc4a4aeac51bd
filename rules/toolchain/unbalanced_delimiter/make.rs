//! The references of make and automake, and the quotes in their recipes.

use crate::model::make::Model;
use crate::rules::prelude::*;
use crate::syntax::make::{Part, Statement, Text};

pub fn check(model: &Model, findings: &mut Findings) {
    for file in model.reported_files() {
        file.tree.walk(&mut |statement| match statement {
            Statement::Assignment(it) if !it.is_define => {
                findings.extend(extra_bracket(model, &it.value))
            }
            Statement::TargetAssignment(_, it) => findings.extend(extra_bracket(model, &it.value)),
            Statement::Rule(rule) => findings.extend(extra_bracket(model, &rule.prerequisites)),
            // A pattern of `case` ends in a lone parenthesis.
            Statement::Recipe(text) if !model.text(text.span()).contains("case ") => {
                findings.extend(extra_bracket(model, text));
            }
            _ => {}
        });
    }
    let is_odd = |text: &str| {
        ['"', '\'']
            .into_iter()
            .any(|it| text.matches(it).count() % 2 == 1)
    };
    if model.declares(".ONESHELL") {
        return;
    }
    for (recipe, text) in model.reported_shell_texts(is_odd) {
        let Some(problem) = text.script.problems.first() else {
            continue;
        };
        let quote = model
            .text(problem.span)
            .chars()
            .next()
            .filter(|it| matches!(it, '"' | '\''));
        let holds_quote = |part: &&Part| {
            let value = model.variables.expand_part(part, &recipe.guard);
            value.may_hold(|piece| quote.is_some_and(|it| piece.text.matches(it).count() % 2 == 1))
        };
        if problem.message.contains("quote")
            && quote.is_some()
            && !text.holes.iter().any(holds_quote)
        {
            let finding = Finding::new(problem.span.part(0..1), "this quote is never closed");
            findings.push(finding.label("the shell rejects the whole line"));
        }
    }
}

/// `$(NAME))`, where the text has opened no bracket of its own.
fn extra_bracket(model: &Model, text: &Text) -> Option<Finding> {
    let literals = || {
        text.parts().iter().filter_map(|part| match part {
            Part::Literal(span) => Some(model.text(*span)),
            _ => None,
        })
    };
    let (span, closing) = text.parts().windows(2).find_map(|pair| match pair {
        [
            Part::Variable(_) | Part::Reference(_) | Part::Call(_),
            Part::Literal(span),
        ] => {
            let first = model.text(*span).chars().next();
            Some((span.part(0..1), first.filter(|it| matches!(it, ')' | '}'))?))
        }
        _ => None,
    })?;
    let opening = if closing == ')' { '(' } else { '{' };
    let is_open = literals().any(|literal| literal.contains([opening, '"', '\'']));
    (!is_open).then(|| {
        let fix = Fix::new(
            Safety::Unsafe,
            format!("remove the `{closing}`"),
            [Edit::delete(span)],
        );
        let finding = Finding::new(span, format!("this `{closing}` closes nothing"));
        finding.label("it ends up in the text").fix(fix)
    })
}
