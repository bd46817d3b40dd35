//! The values of an expression as text, masked and cut.

use std::fmt::Write;

use bstr::ByteSlice;
use chartroom_chart::ErrorKind;
use chartroom_model::{FileLine, Inspection, MASK, RunValue, Runs, words};
use chartroom_secrets::{Mask, decoded};
use chartroom_template::inspect::{Excerpt, Sample, Samples};
use chartroom_value::{Value, go};

use super::state::{Inspector, OpenFile};

/// One answer has at most this many different values, and takes no further one once it has this much text.
const MAX_VALUES: usize = 100;
const MAX_BYTES: usize = 100_000;
/// How many characters are shown of a text that is the whole value, and of one within it.
const TEXT_WIDTH: usize = 10_000;
const ITEM_WIDTH: usize = 160;
/// Secrets are looked for this many bytes past the cut, so that the start of one is found too.
const SECRET_BYTES: usize = 16 << 10;

impl Inspector {
    /// `code` is the expression, and `offset` where it is.
    pub(super) fn runs(
        &self,
        file: &OpenFile,
        samples: Samples,
        code: &[u8],
        offset: usize,
        asked: &Inspection,
    ) -> Runs {
        if samples.total == 0 {
            return Runs { remark: Some(self.why_unreached(file, offset)), ..Runs::default() };
        }
        let code = code.to_str_lossy();
        let is_chain = !code.trim().contains([' ', '(']);
        let mut printer = Printer {
            mask: if asked.show_secrets { Mask::none() } else { self.mask().clone() },
            scope: file.owners.first().map(|owner| owner.keys.clone()).unwrap_or_default(),
            keys: code.trim().split('.').filter(|_| is_chain).map(String::from).collect(),
            is_masked: false,
        };
        let mut values = Vec::new();
        let mut first = asked.first_run.saturating_add(1);
        let mut bytes = 0;
        for same in samples.kept.chunk_by(|one, next| one.outcome == next.outcome).take(MAX_VALUES) {
            if bytes > MAX_BYTES {
                break;
            }
            let (go_type, text) = match &same[0].outcome {
                Ok((go_type, excerpt)) => (Some(*go_type), printer.whole(excerpt)),
                Err(Some(message)) => (None, printer.message(message)),
                Err(None) => (None, printer.message(&format!("The render failed here: {}", self.fault(file)))),
            };
            bytes += text.len();
            let last = first + same.len() as u32 - 1;
            values.push(RunValue { first, last, callers: self.callers(same), go_type, text });
            first = last + 1;
        }
        Runs { total: samples.total, values, is_masked: printer.is_masked, ..Runs::default() }
    }

    fn fault(&self, file: &OpenFile) -> String {
        match self.visit(file).error.as_ref().map(|error| &error.kind) {
            Some(ErrorKind::Template(fault)) => fault.failure.to_string(),
            _ => String::new(),
        }
    }

    fn callers(&self, samples: &[Sample]) -> Vec<FileLine> {
        let mut lines: Vec<_> = samples.iter().filter_map(|sample| sample.caller.as_ref()).collect();
        lines.sort();
        lines.dedup();
        let mut callers: Vec<_> = lines.into_iter().filter_map(|line| self.template_line(line)).collect();
        // A subchart's aliases share its files.
        callers.sort();
        callers.dedup();
        callers
    }
}

struct Printer {
    mask: Mask,
    /// The keys that lead to the file's `.Values`.
    scope: Vec<String>,
    /// The fields of the expression, and then the keys down to what is being printed.
    keys: Vec<String>,
    is_masked: bool,
}

impl Printer {
    fn whole(&mut self, excerpt: &Excerpt) -> String {
        match excerpt {
            Excerpt::Scalar(Value::Str(text)) => {
                let text = self.masked(text, TEXT_WIDTH);
                // Quotes show the spaces at the ends of a line, but would make several lines unreadable.
                if text.contains('\n') { text } else { quoted(&text) }
            }
            _ if is_open(excerpt) => {
                let mut out = String::new();
                self.block(excerpt, 0, &mut out);
                out.trim_end().to_owned()
            }
            _ => self.inline(excerpt),
        }
    }

    fn block(&mut self, excerpt: &Excerpt, indent: usize, out: &mut String) {
        let margin = " ".repeat(indent);
        let more = match excerpt {
            Excerpt::Scalar(_) => 0,
            Excerpt::Map(entries, more) => {
                for (key, inner) in entries {
                    let name = self.mask.name(&key.lossy());
                    self.is_masked |= name != key.lossy();
                    let name = words::cut(&name, ITEM_WIDTH);
                    let is_plain = !name.is_empty() && !name.contains(|it: char| it.is_whitespace() || it.is_control());
                    _ = write!(out, "{margin}{}:", if is_plain { name } else { go::quote(name.as_bytes()) });
                    self.keys.push(key.to_string());
                    if is_open(inner) {
                        out.push('\n');
                        self.block(inner, indent + 2, out);
                    } else {
                        _ = writeln!(out, " {}", self.inline(inner));
                    }
                    self.keys.pop();
                }
                *more
            }
            Excerpt::List(items, more) => {
                for item in items {
                    if is_open(item) {
                        let start = out.len();
                        self.block(item, indent + 2, out);
                        out.replace_range(start + indent..start + indent + 1, "-");
                    } else {
                        _ = writeln!(out, "{margin}- {}", self.inline(item));
                    }
                }
                *more
            }
        };
        if more > 0 {
            _ = writeln!(out, "{margin}… {more} more");
        }
    }

    fn inline(&mut self, excerpt: &Excerpt) -> String {
        match excerpt {
            Excerpt::Map(_, 0) => "{}".into(),
            Excerpt::List(_, 0) => "[]".into(),
            Excerpt::Map(_, count) => format!("{{… {}}}", words::count(*count, "key")),
            Excerpt::List(_, count) => format!("[… {}]", words::count(*count, "item")),
            Excerpt::Scalar(Value::Nil) => "nil".into(),
            Excerpt::Scalar(Value::Bool(flag)) => flag.to_string(),
            Excerpt::Scalar(Value::Bytes(bytes)) => format!("[… {}]", words::count(bytes.len(), "byte")),
            Excerpt::Scalar(Value::Str(text)) => quoted(&self.masked(text, ITEM_WIDTH)),
            Excerpt::Scalar(number @ (Value::Int(..) | Value::Float(_))) => {
                // Go prints a long number with an exponent, which no search for a secret would find.
                let json = serde_json::json!(number);
                let is_secret = self.in_place(&json) != json;
                self.is_masked |= is_secret;
                if is_secret { MASK.into() } else { go::display(number).to_str_lossy().into() }
            }
            Excerpt::Scalar(other) => self.masked(&go::display(other), ITEM_WIDTH),
        }
    }

    /// `value` as the mask shows it under the present keys.
    fn in_place(&self, value: &serde_json::Value) -> serde_json::Value {
        let within = self.keys.iter().position(|key| key == "Values").map(|index| &self.keys[index + 1..]);
        let keys = within.map_or_else(|| self.keys.clone(), |keys| [&self.scope, keys].concat());
        self.mask.value(keys.iter().map(String::as_str), value)
    }

    /// At most `width` characters of `text`, without its secrets.
    fn masked(&mut self, text: &[u8], width: usize) -> String {
        let searched = text[..text.len().min(4 * width + SECRET_BYTES)].to_str_lossy();
        let in_place = self.in_place(&searched.as_ref().into());
        let shown = self.without_encoded(&self.mask.message(in_place.as_str().unwrap_or(MASK)));
        self.is_masked |= shown != searched;
        let cut = words::cut(&shown, width);
        if cut == shown && searched.len() >= text.len() { cut } else { format!("{cut} ({} bytes in all)", text.len()) }
    }

    /// Outside a Secret, the mask looks for the base64 only of secrets that are long and distinct.
    fn without_encoded(&self, text: &str) -> String {
        let is_apart = |it: char| !it.is_ascii_alphanumeric() && !"+/=".contains(it);
        let pieces = text.split_inclusive(is_apart).flat_map(|piece| {
            let (word, after) = piece.split_at(piece.find(is_apart).unwrap_or(piece.len()));
            let is_secret = decoded(word).is_some_and(|it| !it.is_empty() && self.mask.message(&it) == MASK);
            [if is_secret { MASK } else { word }, after]
        });
        pieces.collect()
    }

    fn message(&mut self, text: &str) -> String {
        let shown = self.mask.message(text);
        self.is_masked |= shown != text;
        words::cut(&shown, TEXT_WIDTH)
    }
}

fn quoted(text: &str) -> String {
    if text == MASK { MASK.into() } else { go::quote(text.as_bytes()) }
}

/// Whether it takes lines of its own.
fn is_open(excerpt: &Excerpt) -> bool {
    match excerpt {
        Excerpt::Scalar(_) => false,
        Excerpt::Map(entries, _) => !entries.is_empty(),
        Excerpt::List(items, _) => !items.is_empty(),
    }
}
