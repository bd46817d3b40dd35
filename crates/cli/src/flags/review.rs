//! The flags of every command that reviews an upgrade.

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use chartroom_model::{Review, Strategy, UpgradeFlags};
use chartroom_review::report::{self as templated, Format as Templated};
use chartroom_session::ReviewOptions;
use clap::{Args, ValueEnum};

use super::fail_on::FailOn;
use super::render::RenderFlags;
use crate::{local, report};

pub const EXIT_ON_CHANGES: u8 = 2;

/// What to do with the installed values.
#[derive(Args)]
#[command(next_help_heading = "Values")]
pub struct StrategyFlags {
    /// Lay the new values over the installed ones, and keep the installed chart's defaults
    #[arg(long)]
    reuse_values: bool,
    /// Forget the installed values
    #[arg(long)]
    reset_values: bool,
    /// Lay the new values over the installed ones, and take the new chart's defaults
    #[arg(long)]
    reset_then_reuse_values: bool,
}

impl StrategyFlags {
    pub fn strategy(&self) -> Strategy {
        Strategy::of_flags(self.reset_values, self.reuse_values, self.reset_then_reuse_values)
    }
}

/// How objects are written.
#[derive(Args)]
#[command(next_help_heading = "Merging")]
pub struct MergeFlags {
    /// Whether to apply server-side; auto follows the installed release
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    server_side: ServerSide,
    /// Take over the fields that other managers own
    #[arg(long)]
    force_conflicts: bool,
    /// Replace objects instead of patching them
    #[arg(long, visible_alias = "force", conflicts_with = "force_conflicts")]
    force_replace: bool,
    /// Adopt existing objects that are not the release's
    #[arg(long)]
    take_ownership: bool,
    /// Run no hooks
    #[arg(long)]
    no_hooks: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum ServerSide {
    Auto,
    True,
    False,
}

impl MergeFlags {
    pub fn spec(&self, strategy: Strategy) -> UpgradeFlags {
        let server_side = match self.server_side {
            ServerSide::Auto => None,
            ServerSide::True => Some(true),
            ServerSide::False => Some(false),
        };
        let Self { force_conflicts, force_replace, take_ownership, no_hooks, .. } = *self;
        UpgradeFlags { strategy, server_side, force_conflicts, force_replace, take_ownership, no_hooks }
    }
}

/// How a review is printed.
#[derive(Args)]
#[command(next_help_heading = "Report")]
pub struct ReportFlags {
    /// The format to print
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    /// Print text diffs in two columns
    #[arg(long)]
    side_by_side: bool,
    /// A minijinja template for -o markdown or -o html, instead of the built-in one
    #[arg(long, value_name = "FILE")]
    report_template: Option<String>,
    /// Print Secret data, and the values that flow into it
    #[arg(long)]
    show_secrets: bool,
    /// Exit with 2 if the upgrade changes anything
    #[arg(long)]
    detailed_exitcode: bool,
    #[command(flatten)]
    fail_on: FailOn,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Sarif,
    Github,
}

impl ReportFlags {
    /// What this report needs a review to hold.
    pub fn options(&self) -> ReviewOptions {
        let describes_untouched = self.output == Format::Json || self.report_template.is_some();
        ReviewOptions {
            show_secrets: self.show_secrets,
            describes_untouched,
            offers_switches: self.output == Format::Json,
            ..ReviewOptions::default()
        }
    }

    /// Prints `review`, and gives the exit status. `render` names the files that its findings are in.
    pub fn print(&self, review: &Review, render: &RenderFlags) -> Result<ExitCode> {
        let is_templated = matches!(self.output, Format::Markdown | Format::Html);
        ensure!(is_templated || self.report_template.is_none(), "--report-template needs -o markdown or -o html");
        match self.output {
            Format::Text => report::output(report::review(review, self.side_by_side).as_bytes())?,
            Format::Json => report::json(review)?,
            Format::Markdown => self.fill(review, Templated::Markdown)?,
            Format::Html => self.fill(review, Templated::Html)?,
            Format::Sarif => report::json(&templated::sarif(&render.annotations(&review.findings)))?,
            Format::Github => {
                report::output(templated::workflow_commands(&render.annotations(&review.findings)).as_bytes())?
            }
        }
        if self.fail_on.is_met_by(&review.findings) {
            return Ok(ExitCode::FAILURE);
        }
        Ok(if self.detailed_exitcode && review.changed { EXIT_ON_CHANGES.into() } else { ExitCode::SUCCESS })
    }

    fn fill(&self, review: &Review, format: Templated) -> Result<()> {
        let file = self.report_template.as_deref();
        let name = || file.unwrap_or("the report").to_owned();
        let template = file.map(local::input).transpose()?.map(String::from_utf8).transpose().with_context(name)?;
        report::output(templated::render(review, format, template.as_deref()).with_context(name)?.as_bytes())
    }
}
