//! What takes the place of each match.

use bstr::ByteSlice;
use chartroom_value::go;

use super::Regex;
use crate::{Budget, Limit};

/// Text with references to groups.
pub(crate) struct Replacement<'a> {
    regex: &'a Regex,
    pieces: Vec<Piece<'a>>,
}

enum Piece<'a> {
    Text(&'a [u8]),
    Numbered(usize),
    /// The first group of this name that took part in the match.
    Named(&'a str),
}

impl<'a> Replacement<'a> {
    /// Text in which `$` means nothing.
    pub fn literal(regex: &'a Regex, text: &'a [u8]) -> Self {
        Self { regex, pieces: vec![Piece::Text(text)] }
    }

    /// Text with `$1`, `$name`, `${name}` and `$$`. Any other `$` is itself.
    pub fn expanding(regex: &'a Regex, mut template: &'a [u8]) -> Self {
        let mut pieces = Vec::new();
        while let Some(dollar) = template.find_byte(b'$') {
            let after = &template[dollar + 1..];
            if let Some((name, rest)) = split_off_name(after) {
                let group = group_number(name).map_or(Piece::Named(name), Piece::Numbered);
                pieces.extend([Piece::Text(&template[..dollar]), group]);
                template = rest;
            } else {
                pieces.push(Piece::Text(&template[..=dollar]));
                template = after.strip_prefix(b"$").unwrap_or(after);
            }
        }
        pieces.push(Piece::Text(template));
        Self { regex, pieces }
    }

    /// `text` with every match replaced.
    pub fn apply(&self, text: &[u8], budget: &mut Budget) -> Result<Vec<u8>, Limit> {
        let mut output = Vec::with_capacity(text.len());
        let mut copied = 0;
        self.regex.for_each_match(text, usize::MAX, budget, |found, budget| {
            budget.spend_steps(self.pieces.len() as u64)?;
            let range = found.range();
            output.extend_from_slice(&text[copied..range.start]);
            copied = range.end;
            for piece in &self.pieces {
                let bytes = match piece {
                    Piece::Text(literal) => literal,
                    Piece::Numbered(number) => &text[found.group(*number).unwrap_or_default()],
                    Piece::Named(name) => {
                        budget.spend_steps(self.regex.names().len() as u64)?;
                        let mut groups = self.regex.names().iter().filter(|(known, _)| known == name);
                        &text[groups.find_map(|&(_, number)| found.group(number)).unwrap_or_default()]
                    }
                };
                budget.afford((output.len() + bytes.len()) as u64, 1)?;
                output.extend_from_slice(bytes);
            }
            Ok(())
        })?;
        output.extend_from_slice(&text[copied..]);
        Ok(output)
    }
}

/// A name is as long as it can be, so `$1x` does not refer to group 1.
fn split_off_name(text: &[u8]) -> Option<(&str, &[u8])> {
    let braced = text.strip_prefix(b"{");
    let text = braced.unwrap_or(text);
    let (_, end, _) =
        text.char_indices().take_while(|&(_, _, c)| go::is_letter(c) || go::is_digit(c) || c == '_').last()?;
    let (name, rest) = text.split_at(end);
    Some((name.to_str().ok()?, if braced.is_some() { rest.strip_prefix(b"}")? } else { rest }))
}

fn group_number(name: &str) -> Option<usize> {
    name.parse().ok().filter(|_| name == "0" || !name.starts_with('0'))
}
