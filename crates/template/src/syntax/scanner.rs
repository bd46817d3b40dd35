//! Splits a template into text and the tokens of its actions.

use chartroom_value::go;
use memchr::memmem;

use super::{ParseError, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A keyword, a function's name, `true`, `false` or `nil`.
    Word,
    Dot,
    Field,
    Variable,
    Number,
    Character,
    String,
    Declare,
    Assign,
    Comma,
    Pipe,
    OpenParen,
    CloseParen,
    /// `}}`
    Close,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub site: Site,
    pub after_space: bool,
}

/// What follows a stretch of text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum After {
    Action,
    Comment,
    End,
}

/// A position in the source. Copy it to look ahead.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    source: &'a [u8],
    position: usize,
    open_parens: u32,
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        Self { source, position: 0, open_parens: 0 }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    fn rest(&self) -> &'a [u8] {
        &self.source[self.position..]
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        self.position += self.rest().iter().take_while(|&&byte| wanted(byte)).count();
    }

    fn skip_one_of(&mut self, bytes: &[u8]) -> bool {
        let found = self.rest().first().is_some_and(|byte| bytes.contains(byte));
        self.position += usize::from(found);
        found
    }

    /// Reads up to the next action and steps inside it. A comment is passed over.
    pub fn text(&mut self, opening: &memmem::Finder<'_>) -> Result<(Site, After), ParseError> {
        let start = self.position;
        let Some(length) = opening.find(self.rest()) else {
            self.position = self.source.len();
            return Ok((Site::new(start, self.position), After::End));
        };
        let mut end = start + length;
        self.position = end + 2;
        if matches!(self.rest(), [b'-', space, ..] if is_space(*space)) {
            self.position += 2;
            end -= self.source[start..end].iter().rev().take_while(|&&byte| is_space(byte)).count();
        }
        let after = if self.rest().starts_with(b"/*") { self.comment()? } else { After::Action };
        Ok((Site::new(start, end), after))
    }

    fn comment(&mut self) -> Result<After, ParseError> {
        let start = self.position as u32;
        let length =
            memmem::find(&self.rest()[2..], b"*/").ok_or_else(|| ParseError::new(start, "unclosed comment"))?;
        self.position += length + 4;
        self.close().ok_or_else(|| ParseError::new(start, "comment ends before closing delimiter"))?;
        Ok(After::Comment)
    }

    /// Leaves the action if it closes here, trimming what ` -}}` asks for.
    fn close(&mut self) -> Option<Site> {
        let (braces, trims) = match self.rest() {
            [b'}', b'}', ..] => (self.position, false),
            [space, b'-', b'}', b'}', ..] if is_space(*space) => (self.position + 2, true),
            _ => return None,
        };
        self.position = braces + 2;
        if trims {
            self.skip_while(is_space);
        }
        Some(Site::new(braces, braces + 2))
    }

    /// The next token of the current action.
    pub fn token(&mut self) -> Result<Token, ParseError> {
        let before = self.position;
        loop {
            if let Some(site) = self.close() {
                if self.open_parens > 0 {
                    return Err(ParseError::new(site.start, "unclosed left paren"));
                }
                return Ok(Token { kind: Kind::Close, site, after_space: true });
            }
            if !self.skip_one_of(b" \t\r\n") {
                break;
            }
        }
        let start = self.position;
        let kind = self.kind().map_err(|message| ParseError::new(start as u32, message))?;
        Ok(Token { kind, site: Site::new(start, self.position), after_space: start > before })
    }

    fn kind(&mut self) -> Result<Kind, String> {
        let (kind, length) = match *self.rest() {
            [] => return Err("unclosed action".into()),
            [b'+' | b'-' | b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] | [b'.'] => return self.number(),
            [sigil @ (b'.' | b'$'), ..] => {
                self.position += 1;
                let length = self.name()?;
                return Ok(match (sigil, length) {
                    (b'$', _) => Kind::Variable,
                    (_, 0) => Kind::Dot,
                    _ => Kind::Field,
                });
            }
            [b'"', ..] => (Kind::String, self.quoted_length().ok_or("unterminated quoted string")?),
            [b'\'', ..] => (Kind::Character, self.quoted_length().ok_or("unterminated character constant")?),
            [b'`', ref rest @ ..] => {
                (Kind::String, memchr::memchr(b'`', rest).ok_or("unterminated raw quoted string")? + 2)
            }
            [b':', b'=', ..] => (Kind::Declare, 2),
            [b':', ..] => return Err("expected :=".into()),
            [b'=', ..] => (Kind::Assign, 1),
            [b'|', ..] => (Kind::Pipe, 1),
            [b',', ..] => (Kind::Comma, 1),
            [b'(', ..] => {
                self.open_parens += 1;
                (Kind::OpenParen, 1)
            }
            [b')', ..] => {
                self.open_parens = self.open_parens.checked_sub(1).ok_or("unexpected right paren")?;
                (Kind::CloseParen, 1)
            }
            _ if self.letter_length() > 0 => return self.name().map(|_| Kind::Word),
            [b'!'..=b'~', ..] => (Kind::Other, 1),
            _ => return Err(format!("unrecognized character in action: {}", self.describe_character())),
        };
        self.position += length;
        Ok(kind)
    }

    /// The length of the letter, digit or underscore here, or zero.
    fn letter_length(&self) -> usize {
        match self.rest() {
            [] => 0,
            [byte, ..] if byte.is_ascii() => usize::from(byte.is_ascii_alphanumeric() || *byte == b'_'),
            rest => match bstr::decode_utf8(rest) {
                (Some(letter), length) if go::is_letter(letter) || go::is_digit(letter) => length,
                _ => 0,
            },
        }
    }

    fn describe_character(&self) -> String {
        let character = bstr::decode_utf8(self.rest()).0.unwrap_or(char::REPLACEMENT_CHARACTER);
        let shown = if go::is_print(character) { format!(" '{character}'") } else { String::new() };
        format!("U+{:04X}{shown}", u32::from(character))
    }

    fn name(&mut self) -> Result<usize, String> {
        let start = self.position;
        loop {
            self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            match self.letter_length() {
                0 => break,
                length => self.position += length,
            }
        }
        match self.rest() {
            [] | [b'}', b'}', ..] => Ok(self.position - start),
            [byte, ..] if is_space(*byte) || b".,|:()".contains(byte) => Ok(self.position - start),
            _ => Err(format!("bad character {}", self.describe_character())),
        }
    }

    /// The length of the one-line literal that starts here, with its quotes.
    fn quoted_length(&self) -> Option<usize> {
        let rest = self.rest();
        let mut escaped = false;
        for (index, &byte) in rest.iter().enumerate().skip(1) {
            if byte == b'\n' {
                return None;
            }
            if byte == rest[0] && !escaped {
                return Some(index + 1);
            }
            escaped = byte == b'\\' && !escaped;
        }
        None
    }

    fn number(&mut self) -> Result<Kind, String> {
        let start = self.position;
        let mut valid = self.real_or_imaginary();
        if valid && matches!(self.rest(), [b'+' | b'-', ..]) {
            valid = self.real_or_imaginary() && self.source[self.position - 1] == b'i';
        }
        if valid {
            return Ok(Kind::Number);
        }
        Err(format!("bad number syntax: {}", go::quote(&self.source[start..self.position])))
    }

    fn real_or_imaginary(&mut self) -> bool {
        self.skip_one_of(b"+-");
        let (radix, exponent): (u32, &[u8]) = match self.rest() {
            [b'0', b'x' | b'X', ..] => (16, b"pP"),
            [b'0', b'o' | b'O', ..] => (8, b""),
            [b'0', b'b' | b'B', ..] => (2, b""),
            _ => (10, b"eE"),
        };
        self.position += if radix == 10 { 0 } else { 2 };
        let digit_of = |radix| move |byte| byte == b'_' || char::from(byte).is_digit(radix);
        self.skip_while(digit_of(radix));
        if self.skip_one_of(b".") {
            self.skip_while(digit_of(radix));
        }
        if self.skip_one_of(exponent) {
            self.skip_one_of(b"+-");
            self.skip_while(digit_of(10));
        }
        self.skip_one_of(b"i");
        let stray = self.letter_length();
        self.position += stray;
        stray == 0
    }
}
