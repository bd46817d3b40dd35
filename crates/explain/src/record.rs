//! Turns a render into Helm's release record, and tells whether that fits in a Secret.

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_chart::{Chart, Document, File, Manifest, Render, Resolved, write_document};
use chartroom_kube_model::json::{items, text};
use chartroom_model::{At, Finding, FindingKind, Severity, SourceKind};
use chartroom_release::{Hook, Json, MAX_STORED_BYTES, Release, StoredChart, StoredFile, clearly_fits, stored_size};
use chartroom_value::{Origin, yaml};
use serde_json::{Value, json};

use crate::Explainer;

/// Helm's compressor and ours differ by less than this share of the size.
const SIZE_DOUBT: f64 = 0.02;

impl Explainer<'_> {
    /// Says so if the release's record is too large for its Secret, or nearly so.
    pub fn oversized_record(&self) -> Option<Finding> {
        let manifest = self.render.manifest.as_ref().ok()?;
        let files = || self.chart.files().iter().filter(|file| !file.path.starts_with("charts/"));
        let outputs = || self.render.outputs.iter().map(|output| &output.text[..]);
        let values = self.render.sources.all().iter().map(|source| &*source.text);
        let size: usize = files().map(|file| &*file.data).chain(values).chain(outputs()).map(<[u8]>::len).sum();
        // Even what does not compress only grows by a third, and a little, on its way into the Secret.
        if size * 7 / 5 < MAX_STORED_BYTES {
            return None;
        }
        let values = serde_json::to_vec(&(self.render.resolved.as_ref()?.defaults(), &self.render.user_values)).ok()?;
        let encoded: Vec<_> = files().filter(|file| file.path != "values.yaml").map(|file| &*file.data).collect();
        let names = files().map(|file| file.path.as_bytes());
        if clearly_fits(&encoded, &outputs().chain(names).chain([&*values]).collect::<Vec<_>>()) {
            return None;
        }
        let stored = stored_size(&release_record(self.chart, self.render, manifest, false))?;
        let share = stored as f64 / MAX_STORED_BYTES as f64;
        let (severity, outcome) = match share {
            _ if share > 1.0 + SIZE_DOUBT => (Severity::Error, "cannot"),
            _ if share > 1.0 - SIZE_DOUBT => (Severity::Warning, "may fail to"),
            _ => return None,
        };
        let largest = files().max_by_key(|file| file.data.len())?;
        let message = format!(
            "Helm {outcome} store the release: its record packs to {} KiB, and a Secret holds 1024 KiB. The chart's \
             largest file is `{}`, and `.helmignore` leaves files out",
            stored >> 10,
            largest.path
        );
        Some(Finding::new(FindingKind::InvalidManifest, severity, message).at([At::line(
            SourceKind::Chart,
            &*largest.path,
            1,
        )]))
    }
}

/// The parts of a record that come from a render.
pub fn release_record(chart: &Chart, render: &Render, manifest: &Manifest, subchart_notes: bool) -> Release {
    let mut release = Release {
        chart: render.resolved.as_ref().map(|resolved| stored_chart(chart, resolved)).unwrap_or_default(),
        config: as_map(json!(render.user_values)),
        hooks: manifest.hooks.iter().filter_map(hook).collect(),
        ..Release::default()
    };
    let mut documents = Vec::new();
    manifest.resources.iter().for_each(|document| write_document(&mut documents, &document.template, document.text()));
    release.manifest = lossy(&documents);
    let of_subcharts =
        render.outputs.iter().filter(|it| subchart_notes && it.is_notes() && it.file != "templates/NOTES.txt");
    let notes: Vec<_> = manifest.notes.iter().chain(of_subcharts).map(|output| lossy(&output.text)).collect();
    release.info.notes = notes.join("\n");
    release
}

fn hook(document: &Document) -> Option<Hook> {
    let hook = document.hook.as_ref()?;
    Some(Hook {
        name: document.head.name.clone(),
        kind: document.head.kind.clone(),
        path: document.template.clone(),
        manifest: lossy(document.text()),
        events: hook.events.iter().map(|event| event.name().into()).collect(),
        weight: hook.weight,
        delete_policies: hook.delete_policies.clone(),
        output_log_policies: hook.output_log_policies.clone(),
        ..Hook::default()
    })
}

fn stored_chart(chart: &Chart, resolved: &Resolved) -> StoredChart {
    let named = |name: &str| chart.files().iter().find(|file| file.path == name);
    let stored = |file: &File| StoredFile {
        name: file.path.clone(),
        data: BASE64_STANDARD.encode(&*file.data),
        unknown: Json::new(),
    };
    StoredChart {
        metadata: as_map(json!(resolved.stored_metadata())),
        lock: named("Chart.lock").or(named("requirements.lock")).and_then(lock).unwrap_or_default(),
        templates: resolved.templates().iter().map(stored).collect(),
        values: as_map(json!(resolved.defaults())),
        schema: named("values.schema.json").map(|file| stored(file).data),
        files: resolved.other_files().iter().map(stored).collect(),
        unknown: Json::new(),
    }
}

/// Helm cannot read a record in which a field has another type than in Go, as `version: 1.0` would.
fn lock(file: &File) -> Option<Value> {
    let lock = json!(yaml::parse_map(&file.data, Origin::NONE).ok()?);
    let as_text = |value: &Value| if value.is_number() { value.to_string() } else { text(value).to_owned() };
    let dependency = |it: &Value| {
        Json::from_iter(["name", "version", "repository"].map(|key| (key.into(), as_text(&it[key]).into())))
    };
    let dependencies: Vec<_> = items(&lock["dependencies"]).iter().map(dependency).collect();
    let generated = lock["generated"].as_str().unwrap_or("0001-01-01T00:00:00Z");
    Some(json!({"generated": generated, "digest": as_text(&lock["digest"]), "dependencies": dependencies}))
}

fn as_map(value: Value) -> Json {
    if let Value::Object(map) = value { map } else { Json::new() }
}

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
