//! Label selectors.

use serde_json::Value;

use crate::json::{entries, items, text};

/// Whether a selector with `matchLabels` and `matchExpressions` picks what has these labels.
pub fn selects(selector: &Value, labels: &Value) -> bool {
    let holds = |requirement: &Value| {
        let label = labels.get(text(&requirement["key"]));
        let is_listed = label.is_some_and(|label| items(&requirement["values"]).contains(label));
        match text(&requirement["operator"]) {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => label.is_some(),
            "DoesNotExist" => label.is_none(),
            _ => true,
        }
    };
    has_labels(&selector["matchLabels"], labels) && items(&selector["matchExpressions"]).iter().all(holds)
}

/// Whether `labels` has each of `wanted`, as a Service asks.
pub fn has_labels(wanted: &Value, labels: &Value) -> bool {
    entries(wanted).all(|(key, value)| labels.get(key) == Some(value))
}
