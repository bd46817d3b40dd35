//! Keys that a template reads, that nothing declares, and that are nearly declared ones.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use chartroom_chart::{History, coalesce};
use chartroom_model::MisspeltKey;
use chartroom_template::inspect::ValueRead;
use chartroom_value::{Map, Value};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::state::{Inspector, OpenFile, Owner};
use crate::usage::suggest::spelling_cost;

/// How many `$ref`, `allOf` and the like are followed for one key. A schema may refer to itself.
const MAX_SCHEMAS: usize = 200;
/// How many keys may be compared for one file.
const MAX_COMPARISONS: usize = 2_000_000;

/// What one chart says of its keys.
struct Declarations {
    /// Its own defaults, nulls included, and those that it gets from other charts.
    defaults: [Option<Value>; 2],
    computed: Option<Value>,
    schema: Json,
    /// The keys that its `values.yaml` has in comments, which is how charts declare what has no default.
    commented: BTreeSet<String>,
}

fn within<'k>(values: Option<Value>, keys: impl IntoIterator<Item = &'k String>) -> Option<Value> {
    keys.into_iter().try_fold(values?, |value, key| value.as_map()?.get(key))
}

fn commented_keys(text: &[u8]) -> BTreeSet<String> {
    let comments = text.lines().filter_map(|line| line.trim_ascii_start().strip_prefix(b"#"));
    let keys = comments.filter_map(|comment| comment.trim_start_with(|it| "# -".contains(it)).split_once_str(":"));
    keys.map(|(key, _)| key.to_str_lossy().into_owned()).collect()
}

/// The `properties` of `schemas`, and of those that they stand for within `top`.
fn properties<'a>(top: &'a Json, mut schemas: Vec<&'a Json>) -> Vec<(&'a String, &'a Json)> {
    let mut next = 0;
    while let Some(&schema) = schemas.get(next).filter(|_| next < MAX_SCHEMAS) {
        schemas.extend(schema["$ref"].as_str().and_then(|address| top.pointer(address.strip_prefix('#')?)));
        schemas.extend(["allOf", "anyOf", "oneOf"].iter().filter_map(|key| schema[key].as_array()).flatten());
        next += 1;
    }
    schemas[..next].iter().filter_map(|schema| schema["properties"].as_object()).flatten().collect()
}

impl Declarations {
    /// The declared keys of the map at `parents`.
    fn keys(&self, parents: &[String]) -> BTreeSet<String> {
        let maps = self.defaults.iter().filter_map(|values| within(values.clone(), parents)?.as_map().cloned());
        let mut keys: BTreeSet<_> = maps.flat_map(|map| map.snapshot()).map(|(key, _)| key.to_string()).collect();
        let described = parents.iter().fold(properties(&self.schema, vec![&self.schema]), |outer, key| {
            properties(&self.schema, outer.into_iter().filter(|(name, _)| *name == key).map(|(_, it)| it).collect())
        });
        keys.extend(described.into_iter().map(|(name, _)| name.clone()));
        keys
    }

    fn is_given(&self, parents: &[String], key: &str) -> bool {
        let holder = within(self.computed.clone(), parents);
        self.commented.contains(key) || holder.as_ref().and_then(Value::as_map).is_some_and(|map| map.contains(key))
    }
}

impl Inspector {
    pub(super) fn misspelt(&self, file: &OpenFile) -> Vec<MisspeltKey> {
        let reads = &self.visit(file).coverage.unanswered;
        let Some(top) = self.values.resolved.as_ref().filter(|_| !reads.is_empty()) else { return Vec::new() };
        let defaults = coalesce(top, &Map::new(), &mut History::default()).ok().map(Value::from);
        let owners = self.owners();
        let mut declarations = FxHashMap::default();
        let mut known_keys = FxHashMap::default();
        let mut comparisons = 0;
        let check = |ValueRead { range, template, parents }: &ValueRead| {
            let renders =
                |owner: &&Owner, name: &str| name.starts_with(&format!("{}/templates/", owner.chart.full_path));
            let owner = match template {
                Some(name) => owners.iter().find(|owner| renders(owner, name))?,
                None => file.owners.first()?,
            };
            let declared =
                declarations.entry(owner.keys.clone()).or_insert_with(|| self.declarations(owner, defaults.clone()));
            let parents: Vec<_> = parents.iter().map(ToString::to_string).collect();
            let known = known_keys.entry((owner.keys.clone(), parents.clone()));
            let known: &BTreeSet<String> = known.or_insert_with(|| declared.keys(&parents));
            let key = file.outline.source()[range.clone()].to_str().ok()?;
            if known.contains(key) || declared.is_given(&parents, key) || comparisons > MAX_COMPARISONS {
                return None;
            }
            comparisons += known.len();
            // A key with a dash in it cannot be written as a field.
            let fields = known.iter().filter(|it| it.chars().all(|letter| letter.is_alphanumeric() || letter == '_'));
            let (_, meant) = fields.filter_map(|it| Some((spelling_cost(key, it)?, it))).min()?;
            let holder: String = parents.iter().flat_map(|parent| [".", parent]).collect();
            Some(MisspeltKey {
                from: file.offsets.unit(range.start),
                to: file.offsets.unit(range.end),
                message: format!("The chart declares no `.Values{holder}.{key}`. Did you mean `{meant}`?"),
                meant: meant.clone(),
            })
        };
        reads.iter().filter_map(check).collect()
    }

    /// `defaults` are the values of the top chart if the user gives none.
    fn declarations(&self, owner: &Owner, defaults: Option<Value>) -> Declarations {
        let text = |name: &str| self.file(&format!("{}{name}", owner.chart.folder())).map_or(&[][..], |it| &it.data);
        Declarations {
            defaults: [Some(owner.chart.defaults().into()), within(defaults, &owner.keys)],
            computed: within(self.values.computed_values.clone().map(Value::from), &owner.keys),
            schema: serde_json::from_slice(text("values.schema.json")).unwrap_or_default(),
            commented: commented_keys(text("values.yaml")),
        }
    }
}
