//! What a prediction says. Its sentences never quote a value, so that masking the values masks everything.

use chartroom_model::{Action, FieldFate, ObjectRef};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::path::Path;

/// What will happen to one object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// Which object.
    pub identity: ObjectRef,
    /// What Helm does, or tries to do if there are refusals.
    pub action: Action,
    /// One sentence on the action.
    pub why: String,
    /// The object as it will be, less its status and the server's bookkeeping. A refusal leaves it as it is now.
    pub after: Option<Value>,
    /// The fields that change or have drifted. Empty when a whole object comes or goes, unless that is drift.
    pub changes: Vec<Change>,
    /// Why the upgrade will fail on this object.
    pub refusals: Vec<Refusal>,
    /// What is wrong with the new manifest, and yet no certain reason to refuse it.
    pub ignored: Vec<Refusal>,
    /// What the answer needed and was not given.
    pub assumptions: Vec<Assumption>,
}

/// One field's story. Manifest values are in their stored form: `stringData` appears under `data`, in base64.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The field; empty for the whole object.
    pub path: Path,
    /// What happens to it.
    pub kind: FieldFate,
    /// Its value in the old manifest.
    pub old: Option<Value>,
    /// Its value in the live object, or with none given in the one assumed.
    pub live: Option<Value>,
    /// Its value in the new manifest.
    pub new: Option<Value>,
    /// Its value afterwards, if nothing is refused.
    pub result: Option<Value>,
    /// Who set it outside Helm, where `managedFields` tell.
    pub manager: Option<String>,
    /// One sentence on why.
    pub why: String,
}

/// A reason for Helm or the API server to refuse.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    /// Which sort.
    pub kind: RefusalKind,
    /// The field; empty for the whole object.
    pub path: Path,
    /// The other side of a conflict.
    pub manager: Option<String>,
    /// One sentence on why.
    pub why: String,
    /// Whether the field is text that reads as a number or a boolean, or the other way round.
    #[serde(skip)]
    pub may_be_mistyped: bool,
}

impl Refusal {
    /// One that no other manager is part of.
    pub fn new(kind: RefusalKind, path: Path, why: impl Into<String>) -> Self {
        Self { kind, path, manager: None, why: why.into(), may_be_mistyped: false }
    }
}

/// The sorts of refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RefusalKind {
    /// Helm's flags do not go together. No object is touched.
    Flags,
    /// The object exists and is not this release's. In an install or upgrade, no object is touched.
    Ownership,
    /// Another manager owns a field that would change.
    Conflict,
    /// A field cannot change once the object exists.
    ImmutableField,
    /// The kind has no such field.
    UnknownField,
    /// Two items of a list have the same key.
    DuplicateKey,
    /// A value has the wrong type, or breaks a rule of the kind.
    Invalid,
    /// The cluster does not serve the API. No object is touched.
    RemovedApi,
    /// The cluster does not have the kind's CRD yet. No object is touched.
    MissingCrd,
    /// Helm cannot read the object's metadata. No object is touched.
    Unreadable,
    /// The API server refused a dry run, for a reason that was not foreseen.
    Server,
}

/// Something that a prediction rests on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assumption {
    /// What was missing.
    pub kind: AssumptionKind,
    /// The field that depends on it; empty for the whole object.
    pub path: Path,
    /// One sentence on what was assumed instead.
    pub why: String,
}

impl Assumption {
    pub(crate) fn new(kind: AssumptionKind, path: Path, why: impl Into<String>) -> Self {
        Self { kind, path, why: why.into() }
    }
}

/// What a prediction lacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AssumptionKind {
    /// The live object.
    LiveObject,
    /// The live object's `managedFields`.
    ManagedFields,
    /// The CustomResourceDefinition.
    Crd,
    /// A value that the server picks.
    ServerDefault,
    /// The schema of this version of a built-in kind, or the live object in this version.
    ApiVersion,
    /// Which of two list items with the same merge key a patch reaches.
    AmbiguousKey,
    /// The outcome of a check that could not be made.
    Unchecked,
}
