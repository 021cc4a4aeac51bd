use super::emptiness::when_empty;
use crate::model::cmake::Call;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "cmake-unquoted-argument",
    level: Level::Error,
    group: Group::Default,
    dialects: &[Dialect::CMake],
    manual: include_str!("cmake_unquoted_argument.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = &build.cmake else { return };
    let names = [
        "string",
        "file",
        "get_filename_component",
        "set_target_properties",
        "set_source_files_properties",
    ];
    for call in names.into_iter().flat_map(|name| model.calls_to(name)) {
        let properties = call
            .command
            .arguments
            .iter()
            .position(|it| it.is_word("PROPERTIES"));
        for (index, (argument, value)) in call.arguments().enumerate() {
            if is_required(call, index, properties)
                && let Some(reason) = when_empty(build, call, argument, value)
            {
                let edit = Edit::replace(argument.span, format!("\"{}\"", argument.text));
                let finding = Finding::new(
                    argument.span,
                    format!("`{}` vanishes {reason}", argument.text),
                )
                .label(format!(
                    "`{}` then fails for lack of an argument",
                    call.name()
                ));
                findings.push(finding.fix(Fix::new(Safety::Safe, "quote it", [edit])));
            }
        }
    }
}

/// Whether the command fails without the written argument at `index`.
fn is_required(call: &Call, index: usize, properties: Option<usize>) -> bool {
    let arguments = &call.command.arguments;
    let word = |at: usize| arguments.get(at).map_or("", |argument| argument.text);
    match (call.name(), word(0), arguments.len()) {
        ("string", "TOUPPER" | "TOLOWER" | "STRIP" | "LENGTH", 3) => index == 1,
        ("string", "FIND", 4) | ("string", "SUBSTRING", 5) => index == 1,
        ("string", "REPLACE", 5) => index == 4,
        ("string", "REGEX", 6) => word(1) == "REPLACE" && index == 5,
        ("string", "COMPARE", 5) => index == 2 || index == 3,
        ("file", "TO_CMAKE_PATH" | "TO_NATIVE_PATH", 3) | ("get_filename_component", _, 3) => {
            index == 1
        }
        ("set_target_properties" | "set_source_files_properties", ..) => {
            properties.is_some_and(|start| index > start && (index - start).is_multiple_of(2))
        }
        _ => false,
    }
}
