//! The field that a line of an object shows.

use std::ops::Range;

use chartroom_kube_model::json::items;
use chartroom_kube_model::{Key, Path, Step};
use chartroom_model::FieldOnLine;
use chartroom_value::yaml::{self, Node, NodeKind};
use serde_json::Value;

use super::field::{scalar_text, value_of};
use super::goal::{Goal, decoded, parse_object};

/// The field on the line at `index` of a document's `text`.
pub fn field_on_line(text: &[u8], index: usize) -> Option<FieldOnLine> {
    let object = parse_object(text).ok()?;
    let mut lines = text.split_inclusive(|byte| *byte == b'\n');
    let start: usize = lines.by_ref().take(index).map(<[u8]>::len).sum();
    let line = start..start + lines.next()?.len();
    let mut path = Vec::new();
    descend(yaml::outline(text).ok()?.first()?, &line, &mut path);
    let mut value = value_of(&object, &path).clone();
    let holder = (0..=path.len()).rev().find(|length| value_of(&object, &path[..*length]).is_object());
    let holder = named(&object, &path[..holder.unwrap_or_default()], false);
    // Nobody thinks of a password in base64.
    if let [Step::Field(data), _] = &mut path[..]
        && data == "data"
        && object["kind"] == "Secret"
        && let Some(plain) = value.as_str().and_then(decoded)
    {
        *data = "stringData".into();
        value = plain.into();
    }
    let value = if path.is_empty() { String::new() } else { typed(&value) };
    Some(FieldOnLine { field: named(&object, &path, true), value, holder })
}

/// Adds the steps from `node` to the innermost field that has some of `line`. What is in braces on one line is one
/// field.
fn descend(node: &Node, line: &Range<usize>, path: &mut Vec<Step>) {
    let touches = |start: usize, end: usize| start < line.end && line.start < end.max(start + 1);
    let is_one_line = line.start <= node.range.start && node.range.end <= line.end;
    let found = match &node.kind {
        NodeKind::Map { flow: true, .. } | NodeKind::List { flow: true, .. } if is_one_line => None,
        NodeKind::Map { pairs, .. } => {
            let pair = pairs.iter().find(|pair| touches(pair.key.range.start, pair.value.range.end));
            pair.and_then(|pair| Some((Step::Field(pair.name()?.to_string()), &pair.value)))
        }
        NodeKind::List { items, .. } => {
            let item = items.iter().enumerate().find(|(_, item)| touches(item.range.start, item.range.end));
            item.map(|(index, item)| (Step::Index(index), item))
        }
        _ => None,
    };
    if let Some((step, child)) = found {
        path.push(step);
        descend(child, line, path);
    }
}

/// `path` with items by their names where those tell them apart. If it `may_change`, a name cannot name its own item.
fn named(object: &Value, path: &[Step], may_change: bool) -> String {
    let step = |depth: usize| {
        let name = value_of(object, &path[..=depth]).get("name").filter(|_| matches!(path[depth], Step::Index(_)))?;
        let is_unique = items(value_of(object, &path[..depth])).iter().filter(|it| it["name"] == *name).count() == 1;
        let is_itself = may_change && matches!(&path[depth + 1..], [Step::Field(field)] if field == "name");
        let text = scalar_text(name).filter(|text| is_unique && !is_itself && !text.contains([',', ']']))?;
        Some(Step::Item([("name".into(), Key::Text(text))].into()))
    };
    Path((0..path.len()).map(|depth| step(depth).unwrap_or_else(|| path[depth].clone())).collect()).to_string()
}

/// What to type for `value`.
fn typed(value: &Value) -> String {
    match value {
        Value::String(text) => match Goal::new("", "", Path::default(), text) {
            goal if goal.value == *value || goal.fallback.is_some() => text.clone(),
            _ => value.to_string(),
        },
        other => String::from_utf8_lossy(&yaml::to_yaml(&other.into()).unwrap_or_default()).trim_end().into(),
    }
}
