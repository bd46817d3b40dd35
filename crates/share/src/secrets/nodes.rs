//! Reads Kubernetes objects from a YAML outline.

use chartroom_value::yaml::{Node, NodeKind};

pub fn pairs(node: &Node) -> impl Iterator<Item = (String, &Node)> {
    let pairs = if let NodeKind::Map { pairs, .. } = &node.kind { &**pairs } else { &[] };
    pairs.iter().map(|pair| (pair.name().map(|name| name.lossy().into_owned()).unwrap_or_default(), &pair.value))
}

pub fn text_of(node: &Node) -> Option<String> {
    if let NodeKind::Scalar(scalar) = &node.followed().kind { Some(scalar.text.lossy().into_owned()) } else { None }
}

pub fn field<'a>(node: &'a Node, name: &str) -> Option<&'a Node> {
    pairs(node).filter(|(key, _)| key == name).last().map(|(_, value)| value)
}

pub fn name_of(object: &Node) -> Option<String> {
    text_of(field(field(object, "metadata")?, "name")?)
}

/// As `Kind/name`.
pub fn label(object: &Node) -> Option<String> {
    Some(format!("{}/{}", text_of(field(object, "kind")?)?, name_of(object)?))
}
