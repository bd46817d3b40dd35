//! `chartroom sync`

mod spec;
mod step;

use std::collections::HashMap;
use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Error, Result, bail};
use chartroom_model::Finding;
use chartroom_sources::skaffold::{self, Images, Invocation};
use clap::Args;

use self::spec::{Common, HelmWords, ReleaseSpec};
use self::step::{Rule, Step};
use crate::flags::{GlobalFlags, Target};
use crate::local::{self, WorkingFolder};
use crate::{host, report};

const RULE_VARIABLE: &str = "CHARTROOM_UPGRADE_ON_CHANGE";

#[derive(Args)]
#[command(after_help = "SKAFFOLD_* variables and skaffold.env mean what they mean to Skaffold.\n\
    CHARTROOM_UPGRADE_ON_CHANGE=true, false or auto overrides every release's upgradeOnChange.")]
pub struct Sync {
    /// Skaffold's file [default: skaffold.yaml]
    #[arg(short, long, value_name = "FILE")]
    filename: Option<PathBuf>,
    /// Profiles to turn on, or with a - before the name to turn off
    #[arg(short, long, value_name = "PROFILE", value_delimiter = ',')]
    profile: Vec<String>,
    /// The built images, as skaffold build --file-output lists them
    #[arg(short = 'a', long, value_name = "FILE")]
    build_artifacts: Option<String>,
    /// Print each decision, and change nothing in the cluster or the project
    #[arg(long)]
    dry_run: bool,
    /// Go ahead when an upgrade deletes a claim, a volume, a namespace or a CRD
    #[arg(long)]
    allow_data_loss: bool,
    /// Flags of chartroom upgrade for every release, such as --wait or --plain-http
    #[arg(last = true, value_name = "FLAG")]
    flags: Vec<String>,
}

impl Sync {
    pub fn run(&self, global: &GlobalFlags) -> Result<()> {
        load_env_file()?;
        let overruling = rule_of_environment()?;
        let extra = HelmWords::read(&self.flags).context("after --")?;
        let of_variables = Target {
            kubeconfig: variable("SKAFFOLD_KUBECONFIG"),
            context: variable("SKAFFOLD_KUBE_CONTEXT"),
            // The releases that are read have SKAFFOLD_NAMESPACE as their own.
            namespace: None,
        };
        let target = global.typed().or(extra.target()).or(of_variables);
        let invocation = self.invocation(global, &target)?;
        let file = self.filename.clone().or_else(|| variable("SKAFFOLD_FILENAME").map(PathBuf::from));
        let project = skaffold::read(&WorkingFolder, &file.unwrap_or("skaffold.yaml".into()), &invocation);
        let project = project.map_err(|finding| error(&finding))?;
        report::warnings(&project.warnings.iter().map(placed).collect::<Vec<_>>());

        // Whatever can fail without a change to the cluster does so before the first one.
        let images = &invocation.images;
        let common = Common { global, target, extra_words: &self.flags, extra: &extra, images, is_dry: self.dry_run };
        let mut specs = Vec::new();
        for release in &project.releases {
            let spec = |words| ReleaseSpec::new(release, words, &common);
            specs.push([spec(&release.flags.install)?, spec(&release.flags.upgrade)?]);
        }
        let mut steps = Vec::new();
        let mut places = HashMap::new();
        for (release, specs) in project.releases.iter().zip(specs) {
            let rule = overruling.unwrap_or(Rule { upgrades: release.upgrade_on_change, source: "upgradeOnChange" });
            let step = Step::prepare(&release.name, specs, rule).context(release.place.to_string())?;
            if let Some(first) = places.insert(step.identity()?, &release.place) {
                bail!("{}: release {:?} is already described at {first}", release.place, release.name);
            }
            steps.push(step);
        }
        for (index, step) in steps.iter().enumerate() {
            let waiting: Vec<_> = steps[index + 1..].iter().map(Step::label).collect();
            step.take(self.dry_run, self.allow_data_loss).with_context(|| step.label()).inspect_err(|_| {
                report::warnings(&waiting.iter().map(|label| format!("{label} was not reached")).collect::<Vec<_>>());
            })?;
        }
        Ok(())
    }

    fn invocation(&self, global: &GlobalFlags, target: &Target) -> Result<Invocation> {
        let mut images = match self.build_artifacts.clone().or_else(|| variable("SKAFFOLD_BUILD_ARTIFACTS")) {
            Some(name) => Images::parse(&name, &local::input(&name)?).map_err(|finding| error(&finding))?,
            None => Images::default(),
        };
        images.add_listed(&variable("SKAFFOLD_IMAGES").unwrap_or_default());
        let variables = env::vars_os().map(|(name, value)| (name.display().to_string(), value.display().to_string()));
        Ok(Invocation {
            profiles: self.profile.iter().filter(|name| !name.is_empty()).cloned().collect(),
            environment: variables.collect(),
            kube_context: global.aimed_at(target.clone()).context().unwrap_or_default(),
            is_context_named: target.context.is_some(),
            images,
            home: env::home_dir(),
            host: chartroom_explain::seeded_host(&host::env()?),
        })
    }
}

fn variable(name: &str) -> Option<String> {
    env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.display().to_string())
}

/// Skaffold loads `skaffold.env` into its own environment, so the file may also set `KUBECONFIG` or Helm's variables.
/// A Rust program cannot safely change its environment, so this starts it again with the missing variables.
fn load_env_file() -> Result<()> {
    let mut missing = skaffold::env_file(&WorkingFolder).map_err(|finding| error(&finding))?;
    missing.retain(|name, _| env::var_os(name).is_none());
    if missing.is_empty() {
        return Ok(());
    }
    let mut again = Command::new(env::current_exe()?);
    again.args(env::args_os().skip(1)).envs(missing);
    #[cfg(unix)]
    let failure = std::os::unix::process::CommandExt::exec(&mut again);
    #[cfg(not(unix))]
    let failure = match again.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(failure) => failure,
    };
    Err(failure).context("cannot set the variables of skaffold.env")
}

/// A finding's message, after the places that led to it.
fn placed(finding: &Finding) -> String {
    finding.at.iter().rev().map(|at| format!("{at}: ")).collect::<String>() + &finding.message
}

fn error(finding: &Finding) -> Error {
    Error::msg(placed(finding))
}

fn rule_of_environment() -> Result<Option<Rule>> {
    let text = env::var_os(RULE_VARIABLE).unwrap_or_default().display().to_string();
    let upgrades = match &*text.trim().to_lowercase() {
        "" => return Ok(None),
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        "auto" => None,
        _ => bail!("{RULE_VARIABLE} is {text:?}; expected true, false or auto"),
    };
    Ok(Some(Rule { upgrades, source: RULE_VARIABLE }))
}
