//! What the skimmer finds, and who hears of it.

use crate::yaml::decode::{Numbers, read};
use crate::{Origin, Value};

/// A scalar or a flow collection, as it is written.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) text: &'a [u8],
    pub(super) offset: usize,
    pub(super) parent_column: usize,
}

impl Token<'_> {
    /// Has the parser read it, as the one item of a list.
    pub(super) fn parse(self, base: Origin, numbers: Numbers) -> Option<Value> {
        let list = [" ".repeat(self.parent_column).as_bytes(), b"- ", self.text].concat();
        let base = base.at(self.offset.saturating_sub(self.parent_column + 2));
        read(&list, base, numbers).ok()?.0.as_list()?.get(0)
    }
}

/// Hears of what is under the top map.
pub(super) trait Sink {
    fn open(&mut self, _: Collection) {}
    fn close(&mut self) {}
    fn item(&mut self) {}
    fn key(&mut self, _: Token<'_>) -> Option<()> {
        Some(())
    }
    fn value(&mut self, token: Token<'_>) -> Option<()>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Collection {
    Map,
    List,
}

pub(super) fn indentation(text: &[u8]) -> usize {
    let whole_words = text.as_chunks().0.iter().take_while(|&word| word == b"        ").count() * 8;
    whole_words + text[whole_words..].iter().take_while(|&&byte| byte == b' ').count()
}
