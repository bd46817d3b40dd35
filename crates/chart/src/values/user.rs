//! What the user supplies: values files and `--set*` arguments.

use chartroom_model::Setting;
use chartroom_value::{HelmVersion, Map, Origin, Str, json, yaml};

use super::set;
use crate::{Error, ErrorKind, History, Result, SourceKind, Sources, Step, ValuePath};

/// One `-f` file.
#[derive(Clone, Debug)]
pub struct ValuesFile {
    /// What errors and explanations call it.
    pub name: String,
    /// The YAML.
    pub text: Str,
}

/// User-supplied values, as `helm get values` prints them, with where they came from.
#[derive(Clone, Debug, Default)]
pub struct UserValues {
    /// The merged values.
    pub values: Map,
    /// What their origins refer to.
    pub sources: Sources,
    /// What happened in merging. A render carries on from it, so it decides whether the render is recorded.
    pub history: History,
}

impl UserValues {
    /// No values yet, and every merge from here to the templates is recorded.
    pub fn recording() -> Self {
        Self { history: History::recording(), ..Self::default() }
    }

    /// Lays `files` and then `settings` over these values. As in Helm, settings apply by kind before position.
    /// `read_file` serves `--set-file`.
    pub fn merge(
        mut self,
        files: &[ValuesFile],
        settings: &[Setting],
        helm: HelmVersion,
        read_file: &mut dyn FnMut(&str) -> Result<Vec<u8>, String>,
    ) -> Result<Self> {
        // A clone of `self` shares the map.
        self.values = self.values.deep_copy();
        for ValuesFile { name, text } in files {
            let base = self.sources.add(SourceKind::File, name, text.clone());
            let layer = parse_documents(name, text, base, helm, &mut self.history)
                .map_err(|error| error.after(format!("failed to parse {name}: ")))?;
            overlay(&self.values, &layer, &mut ValuePath::default(), &mut self.history);
        }
        let mut settings: Vec<_> = settings.iter().collect();
        settings.sort_by_key(|setting| setting.kind);
        let mut padding_left = set::MAX_PADDING;
        for setting @ Setting { kind, text } in settings {
            let base = self.sources.add(SourceKind::Set(*kind), kind.flag(), text.as_str().into());
            if set::is_json_object(*kind, text.as_bytes()) && helm.accepts_json_object_setting() {
                let layer = json::parse(text.as_bytes()).map_err(|error| {
                    Error::syntax(ErrorKind::Values, kind.flag(), &error)
                        .after(format!("failed parsing --set-json data JSON: {text}: "))
                })?;
                set::attribute(&layer, base);
                let layer = layer.as_map().cloned().unwrap_or_default();
                overlay(&self.values, &layer, &mut ValuePath::default(), &mut self.history);
            } else {
                let surroundings =
                    set::Surroundings { helm, history: &mut self.history, read_file, padding_left: &mut padding_left };
                set::apply(setting, base, &self.values, surroundings)?;
            }
        }
        Ok(self)
    }
}

/// Reads a chart's `values.yaml`.
pub(crate) fn parse_file(name: &str, text: &[u8], base: Origin, helm: HelmVersion) -> Result<Map> {
    parse_documents(name, text, base, helm, &mut History::default())
}

fn parse_documents(name: &str, text: &[u8], base: Origin, helm: HelmVersion, history: &mut History) -> Result<Map> {
    let unreadable = |error| Error::syntax(ErrorKind::Values, name, &error);
    if !helm.merges_values_documents() {
        return yaml::parse_map(text, base).map_err(unreadable);
    }
    let mut documents = yaml::parse_values(text, base).map_err(unreadable)?.into_iter();
    let values = documents.next().unwrap_or_default();
    documents.for_each(|document| overlay(&values, &document, &mut ValuePath::default(), history));
    Ok(values)
}

/// Moves the entries of `layer` into `values`. Maps merge; anything else replaces, nulls included.
fn overlay(values: &Map, layer: &Map, path: &mut ValuePath, history: &mut History) {
    for (key, mut entry) in std::mem::take(&mut *layer.entries_mut()) {
        if let Some(weaker) = values.entry(&key) {
            path.0.push(Step::from(&key));
            if let Some((upper, lower)) = history.meet(path, &entry, &weaker) {
                overlay(lower, upper, path, history);
                entry.value = weaker.value;
            }
            path.0.pop();
        }
        values.insert_entry(key, entry);
    }
}
