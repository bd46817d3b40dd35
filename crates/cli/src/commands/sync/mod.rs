//! `chartroom sync`

mod helm;
mod step;

use std::collections::HashMap;
use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use chartroom_skaffold::{Images, Surroundings};
use clap::Args;

use self::step::{Rule, Step};
use crate::flags::GlobalFlags;
use crate::{host, local, report};

const RULE_VARIABLE: &str = "CHARTROOM_UPGRADE_ON_CHANGE";

#[derive(Args)]
#[command(after_help = "CHARTROOM_UPGRADE_ON_CHANGE=true, false or auto overrides every release's upgradeOnChange.")]
pub struct Sync {
    /// Skaffold's file
    #[arg(short, long, value_name = "FILE", default_value = "skaffold.yaml")]
    filename: PathBuf,
    /// Profiles to turn on, or with a - before the name to turn off
    #[arg(short, long, value_name = "PROFILE", value_delimiter = ',', env = "SKAFFOLD_PROFILE")]
    profile: Vec<String>,
    /// The built images, as skaffold build --file-output lists them
    #[arg(short = 'a', long, value_name = "FILE")]
    build_artifacts: Option<String>,
    /// Print each decision, and change nothing in the cluster
    #[arg(long)]
    dry_run: bool,
    /// Flags of chartroom upgrade for every release, such as --wait or --plain-http
    #[arg(last = true, value_name = "FLAG")]
    flags: Vec<String>,
}

impl Sync {
    pub fn run(&self, global: &GlobalFlags) -> Result<()> {
        let (overruling, around) = (rule_of_environment()?, self.surroundings(global)?);
        let project = chartroom_skaffold::read(&self.filename, &around)?;
        report::warnings(&project.warnings);

        // Whatever can fail without a change to the cluster does so before the first one.
        let commands = project.releases.iter().map(|release| helm::Commands::of(release, &self.flags, global));
        let (mut steps, mut places) = (Vec::new(), HashMap::new());
        for (release, commands) in project.releases.iter().zip(commands.collect::<Result<Vec<_>>>()?) {
            let rule = overruling.unwrap_or(Rule { upgrades: release.upgrade_on_change, source: "upgradeOnChange" });
            let step = Step::prepare(release, commands, rule, &around.images).context(release.place.clone())?;
            if let Some(first) = places.insert(step.identity()?, &release.place) {
                bail!("{}: release {:?} is already described at {first}", release.place, release.name);
            }
            steps.push(step);
        }
        for (index, step) in steps.iter().enumerate() {
            let waiting: Vec<_> = steps[index + 1..].iter().map(Step::label).collect();
            step.take(self.dry_run).with_context(|| step.label()).inspect_err(|_| {
                report::warnings(&waiting.iter().map(|label| format!("{label} was not reached")).collect::<Vec<_>>());
            })?;
        }
        Ok(())
    }

    fn surroundings(&self, global: &GlobalFlags) -> Result<Surroundings> {
        let images = self.build_artifacts.as_deref().map(|name| Images::parse(name, &local::input(name)?));
        let variables = env::vars_os().map(|(name, value)| (name.display().to_string(), value.display().to_string()));
        Ok(Surroundings {
            profiles: self.profile.iter().filter(|name| !name.is_empty()).cloned().collect(),
            environment: variables.collect(),
            kube_context: global.context().unwrap_or_default(),
            is_context_named: global.typed().iter().any(|flag| flag.starts_with("--kube-context=")),
            images: images.transpose()?.unwrap_or_default(),
            host: chartroom_explain::seeded_host(&host::env()?),
        })
    }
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
