//! The ways to spell a new value.

use chartroom_chart::Step;
use chartroom_value::yaml::{self, Node, NodeKind, ScalarStyle};
use chartroom_value::{Origin, SyntaxError, Value};

use super::layout::{Entry, Layout, is_block};

/// A value's text, not yet indented for its place.
#[derive(Clone, Default)]
pub struct Snippet {
    /// Later lines are indented relative to the key that it follows, or in a block to its own first line.
    pub text: String,
    /// Whether it is a map or a list that needs lines of its own.
    pub is_block: bool,
    /// The comments within it.
    pub comments: Vec<String>,
}

impl Snippet {
    pub fn inline(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// The usual spelling of `value` in this file.
    pub fn of(value: &Value, file: &Layout) -> Self {
        if file.is_json {
            return Self::json(value, file);
        }
        let text = String::from_utf8_lossy(&yaml::to_yaml_pretty(value).unwrap_or_default()).into_owned();
        // YAML takes these two for line breaks, and an editor does not.
        if text.contains(['\u{2028}', '\u{2029}']) {
            return Self::json(value, file);
        }
        let is_block = value.is_truthy() && matches!(value, Value::Map(_) | Value::List(_));
        Self { is_block, ..Self::inline(text.strip_suffix('\n').unwrap_or(&text)) }
    }

    /// JSON, which is YAML that reads the same in any place.
    pub fn json(value: &Value, file: &Layout) -> Self {
        let json = serde_json::to_value(value).unwrap_or_default();
        let text = if file.is_json && has_lines(file) { format!("{json:#}") } else { json.to_string() };
        Self::inline(escape_for_yaml(&text))
    }

    /// What follows a colon.
    pub fn after_key(&self) -> String {
        if self.is_block { indented(&format!("\n{}", self.text), "  ") } else { format!(" {}", self.text) }
    }

    /// What follows a dash.
    pub fn after_dash(&self) -> String {
        format!(" {}", indented(&self.text, if self.is_block { "  " } else { "" }))
    }

    /// A whole entry that holds this value: a pair with `key`, or else an item.
    pub fn entry(&self, key: Option<&str>, flow: bool, file: &Layout) -> String {
        match key {
            Some(key) => spell_key(key, file) + ":" + &self.after_key(),
            None if flow => self.text.clone(),
            None => "-".to_owned() + &self.after_dash(),
        }
    }

    /// This value within a map for each key of `path`.
    pub fn nested(&self, path: &[Step], flow: bool, file: &Layout) -> Self {
        path.iter().rev().fold(self.clone(), |inner, step| {
            let entry = inner.entry(key_of(step), flow, file);
            let text = match flow {
                true if file.is_json && has_lines(file) => indented(&format!("{{\n{entry}"), "  ") + "\n}",
                true => format!("{{{entry}}}"),
                false => entry,
            };
            Self { text, is_block: !flow, comments: inner.comments }
        })
    }
}

pub fn key_of(step: &Step) -> Option<&str> {
    if let Step::Key(key) = step { Some(key) } else { None }
}

/// `text` with `margin` before each line but the first. Empty lines stay empty.
pub fn indented(text: &str, margin: &str) -> String {
    let line = |(index, line): (usize, &str)| match index == 0 || line.is_empty() {
        true => line.to_owned(),
        false => format!("{margin}{line}"),
    };
    text.split('\n').enumerate().map(line).collect::<Vec<_>>().join("\n")
}

/// Whether JSON in this file is spread over lines. An empty one gets the more readable form.
fn has_lines(file: &Layout) -> bool {
    let text = file.text.trim();
    text.contains('\n') || !text.contains(':')
}

pub fn spell_key(key: &str, file: &Layout) -> String {
    let key = Value::from(key);
    let plain = Snippet::of(&key, file).text;
    if plain == "<<" || plain.contains(['\n', ',', '[', ']', '{', '}']) {
        Snippet::json(&key, file).text
    } else {
        plain
    }
}

/// Escapes the characters that JSON allows in a string, and that YAML refuses or takes for a line break.
fn escape_for_yaml(json: &str) -> String {
    let escape = |character: char| match character {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(character))
        }
        _ => character.to_string(),
    };
    json.chars().map(escape).collect()
}

/// A new value, with the YAML that it was given as.
pub struct Typed {
    pub value: Value,
    text: String,
    /// There is none for a string that was given as text, and for YAML with nothing in it.
    pub root: Option<Node>,
}

impl Typed {
    pub fn text(text: &str) -> Self {
        Self { value: text.into(), text: String::new(), root: None }
    }

    pub fn yaml(text: &str) -> Result<Self, SyntaxError> {
        let text = text.replace("\r\n", "\n");
        let value = yaml::parse(text.as_bytes(), Origin::NONE)?;
        let root = yaml::outline(text.as_bytes())?.into_iter().next();
        Ok(Self { value, text, root })
    }

    pub fn layout(&self) -> Layout<'_> {
        Layout { text: &self.text, is_json: false }
    }

    fn comments(&self) -> Vec<String> {
        let ranges = self.layout().comments(0..self.text.len(), self.root.as_ref());
        ranges.into_iter().map(|range| self.text[range].trim_end().to_owned()).collect()
    }

    /// Whether `old` can be changed entry by entry. Comments that were typed need the text written whole.
    pub fn can_update(&self, old: &Node) -> bool {
        self.root.as_ref().is_some_and(|new| are_alike(old, new)) && self.comments().is_empty()
    }

    /// The spellings to try, best first. `old` is the value to be replaced, if there is one.
    pub fn spellings(&self, file: &Layout, old: Option<&Node>) -> Vec<Snippet> {
        let mut spellings = Vec::new();
        // As typed comes first, so that `2.10` is still there to be reported and quoted.
        if let Some(root) = &self.root {
            let text = self.text.trim_start_matches('\n').trim_ascii_end();
            let text = if is_block(root) { text } else { text.trim_ascii_start() };
            spellings.push(Snippet { text: text.into(), is_block: is_block(root), comments: self.comments() });
        }
        let was_quoted =
            |old: &Node| matches!(&old.kind, NodeKind::Scalar(it) if it.style == ScalarStyle::DoubleQuoted);
        if old.is_some_and(was_quoted) && self.value.as_str().is_some_and(|text| !text.contains(&b'\n')) {
            spellings.push(Snippet::json(&self.value, file));
        }
        spellings.extend([Snippet::of(&self.value, file), Snippet::json(&self.value, file)]);
        spellings
    }

    /// The spelling of one of its own entries, which reads as `value`, for a place in `file`.
    pub fn part(&self, entry: &Entry, value: &Value, flow: bool, file: &Layout) -> Snippet {
        let layout = self.layout();
        let node = entry.value;
        let text = &self.text[node.range.start..layout.end(node)];
        let needs_quotes = flow && (is_block(node) || text.contains(['\n', ',', '[', ']', '{', '}']));
        if file.is_json || needs_quotes || text.is_empty() {
            return Snippet::json(value, file);
        }
        let margin = " ".repeat(layout.column(if is_block(node) { node.range.start } else { entry.start }));
        Snippet { is_block: is_block(node), ..Snippet::inline(text.replace(&format!("\n{margin}"), "\n")) }
    }
}

/// Whether both are lists, or both maps, and neither is empty.
pub fn are_alike(old: &Node, new: &Node) -> bool {
    match (&old.kind, &new.kind) {
        (NodeKind::List { items: old, .. }, NodeKind::List { items: new, .. }) => !old.is_empty() && !new.is_empty(),
        (NodeKind::Map { pairs: old, .. }, NodeKind::Map { pairs: new, .. }) => !old.is_empty() && !new.is_empty(),
        _ => false,
    }
}
