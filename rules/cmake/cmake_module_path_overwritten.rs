use crate::model::cmake::{Call, reads_any};
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "cmake-module-path-overwritten",
    level: Level::Warning,
    group: Group::Packaging,
    dialects: &[Dialect::CMake],
    manual: include_str!("cmake_module_path_overwritten.md"),
    check,
};

const PATH: &str = "CMAKE_MODULE_PATH";

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = &build.cmake else { return };
    let is_saved = std::cell::LazyCell::new(|| {
        let mut others = model
            .calls_to("set")
            .filter(|call| call.text(0) != Some(PATH));
        others.any(keeps_old_value)
    });
    let is_plain = |call: &&Call| !call.has("CACHE") && !call.has("PARENT_SCOPE");
    let sets = model.calls_to("set").filter(|call| {
        call.command
            .arguments
            .first()
            .is_some_and(|it| it.text == PATH)
    });
    for call in sets.filter(is_plain).filter(|call| !keeps_old_value(call)) {
        let ([_, .., last], Some(_)) = (&call.command.arguments[..], &call.context.directory)
        else {
            continue;
        };
        let is_too_large = call.values.iter().any(|value| value.has_forgotten());
        if last.text.is_empty() || is_too_large || call.guard.tests(PATH) || *is_saved {
            continue;
        }
        let edit = Edit::insert_after(last.span, format!(" ${{{PATH}}}"));
        let finding = Finding::new(call.span(), format!("this replaces `{PATH}`"))
            .label("drops the folders of the user, the toolchain or a parent project");
        findings.push(finding.fix(Fix::new(
            Safety::Safe,
            "keep the old folders after these",
            [edit],
        )));
    }
}

fn keeps_old_value(call: &Call) -> bool {
    reads_any(call.command, |name| name == PATH)
        || call.values.iter().any(|value| value.carries(PATH))
}
