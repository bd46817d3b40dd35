//! Named sets of values files, and how what they deploy differs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{At, NamedFile, ObjectRef, Shared, ValuesSpec};

/// A name, such as `prod`, and the names of its values files in their order.
pub type Environment = (String, Vec<String>);

/// Which of the user's values files apply.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Environments {
    /// Each has a name of its own.
    pub named: Vec<Environment>,
    /// The name of the one whose files are switched on, if any.
    pub current: String,
    /// The names of the files that are switched off.
    pub off: Vec<String>,
}

impl ValuesSpec {
    /// These values with only the files that have these `names`, in that order.
    pub fn with_files(&self, names: &[String]) -> Self {
        let files = names.iter().filter_map(|name| self.files.iter().find(|file| file.name == *name));
        Self { files: files.cloned().collect(), ..self.clone() }
    }
}

impl Shared {
    /// The new values, with the files that are switched off in their places.
    pub fn all_values(&self) -> ValuesSpec {
        let mut values = self.spec.render.values.clone();
        for (position, file) in &self.switched_off {
            values.files.insert(values.files.len().min(*position), file.clone());
        }
        values
    }

    /// The reverse of [`Self::all_values`].
    pub fn set_all_values(&mut self, mut values: ValuesSpec) {
        let is_off = |(_, file): &(usize, NamedFile)| self.environments.off.contains(&file.name);
        self.switched_off = values.files.iter().cloned().enumerate().filter(is_off).collect();
        values.files.retain(|file| !self.environments.off.contains(&file.name));
        self.spec.render.values = values;
    }
}

/// How environments differ in what they deploy.
#[derive(Clone, Debug, Default, Serialize)]
pub struct EnvironmentTable {
    /// The names of the columns.
    pub environments: Vec<String>,
    /// Those of one object follow each other.
    pub rows: Vec<EnvironmentRow>,
}

/// A field that differs, or an object that not all environments have.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EnvironmentRow {
    /// As `Kind/name`, by its name in the first environment that has it.
    pub object: String,
    /// The same with its group and namespace.
    pub object_ref: ObjectRef,
    /// The field. A row for the whole object has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The environments that have it, by name.
    #[serde(rename = "in")]
    pub present: BTreeMap<String, EnvironmentCell>,
    /// Those that lack it. For a field, that is only those that have its object.
    #[serde(rename = "notIn", skip_serializing_if = "BTreeMap::is_empty")]
    pub absent: BTreeMap<String, EnvironmentCell>,
}

/// What one environment has in a row.
#[derive(Clone, Debug, Serialize)]
pub struct EnvironmentCell {
    /// The field's value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// What to show. Of a text of several lines, that is the lines which not all environments have.
    pub text: String,
    /// The lines that decide it, most telling first.
    pub at: Vec<At>,
}
