//! A pod's spec: what its parts must agree on, and where it may run.

use std::collections::BTreeMap;

use super::containers::{MAX_ID, amounts};
use super::metadata::labels_and_annotations;
use crate::json::{items, text};
use crate::validate::field::{Field, unique, unique_as};
use crate::validate::formats::Format;

const CONTAINERS: &str = "containers initContainers";

pub(super) fn check(field: &Field, type_name: &str) {
    match type_name {
        "Pod" => {
            field.requires("spec");
            annotations(field);
        }
        "PodTemplateSpec" => {
            labels_and_annotations(&field.get("metadata"));
            annotations(field.requires("spec"));
        }
        "PodSpec" => spec(field),
        "PodSecurityContext" => {
            let ids = field.each("runAsUser runAsGroup fsGroup").chain(field.items_of("supplementalGroups"));
            ids.for_each(|id| _ = id.between(0, MAX_ID));
            field.get("sysctls").unique_by("name");
            if field.since(33) {
                field.get("seLinuxChangePolicy").one_of("Recursive MountOption");
            }
        }
        "Sysctl" => _ = field.get("name").required().format(Format::Sysctl),
        "HostAlias" => {
            field.get("ip").required().format(Format::Ip);
            field.get("hostnames").item_format(Format::DnsName);
        }
        "PodDNSConfig" => dns(field),
        "PodReadinessGate" => _ = field.get("conditionType").required().format(Format::QualifiedName),
        "PodSchedulingGate" if field.since(27) => _ = field.get("name").required().format(Format::QualifiedName),
        "PodResourceClaim" if field.since(34) => {
            field.exactly_one_of("resourceClaimName resourceClaimTemplateName");
            field.get("name").required().format(Format::DnsLabel);
            field.each("resourceClaimName resourceClaimTemplateName").for_each(|name| _ = name.format(Format::DnsName));
        }
        "PodOS" if field.since(24) => _ = field.get("name").required().one_of("linux windows"),
        "Toleration" => toleration(field),
        "NodeSelector" => _ = field.requires("nodeSelectorTerms"),
        "NodeSelectorRequirement" => node_requirement(field),
        "PreferredSchedulingTerm" | "WeightedPodAffinityTerm" => _ = field.get("weight").required().between(1, 100),
        "PodAffinityTerm" => {
            field.get("topologyKey").required().format(Format::QualifiedName);
            field.get("namespaces").item_format(Format::DnsLabel);
            if field.since(31) {
                label_keys(field, "matchLabelKeys mismatchLabelKeys");
            }
        }
        "TopologySpreadConstraint" => {
            field.requires("maxSkew topologyKey whenUnsatisfiable").get("maxSkew").at_least(1);
            if field.since(27) {
                let is_soft = !field.get("whenUnsatisfiable").is("DoNotSchedule");
                field
                    .get("minDomains")
                    .at_least(1)
                    .forbidden_if(is_soft, "unless `whenUnsatisfiable` is `DoNotSchedule`");
                label_keys(field, "matchLabelKeys");
            }
        }
        _ => {}
    }
}

fn annotations(pod: &Field) {
    for (key, annotation) in pod.get("metadata.annotations").entries() {
        let text = annotation.text();
        if let Some(name) = key.strip_prefix("container.apparmor.security.beta.kubernetes.io/") {
            let exists = pod.get("spec").items_of(CONTAINERS).any(|container| container.value["name"] == name);
            let is_profile = matches!(text, "" | "runtime/default" | "unconfined") || text.starts_with("localhost/");
            annotation.refuse_if(!exists, "The pod has no such container.");
            annotation
                .refuse_if(!is_profile, "It must be `runtime/default`, `unconfined`, or start with `localhost/`.");
        } else if key == "seccomp.security.alpha.kubernetes.io/pod"
            || key.starts_with("container.seccomp.security.alpha.kubernetes.io/")
        {
            if !text.starts_with("localhost/") {
                annotation.one_of("runtime/default docker/default unconfined");
            }
        } else if key == "controller.kubernetes.io/pod-deletion-cost" {
            annotation.refuse_if(text.parse::<i32>().is_err(), "It must be a whole number that fits 32 bits.");
        }
    }
}

fn spec(spec: &Field) {
    spec.requires("containers").get("ephemeralContainers").forbidden_if(true, "when a pod is created");
    unique(spec.items_of(CONTAINERS).map(|container| container.get("name")));
    spec.get("nodeSelector").labels();
    for name in spec.each("serviceAccountName nodeName priorityClassName runtimeClassName") {
        name.format(Format::DnsName);
    }
    // A StatefulSet overwrites both names, and takes the last of two volumes with one name.
    if spec.object()["kind"] != "StatefulSet" {
        spec.get("volumes").unique_by("name");
        spec.each("hostname subdomain").for_each(|name| _ = name.format(Format::DnsLabel));
    }
    spec.get("activeDeadlineSeconds").between(1, MAX_ID);
    amounts(&spec.get("overhead"));
    if spec.get("dnsPolicy").is("None") {
        spec.get("dnsConfig.nameservers")
            .refuse_if(spec.get("dnsConfig.nameservers").is_zero(), "It is required when `dnsPolicy` is `None`.");
    }
    unique_as(spec.items_of("topologySpreadConstraints"), "`topologyKey` and `whenUnsatisfiable`", |it| {
        (it.get("topologyKey").text(), it.get("whenUnsatisfiable").text())
    });
    if spec.since(27) {
        spec.get("schedulingGates").unique_by("name");
    }
    references(spec);
    host(spec);
    if spec.since(25) {
        operating_system(spec);
    }
    if spec.since(34) {
        pod_resources(spec);
    }
    let grace = spec.get("terminationGracePeriodSeconds").number();
    for lifecycle in spec.items_of(CONTAINERS).map(|container| container.get("lifecycle")).filter(Field::is_set) {
        for seconds in lifecycle.each("preStop.sleep.seconds postStart.sleep.seconds") {
            seconds.refuse_if(
                spec.since(30) && seconds.number() > grace,
                "It must not be more than `terminationGracePeriodSeconds`.",
            );
        }
    }
}

/// The volumes and claims that containers name.
fn references(spec: &Field) {
    // Whether each is a claim.
    let mut volumes = BTreeMap::new();
    for volume in spec.items_of("volumes") {
        volumes.insert(volume.get("name").text(), volume.each("persistentVolumeClaim ephemeral").any(|it| it.is_set()));
    }
    for claim in items(&spec.object()["spec"]["volumeClaimTemplates"]) {
        volumes.insert(text(&claim["metadata"]["name"]), true);
    }
    for container in spec.items_of(CONTAINERS) {
        for name in container.items_of("volumeMounts volumeDevices").map(|mount| mount.get("name")) {
            match volumes.get(name.text()) {
                None => name.refuse("The pod has no volume of this name."),
                Some(false) if name.is_within("volumeDevices") => name.refuse("Only a claim can be a block device."),
                Some(_) => {}
            }
        }
        for device in container.items_of("volumeDevices") {
            let clashes = |mount: Field| {
                mount.value["name"] == device.value["name"] || mount.value["mountPath"] == device.value["devicePath"]
            };
            device.refuse_if(container.items_of("volumeMounts").any(clashes), "A mount has the same name or path.");
        }
        for name in container.items_of("resources.claims").map(|claim| claim.get("name")).filter(|_| spec.since(34)) {
            let exists = spec.items_of("resourceClaims").any(|claim| claim.value["name"] == *name.value);
            name.refuse_if(!exists, "The pod has no such entry in `resourceClaims`.");
        }
    }
}

/// What a pod shares with its node.
fn host(spec: &Field) {
    let is_on = |name| spec.value[name] == true;
    spec.get("shareProcessNamespace")
        .refuse_if(is_on("shareProcessNamespace") && is_on("hostPID"), "It cannot go with `hostPID`.");
    let has_own_users = spec.value["hostUsers"] == false;
    if spec.since(33) {
        for shared in spec.each("hostNetwork hostPID hostIPC") {
            shared.forbidden_if(has_own_users, "when `hostUsers` is false");
        }
        for mount in spec.items_of(CONTAINERS).map(|container| container.get("securityContext.procMount")) {
            mount.refuse_if(mount.is("Unmasked") && !has_own_users, "`Unmasked` needs `hostUsers` to be false.");
        }
    }
    let ports = || spec.items_of("containers").flat_map(|container| container.items_of("ports"));
    let published = || ports().filter(|port| !port.get("hostPort").is_zero());
    unique_as(published(), "`hostPort`", |port| {
        (port.get("hostPort").number(), port.get("protocol").text(), port.get("hostIP").text())
    });
    for port in published().filter(|port| is_on("hostNetwork") && port.value["hostPort"] != port.value["containerPort"])
    {
        port.get("hostPort").refuse("It must equal `containerPort` when `hostNetwork` is true.");
    }
    for name in spec.items_of("securityContext.sysctls").map(|sysctl| sysctl.get("name")) {
        name.refuse_if(
            spec.since(29) && is_on("hostNetwork") && name.text().starts_with("net."),
            "It cannot go with `hostNetwork`.",
        );
    }
}

fn operating_system(spec: &Field) {
    let (of_pod, of_container) = match spec.get("os.name").text() {
        "linux" => ("securityContext.windowsOptions", "windowsOptions"),
        "windows" => (
            "hostPID hostIPC hostUsers shareProcessNamespace securityContext.seLinuxOptions \
             securityContext.seccompProfile securityContext.appArmorProfile securityContext.fsGroup \
             securityContext.fsGroupChangePolicy securityContext.sysctls securityContext.runAsUser \
             securityContext.runAsGroup securityContext.supplementalGroups",
            "seLinuxOptions seccompProfile appArmorProfile capabilities readOnlyRootFilesystem privileged \
             allowPrivilegeEscalation procMount runAsUser runAsGroup",
        ),
        _ => return,
    };
    let containers =
        spec.items_of(CONTAINERS).flat_map(|container| container.get("securityContext").each(of_container));
    spec.each(of_pod).chain(containers).for_each(|field| _ = field.forbidden_if(true, "for the system in `os.name`"));
}

/// What the whole pod asks for must cover its containers.
fn pod_resources(spec: &Field) {
    for (name, request) in spec.get("resources.requests").entries() {
        let amounts = spec.items_of("containers").filter_map(|it| it.get("resources.requests").key(name).quantity());
        let total = amounts.fold(0, i128::saturating_add);
        request.refuse_if(
            request.quantity().is_some_and(|own| own < total),
            "It must be at least what the containers request in all.",
        );
    }
    for (name, most) in spec.get("resources.limits").entries().filter(|(_, most)| most.quantity().is_some()) {
        for limit in spec.items_of("containers").map(|container| container.get("resources.limits").key(name)) {
            limit.refuse_if(limit.quantity() > most.quantity(), "It must not be more than the limit of the whole pod.");
        }
    }
}

fn dns(config: &Field) {
    config.get("nameservers").at_most_items(3).item_format(Format::Ip);
    config.items_of("options").for_each(|option| _ = option.requires("name"));
    for search in config.get("searches").at_most_items(32).items() {
        let name = search.text().strip_suffix('.').unwrap_or(search.text());
        let is_valid = match config.since(33) {
            true => search.is(".") || Format::DnsName.fits(&name.replace('_', "a")),
            false => Format::DnsName.fits(name),
        };
        search.refuse_if(!is_valid, "It must be a DNS name in lowercase.");
    }
}

fn toleration(toleration: &Field) {
    let operator = toleration.get("operator");
    let has_key = toleration.get("key").format(Format::QualifiedName).is_set();
    operator.refuse_if(!has_key && !operator.is("Exists"), "It must be `Exists` when there is no `key`.");
    if !toleration.since(35) {
        operator.one_of("Equal Exists");
    }
    toleration
        .get("value")
        .forbidden_if(operator.is("Exists"), "with the operator `Exists`")
        .format(Format::LabelValue);
    toleration
        .get("tolerationSeconds")
        .forbidden_if(!toleration.get("effect").is("NoExecute"), "unless `effect` is `NoExecute`");
}

fn node_requirement(requirement: &Field) {
    let key = requirement.requires("key operator").get("key");
    let operator = requirement.get("operator");
    let values = requirement.get("values");
    values.set_only_if(!operator.is("Exists DoesNotExist"), "with an operator that compares");
    if requirement.is_within("matchFields") {
        key.one_of("metadata.name");
        operator.one_of("In NotIn");
        values.at_most_items(1).item_format(Format::DnsName);
        return;
    }
    key.format(Format::QualifiedName);
    if operator.is("Gt Lt") {
        values.at_most_items(1);
    }
    if requirement.since(33) && !requirement.is_within("preference") {
        values.item_format(Format::LabelValue);
    }
}

fn label_keys<'a>(term: &Field<'a>, lists: &'a str) {
    for keys in term.each(lists) {
        keys.forbidden_if(!term.get("labelSelector").is_set(), "without `labelSelector`")
            .item_format(Format::QualifiedName);
    }
    for key in term.items_of("matchLabelKeys") {
        key.refuse_if(
            term.items_of("mismatchLabelKeys").any(|other| other.value == key.value),
            "It is in `mismatchLabelKeys` too.",
        );
    }
}
