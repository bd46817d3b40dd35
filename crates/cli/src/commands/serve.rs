//! `chartroom serve`

use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use chartroom_agent::ApplyOptions;
use chartroom_chart::SizeLimits;
use chartroom_model::SetKind;
use clap::Args;

use crate::flags::{ApplyFlags, CapabilityFlags, ChartFlags, ClusterFlags, GlobalFlags, ValueFlags};
use crate::repository::{Checkout, RepositoryFlags};
use crate::serve::{self, Agent, Fetcher, Followed, Guard, Input, Listed, Site};
use crate::{local, report};

/// A browser keeps drafts by port, so each run tries the same one first.
const USUAL_PORT: u16 = 7436;

#[derive(Args)]
#[command(mut_arg("charts", |it| it.requires("base")), mut_arg("offline", |it| it.requires("base")))]
pub struct Serve {
    /// The release's name, if any, and then the chart to open; or a shared review's file or link; or with --base a repository's folder
    #[arg(value_name = "[NAME] CHART")]
    arguments: Vec<String>,
    /// The port on 127.0.0.1, or 0 for any that is free [default: 7436, if it is free]
    #[arg(long)]
    port: Option<u16>,
    /// Print the address, and open no browser
    #[arg(long)]
    no_open: bool,
    /// Let the page apply a plan to the cluster, after a confirmation
    #[arg(long)]
    allow_apply: bool,
    /// A built playground to serve instead of the one in this program
    #[arg(long, value_name = "FOLDER", env = "CHARTROOM_SITE")]
    site: Option<PathBuf>,
    #[command(flatten)]
    repository: RepositoryFlags,
    #[command(flatten)]
    capabilities: CapabilityFlags,
    #[command(flatten)]
    chart: ChartFlags,
    #[command(flatten)]
    values: ValueFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    apply_options: ApplyFlags,
}

impl Serve {
    pub fn run(mut self, global: &GlobalFlags) -> Result<()> {
        self.chart.source.access.will_deploy = self.allow_apply;
        let listed = self.listed(global)?;
        let is_listed = !matches!(listed, Listed::Nothing);
        let review = if is_listed { None } else { self.review()? };
        let site = self.site.as_deref().map_or_else(Site::embedded, Site::in_folder)?;
        let followed = match &self.arguments[..] {
            _ if review.is_some() || is_listed => None,
            [] if self.values.files().next().is_none() && self.values.settings().is_empty() => None,
            [] => bail!("name the chart that these values are for"),
            [chart] => Some(self.followed("", chart, global)?),
            [name, chart] => Some(self.followed(name, chart, global)?),
            all => bail!("expected at most two arguments, unexpected arguments: {}", all[2..].join(", ")),
        };
        let mut agent = Agent::new(self.cluster.connection(global), global.helm, global.namespace());
        if self.allow_apply {
            agent = agent.allowing_apply(self.apply_options.over(ApplyOptions::default()))?;
        }
        let chart = self.arguments.last().cloned();
        let fetcher = Fetcher { flags: self.chart.source.clone(), chart, helm: global.helm };
        let ports = self.port.map_or(vec![USUAL_PORT, 0], |port| vec![port]);
        let addresses: Vec<_> = ports.into_iter().map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port))).collect();
        let listener = TcpListener::bind(&*addresses).with_context(|| format!("cannot listen on {}", addresses[0]))?;
        let guard = Guard::new(listener.local_addr()?.port())?;
        report::output(format!("The playground is at {}\nPress Ctrl+C to stop.\n", guard.address()).as_bytes())?;
        if !self.no_open && io::stdout().is_terminal() && open::that_detached(guard.address_for_launch()).is_err() {
            report::warnings(&["no browser could be started; open the address yourself".into()]);
        }
        serve::run(listener, serve::router(guard, site, followed, review, listed, agent, fetcher))
    }

    /// The repository whose releases are listed instead of a chart, or the file of its review.
    fn listed(&self, global: &GlobalFlags) -> Result<Listed> {
        let name = self.arguments.last().map_or(".", String::as_str);
        let is_file = local::names_releases(name);
        if !is_file && self.repository.base.is_none() {
            return Ok(Listed::Nothing);
        }
        let has_values = self.values.files().next().is_some() || !self.values.settings().is_empty();
        ensure!(
            self.arguments.len() <= 1 && !has_values,
            "a repository has its own releases and values, so name it alone"
        );
        if is_file {
            return Ok(Listed::File(local::releases(name)?.0));
        }
        let render = self.capabilities.options(global)?;
        let plain_http = self.chart.source.access.plain_http;
        let checkout = Checkout::new(name.as_ref(), &self.repository, render, SizeLimits::default(), plain_http)?;
        Ok(Listed::following(checkout))
    }

    /// The text of the shared review that is named instead of a chart.
    fn review(&self) -> Result<Option<String>> {
        let Some(name) = self.arguments.last().filter(|name| local::names_review(name)) else { return Ok(None) };
        let has_values = self.values.files().next().is_some() || !self.values.settings().is_empty();
        ensure!(
            self.arguments.len() == 1 && !has_values,
            "a review has its own release name and values, so name it alone"
        );
        Ok(Some(local::review(name)?.0))
    }

    fn followed(&self, release_name: &str, chart: &str, global: &GlobalFlags) -> Result<Followed> {
        let source = &self.chart.source;
        let sizes = SizeLimits::default();
        let chart = if source.reference(chart).is_local() {
            if self.chart.dependency_update {
                self.chart.load(chart, global.helm, sizes)?;
            }
            Input::on_disk(chart)
        } else {
            let archive = source.access.client(global.helm, sizes).chart(source.reference(chart))?;
            Input::fixed(&archive.file_name, archive.data)
        };
        let values = self.values.files().map(|name| {
            Ok(if Path::new(name).is_file() { Input::on_disk(name) } else { Input::fixed(name, local::input(name)?) })
        });
        let mut options = self.capabilities.options(global)?;
        options.release.name = (!release_name.is_empty()).then(|| release_name.into());
        let settings = self.values.settings();
        let fits_field = settings.iter().all(|it| it.kind != SetKind::File && !it.text.contains('\n'));
        ensure!(
            fits_field,
            "the page cannot take --set-file, or a --set of several lines; put that value in a -f file"
        );
        let followed = Followed { chart, values: values.collect::<Result<_>>()?, settings, options, sizes };
        // A wrong path is better heard of here. A chart that does not render is what the page is for.
        followed.read()?;
        Ok(followed)
    }
}
