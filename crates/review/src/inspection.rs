//! A stored revision and its live objects, masked as a review would mask them.

use chartroom_chart::{Options, UserValues};
use chartroom_explain::{Explainer, Renderer, unstructured};
use chartroom_model::{Finding, Strategy};
use chartroom_secrets::{Mask, Secrets};
use chartroom_value::{HelmVersion, Map, yaml};
use serde_json::{Value, json};

use crate::object::{Object, Objects};
use crate::record::Record;
use crate::request::{Failure, Settings};
use crate::strategy::carry;

/// What may be shown of one revision.
pub struct Inspection {
    user: Map,
    objects: Vec<Object>,
    live: Vec<Value>,
    mask: Mask,
}

impl Inspection {
    /// Finds what is secret in `record`, in the `live` objects, and in the manifests of the release's `other`
    /// revisions, since a value that is carried over outlasts the Secret that it was for.
    pub fn new(
        record: &Record,
        other: &[&str],
        live: Vec<Value>,
        helm: HelmVersion,
        settings: &Settings,
    ) -> Result<Self, Failure> {
        let objects = Objects::stored(&record.manifest, &record.hooks)?;
        let mut secrets = Secrets::default();
        secrets.add_name(&settings.options.release.name);
        secrets.add_name(&settings.options.release.namespace);
        objects.add_secrets(&mut secrets)?;
        for manifest in other {
            Objects::stored(manifest, "")?.add_secrets(&mut secrets)?;
        }
        live.iter().for_each(|object| secrets.add_object(object));
        if let Some(chart) = record.rebuild(helm) {
            let user = carry(Strategy::Default, &record.values, UserValues::recording(), helm).user;
            let options = Options { defaults: Some(record.values.defaults.clone()), ..settings.options.clone() };
            let env = settings.env.clone();
            let render = Renderer { chart: &chart, user, options, env, lookup: &|_| Ok(None) }.traced();
            Explainer::new(&chart, &render).add_secrets(&mut secrets, false);
        }
        secrets.add_stored_values(json!(record.values.user), json!(record.values.computed(helm)));
        Ok(Self { user: record.values.user.clone(), objects: objects.resources, live, mask: settings.mask(secrets) })
    }

    /// The user-supplied values as YAML, and whether any of them is masked.
    pub fn values(&self) -> (String, bool) {
        let whole = json!(self.user);
        let masked = self.mask.value([], &whole);
        (if self.user.is_empty() { String::new() } else { written(&masked) }, masked != whole)
    }

    /// The stored objects, as YAML with sorted keys.
    pub fn manifest(&self) -> Result<String, Failure> {
        let document = |object: &Object| {
            Ok(format!("---\n# Source: {}\n{}", object.template, written(&self.mask.object(object.json()?))))
        };
        self.objects.iter().map(document).collect()
    }

    /// The live objects, as `kubectl get -o yaml` prints each.
    pub fn live(&self) -> String {
        let document = |object| {
            let mut object = self.mask.object(object);
            object["metadata"].as_object_mut().and_then(|metadata| metadata.remove("managedFields"));
            format!("---\n{}", written(&object))
        };
        self.live.iter().map(document).collect()
    }

    /// `text`, such as an answer of the API server, with the secrets masked.
    pub fn masked(&self, text: &str) -> String {
        self.mask.message(text)
    }

    /// The same for a finding.
    pub fn masked_finding(&self, finding: Finding) -> Finding {
        self.mask.finding(finding)
    }
}

fn written(data: &Value) -> String {
    String::from_utf8_lossy(&yaml::to_yaml(&unstructured(data)).unwrap_or_default()).into_owned()
}
