//! From what a command has read to a review that the playground can open.

use std::collections::HashSet;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use chartroom_chart::{Chart, Options, SetKind, SourceKind, UserValues};
use chartroom_kube_model::Merge;
use chartroom_model::Strategy;
use chartroom_protocol::{Files, Inputs, MergeChoice, Past, Settings, Shared, UpgradeFlags, ValuesFile};
use chartroom_release::{ApplyMethod, Info, Release, SECRET_TYPE, Status};
use chartroom_review::input::History;
use chartroom_template::Capabilities;
use chartroom_value::HelmVersion;
use serde_json::{Value, json};

use crate::job::Job;
use crate::local;

/// The upgrade from `past` to the job's chart and values.
pub fn upgrade(job: &Job, past: Past, strategy: Strategy, settings: &chartroom_review::Settings) -> Result<Shared> {
    let merge = match settings.merge {
        _ if settings.flags.force_conflicts => MergeChoice::ForceConflicts,
        None => MergeChoice::Auto,
        Some(Merge::ClientSide) => MergeChoice::ClientSide,
        Some(Merge::ServerSide) => MergeChoice::ServerSide,
    };
    let (values, set) = values(&job.user)?;
    Ok(Shared {
        files: files(&job.chart),
        inputs: Inputs { values, set, settings: typed(&settings.options, job.chart.helm()) },
        reviewing: past.installed != Default::default(),
        past: past.into(),
        flags: UpgradeFlags { strategy, merge },
        ..Shared::default()
    })
}

pub fn files(chart: &Chart) -> Rc<Files> {
    Rc::new(chart.files().iter().map(|file| (file.path.clone(), file.data.to_vec().into())).collect())
}

fn typed(options: &Options, helm: HelmVersion) -> Settings {
    let (usual, own) = (Capabilities::offline(helm), &options.capabilities);
    let added = own.api_versions.iter().filter(|api| !usual.api_versions.contains(api));
    Settings {
        release_name: options.release.name.clone(),
        namespace: options.release.namespace.clone(),
        kube_version: if own.kube_version == usual.kube_version { "" } else { own.kube_version.as_str() }.into(),
        api_versions: added.map(String::as_str).collect::<Vec<_>>().join(","),
        helm_version: if helm == HelmVersion::V3 { "3" } else { "" }.into(),
        ..Settings::default()
    }
}

/// The values files, and the `--set*` flags as typed in a shell.
pub fn values(user: &UserValues) -> Result<(Vec<ValuesFile>, String)> {
    let (mut files, mut words, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
    for source in user.sources.all() {
        let text = str::from_utf8(&source.text).ok().with_context(|| format!("{} is not UTF-8 text", source.name))?;
        match source.kind {
            SourceKind::Set(SetKind::File) => {
                for pair in text.split(',') {
                    words.extend([SetKind::Json.flag().into(), with_contents(pair)?]);
                }
            }
            SourceKind::Set(kind) => words.extend([kind.flag(), text].map(str::to_owned)),
            SourceKind::File | SourceKind::Chart => {
                let mut name =
                    if source.name.contains("://") { local::file_name(&source.name) } else { &source.name }.to_owned();
                while !taken.insert(name.clone()) {
                    name.push('\'');
                }
                files.push(ValuesFile { name, text: text.to_owned().into() });
            }
        }
    }
    Ok((files, shell_words::join(words)))
}

/// The reader does not have the file that `--set-file` names.
fn with_contents(pair: &str) -> Result<String> {
    let (key, file) = pair.split_once('=').with_context(|| format!("--set-file {pair} names no file"))?;
    ensure!(file != "-", "--set-file {pair} cannot be read twice; name a file");
    let text = String::from_utf8(local::input(file)?).ok().with_context(|| format!("{file} is not UTF-8 text"))?;
    Ok(format!("{key}={}", json!(text)))
}

/// Helm's own Secrets are left out: they hold every earlier revision's values.
pub fn objects(live: &[Value]) -> Rc<String> {
    let others = live.iter().filter(|object| object["type"] != SECRET_TYPE);
    others.map(|object| format!("---\n{object:#}\n")).collect::<String>().into()
}

/// The Secret of the deployed revision, and of a later one just what bears on the upgrade.
pub fn release(history: &History) -> Result<Rc<String>> {
    let History { deployed, latest_revision, latest_merge, is_pending } = history;
    let latest = Release {
        name: deployed.name.clone(),
        namespace: deployed.namespace.clone(),
        version: *latest_revision,
        apply_method: (*latest_merge == Merge::ServerSide).then_some(ApplyMethod::ServerSide),
        info: Info { status: if *is_pending { Status::PendingUpgrade } else { Status::Failed }, ..Info::default() },
        ..Release::default()
    };
    let secret = |release: &Release| {
        let name = format!("sh.helm.release.v1.{}.v{}", release.name, release.version);
        let secret = json!({
            "apiVersion": "v1", "kind": "Secret", "type": SECRET_TYPE,
            "metadata": {"name": name, "namespace": release.namespace},
            "data": {"release": chartroom_release::encode(release)?},
        });
        Ok(format!("---\n{secret:#}\n"))
    };
    let releases = [deployed].into_iter().chain((latest.version > deployed.version).then_some(&latest));
    Ok(releases.map(secret).collect::<Result<String>>()?.into())
}
