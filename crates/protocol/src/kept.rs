//! Most edits leave megabytes of CRDs as they were, which then need neither sending nor comparing.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A shorter stretch between two changes is not worth keeping, and may be alike by accident.
const MIN_INNER_BYTES: usize = 4096;
const SEPARATOR: &[u8] = b"\n---\n";

/// The stretches of whole lines that a text has in common with an older one, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kept(Vec<Stretch>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Stretch {
    /// Where it starts in the old text, and in the new one.
    starts: [usize; 2],
    length: usize,
}

impl Kept {
    /// Finds what is alike at both ends, and around the document separators between them, taken in pairs.
    pub fn between(old: &str, new: &str) -> Self {
        let texts = [old.as_bytes(), new.as_bytes()];
        let head = common_head(texts);
        let tail = common_tail(texts.map(|text| &text[head..]));
        let [old, new] = texts.map(|text| &text[..text.len() - tail]);
        let mut stretches = vec![Stretch { starts: [0; 2], length: head }];
        let finder = memchr::memmem::Finder::new(SEPARATOR);
        let mut done = [head; 2];
        while let (Some(own), Some(other)) = (finder.find(&old[done[0]..]), finder.find(&new[done[1]..])) {
            let [own, other] = [done[0] + own + 1, done[1] + other + 1];
            let before = common_tail([&old[done[0]..own], &new[done[1]..other]]);
            let after = common_head([&old[own..], &new[other..]]);
            done = [own, other];
            if before + after >= MIN_INNER_BYTES {
                stretches.push(Stretch { starts: done.map(|at| at - before), length: before + after });
                done = done.map(|at| at + after);
            }
        }
        stretches.push(Stretch { starts: [old.len(), new.len()], length: tail });
        stretches.retain(|stretch| stretch.length > 0);
        Self(stretches)
    }

    /// What lies around the stretches in the old text and in the new one, which have these `lengths`.
    pub fn gaps(&self, lengths: [usize; 2]) -> impl Iterator<Item = [Range<usize>; 2]> {
        let starts = [[0; 2]].into_iter().chain(self.0.iter().map(|it| it.starts.map(|start| start + it.length)));
        let ends = self.0.iter().map(|stretch| stretch.starts).chain([lengths]);
        starts.zip(ends).map(|(start, end)| [start[0]..end[0], start[1]..end[1]])
    }

    /// The new text without the stretches.
    pub fn changed(&self, new: &str) -> String {
        self.gaps([0, new.len()]).map(|[_, gap]| &new[gap]).collect()
    }

    /// The new text, from what [`Kept::changed`] gave.
    pub fn restore(&self, old: &str, mut changed: &str) -> String {
        let mut new = String::with_capacity(changed.len() + self.0.iter().map(|it| it.length).sum::<usize>());
        for Stretch { starts, length } in &self.0 {
            let (gap, rest) = changed.split_at(starts[1] - new.len());
            new.extend([gap, &old[starts[0]..][..*length]]);
            changed = rest;
        }
        new + changed
    }
}

/// The bytes in the whole lines that both texts start with. WebAssembly compares slices a byte at a time, so this
/// compares words.
fn common_head([old, new]: [&[u8]; 2]) -> usize {
    let alike = equal_bytes(old.as_chunks().0.iter().zip(new.as_chunks().0));
    memchr::memrchr(b'\n', &new[..alike]).map_or(0, |at| at + 1)
}

/// The same for their ends.
fn common_tail([old, new]: [&[u8]; 2]) -> usize {
    let alike = equal_bytes(old.as_rchunks().1.iter().rev().zip(new.as_rchunks().1.iter().rev()));
    memchr::memchr(b'\n', &new[new.len() - alike..]).map_or(0, |at| alike - at - 1)
}

fn equal_bytes<'a>(words: impl Iterator<Item = (&'a [u8; 16], &'a [u8; 16])>) -> usize {
    words.take_while(|(old, new)| u128::from_ne_bytes(**old) == u128::from_ne_bytes(**new)).count() * 16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_restored_from_what_changed() {
        let lines = "kéy: 値\n".repeat(1000);
        let parts = ["", "a", "a\n", "---\n", "b\n---\n", &lines];
        let texts: Vec<_> =
            parts.iter().flat_map(|a| parts.map(|b| format!("{a}{lines}---\n{b}{a}{lines}{b}"))).collect();
        let texts: Vec<_> = texts.iter().map(String::as_str).chain(parts).collect();
        for (old, new) in texts.iter().flat_map(|old| texts.iter().map(move |new| (old, new))) {
            let kept = Kept::between(old, new);
            assert_eq!(kept.restore(old, &kept.changed(new)), *new);
        }
    }

    #[test]
    fn a_long_document_between_two_changes_is_kept() {
        let schema = "  field: {type: string}\n".repeat(1000);
        let [old, new] = ["a", "bc"].map(|it| format!("x: {it}\n---\n{schema}---\nx: {it}\n{schema}---\nx: {it}\n"));
        assert!(Kept::between(&old, &new).changed(&new).len() < 200);
    }

    #[test]
    fn a_worker_that_has_started_again_needs_no_old_text() {
        let kept = Kept::between("", "a: 1\n");
        assert_eq!(kept.restore("what the last worker gave\n", &kept.changed("a: 1\n")), "a: 1\n");
    }
}
