//! Line diffs. Both sides are masked first, with fingerprints, so that a secret that changes still shows as a change.

use chartroom_explain::unstructured;
use chartroom_kube_model::{Key, Path, Step};
use chartroom_model::{DiffLine, Hunk, LineChange};
use chartroom_secrets::{Mask, Reading};
use chartroom_value::yaml::{self, Node, NodeKind};
use imara_diff::{Algorithm, Diff, InternedInput};
use serde_json::Value;

use crate::blocks::{restored, with_stand_ins};

const CONTEXT: usize = 3;

/// Two objects as YAML with sorted keys, so that neither comments nor layout count.
pub(crate) fn of_objects(old: Option<&Value>, new: Option<&Value>, mask: &Mask, names_fields: bool) -> Vec<Hunk> {
    if old == new {
        return Vec::new();
    }
    let mask = mask.fingerprinting();
    let [old, new] = [old, new].map(|object| {
        let text = object.and_then(|object| yaml::to_yaml(&unstructured(&with_stand_ins(mask.object(object)))).ok());
        String::from_utf8_lossy(&text.unwrap_or_default()).into_owned()
    });
    between(&old, &new, enclosing_keys, names_fields)
}

pub(crate) fn of_texts(old: &str, new: &str, mask: &Mask) -> Vec<Hunk> {
    let mask = mask.fingerprinting();
    let [old, new] = [old, new].map(|text| mask.text(text.trim(), Reading::Prose));
    between(&old, &new, |_| String::new(), false)
}

/// Two versions of one of the user's own files, unmasked. Each hunk is headed by the number of its first line.
pub fn diff_of_files(old: &str, new: &str) -> Vec<Hunk> {
    between(old, new, |lines| format!("Line {}", lines.len().max(1)), false)
}

fn between(old: &str, new: &str, heading: fn(&[&str]) -> String, names_fields: bool) -> Vec<Hunk> {
    let fields = names_fields.then(|| [old, new].map(Fields::of));
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let mut input = InternedInput::<&str>::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);

    let wide = |range: std::ops::Range<u32>| range.start as usize..range.end as usize;
    let edits: Vec<_> = diff.hunks().map(|edit| (wide(edit.before), wide(edit.after))).collect();
    let hunk = |edits: &[(std::ops::Range<usize>, std::ops::Range<usize>)]| {
        let mut done = edits[0].0.start.saturating_sub(CONTEXT);
        let mut hunk = Hunk { heading: heading(&old[..old.len().min(done + 1)]), lines: Vec::new() };
        let mut add = |change, lines: &[&str]| {
            let fields = fields.as_ref().map(|both| &both[usize::from(change == LineChange::Added)]);
            hunk.lines.extend(lines.iter().map(|line| DiffLine {
                change,
                text: restored(Mask::without_fingerprints(line)),
                field: fields.map(|fields| fields.at(line)).unwrap_or_default(),
            }));
        };
        for (before, after) in edits {
            add(LineChange::Same, &old[done..before.start]);
            add(LineChange::Removed, &old[before.clone()]);
            add(LineChange::Added, &new[after.clone()]);
            done = before.end;
        }
        add(LineChange::Same, &old[done..old.len().min(done + CONTEXT)]);
        hunk
    };
    edits.chunk_by(|first, second| second.0.start - first.0.end <= 2 * CONTEXT).map(hunk).collect()
}

/// The keys that enclose the last of `lines`.
fn enclosing_keys(lines: &[&str]) -> String {
    let depth = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let mut keys = Vec::new();
    let mut inner = lines.last().map_or(0, |line| depth(line));
    for line in lines.iter().rev().filter(|line| !line.is_empty()) {
        if depth(line) < inner {
            inner = depth(line);
            keys.extend(line[inner..].split_once(':').map(|(key, _)| Mask::without_fingerprints(key)));
        }
    }
    keys.reverse();
    keys.join(".")
}

/// Tells the field that each line of an object's YAML belongs to.
struct Fields<'a> {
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
    fn of(text: &'a str) -> Self {
        Self { text, roots: yaml::outline(text.as_bytes()).unwrap_or_default() }
    }

    /// `line` is a slice of the text. A list's items go by their names, and its plain items count as lines of the list.
    fn at(&self, line: &str) -> String {
        let end = line.as_ptr().addr() - self.text.as_ptr().addr() + line.len();
        let mut path = Path::default();
        let mut within = self.roots.first();
        while let Some(node) = within.take() {
            match &node.kind {
                NodeKind::Map { pairs, .. } => {
                    if let Some(pair) = pairs[..pairs.partition_point(|pair| pair.key.range.start < end)].last() {
                        path.0.extend(pair.name().map(|name| Step::Field(Mask::without_fingerprints(&name.lossy()))));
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
