//! Whether an upgrade undoes a `true` or a `false`. Neither leaves a text of its own in a manifest, so the installed
//! chart is rendered with the opposite, to see which lines the flag decides.

use std::cell::Cell;

use bstr::ByteSlice;
use chartroom_chart::{Manifest, ValuePath};
use chartroom_explain::{Renderer, Write};
use chartroom_value::Value;
use rustc_hash::FxHashMap;

/// How many flags are tried, each of which takes a render.
const MAX_TRIED: usize = 16;

/// How often each line is in the objects of each kind. Names and indentation may change with the chart's version.
type Lines = FxHashMap<(String, Vec<u8>), usize>;

fn lines(manifest: &Manifest) -> Lines {
    let mut lines = Lines::default();
    for document in manifest.resources.iter().chain(&manifest.hooks) {
        for line in document.text().lines().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()) {
            *lines.entry((document.head.kind.clone(), line.to_vec())).or_default() += 1;
        }
    }
    lines
}

/// Tries the flags of one upgrade.
pub(crate) struct FlagTrials<'a> {
    installed: Renderer<'a>,
    before: Lines,
    after: Lines,
    tried: Cell<usize>,
}

impl<'a> FlagTrials<'a> {
    /// For an upgrade from what `installed` renders to `after`.
    pub fn new(installed: Renderer<'a>, after: &Manifest) -> Option<Self> {
        let before = lines(&installed.with_values(&installed.user.values)?);
        Some(Self { installed, before, after: lines(after), tried: Cell::new(0) })
    }

    /// Whether the upgrade does most of what the opposite of `flag` at `path` would have done.
    pub fn is_undone(&self, path: &ValuePath, flag: bool) -> bool {
        if self.tried.replace(self.tried.get() + 1) >= MAX_TRIED {
            return false;
        }
        let values = self.installed.user.values.deep_copy();
        Write::new(path.clone(), Value::Bool(!flag)).apply(&values);
        let Some(opposite) = self.installed.with_values(&values).as_ref().map(lines) else { return false };
        let count = |lines: &Lines, line| lines.get(line).copied().unwrap_or(0);
        let mut decided = 0;
        let mut followed = 0;
        for line in self.before.keys().chain(opposite.keys().filter(|line| !self.before.contains_key(*line))) {
            let change = count(&opposite, line).cmp(&count(&self.before, line));
            decided += usize::from(change.is_ne());
            followed +=
                usize::from(change.is_ne() && count(&self.after, line).cmp(&count(&self.before, line)) == change);
        }
        2 * followed > decided
    }
}
