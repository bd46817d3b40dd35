//! A view of an OpenAPI schema, built in or from a CRD, that answers what merging asks of it.

use std::sync::LazyLock;

use serde_json::Value;

use crate::object::{entries, items, text};
use crate::{Key, Step};

pub(crate) static KUBERNETES: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("kubernetes.json")).expect("the generated metadata is JSON"));

#[derive(Clone, Copy)]
pub(crate) struct Schema<'a> {
    /// The schema where it is used, which overrides the type that it refers to.
    site: &'a Value,
    target: &'a Value,
    /// Whether the server keeps the value in a Go type, and not as free JSON.
    pub is_built_in: bool,
    is_custom_root: bool,
}

impl<'a> Schema<'a> {
    /// Allows anything. Its maps merge by key and its lists are atomic.
    pub const ANY: Schema<'static> =
        Schema { site: &Value::Null, target: &Value::Null, is_built_in: false, is_custom_root: false };

    pub fn built_in(site: &'a Value) -> Self {
        let target = site["$ref"].as_str().map_or(site, |name| &KUBERNETES["types"][name]);
        Self { site, target, is_built_in: true, is_custom_root: false }
    }

    pub fn custom(root: &'a Value) -> Self {
        Self { site: root, target: root, is_built_in: false, is_custom_root: true }
    }

    fn child(self, site: &'a Value) -> Self {
        if self.is_built_in { Self::built_in(site) } else { Self { is_custom_root: false, ..Self::custom(site) } }
    }

    pub fn get(self, keyword: &str) -> &'a Value {
        self.site.get(keyword).unwrap_or_else(|| &self.target[keyword])
    }

    /// The Go type's name without its package, or an empty string.
    pub fn type_name(self) -> &'a str {
        text(&self.site["$ref"]).rsplit('.').next().unwrap_or_default()
    }

    pub fn json_type(self) -> &'a str {
        text(self.get("type"))
    }

    pub fn is_quantity(self) -> bool {
        self.type_name() == "Quantity"
    }

    /// The field's schema, unless the type has no room for it.
    pub fn known_field(self, name: &str) -> Option<Self> {
        if self.is_custom_root || self.get("x-kubernetes-embedded-resource") == true {
            match name {
                "metadata" => return Some(Self::built_in(&KUBERNETES["types"]["meta.v1.ObjectMeta"])),
                "apiVersion" | "kind" => return Some(Schema::ANY),
                _ => {}
            }
        }
        if let Some(site) = self.target["properties"].get(name).or_else(|| self.target.get("additionalProperties")) {
            return Some(self.child(site));
        }
        (self.json_type() != "object" || self.get("x-kubernetes-preserve-unknown-fields") == true)
            .then_some(Schema::ANY)
    }

    pub fn field(self, name: &str) -> Self {
        self.known_field(name).unwrap_or(Schema::ANY)
    }

    /// Whether the name is a declared field, and not a key of a map.
    pub fn declares(self, name: &str) -> bool {
        self.target["properties"].get(name).is_some() || (self.is_custom_root && name == "metadata")
    }

    pub fn is_map(self) -> bool {
        self.target.get("additionalProperties").is_some()
    }

    pub fn defaults(self) -> impl Iterator<Item = (&'a String, &'a Value)> {
        entries(&self.target["properties"]).filter_map(|(name, field)| Some((name, field.get("default")?)))
    }

    pub fn item(self) -> Self {
        self.child(&self.target["items"])
    }

    pub fn has_patch_strategy(self, strategy: &str) -> bool {
        text(&self.site["x-kubernetes-patch-strategy"]).split(',').any(|each| each == strategy)
    }

    pub fn patch_merge_key(self) -> Option<&'a str> {
        self.site["x-kubernetes-patch-merge-key"].as_str()
    }

    pub fn is_atomic_map(self) -> bool {
        self.get("x-kubernetes-map-type") == "atomic"
    }

    /// Whether server-side apply merges the list item by item.
    pub fn is_keyed_list(self) -> bool {
        matches!(text(self.get("x-kubernetes-list-type")), "map" | "set")
    }

    /// What server-side apply knows an item of this keyed list by.
    pub fn item_step(self, item: &Value) -> Step {
        let names = items(self.get("x-kubernetes-list-map-keys"));
        if names.is_empty() {
            return Step::Member(item.into());
        }
        let key = |name: &str| {
            let value = item.get(name).unwrap_or_else(|| self.item().field(name).get("default"));
            (!value.is_null()).then(|| (name.to_owned(), Key::from(value)))
        };
        Step::Item(names.iter().map(text).filter_map(key).collect())
    }

    /// The step to an item of any list.
    pub fn step_at(self, index: usize, item: &Value) -> Step {
        if self.is_keyed_list() { self.item_step(item) } else { Step::Index(index) }
    }
}
