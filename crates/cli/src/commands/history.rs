//! `chartroom history`

use anyhow::{Result, ensure};
use chartroom_release::{Release, Status};
use clap::Args;
use serde::Serialize;

use crate::flags::{ClusterFlags, GlobalFlags};
use crate::report::releases::{ANSIC, Format, chart_label, table, time};

#[derive(Args)]
pub struct History {
    /// The release's name
    name: String,
    /// The most revisions to print
    #[arg(long, value_name = "COUNT", default_value_t = 256)]
    max: usize,
    /// The format to print
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,
    #[command(flatten)]
    cluster: ClusterFlags,
}

#[derive(Serialize)]
struct Entry<'a> {
    revision: u32,
    updated: &'a Option<String>,
    status: Status,
    chart: String,
    app_version: &'a str,
    description: &'a str,
}

impl<'a> Entry<'a> {
    fn of(release: &'a Release) -> Self {
        Self {
            revision: release.version,
            updated: &release.info.last_deployed,
            status: release.info.status,
            chart: chart_label(release),
            app_version: release.chart.field("appVersion"),
            description: &release.info.description,
        }
    }

    fn row(&self) -> [String; 6] {
        let revision = self.revision.to_string();
        let updated = time(self.updated, ANSIC).unwrap_or_default();
        [
            revision,
            updated,
            self.status.to_string(),
            self.chart.clone(),
            self.app_version.into(),
            self.description.into(),
        ]
    }
}

impl History {
    pub fn run(&self, global: &GlobalFlags) -> Result<()> {
        let (cluster, namespace) = self.cluster.connect(global)?;
        let revisions = cluster.history(&namespace, &self.name)?.revisions;
        ensure!(!revisions.is_empty(), "release: not found");
        let newest = &revisions[revisions.len().saturating_sub(self.max)..];
        let entries: Vec<_> = newest.iter().map(|revision| Entry::of(&revision.release)).collect();
        let heading = ["REVISION", "UPDATED", "STATUS", "CHART", "APP VERSION", "DESCRIPTION"].map(String::from);
        self.output.print(&entries, || {
            Ok(table(&[heading].into_iter().chain(entries.iter().map(Entry::row)).collect::<Vec<_>>()))
        })
    }
}
