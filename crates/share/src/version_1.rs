//! Reads version 1, which stored the page's fields as they were typed.

use std::sync::Arc;

use chartroom_model::{Setting, Strategy};
use serde::Deserialize;

use crate::chart::Chart;
use crate::discussion::Discussion;
use crate::{Document, VERSION, stored};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Review {
    discussion: Discussion,
    left_out: u32,
    reviewing: bool,
    inputs: Inputs,
    chart: Chart,
    upgrade: Upgrade,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Inputs {
    values: Vec<stored::ValuesFile>,
    set: String,
    settings: Settings,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    release_name: String,
    namespace: String,
    kube_version: String,
    api_versions: String,
    helm_version: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Upgrade {
    flags: Flags,
    installed: Installed,
    steps: Vec<Step>,
    live: Arc<String>,
    live_after: usize,
    charts: Vec<Chart>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Installed {
    chart: Option<usize>,
    values: Vec<stored::ValuesFile>,
    set: String,
    release: Arc<String>,
    manifest: Arc<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Step {
    Upgrade { chart: usize, values: Vec<stored::ValuesFile>, set: String, flags: Flags },
    RollBack(u32),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Flags {
    strategy: Strategy,
    merge: Merge,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Merge {
    #[default]
    Auto,
    ClientSide,
    ServerSide,
    ForceConflicts,
}

pub(crate) fn read(json: &[u8]) -> serde_json::Result<Document> {
    let Review { discussion, left_out, reviewing, inputs, chart, upgrade } = serde_json::from_slice(json)?;
    let Upgrade { installed, live, live_after, charts, .. } = upgrade;
    let installed = stored::Installed {
        deployer: None,
        chart: installed.chart,
        values: values(installed.values, &installed.set),
        release: installed.release,
        manifest: installed.manifest,
        steps: upgrade.steps.into_iter().map(step).collect(),
        live,
        live_after,
        dry_run: Vec::new(),
        charts,
    };
    Ok(Document {
        chartroom_review: VERSION,
        discussion,
        left_out,
        reviewing,
        values: values(inputs.values, &inputs.set),
        options: options(&inputs.settings),
        flags: flags(upgrade.flags),
        chart,
        installed,
        ..Document::default()
    })
}

fn values(files: Vec<stored::ValuesFile>, set: &str) -> stored::Values {
    let settings = Setting::from_unfinished_command_line(set).iter().map(stored::Setting::from).collect();
    stored::Values { files, settings }
}

fn options(typed: &Settings) -> stored::Options {
    let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    stored::Options {
        helm_3: typed.helm_version == "3",
        release_name: given(&typed.release_name),
        namespace: given(&typed.namespace),
        kube_version: given(&typed.kube_version),
        api_versions: typed.api_versions.split([',', ' ']).filter_map(given).collect(),
        crds: String::new(),
        skip_schema_validation: false,
    }
}

fn flags(Flags { strategy, merge }: Flags) -> stored::Flags {
    stored::Flags {
        strategy,
        server_side: (merge != Merge::Auto).then_some(merge != Merge::ClientSide),
        force_conflicts: merge == Merge::ForceConflicts,
        ..stored::Flags::default()
    }
}

fn step(step: Step) -> stored::Step {
    match step {
        Step::Upgrade { chart, values: files, set, flags: typed } => {
            stored::Step::Upgrade { chart, values: values(files, &set), flags: flags(typed) }
        }
        Step::RollBack(revision) => stored::Step::RollBack(revision),
    }
}
