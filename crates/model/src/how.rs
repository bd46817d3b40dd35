//! Which values set a field of an object.

use serde::{Deserialize, Serialize};

use crate::{At, Finding, Hunk};

/// One rendered object, or one that is wanted.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct ObjectName {
    /// Its kind, in any case.
    pub kind: String,
    /// Its name.
    pub name: String,
    /// How many objects of that kind and name come before it, as in other namespaces.
    pub skip: usize,
}

/// A field, and the value that it is to have.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct FieldQuestion {
    /// The object.
    pub object: ObjectName,
    /// The field's path, as reviews print it. The field need not exist yet.
    pub field: String,
    /// YAML, or else a text as it stands.
    pub value: String,
    /// The values file to write the answer in. With none, the answer is a file of its own that comes last.
    pub file: Option<String>,
}

/// What it takes to give a field a value.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum FieldAnswer {
    /// Nothing: it has that value.
    Already,
    /// These values, as a render has proven.
    Found(FoundValues),
    /// No values were found.
    NoWay {
        /// Why, as a sentence.
        message: String,
        /// The template line that writes the field or what should hold it, then the calls that lead there.
        at: Vec<At>,
    },
}

/// Values that give a field its value.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FoundValues {
    /// The keys that are set, as `--set` would name them.
    pub keys: Vec<String>,
    /// The file that they are in. It is a later one than was asked for if that would win.
    pub file: String,
    /// The whole text of that file.
    pub text: String,
    /// How that text has changed.
    pub hunks: Vec<Hunk>,
    /// What else changes.
    pub changes: Vec<OtherChange>,
    /// What a cluster would refuse or warn of, and did not before.
    pub findings: Vec<Finding>,
}

/// A change that comes with the one that was asked for.
#[derive(Clone, Debug, Serialize)]
pub struct OtherChange {
    /// `Kind/name`.
    pub object: String,
    /// The field. It is empty if the whole object comes or goes.
    pub path: String,
    /// Such as `80 → 8080`, or `is added`.
    pub change: String,
}

/// The field on a line of an object.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FieldOnLine {
    /// Its path. It is empty on a line with no field.
    pub field: String,
    /// Its value, as it would be typed.
    pub value: String,
    /// The path of the map that a field beside this line would be in.
    pub holder: String,
}
