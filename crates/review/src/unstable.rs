//! Fields that differ on every render, and the values that would hold them still.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::ByteSlice;
use chartroom_chart::{Document, Manifest, Render, ValuePath};
use chartroom_explain::{Explainer, path_of};
use chartroom_kube_model::{Catalog, Path};
use chartroom_template::{Kind, Reach};
use serde_json::Value;

use crate::Failure;
use crate::object::{Object, items, text};
use crate::values::{value_at, with_value};
use chartroom_explain::Renderer;

/// How many values are tried as pins, for one field and in all.
const MAX_TRIES_PER_FIELD: usize = 4;
const MAX_TRIES: usize = 24;
/// Each search reads a template's whole trace, so only this many fields get one.
const MAX_SEARCHES: usize = 64;
const PROBE: &str = "chartroom0probe0";

/// The objects and the hooks of the same render made another day. None if they cannot differ.
pub(crate) fn twins(renderer: &Renderer, render: &Render) -> Result<(Vec<Object>, Vec<Object>), Failure> {
    let draws = render.trace.as_ref().is_some_and(|trace| {
        let live = trace.live();
        live.iter().any(|flow| matches!(trace.kind(flow), Kind::Unstable { .. }))
    });
    let counts_revisions = || {
        let mut texts =
            renderer.chart.files().iter().map(|file| &file.data).chain(render.sources.all().iter().map(|it| &it.text));
        renderer.options.release.is_upgrade && texts.any(|text| text.contains_str("Release.Revision"))
    };
    let twin = (draws || counts_revisions())
        .then(|| renderer.second_render(&renderer.user.values))
        .flatten()
        .unwrap_or_default();
    Ok((Object::rendered(&twin.resources)?, Object::rendered(&twin.hooks)?))
}

/// For each of `objects`, its twin if that differs. Names may be random, so they are matched by position.
pub(crate) fn pair<'a>(objects: &'a [Object], twins: &'a [Object]) -> Vec<Option<&'a Object>> {
    let place = |object: &'a Object| (&object.template, &object.head.kind);
    let mut queues = BTreeMap::<_, Vec<_>>::new();
    twins.iter().rev().for_each(|twin| queues.entry(place(twin)).or_default().push(twin));
    objects.iter().map(|object| queues.get_mut(&place(object))?.pop().filter(|twin| !twin.reads_like(object))).collect()
}

/// The fields in which `object` differs from its twin.
pub(crate) fn fields(catalog: &Catalog, object: &Object, twin: Option<&Object>) -> Result<Vec<Path>, Failure> {
    let Some(twin) = twin else { return Ok(Vec::new()) };
    let differences = catalog.diff(object.json()?, twin.json()?);
    let differences = differences.map_err(|error| Failure::manifest(&object.template, error))?;
    Ok(differences.into_iter().map(|difference| difference.path).collect())
}

/// Whether `stored` could be another render of the same as `objects`.
pub(crate) fn are_alike(
    catalog: &Catalog,
    stored: &[Object],
    objects: &[Object],
    twins: &[Object],
) -> Result<bool, Failure> {
    for ((object, twin), stored) in objects.iter().zip(pair(objects, twins)).zip(pair(objects, stored)) {
        let drawn = fields(catalog, object, twin)?;
        if fields(catalog, object, stored)?.iter().any(|path| !drawn.iter().any(|it| path.starts_with(it))) {
            return Ok(false);
        }
    }
    Ok(stored.iter().map(|it| &it.head.kind).eq(objects.iter().map(|it| &it.head.kind)))
}

/// Corrects a manifest that was rendered here: what was drawn at the real install is in the live object.
pub(crate) fn take_from_live(manifest: &mut Value, twin: &Value, live: &Value) {
    match manifest {
        _ if manifest == twin => {}
        Value::Object(fields) => {
            for (name, value) in fields {
                let decoded = (name == "stringData").then(|| decode_all(&live["data"]));
                take_from_live(value, &twin[name], decoded.as_ref().unwrap_or(&live[name]));
            }
        }
        Value::Array(list) => {
            for (index, item) in list.iter_mut().enumerate() {
                let named = items(live).iter().find(|it| item["name"].is_string() && it["name"] == item["name"]);
                take_from_live(item, &twin[index], named.unwrap_or(&live[index]));
            }
        }
        _ if live.is_null() => {}
        _ => *manifest = live.clone(),
    }
}

fn decode_all(data: &Value) -> Value {
    let decode = |(key, value): (&String, &Value)| {
        Some((key.clone(), String::from_utf8(BASE64_STANDARD.decode(text(value)).ok()?).ok()?.into()))
    };
    Value::Object(crate::object::entries(data).filter_map(decode).collect())
}

/// Finds pins. The trace proposes the empty values that led to a draw, and a render with one set must confirm it.
pub(crate) struct Pins<'a> {
    renderer: &'a Renderer<'a>,
    render: &'a Render,
    explainer: &'a Explainer<'a>,
    /// The manifest and its twin with each value set that has been tried.
    tried: BTreeMap<ValuePath, Option<[Manifest; 2]>>,
    searches: usize,
}

impl<'a> Pins<'a> {
    pub fn new(renderer: &'a Renderer<'a>, render: &'a Render, explainer: &'a Explainer<'a>) -> Self {
        Self { renderer, render, explainer, tried: BTreeMap::new(), searches: 0 }
    }

    /// The value that, once set, is what `field` holds on every render.
    pub fn find(&mut self, object: &Object, twin: &Object, field: &Path) -> Option<ValuePath> {
        self.searches += 1;
        if self.searches > MAX_SEARCHES {
            return None;
        }
        let candidates = self.candidates(object.document()?, twin, field)?;
        candidates.into_iter().take(MAX_TRIES_PER_FIELD).find(|value| self.holds(value, object, field) == Some(true))
    }

    fn candidates(&self, document: &Document, twin: &Object, field: &Path) -> Option<Vec<ValuePath>> {
        let (trace, computed) = (self.render.trace.as_ref()?, self.render.computed_values.as_ref()?);
        let histories = self.explainer.histories(document);
        let lines = document.text().lines().zip(twin.text().lines()).zip(&histories);
        let mut differing: Vec<_> = lines.filter(|((own, other), _)| own != other).collect();
        let key = format!("{}:", field.fields().last()?);
        let has_key = |line: &[u8]| line.replace("\"", "").trim_ascii_start().starts_with_str(&key);
        if differing.iter().any(|((line, _), _)| has_key(line)) {
            differing.retain(|((line, _), _)| has_key(line));
        }
        let roots = differing.iter().flat_map(|(_, history)| history.flows.iter().chain(&history.guards)).copied();
        let mut candidates = Vec::new();
        for flow in trace.sources(roots, Reach::Control) {
            if matches!(trace.kind(flow), Kind::Value { .. }) {
                let path = path_of(trace, flow);
                let is_unset = value_at(computed, &path)
                    .is_none_or(|it| it.is_nil() || it.as_str().is_some_and(|it| it.is_empty()));
                if is_unset && !candidates.contains(&path) {
                    candidates.push(path);
                }
            }
        }
        // Naming another Secret takes the field away, and a global says less than the chart's own key.
        candidates.sort_by_cached_key(|path| {
            let name = path.to_string().to_lowercase();
            (name.contains("existing") || name.ends_with("override"), name.contains("global."))
        });
        Some(candidates)
    }

    fn holds(&mut self, value: &ValuePath, object: &Object, field: &Path) -> Option<bool> {
        if !self.tried.contains_key(value) && self.tried.len() < MAX_TRIES {
            let user = with_value(&self.renderer.user.values, &value.0, PROBE.into());
            let renders =
                user.and_then(|user| Some([self.renderer.with_values(&user)?, self.renderer.second_render(&user)?]));
            self.tried.insert(value.clone(), renders);
        }
        let [first, second] = self.tried.get(value)?.as_ref()?.each_ref().map(|manifest| {
            let is_same = |it: &&Document| it.template == object.template && it.head.name == object.head.name;
            let documents: Vec<_> = manifest.resources.iter().chain(&manifest.hooks).filter(is_same).cloned().collect();
            Object::rendered(&documents).ok()?.into_iter().find(|it| it.head.kind == object.head.kind)
        });
        let (first, catalog) = (first?, Catalog::default());
        let is_still = !fields(&catalog, &first, Some(&second?)).ok()?.contains(field);
        let changes = catalog.diff(object.json().ok()?, first.json().ok()?).ok()?;
        Some(is_still && changes.iter().any(|change| change.path == *field && change.new.is_some()))
    }
}
