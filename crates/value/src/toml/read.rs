//! Turns the `toml` crate's tables into values. Errors have BurntSushi's form but that crate's words.

use ::toml::Spanned;
use ::toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use super::{LOCAL_DATE, LOCAL_DATE_TIME, LOCAL_TIME, Moment};
use crate::syntax_error::Fault;
use crate::{HelmVersion, List, ListType, MAX_DEPTH, Map, ReadLimit, SyntaxError, Value};

/// How deeply the `toml` crate lets values or keys nest.
const CRATE_DEPTH: usize = 80;

/// Reads a document. Integers are `int64`, and `time` makes the value of each date or time, or refuses it.
pub fn parse(text: &[u8], helm: HelmVersion, time: &dyn Fn(Moment) -> Option<Value>) -> Result<Map, SyntaxError> {
    read(text, helm, time).map_err(|fault| {
        let line = Fault::new(fault.offset, "").locate(text).line;
        fault.wrap(&format!("toml: line {line}: ")).locate(text)
    })
}

fn read(text: &[u8], helm: HelmVersion, time: &dyn Fn(Moment) -> Option<Value>) -> Result<Map, Fault> {
    let text = str::from_utf8(text).map_err(|error| {
        Fault::new(error.valid_up_to(), format!("invalid UTF-8 byte: {:#04x}", text[error.valid_up_to()]))
    })?;
    let table = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        if !error.message().contains("recurs") {
            return Fault::new(offset, error.message());
        }
        let fault = Fault::new(offset, format!("nested deeper than the limit of {CRATE_DEPTH} levels"));
        Fault { limit: Some(ReadLimit::Nesting), ..fault }
    })?;
    check_tokens(text, helm)?;
    Reader { text, helm, time }.table(table.get_ref(), 1)
}

/// Fails on what the `toml` crate allows and Helm does not. For Helm 3 that includes all that is new in TOML 1.1.
fn check_tokens(text: &str, helm: HelmVersion) -> Result<(), Fault> {
    let strict = !helm.reads_toml_1_1();
    let mut open = Vec::new();
    let mut previous = TokenKind::Newline;
    for token in toml_parser::Source::new(text).lex().filter(|token| token.kind() != TokenKind::Whitespace) {
        let kind = token.kind();
        let start = token.span().start();
        match kind {
            TokenKind::Equals if previous == TokenKind::Newline => {
                return Err(Fault::new(start, "expected '.' or '=', but got '\\n' instead"));
            }
            TokenKind::Newline if previous == TokenKind::Equals => {
                return Err(Fault::new(start, "expected value but found '\\n' instead"));
            }
            TokenKind::RightCurlyBracket if strict && previous == TokenKind::Comma => {
                return Err(Fault::new(start, "trailing comma not allowed in inline tables"));
            }
            TokenKind::Newline if strict && open.last() == Some(&TokenKind::LeftCurlyBracket) => {
                return Err(Fault::new(start, "newlines not allowed within inline tables"));
            }
            TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket => open.push(kind),
            TokenKind::RightCurlyBracket | TokenKind::RightSquareBracket => _ = open.pop(),
            TokenKind::BasicString | TokenKind::MlBasicString if strict => {
                let source = text[start..token.span().end()].replace("\\\\", "");
                if let Some(escape) = ["\\e", "\\x"].into_iter().find(|escape| source.contains(escape)) {
                    return Err(Fault::new(start, format!("invalid escape in string '{escape}'")));
                }
            }
            _ => {}
        }
        previous = kind;
    }
    Ok(())
}

struct Reader<'a> {
    text: &'a str,
    helm: HelmVersion,
    time: &'a dyn Fn(Moment) -> Option<Value>,
}

impl Reader<'_> {
    fn table(&self, table: &DeTable<'_>, depth: usize) -> Result<Map, Fault> {
        table.iter().map(|(key, value)| Ok((&**key.get_ref(), self.value(value, depth)?))).collect()
    }

    fn value(&self, value: &Spanned<DeValue<'_>>, depth: usize) -> Result<Value, Fault> {
        let start = value.span().start;
        let source = self.text.get(value.span()).unwrap_or_default();
        let out_of_range = |go_type| Fault::new(start, format!("{source} is out of range for {go_type}"));
        Ok(match value.get_ref() {
            DeValue::Array(_) | DeValue::Table(_) if depth == MAX_DEPTH => return Err(Fault::too_deep(start)),
            DeValue::String(text) => text.as_bytes().into(),
            DeValue::Boolean(flag) => Value::Bool(*flag),
            DeValue::Integer(number) => {
                Value::int64(i64::from_str_radix(number.as_str(), number.radix()).map_err(|_| out_of_range("int64"))?)
            }
            DeValue::Float(number) => {
                let fits = |float: &f64| !float.is_infinite() || source.ends_with("inf");
                Value::Float(number.as_str().parse().ok().filter(fits).ok_or_else(|| out_of_range("float64"))?)
            }
            DeValue::Datetime(_) => self
                .moment(source)
                .and_then(self.time)
                .ok_or_else(|| Fault::new(start, format!("invalid datetime: \"{source}\"")))?,
            DeValue::Array(items) => {
                let from_headers = items.first().is_some_and(|first| first.span().start == start);
                let items = items.iter().map(|item| self.value(item, depth + 1)).collect::<Result<_, _>>()?;
                Value::List(List::new(if from_headers { ListType::Maps } else { ListType::Any }, items))
            }
            DeValue::Table(table) => Value::Map(self.table(table, depth + 1)?),
        })
    }

    fn moment(&self, source: &str) -> Option<Moment> {
        let source = source.to_ascii_uppercase();
        let (date, clock, local_zone) = match source.split_once(['T', ' ']) {
            Some((date, clock)) => (date, clock, LOCAL_DATE_TIME),
            None if source.contains(':') => ("0000-01-01", &*source, LOCAL_TIME),
            None => (&*source, "00:00:00", LOCAL_DATE),
        };
        let (clock, offset) = clock.split_at(clock.find(['Z', '+', '-']).unwrap_or(clock.len()));
        let seconds = if clock.len() > "00:00".len() { "" } else { self.helm.reads_toml_1_1().then_some(":00")? };
        let text = format!("{date}T{clock}{seconds}{}", if offset.is_empty() { "Z" } else { offset });
        Some(Moment { text, local_zone: offset.is_empty().then_some(local_zone) })
    }
}
