//! The flags of `helm template` that are about clusters. Scripts pass them, so those that cannot
//! change the output are accepted, and the others are refused by name.

use anyhow::{Result, bail};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

const IDLE_SWITCHES: &str = "atomic create-namespace disable-openapi-validation force force-conflicts force-replace \
    hide-notes kube-insecure-skip-tls-verify render-subchart-notes replace rollback-on-failure server-side skip-crds \
    take-ownership wait wait-for-jobs";
const IDLE_OPTIONS: &str = "burst-limit color colour description keyring kube-apiserver kube-as-group kube-as-user \
    kube-ca-file kube-tls-server-name kube-token post-renderer-args qps timeout";
const REFUSED_SWITCHES: &str = "enable-dns validate verify";
const REFUSED_OPTIONS: &str = "post-renderer";
const DRY_RUN: &str = "dry-run";

pub struct OfflineFlags {
    refused: Option<String>,
}

impl OfflineFlags {
    pub fn check(&self) -> Result<()> {
        match &self.refused {
            Some(flag) => bail!("chartroom does not support Helm's flag --{flag}"),
            None => Ok(()),
        }
    }
}

impl Args for OfflineFlags {
    fn augment_args(command: Command) -> Command {
        let option = |name: &'static str| Arg::new(name).long(name).action(ArgAction::Set).hide(true);
        let switch = |name| option(name).num_args(0..=1).require_equals(true).default_missing_value("true");
        command
            .args([IDLE_SWITCHES, REFUSED_SWITCHES, DRY_RUN].iter().flat_map(|all| all.split(' ')).map(switch))
            .args([IDLE_OPTIONS, REFUSED_OPTIONS].iter().flat_map(|all| all.split(' ')).map(option))
            .arg(option("labels").short('l'))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for OfflineFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let value = |name| matches.get_one::<String>(name).map(String::as_str);
        let is_on = |name| value(name).is_some_and(|value| !matches!(value, "" | "false"));
        let refused = REFUSED_SWITCHES.split(' ').chain(REFUSED_OPTIONS.split(' ')).find(|name| is_on(name));
        let dry_run = value(DRY_RUN).filter(|mode| !matches!(*mode, "client" | "true"));
        let refused = refused.map(String::from).or(dry_run.map(|mode| format!("{DRY_RUN}={mode}")));
        Ok(Self { refused })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
