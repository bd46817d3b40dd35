//! The comments that document keys in a chart's `values.yaml`.

use bstr::ByteSlice;
use chartroom_chart::{Location, SourceKind, Sources, ValuePath};
use chartroom_value::Origin;
use rustc_hash::FxHashMap;

use crate::paths::keys;

/// A longer comment is cut here.
const MAX_LINES: usize = 16;

pub(super) struct Comments<'a> {
    sources: &'a Sources,
    /// The `@param PATH TEXT` lines of each source, which need not stand next to their keys.
    parameters: FxHashMap<Origin, FxHashMap<&'a [u8], &'a [u8]>>,
}

impl<'a> Comments<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, parameters: FxHashMap::default() }
    }

    /// The comment on the key at `path`, from the first of the charts among `writers` that has one.
    pub fn of(&mut self, path: &ValuePath, writers: &[Origin]) -> Option<String> {
        let locations = writers.iter().filter_map(|&origin| self.sources.locate(origin));
        let mut in_charts = locations.filter(|location| location.source.kind == SourceKind::Chart);
        in_charts.find_map(|location| self.parameter(path, location).or_else(|| adjacent(location)))
    }

    fn parameter(&mut self, path: &ValuePath, location: Location<'a>) -> Option<String> {
        let text = &location.source.text;
        let parameters = self.parameters.entry(location.source.base).or_insert_with(|| {
            let lines = text.find_iter("# @param ").filter_map(|at| text[at + "# @param ".len()..].lines().next());
            lines.filter_map(|line| line.split_once_str(" ")).collect()
        });
        if parameters.is_empty() {
            return None;
        }
        // A subchart's file names its keys without the way to the subchart.
        let own: Vec<_> =
            keys(path).skip(location.source.name.matches("charts/").count()).map(String::as_bytes).collect();
        let description = parameters.get(&*own.join(&b'.'))?.trim_ascii();
        let untyped = description.strip_prefix(b"[").and_then(|rest| rest.split_once_str("] "));
        Some(untyped.map_or(description, |(_, rest)| rest).to_str_lossy().into_owned())
    }
}

/// The comment lines straight above a key and as far in as it is, or else the comment that ends its line.
fn adjacent(location: Location<'_>) -> Option<String> {
    let (before, after) = location.source.text.split_at(location.offset);
    let indent = before.iter().rev().take_while(|&&byte| byte == b' ').count();
    let above = &before[..before.len() - indent];
    if !above.is_empty() && !above.ends_with(b"\n") {
        return None;
    }
    let comment = |line: &'_ [u8]| {
        let text =
            line.get(indent..).filter(|rest| rest.starts_with(b"#") && line[..indent].trim_ascii().is_empty())?;
        Some(cleaned(text))
    };
    let mut lines: Vec<_> = above.strip_suffix(b"\n").unwrap_or_default().rsplit_str("\n").map_while(comment).collect();
    lines.reverse();
    lines.retain(|line| !line.trim().is_empty() && !line.starts_with('@'));
    if lines.is_empty() {
        let line = after.lines().next()?;
        let hash = line.find(" #").filter(|&at| line[..at].iter().filter(|it| b"\"'".contains(it)).count() % 2 == 0)?;
        lines.push(cleaned(&line[hash + 1..]));
    }
    lines.truncate(MAX_LINES);
    Some(lines.join("\n")).filter(|comment| !comment.is_empty())
}

/// A comment line without its marks, the `--` of helm-docs included.
fn cleaned(comment: &[u8]) -> String {
    let text = comment.to_str_lossy();
    let text = text.trim_start_matches('#');
    text.strip_prefix(" -- ").or_else(|| text.strip_prefix(' ')).unwrap_or(text).trim_end().to_owned()
}
