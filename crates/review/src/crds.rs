//! Summaries of CustomResourceDefinitions, which are too long to read as diffs.

use std::collections::BTreeSet;

use chartroom_model::words::{count, names};
use chartroom_model::{Action, CrdChange};
use serde_json::Value;

use crate::change::ObjectChange;
use crate::deployer::CrdPolicy;
use crate::fold::is_folded;
use crate::object::{CRD, Object, entries, items, text};
use crate::predict::Predicted;
use crate::request::Failure;
use crate::sides::{InstalledSide, ManifestSource, NewObjects};

/// The CRDs that differ, in the templates and then in `crds/`.
pub(crate) fn changes(
    installed: &InstalledSide,
    predicted: &Predicted,
    policy: CrdPolicy,
) -> Result<Vec<CrdChange>, Failure> {
    let changing = predicted.changes.iter().filter(|it| it.kind() == CRD && it.prediction.action != Action::None);
    let is_relabelled = |crd: &&ObjectChange| {
        let changes = &crd.prediction.changes;
        crd.prediction.action == Action::Update && !changes.is_empty() && changes.iter().all(is_folded)
    };
    let mut changes = changing.filter(|crd| !is_relabelled(crd)).map(templated).collect::<Result<Vec<_>, _>>()?;
    changes.extend(untemplated(installed, predicted.new, policy)?);
    Ok(changes)
}

fn templated(crd: &ObjectChange) -> Result<CrdChange, Failure> {
    let consequence = match crd.prediction.action {
        Action::Delete => "It is a template, so Helm deletes it, and with it every object of its kind.",
        Action::Keep => "Its `helm.sh/resource-policy` keeps it in the cluster.",
        _ => "It is a template, so Helm applies this.",
    };
    summarise(&crd.identity().name, [crd.old, crd.new], crd.prediction.action != Action::Keep, consequence)
}

fn untemplated(installed: &InstalledSide, new: &NewObjects, policy: CrdPolicy) -> Result<Vec<CrdChange>, Failure> {
    let is_same = installed.crds.iter().map(|file| &file.data).eq(new.manifest.crds.iter().map(|file| &file.data));
    if is_same || installed.source == ManifestSource::StoredAlone {
        return Ok(Vec::new());
    }
    let before = Object::in_files(&installed.crds);
    let is_install = installed.chart.is_none();
    let outcome = |is_new| match policy {
        CrdPolicy::Skip => (false, "It is in `crds/`, which this release skips: apply it yourself."),
        _ if is_install => (true, "It is in `crds/`, so Helm installs it first."),
        CrdPolicy::Apply => (true, "It is in `crds/`, which this release applies."),
        CrdPolicy::Create if is_new => (true, "It is in `crds/`, so Flux creates it."),
        CrdPolicy::Create => (false, "It is in `crds/`, which Flux updates only with `upgrade.crds: CreateReplace`."),
        CrdPolicy::Helm => (false, "It is in `crds/`, which an upgrade skips: apply it yourself."),
    };
    let mut changes = Vec::new();
    let knows_subcharts = is_install || installed.unused.is_some();
    for crd in new.crds.iter().filter(|crd| knows_subcharts || !crd.template.contains("/charts/")) {
        let earlier = before.iter().find(|it| it.head.name == crd.head.name);
        if earlier.map_or(Ok(true), |it| Ok::<_, Failure>(!it.reads_like(crd) && it.json()? != crd.json()?))? {
            let (applied, consequence) = outcome(earlier.is_none());
            let change = summarise(&crd.head.name, [earlier, Some(crd)], applied, consequence)?;
            changes.push(CrdChange { skipped: !applied, ..change });
        }
    }
    for crd in before.iter().filter(|crd| !new.crds.iter().any(|it| it.head.name == crd.head.name)) {
        let consequence = "It was in `crds/`, so Helm leaves it in the cluster.";
        changes.push(summarise(&crd.head.name, [Some(crd), None], false, consequence)?);
    }
    Ok(changes)
}

fn summarise(name: &str, sides: [Option<&Object>; 2], applied: bool, consequence: &str) -> Result<CrdChange, Failure> {
    let mut added_fields = Vec::new();
    let mut removed_fields = Vec::new();
    let what = match sides {
        [None, _] => "It is new".to_owned(),
        [_, None] => "It leaves the chart".to_owned(),
        [Some(old), Some(new)] => {
            let old = old.json()?;
            let new = new.json()?;
            let mut parts = version_changes(old, new);
            for version in items(&new["spec"]["versions"]) {
                if let Some(earlier) = items(&old["spec"]["versions"]).iter().find(|it| it["name"] == version["name"]) {
                    let [before, after] = [earlier, version].map(|it| &it["schema"]["openAPIV3Schema"]);
                    let prefix = format!("{} ", text(&version["name"]));
                    fields_beyond(after, before, &prefix, &mut added_fields);
                    fields_beyond(before, after, &prefix, &mut removed_fields);
                }
            }
            for (verb, fields) in [("gains", &added_fields), ("loses", &removed_fields)] {
                parts.extend((!fields.is_empty()).then(|| format!("{verb} {}", count(fields.len(), "field"))));
            }
            match parts.is_empty() {
                true if old["spec"] == new["spec"] => "Only its metadata changes".to_owned(),
                true => "It keeps its versions and fields, but their details change".to_owned(),
                false => format!("It {}", parts.join(", and ")),
            }
        }
    };
    Ok(CrdChange {
        name: name.into(),
        applied,
        skipped: false,
        summary: format!("{what}. {consequence}"),
        added_fields,
        removed_fields,
    })
}

fn version_changes(old: &Value, new: &Value) -> Vec<String> {
    let mut parts = Vec::new();
    for (flag, starts, stops) in [("served", "serves", Some("stops serving")), ("storage", "is stored as", None)] {
        let [old, new] = [old, new].map(|crd| {
            let versions = items(&crd["spec"]["versions"]).iter().filter(|version| version[flag] == true);
            versions.map(|version| text(&version["name"])).collect::<BTreeSet<_>>()
        });
        for (verb, versions) in [(Some(starts), &new - &old), (stops, &old - &new)] {
            parts.extend(verb.filter(|_| !versions.is_empty()).map(|verb| format!("{verb} {}", names(versions))));
        }
    }
    parts
}

/// Adds the outermost fields that `schema` has and `other` has not.
fn fields_beyond(schema: &Value, other: &Value, prefix: &str, found: &mut Vec<String>) {
    for (name, field) in entries(&schema["properties"]) {
        match other["properties"].get(name) {
            Some(known) if known == field => {}
            Some(known) => fields_beyond(field, known, &format!("{prefix}{name}."), found),
            None => found.push(format!("{prefix}{name}")),
        }
    }
    for inner in ["items", "additionalProperties"].into_iter().filter(|inner| schema[inner].is_object()) {
        fields_beyond(&schema[inner], &other[inner], prefix, found);
    }
}
