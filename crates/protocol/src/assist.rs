//! What the editor offers in completions and on hover.

use serde::Serialize;

/// A template function.
#[derive(Debug, Serialize)]
pub struct FunctionDoc {
    /// One of its names.
    pub name: &'static str,
    /// Such as `trimSuffix SUFFIX TEXT`.
    pub usage: &'static str,
    /// One sentence.
    pub summary: &'static str,
}

/// A computed value.
#[derive(Debug, Serialize)]
pub struct ValueDoc {
    /// The start of it, as YAML, if it is set.
    pub preview: Option<String>,
    /// Its keys and those of the chart's default for it.
    pub keys: Vec<ValueKey>,
}

/// A key of a computed map.
#[derive(Debug, Serialize)]
pub struct ValueKey {
    /// The key.
    pub name: String,
    /// Its value, in a few characters.
    pub brief: String,
}

/// What a chart's schemas say of a value.
#[derive(Debug, Serialize)]
pub struct SchemaDoc {
    /// The types that it may have.
    pub types: Vec<String>,
    /// The values that it may have, as YAML, if they are listed.
    pub options: Vec<String>,
    /// In Markdown.
    pub description: Option<String>,
    /// The keys that it may have.
    pub keys: Vec<String>,
}
