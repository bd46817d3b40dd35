//! Reads the pods out of a workload.

use chartroom_kube_model::json::{at, items};
use serde_json::Value;

/// Where Secrets and ConfigMaps keep their keys.
pub(super) const DATA_FIELDS: [&str; 3] = ["data", "stringData", "binaryData"];

/// The `metadata` and `spec` of an object's pods, if it has any.
pub(super) fn pod_template(object: &Value) -> Option<&Value> {
    let places = [at(object, "spec.template"), at(object, "spec.jobTemplate.spec.template")];
    let own = Some(object).filter(|object| object["kind"] == "Pod");
    places.into_iter().chain(own).find(|pod| at(pod, "spec.containers").is_array())
}

/// The main containers, and then the init containers.
pub(super) fn containers(pod: &Value) -> impl Iterator<Item = &Value> {
    ["spec.containers", "spec.initContainers"].into_iter().flat_map(|list| items(at(pod, list)))
}
