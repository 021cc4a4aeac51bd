use crate::model::cmake::Call;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "cmake-git-without-directory",
    level: Level::Warning,
    group: Group::Default,
    dialects: &[Dialect::CMake],
    manual: include_str!("cmake_git_without_directory.md"),
    check,
};

/// The sub-commands that act on the repository around the current folder.
const LOCAL_COMMANDS: &[&str] = &[
    "branch",
    "describe",
    "diff",
    "diff-index",
    "log",
    "rev-list",
    "rev-parse",
    "show",
    "status",
    "submodule",
    "symbolic-ref",
    "tag",
];

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = &build.cmake else { return };
    // A script runs in the folder that its caller chose.
    let is_configuring = |call: &&Call| call.context.directory.is_some();
    findings.extend(
        model
            .calls_to("execute_process")
            .filter(is_configuring)
            .filter_map(judge),
    );
}

fn judge(call: &Call) -> Option<Finding> {
    let arguments = &call.command.arguments;
    let [keyword, program, action, ..] = &arguments[..] else {
        return None;
    };
    let variable = program.lone_variable();
    let is_git = program.text == "git"
        || variable.is_some_and(|name| {
            let name = name.to_ascii_uppercase();
            name == "GIT" || name.starts_with("GIT_EXE")
        });
    let hides_keywords = call
        .items_from(2)
        .iter()
        .any(|item| item.may_hide_keywords());
    if !keyword.is_word("COMMAND")
        || !is_git
        || !LOCAL_COMMANDS.contains(&action.text)
        || call.has("WORKING_DIRECTORY")
        || hides_keywords
    {
        return None;
    }
    let edit = Edit::insert_after(
        arguments.last()?.span,
        " WORKING_DIRECTORY \"${CMAKE_CURRENT_SOURCE_DIR}\"",
    );
    let message = format!(
        "`git {}` runs in the build folder, not in the sources",
        action.text
    );
    let finding = Finding::new(call.span(), message);
    let finding = finding
        .label("it fails, or answers for another repository, in a build outside the source tree");
    Some(finding.fix(Fix::new(
        Safety::Unsafe,
        "run it in the source folder",
        [edit],
    )))
}
