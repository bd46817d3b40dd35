//! One HelmRelease, as helm-controller reads it.

use chartroom_chart::UserValues;
use chartroom_model::{DeployTool, SetKind, Setting, Strategy};
use chartroom_review::CrdPolicy;
use chartroom_value::{HelmVersion, Value};
use serde_json::json;

use super::objects::{Object, Objects};
use crate::place::Result;
use crate::repository::node::{Node, Typing};
use crate::repository::outside::RemoteChart;
use crate::repository::release::{ChartSource, Layer, Presence, Release, Unread, is_encrypted};
use crate::repository::scan::Scan;
use crate::repository::tree::joined;

const MAX_NAME_LENGTH: usize = 53;
const HASH_DIGITS: usize = 12;

pub(super) fn read(scan: &Scan, objects: &Objects, object: &Object, cluster: &str) -> Release {
    let spec = object.spec();
    let namespace = spec.key("targetNamespace").text_or(object.namespace());
    let mut release = Release::new(DeployTool::Flux, cluster, &name(object), namespace, &object.node.spot);
    let upgrade = spec.key("upgrade");
    release.entry.clone_from(&object.entry);
    release.owners.clone_from(&object.owners);
    release.is_suspended = spec.key("suspend").is_true();
    release.when_removed =
        if object.is_kept || release.is_suspended { Presence::Ignored } else { Presence::Uninstalled };
    release.storage = spec.key("storageNamespace").text_or(object.namespace()).into();
    release.is_tied_to_chart_name = upgrade.key("chartNameChangeStrategy").text() != "InPlaceUpdate";
    release.flags.no_hooks = upgrade.key("disableHooks").is_true();
    release.flags.take_ownership = !upgrade.key("disableTakeOwnership").is_true();
    release.skips_schema = upgrade.key("disableSchemaValidation").is_true();
    if upgrade.key("preserveValues").is_true() {
        release.flags.strategy = Strategy::ReuseValues;
    }
    release.crds = match upgrade.key("crds").text() {
        "Skip" => CrdPolicy::Helm,
        "CreateReplace" => CrdPolicy::Apply,
        _ => CrdPolicy::Create,
    };
    release.post_renderers = spec.key("postRenderers").items().iter().map(Node::json).collect();
    release.common_metadata = spec.key("commonMetadata").json();
    release.completed(|release| {
        depend_on(release, object)?;
        chart(scan, objects, object, release)?;
        values(objects, object, release)
    })
}

fn name(object: &Object) -> String {
    let name = match (object.spec().key("releaseName").text(), object.spec().key("targetNamespace").text()) {
        ("", "") => object.name().to_owned(),
        ("", namespace) => format!("{namespace}-{}", object.name()),
        (name, _) => name.to_owned(),
    };
    match name.get(..MAX_NAME_LENGTH - HASH_DIGITS - 1).filter(|_| name.len() > MAX_NAME_LENGTH) {
        Some(start) => format!("{start}-{}", &chartroom_share::digest(name.as_bytes())[..HASH_DIGITS]),
        None => name,
    }
}

fn depend_on(release: &mut Release, object: &Object) -> Result<()> {
    release.caveats.add(&object.caveats);
    object.error.clone().map_or(Ok(()), Err)
}

fn chart(scan: &Scan, objects: &Objects, object: &Object, release: &mut Release) -> Result<()> {
    let reference = object.spec().key("chartRef");
    if reference.is_null() {
        return templated_chart(scan, objects, object, object.spec().get("chart.spec"), release);
    }
    let kind = reference.key("kind").text();
    if kind == "ExternalArtifact" {
        let checkout = objects.checkout(scan, reference, object);
        release.chart = checkout.map_or_else(ChartSource::Unreachable, |tree| ChartSource::Folder(tree, String::new()));
        return Ok(());
    }
    let Some(source) = objects.referred(reference, object) else {
        let name = reference.key("name").text();
        release.chart = ChartSource::Unreachable(format!("`{kind}/{name}` is not in the repository"));
        return Ok(());
    };
    depend_on(release, source)?;
    if kind == "HelmChart" {
        return templated_chart(scan, objects, source, source.spec(), release);
    }
    let pin = source.spec().key("ref");
    let digest = pin.key("digest").text();
    let range = if digest.is_empty() { pin.key("semver").text() } else { "" };
    let version =
        if range.is_empty() { pin.key("tag").text_or(if digest.is_empty() { "latest" } else { "" }) } else { range };
    let chart = RemoteChart::in_registry(source.spec().key("url").text(), version);
    release.chart = ChartSource::Remote(RemoteChart { digest: digest.into(), ..chart });
    Ok(())
}

/// The chart of a HelmChart's `spec`, which `holder` has.
fn templated_chart(scan: &Scan, objects: &Objects, holder: &Object, spec: &Node, release: &mut Release) -> Result<()> {
    let name = spec.key("chart");
    if name.text().is_empty() {
        return Err(holder.node.spot.error("this names no chart: it needs `chart.spec.chart` or `chartRef`"));
    }
    let reference = spec.key("sourceRef");
    let is_optional = spec.key("ignoreMissingValuesFiles").is_true();
    let files = spec.key("valuesFile").one_or_many().iter().chain(spec.key("valuesFiles").items());
    let files = files.map(|file| Ok((joined("", file.text().trim_start_matches('/'), &file.spot)?, &file.spot)));
    let files = files.collect::<Result<Vec<_>>>()?;
    if reference.key("kind").text() == "HelmRepository" {
        let source = objects.referred(reference, holder);
        source.map_or(Ok(()), |source| depend_on(release, source))?;
        let url = source.map_or("", |source| source.spec().key("url").text());
        release.chart = ChartSource::Remote(RemoteChart::new(url, name.text(), spec.key("version").text()));
        release.defaults = files.into_iter().map(|(path, _)| Layer::InChart { path, is_optional }).collect();
        return Ok(());
    }
    release.chart = match objects.checkout(scan, reference, holder) {
        Err(why) => ChartSource::Unreachable(why),
        Ok(tree) => {
            for (path, spot) in files.iter().filter(|(path, _)| !is_optional || tree.is_file(path)) {
                release.defaults.push(Layer::File(tree.file(path, spot)?));
            }
            release.waits_for_version = spec.key("reconcileStrategy").text() != "Revision";
            ChartSource::Folder(tree, joined("", name.text().trim_start_matches('/'), &name.spot)?)
        }
    };
    Ok(())
}

fn values(objects: &Objects, object: &Object, release: &mut Release) -> Result<()> {
    let own = object.spec().key("values");
    // Flux's result so far, and the layers that beat `values`.
    let mut merged = Node::default();
    let mut above = Vec::new();
    for reference in object.spec().key("valuesFrom").items() {
        let label = format!("{}/{}", reference.key("kind").text(), reference.key("name").text());
        let Some(entry) = entry(objects, object, reference, &label, release)? else { continue };
        let is_secret = reference.key("kind").text() == "Secret";
        let target = reference.key("targetPath").text();
        if target.is_empty() {
            let values = entry.embedded(Typing::Kubernetes)?.into_iter().next();
            let Some(values) = values.map(|values| Node { spot: entry.spot.clone(), ..values }) else { continue };
            let layer = release.layer(&label, values)?;
            if let Layer::Tree(values) = &layer {
                merged.merge(values, false);
                values.each_text(&mut |text| release.caveats.secrets.extend(is_secret.then(|| text.to_owned())));
            }
            release.layers.push(layer);
            continue;
        }
        release.caveats.secrets.extend(is_secret.then(|| entry.text().trim_matches(['"', '\'']).to_owned()));
        // Flux merges `values` in first, and sets the path in place. A map or a list that comes from `values` alone is
        // shared with it, so there the setting survives the last merge.
        let (keys, is_in_list) = keys_of(target);
        let holder = |node: &Node| keys[..keys.len() - 1].iter().fold(node, |node, key| node.key(key)).is_map();
        let is_shared = is_in_list || keys.len() > 1 && holder(own) && !holder(&merged);
        if own.is_map() {
            merged.merge(own, false);
        }
        let value = assigned(&merged, reference, &entry, &keys)?;
        merged.merge(&value, false);
        if is_shared { &mut above } else { &mut release.layers }.push(Layer::Tree(value));
    }
    release.add_values(own.clone())?;
    release.layers.extend(above);
    Ok(())
}

/// The text that one of `valuesFrom` names, if it can be read.
fn entry(
    objects: &Objects,
    object: &Object,
    reference: &Node,
    label: &str,
    release: &mut Release,
) -> Result<Option<Node>> {
    let is_optional = reference.key("optional").is_true();
    let Some(source) = objects.find(reference.key("kind").text(), reference.key("name").text(), object.namespace())
    else {
        let optional = if is_optional { ", if it exists," } else { "" };
        release.caveats.assume(format!("`{label}` is not in the repository, so its values{optional} are not known."));
        return Ok(None);
    };
    depend_on(release, source)?;
    let key = reference.key("valuesKey").text_or("values.yaml");
    match source.data().remove(key) {
        Some(entry) if is_encrypted(entry.text()) => {
            let why = format!("`{label}` is encrypted, so its values are not known.");
            release.caveats.add_unread(Unread { why, trace: entry.text().into() });
            Ok(None)
        }
        None if !is_optional => Err(reference.spot.error(format!("`{label}` has no key `{key}`"))),
        entry => Ok(entry),
    }
}

/// The keys of a `--set` path as far as its first index, and whether it has one.
fn keys_of(path: &str) -> (Vec<String>, bool) {
    let mut keys = Vec::new();
    let mut key = String::new();
    let mut characters = path.chars();
    let is_in_list = loop {
        match characters.next() {
            None => break false,
            Some('[') => break true,
            Some('.') => keys.push(std::mem::take(&mut key)),
            Some('\\') => key.extend(characters.next()),
            Some(other) => key.push(other),
        }
    };
    keys.push(key);
    (keys, is_in_list)
}

/// What a `targetPath` leaves at `keys`, inside maps that have only those keys.
fn assigned(merged: &Node, reference: &Node, entry: &Node, keys: &[String]) -> Result<Node> {
    let text = entry.text();
    let is_quoted = text.len() > 1 && ['"', '\''].iter().any(|&quote| text.starts_with(quote) && text.ends_with(quote));
    let (kind, text) = match is_quoted {
        _ if reference.key("literal").is_true() => (SetKind::Literal, text),
        true => (SetKind::String, text.trim_matches(['"', '\''])),
        false => (SetKind::Typed, text),
    };
    let target = reference.key("targetPath");
    let setting = Setting { kind, text: format!("{}={text}", target.text()) };
    let before = UserValues { values: merged.value().as_map().cloned().unwrap_or_default(), ..UserValues::default() };
    // Helm's own words would quote the value, which may be a secret.
    let refused = |_| target.spot.error(format!("the value for `{}` is not valid in `--set`", target.text()));
    let after = before.merge(&[], &[setting], HelmVersion::V4, &mut |_| Ok(Vec::new())).map_err(refused)?;
    let value = keys.iter().try_fold(Value::Map(after.values), |value, key| value.as_map()?.get(key));
    Ok(Node::of_json(&json!(value), &entry.spot).under(keys.iter().map(String::as_str)))
}
