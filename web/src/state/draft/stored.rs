//! The fields of a draft. A new one needs a default, and none may change its name or meaning.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_model::{Discussion, DryRunAnswer, Environments, Files, Strategy};
use chartroom_protocol::Source;
use serde::{Deserialize, Serialize};

use crate::form;
use crate::state::{upgrade, workspace};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Workspace {
    files: Arc<Files>,
    inputs: Inputs,
    shown_file: String,
    shown_values: String,
    upgrade: Upgrade,
    reviewing: bool,
    followed: Option<Followed>,
    discussion: Rc<Discussion>,
    left_out: u32,
    addresses: Vec<String>,
    // Version 1 has none of the rest. It did not tell an example's values from the user's, so all count as theirs.
    example: Option<Inputs>,
    chart_clashes: Vec<String>,
    values_clashes: Vec<String>,
    unsent: Vec<(String, String)>,
    missing: Vec<(String, String)>,
    withheld: Vec<(String, String)>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Inputs {
    values: Vec<ValuesFile>,
    set: String,
    settings: Settings,
    environments: Environments,
}

#[derive(Serialize, Deserialize)]
struct ValuesFile {
    name: String,
    text: Arc<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    release_name: String,
    namespace: String,
    kube_version: String,
    api_versions: String,
    helm_version: String,
    skip_schema_validation: bool,
    crds: String,
    limits: Limits,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Limits {
    steps: String,
    bytes: String,
    calls: String,
    seconds: String,
}

#[derive(Serialize, Deserialize)]
struct Followed {
    name: String,
    files: Arc<Files>,
    inputs: Inputs,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Upgrade {
    past: Past,
    flags: Flags,
    is_example: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Past {
    charts: Vec<Arc<Files>>,
    installed: Installed,
    steps: Vec<Step>,
    live: Arc<String>,
    live_after: usize,
    dry_run: Vec<DryRunAnswer>,
    deployer: Arc<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Installed {
    chart: Option<usize>,
    values: Vec<ValuesFile>,
    set: String,
    release: Arc<String>,
    manifest: Arc<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Step {
    Upgrade { chart: usize, values: Vec<ValuesFile>, set: String, flags: Flags },
    RollBack(u32),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Flags {
    strategy: String,
    merge: String,
    force_replace: bool,
    take_ownership: bool,
    no_hooks: bool,
}

const STRATEGIES: [(Strategy, &str); 4] = [
    (Strategy::Default, "default"),
    (Strategy::ReuseValues, "reuse-values"),
    (Strategy::ResetValues, "reset-values"),
    (Strategy::ResetThenReuseValues, "reset-then-reuse-values"),
];

const MERGES: [(form::MergeChoice, &str); 4] = [
    (form::MergeChoice::Auto, "auto"),
    (form::MergeChoice::ClientSide, "client-side"),
    (form::MergeChoice::ServerSide, "server-side"),
    (form::MergeChoice::ForceConflicts, "force-conflicts"),
];

impl From<form::UpgradeFlags> for Flags {
    fn from(
        form::UpgradeFlags { strategy, merge, force_replace, take_ownership, no_hooks }: form::UpgradeFlags,
    ) -> Self {
        let (_, strategy) = STRATEGIES.into_iter().find(|(it, _)| *it == strategy).unwrap_or(STRATEGIES[0]);
        let (_, merge) = MERGES.into_iter().find(|(it, _)| *it == merge).unwrap_or(MERGES[0]);
        Self { strategy: strategy.into(), merge: merge.into(), force_replace, take_ownership, no_hooks }
    }
}

impl From<Flags> for form::UpgradeFlags {
    fn from(Flags { strategy, merge, force_replace, take_ownership, no_hooks }: Flags) -> Self {
        let (strategy, _) = STRATEGIES.into_iter().find(|(_, name)| *name == strategy).unwrap_or(STRATEGIES[0]);
        let (merge, _) = MERGES.into_iter().find(|(_, name)| *name == merge).unwrap_or(MERGES[0]);
        Self { strategy, merge, force_replace, take_ownership, no_hooks }
    }
}

fn each<A, B: From<A>>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

/// Converts both ways between a stored type and one of the page's that has the same fields today. Each field is named,
/// so a change to the page's type does not compile until its stored form is decided.
macro_rules! alike {
    ($stored:ident, $own:ident: $($field:ident),* $(; lists $($list:ident),*)?) => {
        impl From<form::$own> for $stored {
            fn from(form::$own { $($field,)* $($($list,)*)? }: form::$own) -> Self {
                Self { $($field: $field.into(),)* $($($list: each($list),)*)? }
            }
        }

        impl From<$stored> for form::$own {
            fn from($stored { $($field,)* $($($list,)*)? }: $stored) -> Self {
                Self { $($field: $field.into(),)* $($($list: each($list),)*)? }
            }
        }
    };
}

alike!(Inputs, Inputs: set, settings, environments; lists values);
alike!(ValuesFile, ValuesFile: name, text);
alike!(Settings, Settings: release_name, namespace, kube_version, api_versions, helm_version, skip_schema_validation, crds, limits);
alike!(Past, Past: charts, installed, live, live_after, dry_run, deployer; lists steps);
alike!(Installed, Installed: chart, set, release, manifest; lists values);

impl From<Box<form::TypedLimits>> for Limits {
    fn from(limits: Box<form::TypedLimits>) -> Self {
        let form::TypedLimits { steps, bytes, calls, seconds } = *limits;
        Self { steps, bytes, calls, seconds }
    }
}

impl From<Limits> for Box<form::TypedLimits> {
    fn from(Limits { steps, bytes, calls, seconds }: Limits) -> Self {
        Self::new(form::TypedLimits { steps, bytes, calls, seconds })
    }
}

impl From<form::Step> for Step {
    fn from(step: form::Step) -> Self {
        match step {
            form::Step::Upgrade { chart, values, set, flags } => {
                Self::Upgrade { chart, values: each(values), set, flags: flags.into() }
            }
            form::Step::RollBack(number) => Self::RollBack(number),
        }
    }
}

impl From<Step> for form::Step {
    fn from(step: Step) -> Self {
        match step {
            Step::Upgrade { chart, values, set, flags } => {
                Self::Upgrade { chart, values: each(values), set, flags: flags.into() }
            }
            Step::RollBack(number) => Self::RollBack(number),
        }
    }
}

impl From<upgrade::Upgrade> for Upgrade {
    fn from(upgrade::Upgrade { past, flags, is_example }: upgrade::Upgrade) -> Self {
        Self { past: Rc::unwrap_or_clone(past).into(), flags: flags.into(), is_example }
    }
}

impl From<Upgrade> for upgrade::Upgrade {
    fn from(Upgrade { past, flags, is_example }: Upgrade) -> Self {
        Self { past: Rc::new(past.into()), flags: flags.into(), is_example }
    }
}

impl From<workspace::Workspace> for Workspace {
    fn from(work: workspace::Workspace) -> Self {
        let followed = work.followed.map(Rc::unwrap_or_clone);
        let mut stored = Self {
            files: work.files,
            inputs: work.inputs.into(),
            shown_file: work.shown_file,
            shown_values: work.shown_values,
            upgrade: work.upgrade.into(),
            reviewing: work.reviewing,
            followed: followed.map(|it| Followed { name: it.name, files: it.files, inputs: it.inputs.into() }),
            discussion: work.discussion,
            left_out: work.left_out,
            addresses: work.addresses,
            example: work.example.map(|inputs| Rc::unwrap_or_clone(inputs).into()),
            chart_clashes: Vec::new(),
            values_clashes: Vec::new(),
            unsent: work.unsent,
            missing: work.missing,
            withheld: work.withheld,
        };
        for clash in work.clashes {
            match clash {
                Source::Chart(path) => stored.chart_clashes.push(path),
                Source::Values(name) => stored.values_clashes.push(name),
                Source::Set | Source::Past(_) => {}
            }
        }
        stored
    }
}

impl From<Workspace> for workspace::Workspace {
    fn from(stored: Workspace) -> Self {
        let served = |Followed { name, files, inputs }| {
            Rc::new(form::Served { name, files, inputs: inputs.into(), ..form::Served::default() })
        };
        let chart_clashes = stored.chart_clashes.into_iter().map(Source::Chart);
        Self {
            files: stored.files,
            inputs: stored.inputs.into(),
            shown_file: stored.shown_file,
            shown_values: stored.shown_values,
            example: stored.example.map(|inputs| Rc::new(inputs.into())),
            upgrade: stored.upgrade.into(),
            reviewing: stored.reviewing,
            followed: stored.followed.map(served),
            clashes: chart_clashes.chain(stored.values_clashes.into_iter().map(Source::Values)).collect(),
            discussion: stored.discussion,
            left_out: stored.left_out,
            addresses: stored.addresses,
            unsent: stored.unsent,
            missing: stored.missing,
            withheld: stored.withheld,
        }
    }
}
