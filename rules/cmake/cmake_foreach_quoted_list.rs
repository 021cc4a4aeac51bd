use crate::model::cmake::{Call, Model};
use crate::rules::prelude::*;
use crate::syntax::cmake::Argument;

pub static RULE: Rule = Rule {
    id: "cmake-foreach-quoted-list",
    level: Level::Warning,
    group: Group::Default,
    dialects: &[Dialect::CMake],
    manual: include_str!("cmake_foreach_quoted_list.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = &build.cmake else { return };
    findings.extend(
        model
            .calls_to("foreach")
            .filter_map(|call| judge(model, call)),
    );
}

fn judge(model: &Model, call: &Call) -> Option<Finding> {
    let [variable, list] = &call.command.arguments[..] else {
        return None;
    };
    let name = list
        .lone_reference()
        .filter(|_| list.is_quoted())?
        .variable()?;
    call.values[1].find_piece(&mut |piece| piece.text.contains(';'))?;
    // A bare `${item}` splits the list after all.
    let needs_one_item = |argument: &Argument| {
        let mut is_read = false;
        argument.for_each_reference(&mut |it| is_read |= it.variable() == Some(variable.text));
        is_read && (argument.is_quoted() || argument.lone_variable() != Some(variable.text))
    };
    let mut arguments = model.body(call.command).iter().flat_map(|it| &it.arguments);
    let used = arguments.find(|argument| needs_one_item(argument))?;
    let edit = Edit::replace(list.span, list.text.to_owned());
    let finding = Finding::new(
        list.span,
        format!("the quotes make one item of the list `{name}`"),
    );
    let finding = finding
        .label("the loop runs once")
        .related(used.span, "this gets the whole list");
    Some(finding.fix(Fix::new(Safety::Unsafe, "remove the quotes", [edit])))
}
