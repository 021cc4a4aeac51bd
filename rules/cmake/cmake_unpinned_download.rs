use super::downloads::{declarations, may_have, remote_address};
use crate::model::cmake::{Call, Item};
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "cmake-unpinned-download",
    level: Level::Warning,
    group: Group::Packaging,
    dialects: &[Dialect::CMake],
    manual: include_str!("cmake_unpinned_download.md"),
    check,
};

const BRANCHES: &[&str] = &["master", "main", "develop", "devel", "dev", "trunk", "HEAD"];

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = &build.cmake else { return };
    for call in declarations(model) {
        // A test or example that fetches its own project wants the newest code.
        let mut folders = build.project.folder(call.span().file).split('/');
        if !folders.any(|it| it.starts_with("test") || it.starts_with("example")) {
            let finding = git_branch(call).or_else(|| branch_archive(call));
            findings.extend(finding.map(|finding| finding.help("name a commit by its hash")));
        }
    }
}

fn git_branch(call: &Call) -> Option<Finding> {
    let repository = call.after("GIT_REPOSITORY")?;
    remote_address(repository)?;
    if !may_have(call, &["GIT_TAG"]) {
        let message = "with no `GIT_TAG`, this builds whatever `master` holds";
        return Some(Finding::new(repository.origin, message));
    }
    let tags = call.after("GIT_TAG").map(Item::words)?;
    let tag = tags
        .iter()
        .find(|tag| BRANCHES.contains(&tag.pattern().trim_start_matches("origin/")))?;
    Some(Finding::new(
        tag.span()?,
        format!(
            "`{}` is a branch, so the build changes with it",
            tag.pattern()
        ),
    ))
}

fn branch_archive(call: &Call) -> Option<Finding> {
    let item = call.after("URL")?;
    let address = remote_address(item)?.pattern().into_owned();
    let (folder, file) = address.rsplit_once('/')?;
    let branch = file
        .split('.')
        .next()
        .filter(|it| BRANCHES.contains(it) && folder.contains("/archive"))?;
    Some(Finding::new(
        item.span(),
        format!("`{branch}` is a branch, so the build changes with it"),
    ))
}
