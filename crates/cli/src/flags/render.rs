//! The arguments of every command that renders one chart.

use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, anyhow, bail};
use chartroom_chart::{Chart, Options, UserValues};
use chartroom_explain::seeded_host;
use chartroom_model::{Finding, RenderEnv, RenderOptions, RenderSpec};
use chartroom_review::report::Annotation;
use chartroom_session::{Failure, Job, user_values};
use chartroom_template::{Context, Engine, Syntax, Template};
use chartroom_value::{HelmVersion, Map};
use clap::Args;

use super::limits::LimitFlags;
use super::values::ValueFlags;
use super::{CapabilityFlags, ChartFlags, GlobalFlags};
use crate::{host, report};

#[derive(Args)]
pub struct RenderFlags {
    /// The release's name, if any, and then the chart: a folder, an archive, repo/name, a URL or oci://
    #[arg(value_name = "[NAME] CHART")]
    arguments: Vec<String>,
    #[command(flatten)]
    capabilities: CapabilityFlags,
    /// Set .Release.IsUpgrade instead of .Release.IsInstall
    #[arg(long)]
    is_upgrade: bool,
    /// Do not check values against values.schema.json
    #[arg(long)]
    skip_schema_validation: bool,
    /// A template that gives the release's name
    #[arg(long, value_name = "TEMPLATE")]
    name_template: Option<String>,
    /// Leave NAME out; as under helm template, the name is then release-name
    #[arg(short, long)]
    generate_name: bool,
    #[command(flatten)]
    pub chart: ChartFlags,
    #[command(flatten)]
    pub values: ValueFlags,
    #[command(flatten)]
    pub limits: LimitFlags,
}

impl RenderFlags {
    /// Takes `word` as the last argument if the chart is missing without it.
    pub fn reclaim_chart(&mut self, word: &mut String) {
        let is_chart = match &self.arguments[..] {
            [] => true,
            [only] => !Path::new(only).exists() && Path::new(word).exists(),
            _ => false,
        };
        if is_chart {
            self.arguments.push(std::mem::take(word));
        }
    }

    /// Takes the first chart out of `[NAME] OLD_CHART NEW_CHART`, with the flags that find it at `version`.
    pub fn take_old_chart(&mut self, version: Option<String>) -> Result<(String, ChartFlags)> {
        let name = match self.arguments.len() {
            count @ (2 | 3) => self.arguments.remove(count - 2),
            count => bail!("expected [NAME] OLD_CHART NEW_CHART, so two or three arguments, and got {count}"),
        };
        let mut flags = self.chart.clone();
        flags.source.version = version;
        // A name in a repository has no slash, so one side may come from --repo and the other from elsewhere.
        let is_elsewhere = |name: &str| name.contains('/') || name == ".";
        flags.source.repo.take_if(|_| is_elsewhere(&name));
        let is_new_elsewhere = self.chart_argument().is_some_and(is_elsewhere);
        self.chart.source.repo.take_if(|_| is_new_elsewhere);
        Ok((name, flags))
    }

    /// Takes out the last arguments, which follow the chart. Gives none if there are too few.
    pub fn take_last<const N: usize>(&mut self) -> Option<[String; N]> {
        let start = self.arguments.len().checked_sub(N).filter(|start| *start > 0)?;
        self.arguments.split_off(start).try_into().ok()
    }

    /// `findings` at the files that the arguments name.
    pub fn annotations<'a>(&self, findings: &'a [Finding]) -> Vec<Annotation<'a>> {
        let folder = self.chart_argument().filter(|chart| Path::new(chart).is_dir());
        findings.iter().map(|finding| Annotation::of_chart(finding, folder, self.values.last_file())).collect()
    }

    pub fn arguments(&self) -> &[String] {
        &self.arguments
    }

    pub fn chart_argument(&self) -> Option<&str> {
        self.arguments.last().map(String::as_str)
    }

    /// Refuses the flags that are only for rendering without a cluster.
    pub fn check_for_cluster(&self, may_generate: bool) -> Result<()> {
        let offline = [
            ("kube-version", self.capabilities.kube_version.is_some()),
            ("api-versions", !self.capabilities.api_versions.is_empty()),
            ("is-upgrade", self.is_upgrade),
            ("generate-name", self.generate_name && !may_generate),
            ("name-template", self.name_template.is_some() && !may_generate),
        ];
        if let Some((flag, _)) = offline.iter().find(|(_, is_given)| *is_given) {
            bail!("this command does not take --{flag}");
        }
        Ok(())
    }

    /// Checks the arguments of a command for a cluster, and does what `--generate-name` asks.
    pub fn name_for_cluster(&mut self, may_generate: bool) -> Result<()> {
        self.check_for_cluster(may_generate)?;
        match &self.arguments[..] {
            [_] if self.name_template.is_some() => {}
            [chart] if self.generate_name => {
                let base = Path::new(chart).file_name().map_or("chart".into(), |name| name.to_string_lossy());
                let name = format!("{}-{}", base.split('.').next().unwrap_or_default(), host::env()?.now);
                self.arguments.insert(0, name);
                self.generate_name = false;
            }
            [_] if may_generate => bail!("must either provide a name or specify --generate-name"),
            [] | [_] => bail!("expected two arguments: the release's name and the chart"),
            _ => {}
        }
        Ok(())
    }

    /// Reads the chart and the values, and resolves them with `make`, which is one of [`Job`]'s constructors.
    pub fn job(&self, global: &GlobalFlags, make: MakeJob) -> Result<Job> {
        let (chart, spec) = self.read(global)?;
        Ok(make(chart, &spec, host::env()?).map_err(|failure| failure.explain(false))?)
    }

    /// The options, without the release's name.
    pub fn options(&self, global: &GlobalFlags) -> Result<RenderOptions> {
        Ok(RenderOptions {
            is_upgrade: self.is_upgrade,
            skip_schema_validation: self.skip_schema_validation,
            limits: self.limits.spec(),
            ..self.capabilities.options(global)?
        })
    }

    /// Reads the chart and the values.
    pub fn read(&self, global: &GlobalFlags) -> Result<(Rc<Chart>, RenderSpec)> {
        let helm = global.helm;
        let mut options = self.options(global)?;
        let name_template = self.name_template.as_deref().filter(|template| !template.is_empty());
        let (name, chart) = match (&*self.arguments, name_template) {
            ([], _) => bail!("name a chart: its folder or its archive"),
            ([chart], template) => (template.map(|template| render_name(template, helm)).transpose()?, chart),
            ([_, _], _) if self.generate_name => bail!("cannot set --generate-name and also specify a name"),
            ([_, _], Some(_)) => bail!("cannot set --name-template and also specify a name"),
            ([name, chart], None) => (Some(name.clone()), chart),
            (all, _) => bail!("expected at most two arguments, unexpected arguments: {}", all[2..].join(", ")),
        };
        options.release.name = name;
        let values = self.values.spec(helm)?;
        // Where both are broken, Helm reports the values and not the chart.
        let chart = self.chart.load(chart, helm, self.limits.sizes()).or_else(|error| {
            user_values(UserValues::default(), &values, helm, &[]).map_err(|failure| failure.explain(false))?;
            Err(error)
        })?;
        if chart.metadata().deprecated {
            report::warnings(&["this chart is deprecated".into()]);
        }
        Ok((chart.into(), RenderSpec { values, options }))
    }
}

pub type MakeJob = fn(Rc<Chart>, &RenderSpec, RenderEnv) -> Result<Job, Failure>;

fn render_name(template: &str, helm: HelmVersion) -> Result<String> {
    const NAME: &str = "name-template";
    let options = Options::new(helm);
    let mut host = seeded_host(&host::env()?);
    let mut engine = Engine::new(Context::new(helm, &mut host, options.limits, options.extras));
    let name = engine
        .add(NAME, &Template::parse(template.into(), Syntax::Go))
        .and_then(|()| engine.render(NAME, &Map::new()))
        .map_err(|error| anyhow!("{error}"))?;
    Ok(String::from_utf8_lossy(&name).into_owned())
}
