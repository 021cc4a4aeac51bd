//! Runs the real binary on projects in temporary folders.
// Each test program uses its own part of this.
#![allow(dead_code)]

pub mod case;
pub mod tools;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub type Files = BTreeMap<String, String>;

pub const BINARY: &str = env!("CARGO_BIN_EXE_buildlint");

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub struct Folder(TempDir);

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn with<P: AsRef<str>, B: AsRef<[u8]>>(files: impl IntoIterator<Item = (P, B)>) -> Self {
        let folder = Self(
            tempfile::Builder::new()
                .prefix("buildlint")
                .tempdir()
                .unwrap(),
        );
        for (path, content) in files {
            folder.write(path.as_ref(), content);
        }
        folder
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(BINARY);
        command.current_dir(self.root());
        for name in [
            "CLICOLOR_FORCE",
            "NO_COLOR",
            "GITHUB_STEP_SUMMARY",
            "GITHUB_ACTIONS",
        ] {
            command.env_remove(name);
        }
        command
    }

    /// Runs buildlint with arguments that are parted by spaces.
    pub fn run(&self, arguments: &str) -> Run {
        self.command()
            .args(arguments.split_whitespace())
            .output()
            .unwrap()
            .into()
    }

    /// The JSON report of a `check` that could do its job.
    pub fn report(&self, arguments: &str) -> Value {
        let run = self.run(&format!("check --format json {arguments}"));
        assert!(run.code < 2, "exit {}: {}", run.code, run.stderr);
        serde_json::from_str(&run.stdout).unwrap()
    }

    /// Each finding as `path:line rule`.
    pub fn findings(&self, arguments: &str) -> Vec<String> {
        let describe = |finding: &Value| {
            let (path, rule) = (text(&finding["path"]), text(&finding["rule"]));
            format!("{path}:{} {rule}", finding["start"]["line"])
        };
        list(&self.report(arguments)["findings"])
            .iter()
            .map(describe)
            .collect()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// What `buildlint rules` says about each rule.
pub fn catalogue() -> Vec<Value> {
    let output = Command::new(BINARY)
        .args(["rules", "--format", "json"])
        .output();
    serde_json::from_slice(&output.unwrap().stdout).unwrap()
}

pub fn manual(rule: &str) -> String {
    Run::from(
        Command::new(BINARY)
            .args(["explain", rule])
            .output()
            .unwrap(),
    )
    .stdout
}
