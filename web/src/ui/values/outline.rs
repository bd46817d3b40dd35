//! Which rows of the values tree are on show.

use std::collections::BTreeMap;
use std::rc::Rc;

use chartroom_protocol::Row;
use yew::Reducible;

/// A tree with no more rows than this starts out open.
const SMALL: usize = 60;

#[derive(Clone, Default, PartialEq)]
pub struct Outline {
    pub query: String,
    pub only_changed: bool,
    /// The maps that the user opened or closed, by path.
    chosen: BTreeMap<String, bool>,
}

pub enum Change {
    Search(String),
    OnlyChanged(bool),
    Open(String, bool),
    /// Brings the row at this index into the open.
    Uncover(Rc<Vec<Row>>, usize),
}

/// A row on show.
#[derive(Clone, Copy, PartialEq)]
pub struct Line {
    pub index: usize,
    /// Whether it is open, if it has keys.
    pub open: Option<bool>,
}

/// The row of `path`, or of the nearest value that holds it.
pub fn nearest(rows: &[Row], path: &str) -> Option<usize> {
    let holds = |row: &Row| path.strip_prefix(&row.path).is_some_and(|rest| rest.starts_with(['.', '[']));
    rows.iter().position(|row| row.path == path).or_else(|| rows.iter().rposition(holds))
}

/// The rows of the maps that hold the one at `index`, innermost first.
pub fn holders(rows: &[Row], index: usize) -> impl Iterator<Item = &Row> {
    let mut depth = rows[index].depth;
    rows[..index].iter().rev().filter(move |row| {
        let holds = row.depth < depth;
        depth = depth.min(row.depth);
        holds
    })
}

impl Outline {
    /// Whether `path` itself has each word of the search.
    pub fn is_named(&self, path: &str) -> bool {
        let path = path.replace('\\', "").to_lowercase();
        self.query.to_lowercase().split_whitespace().all(|word| path.contains(word))
    }

    /// Which rows pass the filters, or hold one that does. Each word may be in the path, a value or a comment, and a map
    /// that has them all stands for its keys.
    fn kept(&self, rows: &[Row]) -> Vec<bool> {
        let query = self.query.to_lowercase();
        let has = |row: &Row, word: &str| {
            // A path has a backslash before each dot within a key, which nobody types.
            let path = row.path.replace('\\', "");
            let mut texts = [&row.path, &path, &row.uncut].into_iter().chain(&row.user).chain(&row.computed);
            texts.any(|text| text.to_lowercase().contains(word))
        };
        let mut found_depth = usize::MAX;
        let is_found = |row: &Row| {
            if row.depth <= found_depth {
                found_depth = if query.split_whitespace().all(|word| has(row, word)) { row.depth } else { usize::MAX };
            }
            row.depth >= found_depth
        };
        let mut kept: Vec<_> = rows.iter().map(is_found).collect();
        let mut wanted_depth = 0;
        for (row, kept) in rows.iter().zip(&mut kept).rev() {
            *kept = row.depth < wanted_depth || *kept && (row.changed || !self.only_changed);
            if *kept {
                wanted_depth = row.depth;
            }
        }
        kept
    }

    pub fn lines(&self, rows: &[Row]) -> Vec<Line> {
        let all_open = rows.len() <= SMALL || !self.query.trim().is_empty();
        let mut lines = Vec::new();
        let mut closed_depth = usize::MAX;
        for ((index, row), kept) in rows.iter().enumerate().zip(self.kept(rows)) {
            if kept && row.depth <= closed_depth {
                let has_keys = rows.get(index + 1).is_some_and(|next| next.depth > row.depth);
                let open = has_keys.then(|| self.chosen.get(&row.path).copied().unwrap_or(all_open || row.changed));
                closed_depth = if open == Some(false) { row.depth } else { usize::MAX };
                lines.push(Line { index, open });
            }
        }
        lines
    }
}

impl Reducible for Outline {
    type Action = Change;

    fn reduce(mut self: Rc<Self>, change: Change) -> Rc<Self> {
        let outline = Rc::make_mut(&mut self);
        match change {
            Change::Search(query) => {
                outline.query = query;
                outline.chosen = BTreeMap::new();
            }
            Change::OnlyChanged(only) => {
                outline.only_changed = only;
                outline.chosen = BTreeMap::new();
            }
            Change::Open(path, open) => _ = outline.chosen.insert(path, open),
            Change::Uncover(rows, index) => {
                if !outline.kept(&rows)[index] {
                    outline.query = String::new();
                    outline.only_changed = false;
                }
                outline.chosen.extend(holders(&rows, index).map(|row| (row.path.clone(), true)));
            }
        }
        self
    }
}
