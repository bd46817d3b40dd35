//! Rules out, without building anything, that a text has a repeated key or a certain kind of scalar.

use super::token::{Collection, Sink, Token};
use crate::yaml::resolve;

pub(super) struct Survey<'a> {
    text: &'a [u8],
    is_usual: fn(&[u8]) -> bool,
    /// The keys of the open maps.
    keys: Vec<&'a [u8]>,
    /// Where each open collection starts among those.
    open: Vec<usize>,
    has_repeat: bool,
}

impl<'a> Survey<'a> {
    pub fn new(text: &'a [u8], is_usual: fn(&[u8]) -> bool) -> Self {
        Self { text, is_usual, keys: Vec::new(), open: vec![0], has_repeat: false }
    }

    /// `None` if a key is repeated.
    pub fn finish(mut self) -> Option<()> {
        while !self.open.is_empty() {
            self.close();
        }
        (!self.has_repeat).then_some(())
    }
}

impl Sink for Survey<'_> {
    fn open(&mut self, _: Collection) {
        self.open.push(self.keys.len());
    }

    fn close(&mut self) {
        let start = self.open.pop().unwrap_or_default();
        let keys = &mut self.keys[start..];
        keys.sort_unstable();
        self.has_repeat |= keys.windows(2).any(|pair| pair[0] == pair[1]);
        self.keys.truncate(start);
    }

    /// Gives up on a key that has other spellings, as `on` and `"\u0061"` do.
    fn key(&mut self, token: Token<'_>) -> Option<()> {
        let name = match &self.text[token.offset..][..token.text.len()] {
            [b'"' | b'\'', inner @ .., _] => inner.iter().all(|byte| !b"\\'".contains(byte)).then_some(inner)?,
            plain => (resolve::plain(plain).is_none() && (self.is_usual)(plain)).then_some(plain)?,
        };
        self.keys.push(name);
        Some(())
    }

    fn value(&mut self, token: Token<'_>) -> Option<()> {
        let is_usual = match token.text {
            [b'"' | b'\'' | b'|' | b'>', ..] | b"{}" => true,
            // A map in brackets has keys that this does not see.
            [b'[' | b'{', rest @ ..] => {
                !token.text.contains(&b'{') && rest.split(|byte| b",[]".contains(byte)).all(self.is_usual)
            }
            plain => (self.is_usual)(plain),
        };
        is_usual.then_some(())
    }
}
