//! buildlint finds and repairs what breaks real builds in CMake, autotools, make and Spack files.
//!
//! The interface for programs is the command line and its JSON. This crate offers only [`run`].

mod baseline;
mod cli;
mod engine;
mod finding;
mod findings;
mod fix;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod git;
mod github;
mod introduced;
mod lists;
mod lsp;
mod model;
mod project;
mod report;
mod rule;
#[path = "../rules/mod.rs"]
mod rules;
mod settings;
mod source;
mod spelling;
mod syntax;
mod text;
mod word_set;
mod workspace;

/// Runs the command line. The first argument is the program's name.
pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> std::process::ExitCode {
    cli::run(arguments)
}
