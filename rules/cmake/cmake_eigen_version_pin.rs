use crate::model::cmake::{Model, Package};
use crate::model::logic::Version;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "cmake-eigen-version-pin",
    level: Level::Warning,
    group: Group::Default,
    dialects: &[Dialect::CMake],
    manual: include_str!("cmake_eigen_version_pin.md"),
    check,
};

/// Eigen 5 no longer sets these.
const OLD_RESULTS: &[&str] = &["EIGEN3_FOUND", "EIGEN3_INCLUDE_DIR", "EIGEN3_INCLUDE_DIRS"];

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = &build.cmake else { return };
    let searches = || {
        model
            .packages
            .iter()
            .filter(|package| package.name == "Eigen3")
    };
    // Any other search is a fallback that may take Eigen 5.
    let has_own_module = || !model.modules_like("FindEigen3").is_empty();
    let is_pinned = |package: &Package| {
        old_version(package).is_some() && (package.is_config_only || !has_own_module())
    };
    if searches().all(is_pinned) {
        findings.extend(searches().filter_map(|package| judge(build, model, package)));
    }
}

fn old_version(package: &Package) -> Option<Version> {
    let version = Version::parse(package.version.as_ref()?.text()?)?;
    (version < Version::new(5, 0)).then_some(version)
}

fn judge(build: &Build, model: &Model, package: &Package) -> Option<Finding> {
    let item = package
        .version
        .as_ref()
        .filter(|_| !package.call.has("EXACT"))?;
    let message = format!("asking for Eigen {} rejects Eigen 5", item.text()?);
    let finding = Finding::new(item.origin, message).label("accepts only the same major version");
    if OLD_RESULTS.iter().any(|name| model.variables.is_read(name)) {
        return Some(finding.help(
            "drop the version, and use `Eigen3::Eigen` in place of the `EIGEN3_` variables",
        ));
    }
    let edit = Edit::remove(build.source(item.origin), item.origin);
    Some(finding.fix(Fix::new(Safety::Unsafe, "drop the version", [edit])))
}
