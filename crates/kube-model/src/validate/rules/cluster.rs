//! Secrets, ConfigMaps, quotas, and the classes that pods refer to.

use serde_json::Value;

use super::containers::{amounts, is_container_resource, is_extended_resource, is_fraction};
use crate::json::{Map, entries, text};
use crate::validate::field::Field;
use crate::validate::formats::Format;
use crate::validate::shape::decode_base64;

const MAX_DATA_BYTES: usize = 1 << 20;
const COUNTED: &str = "pods services secrets configmaps persistentvolumeclaims replicationcontrollers resourcequotas \
    services.nodeports services.loadbalancers";

/// The types of the core group.
pub(super) fn check(field: &Field, type_name: &str) {
    match type_name {
        "ConfigMap" => {
            let plain: usize = entries(&field.value["data"]).map(|(_, value)| text(value).len()).sum();
            let data = field.get("data");
            data.key_format(Format::DataKey);
            let binary = field.get("binaryData");
            for (name, entry) in binary.key_format(Format::DataKey).entries() {
                entry.refuse_if(data.value.get(name).is_some(), "The key is in `data` too.");
            }
            data.refuse_if(plain + decoded_size(binary.value) > MAX_DATA_BYTES, "It must be at most 1 MiB in all.");
        }
        "Secret" => secret(field),
        "ResourceQuotaSpec" => {
            for (name, amount) in field.get("hard").key_format(Format::QualifiedName).entries() {
                let resource = name.strip_prefix("requests.").or(name.strip_prefix("limits.")).unwrap_or(name);
                let is_count = COUNTED.split(' ').any(|counted| counted == name);
                let is_known =
                    is_count || name.contains('/') || name == "requests.storage" || is_container_resource(resource);
                amount.not_negative().refuse_if(!is_known, "The key is no resource that a quota can limit.");
                amount.refuse_if(is_count && is_fraction(&amount), "It must be a whole number.");
            }
        }
        "ScopedResourceSelectorRequirement" => {
            let compares = field.requires("scopeName operator").get("operator").is("In NotIn");
            field.get("values").set_only_if(compares, "with the operators `In` and `NotIn`");
        }
        "LimitRangeSpec" => _ = field.get("limits").unique_by("type"),
        "LimitRangeItem" => limit_range(field),
        "ReplicationControllerSpec" => {
            field.requires("template").each("replicas minReadySeconds").for_each(|number| _ = number.at_least(0));
            field.get("template.spec.restartPolicy").one_of("Always");
            let labels = field.get("template.metadata.labels");
            for (key, wanted) in field.get("selector").entries() {
                labels
                    .key(key)
                    .refuse_if(labels.value[key] != *wanted.value, "It must match the workload's `selector`.");
            }
        }
        _ => {}
    }
}

/// The types of the smaller groups.
pub(super) fn check_extension(field: &Field, type_name: &str) {
    match type_name {
        "PriorityClass" if !field.get("metadata.name").is("system-cluster-critical system-node-critical") => {
            let name = field.get("metadata.name");
            name.refuse_if(name.text().starts_with("system-"), "It must not start with `system-`.");
            field.get("value").between(i32::MIN.into(), 1_000_000_000);
        }
        "RuntimeClass" => {
            field.get("handler").required().format(Format::DnsLabel);
            field.get("scheduling.nodeSelector").labels();
            amounts(&field.get("overhead.podFixed"));
        }
        "LeaseSpec" => {
            field.get("leaseDurationSeconds").at_least(1);
            field.get("leaseTransitions").at_least(0);
        }
        "FlowSchemaSpec" => {
            field.get("priorityLevelConfiguration.name").required().format(Format::DnsName);
            if !field.get("matchingPrecedence").is_zero() {
                field.get("matchingPrecedence").between(1, 10000);
            }
            field.get("distinguisherMethod.type").one_of("ByUser ByNamespace");
        }
        "PolicyRulesWithSubjects" => {
            field.requires("subjects").refuse_if(
                field.items_of("resourceRules nonResourceRules").next().is_none(),
                "It needs `resourceRules` or `nonResourceRules`.",
            );
        }
        "Subject" => {
            let kind = field.requires("kind").get("kind");
            kind.one_of("ServiceAccount User Group");
            for (word, name) in [("ServiceAccount", "serviceAccount"), ("User", "user"), ("Group", "group")] {
                field.get(name).set_only_if(kind.is(word), "for its own `kind`").requires("name");
            }
            field.get("serviceAccount").requires("namespace");
        }
        "ResourcePolicyRule" => _ = field.requires("verbs apiGroups resources"),
        "NonResourcePolicyRule" => _ = field.requires("verbs nonResourceURLs"),
        "PriorityLevelConfigurationSpec" => {
            let is_limited = field.get("type").required().one_of("Limited Exempt").is("Limited");
            field.get("limited").set_only_if(is_limited, "with the type `Limited`");
        }
        "LimitResponse" => {
            let queues = field.get("type").required().one_of("Queue Reject").is("Queue");
            field.get("queuing").set_only_if(queues, "with the type `Queue`");
        }
        "DeviceRequest" => {
            _ = field.exactly_one_of("exactly firstAvailable").get("name").required().format(Format::DnsLabel)
        }
        "DeviceClaim" => _ = field.get("requests").unique_by("name"),
        "ExactDeviceRequest" | "DeviceSubRequest" => {
            field.get("deviceClassName").required().format(Format::DnsName);
            field.get("allocationMode").one_of("ExactCount All");
            field.get("count").at_least(1);
        }
        "DeviceSelector" => _ = field.get("cel.expression").required(),
        _ => {}
    }
}

fn decoded_size(data: &Value) -> usize {
    entries(data).map(|(_, value)| text(value).trim_end_matches('=').len() * 3 / 4).sum()
}

fn secret(secret: &Field) {
    let data = secret.get("data");
    data.key_format(Format::DataKey)
        .refuse_if(decoded_size(data.value) > MAX_DATA_BYTES, "It must be at most 1 MiB in all.");
    let needs = |key| {
        let entry = data.key(key);
        entry.refuse_if(!entry.is_set(), "A Secret of this type needs it.").clone()
    };
    let needs_json = |key| {
        let entry = needs(key);
        let parsed = decode_base64(entry.text())
            .map(|json| serde_json::from_str::<Option<Map>>(&String::from_utf8_lossy(&json)));
        entry.refuse_if(!matches!(parsed, Some(Ok(_))), "It must hold a JSON object.");
    };
    match secret.get("type").text() {
        "kubernetes.io/tls" => _ = ["tls.crt", "tls.key"].map(needs),
        "kubernetes.io/dockerconfigjson" => needs_json(".dockerconfigjson"),
        "kubernetes.io/dockercfg" => needs_json(".dockercfg"),
        "kubernetes.io/ssh-auth" => _ = needs("ssh-privatekey").required(),
        "kubernetes.io/basic-auth" if !data.key("username").is_set() => _ = needs("password"),
        "kubernetes.io/service-account-token" => {
            secret.get("metadata.annotations").key("kubernetes.io/service-account.name").required();
        }
        _ => {}
    }
}

fn limit_range(limit: &Field) {
    let target = limit.get("type");
    if !target.required().text().contains('/') {
        target.one_of("Pod Container PersistentVolumeClaim");
    }
    for default in limit.each("default defaultRequest") {
        default.forbidden_if(target.is("Pod"), "for the type `Pod`");
    }
    if target.is("PersistentVolumeClaim") {
        limit.refuse_if(
            !limit.each("min.storage max.storage").any(|it| it.is_set()),
            "It needs `storage` in `min` or `max`.",
        );
    }
    let rising: Vec<_> = limit.each("min defaultRequest default max").collect();
    for (index, list) in rising.iter().enumerate() {
        for (name, amount) in list.entries() {
            let is_known = is_container_resource(name) || is_extended_resource(name) || name.contains('/');
            amount.refuse_if(target.is("Pod Container") && !is_known, "The key is no resource of a container.");
            for higher in &rising[index + 1..] {
                if higher.key(name).quantity().is_some_and(|most| amount.quantity() > Some(most)) {
                    amount.refuse(format!("It must not be more than in `{}`.", higher.name()));
                }
            }
        }
    }
    for (_, ratio) in limit.get("maxLimitRequestRatio").entries() {
        ratio.refuse_if(ratio.quantity().is_some_and(|nanos| nanos < 1_000_000_000), "It must be at least 1.");
    }
}
