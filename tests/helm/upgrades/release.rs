//! A real release, each of whose upgrades is reviewed first and compared with the review afterwards.

use std::collections::BTreeMap;

use chartroom_model::{Action, FindingKind, ObjectReview, Review, Severity};
use chartroom_release::{NextUpgrade, records};
use chartroom_review::{Record, input};
use chartroom_test_support::Helm;
use chartroom_value::HelmVersion;
use serde_json::{Value, json};

use super::Stage;
use crate::tools::Tool;

/// By `Kind/name`.
type Objects = BTreeMap<String, Value>;

pub struct Release<'a> {
    stage: &'a Stage,
    /// Its namespace too.
    name: String,
    /// The major version that runs the next command.
    pub helm: u8,
    /// The arguments of `diff` that describe the install, for as long as nothing else has happened.
    as_installed: Option<String>,
}

impl<'a> Release<'a> {
    /// `settings` is one argument for `--set`.
    pub fn install(stage: &'a Stage, name: &str, helm: u8, chart: &str, settings: &str) -> Self {
        let as_installed = Some(format!("{chart} --old-values empty.yaml --old-set={settings}"));
        let release = Self { stage, name: format!("{name}-{helm}"), helm, as_installed };
        release.helm(&format!("install {} ./{chart} --create-namespace --set={settings}", release.name)).unwrap();
        release
    }

    /// Runs Helm in the release's namespace. A word that starts with `./` is one of the stage's files.
    fn helm(&self, line: &str) -> Result<String, String> {
        let line = line.replace("./", &format!("{}/", self.stage.charts.path().display()));
        let arguments: Vec<_> = line.split_whitespace().chain(["--namespace", &self.name]).collect();
        self.stage.cluster.helm(if self.helm == 3 { Helm::V3 } else { Helm::V4 }, &arguments)
    }

    /// What `helm get WHAT` prints.
    pub fn get(&self, what: &str) -> String {
        self.helm(&format!("get {what} {}", self.name)).unwrap()
    }

    /// What `helm get values --all` prints, having checked that we make the same of the record.
    pub fn all_values(&self) -> Value {
        let records = records(&Vec::from_iter(self.live().into_values()), None).unwrap();
        let statuses = Vec::from_iter(records.iter().map(|record| record.info.status));
        let deployed = &records[NextUpgrade::after(&statuses).base().unwrap()];
        let helm = if self.helm == 3 { HelmVersion::V3 } else { HelmVersion::V4 };
        let ours = chartroom_value::Value::from(Record::from(deployed).values.computed(helm));
        let real: Value = self.get("values --all --output json").parse().unwrap();
        assert_eq!(json!(ours), real, "{}", self.name);
        real
    }

    pub fn roll_back(&mut self) {
        self.as_installed = None;
        self.helm(&format!("rollback {}", self.name)).unwrap();
    }

    fn url(&self, kind: &str) -> String {
        let root = if kind == "Deployment" { "/apis/apps/v1" } else { "/api/v1" };
        format!("{root}/namespaces/{}/{}s", self.name, kind.to_lowercase())
    }

    /// Changes `Kind/name` by hand, with a merge patch.
    pub fn edit(&self, object: &str, patch: &Value) {
        let (kind, name) = object.split_once('/').unwrap();
        let url = format!("{}/{name}?fieldManager=hand", self.url(kind));
        self.stage.cluster.send("PATCH", &url, "application/merge-patch+json", &patch.to_string()).unwrap();
    }

    pub fn create_config_map(&self, object: &Value) {
        let url = format!("{}?fieldManager=hand", self.url("ConfigMap"));
        self.stage.cluster.send("POST", &url, "application/json", &object.to_string()).unwrap();
    }

    /// Everything in the namespace, the release's records included.
    pub fn live(&self) -> Objects {
        let lists = ["ConfigMap", "Secret", "Deployment"].map(|kind| self.stage.cluster.get(&self.url(kind)));
        let label = |it: &Value| format!("{}/{}", it["kind"], it["metadata"]["name"]).replace('"', "");
        input::objects(json!(lists).to_string().as_bytes()).unwrap().into_iter().map(|it| (label(&it), it)).collect()
    }

    /// Writes a file for `diff`, and gives its name.
    pub fn save(&self, what: &str, text: &str) -> String {
        let name = format!("{}.{what}", self.name);
        self.stage.charts.write(&name, text.as_bytes());
        name
    }

    pub fn diff(&self, line: &str) -> Result<Review, String> {
        let line = format!("diff {0} {line} -n {0} -o json --show-secrets", self.name);
        let outcome = Tool::chartroom(self.helm).run(&self.stage.charts, &line);
        if outcome.status == Some(0) { Ok(serde_json::from_str(&outcome.stdout).unwrap()) } else { Err(outcome.stderr) }
    }

    /// `line` is the chart and then flags.
    pub fn upgrade(&mut self, line: &str) -> Review {
        self.try_upgrade(line).unwrap_or_else(|error| panic!("{}: {line}: {error}", self.name))
    }

    /// Gives the error if there was no review, which Helm then confirmed by failing.
    pub fn try_upgrade(&mut self, line: &str) -> Result<Review, String> {
        let before = self.live();
        let file = self.save("live", &json!(Vec::from_iter(before.values())).to_string());
        let review = self.diff(&format!("{file} {line} --live {file}"));
        let from_chart = self.as_installed.take().map(|old| self.diff(&format!("{old} {line} --live {file}")));
        let error = self.helm(&format!("upgrade {} ./{line}", self.name)).err();
        let deed =
            Deed { what: format!("{}, Helm {}: {line}", self.name, self.helm), before, after: self.live(), error };
        from_chart.iter().chain([&review]).for_each(|review| deed.check(review));
        review
    }
}

/// What Helm did.
struct Deed {
    what: String,
    before: Objects,
    after: Objects,
    error: Option<String>,
}

impl Deed {
    fn check(&self, review: &Result<Review, String>) {
        let Self { what, before, after, error } = self;
        let findings = review.as_ref().map(|review| &review.findings);
        let is_doomed = findings.ok().is_none_or(|all| all.iter().any(|it| it.severity == Severity::Error));
        assert_eq!(is_doomed, error.is_some(), "{what}: Helm said {error:?}, and we {findings:#?}");
        let reviewed = review.as_ref().map_or(&[][..], |review| &review.objects);
        for label in before.keys().chain(after.keys()).filter(|label| !label.contains("sh.helm.release")) {
            let is_reviewed = reviewed.iter().any(|object| object.object == *label);
            assert!(is_reviewed || before.get(label) == after.get(label), "{what}: {label} changed unforeseen");
        }
        let Ok(review) = review else { return };
        reviewed.iter().for_each(|object| self.check_object(review, object));

        let mut record = after.iter().filter(|(label, _)| label.ends_with(&format!(".v{}", review.revision)));
        let record = record.next().map(|(_, secret)| records(std::slice::from_ref(secret), None).unwrap().remove(0));
        let is_foreign = review.findings.iter().any(|finding| finding.kind == FindingKind::Ownership);
        assert_eq!(record.is_none(), is_foreign, "{what}: whether revision {} was written", review.revision);
        if let Some(record) = record {
            assert_eq!(review.user_values, json!(record.config), "{what}: the user's values");
            assert_eq!(review.server_side, record.is_server_side(), "{what}: the merge");
        }
        let seen = after.get("ConfigMap/values").and_then(|it| it["data"]["values"].as_str());
        if let Some(seen) = seen.filter(|_| error.is_none()) {
            assert_eq!(review.computed_values, seen.parse::<Value>().unwrap(), "{what}: the computed values");
        }
    }

    fn check_object(&self, review: &Review, object: &ObjectReview) {
        let what = format!("{}: {}", self.what, object.object);
        let [before, after] = [&self.before, &self.after].map(|objects| contents(objects.get(&object.object)));
        let drawn: Vec<_> = object.fields.iter().filter(|field| field.unstable).map(|field| &*field.path).collect();
        let [ours, real] = [contents(object.after.as_ref()), after.clone()].map(|it| without(it, &drawn));
        assert_eq!(ours, real, "{what}");
        let action = match (&before, &after) {
            _ if before == after => Action::None,
            (Value::Null, _) => Action::Create,
            (_, Value::Null) => Action::Delete,
            _ => Action::Update,
        };
        let foretold = if object.refused || object.action == Action::Keep { Action::None } else { object.action };
        assert_eq!(foretold, action, "{what}");
        let is_own = |finding: &&chartroom_model::Finding| finding.object.as_ref() == Some(&object.object);
        let restarts = review.findings.iter().filter(is_own).any(|finding| finding.kind == FindingKind::Restart);
        let has_new_pods = action == Action::Update && before["spec"]["template"] != after["spec"]["template"];
        assert!(object.refused || restarts == has_new_pods, "{what}: we said that it restarts: {restarts}");
    }
}

/// An object without nulls and what only the server writes.
fn contents(object: Option<&Value>) -> Value {
    let bookkeeping = ["status", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"];
    without(object.cloned().unwrap_or_default(), &bookkeeping)
}

/// Drops nulls, and each key in which one of `paths` ends.
fn without(value: Value, paths: &[&str]) -> Value {
    let is_named = |key: &str| {
        paths
            .iter()
            .any(|path| *path == key || path.ends_with(&format!(".{key}")) || path.contains(&format!("\"{key}\"")))
    };
    match value {
        Value::Object(fields) => {
            let kept = fields.into_iter().filter(|(key, value)| !value.is_null() && !is_named(key));
            kept.map(|(key, value)| (key, without(value, paths))).collect()
        }
        other => other,
    }
}
