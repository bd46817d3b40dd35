//! Steps through a pattern's text, and what can be wrong with it.

/// Why Go would refuse a pattern, in Go's words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("error parsing regexp: {problem}: `{excerpt}`")]
pub struct SyntaxError {
    pub(super) problem: &'static str,
    pub(super) excerpt: String,
}

impl SyntaxError {
    pub(super) fn new(problem: &'static str, excerpt: &str) -> Self {
        Self { problem, excerpt: excerpt.into() }
    }

    pub(super) fn too_large(pattern: &str) -> Self {
        Self::new("expression too large", pattern)
    }
}

/// What was read between two positions, each given as the text that remained.
pub(super) fn between<'a>(earlier: &'a str, later: &str) -> &'a str {
    &earlier[..earlier.len() - later.len()]
}

pub(super) fn take_char(rest: &mut &str) -> Option<char> {
    let first = rest.chars().next()?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}

pub(super) fn take_prefix(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}
