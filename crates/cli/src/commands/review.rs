//! `chartroom review`

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use chartroom_model::{RenderOptions, RepositoryReview};
use chartroom_review::report::{self as reports, Annotation};
use chartroom_sources::repository::Fixes;
use clap::{Args, ValueEnum};

use crate::flags::{CapabilityFlags, EXIT_ON_CHANGES, FailOn, GlobalFlags, LimitFlags, ShareFlags};
use crate::report;
use crate::repository::{Checkout, Repository, RepositoryFlags};

#[derive(Args)]
#[command(mut_arg("comments", |it| it.requires("review_out").help("An earlier --review-out file, whose comments and ticks go into this one")))]
pub struct Review {
    /// Review only the releases that are declared in this folder or file of a git repository
    #[arg(default_value = ".")]
    path: PathBuf,
    #[command(flatten)]
    repository: RepositoryFlags,
    /// First make the proven fixes to the values of each release that changes, in the files on disk
    #[arg(long)]
    fix: bool,
    /// Talk to registries without TLS
    #[arg(long)]
    plain_http: bool,
    #[command(flatten)]
    capabilities: CapabilityFlags,
    /// The format to print
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    /// Also write the pull request comment to this file
    #[arg(long, value_name = "FILE")]
    markdown_out: Option<PathBuf>,
    /// Print Secret data, and the values that flow into it
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    fail_on: FailOn,
    /// Exit with 2 if any release changes
    #[arg(long)]
    detailed_exitcode: bool,
    #[command(flatten)]
    share: ShareFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Sarif,
    Github,
}

impl Review {
    pub fn run(&self, global: &GlobalFlags) -> Result<ExitCode> {
        let render = RenderOptions { limits: self.limits.spec(), ..self.capabilities.options(global)? };
        let mut checkout = Checkout::new(&self.path, &self.repository, render, self.limits.sizes(), self.plain_http)?;
        checkout.options.show_secrets = self.show_secrets;
        checkout.options.env.hides_keys = !self.show_secrets;
        checkout.options.describes_unchanged = self.output == Format::Json;
        let mut releases = checkout.releases(None)?;
        if self.fix {
            write(&checkout.repository, &releases.fixes())?;
            releases = checkout.releases(Some(&releases))?;
        }
        let review = releases.review();
        self.print(&review)?;
        self.share.save_releases(&releases, checkout.title())?;
        Ok(match review.has_failed() || self.fail_on.is_met_by(review.all_findings()) {
            true => ExitCode::FAILURE,
            false if self.detailed_exitcode && review.changed => EXIT_ON_CHANGES.into(),
            false => ExitCode::SUCCESS,
        })
    }

    fn print(&self, review: &RepositoryReview) -> Result<()> {
        if let Some(path) = &self.markdown_out {
            chartroom_remote::save(path, reports::comment(review)?.as_bytes(), chartroom_remote::Destination::Named)?;
        }
        match self.output {
            Format::Text => report::output(report::repository(review).as_bytes()),
            Format::Json => report::json(review),
            Format::Markdown => report::output(reports::comment(review)?.as_bytes()),
            Format::Sarif => report::json(&reports::sarif(&Annotation::of_repository(review))),
            Format::Github => report::output(reports::workflow_commands(&Annotation::of_repository(review)).as_bytes()),
        }
    }
}

/// Writes nothing unless every file is still as it was read.
fn write(repository: &Repository, fixes: &Fixes) -> Result<()> {
    let mut files = Vec::new();
    for (name, edits) in &fixes.edits {
        let path = repository.root.join(name);
        let mut data = fs::read(&path).with_context(|| format!("open {}", path.display()))?;
        let digest = chartroom_share::digest(&data);
        ensure!(
            edits.iter().all(|edit| edit.sha256 == digest),
            "{name} has changed since it was read, so nothing is fixed"
        );
        edits.iter().for_each(|edit| _ = data.splice(edit.start..edit.end, edit.text.bytes()));
        files.push((path, data));
    }
    files
        .iter()
        .try_for_each(|(path, data)| chartroom_remote::save(path, data, chartroom_remote::Destination::Named))?;
    let written = fixes.edits.keys().map(|name| format!("Wrote {name}"));
    let account: String = fixes.account.iter().cloned().chain(written).map(|line| line + "\n").collect();
    _ = io::stderr().write_all(report::printable(&account).as_bytes());
    Ok(())
}
