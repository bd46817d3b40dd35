//! Line diffs.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

/// What happens to a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum LineChange {
    /// It is context.
    Same,
    /// It is only in the old text.
    Removed,
    /// It is only in the new text.
    Added,
}

impl LineChange {
    /// The name in JSON and in reports.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// One line of a diff.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiffLine {
    /// What happens to it.
    pub change: LineChange,
    /// Its text, without a line break.
    pub text: String,
    /// The path of the field that it belongs to, if that was asked for.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub field: String,
}

/// Changed lines with their context, in the order of a unified diff.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hunk {
    /// The keys that enclose the first line, such as `spec.template.spec`.
    pub heading: String,
    /// The lines.
    pub lines: Vec<DiffLine>,
}

impl Hunk {
    /// The lines as rows of old and new.
    pub fn side_by_side(&self) -> Vec<[Option<&DiffLine>; 2]> {
        let mut rows = Vec::<[Option<&DiffLine>; 2]>::new();
        let mut first_unpaired = 0;
        for line in &self.lines {
            match (line.change, rows.get_mut(first_unpaired)) {
                (LineChange::Removed, _) => rows.push([Some(line), None]),
                (LineChange::Added, Some(row)) => {
                    row[1] = Some(line);
                    first_unpaired += 1;
                }
                (change, _) => {
                    rows.push([(change == LineChange::Same).then_some(line), Some(line)]);
                    first_unpaired = rows.len();
                }
            }
        }
        rows
    }
}
