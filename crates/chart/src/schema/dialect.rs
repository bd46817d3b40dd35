//! Where the validator is stricter than Helm's, and would refuse values that Helm installs.

use std::error::Error;

use boon::{Compiler, ErrorKind, Format, ValidationError};
use chartroom_template::is_absolute_url;
use serde_json::{Number, Value as Json};

type Verdict = Result<(), Box<dyn Error>>;

/// Helm takes whatever Go parses as a URL, spaces and braces included.
pub(super) fn register_formats(compiler: &mut Compiler) {
    for name in ["uri", "iri"] {
        compiler.register_format(Format { name, func: absolute_url });
    }
    for name in ["uri-reference", "iri-reference"] {
        compiler.register_format(Format { name, func: any_url });
    }
}

fn absolute_url(value: &Json) -> Verdict {
    if value.as_str().map_or(Ok(true), is_absolute_url)? { Ok(()) } else { Err("relative url".into()) }
}

fn any_url(value: &Json) -> Verdict {
    match value.as_str() {
        Some(text) if text.contains('\\') => Err(r"contains \".into()),
        Some(text) => Ok(is_absolute_url(text).map(drop)?),
        None => Ok(()),
    }
}

/// Escapes what generated schemas leave bare in `$id` and `$ref`, as in `#/definitions/List<string>`.
pub(super) fn escape_reference(reference: &str) -> String {
    let (resource, fragment) = reference.split_at(reference.find('#').map_or(reference.len(), |hash| hash + 1));
    let mut escaped = resource.replace(' ', "%20");
    for byte in fragment.bytes() {
        if byte.is_ascii_graphic() && !br#""<>[]^`{|}#"#.contains(&byte) {
            escaped.push(byte.into());
        } else {
            escaped += &format!("%{byte:02X}");
        }
    }
    escaped
}

/// Whether an error comes only from dividing in binary, where 0.3 is no multiple of 0.1.
pub(super) fn is_false_alarm(error: &ValidationError) -> bool {
    match &error.kind {
        ErrorKind::MultipleOf { got, want } => is_multiple(got, want).unwrap_or(false),
        ErrorKind::AnyOf | ErrorKind::OneOf(None) | ErrorKind::Contains => error.causes.iter().any(is_false_alarm),
        _ => !error.causes.is_empty() && error.causes.iter().all(is_false_alarm),
    }
}

fn is_multiple(number: &Number, unit: &Number) -> Option<bool> {
    let [number, unit] = [number.as_f64()?.to_string(), unit.as_f64()?.to_string()];
    let places = |text: &str| text.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let most = places(&number).max(places(&unit));
    let scaled = |text: &str| (text.replace('.', "") + &"0".repeat(most - places(text))).parse::<i128>().ok();
    Some(scaled(&number)?.checked_rem(scaled(&unit)?)? == 0)
}
