//! Writes an answer into one of the user's files.

use chartroom_explain::{EditError, NewValue, ValuesEditor, Write, apply_edits};
use chartroom_model::{DiffLine, Hunk, LineChange, NamedFile, Problem};
use chartroom_value::{HelmVersion, Map, Value, yaml};
use imara_diff::{Algorithm, Diff, InternedInput};

use crate::paths::is_taken;

/// How many unchanged lines are shown above a change.
const CONTEXT_LINES: usize = 2;

fn yaml_of(value: &Value) -> String {
    String::from_utf8_lossy(&yaml::to_yaml(value).unwrap_or_default()).into_owned()
}

/// `writes` as a values file of their own.
pub fn values_file(writes: &[Write]) -> String {
    let values = Map::new();
    writes.iter().for_each(|write| write.apply(&values));
    yaml_of(&values.into())
}

fn text_of(file: &NamedFile) -> Result<&str, EditError> {
    str::from_utf8(file.content.bytes()).map_err(|_| EditError::File("it is not UTF-8; save it so".into()))
}

/// Makes `writes` in the file `name`, or in a later one that sets one of their keys and so would win. Gives that
/// file's position and its new text.
pub fn write_into(
    files: &[NamedFile],
    name: &str,
    writes: &[Write],
    helm: HelmVersion,
) -> Result<(usize, String), Problem> {
    let sets_key = |file: &NamedFile| {
        let editor = text_of(file).and_then(|text| ValuesEditor::new(&file.name, text, helm));
        editor.is_ok_and(|editor| writes.iter().any(|write| is_taken(editor.values(), &write.path.0)))
    };
    let named = files.iter().rposition(|file| file.name == name).or(files.len().checked_sub(1));
    let named = named.ok_or_else(|| Problem::new("there is no values file to write in"))?;
    let position = files.iter().rposition(sets_key).map_or(named, |last| last.max(named));
    let file = &files[position];
    let write = |text: String, write: &Write| {
        let editor = ValuesEditor::new(&file.name, &text, helm)?;
        let edits = match write.value.as_str() {
            Some(value) => editor.set(&write.path.0, NewValue::Text(&value.lossy())),
            None => editor.set(&write.path.0, NewValue::Yaml(&yaml_of(&write.value))),
        };
        Ok(apply_edits(&text, &edits?))
    };
    let edited = text_of(file).and_then(|text| writes.iter().try_fold(text.to_owned(), write));
    Ok((position, edited.map_err(|error| Problem::new(format!("cannot edit {}: {error}", file.name)))?))
}

/// The lines that differ, each run under the lines that lead to it.
pub fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let diff = Diff::compute(Algorithm::Histogram, &input);
    let mut hunks = Vec::<Hunk>::new();
    let mut shown = 0;
    for hunk in diff.hunks() {
        let [gone, came] = [hunk.before, hunk.after].map(|lines| lines.start as usize..lines.end as usize);
        let start = came.start.saturating_sub(CONTEXT_LINES).max(shown);
        if hunks.is_empty() || start > shown {
            hunks.push(Hunk { heading: format!("line {}", start + 1), lines: Vec::new() });
        }
        shown = came.end;
        let runs = [
            (LineChange::Same, &new[start..came.start]),
            (LineChange::Removed, &old[gone]),
            (LineChange::Added, &new[came]),
        ];
        let lines = runs.into_iter().flat_map(|(change, texts)| {
            texts.iter().map(move |text| DiffLine { change, text: (*text).into(), field: String::new() })
        });
        hunks.last_mut().expect("one was added").lines.extend(lines);
    }
    hunks
}
