//! A view of an OpenAPI schema, built in or from a CRD, that answers what merging and validating ask of it.

use serde_json::Value;

use crate::json::{entries, items, text};
use crate::path::{Key, Step};
use crate::tables::{NEWEST_MINOR, REQUIRED, TYPES, exists_in};

#[derive(Clone, Copy)]
pub(crate) struct Schema<'a> {
    /// The schema where it is used, which overrides the type that it refers to.
    site: &'a Value,
    target: &'a Value,
    /// Whether the server keeps the value in a Go type, and not as free JSON.
    pub is_built_in: bool,
    is_custom_root: bool,
    /// Of a built-in type, as `apps.v1.Deployment`.
    name: &'a str,
    /// The version of Kubernetes whose fields are known, as the 34 of 1.34.
    minor: u64,
}

impl<'a> Schema<'a> {
    /// Allows anything. Its maps merge by key and its lists are atomic.
    pub const ANY: Schema<'static> = Schema {
        site: &Value::Null,
        target: &Value::Null,
        is_built_in: false,
        is_custom_root: false,
        name: "",
        minor: NEWEST_MINOR,
    };

    pub fn built_in(site: &'a Value, minor: u64) -> Self {
        let name = text(&site["$ref"]);
        let target = if name.is_empty() { site } else { TYPES.get(name) };
        Self { site, target, is_built_in: true, is_custom_root: false, name, minor }
    }

    pub fn custom(root: &'a Value) -> Self {
        Self { site: root, target: root, is_custom_root: true, ..Schema::ANY }
    }

    /// With the fields that Helm knows, whatever the cluster's version.
    pub fn newest(self) -> Self {
        Self { minor: NEWEST_MINOR, ..self }
    }

    fn child(self, site: &'a Value) -> Self {
        if self.is_built_in {
            Self::built_in(site, self.minor)
        } else {
            Self { is_custom_root: false, ..Self::custom(site) }
        }
    }

    /// The schema as it is written.
    pub fn keywords(self) -> &'a Value {
        self.target
    }

    pub fn get(self, keyword: &str) -> &'a Value {
        self.site.get(keyword).unwrap_or_else(|| &self.target[keyword])
    }

    /// The Go type's name without its package, or an empty string.
    pub fn type_name(self) -> &'a str {
        &self.name[self.name.bytes().rposition(|byte| byte == b'.').map_or(0, |dot| dot + 1)..]
    }

    /// The first part of the type's API group, such as `core` or `rbac`, or an empty string.
    pub fn package(self) -> &'a str {
        self.name.split('.').next().unwrap_or_default()
    }

    /// The names of the fields that the OpenAPI of a built-in type requires, or null.
    pub fn required(self) -> &'static Value {
        REQUIRED.get(self.name)
    }

    /// Whether Go tells the field's zero value from its absence.
    pub fn is_pointer(self) -> bool {
        self.site["pointer"] == true
    }

    pub fn json_type(self) -> &'a str {
        text(self.get("type"))
    }

    pub fn is_quantity(self) -> bool {
        self.name.ends_with(".Quantity")
    }

    /// The field's schema, unless the type has no room for it.
    pub fn known_field(self, name: &str) -> Option<Self> {
        if self.is_custom_root || (!self.is_built_in && self.get("x-kubernetes-embedded-resource") == true) {
            match name {
                "metadata" => return Some(Self::built_in(TYPES.get("meta.v1.ObjectMeta"), self.minor)),
                "apiVersion" | "kind" => return Some(Schema::ANY),
                _ => {}
            }
        }
        if let Some(site) = self.target["properties"].get(name).or_else(|| self.target.get("additionalProperties")) {
            return (!self.is_built_in || exists_in(site, self.minor)).then(|| self.child(site));
        }
        (self.json_type() != "object" || self.get("x-kubernetes-preserve-unknown-fields") == true)
            .then_some(Schema::ANY)
    }

    /// One sentence on a field that is not known.
    pub fn why_unknown(self, name: &str) -> String {
        let entry = &self.target["properties"][name];
        let minor = self.minor.min(NEWEST_MINOR);
        let owner = if self.is_built_in { format!("Kubernetes 1.{minor}") } else { "The CRD".to_owned() };
        let likeness = |known: &&String| strsim::osa_distance(&known.to_lowercase(), &name.to_lowercase());
        let known = entries(&self.target["properties"]).map(|(known, _)| known);
        let similar =
            known.filter(|known| name.len() > 3 && name.len().abs_diff(known.len()) <= 2).min_by_key(likeness);
        match (entry["since"].as_u64().filter(|since| *since > minor), entry["removed"].as_u64()) {
            (Some(since), _) => format!("{owner} has no such field; it came in 1.{since}."),
            (_, Some(removed)) => format!("{owner} has no such field; it went in 1.{removed}."),
            _ => match similar.filter(|known| likeness(known) <= 2) {
                Some(known) => format!("{owner} has no such field here, but it has `{known}`."),
                None => format!("{owner} has no such field here."),
            },
        }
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
