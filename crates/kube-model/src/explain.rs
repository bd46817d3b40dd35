//! Tells each field's story from its versions. A false alarm is worse than a miss, so doubtful drift is not reported.

use chartroom_model::FieldFate;
use serde_json::Value;

use crate::compare::{Row, same, walk};
use crate::json::{is_zero, text};
use crate::path::{Path, Step};
use crate::prediction::Change;
use crate::schema::Schema;
use crate::server::is_server_owned;
use crate::server_side::{Conflict, Manager};

/// A manifest in its stored form, before and after the server's defaults.
pub(crate) struct Stored {
    pub written: Value,
    pub defaulted: Value,
}

pub(crate) struct Story<'a> {
    pub old: Option<&'a Stored>,
    pub live: &'a Value,
    pub new: &'a Stored,
    pub result: &'a Value,
    pub is_replaced: bool,
    /// Empty if the live object came without `managedFields`.
    pub managers: &'a [Manager],
    pub conflicts: &'a [Conflict],
    pub forces_conflicts: bool,
    /// Without a schema, a missing field may have been pruned and an extra one defaulted.
    pub has_schema: bool,
}

/// One field in every version.
struct Field<'a> {
    path: &'a Path,
    schema: Schema<'a>,
    old: Option<&'a Value>,
    old_defaulted: Option<&'a Value>,
    live: Option<&'a Value>,
    new: Option<&'a Value>,
    new_defaulted: Option<&'a Value>,
    result: Option<&'a Value>,
}

impl Field<'_> {
    /// A list item is only ever a leaf when it comes or goes, so its presence is all that counts.
    fn differs(&self, a: Option<&Value>, b: Option<&Value>) -> bool {
        match self.path.0.last() {
            Some(Step::Item(_) | Step::Member(_)) => a.is_some() != b.is_some(),
            _ => !same(a, b, self.schema),
        }
    }
}

type Verdict = (FieldFate, &'static str);

impl Story<'_> {
    pub fn changes(&self, schema: Schema) -> Vec<Change> {
        let row = [
            Some(self.live),
            Some(self.result),
            self.old.map(|old| &old.written),
            self.old.map(|old| &old.defaulted),
            Some(&self.new.written),
            Some(&self.new.defaulted),
        ];
        let mut changes = Vec::new();
        walk(row, schema, &mut Path::default(), &mut |path, row: Row<6>, schema, reordered| {
            let [live, result, old, old_defaulted, new, new_defaulted] = row;
            changes.extend(
                self.change(&Field { path, schema, old, old_defaulted, live, new, new_defaulted, result }, reordered),
            );
        });
        changes
    }

    fn change(&self, field: &Field, reordered: bool) -> Option<Change> {
        let is_written = field.differs(field.live, field.result);
        let conflict = self.conflicts.iter().find(|conflict| is_written && field.path.starts_with(&conflict.path));
        let editor = self.managers.iter().find(|manager| !manager.is_helm() && manager.touches(field.path));
        let editor = editor.and_then(|manager| manager.name.as_deref()).filter(|_| field.live.is_some());
        let drifted = self.has_drifted(field, editor, is_written);
        let (kind, why) = match conflict {
            _ if reordered => (FieldFate::Reordered, "The items are put in the chart's order."),
            Some(conflict) if !self.forces_conflicts && (drifted || conflict.manager.is_some()) => {
                conflict_verdict(conflict)
            }
            _ if drifted && is_written => (FieldFate::RevertedDrift, self.why_reverted(field, conflict.is_some())),
            _ if drifted => self.kept_verdict(field, editor)?,
            _ if is_written => self.chart_verdict(field)?,
            _ => self.unwritten_verdict(field)?,
        };
        let manager = conflict.and_then(|conflict| conflict.manager.as_deref()).or(editor.filter(|_| drifted));
        Some(Change {
            path: field.path.clone(),
            kind,
            old: field.old.cloned(),
            live: field.live.cloned(),
            new: field.new.cloned(),
            result: field.result.cloned(),
            manager: manager.map(str::to_owned),
            why: why.replace("{who}", &manager.map_or("outside Helm".to_owned(), |name| format!("by {name}"))),
        })
    }

    fn has_drifted(&self, field: &Field, editor: Option<&str>, is_written: bool) -> bool {
        if self.old.is_none() || !field.differs(field.old_defaulted, field.live) {
            return false;
        }
        if field.live.is_none_or(is_zero) && field.old_defaulted.is_none_or(is_zero) {
            return false;
        }
        if field.live.is_none() {
            // A field that the server pruned would be refused by server-side apply, not put back.
            return field.old.is_some() && (self.has_schema || is_written || is_metadata(field.path));
        }
        if field.old.is_none() && self.is_filled_by_cluster(field.path) {
            return false;
        }
        match editor {
            Some(name) => is_written || !is_controller(name),
            // It outlives the revision that set it.
            None if field.old.is_none() && field.path.fields().last() == Some("serviceAccountName") => false,
            // Scaling leaves no trace in `managedFields` if nobody owned the count.
            None if field.old.is_none() && is_replicas(field.path) && self.has_schema => {
                !self.managers.iter().any(|manager| manager.touches(field.path))
            }
            None => self.managers.is_empty() && (self.has_schema || field.old.is_some() || is_metadata(field.path)),
        }
    }

    fn is_filled_by_cluster(&self, path: &Path) -> bool {
        let filled_whole = match path.fields().next() {
            Some("rules") => self.live.get("aggregationRule").is_some(),
            Some("data") => self.live["type"] == "kubernetes.io/service-account-token",
            _ => false,
        };
        filled_whole || is_server_owned(text(&self.live["kind"]), path)
    }

    fn why_reverted(&self, field: &Field, is_forced: bool) -> &'static str {
        match (field.live, field.new) {
            (None, _) => "It was deleted outside Helm, and the chart puts it back.",
            _ if self.is_replaced => "It was set {who}, and the whole object is replaced by the chart's.",
            _ if is_forced && self.forces_conflicts => {
                "It was set {who}, and --force-conflicts takes it back for the chart."
            }
            (_, None) if field.old.is_some() => "It was changed {who}, and goes because the chart no longer sets it.",
            (_, None) => {
                "It was added {who}, and goes because the chart drops or replaces the map or list that holds it."
            }
            _ if field.differs(field.old, field.new) => {
                "It was changed {who}, and the chart's new value overwrites that."
            }
            _ => "It was changed {who}, and Helm sets it back to the chart's value.",
        }
    }

    fn kept_verdict(&self, field: &Field, editor: Option<&str>) -> Option<Verdict> {
        let is_wanted = !field.differs(field.new_defaulted, field.result);
        let kind = if is_wanted { FieldFate::AlreadyApplied } else { FieldFate::KeptDrift };
        let why = match (field.old, field.new) {
            (None, None) if is_wanted => return None,
            (None, _) if editor.is_none() && self.is_secret_data(field.path) => {
                "It was set outside Helm, or left by an earlier revision's `stringData`, and stays."
            }
            _ if is_wanted => "It was changed {who} to just what the new chart asks for.",
            (None, None) if editor.is_none() && is_replicas(field.path) => {
                "It was scaled by hand or by an autoscaler, and stays because the chart does not set it."
            }
            (None, None) => "It was set {who}, and stays because neither manifest mentions it.",
            (_, None) => "It was changed {who}, so it is no longer Helm's to remove when the chart drops it.",
            _ => "It was changed {who}, and stays because Helm patches a custom resource only where the chart changes.",
        };
        Some((kind, why))
    }

    fn is_secret_data(&self, path: &Path) -> bool {
        self.live["kind"] == "Secret" && path.fields().next() == Some("data")
    }

    fn chart_verdict(&self, field: &Field) -> Option<Verdict> {
        Some(match (field.old, field.new, field.result) {
            (None, Some(_), Some(_)) if field.live.is_none_or(|live| live == "") => {
                (FieldFate::Added, "The new chart adds it.")
            }
            (_, Some(_), Some(_)) if field.differs(field.old, field.new) => {
                (FieldFate::Changed, "The new chart changes it.")
            }
            (_, Some(_), Some(_)) => (FieldFate::Changed, "The live value is not the chart's, and Helm sets it."),
            (Some(_), None, Some(_)) => {
                (FieldFate::Defaulted, "The chart no longer sets it, so the server's default applies.")
            }
            (Some(_), _, None) | (_, Some(_), None) => {
                (FieldFate::Removed, "Helm set it before, and the new chart does not.")
            }
            (None, None, None) if field.old_defaulted.is_none() && !self.is_filled_by_cluster(field.path) => {
                (FieldFate::Removed, "Neither manifest has it, and it goes with what the chart drops or replaces.")
            }
            // A default that follows a field which is reported itself.
            (None, None, _) => return None,
        })
    }

    /// The chart changes and the object does not.
    fn unwritten_verdict(&self, field: &Field) -> Option<Verdict> {
        if !field.differs(field.old, field.new) || !field.differs(field.new_defaulted, field.result) {
            return None;
        }
        if field.new.is_some() {
            let why = match self.old {
                None => "Helm sends no patch for a custom resource that it adopts client-side.",
                Some(_) => "The merge leaves the live value in place.",
            };
            return field.new.filter(|new| !is_zero(new)).map(|_| (FieldFate::NotApplied, why));
        }
        let why = match field.path.fields().last() {
            _ if self.is_secret_data(field.path) => {
                "The chart drops the key, but one written through `stringData`, or shared with another manager, stays."
            }
            Some("serviceAccountName") => "The chart drops it, but the server restores it from `serviceAccount`.",
            _ => "The chart drops it, but the server or another manager holds on to it.",
        };
        field.result.map(|_| (FieldFate::Lingers, why))
    }
}

fn conflict_verdict(conflict: &Conflict) -> Verdict {
    match conflict.manager {
        Some(_) => (FieldFate::Conflict, "It is owned {who}, so server-side apply refuses to change it."),
        None => {
            (FieldFate::PossibleConflict, "It was changed outside Helm, so server-side apply will probably refuse.")
        }
    }
}

fn is_replicas(path: &Path) -> bool {
    path.fields().eq(["spec", "replicas"])
}

fn is_metadata(path: &Path) -> bool {
    path.fields().next() == Some("metadata")
}

/// Goes by the names that programs customarily give themselves.
fn is_controller(manager: &str) -> bool {
    manager.starts_with("kube-")
        || matches!(manager, "k3s" | "kubelet" | "manager")
        || ["controller", "operator", "injector"].iter().any(|word| manager.contains(word))
}
