//! What the user should know before an upgrade. A false alarm is worse than a miss.
//!
//! Nothing here is masked: `present` does that, once.

mod churn;
mod objects;
mod pins;

use chartroom_model::{CrdChange, Finding, FindingKind};

use self::pins::Pins;
use crate::fold::Checksums;
use crate::predict::Predicted;
use crate::request::Failure;
use crate::values::ValueComparison;

/// Dropped values come first, since nothing else in the review would lead a reader to them. Then come the worst.
pub(crate) fn all(
    values: &ValueComparison,
    predicted: &Predicted,
    crds: &[CrdChange],
    checksums: &Checksums,
) -> Result<Vec<Finding>, Failure> {
    let mut found = values.findings(&predicted.changes);
    found.extend(predicted.changes.iter().flat_map(objects::of_object));
    found.extend(crds.iter().filter(|crd| crd.skipped).map(objects::of_skipped_crd));
    if values.installed.chart.is_some() {
        let mut pins = Pins::new(values.new, values.explainer);
        found.extend(churn::of_objects(values.installed, checksums, &mut pins));
        found.extend(churn::of_hooks(values.installed, predicted, &mut pins)?);
    }
    found.sort_by_key(|finding| (finding.kind != FindingKind::DroppedValue, finding.severity, finding.kind));
    Ok(found)
}
