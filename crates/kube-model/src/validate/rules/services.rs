//! Services and their Endpoints.

use std::net::IpAddr;

use crate::validate::field::{Field, unique_as};
use crate::validate::formats::{Format, ip};

pub(super) fn check(field: &Field, type_name: &str) {
    match type_name {
        "Service" => source_ranges(field),
        "ServiceSpec" => {
            ports(field);
            addresses(field);
            policies(field);
        }
        "ServicePort" | "EndpointPort" => {
            field.get("name").format(Format::DnsLabel);
            field.get("port").required().between(1, 65535);
            // By default it is the port, whose fault is told once.
            if field.value["targetPort"] != field.value["port"] {
                field.get("targetPort").port();
            }
            field.get("appProtocol").format(Format::QualifiedName);
        }
        "ClientIPConfig" => _ = field.get("timeoutSeconds").between(1, 86400),
        "EndpointSubset" => {
            field.refuse_if(
                field.items_of("addresses notReadyAddresses").next().is_none(),
                "It needs `addresses` or `notReadyAddresses`.",
            );
            require_names(&field.get("ports"));
        }
        "EndpointAddress" => {
            routable(field.get("ip").required());
            field.get("hostname").format(Format::DnsLabel);
            field.get("nodeName").format(Format::DnsName);
        }
        _ => {}
    }
}

pub(super) fn routable(address: &Field) {
    let is_special = match ip(address.text()) {
        Some(IpAddr::V4(ip)) => ip.is_unspecified() || ip.is_loopback() || ip.is_link_local(),
        Some(IpAddr::V6(ip)) => ip.is_unspecified() || ip.is_loopback() || ip.is_unicast_link_local(),
        None => false,
    };
    address.format(Format::Ip).refuse_if(is_special, "It must not be an unspecified, loopback or link-local address.");
}

fn require_names(ports: &Field) {
    for name in ports.items().map(|port| port.get("name")) {
        name.refuse_if(ports.len() > 1 && name.is_zero(), "It is required when there are several ports.");
    }
}

fn is_headless(spec: &Field) -> bool {
    spec.get("clusterIP").is("None")
}

fn ports(spec: &Field) {
    let ports = spec.get("ports");
    let service_type = spec.get("type");
    if !is_headless(spec) && !service_type.is("ExternalName") {
        ports.required();
    }
    require_names(ports.unique_by("name"));
    for number in ["port", "nodePort"] {
        let numbered = ports.items().filter(|port| !port.get(number).is_zero());
        unique_as(numbered, &format!("`{number}` and `protocol`"), |port| {
            (port.get(number).number(), port.get("protocol").text())
        });
    }
    for port in ports.items() {
        port.get("nodePort").forbidden_if(service_type.is("ClusterIP"), "when `type` is `ClusterIP`");
        // The cluster's own range is narrower, and only it knows that.
        port.get("nodePort").between(0, 65535);
    }
}

fn addresses(spec: &Field) {
    let service_type = spec.get("type");
    let address = spec.get("clusterIP");
    let list = spec.get("clusterIPs");
    if service_type.is("ExternalName") {
        for field in spec.each("clusterIP clusterIPs ipFamilies ipFamilyPolicy") {
            field.forbidden_if(true, "when `type` is `ExternalName`");
        }
        let name = spec.get("externalName");
        let is_name = Format::DnsName.fits(name.text().strip_suffix('.').unwrap_or(name.text()));
        name.required().refuse_if(!is_name, "It must be a DNS name in lowercase.");
    }
    address.refuse_if(
        is_headless(spec) && service_type.is("NodePort LoadBalancer"),
        "Only a Service of the type `ClusterIP` can be headless.",
    );
    for each in list.at_most_items(2).items().chain([address.clone()]).filter(|each| !each.is("None")) {
        each.format(Format::Ip);
    }
    if list.is_set() {
        list.refuse_if(is_headless(spec) && list.len() > 1, "It can have nothing beside `None`.");
        address.refuse_if(list.value[0] != *address.value, "It must be the first of `clusterIPs`.");
    }
    let families = spec.get("ipFamilies");
    families.items().for_each(|family| _ = family.one_of("IPv4 IPv6"));
    unique_as(families.items(), "value", Field::text);
    let policy = spec.get("ipFamilyPolicy");
    policy.refuse_if(
        policy.is("SingleStack") && families.len().max(list.len()) > 1,
        "It must allow both families when two are given.",
    );
    spec.items_of("externalIPs").for_each(|address| routable(&address));
    spec.get("selector").labels();
}

fn policies(spec: &Field) {
    let service_type = spec.get("type");
    let is_balanced = service_type.is("LoadBalancer");
    for field in spec.each("loadBalancerClass allocateLoadBalancerNodePorts loadBalancerSourceRanges") {
        field.forbidden_if(!is_balanced, "unless `type` is `LoadBalancer`");
    }
    spec.get("loadBalancerClass").format(Format::QualifiedName);
    let is_external =
        service_type.is("NodePort LoadBalancer") || (service_type.is("ClusterIP") && spec.get("externalIPs").is_set());
    let policy = spec.get("externalTrafficPolicy");
    policy.forbidden_if(!is_external, "unless the Service can be reached from outside the cluster");
    let health = spec.get("healthCheckNodePort");
    health.between(1, 65535).forbidden_if(
        !is_balanced || !policy.is("Local"),
        "unless `type` is `LoadBalancer` and `externalTrafficPolicy` is `Local`",
    );
    if spec.since(31) {
        spec.get("trafficDistribution").one_of(if spec.since(34) {
            "PreferClose PreferSameZone PreferSameNode"
        } else {
            "PreferClose"
        });
    }
}

fn source_ranges(service: &Field) {
    let ranges = service.get("spec.loadBalancerSourceRanges");
    let why = "It must be a range of IP addresses in CIDR notation.";
    ranges.items().for_each(|range| _ = range.refuse_if(!Format::Cidr.fits(range.text().trim()), why));
    let annotation = service.get("metadata.annotations").key("service.beta.kubernetes.io/load-balancer-source-ranges");
    if !ranges.is_set() {
        annotation.forbidden_if(!service.get("spec.type").is("LoadBalancer"), "unless `type` is `LoadBalancer`");
        let list = annotation.text().trim();
        annotation.refuse_if(!list.is_empty() && !list.split(',').all(|range| Format::Cidr.fits(range.trim())), why);
    }
}
