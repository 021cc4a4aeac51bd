//! Which versions of CMake reach a call, and what a higher policy version would break.

use super::{cmake_fetchcontent_populate, cmake_removed_behavior, cmake_removed_module};
use crate::model::cmake::knowledge::Policy;
use crate::model::cmake::{Call, Model, Stated};
use crate::model::logic::{Tool, Version};
use crate::rules::prelude::*;

const CMAKE_4: Version = Version::new(4, 0);

pub fn runs_on_cmake_4(call: &Call) -> bool {
    call.guard.can_run_with(Tool::CMake, CMAKE_4).is_yes()
}

/// The project's minimum, if it lets a CMake older than `version` reach the call.
pub fn minimum_below(call: &Call, version: Version) -> Option<Stated> {
    let minimum = call
        .context
        .policies
        .minimum
        .filter(|it| it.version < version)?;
    let previous = match version.0 {
        [major, 0, 0, _] => Version::new(major.saturating_sub(1), 99),
        [major, minor, 0, _] => Version([major, minor - 1, 99, 0]),
        [major, minor, patch, _] => Version([major, minor, patch - 1, 0]),
    };
    let reaches = |version| call.guard.can_run_with(Tool::CMake, version).is_yes();
    (reaches(minimum.version) || reaches(previous.max(minimum.version))).then_some(minimum)
}

/// The level of a use that `policy` forbids: an error once the policy is NEW.
pub fn level_under(call: &Call, policy: &str) -> Level {
    match call.context.policies.is_new(policy).is_yes() {
        true => Level::Error,
        false => Level::Warning,
    }
}

/// The lowest policy version that takes away something the build uses.
pub fn first_breaking_version(build: &Build, model: &Model) -> Option<Version> {
    let modules = cmake_removed_module::uses(model).map(|used| (used.call, used.policy.name));
    let populated = cmake_fetchcontent_populate::uses(model).map(|call| (call, "CMP0169"));
    let behaviours = cmake_removed_behavior::uses(build, model).into_iter();
    let behaviours = behaviours.map(|used| (used.call, used.policy));
    modules
        .chain(populated)
        .chain(behaviours)
        .filter_map(|(call, policy)| {
            let policies = &call.context.policies;
            let is_unchanged =
                policies.choice(policy).is_some() || policies.is_new(policy).is_yes();
            Some(Policy::named(policy).filter(|_| !is_unchanged)?.since)
        })
        .min()
}
