//! From a change to a release's values to edits of the lines that someone typed.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use chartroom_chart::ValuePath;
use chartroom_explain::{Move, OldKey, ValuesEditor, Write};
use chartroom_model::TextEdit;
use chartroom_value::yaml::{self, NodeKind, ScalarStyle};
use chartroom_value::{HelmVersion, Value};

use super::node::{File, Node, Spot, Typing};

/// An edit, and the lines of the values that it rewrites.
pub(super) type BlockEdit = (TextEdit, Range<u32>);

/// The values that are no maps, by their keys.
type Leaves<'a> = BTreeMap<Vec<&'a str>, &'a Node>;

pub(super) fn is_blank(line: &str) -> bool {
    matches!(line.trim().chars().next(), None | Some('#'))
}

fn line_at(file: &File, offset: usize) -> u32 {
    memchr::memchr_iter(b'\n', &file.bytes[..offset]).count() as u32 + 1
}

/// The smallest edit that gives `range` of `file` this text.
fn replacement(file: &File, range: Range<usize>, new: &str) -> Option<BlockEdit> {
    let old = str::from_utf8(&file.bytes[range.clone()]).ok()?;
    let width = |(character, _): (char, char)| character.len_utf8();
    let start: usize = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).map(width).sum();
    let ends = old[start..].chars().rev().zip(new[start..].chars().rev());
    let kept: usize = ends.take_while(|(a, b)| a == b).map(width).sum();
    let edit = TextEdit {
        file: file.path.clone(),
        sha256: chartroom_share::digest(&file.bytes),
        start: range.start + start,
        end: range.end - kept,
        text: new[start..new.len() - kept].into(),
    };
    Some((edit, line_at(file, range.start)..line_at(file, range.end.saturating_sub(1).max(range.start)) + 1))
}

/// The edit that puts `text` in the place of whole lines, whose first `indent` bytes are not part of the values.
pub(super) fn block_edit(file: &File, range: Range<usize>, indent: usize, text: &str) -> Option<BlockEdit> {
    let text = if text.lines().all(is_blank) && indent > 0 { "{}\n" } else { text };
    let margin = " ".repeat(indent);
    let mut new = str::from_utf8(&file.bytes[range.start..range.start + indent]).ok()?.to_owned();
    for (index, line) in text.split_inclusive('\n').enumerate() {
        new += if index == 0 || line.trim().is_empty() { "" } else { &margin };
        new += line;
    }
    replacement(file, range, &new)
}

fn leaves(node: &Node) -> Leaves<'_> {
    fn gather<'a>(node: &'a Node, keys: Vec<&'a str>, found: &mut Leaves<'a>) {
        node.entries().for_each(|(key, inner)| gather(inner, [&keys[..], &[key.as_str()]].concat(), found));
        if node.entries().next().is_none() && !keys.is_empty() {
            found.insert(keys, node);
        }
    }
    let mut found = Leaves::new();
    gather(node, Vec::new(), &mut found);
    found
}

/// One value that changes, and the keys and values that take over from it.
struct Change<'a> {
    keys: Vec<&'a str>,
    old: &'a Node,
    writes: Vec<(Vec<&'a str>, &'a Node)>,
}

/// `None` if a value is added that takes over from none, since nothing tells where that belongs.
fn changes<'a>(old: &'a Node, new: &'a Node) -> Option<Vec<Change<'a>>> {
    let [old, new] = [old, new].map(leaves);
    let differs = |other: &Leaves, keys: &[&str], it: &Node| other.get(keys).is_none_or(|own| own.json() != it.json());
    let is_filled = |keys: &[&str], it: &Node| it.is_map() && new.keys().any(|other| other.starts_with(keys));
    let gone = old.iter().filter(|(keys, it)| differs(&new, keys, it) && !is_filled(keys, it));
    let mut changes: Vec<_> = gone.map(|(keys, old)| Change { keys: keys.clone(), old, writes: Vec::new() }).collect();
    for (keys, value) in new.iter().filter(|(keys, it)| differs(&old, keys, it)) {
        let likeness = |it: &&mut Change| {
            let alike = it.keys.iter().zip(keys).take_while(|(one, other)| one == other).count();
            (
                it.keys == *keys,
                it.old.json() == value.json(),
                it.writes.is_empty(),
                it.keys.last() == keys.last(),
                alike,
            )
        };
        changes.iter_mut().max_by_key(likeness)?.writes.push((keys.clone(), value));
    }
    Some(changes)
}

/// The part of a file that holds a value.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    /// The values in block style or in braces, from one offset to another.
    Map { start: usize, end: usize, is_flow: bool },
    /// The keys at the end of a JSON patch's `path`.
    Pointer { start: usize, end: usize },
}

fn pointer(keys: &[&str]) -> String {
    keys.iter().map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1"))).collect()
}

/// Looks for a value by its keys and its line, in YAML and in the blocks of text within that.
struct Search<'a> {
    text: &'a str,
    keys: &'a [&'a str],
    line: Range<usize>,
}

impl Search<'_> {
    fn within(&self, range: Range<usize>) -> Option<Holder> {
        let roots = yaml::outline(self.text.get(range.clone())?.as_bytes()).ok()?;
        roots.iter().find_map(|root| self.below(root, range.start))
    }

    fn below(&self, node: &yaml::Node, offset: usize) -> Option<Holder> {
        let start = offset + node.range.start;
        let end = offset + node.range.end;
        if end < self.line.start || start >= self.line.end {
            return None;
        }
        match &node.kind {
            NodeKind::Scalar(scalar) if scalar.style == ScalarStyle::Literal => {
                self.within(start + self.text[start..end].find('\n')? + 1..end)
            }
            NodeKind::List { items, .. } => items.iter().find_map(|item| self.below(item, offset)),
            NodeKind::Map { pairs, flow } => {
                let is_on_line = |pair: &yaml::Pair| self.line.contains(&(offset + pair.key.range.start));
                if pair_at(node, self.keys).is_some_and(is_on_line) {
                    let start = if *flow { start } else { offset + pairs[0].key.range.start };
                    return Some(Holder::Map { start, end, is_flow: *flow });
                }
                let path = pair_at(node, &["path"]).filter(|_| pair_at(node, &["value"]).is_some_and(is_on_line));
                let in_path = path.and_then(|path| {
                    let start = offset + path.value.range.start;
                    let written = self.text[start..offset + path.value.range.end].trim_end_matches(['"', '\'']);
                    let kept = written.strip_suffix(&pointer(self.keys))?;
                    Some(Holder::Pointer { start: start + kept.len(), end: start + written.len() })
                });
                in_path.or_else(|| pairs.iter().find_map(|pair| self.below(&pair.value, offset)))
            }
            _ => None,
        }
    }
}

fn pair_at<'a>(node: &'a yaml::Node, keys: &[&str]) -> Option<&'a yaml::Pair> {
    let (key, rest) = keys.split_first()?;
    let NodeKind::Map { pairs, .. } = &node.kind else { return None };
    let pair = pairs.iter().rev().find(|pair| pair.name().is_some_and(|name| name == *key))?;
    if rest.is_empty() { Some(pair) } else { pair_at(&pair.value, rest) }
}

/// The edits that turn `values`, which were gathered from several places or had variables filled in, into those of
/// `text`. A value that only moves stays as it is typed. Only reading the files again shows whether they do that.
pub(super) fn scattered_edits(values: &Node, text: &str, helm: HelmVersion) -> Option<Vec<BlockEdit>> {
    let new = Node::parse(text.as_bytes(), Typing::Kubernetes, &|_| Spot::default()).ok()?.pop().unwrap_or_default();
    let mut holders = BTreeMap::<(&str, Holder), (&Arc<File>, Vec<Change>)>::new();
    for change in changes(values, &new)? {
        let Spot { file, line } = &change.old.spot;
        let file = file.as_ref()?;
        let text = str::from_utf8(&file.bytes).ok()?;
        let search = Search { text, keys: &change.keys, line: file.line_start(*line)..file.line_start(line + 1) };
        let holder = search.within(text.len() - text.trim_start_matches('\u{feff}').len()..text.len())?;
        holders.entry((&file.path, holder)).or_insert((file, Vec::new())).1.push(change);
    }
    holders.into_iter().map(|((_, holder), (file, changes))| edit(file, holder, &changes, helm)).collect()
}

fn edit(file: &File, holder: Holder, changes: &[Change], helm: HelmVersion) -> Option<BlockEdit> {
    let text = str::from_utf8(&file.bytes).ok()?;
    match holder {
        Holder::Pointer { start, end } => {
            let [Change { old, writes, .. }] = changes else { return None };
            let [(keys, new)] = &writes[..] else { return None };
            replacement(file, start..end, &pointer(keys)).filter(|_| old.json() == new.json())
        }
        Holder::Map { start, end, is_flow: true } => {
            // A file whose last key goes starts afresh in block style, so one more key is there meanwhile.
            const OPENING: &str = "{chartroom.invalid: 0, ";
            let edited = rearranged(&format!("{OPENING}{}", text[start..end].strip_prefix('{')?), changes, helm)?;
            let rest = edited.trim_end().strip_prefix(OPENING.trim_end_matches([',', ' ']))?;
            replacement(
                file,
                start..end,
                &format!("{{{}", rest.strip_prefix(", ").unwrap_or(rest.trim_start_matches(','))),
            )
        }
        Holder::Map { start, end, is_flow: false } => {
            let first = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
            let last = memchr::memchr(b'\n', &file.bytes[end - 1..]).map_or(text.len(), |newline| end + newline);
            let indent = start - first;
            let lines = text[start..last].split_inclusive('\n');
            let block: String =
                lines.map(|line| &line[(line.len() - line.trim_start_matches(' ').len()).min(indent)..]).collect();
            block_edit(file, first..last, indent, &rearranged(&block, changes, helm)?)
        }
    }
}

fn rearranged(text: &str, changes: &[Change], helm: HelmVersion) -> Option<String> {
    let editor = ValuesEditor::new("values.yaml", text, helm).ok()?;
    let path = |keys: &[&str]| ValuePath::default().join(keys.iter().copied());
    let as_move = |Change { keys, old, writes }: &Change| {
        let typed = keys.iter().try_fold(Value::Map(editor.values().clone()), |it, key| it.as_map()?.get(key))?;
        let is_literal = typed.same_data(&(&old.json()).into());
        let write = |(keys, new): &(Vec<&str>, &Node)| match old.json() == new.json() {
            true => Some(Write::new(path(keys), typed.clone())),
            // Writing what a variable stands for would cut it off from its source, which may be a Secret.
            false => is_literal.then(|| Write::new(path(keys), (&new.json()).into())),
        };
        let old_key = match &writes[..] {
            [] => OldKey::BecomesComment("the chart has no place for this".into()),
            _ if writes.iter().any(|(new, _)| new == keys) => OldKey::Stays,
            _ => OldKey::Goes,
        };
        Some(Move { from: path(keys), writes: writes.iter().map(write).collect::<Option<_>>()?, old_key })
    };
    editor.rearranged(&changes.iter().map(as_move).collect::<Option<Vec<_>>>()?).ok()
}
