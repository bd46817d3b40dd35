//! Schema violations in the words of Helm's validator.

use std::fmt::Write;

use boon::ErrorKind;
use chartroom_value::Value;
use serde_json::{Number, Value as Json};

use super::patterns::Patterns;
use crate::error::show;
use crate::{Step, Violation};

/// Writes Helm's nested list, with each path as a JSON pointer that leaves out the first `skipped` steps.
pub(super) fn list(text: &mut String, violations: &[Violation], skipped: usize, depth: usize) {
    for violation in violations {
        let pointer: String = violation.path.0[skipped..]
            .iter()
            .map(|step| match step {
                Step::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
                Step::Index(index) => format!("/{index}"),
            })
            .collect();
        let _ = writeln!(text, "{}- at {}: {}", "  ".repeat(depth), quote(&pointer), violation.message);
        list(text, &violation.causes, skipped, depth + 1);
    }
}

pub(super) fn describe(kind: &ErrorKind, patterns: &Patterns) -> String {
    let count = |keyword, got, want| format!("{keyword}: got {got}, want {want}");
    let bound = |keyword, got, want| format!("{keyword}: got {}, want {}", number(got), number(want));
    match kind {
        ErrorKind::Type { got, want } => format!("got {got}, want {}", join(want.iter(), " or ")),
        ErrorKind::Enum { want } if want.iter().any(is_compound) => "'enum' failed".into(),
        ErrorKind::Enum { want } if want.len() == 1 => format!("value must be {}", literal(&want[0])),
        ErrorKind::Enum { want } => format!("value must be one of {}", join(want.iter().map(literal), ", ")),
        ErrorKind::Const { want } if is_compound(want) => "'const' failed".into(),
        ErrorKind::Const { want } => format!("value must be {}", literal(want)),
        ErrorKind::Required { want } if want.len() == 1 => format!("missing property {}", quoted(want)),
        ErrorKind::Required { want } => format!("missing properties {}", quoted(want)),
        ErrorKind::AdditionalProperties { got } => format!("additional properties {} not allowed", quoted(got)),
        ErrorKind::AdditionalItems { got } => format!("last {got} additionalItem(s) not allowed"),
        ErrorKind::PropertyName { prop } => format!("invalid propertyName {}", quote(prop)),
        ErrorKind::Dependency { prop, missing } | ErrorKind::DependentRequired { prop, missing } => {
            format!("properties {} required, if {} exists", quoted(missing), quote(prop))
        }
        ErrorKind::MinProperties { got, want } => count("minProperties", got, want),
        ErrorKind::MaxProperties { got, want } => count("maxProperties", got, want),
        ErrorKind::MinItems { got, want } => count("minItems", got, want),
        ErrorKind::MaxItems { got, want } => count("maxItems", got, want),
        ErrorKind::MinLength { got, want } => count("minLength", got, want),
        ErrorKind::MaxLength { got, want } => count("maxLength", got, want),
        ErrorKind::MinContains { got, want } => contains("min", got, *want),
        ErrorKind::MaxContains { got, want } => contains("max", got, *want),
        ErrorKind::Minimum { got, want } => bound("minimum", got, want),
        ErrorKind::Maximum { got, want } => bound("maximum", got, want),
        ErrorKind::ExclusiveMinimum { got, want } => bound("exclusiveMinimum", got, want),
        ErrorKind::ExclusiveMaximum { got, want } => bound("exclusiveMaximum", got, want),
        ErrorKind::MultipleOf { got, want } => bound("multipleOf", got, want),
        ErrorKind::Pattern { got, want } => {
            format!("{} does not match pattern {}", quote(got), quote(patterns.as_written(want)))
        }
        ErrorKind::Not => "'not' failed".into(),
        ErrorKind::AllOf => "'allOf' failed".into(),
        ErrorKind::AnyOf => "'anyOf' failed".into(),
        ErrorKind::OneOf(None) => "'oneOf' failed, none matched".into(),
        ErrorKind::OneOf(Some((first, second))) => format!("'oneOf' failed, subschemas {first}, {second} matched"),
        alike => alike.to_string(),
    }
}

fn contains(extreme: &str, matched: &[usize], want: usize) -> String {
    let outcome = match matched.len() {
        0 => "none matched".into(),
        count => format!("matched {count} items at {}", join(matched, " ")),
    };
    format!("{extreme} {want} items required to match contains schema, but {outcome}")
}

fn is_compound(value: &Json) -> bool {
    value.is_array() || value.is_object()
}

fn literal(value: &Json) -> String {
    match value {
        Json::String(text) => quote(text),
        Json::Null => "<nil>".into(),
        other => other.to_string(),
    }
}

fn number(number: &Number) -> String {
    show(&Value::Float(number.as_f64().unwrap_or(f64::NAN)))
}

fn quote(text: &str) -> String {
    let quoted = crate::files::quote(text);
    format!("'{}'", quoted[1..quoted.len() - 1].replace("\\\"", "\"").replace('\'', "\\'"))
}

fn quoted(names: &[impl AsRef<str>]) -> String {
    join(names.iter().map(|name| quote(name.as_ref())), ", ")
}

fn join(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}
