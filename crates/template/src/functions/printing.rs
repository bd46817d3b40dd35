//! Any value as text: Go's `print` family and its escapers, and Sprig's quoting.

use chartroom_value::{Record, Str, Value, go};

use super::convert::to_string;
use super::{Library, Rest, url};
use crate::Context;
use crate::failure::Result;

/// An escape such as `\u003C` is this many times as long as its byte.
const MAX_ESCAPE: usize = 6;

pub(super) fn register(library: &mut Library) {
    library.add("print VALUE...", "The values as text, with a space between two that are not strings.", print);
    library.add("println VALUE...", "The values with spaces between them, and a newline.", println);
    library.add("printf FORMAT VALUE...", "The values laid out by a Go format such as `%s-%d`.", printf);
    library.add("html VALUE...", "The values as text, escaped for HTML.", html);
    library.add("js VALUE...", "The values as text, escaped for a JavaScript string.", js);
    library.add("urlquery VALUE...", "The values as text, escaped for a URL's query.", urlquery);
    library.add("quote VALUE...", "Each value that is not nil, escaped and in double quotes.", quote);
    library.add("squote VALUE...", "Each value that is not nil, in single quotes and not escaped.", squote);
    library.add("cat VALUE...", "The values that are not nil, with spaces between them.", cat);
}

fn print(Rest(values): Rest<Value>) -> Vec<u8> {
    go::sprint(&values)
}

fn println(Rest(values): Rest<Value>) -> Vec<u8> {
    go::sprintln(&values)
}

fn printf(context: &mut Context<'_>, format: Str, Rest(values): Rest<Value>) -> Result<Vec<u8>> {
    Ok(context.budget.within_bytes(|limit| go::sprintf(&format, &values, limit))?)
}

/// The escapers see each value as an action would print it.
fn text_to_escape(context: &Context<'_>, Rest(values): Rest<Value>) -> Result<Vec<u8>> {
    let printable = |value| match value {
        Value::Nil => "<no value>".into(),
        Value::Object(object) if object.text().is_none() => Value::object(Record {
            type_name: object.type_name().trim_start_matches('*'),
            fields: object.fields().to_vec(),
        }),
        other => other,
    };
    let text = print(Rest(values.into_iter().map(printable).collect()));
    context.budget.afford(text.len() as u64, MAX_ESCAPE)?;
    Ok(text)
}

fn html(context: &mut Context<'_>, values: Rest<Value>) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    for byte in text_to_escape(context, values)? {
        match byte {
            0 => go::push_rune(&mut out, char::REPLACEMENT_CHARACTER),
            b'"' => out.extend(b"&#34;"),
            b'\'' => out.extend(b"&#39;"),
            b'&' => out.extend(b"&amp;"),
            b'<' => out.extend(b"&lt;"),
            b'>' => out.extend(b"&gt;"),
            _ => out.push(byte),
        }
    }
    Ok(out)
}

fn js(context: &mut Context<'_>, values: Rest<Value>) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    for (rune, bytes) in go::runes(&text_to_escape(context, values)?) {
        let is_safe = if rune.is_ascii() { rune >= ' ' && !"<>&=".contains(rune) } else { go::is_print(rune) };
        match rune {
            '\\' | '\'' | '"' => out.extend([b'\\', rune as u8]),
            _ if is_safe => out.extend(bytes),
            _ => out.extend(format!("\\u{:04X}", u32::from(rune)).bytes()),
        }
    }
    Ok(out)
}

fn urlquery(context: &mut Context<'_>, values: Rest<Value>) -> Result<String> {
    Ok(url::escape_query(&text_to_escape(context, values)?))
}

fn quote(context: &mut Context<'_>, Rest(values): Rest<Value>) -> Result<String> {
    let mut out = String::new();
    for text in values.iter().filter(|value| !value.is_nil()).map(to_string) {
        context.budget.afford((out.len() + text.len()) as u64, MAX_ESCAPE)?;
        out.extend([if out.is_empty() { "" } else { " " }, &go::quote(&text)]);
    }
    Ok(out)
}

fn squote(values: Rest<Value>) -> Vec<u8> {
    join_present(values, |out, value| {
        out.push(b'\'');
        go::write(out, value);
        out.push(b'\'');
    })
}

fn cat(values: Rest<Value>) -> Vec<u8> {
    join_present(values, go::write)
}

fn join_present(Rest(values): Rest<Value>, write: fn(&mut Vec<u8>, &Value)) -> Vec<u8> {
    let mut out = Vec::new();
    for (index, value) in values.iter().filter(|value| !value.is_nil()).enumerate() {
        if index > 0 {
            out.push(b' ');
        }
        write(&mut out, value);
    }
    out
}
