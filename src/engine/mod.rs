//! Checks one project: files to models, models to findings, findings to a report.

mod collector;
mod outcome;
mod panics;
mod resolve;
mod statuses;
pub mod suppression;

pub use outcome::{Diagnostic, FileStatus, Place, Repair, Replacement, Report, Status};

use crate::project::Overlay;
use crate::rule::Rule;
use crate::rules;
use crate::workspace::Workspace;

/// Checks the workspace as if the files in `overlay` had that content. It writes nothing.
pub fn check(workspace: &Workspace, overlay: &Overlay) -> Report {
    let enabled = rules::all().filter(|rule| workspace.settings.is_enabled(rule.id));
    check_with(workspace, overlay, &Vec::from_iter(enabled))
}

fn check_with(workspace: &Workspace, overlay: &Overlay, rules: &[&'static Rule]) -> Report {
    let project = workspace.project(overlay);
    let mut collected = collector::collect(workspace, &project, rules);
    let mut report = Report::default();
    let files = statuses::judge(workspace, &project, &mut collected, &mut report);
    let resolver = resolve::Resolver {
        workspace,
        project: &project,
        parsed: &collected.parsed,
    };
    let mut found = resolve::merge_repeats(collected.found);
    suppression::apply(&workspace.settings, &project, &files, &mut found);
    found.retain(|found| {
        let path = project.path(found.finding.span.file);
        workspace.settings.applies(&found.rule, path)
    });
    report.bugs = collected.bugs;
    for found in found {
        match resolver.resolve(found) {
            Ok(diagnostic) => report.diagnostics.push(diagnostic),
            Err(bug) => report.bugs.push(bug),
        }
    }
    report.sort();
    if let Some(baseline) = &workspace.baseline {
        let count = report.diagnostics.len();
        report.stale = baseline.subtract(&mut report.diagnostics, |entry| {
            workspace.scope.covers(&entry.path) && workspace.settings.is_enabled(&entry.rule)
        });
        report.known = count - report.diagnostics.len();
    }
    report
}
