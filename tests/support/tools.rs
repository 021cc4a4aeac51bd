//! The real tools that `.ci/install-tools` installs.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Run;

fn home() -> PathBuf {
    let default = || env::home_dir().unwrap().join(".cache/buildlint-tools");
    env::var_os("BUILDLINT_TOOLS").map_or_else(default, PathBuf::from)
}

/// The prefix of one set of tools, such as `current` or `cuda-12.9`.
pub fn prefix(set: &str) -> PathBuf {
    let prefix = home().join(set);
    assert!(
        prefix.is_dir(),
        "{} is missing: run .ci/install-tools",
        prefix.display()
    );
    prefix
}

/// Runs `script` with `bash -e` in `folder`. `sets` come first on `PATH`, then `current`.
pub fn run_script(folder: &Path, sets: &[String], script: &str) -> Run {
    let sets = sets.iter().map(String::as_str).chain(["current"]);
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = sets
        .map(|set| prefix(set).join("bin"))
        .chain(env::split_paths(&inherited));
    let mut command = Command::new("bash");
    command
        .args(["-e", "-o", "pipefail", "-c", script])
        .current_dir(folder);
    command
        .env_clear()
        .env("PATH", env::join_paths(path).unwrap());
    command
        .env("HOME", folder)
        .env("LC_ALL", "C")
        .env("TOOLS", home());
    command.output().unwrap().into()
}
