//! A stored revision and its live objects, masked as a review would mask them.

use chartroom_chart::{Options, UserValues, ValuePath};
use chartroom_explain::Explainer;
use chartroom_model::{Finding, Strategy};
use chartroom_value::{HelmVersion, Map, yaml};
use serde_json::{Value, json};

use crate::mask::{Mask, Secrets};
use crate::object::Object;
use crate::{Failure, Record, Settings, carry};
use chartroom_explain::{Renderer, unstructured};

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
        let objects = Object::stored("the manifest", record.manifest.as_bytes())?;
        let mut secrets = Secrets { shown: settings.show_secrets, ..Secrets::default() };
        secrets.names.extend([&settings.options.release.name, &settings.options.release.namespace].map(String::clone));
        secrets.add_objects(objects.iter().chain(&Object::stored("a hook", record.hooks.as_bytes())?))?;
        for manifest in other {
            secrets.add_objects(&Object::stored("another manifest", manifest.as_bytes())?)?;
        }
        live.iter().for_each(|object| secrets.add_data(object));
        if let Some(chart) = record.rebuild(helm) {
            let user = carry(Strategy::Default, &record.values, UserValues::recording(), helm).user;
            let options = Options { defaults: Some(record.values.defaults.clone()), ..settings.options.clone() };
            let env = settings.env.clone();
            let render = Renderer { chart: &chart, user, options, env, lookup: &|_| Ok(None) }.traced();
            if let Some(computed) = &render.computed_values {
                secrets.add_traced(&Explainer::new(&chart, &render), computed);
            }
        }
        secrets.add_by_text(&record.values.user, &record.values.computed(helm));
        Ok(Self { user: record.values.user.clone(), objects, live, mask: Mask::new(secrets) })
    }

    /// The user-supplied values as YAML, and whether any of them is masked.
    pub fn values(&self) -> (String, bool) {
        let whole = self.user.clone().into();
        let masked = self.mask.value(&ValuePath::default(), &whole);
        (if self.user.is_empty() { String::new() } else { written(&masked) }, masked != json!(whole))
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
        self.mask.text(text)
    }

    /// The same for a finding.
    pub fn masked_finding(&self, finding: Finding) -> Finding {
        self.mask.finding(finding)
    }
}

fn written(data: &Value) -> String {
    String::from_utf8_lossy(&yaml::to_yaml(&unstructured(data)).unwrap_or_default()).into_owned()
}
