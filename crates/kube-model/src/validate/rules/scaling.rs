//! HorizontalPodAutoscalers and PodDisruptionBudgets.

use crate::validate::field::Field;
use crate::validate::formats::Format;

/// Each type of metric, and the field that describes it.
const METRICS: [(&str, &str); 5] = [
    ("Resource", "resource"),
    ("ContainerResource", "containerResource"),
    ("Pods", "pods"),
    ("Object", "object"),
    ("External", "external"),
];

pub(super) fn check(field: &Field, type_name: &str) {
    match type_name {
        "HorizontalPodAutoscalerSpec" => {
            // Zero needs a feature gate, and a metric that does not come from pods.
            let may_stop =
                field.since(36) && field.items_of("metrics").any(|metric| metric.get("type").is("Object External"));
            let least = field.get("minReplicas").at_least(if may_stop { 0 } else { 1 }).number();
            let most = field.get("maxReplicas");
            most.required().at_least(1).refuse_if(most.number() < least, "It must be at least `minReplicas`.");
            field.get("targetCPUUtilizationPercentage").at_least(1);
        }
        "CrossVersionObjectReference" => {
            field.requires("kind name").each("kind name").for_each(|name| _ = name.format(Format::PathSegment));
            let version = field.get("apiVersion");
            if field.since(34) {
                let slashes = version.text().matches('/').count();
                let needs_group = field.name() == "scaleTargetRef" && !field.get("kind").is("ReplicationController");
                version.refuse_if(
                    slashes > 1 || (needs_group && slashes == 0),
                    "It must be a group and a version, such as `apps/v1`.",
                );
            }
        }
        "MetricSpec" => {
            let metric_type = field.get("type");
            metric_type.required().one_of("Resource ContainerResource Pods Object External");
            for (_, source) in METRICS.iter().filter(|(name, _)| metric_type.is(name)) {
                field.requires(source);
            }
            field.at_most_one_of("resource containerResource pods object external");
        }
        "ResourceMetricSource" | "ContainerResourceMetricSource" => {
            field.requires("name").get("target").exactly_one_of("averageUtilization averageValue");
            if type_name == "ContainerResourceMetricSource" {
                field.get("container").required().format(Format::DnsLabel);
                let name = field.get("name");
                let is_known =
                    super::containers::is_container_resource(name.text()) || Format::PrefixedName.fits(name.text());
                name.refuse_if(!is_known, "It must be a resource of a container, such as `cpu`.");
            }
        }
        "PodsMetricSource" => _ = field.get("target.averageValue").required(),
        "ObjectMetricSource" => {
            let target = field.get("target");
            target.refuse_if(
                !target.each("value averageValue").any(|it| it.is_set()),
                "It needs `value` or `averageValue`.",
            );
        }
        "ExternalMetricSource" => _ = field.get("target").exactly_one_of("value averageValue"),
        "MetricIdentifier" => _ = field.get("name").required().format(Format::PathSegment),
        "MetricTarget" => {
            field.get("type").required().one_of("Utilization Value AverageValue");
            field.each("value averageValue averageUtilization").for_each(|amount| _ = amount.positive());
        }
        "HPAScalingRules" => {
            field.get("stabilizationWindowSeconds").between(0, 3600);
            field.get("selectPolicy").one_of("Max Min Disabled");
        }
        "HPAScalingPolicy" => {
            field.requires("type value periodSeconds").get("type").one_of("Pods Percent");
            field.get("value").at_least(1);
            field.get("periodSeconds").between(1, 1800);
        }
        "PodDisruptionBudgetSpec" => {
            field.at_most_one_of("minAvailable maxUnavailable");
            field.each("minAvailable maxUnavailable").for_each(|share| _ = share.share_of_whole());
        }
        _ => {}
    }
}
