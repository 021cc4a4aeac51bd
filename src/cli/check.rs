//! `buildlint check`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::output::{self, FailOn};
use super::{Exit, progress};
use crate::baseline::Baseline;
use crate::engine::{self, Report};
use crate::fix;
use crate::project::Overlay;
use crate::report::terminal::one_line;
use crate::report::{count, json, statistics, text};
use crate::workspace::Request;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    request: Request,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The lowest level that makes the run exit 1
    #[arg(long, value_enum, default_value_t, value_name = "LEVEL")]
    fail_on: FailOn,
    /// Count the findings of each rule, in place of listing them
    #[arg(long)]
    statistics: bool,
    /// Record today's findings in this file, and exit 0
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "statistics"])]
    write_baseline: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

pub fn run(mut arguments: Arguments) -> Result<Exit> {
    arguments.request.no_baseline |= arguments.write_baseline.is_some();
    let workspaces = arguments.request.open()?;
    let reports: Vec<_> = progress::during(&workspaces, || {
        let check = |workspace| engine::check(workspace, &Overlay::new());
        workspaces.par_iter().map(check).collect()
    });
    let report = Report::merge(reports);
    if let Some(path) = &arguments.write_baseline {
        return write_baseline(&report, path);
    }
    match (arguments.format, arguments.statistics) {
        (Format::Json, true) => {
            output::print(|out| json::write_document(&statistics::rows(&report), out))?
        }
        (_, true) => output::print(|out| {
            statistics::write(&report, out)?;
            writeln!(out, "{}", text::summary(&report))
        })?,
        (Format::Text, false) => output::print_text(&report)?,
        (Format::Json, false) => output::print(|out| json::write(&report, out))?,
    }
    Ok(output::conclude(&report, arguments.fail_on))
}

fn write_baseline(report: &Report, path: &Path) -> Result<Exit> {
    let exit = output::conclude(report, FailOn::Never);
    if exit == Exit::Clean {
        fix::write_new(path, Baseline::render(&report.diagnostics)?.as_bytes())?;
        let recorded = count(report.diagnostics.len(), "finding");
        let shown = one_line(&path.to_string_lossy());
        output::note(&format!("Recorded {recorded} in {shown}."));
        output::note(&format!(
            "To report only new ones, pass `--baseline {shown}`, or put `baseline = \"{shown}\"` in buildlint.toml."
        ));
    }
    Ok(exit)
}
