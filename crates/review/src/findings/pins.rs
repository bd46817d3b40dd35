//! Finds the value that, once set, holds a random field still.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use bstr::ByteSlice;
use chartroom_chart::{Document, Manifest, Step, ValuePath};
use chartroom_explain::{Explainer, path_of};
use chartroom_kube_model::{Catalog, Path};
use chartroom_template::{Kind, Reach};
use chartroom_value::{Map, Value};

use crate::object::Object;
use crate::randomness::fields;
use crate::sides::NewSide;
use crate::values::value_at;

/// How many values are tried as pins, for one field and in all.
const MAX_TRIES_PER_FIELD: usize = 4;
const MAX_TRIES: usize = 24;
/// Each search reads a template's whole trace, so only this many fields get one.
const MAX_SEARCHES: usize = 64;
const PROBE: &str = "chartroom0probe0";

/// The trace proposes the empty values that led to a draw, and a render with one set must confirm it.
pub(crate) struct Pins<'a> {
    new: &'a NewSide<'a>,
    explainer: &'a Explainer<'a>,
    tried: BTreeMap<ValuePath, Option<Probe>>,
    searches: usize,
}

/// The renders with one value set.
struct Probe {
    values: Map,
    first: Manifest,
    /// It is needed only if the value changes a field in question.
    second: OnceCell<Option<Manifest>>,
}

impl<'a> Pins<'a> {
    pub fn new(new: &'a NewSide<'a>, explainer: &'a Explainer<'a>) -> Self {
        Self { new, explainer, tried: BTreeMap::new(), searches: 0 }
    }

    /// The value that, once set, is what `field` holds on every render.
    pub fn find(&mut self, object: &Object, second: &Object, field: &Path) -> Option<ValuePath> {
        self.searches += 1;
        if self.searches > MAX_SEARCHES {
            return None;
        }
        let candidates = self.candidates(object.document()?, second, field)?;
        candidates.into_iter().take(MAX_TRIES_PER_FIELD).find(|value| self.holds(value, object, field) == Some(true))
    }

    fn candidates(&self, document: &Document, second: &Object, field: &Path) -> Option<Vec<ValuePath>> {
        let trace = self.new.render.trace.as_ref()?;
        let computed = self.new.render.computed_values.as_ref()?;
        let histories = self.explainer.histories(document);
        let lines = document.text().lines().zip(second.text().lines()).zip(&histories);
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
        let renderer = &self.new.renderer;
        if !self.tried.contains_key(value) && self.tried.len() < MAX_TRIES {
            let values = with_value(&renderer.user.values, &value.0, PROBE.into());
            let probe = |values| Some(Probe { first: renderer.with_values(&values)?, second: OnceCell::new(), values });
            self.tried.insert(value.clone(), values.and_then(probe));
        }
        let probe = self.tried.get(value)?.as_ref()?;
        let object_in = |manifest: &Manifest| {
            let is_same = |it: &&Document| it.template == object.template && it.head.name == object.head.name;
            let documents: Vec<_> = manifest.resources.iter().chain(&manifest.hooks).filter(is_same).cloned().collect();
            Object::rendered(&documents).ok()?.into_iter().find(|it| it.head.kind == object.head.kind)
        };
        let first = object_in(&probe.first)?;
        let catalog = Catalog::default();
        let changes = catalog.diff(object.json().ok()?, first.json().ok()?).ok()?;
        changes.iter().find(|change| change.path == *field && change.new.is_some())?;
        let second = object_in(probe.second.get_or_init(|| renderer.second_render(&probe.values)).as_ref()?)?;
        Some(!fields(&catalog, &first, Some(&second)).ok()?.iter().any(|it| it.path == *field))
    }
}

/// A copy of `values` with `value` at `path`. `None` if the path leads into a list.
fn with_value(values: &Map, path: &[Step], value: Value) -> Option<Map> {
    let [Step::Key(key), rest @ ..] = path else { return None };
    let inner = values.get(key).and_then(|inner| inner.as_map().cloned()).unwrap_or_default();
    let copy = values.shallow_copy();
    copy.insert(&**key, if rest.is_empty() { value } else { with_value(&inner, rest, value)?.into() });
    Some(copy)
}
