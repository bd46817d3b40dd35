//! `chartroom check`

use std::process::ExitCode;

use anyhow::Result;
use chartroom_model::words::count;
use chartroom_model::{Finding, FindingKind, Problem, ReleaseName, RenderOptions, Severity};
use chartroom_review::report::{sarif, workflow_commands};
use chartroom_session::{Job, ReviewOptions, fix};
use clap::{Args, ValueEnum};

use crate::flags::{FailOn, GlobalFlags, RenderFlags};
use crate::{docs, host, local, report};

/// What each embedded example brings itself.
const OF_ONE_CHART: [&str; 7] = ["fix", "files", "set", "set_string", "set_json", "set_file", "set_literal"];

#[derive(Args)]
pub struct Check {
    /// Exit with 1 on a warning too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    fail_on: FailOn,
    /// First make the proven fixes in the -f files, except those that switch a feature on
    #[arg(long)]
    fix: bool,
    /// Take the arguments as pages or folders of documentation, and check the examples that they embed. A value that
    /// has no effect fails those too
    #[arg(long, conflicts_with_all = OF_ONE_CHART)]
    markdown: bool,
    /// The format to print
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    /// Quote Secret data, and the values that flow into it
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    render: RenderFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    Github,
}

impl Check {
    pub fn run(&self, global: &GlobalFlags) -> Result<ExitCode> {
        if self.markdown {
            return self.check_docs(global);
        }
        let findings = self.findings(global).or_else(|error| match error.downcast_ref::<Problem>() {
            Some(problem) if !problem.findings.is_empty() => Ok(problem.findings.clone()),
            _ => Err(error),
        })?;
        self.print(findings, "")
    }

    fn check_docs(&self, global: &GlobalFlags) -> Result<ExitCode> {
        // A reader's browser knows nothing of this machine's Kubernetes context.
        let options = RenderOptions { fallback: ReleaseName::default(), ..self.render.options(global)? };
        let checked = docs::check(self.render.arguments(), options, self.render.limits.sizes(), self.show_secrets)?;
        let is_stale = checked.findings.iter().any(|finding| finding.kind == FindingKind::UnusedValue);
        let status = self.print(checked.findings, &format!(" in {}", count(checked.examples, "example")))?;
        Ok(if is_stale { ExitCode::FAILURE } else { status })
    }

    /// `scope` ends the last line of a text.
    fn print(&self, findings: Vec<Finding>, scope: &str) -> Result<ExitCode> {
        match self.output {
            Format::Json => report::json(&findings)?,
            Format::Sarif => report::json(&sarif(&self.render.annotations(&findings)))?,
            Format::Github => report::output(workflow_commands(&self.render.annotations(&findings)).as_bytes())?,
            Format::Text => {
                report::output((report::findings(&findings) + &report::tally(&findings) + scope + "\n").as_bytes())?
            }
        }
        let least_fatal = if self.strict { Severity::Warning } else { Severity::Error };
        let fails = findings.iter().any(|finding| finding.severity <= least_fatal) || self.fail_on.is_met_by(&findings);
        Ok(ExitCode::from(u8::from(fails)))
    }

    fn findings(&self, global: &GlobalFlags) -> Result<Vec<Finding>> {
        if self.fix {
            local::check_editable(self.render.values.files())?;
        }
        let (chart, mut spec) = self.render.read(global)?;
        let env = host::offline_env(self.show_secrets)?;
        if self.fix {
            let fixed = fix(&chart, &spec, &env)?;
            local::save_fixed(&mut spec.values.files, fixed)?;
        }
        let job = Job::new(chart, &spec, env).map_err(|failure| failure.explain(false))?;
        // A message names the closed switch anyway, so only a program gains from the edit.
        let offers_switches = matches!(self.output, Format::Json);
        let options = ReviewOptions { show_secrets: self.show_secrets, offers_switches, ..ReviewOptions::default() };
        let (findings, render) = job.findings_with_fixes(&spec.values, options);
        report::warnings(&render.history.warnings);
        // The process is about to end, which frees these sooner than dropping them would.
        std::mem::forget((job, render));
        Ok(findings)
    }
}
