use super::edits::move_above;
use crate::model::cmake::knowledge::StandardCommand;
use crate::model::cmake::{Call, Model, TargetKind, is_directory_list};
use crate::model::value::Value;
use crate::rules::prelude::*;
use crate::syntax::cmake::Command;

pub static RULE: Rule = Rule {
    id: "cmake-standard-after-targets",
    level: Level::Error,
    group: Group::Default,
    dialects: &[Dialect::CMake],
    manual: include_str!("cmake_standard_after_targets.md"),
    check,
};

const STANDARDS: &[&str] = &[
    "CMAKE_C_STANDARD",
    "CMAKE_CXX_STANDARD",
    "CMAKE_CUDA_STANDARD",
    "CMAKE_HIP_STANDARD",
];

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = &build.cmake else { return };
    let sets_standard = |call: &&Call| matches!(&call.command.arguments[..], [name, _] if STANDARDS.contains(&name.text));
    // The first setting is what the targets were meant to get. A later one restores or repeats it.
    let first = |name: &&str| {
        model.calls_to("set").find(|call| {
            call.values
                .first()
                .and_then(Value::as_piece)
                .is_some_and(|it| it.text == name)
        })
    };
    let calls = STANDARDS.iter().filter_map(first).filter(sets_standard);
    findings.extend(calls.filter_map(|call| judge(build, model, call)));
}

fn judge(build: &Build, model: &Model, call: &Call) -> Option<Finding> {
    let name = call.command.arguments[0].text;
    let file = call.span().file;
    // Only plain commands may follow, because anything else might make or configure a target.
    let may_use_it = |command: &Command| {
        let standard = StandardCommand::named(&command.name);
        let runs_more = [
            "add_executable",
            "add_library",
            "add_subdirectory",
            "subdirs",
            "include",
            "find_package",
            "try_compile",
            "try_run",
            "endforeach",
            "endwhile",
        ];
        standard.is_none_or(|it| it.module().is_some())
            || runs_more.contains(&command.name.as_str())
    };
    let mut later = (1..).map_while(|offset| model.neighbour(call.command, offset));
    let is_list = Some(build.project.folder(file)) == call.context.directory.as_deref()
        && is_directory_list(build.project.path(file));
    if !is_list || model.is_in_routine(call) || later.any(may_use_it) {
        return None;
    }
    let is_compiled = |kind| matches!(kind, TargetKind::Executable | TargetKind::Library);
    let mut targets = model
        .targets
        .iter()
        .filter(|it| is_compiled(it.kind) && it.call.span().file == file);
    let target = &targets
        .find(|it| call.guard.excludes(&it.call.guard).is_no())?
        .call;
    if model.variables.is_read(name) {
        return None;
    }
    let is_movable = target.guard.is(&call.guard)
        && call.command.arguments[1].literal().is_some()
        && !model.is_in_routine(target);
    let fix = is_movable.then(|| {
        Fix::new(
            Safety::Unsafe,
            "set it before the first target",
            move_above(build, call.command, target.command),
        )
    });
    let finding = Finding::new(
        call.span(),
        format!("`{name}` is set after the last target, so it has no effect"),
    );
    Some(
        finding
            .related(target.span(), "this target has taken its standard")
            .fix(fix),
    )
}
