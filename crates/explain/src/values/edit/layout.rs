//! Where the entries, lines and comments of a YAML text are.

use std::ops::Range;

use chartroom_chart::Step;
use chartroom_value::yaml::{Node, NodeKind, Pair, ScalarStyle};

pub struct Layout<'a> {
    pub text: &'a str,
    /// Whether only JSON may be written into it.
    pub is_json: bool,
}

/// A pair of a map or an item of a list.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// Where its key or its dash is. An item in brackets has neither, and starts with its value.
    pub start: usize,
    pub pair: Option<&'a Pair>,
    pub value: &'a Node,
    /// Whether it is within braces or brackets.
    pub flow: bool,
}

impl Entry<'_> {
    /// Whether `step` leads to this entry, which is at `index` among its siblings.
    pub fn is_at(&self, index: usize, step: &Step) -> bool {
        match (self.pair, step) {
            (Some(pair), Step::Key(key)) => !pair.is_merge() && pair.name().is_some_and(|name| name == &**key),
            (None, Step::Index(wanted)) => index == *wanted,
            _ => false,
        }
    }
}

/// Whether `node` is a map or a list that is laid out by indentation.
pub fn is_block(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Map { flow: false, .. } | NodeKind::List { flow: false, .. })
}

impl<'a> Layout<'a> {
    /// The entries of a map or a list. Any other node has none.
    pub fn entries<'n>(&self, node: &'n Node) -> Vec<Entry<'n>> {
        match &node.kind {
            NodeKind::Map { pairs, flow } => {
                let entry = |pair: &'n Pair| Entry {
                    start: pair.key.range.start,
                    pair: Some(pair),
                    value: &pair.value,
                    flow: *flow,
                };
                pairs.iter().map(entry).collect()
            }
            NodeKind::List { items, flow } => {
                let gaps = [node.range.start].into_iter().chain(items.iter().map(|item| item.range.end));
                let entry = |(value, from): (&'n Node, usize)| {
                    let dash = if *flow { None } else { self.dash(from..value.range.start) };
                    Entry { start: dash.unwrap_or(value.range.start), pair: None, value, flow: *flow }
                };
                items.iter().zip(gaps).map(entry).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The dash in the gap before an item.
    fn dash(&self, gap: Range<usize>) -> Option<usize> {
        let mut start = gap.start;
        let mut found = None;
        for line in self.text.get(gap)?.split_inclusive('\n') {
            let code = line.split_once('#').map_or(line, |(code, _)| code);
            found = code.trim_ascii_end().strip_suffix('-').map(|before| start + before.len()).or(found);
            start += line.len();
        }
        found
    }

    /// The entries on the way to `path`, as far as they are written. Of a repeated key the last counts.
    pub fn trail<'n>(&self, root: Option<&'n Node>, path: &[Step]) -> Vec<Entry<'n>> {
        let mut trail: Vec<Entry> = Vec::new();
        for step in path {
            let Some(holder) = trail.last().map(|entry| entry.value).or(root) else { break };
            let mut entries = self.entries(holder).into_iter().enumerate();
            let Some((_, entry)) = entries.rfind(|(index, entry)| entry.is_at(*index, step)) else { break };
            trail.push(entry);
        }
        trail
    }

    /// The offset just past the colon or the dash of an entry that is not in brackets.
    pub fn opening(&self, entry: &Entry) -> usize {
        let Some(Pair { key, value }) = entry.pair else { return (entry.start + 1).min(entry.value.range.start) };
        let gap = self.text.get(key.range.end..value.range.start).unwrap_or_default();
        gap.find(':').map_or(key.range.end, |colon| key.range.end + colon + 1)
    }

    /// Where `node` ends, without the line breaks that close a text of several lines.
    pub fn end(&self, node: &Node) -> usize {
        self.text[..node.range.end].trim_ascii_end().len().max(node.range.start)
    }

    pub fn line_start(&self, offset: usize) -> usize {
        let byte_order_mark = self.text.len() - self.text.trim_start_matches('\u{feff}').len();
        self.text[..offset].rfind('\n').map_or(byte_order_mark.min(offset), |newline| newline + 1)
    }

    /// Where the line break after `offset` starts.
    pub fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find(['\r', '\n']).map_or(self.text.len(), |length| offset + length)
    }

    /// The start of the line after the one that `offset` is on.
    pub fn next_line(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |length| offset + length + 1)
    }

    /// The first line that is no part of `node`.
    pub fn line_after(&self, node: &Node) -> usize {
        if self.text[..node.range.end].ends_with('\n') { node.range.end } else { self.next_line(node.range.end) }
    }

    pub fn column(&self, offset: usize) -> usize {
        offset - self.line_start(offset)
    }

    /// The blanks that the line of `offset` starts with.
    pub fn indentation(&self, offset: usize) -> &'a str {
        let line = &self.text[self.line_start(offset)..offset];
        &line[..line.len() - line.trim_ascii_start().len()]
    }

    /// Whether only blanks come before `offset` on its line.
    pub fn starts_line(&self, offset: usize) -> bool {
        self.indentation(offset).len() == self.column(offset)
    }

    /// The comments that start within `range`, in which no scalar lies outside `node`.
    pub fn comments(&self, range: Range<usize>, node: Option<&Node>) -> Vec<Range<usize>> {
        let mut scalars = Vec::new();
        node.inspect(|node| self.collect_scalars(node, &mut scalars));
        scalars.push(range.end..range.end);
        let mut found = Vec::new();
        let mut from = range.start;
        for scalar in scalars {
            while let Some(distance) = self.text.get(from..scalar.start).and_then(|gap| gap.find('#')) {
                let start = from + distance;
                from = self.line_end(start);
                found.push(start..from);
            }
            from = from.max(scalar.end);
        }
        found
    }

    fn collect_scalars(&self, node: &Node, scalars: &mut Vec<Range<usize>>) {
        match &node.kind {
            // The line of a `|` or a `>` may end in a comment.
            NodeKind::Scalar(scalar) if matches!(scalar.style, ScalarStyle::Literal | ScalarStyle::Folded) => {
                scalars.push(self.line_end(node.range.start)..node.range.end);
            }
            NodeKind::Scalar(_) | NodeKind::Alias { .. } => scalars.push(node.range.clone()),
            NodeKind::List { items, .. } => items.iter().for_each(|item| self.collect_scalars(item, scalars)),
            NodeKind::Map { pairs, .. } => {
                for pair in pairs.iter() {
                    self.collect_scalars(&pair.key, scalars);
                    self.collect_scalars(&pair.value, scalars);
                }
            }
        }
    }
}
