//! Format strings. Go never refuses one: it writes its complaints into the result.

use std::mem::take;

use bstr::ByteSlice;

use super::print::Printer;
use super::spec::Spec;
use super::unicode::decode_rune;
use crate::Value;

/// Go gives up on a width, precision or index once it has passed this.
const MAX_NUMBER: usize = 1_000_000;

/// `fmt.Sprintf`. It stops, with `None`, soon after the result grows longer than `limit`.
pub fn sprintf(format: &[u8], arguments: &[Value], limit: usize) -> Option<Vec<u8>> {
    let out = Vec::with_capacity(format.len() + 64);
    let unclosed = format.len() - format.rfind_byte(b']').map_or(0, |bracket| bracket + 1);
    let mut run = Run { rest: format, unclosed, arguments, out, limit, next: 0, any_index: false, bad_index: false };
    while let Some(percent) = run.rest.find_byte(b'%') {
        run.out.extend_from_slice(&run.rest[..percent]);
        run.rest = &run.rest[percent + 1..];
        run.directive();
        if run.out.len() > limit {
            return None;
        }
    }
    run.out.extend_from_slice(run.rest);
    run.report_unused();
    Some(run.out).filter(|out| out.len() <= limit)
}

struct Run<'a> {
    /// The format that is still to be read.
    rest: &'a [u8],
    /// How many bytes at the end of the format hold no `]`. Searching them for each `[` would take quadratic time.
    unclosed: usize,
    arguments: &'a [Value],
    out: Vec<u8>,
    limit: usize,
    /// The argument that the next verb or `*` takes.
    next: usize,
    any_index: bool,
    /// Whether the current directive has a faulty or misplaced `[n]`.
    bad_index: bool,
}

impl<'a> Run<'a> {
    fn directive(&mut self) {
        let mut spec = self.spec();
        let (verb, length) = decode_rune(self.rest);
        self.rest = &self.rest[length..];
        let bad_index = take(&mut self.bad_index);
        if length == 0 {
            self.push("%!(NOVERB)");
        } else if verb == '%' {
            self.push("%");
        } else if bad_index {
            self.push(&format!("%!{verb}(BADINDEX)"));
        } else if let Some(argument) = self.argument() {
            if matches!(verb, 'v' | 'w') {
                spec.go_syntax = take(&mut spec.sharp);
                spec.field_names = take(&mut spec.plus);
            }
            Printer::new(&mut self.out, spec, self.limit).argument(argument, verb);
        } else {
            self.push(&format!("%!{verb}(MISSING)"));
        }
    }

    /// Reads flags, width, precision and indexes, up to the verb.
    fn spec(&mut self) -> Spec {
        let count = self.rest.iter().take_while(|byte| b"+-# 0".contains(byte)).count();
        let [plus, minus, sharp, space, zero] = b"+-# 0".map(|flag| self.rest[..count].contains(&flag));
        let mut spec = Spec { plus, minus, sharp, space, zero, ..Spec::default() };
        self.rest = &self.rest[count..];

        // An index belongs to the `*` that follows it, or else to the verb.
        let mut verb_has_index = self.index();
        if self.skip(b"*") {
            verb_has_index = false;
            match self.number_argument() {
                Some(width) => {
                    spec.width = width.unsigned_abs();
                    spec.minus = minus || width < 0;
                }
                None => self.push("%!(BADWIDTH)"),
            }
        } else if let Some(width) = take_number(&mut self.rest) {
            spec.width = width;
            self.bad_index |= verb_has_index;
        }
        // A final point is read as the verb.
        if self.rest.len() > 1 && self.skip(b".") {
            self.bad_index |= verb_has_index;
            verb_has_index = self.index();
            if self.skip(b"*") {
                verb_has_index = false;
                spec.precision = self.number_argument().and_then(|precision| precision.try_into().ok());
                if spec.precision.is_none() {
                    self.push("%!(BADPREC)");
                }
            } else {
                spec.precision = take_number(&mut self.rest).or(Some(0));
            }
        }
        if !verb_has_index {
            self.index();
        }
        spec
    }

    /// Follows any `[n]`, and tells whether there was a well-formed one.
    fn index(&mut self) -> bool {
        if !self.skip(b"[") {
            return false;
        }
        self.any_index = true;
        let is_closed = self.rest.len() > self.unclosed.max(1);
        let number = is_closed.then(|| self.rest.split_once_str("]")).flatten().and_then(|(mut inside, after)| {
            self.rest = after;
            take_number(&mut inside).filter(|_| inside.is_empty())
        });
        match number {
            Some(number) if (1..=self.arguments.len()).contains(&number) => self.next = number - 1,
            _ => self.bad_index = true,
        }
        number.is_some()
    }

    fn argument(&mut self) -> Option<&'a Value> {
        self.arguments.get(self.next).inspect(|_| self.next += 1)
    }

    fn number_argument(&mut self) -> Option<isize> {
        let &Value::Int(bits, ty) = self.argument()? else { return None };
        isize::try_from(ty.widen(bits)).ok().filter(|number| number.unsigned_abs() <= MAX_NUMBER)
    }

    fn report_unused(&mut self) {
        if self.any_index || self.next == self.arguments.len() {
            return;
        }
        for (index, argument) in self.arguments[self.next..].iter().enumerate() {
            self.push(if index == 0 { "%!(EXTRA " } else { ", " });
            Printer::new(&mut self.out, Spec::default(), self.limit).typed(argument);
        }
        self.push(")");
    }

    fn skip(&mut self, mark: &[u8]) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn push(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }
}

/// Reads leading digits. An overlong number swallows the whole text.
fn take_number(text: &mut &[u8]) -> Option<usize> {
    let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let number =
        digits.iter().try_fold(0, |sum, digit| (sum <= MAX_NUMBER).then(|| sum * 10 + usize::from(digit - b'0')));
    *text = if number.is_some() { rest } else { &[] };
    number.filter(|_| !digits.is_empty())
}
