//! `chartroom get`

use anyhow::Result;
use chartroom_release::Release;
use chartroom_review::Record;
use clap::{Args, Subcommand};
use serde_json::json;

use crate::flags::{ClusterFlags, GlobalFlags};
use crate::report;
use crate::report::releases::{self, Format};

#[derive(Subcommand)]
pub enum Get {
    /// Print the values that the user supplied
    Values {
        /// Print the computed values instead
        #[arg(short, long)]
        all: bool,
        /// The format to print
        #[arg(short, long, value_name = "FORMAT", default_value = "table")]
        output: Format,
        #[command(flatten)]
        which: Which,
    },
    /// Print the manifest
    Manifest(Which),
    /// Print the notes
    Notes(Which),
    /// Print the hooks
    Hooks(Which),
}

#[derive(Args)]
pub struct Which {
    /// The release's name
    name: String,
    /// The revision [default: the latest]
    #[arg(long, value_name = "NUMBER")]
    revision: Option<u32>,
    #[command(flatten)]
    cluster: ClusterFlags,
}

impl Which {
    fn release(&self, global: &GlobalFlags) -> Result<Release> {
        let (cluster, namespace) = self.cluster.connect(global)?;
        Ok(cluster.revision(&namespace, &self.name, self.revision.filter(|&number| number > 0))?.release)
    }
}

impl Get {
    pub fn run(&self, global: &GlobalFlags) -> Result<()> {
        let text = match self {
            Self::Values { all, output, which } => {
                let release = which.release(global)?;
                let (title, values) = match all {
                    true => ("COMPUTED", json!(Record::from(&release).values.computed(global.helm))),
                    false => ("USER-SUPPLIED", json!(Some(release.config).filter(|values| !values.is_empty()))),
                };
                return output.print(&values, || Ok(format!("{title} VALUES:\n{}", releases::as_yaml(&values)?)));
            }
            Self::Manifest(which) => which.release(global)?.manifest + "\n",
            Self::Hooks(which) => releases::hooks(&which.release(global)?),
            Self::Notes(which) => match which.release(global)?.info.notes {
                notes if notes.is_empty() => notes,
                notes => format!("NOTES:\n{notes}\n"),
            },
        };
        report::output(text.as_bytes())
    }
}
