use super::downloads::{declarations, may_have, remote_address};
use crate::model::cmake::{Call, Item};
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "cmake-unhashed-download",
    level: Level::Warning,
    group: Group::Packaging,
    dialects: &[Dialect::CMake],
    manual: include_str!("cmake_unhashed_download.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = &build.cmake else { return };
    for call in declarations(model) {
        findings.extend(judge(call, call.after("URL"), &["URL_HASH", "URL_MD5"]));
    }
    let is_hashing = |call: &Call| {
        call.text(0)
            .is_some_and(|it| it == "MD5" || it.starts_with("SHA"))
    };
    let hashing = model.calls_to("file").filter(|call| is_hashing(call));
    let verifying_files = rustc_hash::FxHashSet::from_iter(hashing.map(|call| call.span().file));
    for call in model
        .calls_to("file")
        .filter(|call| call.text(0) == Some("DOWNLOAD"))
    {
        // With no file to save to, it only tests that the address exists.
        let is_saved = call.items().get(2).is_some_and(|it| !it.is("STATUS"));
        if is_saved && !verifying_files.contains(&call.span().file) {
            findings.extend(judge(
                call,
                call.items().get(1),
                &["EXPECTED_HASH", "EXPECTED_MD5"],
            ));
        }
    }
}

fn judge(call: &Call, address: Option<&Item>, keywords: &[&str]) -> Option<Finding> {
    let address = address.filter(|it| remote_address(it).is_some() && !may_have(call, keywords))?;
    let finding = Finding::new(
        address.origin,
        "this download has no hash, so any content is accepted",
    );
    Some(finding.help(format!("add `{} SHA256=...`", keywords[0])))
}
