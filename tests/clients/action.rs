//! The real action.yml under act, against the fake GitHub, and the linters of workflows.

use std::fs;
use std::process::Command;

use crate::fake::{Hub, RULES, TOKEN, isolate};
use crate::support::{BINARY, Folder, Run, repository, tools};

const NVTX: &str = "LDLIBS += -lnvToolsExt64_1\n";
const ACTION_FILES: [&str; 3] = ["action.yml", "action/install.sh", "action/run.sh"];

fn tool(name: &str, folder: &Folder) -> Command {
    let mut command = Command::new(tools::prefix("workflow").join("bin").join(name));
    isolate(&mut command).current_dir(folder.root());
    command
}

fn copy(path: &str, folder: &Folder) {
    folder.write(path, fs::read(repository().join(path)).unwrap());
}

fn act(hub: &Hub, mode: &str) -> Run {
    let _in_use = crate::BINARY_IN_USE.read();
    ACTION_FILES.iter().for_each(|path| copy(path, &hub.work));
    // Act stands in for actions/checkout with a copy of the folder.
    let workflow = format!(
        "on: pull_request
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - id: lint
        uses: ./
        with: {{mode: {mode}, binary: '{BINARY}', select: '{RULES}', fail-on: never, repository: owner/project}}
      - run: echo \"got ${{{{ steps.lint.outputs.errors }}}} ${{{{ steps.lint.outputs.pull-request-url }}}}\"
"
    );
    hub.runner.write("workflow.yml", workflow);
    let mut act = tool("act", &hub.work);
    act.env("ACT_DISABLE_VERSION_CHECK", "1")
        .env("HOME", hub.runner.root());
    act.args([
        "pull_request",
        "-P",
        "ubuntu-latest=-self-hosted",
        "--action-offline-mode",
    ]);
    act.args(["--no-cache-server", "--container-daemon-socket", "-"]);
    act.arg("-W").arg(hub.runner.path("workflow.yml"));
    act.arg("-e").arg(hub.runner.path("event.json"));
    act.args([
        "-s",
        &format!("GITHUB_TOKEN={TOKEN}"),
        "--env",
        "BUILDLINT_GITHUB_PAUSE=0",
    ]);
    act.args(["--env", &format!("GITHUB_API_URL={}", hub.url)]);
    let run = act.output().unwrap().into();
    hub.assert_valid();
    run
}

#[test]
fn the_action_checks_and_reviews() {
    let hub = Hub::with(&[]);
    hub.propose(&[("Makefile", NVTX)]);
    act(&hub, "check").ends(0, "got 1");
    assert!(hub.state().log.is_empty());
    act(&hub, "review").ends(0, "got 1 http://localhost/pull/1");
    assert_eq!(hub.state().reviews.len(), 1);
}

#[test]
fn the_action_opens_a_pull_request() {
    let hub = Hub::with(&[("Makefile", NVTX)]);
    act(&hub, "fix").ends(0, "got 0 http://localhost/pull/1");
}

#[test]
fn the_action_takes_a_release_only_with_its_checksum() {
    let release = format!("o/r/releases/download/v{}", env!("CARGO_PKG_VERSION"));
    let asset = "buildlint-x86_64-unknown-linux-musl";
    let sum_of_nothing = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    for (content, code) in [("", 0), ("altered", 2)] {
        let folder = Folder::with([
            (
                format!("{release}/SHA256SUMS"),
                format!("{sum_of_nothing}  {asset}\n"),
            ),
            (format!("{release}/{asset}"), content.to_owned()),
        ]);
        let mut script = Command::new("bash");
        script.arg(repository().join("action/install.sh"));
        script.envs([
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
            ("ACTION_REPOSITORY", "o/r"),
        ]);
        script.envs([
            ("RUNNER_TEMP", folder.root()),
            ("GITHUB_ACTION_PATH", repository()),
        ]);
        script.env(
            "GITHUB_SERVER_URL",
            format!("file://{}", folder.root().display()),
        );
        script.env("GITHUB_OUTPUT", folder.path("outputs"));
        assert_eq!(script.output().unwrap().status.code(), Some(code));
        assert_eq!(folder.path("outputs").exists(), code == 0);
    }
}

#[test]
fn actionlint_and_zizmor_pass() {
    let folder = crate::fake::repository(&[]);
    copy("action.yml", &folder);
    for entry in fs::read_dir(repository().join(".github/workflows")).unwrap() {
        let name = entry.unwrap().file_name();
        copy(&format!(".github/workflows/{}", name.display()), &folder);
    }
    let zizmor = tool("zizmor", &folder).args(["--offline", "."]).output();
    Run::from(zizmor.unwrap()).ends(0, "No findings");
    // The workflows to copy name this action by a placeholder, so its inputs are checked by path.
    let docs = fs::read_to_string(repository().join("docs/github.md")).unwrap();
    for (index, block) in docs.split("```yaml\n").skip(1).enumerate() {
        let workflow = block
            .split("```")
            .next()
            .unwrap()
            .replace("OWNER/buildlint@VERSION", "./");
        folder.write(&format!(".github/workflows/example{index}.yml"), workflow);
    }
    Run::from(tool("actionlint", &folder).output().unwrap()).ends(0, "");
}
