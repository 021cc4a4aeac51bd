use crate::model::cmake::is_condition;
use crate::model::logic::Version;
use crate::rules::prelude::*;
use crate::syntax::cmake::{Argument, Part};

pub static RULE: Rule = Rule {
    id: "cmake-numeric-version-test",
    level: Level::Error,
    group: Group::Default,
    dialects: &[Dialect::CMake],
    manual: include_str!("cmake_numeric_version_test.md"),
    check,
};

const OPERATORS: &[&str] = &["LESS", "GREATER", "EQUAL", "LESS_EQUAL", "GREATER_EQUAL"];

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = &build.cmake else { return };
    let conditions = model.commands().filter(|command| is_condition(command));
    for test in conditions.flat_map(|command| command.arguments.windows(3)) {
        let (left, operator, right) = (&test[0], &test[1], &test[2]);
        let is_numeric = !operator.is_quoted() && OPERATORS.contains(&operator.text);
        if is_numeric && (is_misread(left, right) || is_misread(right, left)) {
            let meant = format!("VERSION_{}", operator.text);
            let finding = Finding::new(
                operator.span,
                format!("`{}` compares versions as decimal numbers", operator.text),
            )
            .label("3.10 is below 3.9 here, and a third part is dropped");
            findings.push(finding.fix(Fix::write(Safety::Unsafe, operator.span, meant)));
        }
    }
}

/// Whether reading both as decimals changes the answer for versions that exist.
fn is_misread(variable: &Argument, bound: &Argument) -> bool {
    let Some(Version([_, minor, patch, _])) = bound
        .text
        .contains('.')
        .then(|| Version::parse(bound.text))
        .flatten()
    else {
        return false;
    };
    let name = match &variable.parts[..] {
        [] => variable.text,
        [Part::Reference(only)]
        | [
            Part::Reference(only),
            Part::Text(".", _),
            Part::Reference(_),
            ..,
        ] => only.variable().unwrap_or_default(),
        _ => return false,
    };
    let name = name.to_ascii_uppercase();
    let is_dotted = name.contains("VERSION")
        && (variable.parts.len() > 1
            || name.ends_with("VERSION")
            || name.ends_with("VERSION_STRING"));
    // The minor numbers of these are known to pass 9.
    let has_long_minors = ["CMAKE_VERSION", "CMAKE_MAJOR_VERSION"].contains(&name.as_str())
        || ["PYTHON", "QT", "GLIB"]
            .iter()
            .any(|it| name.starts_with(it));
    is_dotted && (patch > 0 || minor >= 10 || has_long_minors && minor > 0)
}
