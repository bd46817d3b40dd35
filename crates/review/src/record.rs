//! The parts of a stored revision that a review needs.

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_chart::{Chart, File, Manifest, Render, SizeLimits, Sources, write_document};
use chartroom_kube_model::Merge;
use chartroom_model::ChartName;
use chartroom_release::{Json, Release};
use chartroom_value::{HelmVersion, Map, Origin, Value, yaml};
use serde_json::json;

use crate::strategy::StoredValues;

/// What a record holds in another form, or not at all.
const NOT_AS_FILES: [&str; 6] =
    ["Chart.yaml", "Chart.lock", "values.yaml", "values.schema.json", "requirements.yaml", "requirements.lock"];

/// A stored revision.
#[derive(Clone, Debug)]
pub struct Record {
    /// Its number.
    pub revision: u32,
    /// Its chart.
    pub chart: ChartName,
    /// Its values.
    pub values: StoredValues,
    /// Its documents, each under a `# Source:` line.
    pub manifest: String,
    /// Its hooks, likewise.
    pub hooks: String,
    /// Its rendered `NOTES.txt`.
    pub notes: String,
    /// How it was applied.
    pub merge: Option<Merge>,
    /// The top chart's `Chart.yaml`, templates and other files.
    files: Vec<File>,
}

impl From<&Release> for Record {
    fn from(release: &Release) -> Self {
        let chart = &release.chart;
        let map = |json: &Json| json.iter().map(|(key, value)| (key.as_str(), Value::from(value))).collect::<Map>();
        let stored = chart.templates.iter().chain(&chart.files).filter_map(|file| {
            Some(File { path: file.name.clone(), data: BASE64_STANDARD.decode(&file.data).ok()?.into() })
        });
        let metadata = File { path: "Chart.yaml".into(), data: json!(chart.metadata).to_string().into() };
        let [name, version, app_version] = ["name", "version", "appVersion"].map(|name| chart.field(name).to_owned());
        Self {
            revision: release.version,
            chart: ChartName { name, version, app_version },
            values: StoredValues {
                user: map(&release.config),
                defaults: map(&chart.values),
                sources: Sources::default(),
            },
            manifest: release.manifest.clone(),
            hooks: joined(release.hooks.iter().map(|hook| (&*hook.path, hook.manifest.as_bytes()))),
            notes: release.info.notes.clone(),
            merge: Some(if release.is_server_side() { Merge::ServerSide } else { Merge::ClientSide }),
            files: stored.chain([metadata]).collect(),
        }
    }
}

impl Record {
    /// What Helm would store of a render that gave `manifest`.
    pub(crate) fn of(chart: &Chart, render: &Render, manifest: &Manifest, revision: u32) -> Self {
        let [resources, hooks] = [&manifest.resources, &manifest.hooks]
            .map(|documents| joined(documents.iter().map(|document| (&*document.template, document.text()))));
        Self {
            revision,
            chart: name_of(chart),
            values: StoredValues::of(render),
            manifest: resources,
            hooks,
            notes: notes_of(manifest),
            merge: None,
            files: chart.files().to_vec(),
        }
    }

    /// The chart, if the record holds all that was rendered. Its defaults are left to the render's options.
    pub(crate) fn rebuild(&self, helm: HelmVersion) -> Option<Chart> {
        let is_subcharts = |line: &str| line.starts_with("# Source: ") && line.split('/').nth(1) == Some("charts");
        if self.manifest.lines().chain(self.hooks.lines()).any(is_subcharts) {
            return None;
        }
        // These name dependencies that were switched off, and that are not in the record.
        let files = self.files.iter().filter(|file| !file.path.starts_with("requirements."));
        Chart::load(files.cloned().collect(), helm, SizeLimits::default()).ok()
    }

    /// Whether `chart` has the same name, versions, templates and files. Subcharts cannot be compared.
    pub(crate) fn has_chart(&self, chart: &Chart) -> bool {
        self.chart == name_of(chart) && comparable(&self.files) == comparable(chart.files())
    }

    /// The files under the top chart's `crds/`.
    pub(crate) fn crd_files(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|file| file.path.starts_with("crds/"))
    }
}

/// Whether two charts are one, even if one is packaged: that reorders the files and rewrites each `Chart.yaml`.
pub(crate) fn are_alike(first: &Chart, second: &Chart) -> bool {
    let [ours, theirs] = [first, second].map(|chart| {
        let mut files: Vec<_> = chart.files().iter().collect();
        files.sort_by_key(|file| &file.path);
        files
    });
    let data = |file: &File| {
        let is_rewritten = file.path.ends_with("Chart.yaml") || file.path.ends_with("Chart.lock");
        is_rewritten.then(|| Some(json!(yaml::parse_loose(&file.data, Origin::NONE).ok()?))).flatten()
    };
    let is_same =
        |(a, b): (&&File, &&File)| a == b || a.path == b.path && data(a).is_some_and(|it| Some(it) == data(b));
    ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_same)
}

fn comparable(files: &[File]) -> Vec<&File> {
    let is_stored = |file: &&File| !file.path.starts_with("charts/") && !NOT_AS_FILES.contains(&&*file.path);
    let mut files: Vec<_> = files.iter().filter(is_stored).collect();
    files.sort_by_key(|file| &file.path);
    files
}

fn joined<'a>(documents: impl Iterator<Item = (&'a str, &'a [u8])>) -> String {
    let mut text = Vec::new();
    documents.for_each(|(source, document)| write_document(&mut text, source, document));
    String::from_utf8_lossy(&text).into_owned()
}

pub(crate) fn name_of(chart: &Chart) -> ChartName {
    let metadata = chart.metadata();
    ChartName {
        name: metadata.name.clone(),
        version: metadata.version.clone(),
        app_version: metadata.app_version.clone(),
    }
}

pub(crate) fn notes_of(manifest: &Manifest) -> String {
    manifest.notes.as_ref().map(|notes| String::from_utf8_lossy(&notes.text).into_owned()).unwrap_or_default()
}
