//! The findings about unused values, of which those behind one switch are one.

use chartroom_chart::ValuePath;
use chartroom_model::{At, Finding, FindingKind, Severity, words};
use rustc_hash::FxHashMap;

/// More values than this behind one switch are one finding.
const MAX_APART: usize = 3;

/// A value that has no effect.
#[derive(Clone, Debug)]
pub struct Unused {
    /// The value.
    pub path: ValuePath,
    /// Why, as a clause.
    pub reason: String,
    /// The known key that it is probably meant to be.
    pub suggestion: Option<ValuePath>,
    /// Whether it would be used if some other value or API were different.
    pub switched_off: bool,
    /// Whether it is in the `values.yaml` of a wrapper chart, and not among the user's values.
    pub is_wrappers: bool,
    /// Where it is set, and then the places that the reason names.
    pub at: Vec<At>,
    /// The values that switch it off, each with its state, outermost first.
    pub(super) switches: Vec<String>,
    pub(super) severity: Severity,
}

impl Unused {
    /// Its `unused-value` finding.
    pub fn finding(&self) -> Finding {
        let message = format!("`{}` has no effect: {}", self.path, self.reason);
        let finding = Finding::new(FindingKind::UnusedValue, self.severity, message);
        let suggestion = self.suggestion.as_ref().map(ToString::to_string);
        Finding {
            cause: Some(self.reason.clone()),
            suggestion,
            ..finding.about(&self.path).at(self.at.iter().cloned())
        }
    }

    /// The findings of `all`. A wrapper chart may well hold settings for a feature that some releases leave off.
    pub fn findings<'a>(all: impl IntoIterator<Item = &'a Self>) -> Vec<Finding> {
        let mut groups = Vec::<Vec<&Self>>::new();
        let mut positions = FxHashMap::default();
        for unused in all.into_iter().filter(|it| !(it.is_wrappers && it.switched_off)) {
            let block = unused.path.0.first().filter(|_| unused.path.0.len() > 1);
            let key = (block, unused.switches.first().unwrap_or(&unused.reason));
            let may_fold = unused.switched_off && unused.suggestion.is_none();
            let position = may_fold.then(|| *positions.entry(key).or_insert(groups.len()));
            match position.and_then(|position| groups.get_mut(position)) {
                Some(group) => group.push(unused),
                None => groups.push(vec![unused]),
            }
        }
        let findings = |group: Vec<&Self>| match group.len() > MAX_APART {
            true => vec![folded(&group)],
            false => group.into_iter().map(Self::finding).collect(),
        };
        groups.into_iter().flat_map(findings).collect()
    }
}

/// One finding for values with the same outermost switch. It points at the one that is nearest to being used.
fn folded(group: &[&Unused]) -> Finding {
    let first = group.iter().min_by_key(|it| it.switches.len()).unwrap_or(&group[0]);
    let shared = |other: &&Unused| first.path.0.iter().zip(&other.path.0).take_while(|(a, b)| a == b).count();
    let block = ValuePath(first.path.0[..group.iter().map(shared).min().unwrap_or(0)].to_vec());
    let (subject, path) = match block.0.is_empty() {
        true => (words::names(group.iter().map(|it| &it.path)), &first.path),
        false => (format!("{} values in `{block}`", group.len()), &block),
    };
    let mut reason = match first.reason.strip_prefix("it ") {
        Some(rest) => format!("each {rest}"),
        None => first.reason.clone(),
    };
    let mut further: Vec<_> =
        group.iter().flat_map(|it| &it.switches).filter(|it| !first.switches.contains(it)).cloned().collect();
    further.sort();
    further.dedup();
    if !further.is_empty() {
        reason += &format!(", and some also by {}", words::list(further));
    }
    Finding::new(FindingKind::UnusedValue, first.severity, format!("{subject} have no effect: {reason}"))
        .about(path)
        .at(first.at.iter().cloned())
}
