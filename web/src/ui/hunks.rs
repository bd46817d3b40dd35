//! The lines that differ between two outputs.

use chartroom_protocol::Kept;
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
    let kept = Kept::between(old, new);
    let first_line = 1 + old.as_bytes()[..kept.head].iter().filter(|&&byte| byte == b'\n').count() as u32;
    let input = InternedInput::new(kept.middle(old), kept.middle(new));
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let hunks = diff.hunks().map(|hunk| Hunk {
        line: first_line + hunk.before.start,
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
        let amid = |line| ["a\n".repeat(1000), line, "c\n".repeat(1000)].concat();
        assert_eq!(between(&amid("b\n".into()), &amid("B\n".into())), [hunk(1001, 1, "B\n")]);
    }
}
