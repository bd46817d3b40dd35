//! The field that each line of an object's YAML belongs to.

use chartroom_kube_model::{Key, Path, Step};
use chartroom_value::yaml::{self, Node, NodeKind};

use crate::mask::Mask;

pub(crate) struct Fields<'a> {
    text: &'a str,
    roots: Vec<Node>,
}

fn name_of(item: &Node) -> Option<String> {
    let NodeKind::Map { pairs, .. } = &item.kind else { return None };
    let name = pairs.iter().find(|pair| pair.name().is_some_and(|key| key == "name"))?;
    let NodeKind::Scalar(name) = &name.value.kind else { return None };
    Some(Mask::without_fingerprints(&name.text.lossy()))
}

impl<'a> Fields<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, roots: yaml::outline(text.as_bytes()).unwrap_or_default() }
    }

    /// `line` is a slice of the text. A list's items go by their names, and its plain items count as lines of the list.
    pub fn at(&self, line: &str) -> String {
        let end = line.as_ptr().addr() - self.text.as_ptr().addr() + line.len();
        let (mut path, mut within) = (Path::default(), self.roots.first());
        while let Some(node) = within.take() {
            match &node.kind {
                NodeKind::Map { pairs, .. } => {
                    if let Some(pair) = pairs[..pairs.partition_point(|pair| pair.key.range.start < end)].last() {
                        path.0.extend(pair.name().map(|name| Step::Field(name.lossy().into())));
                        within = Some(&pair.value);
                    }
                }
                NodeKind::List { items, .. } => {
                    let before = &items[..items.partition_point(|item| item.range.start < end)];
                    if let Some(item) = before.last().filter(|item| !matches!(item.kind, NodeKind::Scalar(_))) {
                        let named = name_of(item).map(|name| Step::Item([("name".into(), Key::Text(name))].into()));
                        path.0.push(named.unwrap_or(Step::Index(before.len() - 1)));
                        within = Some(item);
                    }
                }
                _ => {}
            }
        }
        path.to_string()
    }
}
