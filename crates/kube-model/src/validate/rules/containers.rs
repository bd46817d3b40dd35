//! A container: its ports, variables, probes, resources and security context.

use crate::quantity::Quantity;
use crate::validate::field::Field;
use crate::validate::formats::{Format, has_backstep};

/// The largest user or group ID.
pub(super) const MAX_ID: i64 = i32::MAX as i64;
const ONE: i128 = 1_000_000_000;

const ENV_FIELDS: &str = "metadata.name metadata.namespace metadata.uid spec.nodeName spec.serviceAccountName \
    status.hostIP status.hostIPs status.podIP status.podIPs";
const VOLUME_FIELDS: &str = "metadata.name metadata.namespace metadata.uid metadata.labels metadata.annotations";

pub(super) fn check(field: &Field, type_name: &str) {
    match type_name {
        "Container" => container(field),
        "ContainerPort" => {
            field.get("name").format(Format::PortName);
            field.get("containerPort").required().between(1, 65535);
            field.get("hostPort").between(1, 65535);
        }
        "EnvVar" => _ = field.at_most_one_of("value valueFrom").get("name").required().format(env_name(field)),
        "EnvVarSource" => _ = field.exactly_one_of("fieldRef resourceFieldRef configMapKeyRef secretKeyRef fileKeyRef"),
        "EnvFromSource" => _ = field.exactly_one_of("configMapRef secretRef").get("prefix").format(env_name(field)),
        "ConfigMapEnvSource" | "SecretEnvSource" => {
            // The server checks this name as a prefix, which may end in a dash.
            let name = field.get("name");
            if !name.required().text().strip_suffix('-').is_some_and(|start| Format::DnsName.fits(&format!("{start}a")))
            {
                name.format(Format::DnsName);
            }
        }
        "ConfigMapKeySelector" | "SecretKeySelector" => {
            field.requires("name key").get("name").format(Format::DnsName);
            field.get("key").format(Format::DataKey);
        }
        "ObjectFieldSelector" => pod_field(field),
        "ResourceFieldSelector" => resource_field(field),
        "Probe" => probe(field),
        "LifecycleHandler" => _ = field.exactly_one_of("exec httpGet tcpSocket sleep"),
        "SleepAction" if field.since(30) => _ = field.get("seconds").at_least(if field.since(33) { 0 } else { 1 }),
        "ExecAction" => _ = field.requires("command"),
        "HTTPGetAction" | "TCPSocketAction" => _ = field.get("port").required().port(),
        "GRPCAction" if field.since(24) => _ = field.get("port").between(1, 65535),
        "HTTPHeader" => _ = field.get("name").required().format(Format::HeaderName),
        "VolumeMount" => mount(field),
        "VolumeDevice" => {
            let path = field.requires("name devicePath").get("devicePath");
            path.refuse_if(has_backstep(path.text()), "It must not lead to a parent folder.");
        }
        "ResourceRequirements" => resources(field),
        "ContainerResizePolicy" if field.since(33) => {
            field.get("resourceName").required().one_of("cpu memory");
            field.get("restartPolicy").required().one_of("NotRequired RestartContainer");
        }
        "SecurityContext" => security(field),
        "SeccompProfile" => {
            let is_local = field.get("type").required().is("Localhost");
            field
                .get("localhostProfile")
                .set_only_if(is_local, "with the type `Localhost`")
                .format(Format::RelativePath);
        }
        "AppArmorProfile" => {
            let is_local = field.get("type").required().is("Localhost");
            let profile = field.get("localhostProfile");
            if profile.set_only_if(is_local, "with the type `Localhost`").is_set() {
                profile.required().refuse_if(is_padded(profile.text()), "It must not start or end with a space.");
            }
        }
        "WindowsSecurityContextOptions" => {
            field.get("gmsaCredentialSpecName").format(Format::DnsName);
            field.each("gmsaCredentialSpec runAsUserName").filter(Field::is_set).for_each(|it| _ = it.required());
        }
        _ => {}
    }
}

pub(super) fn is_padded(text: &str) -> bool {
    text.trim().len() < text.len()
}

fn env_name(field: &Field) -> Format {
    if field.since(32) { Format::EnvName } else { Format::PlainEnvName }
}

fn container(container: &Field) {
    container.requires("name image").get("name").format(Format::DnsLabel);
    let image = container.get("image");
    image.refuse_if(
        is_padded(image.text()) && container.object()["kind"] == "Pod",
        "It must not start or end with a space.",
    );
    container.get("ports").unique_by("name");
    container.get("volumeMounts").unique_by("mountPath");
    container.get("volumeDevices").unique_by("name").unique_by("devicePath");
    if container.since(33) {
        container.get("resizePolicy").unique_by("resourceName");
    }
    let is_privileged = container.value["securityContext"]["privileged"] == true;
    for propagation in container.items_of("volumeMounts").map(|mount| mount.get("mountPropagation")) {
        propagation.refuse_if(
            propagation.is("Bidirectional") && !is_privileged,
            "Only a privileged container can mount both ways.",
        );
    }
    let restart = container.get("restartPolicy");
    let is_init = container.is_within("initContainers");
    if container.since(35) {
        restart.one_of("Always Never OnFailure");
    } else if container.since(29) {
        restart.forbidden_if(!is_init, "outside an init container").one_of("Always");
    }
    if is_init && !restart.is("Always") {
        for field in container.each("lifecycle livenessProbe readinessProbe startupProbe") {
            field.forbidden_if(true, "in an init container, unless its `restartPolicy` is `Always`");
        }
    }
}

fn mount(mount: &Field) {
    mount.requires("name mountPath").at_most_one_of("subPath subPathExpr");
    mount.each("subPath subPathExpr").for_each(|path| _ = path.format(Format::RelativePath));
    let recursive = mount.get("recursiveReadOnly");
    if mount.since(31) && recursive.one_of("Disabled IfPossible Enabled").is("IfPossible Enabled") {
        recursive.refuse_if(mount.value["readOnly"] != true, "It needs `readOnly`.");
        recursive.refuse_if(
            mount.get("mountPropagation").is("Bidirectional HostToContainer"),
            "It cannot go with `mountPropagation`.",
        );
    }
}

fn probe(probe: &Field) {
    probe.exactly_one_of("exec httpGet tcpSocket grpc");
    for number in probe.each("initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold") {
        number.at_least(0);
    }
    let is_readiness = probe.name() == "readinessProbe";
    let successes = probe.get("successThreshold");
    successes.refuse_if(!is_readiness && successes.number() != Some(1), "It must be 1, except in a readiness probe.");
    if probe.since(25) {
        probe.get("terminationGracePeriodSeconds").forbidden_if(is_readiness, "in a readiness probe").at_least(1);
    }
}

fn pod_field(selector: &Field) {
    selector.get("apiVersion").one_of("v1");
    let path = selector.get("fieldPath");
    let entry = |map| path.text().strip_prefix(map)?.strip_prefix("['")?.strip_suffix("']");
    match (entry("metadata.labels"), entry("metadata.annotations")) {
        (Some(key), _) => path.refuse_if(!Format::QualifiedName.fits(key), "It must name a valid label."),
        (_, Some(key)) => path.refuse_if(!Format::AnnotationKey.fits(key), "It must name a valid annotation."),
        _ if selector.is_within("volumes") => path.required().one_of(VOLUME_FIELDS),
        // This is an old name of `spec.nodeName`.
        _ if path.is("spec.host") => &path,
        _ => path.required().one_of(ENV_FIELDS),
    };
}

fn resource_field(selector: &Field) {
    if selector.is_within("volumes") {
        selector.requires("containerName");
    }
    let resource = selector.get("resource");
    let name =
        resource.text().strip_prefix("limits.").or(resource.text().strip_prefix("requests.")).unwrap_or_default();
    resource
        .required()
        .refuse_if(!is_container_resource(name), "It must be a limit or a request, such as `limits.cpu`.");
    let divisor = selector.get("divisor");
    if divisor.quantity() != Some(0) {
        divisor.one_of(if name == "cpu" { "1m 1" } else { "1 1k 1M 1G 1T 1P 1E 1Ki 1Mi 1Gi 1Ti 1Pi 1Ei" });
    }
}

pub(super) fn is_container_resource(name: &str) -> bool {
    matches!(name, "cpu" | "memory" | "ephemeral-storage") || name.starts_with("hugepages-")
}

/// Whether it is a resource that a device plugin or the like adds.
pub(super) fn is_extended_resource(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

pub(super) fn is_fraction(amount: &Field) -> bool {
    amount.quantity().is_some_and(|nanos| nanos % ONE != 0)
}

/// Checks a map from the names of a container's resources to amounts.
pub(super) fn amounts(list: &Field) {
    for (name, amount) in list.key_format(Format::QualifiedName).entries() {
        let is_known = is_container_resource(name) || (name.contains('/') && !name.starts_with("requests."));
        amount.refuse_if(
            !is_known,
            "The key must be `cpu`, `memory`, `ephemeral-storage`, `hugepages-` and a size, or a name with a domain.",
        );
        amount
            .not_negative()
            .refuse_if(is_extended_resource(name) && is_fraction(&amount), "It must be a whole number.");
    }
}

fn resources(resources: &Field) {
    let is_pods = !resources.is_within("containers") && !resources.is_within("initContainers");
    if is_pods && !resources.since(34) {
        return;
    }
    let limits = resources.get("limits");
    let requests = resources.get("requests");
    amounts(&limits);
    amounts(&requests);
    for (name, request) in requests.entries() {
        let limit = limits.key(name);
        if is_extended_resource(name) || name.starts_with("hugepages-") {
            request.refuse_if(request.quantity() != limit.quantity(), "It needs a limit of the same amount.");
        }
        let is_over = request.quantity().zip(limit.quantity()).is_some_and(|(request, limit)| request > limit);
        request.refuse_if(is_over, "It must not be more than the limit.");
    }
    let all = || limits.entries().chain(requests.entries());
    let has_ordinary = all().any(|(name, _)| matches!(name, "cpu" | "memory"));
    for (name, amount) in all() {
        let is_huge = name.starts_with("hugepages-");
        if let Some(size) = name.strip_prefix("hugepages-") {
            let page = Quantity::of(&size.into()).map(|size| size.nanos).filter(|size| *size > 0);
            let is_whole = page.zip(amount.quantity()).is_some_and(|(page, amount)| amount % page == 0);
            amount.refuse_if(!is_whole, "It must be a multiple of the page size in its key.");
        }
        amount.refuse_if(is_huge && !has_ordinary, "It needs `cpu` or `memory` beside it.");
        amount.refuse_if(
            is_pods && !is_huge && !matches!(name, "cpu" | "memory"),
            "A whole pod can only ask for `cpu`, `memory` and huge pages.",
        );
    }
    resources.get("claims").forbidden_if(is_pods, "for a whole pod");
}

fn security(context: &Field) {
    context.each("runAsUser runAsGroup").for_each(|id| _ = id.between(0, MAX_ID));
    let escalation = context.get("allowPrivilegeEscalation");
    let is_admin = context.items_of("capabilities.add").any(|capability| capability.is("CAP_SYS_ADMIN"));
    escalation.refuse_if(
        escalation.value == false && (context.value["privileged"] == true || is_admin),
        "It cannot be false in a container that is privileged or has `CAP_SYS_ADMIN`.",
    );
}
