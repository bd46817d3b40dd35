//! Turns a change into edits of the text. A comment within what goes is kept on a line of its own.

use std::ops::Range;

use chartroom_chart::Step;
use chartroom_value::yaml::{Node, NodeKind, Pair};
use chartroom_value::{Map, Value};
use rustc_hash::FxHashMap;

use super::layout::{Entry, Layout};
use super::snippet::{Snippet, Typed, are_alike, indented, key_of};

/// New text for a range of bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The bytes that are replaced.
    pub range: Range<usize>,
    /// What takes their place.
    pub text: String,
}

pub struct Writer<'a> {
    file: &'a Layout<'a>,
    line_break: &'static str,
    edits: Vec<Edit>,
}

impl<'a> Writer<'a> {
    pub fn new(file: &'a Layout<'a>) -> Self {
        Self { file, line_break: if file.text.contains("\r\n") { "\r\n" } else { "\n" }, edits: Vec::new() }
    }

    /// The edits in order, unless two of them overlap.
    pub fn finish(mut self) -> Option<Vec<Edit>> {
        self.edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        let is_sound = |edit: &Edit| self.file.text.get(edit.range.clone()).is_some();
        let are_apart = self.edits.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start);
        (are_apart && self.edits.iter().all(is_sound)).then_some(self.edits)
    }

    /// Writes `value` at `path` in the document `root`, with the maps that are missing on the way.
    pub fn set(&mut self, root: Option<&Node>, path: &[Step], value: &Snippet) {
        let file = self.file;
        let trail = file.trail(root, path);
        let last = trail.last();
        let [step, rest @ ..] = &path[trail.len()..] else {
            return last.into_iter().for_each(|entry| self.replace(entry, value));
        };
        let holder = last.map(|entry| entry.value).or(root);
        let siblings = holder.map(|holder| file.entries(holder)).unwrap_or_default();
        if let Some(sibling) = siblings.first().filter(|sibling| sibling.pair.is_some() == key_of(step).is_some()) {
            let entry = value.nested(rest, sibling.flow, file).entry(key_of(step), sibling.flow, file);
            return self.insert(&siblings, siblings.len(), &[entry]);
        }
        let mut whole = value.nested(&path[trail.len()..], last.map_or(file.is_json, |entry| entry.flow), file);
        match (last, root) {
            (Some(entry), _) => {
                if matches!(entry.value.kind, NodeKind::Alias { .. }) && whole.is_block {
                    whole.text = format!("<<: {}\n{}", &file.text[entry.value.range.clone()], whole.text);
                }
                self.replace(entry, &whole);
            }
            (None, Some(root)) if !root.range.is_empty() => {
                let comments = self.comment_lines(&file.comments(root.range.clone(), Some(root)), "");
                self.splice(root.range.clone(), &(comments + &whole.text));
            }
            (None, _) => self.insert_lines(root.map_or(file.text.len(), |root| root.range.start), &whole.text),
        }
    }

    /// Changes `entry`, which reads as `old`, into `typed`. Entries that stay the same are not touched.
    pub fn update_from(&mut self, entry: &Entry, old: &Value, typed: &Typed) {
        typed.root.iter().for_each(|root| self.update_entries(entry.value, old, typed, root, &typed.value));
    }

    fn update_entries(&mut self, node: &Node, old: &Value, typed: &Typed, typed_node: &Node, new: &Value) {
        let entries = self.file.entries(node);
        let typed_entries = typed.layout().entries(typed_node);
        match (old, new) {
            (Value::List(old), Value::List(new)) if old.len() == entries.len() => {
                self.update_items(&entries, &old.items(), typed, &typed_entries, &new.items());
            }
            (Value::Map(old), Value::Map(new)) => self.update_pairs(&entries, old, typed, &typed_entries, new),
            _ => {}
        }
    }

    fn update(&mut self, entry: &Entry, old: &Value, typed: &Typed, typed_entry: &Entry, new: &Value) {
        if old.same_data(new) {
            return;
        }
        if are_alike(entry.value, typed_entry.value) {
            self.update_entries(entry.value, old, typed, typed_entry.value, new);
        } else {
            self.replace(entry, &typed.part(typed_entry, new, entry.flow, self.file));
        }
    }

    fn update_pairs(&mut self, entries: &[Entry], old: &Map, typed: &Typed, typed_entries: &[Entry], new: &Map) {
        let name = |entry: &Entry| entry.pair.filter(|pair| !pair.is_merge()).and_then(Pair::name);
        let written: FxHashMap<_, _> = entries.iter().filter_map(|entry| Some((name(entry)?, entry))).collect();
        let flow = entries[0].flow;
        let mut added = Vec::new();
        for typed_entry in typed_entries {
            let Some((key, value)) = name(typed_entry).and_then(|key| Some((key.clone(), new.get(key)?))) else {
                continue;
            };
            match (written.get(&key), old.get(&key)) {
                (Some(entry), Some(old)) => self.update(entry, &old, typed, typed_entry, &value),
                (None, Some(merged)) if merged.same_data(&value) => {}
                _ => added.push(typed.part(typed_entry, &value, flow, self.file).entry(
                    Some(&key.lossy()),
                    flow,
                    self.file,
                )),
            }
        }
        for (index, entry) in entries.iter().enumerate() {
            if name(entry).is_some_and(|key| !new.contains(key)) {
                self.remove_entry(entries, index);
            }
        }
        self.insert(entries, entries.len(), &added);
    }

    /// Walks both lists. An item that is in neither's remainder counts as changed, so it keeps its comments.
    fn update_items(
        &mut self,
        entries: &[Entry],
        old: &[Value],
        typed: &Typed,
        typed_entries: &[Entry],
        new: &[Value],
    ) {
        let texts = |items: &[Value]| -> Vec<_> { items.iter().map(|it| serde_json::json!(it).to_string()).collect() };
        let old_texts = texts(old);
        let new_texts = texts(new);
        let last_old: FxHashMap<_, _> = old_texts.iter().zip(0..).collect();
        let last_new: FxHashMap<_, _> = new_texts.iter().zip(0..).collect();
        let flow = entries[0].flow;
        let mut added = Vec::new();
        let mut next = 0;
        for (position, (typed_entry, value)) in typed_entries.iter().zip(new).enumerate() {
            let text = &new_texts[position];
            let is_in_old = |from: usize| last_old.get(text).is_some_and(|last| *last >= from);
            while is_in_old(next) && old_texts[next] != *text {
                self.insert(entries, next, &std::mem::take(&mut added));
                self.remove_entry(entries, next);
                next += 1;
            }
            let comes_later = |old: &String| old != text && last_new.get(old).is_some_and(|last| *last > position);
            if old_texts.get(next).is_none_or(comes_later) {
                added.push(typed.part(typed_entry, value, flow, self.file).entry(None, flow, self.file));
            } else {
                self.insert(entries, next, &std::mem::take(&mut added));
                self.update(&entries[next], &old[next], typed, typed_entry, value);
                next += 1;
            }
        }
        self.insert(entries, next, &added);
        (next..entries.len()).for_each(|index| self.remove_entry(entries, index));
    }

    /// Takes `path` out of the document `root`, wherever a repeated key has it.
    pub fn remove(&mut self, root: &Node, path: &[Step]) {
        if self.remove_within(root, path) {
            let entries = self.file.entries(root);
            (0..entries.len()).for_each(|index| self.remove_entry(&entries, index));
        }
    }

    /// Returns true, and leaves the edit to the caller, if nothing would be left of `node`.
    fn remove_within(&mut self, node: &Node, path: &[Step]) -> bool {
        let [step, rest @ ..] = path else { return true };
        let entries = self.file.entries(node);
        let mut going = Vec::new();
        for (index, entry) in entries.iter().enumerate().filter(|(index, entry)| entry.is_at(*index, step)) {
            if self.remove_within(entry.value, rest) {
                match rest.first() {
                    Some(Step::Index(_)) => self.replace(entry, &Snippet::inline("[]")),
                    Some(Step::Key(_)) if entry.pair.is_none() => self.replace(entry, &Snippet::inline("{}")),
                    _ => going.push(index),
                }
            }
        }
        let is_emptied = !going.is_empty() && going.len() == entries.len();
        if !is_emptied {
            going.into_iter().for_each(|index| self.remove_entry(&entries, index));
        }
        is_emptied
    }

    fn replace(&mut self, entry: &Entry, value: &Snippet) {
        let file = self.file;
        let old = entry.value.range.start..file.end(entry.value);
        let margin = file.indentation(entry.start);
        if entry.flow {
            let comments = self.comment_lines(&file.comments(old.clone(), Some(entry.value)), margin);
            self.splice_at(file.line_start(entry.start), &comments);
            return self.splice(old, &indented(&value.text, margin));
        }
        let opening = file.opening(entry);
        let end = file.line_end(old.end.max(opening));
        let is_one_line = end == file.line_end(opening) && !value.is_block && !value.text.contains('\n');
        if is_one_line && !old.is_empty() && value.comments.is_empty() {
            return self.splice(old, &value.text);
        }
        let mut comments = file.comments(opening..end, Some(entry.value));
        comments.retain(|old| !value.comments.iter().any(|typed| typed == file.text[old.clone()].trim_end()));
        let mut trailing = "";
        if comments.first().is_some_and(|first| first.start < file.line_end(opening)) {
            let comment = comments.remove(0);
            // A comment that was typed after the new value takes the place of the one after the old.
            if value.is_block || value.comments.is_empty() {
                trailing = &file.text[file.text[..comment.start].trim_ascii_end().len()..comment.end];
            }
        }
        self.splice_at(file.line_start(entry.start), &self.comment_lines(&comments, margin));
        let new = if entry.pair.is_some() { value.after_key() } else { value.after_dash() };
        let new = indented(&new, &" ".repeat(file.column(entry.start)));
        let (first, more) = new.split_at(new.find('\n').unwrap_or(new.len()));
        self.splice(opening..end, &[first, trailing, more].concat());
    }

    /// Adds `new` entries before the one at `index`, or after the last.
    fn insert(&mut self, entries: &[Entry], index: usize, new: &[String]) {
        let file = self.file;
        let Some(neighbour) = entries.get(index).or(entries.last()).filter(|_| !new.is_empty()) else { return };
        if !neighbour.flow {
            let margin = " ".repeat(file.column(neighbour.start));
            let previous = index.checked_sub(1).map(|previous| file.line_after(entries[previous].value));
            let lines = indented(&new.join("\n"), &margin);
            return self.insert_lines(previous.unwrap_or(file.line_start(neighbour.start)), &(margin + &lines));
        }
        let margin = file.indentation(neighbour.start);
        let gap = if file.starts_line(neighbour.start) { format!("\n{margin}") } else { " ".into() };
        let text = new.iter().map(|entry| indented(entry, margin)).collect::<Vec<_>>().join(&format!(",{gap}"));
        if index < entries.len() {
            return self.splice_at(neighbour.start, &format!("{text},{gap}"));
        }
        // A comment after the last entry stays on that entry's line.
        let end = file.end(neighbour.value);
        let rest = file.text[end..file.line_end(end)].trim_ascii_start();
        if rest.trim_start_matches([',', ' ']).starts_with('#') {
            self.splice_at(end, if rest.starts_with(',') { "" } else { "," });
            self.splice_at(file.line_end(end), &format!("\n{}{text}", " ".repeat(file.column(neighbour.start))));
        } else {
            self.splice_at(end, &format!(",{gap}{text}"));
        }
    }

    fn remove_entry(&mut self, entries: &[Entry], index: usize) {
        let file = self.file;
        let entry = &entries[index];
        let after_key = entry.pair.map_or(entry.start, |pair| pair.key.range.end);
        let end = file.end(entry.value).max(after_key);
        let margin = " ".repeat(file.column(entry.start));
        if entry.flow {
            let comments = self.comment_lines(&file.comments(after_key..end, Some(entry.value)), &margin);
            self.splice_at(file.line_start(entry.start), &comments);
            return self.remove_in_brackets(entry.start..end, index.checked_sub(1).map(|previous| &entries[previous]));
        }
        let comments = file.comments(after_key..file.line_end(end), Some(entry.value));
        let comments = self.comment_lines(&comments, &margin);
        if file.starts_line(entry.start) {
            return self.splice(file.line_start(entry.start)..file.next_line(end), &comments);
        }
        // The entry follows a dash, so the next one moves up to that dash.
        let next = file.text.len() - file.text[file.line_end(end)..].trim_ascii_start().len();
        if comments.is_empty() && entries.get(index + 1).is_some_and(|entry| entry.start == next) {
            self.splice(entry.start..next, "");
        } else {
            self.splice(entry.start..file.line_end(end), comments.trim_ascii());
        }
    }

    /// Removes the entry at `range` with one comma, and its line if nothing else is on it.
    fn remove_in_brackets(&mut self, mut range: Range<usize>, previous: Option<&Entry>) {
        let file = self.file;
        let skip = |from: usize, blanks: &[char]| file.text.len() - file.text[from..].trim_start_matches(blanks).len();
        let comma_after =
            |end: usize| Some(skip(end, &[' ', '\t', '\r', '\n'])).filter(|at| file.text[*at..].starts_with(','));
        match (comma_after(range.end), previous.and_then(|previous| comma_after(file.end(previous.value)))) {
            (Some(comma), _) => range.end = skip(comma + 1, &[' ']),
            (None, Some(comma)) if file.starts_line(range.start) => self.splice(comma..comma + 1, ""),
            (None, Some(comma)) => range.start = comma,
            (None, None) => {}
        }
        if file.starts_line(range.start) && file.line_end(range.end) == skip(range.end, &[' ']) {
            range = file.line_start(range.start)..file.next_line(range.end);
        }
        self.splice(range, "");
    }

    fn comment_lines(&self, comments: &[Range<usize>], margin: &str) -> String {
        comments.iter().flat_map(|comment| [margin, &self.file.text[comment.clone()], "\n"]).collect()
    }

    /// Adds whole lines. The last line of the file may still lack its line break.
    fn insert_lines(&mut self, offset: usize, lines: &str) {
        let opening = if self.file.line_start(offset) == offset { "" } else { "\n" };
        self.splice_at(offset, &format!("{opening}{lines}\n"));
    }

    fn splice_at(&mut self, offset: usize, text: &str) {
        self.splice(offset..offset, text);
    }

    fn splice(&mut self, range: Range<usize>, text: &str) {
        if !range.is_empty() || !text.is_empty() {
            self.edits.push(Edit { range, text: text.replace('\n', self.line_break) });
        }
    }
}
