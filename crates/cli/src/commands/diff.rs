//! `chartroom diff`

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
use chartroom_chart::{Chart, SetKind, Setting, SourceKind, UserValues, ValuesFile, unpack};
use chartroom_protocol::Past;
use chartroom_review::input::{self, History};
use chartroom_review::{Installed, Record, Request, plan};
use clap::Args;
use serde_json::Value;

use crate::flags::{
    ChartFlags, GlobalFlags, MergeFlags, RenderFlags, ReportFlags, ShareFlags, StrategyFlags, merge_values,
    values_files,
};
use crate::job::{Job, load_chart};
use crate::{host, local, report, shared};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

#[derive(Args)]
#[command(mut_arg("arguments", |arg| arg.value_name("[NAME] OLD_CHART NEW_CHART").help(
    "The release's name, if any, the installed chart and the new one. OLD_CHART may also be a file with a release \
     Secret, or with what helm get manifest prints"
)))]
#[command(mut_arg("is_upgrade", |arg| arg.hide(true)))]
pub struct Diff {
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    strategy: StrategyFlags,
    #[command(flatten)]
    old: InstalledFlags,
    #[command(flatten)]
    merge: MergeFlags,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    share: ShareFlags,
}

#[derive(Args)]
#[command(next_help_heading = "The installed side")]
struct InstalledFlags {
    /// The installed values, as a file or as helm get values prints them [default: the -f files, unless --old-set]
    #[arg(long, value_name = "FILE", value_delimiter = ',')]
    old_values: Vec<String>,
    /// Set installed values: key1=val1,key2=val2
    #[arg(long, value_name = "KEY=VALUE")]
    old_set: Vec<String>,
    /// The version of OLD_CHART, if that is in a repository or a registry
    #[arg(long, value_name = "CONSTRAINT")]
    old_version: Option<String>,
    /// What helm get manifest prints, in place of OLD_CHART's own output
    #[arg(long, value_name = "FILE", conflicts_with = "old_release")]
    old_manifest: Option<String>,
    /// The release's Secrets, which give the installed values and manifest
    #[arg(long, value_name = "FILE")]
    old_release: Option<String>,
    /// Live objects and CRDs, as kubectl get --show-managed-fields prints them with -o yaml or -o json
    #[arg(long, value_name = "FILE")]
    live: Vec<String>,
}

/// What was given of the installed side.
#[derive(Default)]
struct Old {
    chart: Option<Chart>,
    manifest: Option<String>,
    history: Option<History>,
}

impl Diff {
    pub fn run(mut self, global: &GlobalFlags) -> Result<ExitCode> {
        let old_name = self.render.take_old_chart()?;
        let discussion = self.share.discussion()?;
        self.render.values.skips_titles = true;
        let mut old_flags = self.render.chart.clone();
        old_flags.source.version.clone_from(&self.old.old_version);
        // A name in a repository has no slash, so one side may come from --repo and the other from elsewhere.
        let is_elsewhere = |name: &str| name.contains('/') || name == ".";
        old_flags.source.repo.take_if(|_| is_elsewhere(&old_name));
        let is_new_elsewhere = self.render.chart_argument().is_some_and(is_elsewhere);
        self.render.chart.source.repo.take_if(|_| is_new_elsewhere);
        let job = self.render.gather(global, UserValues::recording())?;
        let name = self.render.names_release().then_some(&*job.options.release.name);
        let old = self.read_old(&old_name, &old_flags, name, global)?;
        let live = self.old.live.iter().map(|file| objects(file, &local::input(file)?)).collect::<Result<Vec<_>>>()?;
        let live: Vec<_> = live.into_iter().flatten().collect();

        let mut settings = self.merge.settings(job.options.clone(), host::env()?, global.helm)?;
        self.report.configure(&mut settings);
        let recorded = old.history.as_ref().map(|history| (&*history.deployed.name, &*history.deployed.namespace));
        let owner = recorded.or_else(|| input::owner(&live).filter(|(owner, _)| name.is_none_or(|it| it == *owner)));
        if let Some((owner, namespace)) = owner {
            settings.options.release.name = owner.into();
            if !global.names_namespace() && !namespace.is_empty() {
                settings.options.release.namespace = namespace.into();
            }
        }
        // A list of live Secrets holds the release's records too.
        let among_live = || input::history(&live, Some(&settings.options.release.name)).ok();
        let among_live = old.history.is_none().then(among_live).flatten();
        if let Some(history) = old.history.as_ref().or(among_live.as_ref()) {
            settings.merge.get_or_insert(history.latest_merge);
            settings.options.release.revision = history.latest_revision.saturating_add(1);
            if history.is_pending {
                report::warnings(&["the latest revision is pending, and Helm will refuse to upgrade it".into()]);
            }
        }

        let record = old.history.as_ref().map(|history| Record::from(&history.deployed));
        let (chart, manifest) = (old.chart.as_ref(), old.manifest.as_deref());
        let installed = match (&record, chart) {
            (Some(_), _) if self.old.has_values() => {
                bail!("a release Secret holds the installed values, so leave out --old-values and --old-set")
            }
            (Some(record), _) => Installed::Record { record, chart },
            (None, Some(chart)) => Installed::Chart { chart, values: self.old.values(&job)?, manifest },
            (None, None) => {
                Installed::Manifest { manifest: manifest.unwrap_or_default(), values: self.old.values(&job)? }
            }
        };
        let (strategy, settings) = (self.strategy.strategy(), &settings);
        let (chart, values) = (&job.chart, job.user.clone());
        let request = Request { installed, chart, values, strategy, live: &live, cluster: None, settings };
        let mut plan = plan(&request)?;
        plan.quote(&discussion.comments);
        let status = self.report.print(&plan.review)?;
        self.share.save(&plan.review, discussion, || shared::upgrade(&job, old.past(&request)?, strategy, settings))?;
        Ok(status)
    }

    fn read_old(&self, argument: &str, flags: &ChartFlags, release: Option<&str>, global: &GlobalFlags) -> Result<Old> {
        let (helm, sizes, mut old) = (global.helm, self.render.limits.sizes(), Old::default());
        let history = |file: &str, text: &[u8]| input::history(&objects(file, text)?, release).context(file.to_owned());
        let manifest = |file: &str, text| String::from_utf8(text).with_context(|| format!("{file} is not UTF-8"));
        if let Some(file) = &self.old.old_release {
            old.history = Some(history(file, &local::input(file)?)?);
        }
        if let Some(file) = &self.old.old_manifest {
            old.manifest = Some(manifest(file, local::input(file)?)?);
        }
        let path = Path::new(argument);
        if argument != "-" && (path.is_dir() || !path.exists()) {
            old.chart = Some(flags.load(argument, helm, sizes)?);
            return Ok(old);
        }
        // It may be a pipe, so it is read once.
        let data = local::input(argument)?;
        if data.starts_with(&GZIP_MAGIC) {
            let files = unpack(&data, sizes).with_context(|| format!("file '{argument}'"))?;
            old.chart = Some(load_chart(files, helm, sizes)?);
            return Ok(old);
        }
        let is_alone = old.history.is_none() && old.manifest.is_none();
        ensure!(is_alone, "with --old-release or --old-manifest, OLD_CHART must be a chart, and {argument} is not one");
        if data.lines().any(|line| line.starts_with(b"# Source: ")) {
            old.manifest = Some(manifest(argument, data)?);
        } else {
            let expected = "OLD_CHART must be a chart, a release Secret or what helm get manifest prints";
            old.history = Some(history(argument, &data).context(expected)?);
        }
        Ok(old)
    }
}

impl Old {
    fn past(&self, request: &Request) -> Result<Past> {
        let charts = self.chart.iter().map(shared::files).collect();
        let mut past = Past { charts, live: shared::objects(request.live), ..Past::default() };
        let installed = &mut past.installed;
        installed.chart = self.chart.as_ref().map(|_| 0);
        installed.manifest = self.manifest.clone().unwrap_or_default().into();
        installed.release = self.history.as_ref().map(shared::release).transpose()?.unwrap_or_default();
        if let Installed::Chart { values, .. } | Installed::Manifest { values, .. } = &request.installed {
            (installed.values, installed.set) = shared::values(values)?;
        }
        Ok(past)
    }
}

impl InstalledFlags {
    fn has_values(&self) -> bool {
        !self.old_values.is_empty() || !self.old_set.is_empty()
    }

    /// `new` has the `-f` files, which cannot be read again if they are pipes.
    fn values(&self, new: &Job) -> Result<UserValues> {
        let given = new.user.sources.all().iter().filter(|source| source.kind == SourceKind::File);
        let files = match self.has_values() {
            true => values_files(&self.old_values, true)?,
            false => given.map(|file| ValuesFile { name: file.name.to_string(), text: file.text.clone() }).collect(),
        };
        let setting = |text: &String| Setting { kind: SetKind::Typed, text: text.clone() };
        let settings: Vec<_> = self.old_set.iter().map(setting).collect();
        merge_values(UserValues::recording(), &files, &settings, new.chart.helm()).context("on the installed side")
    }
}

fn objects(file: &str, text: &[u8]) -> Result<Vec<Value>> {
    input::objects(text).context(file.to_owned())
}
