//! What becomes of one object, and of the others when Helm fails on it.

use std::borrow::Cow;

use chartroom_kube_model::{Change, Operation, Path, Prediction, Refusal, RefusalKind, Upgrade, without_bookkeeping};
use chartroom_model::{Action, FieldFate, ObjectRef};
use chartroom_secrets::Secrets;
use serde_json::Value;

use crate::object::Object;
use crate::randomness::RandomField;

/// What becomes of one object.
pub(crate) struct ObjectChange<'a> {
    pub old: Option<&'a Object>,
    pub new: Option<&'a Object>,
    /// The new object as another render writes it, if that differs.
    pub second_render: Option<&'a Object>,
    /// The old document as it was installed. `None` also if there was no need to parse it.
    pub old_json: Option<Cow<'a, Value>>,
    pub live: Option<Cow<'a, Value>>,
    /// Whether it is taken to be as the old manifest left it, for want of a cluster to ask.
    pub is_assumed: bool,
    /// What would become of it, if Helm could read it.
    pub prediction: Prediction,
    /// Why the cluster does not know its kind, if it does not.
    pub unknown_kind: Option<Refusal>,
    /// The fields that differ on every render of the new side.
    pub unstable: Vec<RandomField>,
    /// The fields that were drawn at random for the installed side.
    pub drawn: Vec<RandomField>,
    /// Whether the new manifest has it more than once. `new` is the last, which Helm writes last.
    pub is_repeated: bool,
    /// Set if Helm does not get to it, because it refuses another.
    pub held_back: Option<HeldBack>,
}

pub(crate) struct HeldBack {
    pub why: &'static str,
    /// The object as it stays.
    pub current: Option<Value>,
}

impl ObjectChange<'_> {
    /// The new object, or else the old.
    pub fn object(&self) -> &Object {
        self.new.or(self.old).expect("an object is on at least one side")
    }

    pub fn identity(&self) -> &ObjectRef {
        &self.prediction.identity
    }

    pub fn kind(&self) -> &str {
        &self.identity().kind
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.identity().group == group && self.kind() == kind
    }

    /// The object as it is now: live, or else as its old manifest has it.
    pub fn before(&self) -> Option<&Value> {
        self.live.as_deref().or_else(|| self.old.filter(|_| self.is_assumed)?.json().ok())
    }

    /// The object once Helm has finished or failed.
    pub fn after(&self) -> Option<&Value> {
        if self.held_back.is_some() || !self.prediction.refusals.is_empty() {
            return self.before();
        }
        self.prediction.after.as_ref().or_else(|| self.new?.json().ok())
    }

    /// Whether the field at `path` differs on every upgrade, whatever else changes in it.
    pub fn is_unstable(&self, path: &Path) -> bool {
        self.unstable.iter().any(|field| path.starts_with(&field.path))
    }

    /// Whether `change` is nothing but what every render draws anew.
    pub fn is_redrawn(&self, change: &Change) -> bool {
        self.unstable.iter().any(|field| field.explains(change))
    }

    /// Whether `change` is nothing but what the install drew.
    pub fn was_drawn(&self, change: &Change) -> bool {
        self.drawn.iter().any(|field| field.explains(change))
    }

    /// The changes that reach the live object, unless it is refused.
    pub fn writes(&self) -> impl Iterator<Item = &Change> {
        use FieldFate::{AlreadyApplied, KeptDrift, Lingers, NotApplied};
        let changes = self.prediction.changes.iter();
        changes.filter(|it| !matches!(it.kind, AlreadyApplied | KeptDrift | Lingers | NotApplied))
    }

    pub fn has_unstable_name(&self) -> bool {
        self.is_unstable(&Path::dotted("metadata.name"))
    }

    /// Takes in the forms of this object that a diff will show.
    pub fn add_secrets(&self, secrets: &mut Secrets) {
        let new = self.new.filter(|_| self.prediction.action != Action::None).and_then(|new| new.json().ok());
        [self.old_json.as_deref(), self.live.as_deref(), new]
            .into_iter()
            .flatten()
            .for_each(|it| secrets.add_object(it));
    }
}

/// Marks the objects that Helm does not get to. It reads both manifests and checks ownership before it writes anything,
/// gives an upgrade up at the first object that it cannot create, and deletes only once every write has succeeded.
/// `obstacle` is a reason to write nothing that lies in none of the objects.
pub(crate) fn hold_back(changes: &mut [ObjectChange], upgrade: &Upgrade, obstacle: Option<&'static str>) {
    let refusals = || changes.iter().flat_map(|change| &change.prediction.refusals);
    let fails = refusals().next().is_some();
    let is_unreadable =
        changes.iter().any(|it| it.unknown_kind.is_some()) || refusals().any(|it| it.kind == RefusalKind::Unreadable);
    let mut stop = if is_unreadable {
        Some("Helm stops before it writes anything, because it cannot read every object.")
    } else if refusals().any(|it| it.kind == RefusalKind::Ownership) {
        Some("Helm stops before it writes anything, because another object is not the release's.")
    } else {
        obstacle
    };
    for change in changes {
        let action = change.prediction.action;
        if !change.prediction.refusals.is_empty() {
            let gives_up = action == Action::Create && upgrade.operation != Operation::Install;
            stop =
                stop.or(gives_up.then_some("Helm stops before it gets here, because it cannot create another object."));
            continue;
        }
        let why = match (action, stop) {
            (Action::None | Action::Keep, _) => continue,
            (_, Some(why)) => why,
            (Action::Delete, _) if fails => "It leaves the chart, but an upgrade that fails deletes nothing.",
            _ => continue,
        };
        let assumed = || upgrade.as_created(change.old_json.as_deref().filter(|_| change.is_assumed)?);
        let current = change.live.as_deref().map(without_bookkeeping).or_else(assumed);
        change.held_back = Some(HeldBack { why, current });
    }
}
