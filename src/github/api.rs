//! The endpoints that buildlint uses, and the few fields that it reads from them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::Method;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{Client, Outcome};
use super::failure::Kind;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'_')
    .remove(b'.');

#[derive(Deserialize)]
pub struct Object {
    pub sha: String,
}

#[derive(Deserialize)]
pub struct User {
    pub login: String,
}

#[derive(Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub html_url: String,
    pub state: String,
    pub body: Option<String>,
    pub merged_at: Option<String>,
    pub head: Object,
    /// Absent from lists.
    pub changed_files: Option<usize>,
}

#[derive(Deserialize)]
pub struct ChangedFile {
    pub filename: String,
    pub previous_filename: Option<String>,
    pub status: String,
    pub sha: Option<String>,
    pub patch: Option<String>,
    pub changes: u64,
}

#[derive(Deserialize)]
pub struct Review {
    pub user: Option<User>,
    pub body: Option<String>,
    pub html_url: String,
}

#[derive(Deserialize)]
pub struct Comparison {
    pub ahead_by: usize,
    /// The oldest first.
    pub commits: Vec<ListedCommit>,
}

#[derive(Deserialize)]
pub struct ListedCommit {
    pub sha: String,
    pub commit: Commit,
}

#[derive(Deserialize)]
pub struct Commit {
    pub message: String,
    pub tree: Object,
}

#[derive(Deserialize)]
struct Reference {
    object: Object,
}

/// A branch's name as part of an address.
pub fn escape(name: &str) -> String {
    utf8_percent_encode(name, ESCAPED).to_string()
}

/// Turns the failure of one kind into an absence.
fn unless<T>(kind: Kind, outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(failure) if failure.kind == kind => Ok(None),
        outcome => outcome.map(Some),
    }
}

impl Client {
    fn route(&self, rest: &str) -> String {
        format!("/repos/{}/{rest}", self.environment.repository)
    }

    /// Nothing for the token of a workflow or an App, which may not ask.
    pub fn user(&self) -> Outcome<Option<User>> {
        unless(Kind::Forbidden, self.get("/user"))
    }

    pub fn pull_request(&self, number: u64) -> Outcome<PullRequest> {
        self.get(&self.route(&format!("pulls/{number}")))
    }

    pub fn changed_files(&self, number: u64) -> Outcome<Vec<ChangedFile>> {
        self.list(&self.route(&format!("pulls/{number}/files")))
    }

    pub fn commits(&self, number: u64) -> Outcome<Vec<ListedCommit>> {
        self.list(&self.route(&format!("pulls/{number}/commits")))
    }

    pub fn reviews(&self, number: u64) -> Outcome<Vec<Review>> {
        self.list(&self.route(&format!("pulls/{number}/reviews")))
    }

    /// `is_it` recognises the review, should the answer be lost.
    pub fn post_review(
        &self,
        number: u64,
        review: &Value,
        is_it: impl Fn(&Review) -> bool,
    ) -> Outcome<Review> {
        let route = self.route(&format!("pulls/{number}/reviews"));
        let find = || Ok(self.reviews(number)?.into_iter().find(&is_it));
        self.write(Method::POST, &route, review, find)
    }

    /// Open and closed ones.
    pub fn pull_requests_from(&self, branch: &str) -> Outcome<Vec<PullRequest>> {
        let head = escape(&format!("{}:{branch}", self.environment.owner()));
        self.list(&self.route(&format!("pulls?head={head}&state=all")))
    }

    /// Gives the open one, if another run was quicker.
    pub fn open_pull_request(
        &self,
        branch: &str,
        base: &str,
        title: &str,
        body: &str,
    ) -> Outcome<PullRequest> {
        let request = json!({"head": branch, "base": base, "title": title, "body": body});
        let find = || {
            let all = self.pull_requests_from(branch)?;
            Ok(all.into_iter().find(PullRequest::is_open))
        };
        match self.write(Method::POST, &self.route("pulls"), &request, find) {
            Err(failure) if failure.kind == Kind::Rejected => find()?.ok_or(failure),
            outcome => outcome,
        }
    }

    pub fn describe_pull_request(&self, number: u64, title: &str, body: &str) -> Outcome<()> {
        let route = self.route(&format!("pulls/{number}"));
        let request = json!({"title": title, "body": body});
        let find = || {
            let found = self.pull_request(number)?;
            Ok((found.body.as_deref() == Some(body)).then_some(found))
        };
        self.write(Method::PATCH, &route, &request, find).map(drop)
    }

    /// What `head` has and `base` lacks. Nothing if GitHub does not know one of them.
    pub fn compare(&self, base: &str, head: &str) -> Outcome<Option<Comparison>> {
        let route = self.route(&format!("compare/{}...{}", escape(base), escape(head)));
        unless(Kind::NotFound, self.get(&route))
    }

    /// Nothing if it is gone, or comes in a form that cannot be read.
    pub fn blob(&self, id: &str) -> Outcome<Option<Vec<u8>>> {
        #[derive(Deserialize)]
        struct Blob {
            content: String,
        }
        let route = self.route(&format!("git/blobs/{}", escape(id)));
        let blob = unless(Kind::NotFound, self.get::<Blob>(&route))?;
        Ok(blob.and_then(|blob| BASE64_STANDARD.decode(blob.content.replace('\n', "")).ok()))
    }

    pub fn create_blob(&self, bytes: &[u8]) -> Outcome<String> {
        let content = BASE64_STANDARD.encode(bytes);
        self.create_object("blobs", &json!({"content": content, "encoding": "base64"}))
    }

    pub fn create_tree(&self, base: &str, entries: &[Value]) -> Outcome<String> {
        self.create_object("trees", &json!({"base_tree": base, "tree": entries}))
    }

    /// GitHub signs a bot's commit only if it names no author.
    pub fn create_commit(&self, message: &str, tree: &str, parent: &str) -> Outcome<String> {
        let request = json!({"message": message, "tree": tree, "parents": [parent]});
        self.create_object("commits", &request)
    }

    /// There is nothing to look for after a lost answer: no one sees an object until a branch
    /// leads to it, so a second copy changes nothing.
    fn create_object(&self, kind: &str, request: &Value) -> Outcome<String> {
        let route = self.route(&format!("git/{kind}"));
        let object: Object = self.write(Method::POST, &route, request, || Ok(None))?;
        Ok(object.sha)
    }

    pub fn branch_tip(&self, branch: &str) -> Outcome<Option<String>> {
        let route = self.route(&format!("git/ref/heads/{}", escape(branch)));
        let reference = unless(Kind::NotFound, self.get::<Reference>(&route))?;
        Ok(reference.map(|reference| reference.object.sha))
    }

    /// Moves or creates the branch, unless it has left `from`. Says whether it is now at `to`.
    pub fn move_branch(&self, branch: &str, from: Option<&str>, to: &str) -> Outcome<bool> {
        let moved = || {
            let tip = self.branch_tip(branch)?;
            let tip = tip.filter(|tip| Some(tip.as_str()) != from);
            Ok(tip.map(|sha| Reference {
                object: Object { sha },
            }))
        };
        // The API has no compare-and-swap, so the branch is looked at as late as can be.
        self.pause_before_write();
        let reference = if let Some(reference) = moved()? {
            reference
        } else if from.is_some() {
            let route = self.route(&format!("git/refs/heads/{}", escape(branch)));
            self.write(
                Method::PATCH,
                &route,
                &json!({"sha": to, "force": true}),
                moved,
            )?
        } else {
            let request = json!({"ref": format!("refs/heads/{branch}"), "sha": to});
            self.write(Method::POST, &self.route("git/refs"), &request, moved)?
        };
        Ok(reference.object.sha == to)
    }
}

impl PullRequest {
    pub fn is_open(&self) -> bool {
        self.state == "open"
    }

    pub fn is_merged(&self) -> bool {
        self.merged_at.is_some()
    }
}
