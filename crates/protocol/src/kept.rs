//! Most edits leave megabytes of CRDs as they were, which then need neither sending nor comparing.

use serde::{Deserialize, Serialize};

/// Texts are compared this many bytes at a time.
const BLOCK: usize = 512;

/// How many bytes at each end, in whole lines, a text has in common with an older one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kept {
    /// At the start.
    pub head: usize,
    /// At the end.
    pub tail: usize,
}

impl Kept {
    /// It may fall a block and a line short at each end.
    pub fn between(old: &str, new: &str) -> Self {
        let old = old.as_bytes();
        let new = new.as_bytes();
        let is_break = |byte: &u8| *byte == b'\n';
        let alike = equal_bytes(old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK)));
        let head = new[..alike].iter().rposition(is_break).map_or(0, |at| at + 1);
        let alike = equal_bytes(old[head..].rchunks_exact(BLOCK).zip(new[head..].rchunks_exact(BLOCK)));
        let tail = new[new.len() - alike..].iter().position(is_break).map_or(0, |at| alike - at - 1);
        Self { head, tail }
    }

    /// What lies between the ends, in either text.
    pub fn middle(self, text: &str) -> &str {
        &text[self.head..text.len() - self.tail]
    }

    /// The new text.
    pub fn restore(self, old: &str, new_middle: &str) -> String {
        [&old[..self.head], new_middle, &old[old.len() - self.tail..]].concat()
    }
}

fn equal_bytes<'a>(blocks: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> usize {
    blocks.take_while(|(old, new)| old == new).count() * BLOCK
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_restored_from_its_middle() {
        let lines = "kéy: 値\n".repeat(1000);
        let texts = ["", "a", &lines, &lines.repeat(2), &format!("{lines}a\n{lines}"), &lines.replace('\n', "")];
        for (old, new) in texts.iter().flat_map(|old| texts.map(|new| (*old, new))) {
            let kept = Kept::between(old, new);
            assert_eq!(kept.restore(old, kept.middle(new)), new);
        }
        assert!(Kept::between(texts[3], texts[4]).middle(texts[4]).len() < 3 * BLOCK);
    }
}
