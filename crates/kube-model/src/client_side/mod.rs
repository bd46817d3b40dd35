//! The patches that Helm computes itself, and what the API server makes of them.

mod json_merge;
mod strategic_apply;
mod strategic_diff;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::strategic_diff::Remarks;
use crate::catalog::{Kind, Source};
use crate::json::is_zero;
use crate::schema::Schema;
use crate::validate::has_right_types;

/// The body of a PATCH request. It holds Secret data unmasked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    /// How the server is to read it.
    pub patch_type: PatchType,
    /// The body.
    pub body: Value,
}

/// The two formats of client-side patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PatchType {
    /// For the kinds that are compiled into Helm.
    Strategic,
    /// For all others.
    JsonMerge,
}

impl PatchType {
    /// The request's `Content-Type`.
    pub fn content_type(self) -> &'static str {
        match self {
            Self::Strategic => "application/strategic-merge-patch+json",
            Self::JsonMerge => "application/merge-patch+json",
        }
    }

    pub(crate) fn of(kind: Kind, manifest: &Value) -> Self {
        // It takes a Go type that the manifest can be read into, and Helm has none for an APIService.
        let fits = || kind.source == Source::OtherVersion || has_right_types(manifest, kind.schema.newest());
        if kind.is_built_in() && manifest["kind"] != "APIService" && fits() { Self::Strategic } else { Self::JsonMerge }
    }
}

impl Patch {
    pub(crate) fn strategic(old: &Value, live: &Value, new: &Value, kind: Kind, remarks: &mut Remarks) -> Self {
        Self { patch_type: PatchType::Strategic, body: strategic_diff::three_way(old, live, new, kind, remarks) }
    }

    pub(crate) fn json_merge(from: &Value, to: &Value, with_deletions: bool) -> Self {
        Self { patch_type: PatchType::JsonMerge, body: json_merge::diff(from, to, with_deletions) }
    }

    /// Whether Helm would send no request.
    pub fn is_empty(&self) -> bool {
        is_zero(&self.body)
    }

    pub(crate) fn apply(&self, object: &mut Value, schema: Schema) {
        match self.patch_type {
            PatchType::Strategic => strategic_apply::apply(object, &self.body, schema),
            PatchType::JsonMerge => json_merge::apply(object, &self.body),
        }
    }
}
