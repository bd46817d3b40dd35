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
    let mut hunks = Vec::new();
    let mut counted = 0;
    let mut first_line = 1;
    for [before, after] in Kept::between(old, new).gaps([old.len(), new.len()]) {
        if before.is_empty() && after.is_empty() {
            continue;
        }
        first_line += memchr::memchr_iter(b'\n', &old.as_bytes()[counted..before.start]).count() as u32;
        counted = before.start;
        let input = InternedInput::new(&old[before], &new[after]);
        let mut diff = Diff::compute(Algorithm::Myers, &input);
        diff.postprocess_lines(&input);
        hunks.extend(diff.hunks().map(|hunk| Hunk {
            line: first_line + hunk.before.start,
            removed: hunk.before.end - hunk.before.start,
            text: hunk.after.map(|line| input.interner[input.after[line as usize]]).collect(),
        }));
    }
    hunks
}

/// Where a line of `old` is after `hunks`. One that changed is known by its key, or else by its place among the changes.
pub fn follow(old: &str, hunks: &[Hunk], line: u32) -> Option<u32> {
    let key = |text: &str| text.split(':').next().unwrap_or_default().to_owned();
    let mut moved = line;
    for hunk in hunks.iter().take_while(|hunk| hunk.line <= line) {
        let added = hunk.text.lines().count() as u32;
        let offset = line - hunk.line;
        if offset < hunk.removed {
            let wanted = key(old.lines().nth(line as usize - 1)?);
            let same_key = (0..).zip(hunk.text.lines()).filter(|(_, text)| key(text) == wanted).map(|(at, _)| at);
            let nearest = same_key.min_by_key(|at: &u32| at.abs_diff(offset));
            return Some(moved - offset + nearest.or((added == hunk.removed).then_some(offset))?);
        }
        moved = moved + added - hunk.removed;
    }
    Some(moved)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_followed_as_it_moves_and_changes() {
        let old = "a: 1\nb: 2\nc: 3\n";
        let follow = |old, new, line| follow(old, &between(old, new), line);
        assert_eq!(follow(old, "x: 0\ny: 0\na: 1\nb: 2\nc: 3\n", 2), Some(4));
        assert_eq!(follow(old, "a: 1\nx: 0\nb: 5\nc: 3\n", 2), Some(3));
        assert_eq!(follow(old, "c: 3\n", 3), Some(1));
        assert_eq!(follow(old, "a: 1\nc: 3\n", 2), None);
    }

    #[test]
    fn only_changed_lines_are_replaced() {
        let hunk = |line, removed, text: &str| Hunk { line, removed, text: text.into() };
        assert_eq!(between("a\nb\nc\nd", "a\nB\nc\nd\ne"), [hunk(2, 1, "B\n"), hunk(4, 1, "d\ne")]);
        assert_eq!(between("a\n", ""), [hunk(1, 1, "")]);
        let amid = |line| ["a\n".repeat(1000), line, "c\n".repeat(1000)].concat();
        assert_eq!(between(&amid("b\n".into()), &amid("B\n".into())), [hunk(1001, 1, "B\n")]);
        let around = |line| format!("{line}\n---\n{}---\n{line}\n", "a\n".repeat(5000));
        assert_eq!(between(&around("b"), &around("Bb")), [hunk(1, 1, "Bb\n"), hunk(5004, 1, "Bb\n")]);
    }
}
