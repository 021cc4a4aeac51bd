//! buildlint finds and repairs what breaks real builds in CMake, autotools, make and Spack files.
#![allow(dead_code, unused_imports)]

mod finding;
mod git;
mod model;
mod project;
mod rule;
#[path = "../rules/mod.rs"]
mod rules;
mod source;
mod spelling;
mod syntax;

/// Runs the command line. The first argument is the program's name.
pub fn run(_arguments: impl IntoIterator<Item = std::ffi::OsString>) -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}
