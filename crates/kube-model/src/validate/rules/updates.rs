//! The changes that are refused although the field is not simply fixed. `server::immutable` has the fixed ones.

use serde_json::Value;

use crate::json::{at, items};
use crate::prediction::RefusalKind;
use crate::validate::field::Field;

pub(super) fn check(root: &Field, before: &Value, type_name: &str) {
    match type_name {
        "Service" => {
            let class = root.get("spec.loadBalancerClass");
            let stays_balanced = at(before, "spec.type") == "LoadBalancer" && root.get("spec.type").is("LoadBalancer");
            if stays_balanced && class.value != at(before, "spec.loadBalancerClass") {
                class.refuse_as(RefusalKind::ImmutableField, "It cannot change while the Service is a load balancer.");
            }
            let family = root.get("spec.ipFamilies").items().next();
            let previous = items(at(before, "spec.ipFamilies")).first();
            let is_virtual = root.get("spec.clusterIP").is("None") && !root.get("spec.selector").is_set();
            if let Some((family, previous)) = family.zip(previous).filter(|_| !is_virtual)
                && family.value != previous
            {
                family.refuse_as(RefusalKind::ImmutableField, "The first IP family cannot change.");
            }
        }
        "CustomResourceDefinition" => {
            // An object can be stored in the version that was marked so, and the server remembers that.
            let versions = root.get("spec.versions");
            let stored = items(at(before, "spec.versions")).iter().filter(|version| version["storage"] == true);
            for version in stored.filter(|old| !versions.items().any(|new| new.value["name"] == old["name"])) {
                let why = format!("It must keep the version {}, in which objects are stored.", version["name"]);
                versions.refuse_as(RefusalKind::ImmutableField, why);
            }
        }
        _ => {}
    }
}
