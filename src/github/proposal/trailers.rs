//! The last lines of the bot's commit messages, by which a later run knows its own work.

use std::collections::BTreeSet;

use crate::git::{Commit, diff};
use crate::github::api;
use crate::report::fingerprint;

/// The hazards that the commit repairs, which count as declined if its pull request is closed.
const HAZARDS: &str = "Buildlint-Hazards: ";
/// The new content of its files, which stays the same when the base moves elsewhere.
const CONTENT: &str = "Buildlint-Content: ";
/// Its tree. A person who amends the commit changes the tree and not this line.
const TREE: &str = "Buildlint-Tree: ";

pub fn content(commit: &Commit) -> String {
    let files = commit.files.iter();
    let ids =
        Vec::from_iter(files.flat_map(|file| [file.path.clone(), diff::blob_id(&file.after)]));
    fingerprint::digest(&Vec::from_iter(ids.iter().map(String::as_str)))
}

pub fn message(commit: &Commit, tree: &str) -> String {
    let hazards = BTreeSet::from_iter(commit.step.applied.iter().map(fingerprint::of_hazard));
    let mut message = inert(&commit.message) + "\n";
    for line in Vec::from_iter(hazards).chunks(3) {
        message += &format!("{HAZARDS}{}\n", line.join(" "));
    }
    message + &format!("{CONTENT}{}\n{TREE}{tree}\n", content(commit))
}

/// GitHub acts on `@name` and `fixes #1` in a commit message, even between backticks. A word
/// joiner, which cannot be seen, stops that.
fn inert(text: &str) -> String {
    let text = text.replace('@', "@\u{2060}").replace('#', "#\u{2060}");
    text.replace("GH-", "GH\u{2060}-")
        .replace("/issues/", "/issues\u{2060}/")
}

fn values<'a>(commit: &'a api::Commit, key: &'a str) -> impl Iterator<Item = &'a str> {
    commit
        .message
        .lines()
        .filter_map(move |line| line.strip_prefix(key))
}

pub fn hazards(commit: &api::Commit) -> impl Iterator<Item = &str> {
    values(commit, HAZARDS).flat_map(str::split_whitespace)
}

pub fn recorded_content(commit: &api::Commit) -> Option<&str> {
    values(commit, CONTENT).last()
}

/// Whether the commit is as the bot made it.
pub fn is_untouched(commit: &api::Commit) -> bool {
    values(commit, TREE).last() == Some(&commit.tree.sha)
}
