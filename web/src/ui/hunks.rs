//! The lines that differ between two outputs.

use imara_diff::{Algorithm, Diff, InternedInput};
use serde::Serialize;

/// Replaces `removed` lines, from `line` of the old text on.
#[derive(Debug, PartialEq, Serialize)]
pub struct Hunk {
    line: u32,
    removed: u32,
    text: String,
}

pub fn between(old: &str, new: &str) -> Vec<Hunk> {
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let hunks = diff.hunks().map(|hunk| Hunk {
        line: hunk.before.start + 1,
        removed: hunk.before.end - hunk.before.start,
        text: hunk.after.map(|line| input.interner[input.after[line as usize]]).collect(),
    });
    hunks.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_changed_lines_are_replaced() {
        let hunk = |line, removed, text: &str| Hunk { line, removed, text: text.into() };
        assert_eq!(between("a\nb\nc\nd", "a\nB\nc\nd\ne"), [hunk(2, 1, "B\n"), hunk(4, 1, "d\ne")]);
        assert_eq!(between("a\n", ""), [hunk(1, 1, "")]);
    }
}
