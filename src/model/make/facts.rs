//! States what a makefile does in the terms that all dialects share.

use compact_str::format_compact;
use rustc_hash::FxHashSet;

use super::{Assignment, Model, command_lines};
use crate::model::facts::{self, AssignmentKind, Facts, UserOption};
use crate::model::logic::{Atom, BranchKind};
use crate::model::value::Value;
use crate::syntax::make::Operator;

/// Gives the variables whose words were followed to where they take effect.
pub fn add<'a>(model: &Model<'a>, facts: &mut Facts) -> FxHashSet<&'a str> {
    facts.assignments.reserve(model.assignments.len());
    facts.options.reserve(model.assignments.len());
    facts.targets.reserve(model.rules.len());
    for assignment in &model.assignments {
        let value = model.value_of(assignment);
        facts.options.extend(option(model, assignment, &value));
        facts.assignments.push(facts::Assignment {
            name: assignment.name.clone(),
            name_span: assignment.syntax.name.span(),
            statement: assignment.syntax.span,
            dialect: model.dialect,
            kind: match assignment.syntax.operator {
                Operator::Append => AssignmentKind::Append,
                _ if assignment.is_default => AssignmentKind::Default,
                _ => AssignmentKind::Set,
            },
            value,
            guard: assignment.guard.clone(),
        });
    }
    let made = model.rules.iter().filter(|rule| rule.has_recipe());
    let products = model.products().iter().map(|product| &product.name);
    let targets = made.flat_map(|rule| &rule.targets).chain(products);
    facts
        .targets
        .extend(targets.map(|name| name.pattern().into()));
    command_lines::add(model, facts)
}

/// A plain setting that the command line may override, as opposed to a result that is worked out.
fn option(model: &Model, assignment: &Assignment, value: &Value) -> Option<UserOption> {
    let syntax = assignment.syntax;
    let is_setting = syntax.value.is_literal()
        && !matches!(syntax.operator, Operator::Append | Operator::Shell)
        && !(syntax.is_override
            || syntax.is_define
            || assignment.targets.is_some()
            || model.is_automake());
    let text = model.text(syntax.value.span()).trim();
    if !is_setting || text.contains([' ', '\t']) || text.starts_with('-') {
        return None;
    }
    let guard = match syntax.operator {
        Operator::Deferred | Operator::Immediate if assignment.is_default => {
            assignment.guard.among_survivors().parent()
        }
        _ => assignment.guard.clone(),
    };
    let is_input =
        &mut |atom: &Atom, _| matches!(atom, Atom::Input(_) | Atom::Opaque(..) | Atom::TooLarge);
    let branches = guard.beyond(&assignment.file_guard);
    let is_derived = branches.iter().any(|branch| {
        branch.kind == BranchKind::Enclosing && branch.condition().has_atom(is_input)
    });
    drop(branches);
    if is_derived && !assignment.is_default {
        return None;
    }
    let spelling = UserOption::SPELLINGS
        .iter()
        .find(|(on, off)| text.eq_ignore_ascii_case(on) || text.eq_ignore_ascii_case(off));
    let on = match spelling {
        Some((on, _)) if text.contains(|c: char| c.is_ascii_uppercase()) => on.to_ascii_uppercase(),
        Some((on, _)) => (*on).to_owned(),
        None if text.is_empty() => "1".to_owned(),
        None => text.to_owned(),
    };
    Some(UserOption {
        name: assignment.name.clone(),
        span: syntax.name.span(),
        statement: syntax.span,
        dialect: model.dialect,
        help: None,
        defaults: model.variables.words(value, &guard).into(),
        opt_in: format_compact!("{}={on}", assignment.name),
        guard,
    })
}
