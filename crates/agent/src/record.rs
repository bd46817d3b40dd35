//! Turns a render into Helm's release record.

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_chart::{Chart, Document, File, Manifest, Render, Resolved, write_document};
use chartroom_kube_model::Merge;
use chartroom_release::{ApplyMethod, Hook, Json, Release, StoredChart, StoredFile};
use chartroom_value::{Origin, yaml};
use jiff::ZonedDateTime;
use serde_json::{Value, json};

use crate::object::{items, text};

/// The parts of a record that come from a render.
pub(crate) fn of_render(chart: &Chart, render: &Render, manifest: &Manifest, subchart_notes: bool) -> Release {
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

pub(crate) fn merge_of(release: &Release) -> Merge {
    if release.is_server_side() { Merge::ServerSide } else { Merge::ClientSide }
}

pub(crate) fn method_of(merge: Merge) -> Option<ApplyMethod> {
    Some(if merge == Merge::ServerSide { ApplyMethod::ServerSide } else { ApplyMethod::ClientSide })
}

/// The local time, as Go writes it.
pub(crate) fn now() -> Option<String> {
    let now = ZonedDateTime::now();
    let moment = now.timestamp();
    Some(if now.offset().is_zero() { moment.to_string() } else { moment.display_with_offset(now.offset()).to_string() })
}

fn as_map(value: Value) -> Json {
    if let Value::Object(map) = value { map } else { Json::new() }
}

pub(crate) fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
