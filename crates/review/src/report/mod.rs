//! A review as Markdown or HTML, from a minijinja template.

mod annotations;
mod escape;
mod repository;

use std::sync::atomic::{AtomicUsize, Ordering};

pub use annotations::{Annotation, sarif, workflow_commands};
use chartroom_model::words::{cut, one_line};
use chartroom_model::{Comment, Discussion, Finding, Hunk, ObjectReview, RepositoryReview, Review, Weight};
pub use escape::Format;
use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, ErrorKind, Output, State, UndefinedBehavior, Value};
pub use repository::{chart_change, notable};
use serde_json::json;

/// Instructions that a template may run: this many, and some more for each byte of the review.
const BASE_FUEL: u64 = 1_000_000;
const FUEL_PER_BYTE: u64 = 20;
const MAX_VALUE_CHARACTERS: usize = 200;

impl Format {
    /// The built-in template.
    pub fn template(self) -> &'static str {
        match self {
            Self::Markdown => include_str!("review.md.j2"),
            Self::Html => include_str!("review.html.j2"),
        }
    }
}

/// What is wrong with a template. The caller names the file.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Error {
    /// From 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}

/// Fills in `template`, or the built-in one. Whatever it prints is escaped for `format`.
pub fn render(review: &Review, format: Format, template: Option<&str>) -> Result<String, Error> {
    fill(&context(review), format, template.map_or(format.template(), |text| text.trim_start_matches('\u{feff}')))
}

/// The Markdown comment for a pull request. It stays within GitHub's limit of 65,536 characters.
pub fn comment(review: &RepositoryReview) -> Result<String, Error> {
    fill(&repository::context(review), Format::Markdown, include_str!("repository.md.j2"))
}

fn fill(data: &serde_json::Value, format: Format, template: &str) -> Result<String, Error> {
    let mut environment = environment(format);
    environment.set_fuel(Some(BASE_FUEL + FUEL_PER_BYTE * data.to_string().len() as u64));
    environment.render_named_str("report", template, to_jinja(data)).map_err(|error| {
        let detail = error.detail().map(|detail| format!(": {detail}")).unwrap_or_default();
        Error { line: error.line().unwrap_or(1), cause: format!("{}{detail}", error.kind()) }
    })
}

/// A value on one line of bounded length.
pub fn short(value: Option<&serde_json::Value>) -> String {
    value.map_or("(absent)".into(), |value| cut(&one_line(value), MAX_VALUE_CHARACTERS))
}

fn context(review: &Review) -> serde_json::Value {
    let objects = |weight: Weight| -> Vec<_> {
        let entry = |object: &ObjectReview| {
            let mut entry = json!(object);
            entry["fields"] = json!(object.notable_fields().collect::<Vec<_>>());
            entry
        };
        review.weighing(weight).map(entry).collect()
    };
    let discussion = Discussion { comments: review.comments.clone(), ..Discussion::default() };
    let thread = |comments: Vec<&Comment>| json!({"about": comments[0].on.to_string(), "resolved": comments.iter().all(|it| it.resolved), "comments": comments});
    let mut threads: Vec<_> = discussion.threads().into_iter().map(thread).collect();
    threads.sort_by_key(|thread| thread["resolved"] == true);
    let seen = review.objects.iter().filter(|object| !object.seen_by.is_empty());
    let (restarts, leading): (Vec<_>, Vec<_>) = review.findings.iter().cloned().partition(Finding::is_usual_restart);
    json!({
        "threads": threads,
        "seen": Vec::from_iter(seen.map(|it| json!({"object": it.anchor(&review.namespace), "by": it.seen_by}))),
        "review": review,
        "title": review.summary.title,
        "verdict": review.summary.verdict,
        "leadingGroups": Finding::by_cause(&leading),
        "restarts": restarts,
        "findingGroups": Finding::by_cause(&review.findings),
        "changes": objects(Weight::Real),
        "unstable": objects(Weight::Unstable),
    })
}

fn environment(format: Format) -> Environment<'static> {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build();
    environment.set_syntax(syntax.expect("the delimiters are the default ones"));
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    environment.set_formatter(move |output: &mut Output, _: &mut State, value: &Value| {
        let text = value.to_string();
        Ok(output.write_str(&if value.is_safe() { text } else { format.escape(&text) })?)
    });
    let markup = Value::from_safe_string;
    for name in ["e", "escape"] {
        environment.add_filter(
            name,
            move |value: Value| {
                if value.is_safe() { value } else { markup(format.escape(&value.to_string())) }
            },
        );
    }
    environment.add_filter("code", move |text: String| markup(format.code(&text)));
    environment.add_filter("sentence", move |text: String| markup(format.sentence(&text)));
    environment.add_filter("short", |value: Value| short(Some(&from_jinja(&value)).filter(|_| !value.is_undefined())));
    environment.add_filter("diff", move |hunks: Value, max_lines: Option<usize>| -> Result<_, minijinja::Error> {
        Ok(markup(format.diff(&to_hunks(&hunks)?, max_lines.unwrap_or(usize::MAX))))
    });
    environment.add_filter("rows", |hunk: Value| -> Result<_, minijinja::Error> {
        Ok(to_jinja(&json!(to_hunks(&Value::from_iter([hunk]))?[0].side_by_side())))
    });
    let written = AtomicUsize::new(0);
    environment.add_function("fits", move |text: String, limit: usize| {
        let with_text = |bytes: usize| Some(bytes + text.len()).filter(|bytes| *bytes <= limit);
        with_text(written.load(Ordering::Relaxed)).map(|bytes| written.store(bytes, Ordering::Relaxed)).is_some()
    });
    environment
}

fn to_hunks(hunks: &Value) -> Result<Vec<Hunk>, minijinja::Error> {
    serde_json::from_value(from_jinja(hunks))
        .map_err(|_| minijinja::Error::new(ErrorKind::InvalidOperation, "expected hunks, as in `object.hunks`"))
}

fn to_jinja(json: &serde_json::Value) -> Value {
    use serde_json::Value::{Array, Bool, Null, Number, Object, String};
    match json {
        Null => ().into(),
        Bool(flag) => (*flag).into(),
        Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Value::from),
        String(text) => text.into(),
        Array(items) => items.iter().map(to_jinja).collect(),
        Object(fields) => Value::from_pairs(fields.iter().map(|(name, value)| (name, to_jinja(value)))),
    }
}

fn from_jinja(value: &Value) -> serde_json::Value {
    use minijinja::value::ValueKind::{Bool, Iterable, Map, None, Number, Seq, Undefined};
    let items = || value.try_iter().into_iter().flatten();
    match value.kind() {
        None | Undefined => serde_json::Value::Null,
        Bool => value.is_true().into(),
        Number => serde_json::from_str(&value.to_string()).unwrap_or_default(),
        Seq | Iterable => items().map(|item| from_jinja(&item)).collect(),
        Map => items().map(|key| (key.to_string(), from_jinja(&value.get_item(&key).unwrap_or_default()))).collect(),
        _ => value.to_string().into(),
    }
}
