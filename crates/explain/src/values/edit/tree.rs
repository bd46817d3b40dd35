//! A values file as a tree of keys that keep their own text, so that printing it unchanged gives the same bytes.

use std::ops::Range;

use chartroom_chart::Step;
use chartroom_value::yaml::{self, Node, NodeKind, Pair};
use chartroom_value::{Origin, Value};

use super::layout::{Layout, is_block};
use super::snippet::{Snippet, key_of, spell_key};

/// How to deal with the order of anchors and aliases.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    NewKeysAfter,
    NewKeysBefore,
    /// Each alias is replaced by what it stands for.
    WithoutAliases,
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum State {
    #[default]
    Written,
    Added,
    /// It has moved away, and only marks the place.
    Gone,
    /// It is commented out under this note.
    Comment(String),
}

/// A key with its value, or else lines that belong to no key.
#[derive(Clone, Default)]
pub(super) struct Item {
    pub name: Option<String>,
    /// The comment lines straight above the key.
    pub above: String,
    pub key: String,
    /// From the colon to the end of the value's last line, or of the key's line if it has children.
    pub body: String,
    /// The column that the lines of `above` and `body` are indented for.
    pub column: usize,
    /// There are none for a value that is not laid out as keys on lines of their own.
    pub children: Option<Vec<usize>>,
    /// How much further in the children are.
    pub indent: usize,
    pub state: State,
    /// The key that takes over the comments if this block is left empty.
    pub heir: Option<usize>,
    parent: Option<usize>,
    value: Value,
    node: Option<Node>,
    /// Where the file has `body`, for a key with no children.
    written: Range<usize>,
}

impl Item {
    pub fn gone(name: Option<String>) -> Self {
        Self { name, state: State::Gone, ..Self::default() }
    }
}

pub struct Tree<'a> {
    pub(super) layout: Layout<'a>,
    pub(super) items: Vec<Item>,
    /// The documents, and the text around them.
    pub(super) parts: Vec<usize>,
    pub(super) line_break: &'static str,
    /// The file's usual indentation.
    step: usize,
    style: Style,
}

impl<'a> Tree<'a> {
    /// Reads the first `count` documents.
    pub fn new(text: &'a str, count: usize, style: Style) -> Option<Self> {
        let layout = Layout { text, is_json: false };
        let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut tree = Self { layout, items: Vec::new(), parts: Vec::new(), line_break, step: 0, style };
        let mut cursor = 0;
        for root in yaml::outline(text.as_bytes()).ok()?.iter().take(count) {
            let NodeKind::Map { pairs, .. } = &root.kind else { continue };
            let first = pairs.first()?.key.range.start;
            let value =
                yaml::parse(text.get(tree.layout.line_start(first)..root.range.end)?.as_bytes(), Origin::NONE).ok()?;
            let start = tree.comments_start(cursor, first);
            let opening = tree.add(Item { body: text.get(cursor..start)?.into(), ..Item::default() });
            let document = tree.add(Item { value, indent: tree.layout.column(first), ..Item::default() });
            cursor = tree.read_children(document, pairs, start)?;
            tree.parts.extend([opening, document]);
        }
        let ending = tree.add(Item { body: text[cursor..].into(), ..Item::default() });
        tree.parts.push(ending);
        tree.step = if tree.step == 0 { 2 } else { tree.step };
        Some(tree)
    }

    pub fn roots(&self) -> Vec<usize> {
        self.parts.iter().copied().filter(|part| self.items[*part].children.is_some()).collect()
    }

    pub fn value(&self, item: usize) -> &Value {
        &self.items[item].value
    }

    fn add(&mut self, item: Item) -> usize {
        self.items.push(item);
        self.items.len() - 1
    }

    fn adopt(&mut self, parent: usize, position: usize, child: usize) {
        self.items[child].parent = Some(parent);
        let children = self.items[parent].children.get_or_insert_default();
        children.insert(position.min(children.len()), child);
    }

    /// Where the comments that belong to the key at `key` start, no earlier than `from`.
    fn comments_start(&self, from: usize, key: usize) -> usize {
        let mut start = self.layout.line_start(key);
        while start > from && self.layout.text[..start].ends_with('\n') {
            let earlier = self.layout.line_start(start - 1);
            let line = &self.layout.text[earlier..start];
            let comment = line.trim_ascii_start();
            // An editor's directive is about the file, and a comment further in is about the block before.
            let is_own = comment.starts_with('#') && line.len() - comment.len() <= self.layout.column(key);
            if !is_own || comment.contains("yaml-language-server") {
                break;
            }
            start = earlier;
        }
        start
    }

    /// Reads `pairs`, whose text starts at `cursor`, and returns where it ends.
    fn read_children(&mut self, parent: usize, pairs: &[Pair], mut cursor: usize) -> Option<usize> {
        let text = self.layout.text;
        let values = self.items[parent].value.as_map()?.clone();
        for pair in pairs {
            let key = &pair.key.range;
            let start = self.comments_start(cursor, key.start);
            if start > cursor {
                let loose = self.add(Item {
                    body: text[cursor..start].into(),
                    column: self.layout.column(key.start),
                    ..Item::default()
                });
                self.adopt(parent, usize::MAX, loose);
            }
            let name = if pair.is_merge() { "<<".into() } else { pair.name()?.to_string() };
            let item = self.add(Item {
                value: values.get(&name).unwrap_or_default(),
                name: Some(name),
                above: text.get(start..self.layout.line_start(key.start))?.into(),
                key: text[key.clone()].into(),
                column: self.layout.column(key.start),
                node: Some(pair.value.clone()),
                ..Item::default()
            });
            self.adopt(parent, usize::MAX, item);
            cursor = self.layout.next_line(key.end);
            match &pair.value.kind {
                NodeKind::Map { pairs: inner, flow: false } if self.items[item].value.as_map().is_some() => {
                    let indent =
                        self.layout.column(inner.first()?.key.range.start).checked_sub(self.items[item].column)?;
                    self.step = if self.step == 0 { indent } else { self.step };
                    self.items[item].indent = indent;
                    self.items[item].body = text[key.end..cursor].into();
                    cursor = self.read_children(item, inner, cursor)?;
                }
                _ => {
                    cursor = if pair.value.range.is_empty() {
                        cursor
                    } else {
                        cursor.max(self.layout.line_after(&pair.value))
                    };
                    self.items[item].body = text[key.end..cursor].into();
                    self.items[item].written = key.end..cursor;
                    if self.style == Style::WithoutAliases && !pair.is_merge() && has_alias(&pair.value) {
                        let spelled = self.spell(&self.items[item].value.clone(), Some(item));
                        self.items[item] = Item {
                            name: self.items[item].name.take(),
                            key: text[key.clone()].into(),
                            parent: Some(parent),
                            ..self.items[spelled].clone()
                        };
                    }
                }
            }
        }
        if self.style == Style::WithoutAliases {
            self.write_out_merges(parent);
        }
        Some(cursor)
    }

    fn child(&self, parent: usize, name: &str) -> Option<usize> {
        let is_there =
            |item: &Item| item.name.as_deref() == Some(name) && matches!(item.state, State::Written | State::Added);
        self.items[parent].children.iter().flatten().copied().rfind(|child| is_there(&self.items[*child]))
    }

    /// Replaces `<<` by the keys that it brings.
    fn write_out_merges(&mut self, parent: usize) {
        let Some(merge) = self.child(parent, "<<") else { return };
        self.take_out(merge, true);
        let written: Vec<_> =
            self.items[parent].children.iter().flatten().filter_map(|it| self.items[*it].name.clone()).collect();
        for (name, entry) in self.items[parent].value.as_map().map(|map| map.snapshot()).unwrap_or_default() {
            if !written.contains(&name.to_string()) {
                let item = self.spell(&entry.value, None);
                self.name(item, &name.lossy());
                self.adopt(parent, usize::MAX, item);
            }
        }
    }

    /// Lays a map in braces, or one behind an alias, out as keys that can be moved.
    fn unfold(&mut self, item: usize) {
        if self.items[item].children.is_some() {
            return;
        }
        let (above, trailing) = self.comments(item);
        let Item { value, node, .. } = self.items[item].clone();
        let written = node.as_ref().and_then(|node| self.layout.text[node.range.clone()].split_whitespace().next());
        let anchor =
            written.filter(|word| word.starts_with('&')).map(|anchor| format!(" {anchor}")).unwrap_or_default();
        let body = format!(":{anchor}{trailing}{}", self.line_break);
        self.items[item] = Item {
            above,
            body,
            column: 0,
            written: 0..0,
            children: Some(Vec::new()),
            indent: self.step.max(2),
            ..self.items[item].clone()
        };
        let pairs = node
            .iter()
            .flat_map(|node| if let NodeKind::Map { pairs, .. } = &node.followed().kind { &pairs[..] } else { &[] });
        let pairs: Vec<_> = pairs.filter_map(|pair| Some((pair.name()?, &pair.value))).collect();
        let mut entries = value.as_map().map(|map| map.snapshot()).unwrap_or_default();
        entries.sort_by_cached_key(|(name, _)| pairs.iter().position(|(other, _)| other == name));
        for (name, entry) in entries {
            let child = self.spell(&entry.value, None);
            if let Some((_, node)) = pairs.iter().rfind(|(other, _)| *other == name) {
                let text = &self.layout.text[node.range.clone()];
                if !is_block(node) && !text.contains('\n') && (self.style != Style::WithoutAliases || !has_alias(node))
                {
                    self.items[child].body = format!(": {text}{}", self.line_break);
                    self.items[child].node = Some((*node).clone()).filter(|_| entry.value.as_map().is_some());
                }
            }
            self.items[child].state = State::Written;
            self.name(child, &name.lossy());
            self.adopt(item, usize::MAX, child);
        }
    }

    /// The comment lines of a key with no children, not indented, and the comment that ends its first line.
    fn comments(&self, item: usize) -> (String, String) {
        let Item { above, written, node, .. } = &self.items[item];
        let mut lines: String = above.split_inclusive('\n').map(str::trim_ascii_start).collect();
        let mut trailing = String::new();
        let text = self.layout.text;
        for comment in self.layout.comments(written.clone(), node.as_ref().filter(|_| !written.is_empty())) {
            match comment.start < self.layout.line_end(written.start) {
                true => trailing = text[text[..comment.start].trim_ascii_end().len()..comment.end].into(),
                false => lines.extend([&text[comment], self.line_break]),
            }
        }
        (lines, trailing)
    }

    fn name(&mut self, item: usize, name: &str) {
        if self.items[item].name.as_deref() != Some(name) {
            self.items[item].key = spell_key(name, &self.layout);
            self.items[item].name = Some(name.into());
        }
    }

    /// The key at `path`, which must be among the values of the document `root`.
    pub fn find(&mut self, root: usize, path: &[Step]) -> Option<usize> {
        path.iter().try_fold(root, |parent, step| {
            let name = key_of(step)?;
            self.unfold(parent);
            if self.child(parent, name).is_none() {
                self.write_out_merges(parent);
            }
            self.child(parent, name)
        })
    }

    /// A key with the text of `source`, not yet placed.
    pub fn copy(&mut self, source: usize, with_comments: bool) -> usize {
        let mut copy = Item { state: State::Added, ..self.items[source].clone() };
        copy.above = if with_comments { copy.above } else { String::new() };
        self.add(copy)
    }

    /// A key with this value and with the comments of `source`, not yet placed.
    pub fn spell(&mut self, value: &Value, source: Option<usize>) -> usize {
        let (above, trailing) = source.map(|source| self.comments(source)).unwrap_or_default();
        let text = format!(":{}\n", Snippet::of(value, &self.layout).after_key());
        let body = text.replacen('\n', &format!("{trailing}\n"), 1).replace('\n', self.line_break);
        self.add(Item { above, body, value: value.clone(), state: State::Added, ..Item::default() })
    }

    pub fn take_out(&mut self, item: usize, leaves_comments: bool) {
        let (above, trailing) = if leaves_comments { self.comments(item) } else { Default::default() };
        let trailing =
            if trailing.is_empty() { trailing } else { format!("{}{}", trailing.trim_ascii_start(), self.line_break) };
        let Item { name, parent, .. } = self.items[item].clone();
        self.items[item] = Item { parent, above: above + &trailing, ..Item::gone(name.clone()) };
        // An earlier key of the same name would come to light.
        parent
            .zip(name)
            .and_then(|(parent, name)| self.child(parent, &name))
            .inspect(|twin| self.take_out(*twin, true));
    }

    pub fn comment_out(&mut self, item: usize, note: &str) {
        self.items[item].state = State::Comment(note.into());
    }

    /// Puts `item` at `path`, as near as may be to `source`, which it came from.
    pub fn place(&mut self, root: usize, path: &[Step], item: usize, source: usize, appends: bool) {
        let mut origins: Vec<_> = std::iter::successors(Some(source), |it| self.items[*it].parent).collect();
        origins.reverse();
        let mut parent = root;
        let mut heirs = Vec::new();
        for (depth, name) in path.iter().filter_map(key_of).enumerate() {
            let is_last = depth + 1 == path.len();
            self.unfold(parent);
            if self.child(parent, name).is_none()
                && !is_last
                && self.items[parent].value.as_map().is_some_and(|it| it.contains(name))
            {
                self.write_out_merges(parent);
            }
            if let Some(existing) = self.child(parent, name) {
                if is_last {
                    self.merge(existing, item, appends);
                    heirs.push(existing);
                }
                parent = existing;
                continue;
            }
            let body = format!(":{}", self.line_break);
            let block =
                Item { body, children: Some(Vec::new()), indent: self.step, state: State::Added, ..Item::default() };
            let child = if is_last { item } else { self.add(block) };
            self.name(child, name);
            let siblings = self.items[parent].children.as_deref().unwrap_or_default();
            let origin = origins.get(depth + 1).and_then(|origin| siblings.iter().position(|it| it == origin));
            let position = origin.map_or(siblings.len(), |origin| match self.style {
                Style::NewKeysBefore => origin,
                _ => {
                    origin
                        + 1
                        + siblings[origin + 1..].iter().take_while(|it| self.items[**it].state == State::Added).count()
                }
            });
            self.adopt(parent, position, child);
            heirs.push(child);
            parent = child;
        }
        // The blocks that it came out of may be left empty. The outermost corresponds to the outermost new key.
        for (depth, block) in origins.iter().skip(1).enumerate() {
            self.items[*block].heir = self.items[*block].heir.or(heirs.get(depth).or(heirs.last()).copied());
        }
    }

    /// Gives the key `existing` what `item` holds.
    fn merge(&mut self, existing: usize, item: usize, appends: bool) {
        let above: String = self.items[item].above.split_inclusive('\n').map(str::trim_ascii_start).collect();
        if self.items[item].value.as_map().is_some_and(|map| !map.is_empty())
            && self.items[existing].value.as_str().is_none()
        {
            self.unfold(existing);
            self.unfold(item);
            for child in self.items[item].children.clone().unwrap_or_default() {
                match self.items[child].name.clone().and_then(|name| self.child(existing, &name)) {
                    Some(twin) => self.merge(twin, child, false),
                    None => self.adopt(existing, usize::MAX, child),
                }
            }
        } else if let (true, Value::List(earlier), Value::List(added)) =
            (appends, self.value(existing), self.value(item))
        {
            let value = Value::List(earlier.items().iter().chain(added.items().iter()).cloned().collect());
            let lines = self.items[existing].body.lines().skip(1);
            let dash = lines.filter_map(|line| line.find('-').filter(|at| line[..*at].trim().is_empty())).next();
            if let Some(column) = dash {
                let (opening, new) = self.items[item].body.split_once('\n').unwrap_or_default();
                let trailing = opening.trim_start_matches(':').trim();
                let comments = above.lines().chain(Some(trailing).filter(|it| !it.is_empty()));
                let lines = comments.chain(new.lines().map(|line| line.get(2..).unwrap_or(line)));
                let text: String = lines.map(|line| format!("{:column$}{line}{}", "", self.line_break)).collect();
                let existing = &mut self.items[existing];
                existing.body += if existing.body.ends_with('\n') { "" } else { self.line_break };
                existing.body += &text;
                existing.value = value;
                return;
            }
            let whole = self.spell(&value, Some(existing));
            self.replace(existing, whole);
        } else if !self.value(existing).same_data(self.value(item)) {
            let whole = self.spell(&self.value(item).clone(), Some(existing));
            self.replace(existing, whole);
        }
        let margin = " ".repeat(self.items[existing].column);
        self.items[existing].above.extend(above.split_inclusive('\n').flat_map(|line| [&margin, line]));
    }

    fn replace(&mut self, existing: usize, item: usize) {
        let Item { name, key, parent, .. } = self.items[existing].clone();
        self.items[existing] = Item { name, key, parent, ..self.items[item].clone() };
    }
}

fn has_alias(node: &Node) -> bool {
    match &node.kind {
        NodeKind::Alias { .. } => true,
        NodeKind::Scalar(_) => false,
        NodeKind::List { items, .. } => items.iter().any(has_alias),
        NodeKind::Map { pairs, .. } => pairs.iter().any(|pair| has_alias(&pair.value)),
    }
}
