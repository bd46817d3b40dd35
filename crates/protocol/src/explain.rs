//! Where the values and the lines of a render come from.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_model::{At, Effect, LayerKind};
use serde::{Deserialize, Serialize};

use crate::Source;

/// A question about the render that was last explained.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Question {
    /// Every key of the values.
    Rows,
    /// One value, by its [`Row::path`].
    Story(String),
    /// A line of the manifest, counted from 1.
    Line(u32),
    /// The value that the file `from` knows by `path`, for a tooltip.
    Hover {
        /// The file that asks.
        from: Source,
        /// The keys that lead to the value.
        path: Vec<String>,
    },
}

/// One key, with only what a tree shows: there are thousands. Each map comes before its keys.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// As `--set` would name it.
    pub path: String,
    /// The last key of the path.
    pub key: String,
    /// How many maps it is within.
    pub depth: usize,
    /// The start of what the user supplied, as JSON.
    pub user: Option<String>,
    /// Likewise what templates see.
    pub computed: Option<String>,
    /// What else a search covers: the whole of those two where they are cut, and what the chart says of the key.
    pub uncut: String,
    /// The layer that won. There is none if the key was deleted.
    pub origin: Option<LayerKind>,
    /// Whether the user set it, or anything within it.
    pub changed: bool,
}

/// What became of a layer's say on a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LayerFate {
    /// Templates see it.
    Won,
    /// It is a null, and took the key away.
    Deleted,
    /// It is a null default, so the key is not set.
    Unset,
    /// Another layer won.
    Lost,
}

/// One layer's say on a value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ValueLayer {
    /// What became of it.
    pub fate: LayerFate,
    /// How it reached the value.
    pub kind: LayerKind,
    /// Where it is written.
    pub at: At,
    /// For a global or an import, the path that it came from.
    pub from: Option<String>,
    /// The start of what it offered, as JSON, unless that is a map.
    pub value: Option<String>,
}

/// All that is known of one value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Story {
    /// As `--set` would name it.
    pub path: String,
    /// The keys that lead to it.
    pub keys: Vec<String>,
    /// The comment on the key in the chart, and its description in a schema.
    pub comment: Option<Arc<String>>,
    /// The whole value, to edit. A map with keys has none, since they have rows of their own.
    pub yaml: Option<String>,
    /// The same as plain text, where a string belongs.
    pub text: Option<String>,
    /// Strongest first.
    pub layers: Vec<ValueLayer>,
    /// The lines of the manifest that it bears on, in order.
    pub lines: Rc<Vec<(u32, Effect)>>,
    /// What to say if there are none.
    pub without_lines: String,
}

/// What a tooltip adds about a value.
#[derive(Debug, Serialize)]
pub struct Hover {
    /// Such as `chart default, values.yaml:3`.
    pub origin: Option<String>,
    /// The comment on the key in the chart, and its description in a schema.
    pub comment: Option<String>,
    /// The type of what it holds, as a schema would name it.
    pub kind: Option<&'static str>,
}

/// A change to one value in the text of a values file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ValueEdit {
    /// The file's name.
    pub name: String,
    /// The file.
    pub text: Arc<String>,
    /// The keys that lead to the value.
    pub keys: Vec<String>,
    /// What was typed, or none to take the key out.
    pub value: Option<String>,
    /// Whether that is a string as it stands, and not YAML.
    pub is_text: bool,
}
