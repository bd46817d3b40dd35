//! The built-in kinds and types, which `scripts/kubernetes_tables.py` writes. An entry is parsed when it is first
//! needed, since a chart uses few of them.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;
use serde_json::Value;

/// The last version of Kubernetes that the tables know, as the 36 of 1.36.
pub(crate) const NEWEST_MINOR: u64 = 36;

/// By kind, and then by API version: its type, its scope and when it came and went.
pub(crate) static KINDS: LazyLock<Table> = LazyLock::new(|| Table::of(include_str!("kinds.txt")));

/// OpenAPI schemas, by names such as `apps.v1.Deployment`.
pub(crate) static TYPES: LazyLock<Table> = LazyLock::new(|| Table::of(include_str!("types.txt")));

/// The fields that the OpenAPI of such a type requires.
pub(crate) static REQUIRED: LazyLock<Table> = LazyLock::new(|| Table::of(include_str!("required.txt")));

pub(crate) struct Table(FxHashMap<&'static str, (&'static str, OnceLock<Value>)>);

impl Table {
    fn of(lines: &'static str) -> Self {
        let entries = lines.lines().filter_map(|line| line.split_once(' '));
        Self(entries.map(|(name, json)| (name, (json, OnceLock::new()))).collect())
    }

    /// Null if there is no such entry.
    pub fn get(&self, name: &str) -> &Value {
        let Some((json, parsed)) = self.0.get(name) else { return &Value::Null };
        parsed.get_or_init(|| serde_json::from_str(json).expect("a generated entry is JSON"))
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }
}

/// Whether Kubernetes 1.`minor` has the API or the field that `entry` describes.
pub(crate) fn exists_in(entry: &Value, minor: u64) -> bool {
    entry["since"].as_u64().is_none_or(|since| since <= minor)
        && entry["removed"].as_u64().is_none_or(|removed| minor < removed)
}
