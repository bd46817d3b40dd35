//! Line diffs of masked text.

use chartroom_model::{DiffLine, Hunk, LineChange};
use chartroom_value::yaml;
use imara_diff::{Algorithm, Diff, InternedInput};
use serde_json::Value;

use crate::lines::Fields;
use crate::mask::Mask;
use chartroom_explain::unstructured;

const CONTEXT: usize = 3;

/// Two objects as YAML with sorted keys, so that neither comments nor layout count.
pub(crate) fn of_objects(old: Option<&Value>, new: Option<&Value>, mask: &Mask, names_fields: bool) -> Vec<Hunk> {
    if old == new {
        return Vec::new();
    }
    let mask = mask.fingerprinting();
    let [old, new] = [old, new].map(|object| {
        let text = object.and_then(|object| yaml::to_yaml(&unstructured(&mask.object(object))).ok());
        String::from_utf8_lossy(&text.unwrap_or_default()).into_owned()
    });
    between(&old, &new, enclosing_keys, names_fields)
}

pub(crate) fn of_texts(old: &str, new: &str, mask: &Mask) -> Vec<Hunk> {
    let mask = mask.fingerprinting();
    let [old, new] = [old, new].map(|text| mask.text(text.trim()));
    between(&old, &new, |_| String::new(), false)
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
                text: Mask::without_fingerprints(line),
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
    let (mut keys, mut inner) = (Vec::new(), lines.last().map_or(0, |line| depth(line)));
    for line in lines.iter().rev().filter(|line| !line.is_empty()) {
        if depth(line) < inner {
            inner = depth(line);
            keys.extend(line[inner..].split_once(':').map(|(key, _)| Mask::without_fingerprints(key)));
        }
    }
    keys.reverse();
    keys.join(".")
}
