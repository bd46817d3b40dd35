//! `chartroom list`

use anyhow::Result;
use chartroom_agent::{Cluster, Revision};
use chartroom_release::{Release, Status};
use chartroom_template::{Budget, Limits, regex};
use chartroom_value::HelmVersion;
use clap::Args;
use serde::Serialize;

use crate::flags::{ClusterFlags, GlobalFlags};
use crate::report::releases::{Format, chart_label, table, time};

/// How Go prints a time.
const DEFAULT_LAYOUT: &str = "2006-01-02 15:04:05.999999999 -0700 MST";

#[derive(Args)]
pub struct List {
    /// List the releases of all namespaces
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// Only names that match this regular expression
    #[arg(short, long, value_name = "PATTERN", default_value = "", hide_default_value = true)]
    filter: String,
    /// Only releases whose labels match, such as team=web,tier!=test
    #[arg(short = 'l', long, value_name = "LABELS")]
    selector: Option<String>,
    /// Sort by date instead of by name
    #[arg(short, long)]
    date: bool,
    /// Reverse the order
    #[arg(short, long)]
    reverse: bool,
    /// The most releases to print, or 0 for all
    #[arg(short, long, value_name = "COUNT", default_value_t = 256)]
    max: usize,
    /// How many to pass over first
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    offset: usize,
    /// Print only names
    #[arg(short = 'q', long)]
    short: bool,
    /// Print no heading
    #[arg(long)]
    no_headers: bool,
    /// One of Go's layouts for times, such as 2006-01-02
    #[arg(long, value_name = "LAYOUT", default_value = DEFAULT_LAYOUT, hide_default_value = true)]
    time_format: String,
    /// The format to print
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,
    #[command(flatten)]
    states: States,
    #[command(flatten)]
    cluster: ClusterFlags,
}

#[derive(Args)]
#[command(next_help_heading = "States")]
struct States {
    /// Every state, which is the default as Helm 4
    #[arg(short, long)]
    all: bool,
    /// Deployed releases
    #[arg(long)]
    deployed: bool,
    /// Failed releases
    #[arg(long)]
    failed: bool,
    /// Releases with an operation under way, or cut short
    #[arg(long)]
    pending: bool,
    /// Superseded revisions
    #[arg(long)]
    superseded: bool,
    /// Releases that were uninstalled with their history kept
    #[arg(long)]
    uninstalled: bool,
    /// Releases that are being uninstalled
    #[arg(long)]
    uninstalling: bool,
}

impl States {
    /// Those that were asked for by name.
    fn named(&self) -> Vec<Status> {
        let states = [
            (self.deployed, Status::Deployed),
            (self.failed, Status::Failed),
            (self.pending, Status::PendingInstall),
            (self.pending, Status::PendingUpgrade),
            (self.pending, Status::PendingRollback),
            (self.superseded, Status::Superseded),
            (self.uninstalled, Status::Uninstalled),
            (self.uninstalling, Status::Uninstalling),
        ];
        states.into_iter().filter_map(|(is_named, status)| (is_named && !self.all).then_some(status)).collect()
    }

    fn admit(&self, status: Status, helm: HelmVersion) -> bool {
        match &self.named()[..] {
            [] => self.all || helm.lists_every_state() || matches!(status, Status::Deployed | Status::Failed),
            named => named.contains(&status),
        }
    }
}

#[derive(Serialize)]
struct Entry {
    name: String,
    namespace: String,
    revision: String,
    updated: String,
    status: String,
    chart: String,
    app_version: String,
}

impl List {
    pub fn run(&self, global: &GlobalFlags) -> Result<()> {
        let (cluster, namespace) = self.cluster.connect(global)?;
        let mut releases = Vec::new();
        regex::translate(&self.filter)?;
        let matches = |name: &str| {
            regex::is_match(&self.filter, name.as_bytes(), &mut Budget::new(Limits::default())) == Some(true)
        };
        for Revision { release, .. } in self.revisions(&cluster, Some(&*namespace).filter(|_| !self.all_namespaces))? {
            if self.states.admit(release.info.status, global.helm) && matches(&release.name) {
                releases.push(release);
            }
        }
        let date = |release: &Release| release.info.last_deployed.as_ref()?.parse::<jiff::Timestamp>().ok();
        releases.sort_by_cached_key(|release| (date(release).filter(|_| self.date), release.name.clone()));
        if self.reverse {
            releases.reverse();
        }
        let shown = releases.iter().skip(self.offset).take(if self.max == 0 { usize::MAX } else { self.max });
        if self.short {
            let names: Vec<_> = shown.map(|release| &release.name).collect();
            return self.output.print(&names, || Ok(names.iter().flat_map(|name| [name, "\n"]).collect()));
        }
        let entries: Vec<_> = shown.map(|release| self.entry(release)).collect();
        let heading = ["NAME", "NAMESPACE", "REVISION", "UPDATED", "STATUS", "CHART", "APP VERSION"].map(String::from);
        let row = |it: &Entry| {
            [&it.name, &it.namespace, &it.revision, &it.updated, &it.status, &it.chart, &it.app_version]
                .map(String::clone)
        };
        let rows = Some(heading).filter(|_| !self.no_headers).into_iter().chain(entries.iter().map(row));
        self.output.print(&entries, || Ok(table(&rows.collect::<Vec<_>>())))
    }

    /// The latest of each release, unless only superseded ones are wanted, which hardly ever are the latest.
    fn revisions(&self, cluster: &Cluster, namespace: Option<&str>) -> Result<Vec<Revision>> {
        let selector = self.selector.as_deref().unwrap_or_default();
        if self.states.named() == [Status::Superseded] {
            return Ok(cluster.revisions_labelled(namespace, &format!("status=superseded,{selector}"))?);
        }
        let mut latest = cluster.releases(namespace)?;
        if !selector.is_empty() {
            let key = |revision: &Revision| (revision.release.namespace.clone(), revision.release.secret_name());
            let selected: Vec<_> = cluster.revisions_labelled(namespace, selector)?.iter().map(key).collect();
            latest.retain(|revision| selected.contains(&key(revision)));
        }
        Ok(latest)
    }

    fn entry(&self, release: &Release) -> Entry {
        Entry {
            name: release.name.clone(),
            namespace: release.namespace.clone(),
            revision: release.version.to_string(),
            updated: time(&release.info.last_deployed, &self.time_format).unwrap_or("-".into()),
            status: release.info.status.to_string(),
            chart: chart_label(release),
            app_version: release.chart.field("appVersion").into(),
        }
    }
}
