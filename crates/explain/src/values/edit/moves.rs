//! Moves many keys at once, each with its comments and as it is spelled.

use chartroom_chart::{Step, ValuePath};
use chartroom_value::yaml::NodeKind;
use chartroom_value::{Map, Value};
use rustc_hash::FxHashMap;

use super::layout::is_block;
use super::snippet::{Snippet, key_of};
use super::tree::{Style, Tree};
use super::{EditError, NewValue, ValuesEditor, apply_edits, read, same};
use crate::paths::{entry_at, leaves, remove_at};

/// A value for a key.
#[derive(Clone, Debug)]
pub struct Write {
    /// The key. It has no index into a list.
    pub path: ValuePath,
    /// The value.
    pub value: Value,
    /// Whether the value is a list whose items go after those that the key has.
    pub appends: bool,
}

/// What becomes of the key that a value came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OldKey {
    /// It is left as it is.
    Stays,
    /// It is taken out, and its comments go to the first new key.
    Goes,
    /// It is commented out, under this note.
    BecomesComment(String),
}

/// One key, and the keys that take over from it.
#[derive(Clone, Debug)]
pub struct Move {
    /// The key as the file has it.
    pub from: ValuePath,
    /// The new keys.
    pub writes: Vec<Write>,
    /// What becomes of `from`.
    pub old_key: OldKey,
}

impl Write {
    /// A write that replaces what is there.
    pub fn new(path: ValuePath, value: Value) -> Self {
        Self { path, value, appends: false }
    }

    /// Changes `values`. Whatever is on the way and is not a map becomes one.
    pub fn apply(&self, values: &Map) {
        let keys: Vec<_> = self.path.0.iter().filter_map(key_of).collect();
        let Some((last, holders)) = keys.split_last() else { return };
        let holder = holders.iter().fold(values.clone(), |holder, key| match holder.get(key) {
            Some(Value::Map(inner)) => inner,
            _ => {
                let inner = Map::new();
                holder.insert(*key, inner.clone());
                inner
            }
        });
        let value = match (holder.get(last), self.value.deep_copy()) {
            (Some(Value::List(earlier)), Value::List(added)) if self.appends => {
                Value::List(earlier.items().iter().chain(added.items().iter()).cloned().collect())
            }
            (_, value) => value,
        };
        holder.insert(*last, value);
    }
}

impl Move {
    /// Makes all of `moves` in `values`. The old keys go first, so that one may move to where another was.
    pub fn apply_all(moves: &[Self], values: &Map) {
        moves.iter().filter(|it| it.old_key != OldKey::Stays).for_each(|it| remove_at(values, &it.from.0));
        moves.iter().flat_map(|it| &it.writes).for_each(|write| write.apply(values));
    }
}

impl ValuesEditor<'_> {
    /// The values that the file sets.
    pub fn values(&self) -> &Map {
        &self.values
    }

    /// Whether the file is JSON, or YAML written like it. A key that should become a comment is then removed.
    pub fn is_in_braces(&self) -> bool {
        self.documents.iter().any(|root| matches!(root.kind, NodeKind::Map { .. }) && !is_block(root))
    }

    /// The text after `moves`, all of whose old keys the file must have.
    pub fn rearranged(&self, moves: &[Move]) -> Result<String, EditError> {
        let expected = self.values.deep_copy();
        Move::apply_all(moves, &expected);
        if self.is_in_braces() {
            return self.rewritten(moves, &expected);
        }
        // An alias must come after its anchor, which the first two ways try to keep so.
        let mut texts = [Style::NewKeysAfter, Style::NewKeysBefore, Style::WithoutAliases].into_iter().map(|style| {
            let mut tree = Tree::new(self.layout.text, self.documents.len(), style)?;
            tree.roots().into_iter().for_each(|root| make_moves(&mut tree, root, moves, &self.values));
            Some(tree.print())
        });
        let is_intended = |text: &String| read(self.name, text, self.helm).is_ok_and(|values| same(&values, &expected));
        texts.find_map(|text| text.filter(is_intended)).map_or_else(|| self.rewritten(moves, &expected), Ok)
    }

    /// Makes the moves one at a time, for a file in braces such as JSON, which has no comments to take along.
    fn rewritten(&self, moves: &[Move], expected: &Map) -> Result<String, EditError> {
        let mut text = self.layout.text.to_owned();
        for from in moves.iter().filter(|it| it.old_key != OldKey::Stays).map(|it| &it.from) {
            text = apply_edits(&text, &ValuesEditor::new(self.name, &text, self.helm)?.remove(&from.0)?);
        }
        for path in moves.iter().flat_map(|it| &it.writes).map(|write| &write.path) {
            let value = entry_at(expected, &path.0).ok_or(EditError::Entangled)?.value;
            let json = Snippet::json(&value, &self.layout).text;
            text = apply_edits(
                &text,
                &ValuesEditor::new(self.name, &text, self.helm)?.set(&path.0, NewValue::Yaml(&json))?,
            );
        }
        Ok(text)
    }
}

/// Makes the moves whose old keys the document `root` has. `merged` is what all the documents give.
fn make_moves(tree: &mut Tree, root: usize, moves: &[Move], merged: &Map) {
    let values = tree.value(root).as_map().cloned().unwrap_or_default();
    let value_at = |path: &[Step]| entry_at(&values, path).map(|entry| entry.value);
    let moves: Vec<_> = moves.iter().filter(|it| value_at(&it.from.0).is_some()).collect();
    let is_as_written = |it: &Move, write: &Write| {
        !write.appends && entry_at(merged, &it.from.0).is_some_and(|own| own.value.same_data(&write.value))
    };

    // A block whose keys all go to one new block moves as a whole, with its anchor and all its comments.
    let renames = |it: &'_ Move| -> Vec<(usize, usize)> {
        let Some(write) = it.writes.first().filter(|write| it.old_key == OldKey::Goes && is_as_written(it, write))
        else {
            return Vec::new();
        };
        let common =
            it.from.0.iter().rev().zip(write.path.0.iter().rev()).take_while(|(one, other)| one == other).count();
        let most = common.min(it.from.0.len() - 1).min(write.path.0.len() - 1);
        (1..=most).rev().map(|cut| (it.from.0.len() - cut, write.path.0.len() - cut)).collect()
    };
    let mut counts = FxHashMap::<(&[Step], &[Step]), usize>::default();
    for it in &moves {
        renames(it)
            .into_iter()
            .for_each(|(from, to)| *counts.entry((&it.from.0[..from], &it.writes[0].path.0[..to])).or_default() += 1);
    }
    counts.retain(|(from, _), count| {
        value_at(from).and_then(|block| block.as_map().map(leaves)).is_some_and(|all| all.len() == *count)
    });

    let mut taken = FxHashMap::default();
    let mut placements = Vec::new();
    for it in moves {
        let mut blocks = renames(it).into_iter().map(|(from, to)| (&it.from.0[..from], &it.writes[0].path.0[..to]));
        let block = blocks.find(|block| counts.contains_key(block));
        let from = block.map_or(&it.from.0[..], |(from, _)| from);
        let is_new = !taken.contains_key(from);
        let Some(source) = *taken.entry(from).or_insert_with(|| tree.find(root, from)) else { continue };
        for (position, write) in it.writes.iter().enumerate() {
            let item = match block {
                Some((_, to)) if position == 0 => {
                    placements.extend(is_new.then(|| (source, to, tree.copy(source, true), false)));
                    continue;
                }
                None if is_as_written(it, write) && write.value.as_map().is_none_or(Map::is_empty) => {
                    tree.copy(source, position == 0 && it.old_key == OldKey::Goes)
                }
                _ => tree.spell(&write.value, Some(source).filter(|_| position == 0 && it.old_key == OldKey::Goes)),
            };
            placements.push((source, &write.path.0[..], item, write.appends));
        }
        match &it.old_key {
            OldKey::Stays => {}
            OldKey::Goes => tree.take_out(source, it.writes.is_empty()),
            OldKey::BecomesComment(note) => tree.comment_out(source, note),
        }
    }
    for (source, path, item, appends) in placements {
        tree.place(root, path, item, source, appends);
    }
}
