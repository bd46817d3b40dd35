//! Between the bytes of a text and the offsets of a browser's editor, which counts UTF-16 units and a CRLF as one.

use bstr::ByteSlice;

pub(super) struct Offsets {
    /// Both counts after each character in which they differ.
    steps: Vec<(u32, u32)>,
    length: usize,
}

impl Offsets {
    pub fn of(text: &[u8]) -> Self {
        let mut steps = vec![(0, 0)];
        let mut units = 0;
        for (start, end, character) in text.char_indices() {
            let width = if text[start..].starts_with(b"\r\n") { 0 } else { character.len_utf16() };
            units += width as u32;
            if width != end - start {
                steps.push((end as u32, units));
            }
        }
        Self { steps, length: text.len() }
    }

    pub fn unit(&self, byte: usize) -> u32 {
        let (bytes, units) = self.steps[self.steps.partition_point(|(bytes, _)| *bytes as usize <= byte) - 1];
        units + (byte as u32 - bytes)
    }

    pub fn byte(&self, unit: u32) -> usize {
        let (bytes, units) = self.steps[self.steps.partition_point(|(_, units)| *units <= unit) - 1];
        (bytes as usize).saturating_add((unit - units) as usize).min(self.length)
    }
}
