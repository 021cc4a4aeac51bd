//! `buildlint fix`.

use std::io::{self, IsTerminal};

use anyhow::Result;

use super::output::{self, FailOn};
use super::{Exit, progress};
use crate::engine::{Diagnostic, Report};
use crate::finding::Safety;
use crate::fix::{self, Change};
use crate::project::Overlay;
use crate::report::terminal::{one_line, printable};
use crate::report::{count, text};
use crate::workspace::Request;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    request: Request,
    /// Also apply fixes that may change what a working build does
    #[arg(long)]
    unsafe_fixes: bool,
    /// Print the fixes as a diff for `git apply`, and change no file
    #[arg(long)]
    diff: bool,
    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// The lowest level of a remaining finding that makes the run exit 1
    #[arg(long, value_enum, default_value_t, value_name = "LEVEL")]
    fail_on: FailOn,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let workspaces = arguments.request.open()?;
    let limit = Safety::safe_if(!arguments.unsafe_fixes);
    let (mut changes, mut applied, mut reports) = (Vec::new(), Vec::new(), Vec::new());
    progress::during(&workspaces, || {
        for workspace in &workspaces {
            let outcome = fix::settle(workspace, Overlay::new(), &|each| {
                fix::is_within(each, limit)
            });
            changes.extend(fix::changes(workspace, &outcome));
            applied.extend(outcome.applied);
            reports.push(outcome.report);
        }
    });
    let report = Report::merge(reports);
    let is_preview = arguments.diff || arguments.dry_run;
    if !is_preview {
        fix::write(&changes)?;
    }
    if arguments.diff {
        print_diff(&changes)?;
        output::note(&format!("After these fixes: {}", text::summary(&report)));
    } else {
        print_applied(
            &mut applied,
            &changes,
            if is_preview { "Would fix" } else { "Fixed" },
        )?;
        output::print_text(&report)?;
    }
    let would_change = is_preview && !changes.is_empty();
    let least = if would_change {
        Exit::Findings
    } else {
        Exit::Clean
    };
    Ok(output::conclude(&report, arguments.fail_on).max(least))
}

fn print_applied(applied: &mut [Diagnostic], changes: &[Change], verb: &str) -> Result<()> {
    if applied.is_empty() {
        return Ok(());
    }
    applied.sort_by_cached_key(|each| (each.place.path.clone(), each.place.start()));
    output::print(|output| {
        let (findings, files) = (
            count(applied.len(), "finding"),
            count(changes.len(), "file"),
        );
        writeln!(output, "{verb} {findings} in {files}:")?;
        for Diagnostic {
            rule, place, fix, ..
        } in &*applied
        {
            let description = fix.as_ref().map_or("", |fix| &fix.description);
            let line = format!(
                "  {}:{}: {description} [{rule}]",
                place.path,
                place.start().line
            );
            writeln!(output, "{}", one_line(&line))?;
        }
        writeln!(output)
    })
}

fn print_diff(changes: &[Change]) -> Result<()> {
    // Git refuses a path that leads upwards, so such a diff is for the project's root.
    let is_from_root = changes.iter().any(|change| change.shown.starts_with("../"));
    let mut diff = Vec::new();
    for change in changes {
        diff.extend(change.diff(if is_from_root {
            &change.path
        } else {
            &change.shown
        })?);
    }
    if is_from_root {
        output::note("note: the diff's paths are relative to the project's root");
    }
    if io::stdout().is_terminal() {
        let text = String::from_utf8_lossy(&diff).replace("\r\n", "\n");
        diff = printable(&text).as_bytes().to_vec();
    }
    output::print(|output| output.write_all(&diff))
}
