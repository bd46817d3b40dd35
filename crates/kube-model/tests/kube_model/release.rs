//! A real release, each of whose upgrades is predicted first and checked afterwards.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use chartroom_kube_model::{Catalog, Flags, Live, Merge, Operation, Prediction, RefusalKind, Upgrade};
use chartroom_model::{Action, FieldFate};
use chartroom_test_support::{Cluster, Helm};
use chartroom_value::HelmVersion;
use serde_json::{Value, json};

use crate::{list, text};

/// By name, which is unique within a release.
pub type Objects = BTreeMap<String, Value>;

pub struct Release<'a> {
    cluster: &'a Cluster,
    catalog: Catalog<'a>,
    /// Its namespace too.
    name: String,
    deployed: Option<(Objects, Merge)>,
    latest_merge: Option<Merge>,
    /// The objects that may be other than the deployed manifest left them.
    touched: BTreeSet<String>,
    pub faults: Vec<String>,
}

impl<'a> Release<'a> {
    pub fn new(cluster: &'a Cluster, crd: &'a Value, name: &str) -> Self {
        let namespace = json!({"metadata": {"name": name}}).to_string();
        cluster.send("POST", "/api/v1/namespaces", "application/json", &namespace).expect("a new namespace");
        let catalog = Catalog::new("1.34", [crd]);
        let name = name.to_owned();
        Self {
            cluster,
            catalog,
            name,
            deployed: None,
            latest_merge: None,
            touched: BTreeSet::new(),
            faults: Vec::new(),
        }
    }

    fn url(&self, object: &Value) -> String {
        let id = self.catalog.identity(object, &self.name).expect("an object");
        let root = if id.group.is_empty() { "api" } else { "apis" };
        let scope = id.namespace.map(|namespace| format!("/namespaces/{namespace}")).unwrap_or_default();
        let plural = format!("{}s", id.kind.to_lowercase()).replace("sss", "sses").replace("cys", "cies");
        format!("/{root}/{}{scope}/{plural}/{}", text(&object["apiVersion"]), id.name)
    }

    /// Changes an object outside Helm: `delete`, `create`, `{scale: N}`, `{strategic: PATCH}` or `{merge: PATCH}`.
    pub fn edit(&mut self, object: &Value, edit: &Value) -> Result<String, String> {
        self.touched.insert(text(&object["metadata"]["name"]).to_owned());
        let url = self.url(object);
        let send = |method, url: &str, format: &str, body: &Value| {
            self.cluster.send(
                method,
                &format!("{url}?fieldManager=hand"),
                &format!("application/{format}"),
                &body.to_string(),
            )
        };
        if edit == "delete" {
            send("DELETE", &url, "json", &json!({}))
        } else if edit == "create" {
            send("POST", url.rsplit_once('/').expect("a path").0, "json", object)
        } else if let Some(replicas) = edit.get("scale") {
            send("PATCH", &format!("{url}/scale"), "merge-patch+json", &json!({"spec": {"replicas": replicas}}))
        } else if let Some(patch) = edit.get("strategic") {
            send("PATCH", &url, "strategic-merge-patch+json", patch)
        } else {
            send("PATCH", &url, "merge-patch+json", &edit["merge"])
        }
    }

    /// Installs or upgrades. `command` is the Helm version and then flags: `4 --server-side=false`. With `rollback N`
    /// in place of flags it rolls back, and `new` is that revision's manifest.
    pub fn upgrade(&mut self, new: &Objects, command: &str) -> BTreeMap<String, Prediction> {
        let catalog = self.catalog.clone();
        let name = self.name.clone();
        let upgrade = self.settings(&name, &catalog, command);
        let old = self.deployed.as_ref().map(|(old, _)| old.clone()).unwrap_or_default();
        let urls: BTreeMap<_, _> = old.iter().chain(new).map(|(name, object)| (name, self.url(object))).collect();
        let before: BTreeMap<_, _> = urls.iter().map(|(name, url)| (*name, self.cluster.get(url))).collect();
        let predict =
            |name: &String, live: Live| upgrade.predict(old.get(name), new.get(name), live).expect("an object");
        let predictions: BTreeMap<_, _> = before
            .iter()
            .map(|(name, live)| ((*name).clone(), predict(name, live.as_ref().map_or(Live::Absent, Live::Present))))
            .collect();

        let patches_before = self.cluster.patches().len();
        let error = self.run_helm(new, command, upgrade.operation).err();
        let patches = self.cluster.patches().split_off(patches_before);

        let refusals = || predictions.values().flat_map(|prediction| &prediction.refusals);
        let stops_early = refusals().any(|refusal| matches!(refusal.kind, RefusalKind::Flags | RefusalKind::Ownership));
        let mut faults = Vec::new();
        if error.is_some() != refusals().next().is_some() {
            faults.push(format!("Helm said {error:?}, and we {:?}", refusals().next()));
        }
        for (name, prediction) in &predictions {
            let mut fault = |what: String| faults.push(format!("{name}: {what}"));
            let live = before[name].as_ref();
            let actual = self.cluster.get(&urls[name]);
            let is_held_back = stops_early || (error.is_some() && prediction.action == Action::Delete);
            let expected = if is_held_back { live } else { prediction.after.as_ref() };
            differences(&comparable(expected, expected), &comparable(actual.as_ref(), expected), "", &mut fault);
            if stops_early {
                continue;
            }
            let complaint = error.iter().flat_map(|error| error.split(" && ")).find(|part| mentions(part, name));
            check_refusals(prediction, complaint, &mut fault);

            let (Some(live), Some(new)) = (live, new.get(name)) else { continue };
            if prediction.refusals.is_empty()
                && (prediction.action == Action::None)
                    != (comparable(Some(live), Some(live)) == comparable(actual.as_ref(), Some(live)))
            {
                fault(format!("the action is not {:?}", prediction.action));
            }
            if upgrade.merge == Merge::ClientSide && !upgrade.flags.force_replace {
                let sent = patches.iter().find(|(url, _)| url.starts_with(&format!("{}?", urls[name])));
                let patch = upgrade.patch(old.get(name), new, live).expect("an object");
                differences(&patch.body, sent.map_or(&json!({}), |(_, body)| body), "patch", &mut fault);
            }
            if !self.touched.contains(name) {
                let mut bare = live.clone();
                bare["metadata"]["managedFields"].take();
                for other in [prediction, &predict(name, Live::Present(&bare))] {
                    false_alarms(other).into_iter().for_each(&mut fault);
                }
            }
        }
        self.faults.extend(faults.into_iter().map(|fault| format!("{name} [{command}] {fault}")));

        if !refusals().any(|refusal| refusal.kind == RefusalKind::Ownership) {
            self.latest_merge = Some(upgrade.merge);
        }
        match error {
            None => self.deployed = Some((new.clone(), upgrade.merge)),
            Some(_) => self.touched.extend(new.keys().cloned()),
        }
        predictions
    }

    fn settings<'s>(&self, name: &'s str, catalog: &'s Catalog, command: &str) -> Upgrade<'s> {
        let has = |flag| command.split(' ').any(|word| word == flag);
        let version = if has("3") { HelmVersion::V3 } else { HelmVersion::V4 };
        let merge = match self.latest_merge {
            _ if has("3") || has("--server-side=false") => Merge::ClientSide,
            Some(latest) if !has("--server-side=true") => latest,
            _ => Merge::ServerSide,
        };
        let operation = match self.deployed {
            None => Operation::Install,
            Some(_) if has("rollback") => Operation::Rollback,
            Some(_) => Operation::Upgrade,
        };
        let flags = Flags {
            force_conflicts: has("--force-conflicts"),
            force_replace: has("--force-replace") || has("--force"),
            take_ownership: has("--take-ownership"),
        };
        let previous_merge = self.deployed.as_ref().map(|(_, merge)| *merge);
        Upgrade { operation, merge, previous_merge, flags, ..Upgrade::new(name, name, version, catalog) }
    }

    fn run_helm(&self, objects: &Objects, command: &str, operation: Operation) -> Result<String, String> {
        let chart = self.cluster.path().join(&self.name);
        fs::create_dir_all(chart.join("templates")).expect("a folder");
        fs::write(chart.join("Chart.yaml"), "{apiVersion: v2, name: cases, version: 1.0.0}").expect("a file");
        let manifest: String = objects.values().map(|object| format!("---\n{object:#}\n")).collect();
        fs::write(chart.join("templates/all.yaml"), manifest).expect("a file");
        let (version, flags) = command.split_at(1);
        let mut arguments = match operation {
            Operation::Rollback => vec!["rollback", &self.name],
            _ => vec!["upgrade", "--install", &self.name, chart.to_str().expect("a UTF-8 path")],
        };
        arguments
            .extend(flags.split_whitespace().filter(|flag| *flag != "rollback").chain(["--namespace", &self.name]));
        let result = self.cluster.helm(if version == "3" { Helm::V3 } else { Helm::V4 }, &arguments);
        result.map_err(|log| log.split_once("Error: ").map_or(log.as_str(), |(_, error)| error).to_owned())
    }
}

fn mentions(message: &str, name: &str) -> bool {
    message.contains(&format!("\"{name}\"")) || message.contains(&format!("/{name} "))
}

fn check_refusals(prediction: &Prediction, complaint: Option<&str>, fault: &mut impl FnMut(String)) {
    if complaint.is_some() == prediction.refusals.is_empty() {
        fault(format!("Helm said {complaint:?}, and we {:?}", prediction.refusals));
    }
    let conflicts = prediction.refusals.iter().filter(|refusal| refusal.kind == RefusalKind::Conflict).count();
    if let Some((_, count)) = complaint.and_then(|complaint| complaint.split_once("Apply failed with "))
        && !count.starts_with(&format!("{conflicts} conflict"))
    {
        fault(format!("Helm found {count}, and we {:?}", prediction.refusals));
    }
}

/// What is reported as drift on an object that nobody touched, less what admits that it may be an old `stringData`.
pub fn false_alarms(prediction: &Prediction) -> Vec<String> {
    use FieldFate::{AlreadyApplied, KeptDrift, PossibleConflict, RevertedDrift};
    let is_drift = |kind| matches!(kind, AlreadyApplied | KeptDrift | PossibleConflict | RevertedDrift);
    prediction
        .changes
        .iter()
        .filter(|change| is_drift(change.kind) && !change.why.contains("`stringData`"))
        .map(|change| format!("false alarm {change:?}"))
        .collect()
}

/// Drops nulls, the server's bookkeeping, and what the server allocates wherever `model` lacks it.
fn comparable(object: Option<&Value>, model: Option<&Value>) -> Value {
    fn trim(value: &mut Value, model: &Value) {
        const BOOKKEEPING: &str = "status uid resourceVersion generation creationTimestamp managedFields deprecated.daemonset.template.generation";
        const ALLOCATED: &str = "clusterIP clusterIPs ipFamilies ipFamilyPolicy nodePort healthCheckNodePort";
        let is_in = |names: &str, name: &str| names.split(' ').any(|each| each == name);
        match value {
            Value::Object(map) => map.retain(|name, child| {
                trim(child, &model[name]);
                let is_generated = is_in(ALLOCATED, name)
                    || name.ends_with("controller-uid")
                    || name.ends_with("job-name")
                    || *child == json!({"matchLabels": {}})
                    || *child == json!(["kubernetes.io/pvc-protection"]);
                !(child.is_null() || is_in(BOOKKEEPING, name) || (is_generated && model[name].is_null()))
            }),
            Value::Array(items) => items.iter_mut().enumerate().for_each(|(index, item)| trim(item, &model[index])),
            _ => {}
        }
    }
    let mut object = object.cloned().unwrap_or_default();
    trim(&mut object, model.unwrap_or(&Value::Null));
    object
}

fn differences(ours: &Value, real: &Value, path: &str, fault: &mut impl FnMut(String)) {
    match (ours, real) {
        (Value::Object(a), Value::Object(b)) => {
            for name in a.keys().chain(b.keys()).collect::<BTreeSet<_>>() {
                let absent = json!("(absent)");
                differences(
                    a.get(name).unwrap_or(&absent),
                    b.get(name).unwrap_or(&absent),
                    &format!("{path}.{name}"),
                    fault,
                );
            }
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            // Where a patch lists its deletions makes no difference.
            let sorted = |items| {
                let mut items: Vec<_> = list(items).iter().collect();
                items.sort_by_key(|item| item.get("$patch").map(|_| item.to_string()));
                items
            };
            sorted(ours)
                .into_iter()
                .zip(sorted(real))
                .for_each(|(a, b)| differences(a, b, &format!("{path}[]"), fault));
        }
        _ if ours != real => fault(format!("{path} is {real}, and we said {ours}")),
        _ => {}
    }
}
