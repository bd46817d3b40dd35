//! What every format of a report says, and in which order.

use chartroom_model::{Action, FieldChange, FieldFate, ObjectReview, Review, Severity, Strategy};
use serde_json::Value;

use crate::object::CRD;
use crate::words::{count, cut, one_line};

const MAX_VALUE_CHARACTERS: usize = 200;

/// The parts of a review that are worth a reader's time.
pub struct Outline<'a> {
    /// What is reviewed.
    pub title: String,
    /// The answer, in a sentence or two.
    pub verdict: String,
    /// The objects with a real change or with drift, unless a fold or a CRD's summary tells it all.
    pub changes: Vec<&'a ObjectReview>,
    /// Those that differ only in fields that differ on every upgrade.
    pub unstable: Vec<&'a ObjectReview>,
}

impl<'a> Outline<'a> {
    /// For `review`.
    pub fn of(review: &'a Review) -> Self {
        let is_told = |object: &&ObjectReview| {
            !matches!(object.action, Action::Update | Action::None)
                || object.refused && object.action == Action::Update
                || !object.hunks.is_empty()
                || notable_fields(object).next().is_some()
        };
        let (unstable, changes) = review.objects.iter().filter(is_told).partition(|object| only_churns(object));
        Self { title: title(review), verdict: verdict(review), changes, unstable }
    }
}

/// The fields of which the line diff does not tell the whole story.
pub fn notable_fields(object: &ObjectReview) -> impl Iterator<Item = &FieldChange> {
    let is_plain = |fate| matches!(fate, FieldFate::Added | FieldFate::Changed | FieldFate::Removed);
    let is_compared = object.has_live && object.action == Action::Update;
    object.fields.iter().filter(move |field| !field.folded && (is_compared || !is_plain(field.fate)))
}

/// A value on one line of bounded length.
pub fn short(value: Option<&Value>) -> String {
    value.map_or("(absent)".into(), |value| cut(&one_line(value), MAX_VALUE_CHARACTERS))
}

fn only_churns(object: &ObjectReview) -> bool {
    object.action == Action::Update
        && object.fields.iter().any(|field| field.unstable)
        && object.fields.iter().all(|field| field.unstable || field.folded)
}

fn only_follows(object: &ObjectReview) -> bool {
    !object.fields.is_empty() && object.fields.iter().all(|field| field.folded) && !object.object.starts_with(CRD)
}

fn title(review: &Review) -> String {
    let Review { release, new_chart, .. } = review;
    match &review.old_chart {
        None => format!("Install {release} from {new_chart}"),
        Some(old) if old == new_chart => format!("Upgrade {release} with {new_chart}"),
        Some(old) if old.name == new_chart.name && !old.version.is_empty() => {
            format!("Upgrade {release} from {old} to {}", new_chart.version)
        }
        Some(old) => format!("Upgrade {release} from {} to {new_chart}", old.to_string().trim_end()),
    }
}

fn verdict(review: &Review) -> String {
    let tally = |(action, verb): (Action, &str)| {
        let number = review.objects.iter().filter(|it| it.action == action && !only_churns(it)).count();
        (number > 0).then(|| format!("{number} {verb}"))
    };
    let verbs = [
        (Action::Create, "to create"),
        (Action::Update, "to update"),
        (Action::Delete, "to delete"),
        (Action::Keep, "to leave behind"),
    ];
    let tallies: Vec<_> = verbs.into_iter().filter_map(tally).collect();
    let mut verdict = match (review.changed, &tallies[..]) {
        (false, _) => "No changes.".to_owned(),
        (true, []) => "The chart or its values change, but no object does.".to_owned(),
        (true, _) => format!("Objects: {}.", tallies.join(", ")),
    };
    let follows = |it: &&ObjectReview| it.action == Action::Update && !only_churns(it) && only_follows(it);
    match review.objects.iter().filter(follows).count() {
        0 => {}
        number => verdict += &format!(" In {number}, only version labels or checksums differ."),
    }
    let churning = review.objects.iter().filter(|object| only_churns(object)).count();
    if churning > 0 {
        verdict += &format!(" Unstable fields alone would rewrite {}.", count(churning, "object"));
    }
    if review.findings.iter().any(|finding| finding.severity == Severity::Error) {
        verdict.insert_str(0, "It will fail. ");
    }
    let merge = if review.server_side { "server-side apply" } else { "client-side patches" };
    let flag = match review.strategy {
        Strategy::Default => String::new(),
        other => format!(" and `--{}`", other.name()),
    };
    format!("{verdict} Revision {} in `{}`, with {merge}{flag}.", review.revision, review.namespace)
}
