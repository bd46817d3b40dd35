//! What the user should know before an upgrade. A false alarm is worse than a miss.
//!
//! Nothing here is masked: `present` does that, once.

mod churn;
mod losses;
mod objects;
mod outages;
mod pins;
mod pods;

use chartroom_explain::FieldFinder;
use chartroom_model::{CrdChange, Finding, FindingKind};

pub(crate) use self::churn::{ON_FIRST_UPGRADE, WORKLOADS};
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
    of_chart: Vec<Finding>,
) -> Result<Vec<Finding>, Failure> {
    let mut found = values.findings(&predicted.changes);
    let mut fields = FieldFinder::new(values.explainer);
    found.extend(of_chart);
    found.extend(predicted.changes.iter().flat_map(|object| objects::of_object(object, &mut fields)));
    found.extend(predicted.due_hooks.iter().flat_map(|hook| objects::of_hook(hook, &mut fields)));
    found.extend(losses::all(&predicted.changes, &predicted.due_hooks));
    found.extend(outages::all(&predicted.changes, &predicted.due_hooks));
    found.extend(crds.iter().filter(|crd| crd.skipped).map(objects::of_skipped_crd));
    if values.installed.chart.is_some() {
        let mut pins = Pins::new(values.new, values.explainer);
        found.extend(churn::of_objects(values.installed, checksums, &mut pins));
        found.extend(churn::of_hooks(values.installed, predicted, &mut pins)?);
    }
    found.sort_by_key(|finding| (finding.kind != FindingKind::DroppedValue, finding.severity, finding.kind));
    Ok(found)
}
