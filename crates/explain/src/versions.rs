//! Values that Helm 3 and Helm 4 compute differently.

use bstr::ByteSlice;
use chartroom_chart::{History, Options, Source, SourceKind, ValuePath, coalesce, execute, resolve};
use chartroom_model::{Finding, FindingKind, Severity, words};
use chartroom_template::Kind;
use chartroom_value::{Entry, HelmVersion, Map, Value, yaml};
use rustc_hash::FxHashSet;
use serde_json::json;

use crate::paths::{entry_at, keys, leaves, path_of};
use crate::{Explainer, Renderer};

/// A value under the render's Helm and under the other one.
struct Difference {
    path: ValuePath,
    ours: Option<Entry>,
    theirs: Option<Entry>,
}

impl Explainer<'_> {
    /// The `helm-version` findings.
    pub(crate) fn version_differences(&self, renderer: &Renderer) -> Vec<Finding> {
        let mut findings: Vec<_> =
            self.render.sources.all().iter().flat_map(|it| self.unreadable_by_helm_3(it)).collect();
        findings.extend(self.null_differences(renderer).unwrap_or_default());
        findings
    }

    fn unreadable_by_helm_3(&self, source: &Source) -> Vec<Finding> {
        let finding = |message: String| Finding::new(FindingKind::HelmVersion, Severity::Warning, message);
        match source.kind {
            SourceKind::Set(kind)
                if chartroom_chart::is_json_object(kind, &source.text)
                    && self.chart.helm().accepts_json_object_setting() =>
            {
                let message = "Helm 3 refuses a bare object for `--set-json`; `key=JSON` works in both";
                vec![finding(message.into()).at(self.at(source.base))]
            }
            SourceKind::File if source.text.contains_str("---") => {
                let documents = yaml::parse_values(&source.text, source.base).unwrap_or_default();
                let first = yaml::parse_map(&source.text, source.base).unwrap_or_default();
                let ignored =
                    |(path, entry): &(ValuePath, Entry)| entry_at(&first, &path.0).is_none_or(|it| it != *entry);
                let describe = |(path, entry): (ValuePath, Entry)| {
                    let cause =
                        format!("it is in a later document of {}, which Helm 4 merges and Helm 3 ignores", source.name);
                    let finding = finding(format!("`{path}` differs: {cause}")).about(path).at(self.at(entry.origin));
                    Finding { cause: Some(cause), ..finding }
                };
                documents.iter().flat_map(leaves).filter(ignored).map(describe).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The two differ in what nulls do. Most charts have null defaults, which are named only if the output shows it.
    fn null_differences(&self, renderer: &Renderer) -> Option<Vec<Finding>> {
        let resolved = self.render.resolved.as_ref()?;
        let ours = self.render.computed_values.as_ref()?;
        let helm = self.chart.helm();
        let user = &self.render.user_values;
        let history = &mut History::default();
        let other_chart = self.chart.counterpart().ok()?;
        let theirs = coalesce(&resolve(other_chart, user, &renderer.options, history).ok()?, user, history).ok()?;
        let mut differences = Vec::new();
        compare(ours, &theirs, &ValuePath::default(), &mut differences);
        let is_plain_null = |difference: &Difference| {
            let is_null = |side: &Option<Entry>| side.as_ref().is_none_or(|entry| entry.value.is_nil());
            is_null(&difference.ours) && is_null(&difference.theirs) && entry_at(user, &difference.path.0).is_none()
        };
        if differences.iter().any(is_plain_null) {
            let options = Options { trace: false, ..renderer.options.clone() };
            let outputs = execute(resolved, &theirs.deep_copy(), &options, &mut renderer.host()).outputs;
            let mut new_lines = Vec::new();
            for (theirs, ours) in outputs.iter().zip(&self.render.outputs).filter(|(a, b)| a.text != b.text) {
                let [theirs, ours] = [theirs, ours].map(|output| output.text.lines().collect::<FxHashSet<_>>());
                new_lines.extend(theirs.symmetric_difference(&ours).copied());
            }
            let trace = self.render.trace.as_ref()?;
            let is_value = |flow: &_| matches!(trace.kind(*flow), Kind::Value { .. });
            let live: FxHashSet<_> = trace.live().iter().filter(is_value).map(|flow| path_of(trace, flow).0).collect();
            let shows = |path: &ValuePath| {
                let parent = &path.0[..path.0.len() - 1];
                let written = keys(path).last().map(|key| format!("{key}:")).unwrap_or_default();
                live.contains(parent)
                    && new_lines.iter().any(|line| line.trim_ascii_start().starts_with(written.as_bytes()))
            };
            differences.retain(|difference| !is_plain_null(difference) || shows(&difference.path));
        }
        let describe = |difference: &Difference| {
            let Difference { path, ours, theirs } = difference;
            let [three, four] = if helm.other() > helm { [ours, theirs] } else { [theirs, ours] };
            let [three, four] = [three, four].map(|side| self.describe_side(side.as_ref()));
            let message = format!("`{path}` is {three} under {} but {four} under {}", HelmVersion::V3, HelmVersion::V4);
            let supplied = entry_at(user, &path.0);
            let severity = if supplied.is_some() { Severity::Warning } else { Severity::Info };
            let places = [&supplied, ours, theirs].into_iter().flatten().filter_map(|entry| self.at(entry.origin));
            let finding = Finding::new(FindingKind::HelmVersion, severity, message).about(path).at(places);
            let sides = [ours, theirs].into_iter().flatten().filter(|entry| entry.value.as_map().is_none());
            sides.fold(finding, |finding, entry| finding.quoting(keys(path), json!(entry.value)))
        };
        Some(differences.iter().map(describe).collect())
    }

    fn describe_side(&self, side: Option<&Entry>) -> String {
        match side.map(|entry| &entry.value) {
            None => "absent".into(),
            Some(Value::Nil) => "null".into(),
            Some(Value::Map(_)) => "a map".into(),
            Some(Value::List(_)) => "a list".into(),
            // The other Helm's value is in no trace, so it may be a secret that this render does not show.
            Some(Value::Str(_)) if !self.show_secrets => "text".into(),
            Some(value) => words::quote(&json!(value)),
        }
    }
}

fn compare(ours: &Map, theirs: &Map, path: &ValuePath, differences: &mut Vec<Difference>) {
    let our_entries = ours.entries();
    let their_entries = theirs.entries();
    for key in our_entries.keys().chain(their_entries.keys().filter(|key| !our_entries.contains_key(*key))) {
        let ours = our_entries.get(key);
        let theirs = their_entries.get(key);
        match (ours.map(|entry| &entry.value), theirs.map(|entry| &entry.value)) {
            (ours, theirs) if ours == theirs => {}
            (Some(Value::Map(ours)), Some(Value::Map(theirs))) => {
                compare(ours, theirs, &path.join([key.lossy()]), differences)
            }
            _ => differences.push(Difference {
                path: path.join([key.lossy()]),
                ours: ours.cloned(),
                theirs: theirs.cloned(),
            }),
        }
    }
}
