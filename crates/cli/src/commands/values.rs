//! `chartroom values`

use anyhow::{Error, Result};
use chartroom_chart::{coalesce, resolve};
use chartroom_value::{Value, json, yaml};
use clap::{Args, ValueEnum};

use crate::flags::{GlobalFlags, Job, RenderFlags};
use crate::report;

#[derive(Args)]
#[command(override_usage = "chartroom values [OPTIONS] [NAME] CHART")]
pub struct Values {
    /// Print only the user-supplied values
    #[arg(long)]
    user: bool,
    /// The format to print
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: Format,
    #[command(flatten)]
    render: RenderFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Yaml,
    Json,
}

impl Values {
    /// Runs no template and checks no schema, since values matter most when those fail.
    pub fn run(&self, global: &GlobalFlags) -> Result<()> {
        let Job { chart, mut user, options, .. } = self.render.gather(global)?;
        let values = Value::Map(if self.user {
            user.values
        } else {
            let resolved = resolve(&chart, None, &user.values, options.limits, &mut user.history)?;
            coalesce(&resolved, &user.values, &mut user.history)?
        });
        report::warnings(&user.history.warnings);
        let text = match self.output {
            Format::Yaml => yaml::to_yaml(&values),
            Format::Json => json::to_json(&values, json::Style::Compact),
        };
        let mut text = text.map_err(Error::msg)?;
        if !text.ends_with(b"\n") {
            text.push(b'\n');
        }
        report::output(&text)
    }
}
