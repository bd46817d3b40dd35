//! Ingresses, NetworkPolicies and EndpointSlices.

use std::net::IpAddr;

use super::services::routable;
use crate::validate::field::{Field, unique_as};
use crate::validate::formats::{Format, cidr, ip};

pub(super) fn check(field: &Field, type_name: &str) {
    match type_name {
        "Ingress" => {
            let class = field.get("spec.ingressClassName");
            let annotation = field.get("metadata.annotations").key("kubernetes.io/ingress.class");
            let may_agree = field.since(27) && annotation.value == class.value;
            annotation.forbidden_if(class.is_set() && !may_agree, "beside another class in `spec.ingressClassName`");
        }
        "IngressSpec" => {
            field.refuse_if(
                !field.each("defaultBackend rules").any(|it| it.is_set()),
                "It needs `rules` or `defaultBackend`.",
            );
            field.get("ingressClassName").format(Format::DnsName);
        }
        "IngressRule" => {
            let host = field.get("host");
            host.format(Format::Host)
                .refuse_if(ip(host.text()).is_some(), "It must be a DNS name, and not an IP address.");
        }
        "IngressTLS" => {
            field.get("hosts").item_format(Format::Host);
            field.get("secretName").format(Format::DnsName);
        }
        "HTTPIngressRuleValue" => _ = field.requires("paths"),
        "HTTPIngressPath" => path(field),
        "IngressBackend" => reference(&field.exactly_one_of("service resource").get("resource")),
        "IngressServiceBackend" => {
            field.get("name").required().format(if field.since(36) { Format::DnsLabel } else { Format::ServiceName });
            field.get("port").exactly_one_of("number name").each("number name").for_each(|port| _ = port.port());
        }
        "IngressClassSpec" => _ = field.get("controller").required().format(Format::DomainPath).at_most_bytes(250),
        "IngressClassParametersReference" => {
            reference(field);
            let is_namespaced = field.get("scope").one_of("Cluster Namespace").is("Namespace");
            field.get("namespace").set_only_if(is_namespaced, "when `scope` is `Namespace`").format(Format::DnsLabel);
        }
        "NetworkPolicySpec" => _ = field.get("policyTypes").at_most_items(2),
        "NetworkPolicyPort" => {
            let port = field.get("port");
            let end = field.get("endPort");
            end.forbidden_if(port.port().number().is_none(), "unless `port` is a number");
            end.between(port.number().unwrap_or(1), 65535);
        }
        "NetworkPolicyPeer" => {
            let has_selector = field.each("podSelector namespaceSelector").any(|selector| selector.is_set());
            let has_block = field.get("ipBlock").forbidden_if(has_selector, "beside a selector").is_set();
            field.refuse_if(!has_selector && !has_block, "It needs `podSelector`, `namespaceSelector` or `ipBlock`.");
        }
        "IPBlock" => {
            let range = cidr(field.get("cidr").required().format(Format::Cidr).text());
            for except in field.get("except").item_format(Format::Cidr).items() {
                let is_outside =
                    range.zip(cidr(except.text())).is_some_and(|(outer, inner)| !is_strictly_within(inner, outer));
                except.refuse_if(is_outside, "It must be a smaller range within `cidr`.");
            }
        }
        "EndpointSlice" => slice(field),
        _ => {}
    }
}

fn path(rule: &Field) {
    let path = rule.requires("pathType").get("path");
    let text = path.text();
    let is_literal = rule.get("pathType").is("Exact Prefix");
    path.refuse_if(!text.starts_with('/') && (is_literal || !text.is_empty()), "It must start with a slash.");
    let is_ambiguous = ["//", "/./", "/../", "%2f", "%2F"].iter().any(|part| text.contains(part))
        || text.ends_with("/..")
        || text.ends_with("/.");
    path.refuse_if(is_literal && is_ambiguous, "It must have no empty part, part of dots or escaped slash.");
}

fn reference(reference: &Field) {
    reference.requires("kind name").get("apiGroup").format(Format::DnsName);
    reference.each("kind name").for_each(|name| _ = name.format(Format::PathSegment));
}

fn is_strictly_within((inner, inner_bits): (IpAddr, u32), (outer, outer_bits): (IpAddr, u32)) -> bool {
    let bits = |address| match address {
        IpAddr::V4(address) => u128::from(address.to_bits()) << 96,
        IpAddr::V6(address) => address.to_bits(),
    };
    inner.is_ipv4() == outer.is_ipv4()
        && inner_bits > outer_bits
        && (bits(inner) ^ bits(outer)).leading_zeros() >= outer_bits
}

fn slice(slice: &Field) {
    let family = slice.requires("addressType").get("addressType");
    for endpoint in slice.get("endpoints").at_most_items(1000).items() {
        for address in endpoint.requires("addresses").get("addresses").at_most_items(100).items() {
            if family.is("IPv4 IPv6") {
                routable(&address);
                address.refuse_if(
                    address.text().contains(':') != family.is("IPv6"),
                    "It must be of the family in `addressType`.",
                );
            }
        }
        endpoint.get("hostname").format(Format::DnsLabel);
        endpoint.get("nodeName").format(Format::DnsName);
    }
    unique_as(slice.items_of("ports"), "`name`", |port| port.get("name").text());
    for port in slice.items_of("ports") {
        port.get("appProtocol").format(Format::QualifiedName);
        if !port.get("name").is_zero() {
            port.get("name").format(Format::DnsLabel);
        }
    }
}
