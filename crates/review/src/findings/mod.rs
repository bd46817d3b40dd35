//! What the user should know before an upgrade. A false alarm is worse than a miss.

mod churn;
mod objects;
mod values;

use chartroom_model::{Finding, FindingKind, Severity};
pub(crate) use churn::{of_churn, of_hooks};
pub(crate) use objects::{of_crds, of_object};
pub(crate) use values::ValueStory;

/// A finding about the object that goes by `label`.
fn about(label: &str, kind: FindingKind, severity: Severity, message: String) -> Finding {
    Finding { object: Some(label.into()), ..Finding::new(kind, severity, message) }
}
