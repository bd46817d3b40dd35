//! Where a value comes from.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::{At, SourceKind};

/// How a layer reached a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LayerKind {
    /// The `values.yaml` of the chart that the value belongs to.
    Default,
    /// The `values.yaml` of a chart above it.
    Parent,
    /// Handed down from `global`.
    Global,
    /// Taken from a subchart by `import-values`.
    Import,
    /// One of the user's values files.
    File,
    /// A `--set*` argument.
    Set,
}

impl LayerKind {
    /// What to call it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Default => "chart default",
            Self::Parent => "parent chart",
            Self::Global => "global",
            Self::Import => "import",
            Self::File => "values file",
            Self::Set => "setting",
        }
    }
}

/// One source's say on a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    /// How it reached the value.
    pub kind: LayerKind,
    /// Where it is written.
    pub at: At,
    /// For a global or an import, the path that it came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// What it offered, if it lost.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub value: Option<Value>,
}

/// One key of the values. Rows come in the order of a tree, each map before its keys; a list is one value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ValueRow {
    /// As `--set` would name it.
    pub path: String,
    /// The keys that lead to it.
    pub keys: Vec<String>,
    /// What the user supplied. A map is given as `{}`, since its keys have rows of their own.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub user: Option<Value>,
    /// What templates see, likewise. It is missing if a null deleted the key.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub computed: Option<Value>,
    /// The layer that won.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Layer>,
    /// The null that deleted the key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deleted_by: Option<Layer>,
    /// The layers that lost, strongest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub beat: Vec<Layer>,
    /// Whether the user set it, or anything within it, directly or through a global.
    pub changed: bool,
    /// The comment on the key in the chart's `values.yaml`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}

impl ValueRow {
    /// The chart's own null, if the key only declares a value and deletes none. Helm does not pass such a key on.
    pub fn null_default(&self) -> Option<&Layer> {
        let is_charts = |layer: &&Layer| layer.at.source == SourceKind::Chart;
        self.deleted_by.as_ref().filter(is_charts).filter(|_| self.user.is_none() && self.beat.is_empty())
    }
}

/// Keeps a null apart from a missing field.
pub(crate) fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}
