use super::toolkits;
use crate::model::logic::Tool;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "cuda-removed-library",
    level: Level::Error,
    group: Group::Default,
    dialects: Dialect::BUILD_SYSTEMS,
    manual: include_str!("cuda_removed_library.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    toolkits::check_libraries(build, Tool::Cuda, findings);
}
