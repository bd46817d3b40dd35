//! What a chart remembers of its last render, so that the next one need not parse the same documents again.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

use chartroom_value::SyntaxError;
use chartroom_value::yaml::{self, Head};
use rustc_hash::FxHashMap;

/// A smaller document is parsed again sooner than it is worth remembering.
const MIN_REMEMBERED_BYTES: usize = 256;

/// Part of an output, compared by its bytes.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub(crate) whole: Rc<Vec<u8>>,
    pub(crate) range: Range<usize>,
}

impl Excerpt {
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.whole[self.range.clone()]
    }
}

impl PartialEq for Excerpt {
    /// WebAssembly compares slices a byte at a time, so this compares words.
    fn eq(&self, other: &Self) -> bool {
        let [(own, own_rest), (other, other_rest)] = [self, other].map(|it| it.bytes().as_chunks());
        own_rest == other_rest
            && own.iter().map(|it| u128::from_ne_bytes(*it)).eq(other.iter().map(|it| u128::from_ne_bytes(*it)))
    }
}

impl Eq for Excerpt {}

impl Hash for Excerpt {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bytes().hash(state);
    }
}

/// The heads of the large documents of the last good render.
#[derive(Default)]
pub(crate) struct Heads(FxHashMap<Excerpt, Rc<Head>>);

impl Heads {
    pub(crate) fn read(&mut self, excerpt: &Excerpt, previous: &Self) -> Result<Rc<Head>, SyntaxError> {
        let parse = || yaml::head(excerpt.bytes()).map(Rc::new);
        if excerpt.range.len() < MIN_REMEMBERED_BYTES {
            return parse();
        }
        let head = previous.0.get(excerpt).cloned().map_or_else(parse, Ok)?;
        self.0.insert(excerpt.clone(), head.clone());
        Ok(head)
    }
}
