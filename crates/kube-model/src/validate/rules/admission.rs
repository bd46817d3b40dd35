//! What extends the API server: webhooks, admission policies, CRDs and APIServices.

use serde_json::Value;

use crate::json::entries;
use crate::validate::field::{Field, unique};
use crate::validate::formats::Format;

pub(super) fn check(field: &Field, type_name: &str) {
    match type_name {
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
            _ = field.get("webhooks").unique_by("name")
        }
        "MutatingWebhook" | "ValidatingWebhook" => {
            field.requires("name sideEffects admissionReviewVersions").get("name").format(Format::FullName);
            field.get("sideEffects").one_of("None NoneOnDryRun");
            field.get("timeoutSeconds").between(1, 30);
            field.get("reinvocationPolicy").one_of("Never IfNeeded");
            review_versions(&field.get("admissionReviewVersions"));
        }
        "WebhookClientConfig" => {
            let url = field.exactly_one_of("url service").get("url");
            let rest =
                url.text().get(..8).filter(|start| start.eq_ignore_ascii_case("https://")).map(|_| &url.text()[8..]);
            let host = rest.and_then(|rest| rest.split('/').next()).unwrap_or_default();
            let is_valid = !host.is_empty()
                && !host.contains(['@', ' '])
                && !url.text().trim_end_matches(['?', '#']).contains(['?', '#']);
            url.refuse_if(url.is_set() && !is_valid, "It must be an https address with no user, query or fragment.");
        }
        "ServiceReference" => {
            field.requires("name namespace").get("port").between(1, 65535);
            let path = field.get("path");
            let text = path.text().strip_suffix('/').unwrap_or(path.text());
            let is_valid = text.is_empty()
                || text.strip_prefix('/').is_some_and(|rest| rest.split('/').all(|part| Format::DnsName.fits(part)));
            path.refuse_if(
                !is_valid,
                "It must start with a slash, and each of its parts must be a DNS name in lowercase.",
            );
        }
        "RuleWithOperations" | "NamedRuleWithOperations" => rule(field),
        "MatchCondition" if field.since(28) => {
            _ = field.requires("name expression").get("name").format(Format::QualifiedName)
        }
        "ValidatingAdmissionPolicySpec" => {
            field.requires("matchConstraints").get("matchConstraints").requires("resourceRules");
            field.refuse_if(
                field.items_of("validations auditAnnotations").next().is_none(),
                "It needs `validations` or `auditAnnotations`.",
            );
        }
        "Validation" => {
            field.requires("expression").get("reason").one_of("Unauthorized Forbidden Invalid RequestEntityTooLarge");
            field.get("message").refuse_if(field.get("message").text().trim().contains('\n'), "It must be one line.");
        }
        "Variable" => _ = field.requires("name expression"),
        "AuditAnnotation" => _ = field.requires("key valueExpression"),
        "ParamKind" => _ = field.requires("apiVersion kind"),
        "ParamRef" => {
            _ = field.exactly_one_of("name selector").get("parameterNotFoundAction").required().one_of("Allow Deny")
        }
        "ValidatingAdmissionPolicyBindingSpec" => {
            field.requires("policyName validationActions").get("policyName").format(Format::DnsName);
            let actions = field.get("validationActions");
            unique(actions.items());
            actions.refuse_if(
                ["Deny", "Warn"].iter().all(|word| actions.items().any(|it| it.is(word))),
                "It cannot have both `Deny` and `Warn`.",
            );
        }
        // A caller may leave out the spec of a large CRD, to have only its metadata checked.
        "CustomResourceDefinition" if field.value["spec"]["versions"].is_array() => definition(field),
        "CustomResourceColumnDefinition" => {
            field.requires("name type jsonPath").get("type").one_of("integer number string boolean date");
            field.get("format").one_of("int32 int64 float double byte date date-time password");
            let path = field.get("jsonPath");
            path.refuse_if(!path.text().starts_with('.'), "It must start with a dot.");
        }
        "CustomResourceConversion" => {
            let has_webhook = field.get("strategy").required().one_of("None Webhook").is("Webhook");
            field.get("webhook.clientConfig").set_only_if(has_webhook, "with the strategy `Webhook`");
            if has_webhook {
                review_versions(field.get("webhook.conversionReviewVersions").required());
            }
        }
        "APIService" => {
            let spec = field.get("spec");
            let name = field.get("metadata.name");
            name.refuse_if(
                name.text() != format!("{}.{}", spec.get("version").text(), spec.get("group").text()),
                "It must be the version, a dot and the group.",
            );
            spec.requires("version").get("groupPriorityMinimum").between(1, 20000);
            spec.get("versionPriority").between(1, 1000);
            spec.at_most_one_of("caBundle insecureSkipTLSVerify");
            for trust in spec.each("caBundle insecureSkipTLSVerify") {
                trust.forbidden_if(!spec.get("service").is_set(), "without a `service`");
            }
        }
        _ => {}
    }
}

fn review_versions(versions: &Field) {
    unique(versions.item_format(Format::ServiceName).items());
    versions.refuse_if(!versions.items().any(|version| version.is("v1 v1beta1")), "It must include `v1` or `v1beta1`.");
}

fn rule(rule: &Field) {
    rule.requires("operations apiGroups apiVersions resources").get("scope").one_of("Cluster Namespaced *");
    for list in rule.each("operations apiGroups apiVersions") {
        list.refuse_if(
            list.len() > 1 && list.items().any(|item| item.is("*")),
            "It cannot have a star beside anything else.",
        );
    }
    rule.items_of("apiVersions resources").for_each(|item| _ = item.required());
    let resources = rule.get("resources");
    resources.refuse_if(
        resources.len() > 1 && resources.items().any(|item| item.is("*/*")),
        "It cannot have `*/*` beside anything else.",
    );
}

fn definition(crd: &Field) {
    let spec = crd.get("spec");
    let group = spec.requires("scope versions").get("group");
    group.format(Format::DnsName).refuse_if(!group.text().contains('.'), "It must be a domain with at least one dot.");
    spec.get("scope").one_of("Namespaced Cluster");
    spec.get("preserveUnknownFields").forbidden_if(true, "in a new CRD");
    let names = spec.get("names");
    for name in names.requires("plural kind").each("plural singular").chain(names.items_of("shortNames categories")) {
        name.format(Format::ServiceName);
    }
    for kind in names.each("kind listKind") {
        kind.refuse_if(
            !Format::ServiceName.fits(&kind.text().to_ascii_lowercase()),
            "It must be made of letters and digits.",
        );
    }
    let name = crd.get("metadata.name");
    name.refuse_if(
        name.text() != format!("{}.{}", names.get("plural").text(), group.text()),
        "It must be the plural name, a dot and the group.",
    );
    let is_protected =
        ["k8s.io", "kubernetes.io"].iter().any(|domain| format!(".{}", group.text()).ends_with(&format!(".{domain}")));
    if is_protected {
        crd.get("metadata.annotations").key("api-approved.kubernetes.io").required();
    }
    let versions = spec.get("versions");
    let stored = versions.unique_by("name").items().filter(|version| version.value["storage"] == true);
    versions.refuse_if(stored.count() != 1, "Just one version must have `storage` set to true.");
    for version in versions.items() {
        version.get("name").required().format(Format::ServiceName);
        let schema = version.get("schema.openAPIV3Schema");
        schema.required().get("type").one_of("object");
        structure(&schema);
    }
}

/// A CRD's schema must give the type of every field.
fn structure(schema: &Field) {
    let Value::Object(keywords) = schema.value else { return };
    let is_open = ["x-kubernetes-preserve-unknown-fields", "x-kubernetes-int-or-string"]
        .iter()
        .any(|name| schema.value[name] == true);
    let json_type = schema.key("type");
    if !is_open {
        json_type.required();
    }
    json_type.one_of("object array string integer number boolean");
    if json_type.is("array") {
        schema.requires("items");
    }
    for name in ["$ref", "definitions", "patternProperties", "uniqueItems"]
        .into_iter()
        .filter(|name| keywords.contains_key(*name))
    {
        schema.key(name).forbidden_if(true, "in a CRD's schema");
    }
    if entries(&schema.value["properties"]).next().is_some() && schema.value["additionalProperties"] != true {
        schema.key("additionalProperties").forbidden_if(true, "beside `properties`");
    }
    schema.key("properties").entries().for_each(|(_, property)| structure(&property));
    schema.each("items additionalProperties").for_each(|inner| structure(&inner));
}
