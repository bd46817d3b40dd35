//! `chartroom check`

use std::process::ExitCode;

use anyhow::Result;
use chartroom_chart::UserValues;
use chartroom_explain::Explainer;
use chartroom_model::{Finding, Severity};
use clap::{Args, ValueEnum};

use crate::flags::{GlobalFlags, RenderFlags};
use crate::report::{self, Diagnosed};

#[derive(Args)]
pub struct Check {
    /// Exit with 1 on a warning too
    #[arg(long)]
    strict: bool,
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
}

impl Check {
    pub fn run(&self, global: &GlobalFlags) -> Result<ExitCode> {
        let findings = self.findings(global).or_else(|error| error.downcast().map(|it: Diagnosed| it.findings))?;
        match self.output {
            Format::Json => report::json(&findings)?,
            Format::Text => {
                report::output((report::findings(&findings) + &report::tally(&findings) + "\n").as_bytes())?
            }
        }
        let least_fatal = if self.strict { Severity::Warning } else { Severity::Error };
        Ok(ExitCode::from(u8::from(findings.iter().any(|finding| finding.severity <= least_fatal))))
    }

    fn findings(&self, global: &GlobalFlags) -> Result<Vec<Finding>> {
        let job = self.render.gather(global, UserValues::recording())?;
        let render = job.renderer().traced();
        report::warnings(&render.history.warnings);
        Ok(Explainer::new(&job.chart, &render).showing_secrets(self.show_secrets).findings(&job.renderer()))
    }
}
