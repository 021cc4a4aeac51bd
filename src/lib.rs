//! buildlint finds and repairs what breaks real builds in CMake, autotools, make and Spack files.
#![allow(dead_code)]

mod source;
mod syntax;

/// Runs the command line. The first argument is the program's name.
pub fn run(_arguments: impl IntoIterator<Item = std::ffi::OsString>) -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}
