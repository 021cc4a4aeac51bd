use super::edits::command_like;
use crate::model::cmake::{Call, Model, is_flags_variable, knowledge};
use crate::rules::prelude::*;
use crate::syntax::cmake::{Argument, Part, Quoting};

pub static RULE: Rule = Rule {
    id: "cmake-flags-as-list",
    level: Level::Error,
    group: Group::Default,
    dialects: &[Dialect::CMake],
    manual: include_str!("cmake_flags_as_list.md"),
    check,
};

const PROBE_FLAGS: &str = "CMAKE_REQUIRED_FLAGS";

fn check(build: &Build, findings: &mut Vec<Finding>) {
    let Some(model) = &build.cmake else { return };
    for call in model.calls_to("list").chain(model.calls_to("set")) {
        findings.extend(as_list(build, model, call));
    }
    for call in model.calls_to("string").chain(model.calls_to("set")) {
        findings.extend(glued(build, call));
    }
}

/// The variable that the written argument names, if CMake pastes it into command lines as it is.
fn flags_variable<'c>(call: &'c Call, index: usize) -> Option<&'c str> {
    let is_pasted = |name: &&str| {
        *name == PROBE_FLAGS
            || name.starts_with("CMAKE_") && is_flags_variable(name) && knowledge::is_variable(name)
    };
    call.command
        .arguments
        .get(index)
        .filter(|it| it.text.contains("FLAGS"))?;
    call.text(index).filter(is_pasted)
}

fn as_list(build: &Build, model: &Model, call: &Call) -> Option<Finding> {
    let arguments = &call.command.arguments[..];
    let is_list = call.name() == "list";
    let name = flags_variable(call, usize::from(is_list))?;
    let values = match (is_list, arguments) {
        (true, [form, _, values @ ..]) if form.is_word("APPEND") || form.is_word("PREPEND") => {
            values
        }
        (false, [_, values @ ..]) => values
            .split(|it| it.is_word("CACHE") || it.is_word("PARENT_SCOPE"))
            .next()?,
        _ => return None,
    };
    let given = call.arguments().filter(|(argument, value)| {
        let is_given = values.iter().any(|it| it.span == argument.span);
        // The flags of probes start empty, and no user sets them.
        is_given && !value.is_empty() && (name != PROBE_FLAGS || !value.carries(PROBE_FLAGS))
    });
    let old_count = usize::from(is_list && name != PROBE_FLAGS);
    if given.count() + old_count < 2 || is_joined_later(model, call, name) {
        return None;
    }
    let finding = Finding::new(
        call.span(),
        format!("`{name}` is one string, and this makes it a list"),
    );
    let finding = finding.label("the `;` ends up in the command line");
    Some(finding.fix(join(build, call, values, name)))
}

fn is_joined_later(model: &Model, call: &Call, name: &str) -> bool {
    let later = model.calls_to("string").chain(model.calls_to("list"));
    later.filter(|other| other.index > call.index).any(|other| {
        (other.has(";") || other.has("JOIN"))
            && other.items().iter().any(|it| it.text() == Some(name))
    })
}

fn join(build: &Build, call: &Call, values: &[Argument], name: &str) -> Option<Fix> {
    let whole = values.first()?.span.to(values.last()?.span);
    let is_simple = |it: &Argument| it.quoting != Quoting::Bracket && !it.text.contains(['"', ';']);
    if !values.iter().all(is_simple) || build.text(whole).contains('#') {
        return None;
    }
    let text = Vec::from_iter(
        values
            .iter()
            .map(|it| it.text.trim())
            .filter(|it| !it.is_empty()),
    )
    .join(" ");
    let edit = match &call.command.arguments[..] {
        [form, target, ..] if call.name() == "list" => {
            let target = target.text;
            let arguments = match form.text {
                "APPEND" => format!("{target} \"${{{target}}} {text}\""),
                _ => format!("{target} \"{text} ${{{target}}}\""),
            };
            Edit::replace(
                call.span(),
                command_like(build, call.command, "set", &arguments),
            )
        }
        _ => Edit::replace(whole, format!("\"{text}\"")),
    };
    // A probe that now gets all its flags may answer differently.
    Some(Fix::new(
        Safety::safe_if(name != PROBE_FLAGS),
        "write one string",
        [edit],
    ))
}

fn glued(build: &Build, call: &Call) -> Option<Finding> {
    let is_string = call.name() == "string";
    let name = flags_variable(call, usize::from(is_string))
        .filter(|name| *name != PROBE_FLAGS && !name.ends_with("_INIT"))?;
    let flag = match &call.command.arguments[..] {
        [form, _, added, ..]
            if is_string && form.is_word("APPEND") && added.text.starts_with('-') =>
        {
            added.content
        }
        [_, value, ..] if !is_string => match &value.parts[..] {
            [Part::Reference(old), Part::Text(text, span), ..]
                if old.variable() == Some(name) && text.starts_with('-') =>
            {
                *span
            }
            _ => return None,
        },
        _ => return None,
    };
    let mut earlier = build
        .facts
        .assignments
        .iter()
        .filter(|it| it.name == name && it.statement != call.span());
    if earlier.any(|it| {
        it.value
            .single(&it.guard)
            .is_some_and(|word| word.pattern().ends_with(' '))
    }) {
        return None;
    }
    let argument = call.argument_at(flag)?;
    let (before, after) = argument
        .text
        .split_at((flag.start - argument.content.start) as usize);
    let edit = Edit::replace(argument.span, format!("\"{before} {after}\""));
    let fix = (argument.is_quoted() || !argument.text.contains('"'))
        .then(|| Fix::new(Safety::Safe, "put a space before it", [edit]));
    Some(
        Finding::new(
            flag,
            format!("this flag is glued to the last one in `{name}`"),
        )
        .fix(fix),
    )
}
