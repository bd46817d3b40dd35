//! The command lines that Skaffold would give Helm for a release, read as `chartroom upgrade` reads its own.

use anyhow::{Result, anyhow};
use chartroom_model::NamedFile;
use chartroom_sources::skaffold::Release;
use clap::{CommandFactory, FromArgMatches, Parser};

use crate::flags::{GlobalFlags, ProposalFlags, StrategyFlags, like_helm};

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct HelmCommand {
    #[command(flatten)]
    pub flags: ProposalFlags,
    #[command(flatten)]
    pub strategy: StrategyFlags,
    #[command(flatten)]
    pub global: GlobalFlags,
    /// A missing release is installed anyway, and no notes are printed.
    #[arg(short = 'i', long = "install", alias = "hide-notes")]
    _install: bool,
}

pub struct Commands {
    pub install: HelmCommand,
    pub upgrade: HelmCommand,
}

impl Commands {
    /// `extra` are the flags that the user adds to every release's.
    pub fn of(release: &Release, extra: &[String], global: &GlobalFlags) -> Result<Self> {
        parse(extra).map_err(|cause| anyhow!("after --: {cause}"))?;
        let command = |flags: &[String]| {
            let words = [flags, &own_flags(release), extra, &global.typed(), &positional(release)].concat();
            let mut command = parse(&words).map_err(|cause| anyhow!("{}: {cause}", release.flags.place))?;
            let overrides = release.overrides.clone();
            let name = format!("the overrides of {}", release.name);
            command.flags.render.values.last_file = overrides.map(|text| NamedFile { name, content: text.into() });
            anyhow::Ok(command)
        };
        Ok(Self { install: command(&release.flags.install)?, upgrade: command(&release.flags.upgrade)? })
    }
}

fn own_flags(release: &Release) -> Vec<String> {
    let options = [
        ("--namespace", &release.namespace),
        ("--kube-context", &release.kube_context),
        ("--repo", &release.repo),
        ("--version", &release.version),
    ];
    let options = options.into_iter().filter(|(_, value)| !value.is_empty());
    let files = release.values_files.iter().map(|file| ("--values", file));
    let settings = release.settings.iter().map(|setting| (setting.kind.flag(), &setting.text));
    let switches = [("--create-namespace", release.create_namespace), ("--wait", release.wait)];
    let switches = switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.to_owned());
    options.chain(files).chain(settings).map(|(flag, value)| format!("{flag}={value}")).chain(switches).collect()
}

fn positional(release: &Release) -> [String; 3] {
    ["--".into(), release.name.clone(), release.chart.clone()]
}

/// The error is the first line of clap's, since the rest is the usage of a command that nobody typed.
fn parse(words: &[String]) -> Result<HelmCommand, String> {
    let matches = like_helm(HelmCommand::command()).try_get_matches_from(words);
    let command = matches.and_then(|matches| HelmCommand::from_arg_matches(&matches)).map_err(|error| {
        let text = error.to_string();
        let cause = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
        format!("chartroom sync does not support these flags: {cause}")
    })?;
    command.flags.check().map_err(|error| error.to_string())?;
    Ok(command)
}
