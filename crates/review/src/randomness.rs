//! Fields that come from randomness, the time or the revision's number. A second render shows which they are.

use std::collections::BTreeMap;
use std::ops::Range;

use bstr::ByteSlice;
use chartroom_chart::Render;
use chartroom_explain::Renderer;
use chartroom_kube_model::{Catalog, Change, Path};
use chartroom_secrets::decoded;
use chartroom_template::Kind;
use imara_diff::{Algorithm, Diff, InternedInput};
use serde_json::Value;

use crate::object::{Object, Objects, entries, items, text};
use crate::request::Failure;

/// Two random texts can share a few characters by accident, so a shorter run between two differences is random too.
const MIN_FIXED_BYTES: usize = 5;

/// A field in which two renders of the same inputs differ.
pub(crate) struct RandomField {
    pub path: Path,
    /// What each of them wrote.
    samples: [Option<Value>; 2],
}

impl RandomField {
    /// Whether `change` is only another draw. A configuration file can hold a real change beside a random token.
    pub fn explains(&self, change: &Change) -> bool {
        self.covers(&change.path, [change.live.as_ref().or(change.old.as_ref()), change.new.as_ref()])
    }

    /// Whether the `values` at `path` could be draws of this field.
    pub fn covers(&self, path: &Path, values: [Option<&Value>; 2]) -> bool {
        let [Some(first), Some(second)] = &self.samples else { return path.starts_with(&self.path) };
        let readable = |value: &Value| match value {
            Value::String(text) => decoded(text).unwrap_or_else(|| text.clone()),
            other => other.to_string(),
        };
        let could_be_drawn = |value: &Value| is_another_draw(&readable(first), &readable(second), &readable(value));
        path.starts_with(&self.path) && (*path != self.path || values.into_iter().flatten().all(could_be_drawn))
    }
}

/// Whether `other` differs from `first` only where `second` does too.
fn is_another_draw(first: &str, second: &str, other: &str) -> bool {
    let [first, second, other] = [first, second, other].map(words);
    // Each random part as a range of the words of `first`, with whether it is one word in both renders.
    let mut parts = Vec::<(Range<usize>, bool)>::new();
    for (own, theirs) in edits(&first, &second) {
        match parts.last_mut() {
            Some((last, is_word)) if first[last.end..own.start].concat().len() < MIN_FIXED_BYTES => {
                last.end = own.end;
                *is_word = false;
            }
            _ => parts.push((own.clone(), own.len() == 1 && theirs.len() == 1)),
        }
    }
    let line_breaks = |words: &[&str]| words.iter().filter(|word| **word == "\n").count();
    let is_drawn = |(own, theirs): &(Range<usize>, Range<usize>)| {
        let part = parts.get(parts.partition_point(|(part, _)| part.end + 1 < own.end));
        part.is_some_and(|(part, is_word)| match is_word {
            true => own == part && theirs.len() == 1,
            false => {
                part.start <= own.start + 1 && line_breaks(&other[theirs.clone()]) <= line_breaks(&first[own.clone()])
            }
        })
    };
    parts.first().is_some_and(|(part, _)| part.len() == first.len()) || edits(&first, &other).iter().all(is_drawn)
}

/// Splits `text` into words and single other characters. A key or a certificate is one word, since its layout varies.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let pem_end = || text.strip_prefix("-----BEGIN ").and_then(|_| text.find("-----END "));
        let word_end = || text.find(|it: char| !it.is_alphanumeric() && !"+/.".contains(it)).unwrap_or(text.len());
        let (word, rest) = text.split_at(pem_end().unwrap_or_else(word_end).max(first.len_utf8()));
        // Go prints a time with a reading of its monotonic clock, which differs from run to run.
        words.push(if words.ends_with(&["m", "="]) { "" } else { word });
        text = rest;
    }
    words
}

/// The ranges of `before` that are replaced, each with the range of `after` that replaces it.
fn edits(before: &[&str], after: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut input = InternedInput::<&str>::default();
    input.update_before(before.iter().copied());
    input.update_after(after.iter().copied());
    let wide = |range: Range<u32>| range.start as usize..range.end as usize;
    Diff::compute(Algorithm::Myers, &input).hunks().map(|edit| (wide(edit.before), wide(edit.after))).collect()
}

/// The objects of the same render made another day. None if they cannot differ.
pub(crate) fn second_render(renderer: &Renderer, render: &Render) -> Result<Objects, Failure> {
    let draws = render.trace.as_ref().is_some_and(|trace| {
        let live = trace.live();
        live.iter().any(|flow| matches!(trace.kind(flow), Kind::Unstable { .. }))
    });
    let counts_revisions = || {
        let mut texts =
            renderer.chart.files().iter().map(|file| &file.data).chain(render.sources.all().iter().map(|it| &it.text));
        renderer.options.release.is_upgrade && texts.any(|text| text.contains_str("Release.Revision"))
    };
    let second = (draws || counts_revisions()).then(|| renderer.second_render(&renderer.user.values));
    Objects::rendered(&second.flatten().unwrap_or_default())
}

/// For each of `objects`, its second render if that differs. Names may be random, so they are matched by position.
pub(crate) fn pair<'a>(objects: &'a [Object], others: &'a [Object]) -> Vec<Option<&'a Object>> {
    let place = |object: &'a Object| (&object.template, &object.head.kind);
    let mut queues = BTreeMap::<_, Vec<_>>::new();
    others.iter().rev().for_each(|other| queues.entry(place(other)).or_default().push(other));
    objects
        .iter()
        .map(|object| queues.get_mut(&place(object))?.pop().filter(|other| !other.reads_like(object)))
        .collect()
}

/// The fields in which `object` differs from its second render.
pub(crate) fn fields(catalog: &Catalog, object: &Object, other: Option<&Object>) -> Result<Vec<RandomField>, Failure> {
    let Some(other) = other else { return Ok(Vec::new()) };
    let differences = catalog.diff(object.json()?, other.json()?);
    let differences = differences.map_err(|error| Failure::manifest(&object.template, error))?;
    Ok(differences.into_iter().map(|it| RandomField { path: it.path, samples: [it.old, it.new] }).collect())
}

/// Whether `stored` could be another render of the same as `objects`.
pub(crate) fn are_alike(
    catalog: &Catalog,
    stored: &[Object],
    objects: &[Object],
    others: &[Object],
) -> Result<bool, Failure> {
    for ((object, other), stored) in objects.iter().zip(pair(objects, others)).zip(pair(objects, stored)) {
        let drawn = fields(catalog, object, other)?;
        let is_drawn = |RandomField { path, samples }: &RandomField| {
            drawn.iter().any(|field| field.covers(path, samples.each_ref().map(Option::as_ref)))
        };
        if !fields(catalog, object, stored)?.iter().all(is_drawn) {
            return Ok(false);
        }
    }
    Ok(stored.iter().map(|it| &it.head.kind).eq(objects.iter().map(|it| &it.head.kind)))
}

/// Corrects a manifest that was rendered here: what was drawn at the real install is in the live object.
pub(crate) fn take_from_live(manifest: &mut Value, other: &Value, live: &Value) {
    match manifest {
        _ if manifest == other => {}
        Value::Object(fields) => {
            for (name, value) in fields {
                let plain = (name == "stringData").then(|| decode_all(&live["data"]));
                take_from_live(value, &other[name], plain.as_ref().unwrap_or(&live[name]));
            }
        }
        Value::Array(list) => {
            for (index, item) in list.iter_mut().enumerate() {
                let named = items(live).iter().find(|it| item["name"].is_string() && it["name"] == item["name"]);
                take_from_live(item, &other[index], named.unwrap_or(&live[index]));
            }
        }
        _ if live.is_null() => {}
        _ => *manifest = live.clone(),
    }
}

fn decode_all(data: &Value) -> Value {
    Value::Object(entries(data).filter_map(|(key, value)| Some((key.clone(), decoded(text(value))?.into()))).collect())
}
