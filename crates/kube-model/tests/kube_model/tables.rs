//! Plays `cases/tables.yaml`, whose head explains the format.

use chartroom_kube_model::Prediction;
use chartroom_test_support::Cluster;
use serde_json::Value;

use crate::release::{Objects, Release};
use crate::{list, load, name_of, text};

pub fn play(cluster: &Cluster, crd: &Value) -> Vec<String> {
    let file = load("tables.yaml");
    let mut faults = Vec::new();
    for run in list(&file["runs"]) {
        let run_name = text(&run["name"]);
        let tables = list(&run["tables"]).iter().map(|table| file[text(table)].as_object().expect("a table"));
        let rows: Vec<_> = tables.flatten().collect();
        let manifest = |side: &str| -> Objects {
            let present = rows.iter().filter(|(_, row)| row[side] != "absent");
            present.map(|(name, row)| ((*name).clone(), object(&file, run_name, name, row, side))).collect()
        };
        let mut release = Release::new(cluster, crd, run_name);
        if run["install"] != "none" {
            release.upgrade(&manifest("old"), text(&run["install"]));
        }
        for (name, row) in &rows {
            for edit in list(&row["edits"]) {
                let edited = release.edit(&object(&file, run_name, name, row, "existing"), edit);
                faults.extend(edited.err().map(|error| format!("{run_name} {name}: {error}")));
            }
        }
        for step in list(&run["steps"]) {
            let predictions = release.upgrade(&manifest(step["to"].as_str().unwrap_or("new")), text(&step["helm"]));
            for (name, row) in &rows {
                let Some(expected) = row.get(text(&step["expect"])) else { continue };
                let summary = summary(&predictions[*name]);
                if *expected != summary {
                    faults.push(format!(
                        "{run_name} {name} {}: expected {expected}, predicted {summary}",
                        step["expect"]
                    ));
                }
            }
        }
        faults.append(&mut release.faults);
    }
    faults
}

fn object(file: &Value, run: &str, name: &str, row: &Value, side: &str) -> Value {
    let mut object = file["bases"][text(&row["base"])].clone();
    for layer in [&row["both"], &row[side]].into_iter().filter(|layer| layer.is_object()) {
        overlay(&mut object, layer);
    }
    object["metadata"]["name"] = name.into();
    serde_json::from_str(&object.to_string().replace("$release", run)).expect("JSON")
}

/// Merges maps, and a map into the first item of a list.
fn overlay(target: &mut Value, layer: &Value) {
    match (target, layer) {
        (Value::Array(items), Value::Object(_)) => overlay(&mut items[0], layer),
        (Value::Object(map), Value::Object(layer)) => {
            layer.iter().for_each(|(name, child)| overlay(map.entry(name).or_insert(Value::Null), child));
        }
        (target, _) => target.clone_from(layer),
    }
}

/// The action, each kind of change, and each kind of refusal after a `!`.
fn summary(prediction: &Prediction) -> String {
    let mut words: Vec<_> = prediction.changes.iter().map(|change| name_of(change.kind)).collect();
    words.extend(prediction.refusals.iter().map(|refusal| format!("!{}", name_of(refusal.kind))));
    words.sort_by_key(|word| (word.starts_with('!'), word.clone()));
    words.dedup();
    words.insert(0, name_of(prediction.action));
    words.join(" ")
}
