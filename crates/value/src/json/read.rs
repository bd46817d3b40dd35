//! Reads JSON with Go's leniency about strings and Go's error texts, which templates can print.

use bstr::ByteSlice;

use crate::syntax_error::Fault;
use crate::{MAX_DEPTH, Map, Str, Value, go};

/// A text whose syntax is sound.
pub(super) struct Reading {
    pub value: Value,
    /// The first number that is too large for a float. It was read as nil.
    pub overflow: Option<Fault>,
}

impl Reading {
    pub fn value(self) -> Result<Value, Fault> {
        self.overflow.map_or(Ok(self.value), Err)
    }
}

pub(super) fn whole(text: &[u8]) -> Result<Reading, Fault> {
    let mut reader = Reader { text, at: 0, overflow: None, streaming: false };
    let value = reader.value(0)?;
    if reader.peek_token().is_some() {
        return Err(reader.unexpected("after top-level value"));
    }
    Ok(Reading { value, overflow: reader.overflow })
}

pub(super) fn prefix(text: &[u8]) -> Result<(Value, usize), Fault> {
    let mut reader = Reader { text, at: 0, overflow: None, streaming: true };
    if reader.peek_token().is_none() {
        return Err(Fault::new(reader.at, "EOF"));
    }
    let value = reader.value(0)?;
    Ok((Reading { value, overflow: reader.overflow }.value()?, reader.at))
}

struct Reader<'a> {
    text: &'a [u8],
    at: usize,
    overflow: Option<Fault>,
    /// Whether this is Go's `Decoder`, which words the end of the input differently.
    streaming: bool,
}

impl Reader<'_> {
    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    fn peek_token(&mut self) -> Option<u8> {
        while self.take(b" \t\r\n") {}
        self.peek()
    }

    fn take(&mut self, any_of: &[u8]) -> bool {
        let found = self.peek().is_some_and(|byte| any_of.contains(&byte));
        self.at += usize::from(found);
        found
    }

    fn take_token(&mut self, token: u8) -> bool {
        self.peek_token() == Some(token) && self.take(&[token])
    }

    fn unexpected(&self, context: &str) -> Fault {
        match self.peek() {
            None if !self.streaming => Fault::new(self.at, "unexpected end of JSON input"),
            _ => self.unexpected_in_token(context),
        }
    }

    /// Inside a token, Go takes the end of the input for a space.
    fn unexpected_in_token(&self, context: &str) -> Fault {
        let character = match self.peek() {
            None if self.streaming => return Fault::new(self.at, "unexpected EOF"),
            Some(b'\'') => "\\'".into(),
            Some(b'"') => "\"".into(),
            byte => go::quote(char::from(byte.unwrap_or(b' ')).to_string().as_bytes()).replace('"', ""),
        };
        Fault::new(self.at, format!("invalid character '{character}' {context}"))
    }

    fn value(&mut self, depth: usize) -> Result<Value, Fault> {
        match self.peek_token() {
            Some(b'{' | b'[') if depth == MAX_DEPTH => Err(Fault::too_deep(self.at)),
            Some(b'{') => self.object(depth + 1),
            Some(b'[') => self.array(depth + 1),
            Some(b'"') => self.string().map(Value::Str),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b't') => self.literal("true", true.into()),
            Some(b'f') => self.literal("false", false.into()),
            Some(b'n') => self.literal("null", Value::Nil),
            _ => Err(self.unexpected("looking for beginning of value")),
        }
    }

    fn object(&mut self, depth: usize) -> Result<Value, Fault> {
        self.at += 1;
        let map = Map::new();
        while !self.take_token(b'}') {
            if !map.is_empty() && !self.take_token(b',') {
                return Err(self.unexpected("after object key:value pair"));
            }
            if self.peek_token() != Some(b'"') {
                return Err(self.unexpected("looking for beginning of object key string"));
            }
            let key = self.string()?;
            if !self.take_token(b':') {
                return Err(self.unexpected("after object key"));
            }
            map.insert(key, self.value(depth)?);
        }
        Ok(Value::Map(map))
    }

    fn array(&mut self, depth: usize) -> Result<Value, Fault> {
        self.at += 1;
        let mut items = Vec::new();
        while !self.take_token(b']') {
            if !items.is_empty() && !self.take_token(b',') {
                return Err(self.unexpected("after array element"));
            }
            items.push(self.value(depth)?);
        }
        Ok(Value::List(items.into_iter().collect()))
    }

    fn literal(&mut self, word: &str, value: Value) -> Result<Value, Fault> {
        match word.bytes().find(|&letter| !self.take(&[letter])) {
            Some(due) => Err(self.unexpected_in_token(&format!("in literal {word} (expecting '{}')", char::from(due)))),
            None => Ok(value),
        }
    }

    fn number(&mut self) -> Result<Value, Fault> {
        let start = self.at;
        self.take(b"-");
        if !self.take(b"0") {
            self.digits("in numeric literal")?;
        }
        if self.take(b".") {
            self.digits("after decimal point in numeric literal")?;
        }
        if self.take(b"eE") {
            self.take(b"+-");
            self.digits("in exponent of numeric literal")?;
        }
        let written = self.text[start..self.at].to_str_lossy();
        let number = written.parse().ok().filter(|number: &f64| number.is_finite());
        if number.is_none() && self.overflow.is_none() {
            let message = format!("json: cannot unmarshal number {written} into Go value of type float64");
            self.overflow = Some(Fault::new(start, message));
        }
        Ok(number.map_or(Value::Nil, Value::Float))
    }

    fn digits(&mut self, context: &str) -> Result<(), Fault> {
        let count = self.text[self.at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count == 0 { Err(self.unexpected_in_token(context)) } else { Ok(()) }
    }

    fn string(&mut self) -> Result<Str, Fault> {
        self.at += 1;
        let mut unescaped = Vec::new();
        loop {
            let rest = &self.text[self.at..];
            let length = rest.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' ')).unwrap_or(rest.len());
            let mut run = &rest[..length];
            self.at += length;
            if self.take(b"\"") {
                if !unescaped.is_empty() {
                    unescaped.extend_from_slice(run);
                    run = &unescaped;
                }
                return Ok(if run.is_utf8() { run.into() } else { to_valid_utf8(run).into() });
            }
            if !self.take(b"\\") {
                return Err(self.unexpected("in string literal"));
            }
            unescaped.extend_from_slice(run);
            unescaped.extend_from_slice(self.escape()?.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }

    fn escape(&mut self) -> Result<char, Fault> {
        if self.take(b"u") {
            return self.code_point();
        }
        let index = self.peek().and_then(|letter| br#""\/bfnrt"#.find_byte(letter));
        let index = index.ok_or_else(|| self.unexpected_in_token("in string escape code"))?;
        self.at += 1;
        Ok(b"\"\\/\x08\x0c\n\r\t"[index].into())
    }

    /// Half of a surrogate pair gives U+FFFD.
    fn code_point(&mut self) -> Result<char, Fault> {
        let first = self.code_unit()?;
        let after_first = self.at;
        if (0xd800..0xdc00).contains(&first)
            && self.take(b"\\")
            && self.take(b"u")
            && let Some(Ok(character)) = char::decode_utf16([first, self.code_unit()?]).next()
        {
            return Ok(character);
        }
        self.at = after_first;
        Ok(char::from_u32(first.into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn code_unit(&mut self) -> Result<u16, Fault> {
        (0..4).try_fold(0, |unit, _| {
            let digit = self.peek().and_then(|byte| char::from(byte).to_digit(16));
            let digit = digit.ok_or_else(|| self.unexpected_in_token("in \\u hexadecimal character escape"))?;
            self.at += 1;
            Ok(unit << 4 | digit as u16)
        })
    }
}

/// What JSON makes of `bytes`: U+FFFD for each byte that is not UTF-8.
pub(crate) fn to_valid_utf8(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
    }
    text
}
