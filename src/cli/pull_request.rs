//! `buildlint fix --pr`.

use anyhow::Result;

use super::output::{self, FailOn};
use super::{Exit, series, workflow};
use crate::git::{Commit, Repository};
use crate::github::proposal::{Plan, Proposal};
use crate::github::{Client, Environment};
use crate::report::terminal::printable;
use crate::report::{commit_message, count, markdown};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// With --pr: the branch that holds the fixes
    #[arg(long, requires = "pr", default_value = "buildlint/fixes")]
    branch: String,
    /// With --pr: the branch to merge into [default: the checked-out one]
    #[arg(long, requires = "pr", value_name = "BRANCH")]
    base: Option<String>,
    /// With --pr: the repository on GitHub [default: $GITHUB_REPOSITORY]
    #[arg(long, requires = "pr", value_name = "OWNER/NAME")]
    repository: Option<String>,
}

pub fn run(arguments: Arguments, job: &series::Job, fail_on: FailOn) -> Result<Exit> {
    let repository = Repository::open(&job.workspaces[0].root, "--pr")?;
    let environment = Environment::read(arguments.repository.as_deref())?;
    let client = Client::new(environment, output::remark)?;
    let proposal = Proposal::survey(&client, &repository, arguments.branch, arguments.base)?;
    let series = job.series(|each| !proposal.is_declined(each))?;
    let commits = repository.plan(&series)?;
    let mut url = proposal.url().map(str::to_owned);
    let mut details = String::new();
    let outcome = if commits.is_empty() {
        match url {
            Some(_) => "Nothing to fix, so the open pull request can be closed",
            None => "Nothing to fix",
        }
    } else {
        let plan = proposal.plan(&commits)?;
        if job.is_dry_run {
            details = describe(&proposal, &plan, &commits);
        } else {
            url = Some(proposal.submit(&plan, &commits)?);
        }
        match (plan.opens, job.is_dry_run) {
            _ if !plan.writes() => "The pull request is up to date",
            (true, true) => "Would open a pull request",
            (true, false) => "Opened a pull request",
            (false, true) => "Would update the pull request",
            (false, false) => "Updated the pull request",
        }
    };
    let (report, fixed) = (&series.report, series.applied().count());
    let mut remarks = vec![match &url {
        Some(url) => format!("{outcome}: {url}"),
        None => format!("{outcome}."),
    }];
    let declined = report
        .diagnostics
        .iter()
        .filter(|each| proposal.is_declined(each))
        .count();
    if declined > 0 {
        let (fixes, branch) = (count(declined, "fix"), markdown::code(&proposal.branch));
        remarks.push(format!(
            "Left out {fixes} declined in a closed pull request from {branch}."
        ));
    }
    workflow::quoted(|| {
        output::print_text(report)?;
        let text = format!("{}\n{details}", remarks.join("\n"));
        output::print(|output| write!(output, "{}", printable(&text)))
    })?;
    let (fixed, url) = (fixed.to_string(), url.unwrap_or_default());
    workflow::publish(
        report,
        &remarks,
        &[("fixed", &fixed), ("pull-request-url", &url)],
    )?;
    Ok(output::conclude(report, fail_on))
}

fn describe(proposal: &Proposal, plan: &Plan, commits: &[Commit]) -> String {
    let mut text = format!("\nFrom {} into {}:\n", proposal.branch, proposal.base);
    for commit in commits {
        text += &format!("  {}\n", commit_message::subject(commit.step));
    }
    text + &format!("\n{}\n\n{}", plan.description.title, plan.description.body)
}
