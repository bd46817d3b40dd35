//! Where in a review a text stands, which decides what in it looks secret.

/// What a text is.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Values,
    /// A chart's own values, whose comments are its manual.
    Defaults,
    Objects,
}

/// What the keys and the objects around a node say of it.
#[derive(Clone, Default)]
pub struct Position {
    pub keys: Vec<String>,
    /// The name of the variable or the flag whose value this is.
    pub variable: Option<String>,
    /// The enclosing object, as `Kind/name`.
    pub label: String,
    /// Whether it is within a manifest that is written among values.
    pub is_in_manifest: bool,
    /// Whether it is in a file that does not parse.
    pub is_unreadable: bool,
    pub within: Within,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Within {
    #[default]
    Nothing,
    SecretList,
    EncodedData,
    PlainData,
    Record,
}
