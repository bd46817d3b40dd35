//! What the page shows of a render.

use std::sync::Arc;

use chartroom_model::{ChartName, Content};
use serde::{Deserialize, Serialize};

/// A successful render.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rendered {
    /// What was rendered.
    pub chart: ChartName,
    /// What `helm template --include-crds` prints.
    pub manifest: Arc<String>,
    /// The documents of `manifest`, in order.
    pub objects: Vec<Object>,
    /// YAML.
    pub user_values: Arc<String>,
    /// YAML.
    pub computed_values: Arc<String>,
    /// `NOTES.txt`, rendered.
    pub notes: Arc<String>,
    /// The bytes of `manifest`, if they are not UTF-8.
    pub raw_manifest: Option<Content>,
    /// The bytes of `notes`, if they are not UTF-8.
    pub raw_notes: Option<Content>,
    /// What Helm warns of on standard error.
    pub warnings: Vec<String>,
}

/// One document of a manifest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Object {
    /// Empty if the document has none.
    pub kind: String,
    /// Empty if the document has none.
    pub name: String,
    /// The chart's file that it came from.
    pub file: String,
    /// Whether it is a hook.
    pub hook: bool,
    /// Whether it is long and seldom read, as CRDs are.
    pub folded: bool,
    /// Its first line in the manifest, counted from 1.
    pub first_line: u32,
    /// Its last line.
    pub last_line: u32,
}
