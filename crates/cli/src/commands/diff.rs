//! `chartroom diff`

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use chartroom_chart::{Chart, unpack};
use chartroom_model::{InstalledSpec, NamedFile, Problem, SetKind, Setting, UpgradeSpec, ValuesSpec};
use chartroom_session::{Reviewer, mark_seen, reload_chart};
use chartroom_value::yaml::Stream;
use clap::Args;

use crate::flags::{
    ChartFlags, GlobalFlags, MergeFlags, RenderFlags, ReportFlags, ShareFlags, StrategyFlags, read_files,
};
use crate::{host, local};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

#[derive(Args)]
#[command(mut_arg("arguments", |arg| arg.value_name("[NAME] OLD_CHART NEW_CHART").help(
    "The release's name, if any, the installed chart and the new one. OLD_CHART may also be a file with a release \
     Secret, or with what helm get manifest prints"
)))]
#[command(mut_arg("is_upgrade", |arg| arg.hide(true)))]
pub struct Diff {
    /// First make the proven fixes in the -f files, except those that switch a feature on
    #[arg(long)]
    fix: bool,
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

impl Diff {
    pub fn run(mut self, global: &GlobalFlags) -> Result<ExitCode> {
        let (old_name, old_flags) = self.render.take_old_chart(self.old.old_version.clone())?;
        if self.fix {
            local::check_editable(self.render.values.files())?;
        }
        let discussion = self.share.discussion()?;
        let (chart, render) = self.render.read(global)?;
        let mut reviewer = Reviewer::new(host::offline_env(self.report.options().show_secrets)?);
        let mut installed = self.old.spec(&render.values)?;
        if let Some(old_chart) = self.read_old(&old_name, &old_flags, &chart, &mut installed)? {
            installed.charts.push(reviewer.add_chart(old_chart));
            installed.chart = Some(0);
        }
        if installed.release.is_some() {
            ensure!(
                !self.old.has_values(),
                "a release Secret holds the installed values, so leave out --old-values and --old-set"
            );
            installed.values = ValuesSpec::default();
        }
        let mut spec =
            UpgradeSpec { render, flags: self.merge.spec(self.strategy.strategy()), installed: installed.into() };
        if self.fix {
            let fixed = reviewer.fix(&chart, &spec)?;
            local::save_fixed(&mut spec.render.values.files, fixed)?;
        }
        let mut options = self.report.options();
        options.is_brief = !options.describes_untouched && !self.share.saves();
        let review = reviewer.review_with_fixes(&chart, &spec, options, &discussion.comments);
        if let Err(Problem { review: Some(partial), .. }) = &review {
            self.report.print(partial, &self.render)?;
        }
        let mut review = review?;
        mark_seen(&mut review, &chart, &spec, &discussion)?;
        let status = self.report.print(&review, &self.render)?;
        self.share.save(&review, discussion, &chart, || Ok(spec))?;
        // The process is about to end, which frees these sooner than dropping them would.
        std::mem::forget((review, reviewer, chart));
        Ok(status)
    }

    /// Gives the chart that `OLD_CHART` names. If that is a manifest or a release Secret, it goes into `installed`.
    fn read_old(
        &self,
        argument: &str,
        flags: &ChartFlags,
        new: &Chart,
        installed: &mut InstalledSpec,
    ) -> Result<Option<Chart>> {
        let sizes = self.render.limits.sizes();
        let path = Path::new(argument);
        if argument != "-" && (path.is_dir() || !path.exists()) {
            return flags.load_beside(argument, new).map(Some);
        }
        // It may be a pipe, so it is read once.
        let data = local::input(argument)?;
        if data.starts_with(&GZIP_MAGIC) {
            let files = unpack(&data, sizes).with_context(|| format!("file '{argument}'"))?;
            return Ok(Some(reload_chart(files, new).map_err(|failure| failure.explain(false))?));
        }
        let is_alone = installed.release.is_none() && installed.manifest.is_none();
        ensure!(is_alone, "with --old-release or --old-manifest, OLD_CHART must be a chart, and {argument} is not one");
        let stream = Stream::new(&data);
        let is_manifest = stream.text().lines().any(|line| line.starts_with(b"# Source: "));
        ensure!(
            is_manifest || stream.text().contains_str(chartroom_release::SECRET_TYPE),
            "OLD_CHART must be a chart, a release Secret or what helm get manifest prints, and {argument} is none of them"
        );
        let slot = if is_manifest { &mut installed.manifest } else { &mut installed.release };
        *slot = Some(NamedFile { name: argument.into(), content: data.into() });
        Ok(None)
    }
}

impl InstalledFlags {
    fn has_values(&self) -> bool {
        !self.old_values.is_empty() || !self.old_set.is_empty()
    }

    /// All but the chart. Unless other values are given, the installed ones are the `-f` files of `new`.
    fn spec(&self, new: &ValuesSpec) -> Result<InstalledSpec> {
        let setting = |text: &String| Setting { kind: SetKind::Typed, text: text.clone() };
        let values = ValuesSpec {
            files: if self.has_values() { read_files(&self.old_values)? } else { new.files.clone() },
            settings: self.old_set.iter().map(setting).collect(),
            set_files: Vec::new(),
        };
        Ok(InstalledSpec {
            values,
            release: read_files(self.old_release.as_slice())?.pop(),
            manifest: read_files(self.old_manifest.as_slice())?.pop(),
            live: read_files(&self.live)?,
            ..InstalledSpec::default()
        })
    }
}
