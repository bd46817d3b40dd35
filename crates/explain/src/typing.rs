//! Places where YAML reads something other than what was typed.

use bstr::ByteSlice;
use chartroom_chart::{Source, SourceKind, Step, ValuePath};
use chartroom_model::{Finding, FindingKind, Quote, Severity};
use chartroom_value::yaml::{self, Node, NodeKind, Pair, Scalar, ScalarStyle, Stream};
use chartroom_value::{Origin, Value, go};
use rustc_hash::FxHashMap;

use crate::Explainer;
use crate::paths::{entry_at, keys};

struct Reader<'a> {
    explainer: &'a Explainer<'a>,
    source: &'a Source,
    path: ValuePath,
    findings: Vec<Finding>,
}

impl Explainer<'_> {
    /// The `retyped-value` and `duplicate-key` findings of the user's files, and of the top chart's `values.yaml`.
    /// They are not masked.
    pub fn misreadings(&self) -> Vec<Finding> {
        let is_checked = |source: &&Source| match source.kind {
            SourceKind::Chart => source.name == "values.yaml",
            kind => kind == SourceKind::File,
        };
        let check = |source: &Source| {
            let mut reader = Reader { explainer: self, source, path: ValuePath::default(), findings: Vec::new() };
            yaml::outline(&source.text).unwrap_or_default().iter().for_each(|root| reader.node(root, Origin::NONE));
            reader.findings.extend(self.hidden_documents(source));
            reader.findings
        };
        self.render.sources.all().iter().filter(is_checked).flat_map(check).collect()
    }

    /// Helm finds the `---` of a values file only in UTF-8 and after a line feed, and otherwise reads one document.
    fn hidden_documents(&self, source: &Source) -> Option<Finding> {
        let stream = Stream::new(&source.text);
        if source.kind != SourceKind::File || stream.text() == &*source.text {
            return None;
        }
        let filled = |text| -> Option<usize> {
            Some(yaml::parse_values(text, Origin::NONE).ok()?.iter().filter(|map| !map.is_empty()).count())
        };
        if filled(&source.text)? >= filled(stream.text())? {
            return None;
        }
        let message = format!(
            "Helm ignores the later documents of {}, since it is UTF-16 or has bare carriage returns; save it as \
             UTF-8 with line feeds",
            source.name
        );
        Some(Finding::new(FindingKind::RetypedValue, Severity::Warning, message).at(self.at(source.base)))
    }
}

impl Reader<'_> {
    /// Checks `node`, which is under the key written at `key`.
    fn node(&mut self, node: &Node, key: Origin) {
        match &node.kind {
            NodeKind::Map { pairs, .. } => self.pairs(pairs),
            NodeKind::List { items, .. } => {
                for (index, item) in items.iter().enumerate() {
                    self.path.0.push(Step::Index(index));
                    self.node(item, key);
                    self.path.0.pop();
                }
            }
            NodeKind::Scalar(scalar) if self.is_bare(node, scalar) => self.scalar(scalar, node.range.start, key),
            NodeKind::Scalar(_) | NodeKind::Alias { .. } => {}
        }
    }

    /// A tag such as `!!float` says that the type is meant.
    fn is_bare(&self, node: &Node, scalar: &Scalar) -> bool {
        scalar.style == ScalarStyle::Plain && !self.source.text[node.range.clone()].contains_str("!!")
    }

    fn pairs(&mut self, pairs: &[Pair]) {
        let mut earlier = FxHashMap::default();
        for pair in pairs.iter().filter(|pair| !pair.is_merge()) {
            let (Some(name), offset) = (pair.name(), pair.key.range.start) else { continue };
            self.path.0.push(Step::from(&name));
            if let Some(first) = earlier.insert(name.clone(), offset) {
                let line = self.explainer.at_offset(self.source, first).line;
                let message = format!("`{}` is written twice, and all of the one at line {line} is lost", self.path);
                self.report(FindingKind::DuplicateKey, message, &[offset, first]);
            }
            if let NodeKind::Scalar(key) = &pair.key.kind
                && self.is_bare(&pair.key, key)
                && key.text != name
                && self.source.kind == SourceKind::File
            {
                let message = format!("the key `{}` is read as `{name}`; put it in quotes to keep it", key.text);
                self.report(FindingKind::RetypedValue, message, &[offset]);
            }
            self.node(&pair.value, self.source.base.at(offset));
            self.path.0.pop();
        }
    }

    fn scalar(&mut self, scalar: &Scalar, offset: usize, key: Origin) {
        let (typed, value) = (scalar.text.lossy(), scalar.value());
        let is_users = self.source.kind == SourceKind::File;
        let (reading, read) = match value {
            Value::Bool(flag) if is_users && !typed.eq_ignore_ascii_case(&flag.to_string()) => {
                (format!("is read as the boolean `{flag}`"), flag.to_string())
            }
            Value::Float(number) => {
                let (plain, printed) = (go::float::format(number, b'f', None, 64), go::display(&value));
                // A chart's own `1.0` or `0644` is taken as meant, but `1.10` is a version.
                let loses_zero = typed.split_once('.').is_some_and(|(_, it)| it.ends_with('0') && !it.starts_with('0'));
                let is_printed = || self.explainer.render.outputs.iter().any(|it| it.text.contains_str(&*printed));
                if typed != plain && (is_users || loses_zero) {
                    (format!("is read as the number `{plain}`"), plain.to_string())
                } else if is_users && printed != &*typed && is_printed() {
                    (format!("is read as a float, and renders as `{printed}`"), printed.to_string())
                } else {
                    return;
                }
            }
            _ => return,
        };
        let computed = self.explainer.render.computed_values.as_ref();
        if computed.and_then(|values| entry_at(values, &self.path.0)).is_some_and(|winner| winner.origin != key) {
            return;
        }
        let message = format!("`{}: {typed}` {reading}; put it in quotes to keep it as text", self.path);
        let keys: Vec<_> = keys(&self.path).cloned().collect();
        let quote = |text: String| Quote { keys: keys.clone(), value: typed.as_ref().into(), text };
        let quotes = vec![quote(typed.to_string()), quote(read)];
        self.report(FindingKind::RetypedValue, message, &[offset]).quotes = quotes;
    }

    fn report(&mut self, kind: FindingKind, message: String, offsets: &[usize]) -> &mut Finding {
        let severity = if self.source.kind == SourceKind::File { Severity::Warning } else { Severity::Info };
        let places = offsets.iter().map(|&offset| self.explainer.at_offset(self.source, offset));
        self.findings.push_mut(Finding::new(kind, severity, message).about(&self.path).at(places))
    }
}
