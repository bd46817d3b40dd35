//! Places where YAML reads something other than what was typed.

use std::cell::LazyCell;

use bstr::ByteSlice;
use chartroom_chart::{Change, Source, SourceKind, Step, ValuePath};
use chartroom_model::{Finding, FindingKind, Quote, Severity};
use chartroom_template::{Kind, Reach};
use chartroom_value::yaml::{self, Node, NodeKind, Pair, Scalar, ScalarStyle, Stream};
use chartroom_value::{Origin, Value, go};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Explainer;
use crate::paths::{entry_at, keys};
use crate::syntax::false_space;

/// The ends of the names of keys whose numbers are text, whatever their defaults are.
const VERSION_NAMES: [&str; 2] = ["tag", "version"];

const QUOTE_IT: &str = "put it in quotes to keep it as text";

/// A scalar that YAML reads as something other than its text.
struct Misreading {
    /// The rest of a sentence that starts with the key and the scalar.
    words: String,
    /// What it is read as.
    read: String,
    is_as_meant: bool,
}

/// What tells which type a value was meant to have.
struct Uses<'a> {
    defaults: FxHashMap<&'a ValuePath, &'a Value>,
    /// The values that the render only tests, and never writes out.
    only_tested: FxHashSet<Origin>,
}

struct Reader<'a> {
    explainer: &'a Explainer<'a>,
    source: &'a Source,
    uses: &'a dyn Fn() -> &'a Uses<'a>,
    path: ValuePath,
    findings: Vec<Finding>,
}

impl Explainer<'_> {
    /// The `retyped-value` and `duplicate-key` findings of the user's files, and of the top chart's `values.yaml`.
    /// They are not masked.
    pub fn misreadings(&self) -> Vec<Finding> {
        let is_checked = |source: &&Source| match source.kind {
            SourceKind::Chart => source.name == "values.yaml" && !yaml::is_unremarkable(&source.text, is_usual),
            kind => kind == SourceKind::File,
        };
        let uses = LazyCell::new(|| self.uses());
        let check = |source: &Source| {
            let mut reader =
                Reader { explainer: self, source, uses: &|| &*uses, path: ValuePath::default(), findings: Vec::new() };
            yaml::outline(&source.text).unwrap_or_default().iter().for_each(|root| reader.node(root, Origin::NONE));
            reader.findings.extend(self.hidden_documents(source));
            reader.findings
        };
        self.render.sources.all().iter().filter(is_checked).flat_map(check).collect()
    }

    fn uses(&self) -> Uses<'_> {
        let defaults = self.render.history.events.iter().filter_map(|event| match &event.change {
            Change::Beat(loser) if !self.is_users(loser.origin) => Some((&event.path, &loser.value)),
            _ => None,
        });
        let mut only_tested = FxHashSet::default();
        if let Some(trace) = &self.render.trace {
            let origin = |flow| if let Kind::Value { origin, .. } = trace.kind(flow) { Some(*origin) } else { None };
            only_tested.extend(trace.live().iter().filter_map(origin));
            let written = trace.sources(self.render.outputs.iter().map(|it| trace.output(&it.template)), Reach::Data);
            written.into_iter().filter_map(origin).for_each(|origin| _ = only_tested.remove(&origin));
        }
        Uses { defaults: defaults.collect(), only_tested }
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
            if let NodeKind::Scalar(key) = &pair.key.kind
                && self.is_bare(&pair.key, key)
                && let Some(space) = false_space(&key.text.lossy())
            {
                let message =
                    format!("the key `{}` has {space} in it, which YAML does not take for a space", self.path);
                self.report(FindingKind::RetypedValue, message, &[offset]);
            }
            self.node(&pair.value, self.source.base.at(offset));
            self.path.0.pop();
        }
    }

    fn scalar(&mut self, scalar: &Scalar, offset: usize, key: Origin) {
        let computed = self.explainer.render.computed_values.as_ref();
        let typed = scalar.text.lossy();
        let is_users = self.source.kind == SourceKind::File;
        let value = scalar.value();
        let wins = || computed.and_then(|it| entry_at(it, &self.path.0)).is_none_or(|winner| winner.origin == key);
        let misreading = match value {
            Value::Bool(flag) if is_users && !typed.eq_ignore_ascii_case(&flag.to_string()) => self.boolean(flag, key),
            Value::Float(number) if let Some(misreading) = self.number(&typed, number) => misreading,
            Value::Str(_) if let Some(slip) = pasted(&typed).filter(|_| wins()) => {
                let message = format!("`{}` {slip}", self.path);
                self.report(FindingKind::RetypedValue, message, &[offset]);
                return;
            }
            _ => return,
        };
        if !wins() {
            return;
        }
        let Misreading { words, read, is_as_meant } = misreading;
        let message = format!("`{}: {typed}` {words}", self.path);
        let keys: Vec<_> = keys(&self.path).cloned().collect();
        let quote = |text: String| Quote { keys: keys.clone(), value: typed.as_ref().into(), text };
        let finding = self.report(FindingKind::RetypedValue, message, &[offset]);
        finding.quotes = vec![quote(typed.to_string()), quote(read)];
        if is_as_meant {
            finding.severity = Severity::Info;
        }
    }

    fn default(&self) -> Option<&Value> {
        (self.uses)().defaults.get(&self.path).copied().filter(|default| !default.is_nil())
    }

    /// In quotes, `no` would be true.
    fn boolean(&self, flag: bool, key: Origin) -> Misreading {
        let is_switch = matches!(self.default(), Some(Value::Bool(_))) || (self.uses)().only_tested.contains(&key);
        let advice = match self.default() {
            _ if is_switch => format!("write `{flag}`, which every reader of YAML takes so"),
            Some(Value::Str(_)) => QUOTE_IT.into(),
            _ => format!("write `{flag}` if you mean that, or else {QUOTE_IT}"),
        };
        let words = format!("is read as the boolean `{flag}`; {advice}");
        Misreading { words, read: flag.to_string(), is_as_meant: is_switch }
    }

    fn number(&self, typed: &str, number: f64) -> Option<Misreading> {
        let plain = go::float::format(number, b'f', None, 64).to_string();
        let printed = go::display(&Value::Float(number)).to_string();
        let is_shown = |text: &str| self.explainer.render.outputs.iter().any(|it| it.text.contains_str(text));
        let as_number = |advice: &str| Misreading {
            words: format!("is read as the number `{plain}`; {advice}"),
            read: plain.clone(),
            is_as_meant: false,
        };
        if self.source.kind != SourceKind::File {
            return loses_zero(typed).then(|| as_number(QUOTE_IT));
        }
        if typed != plain {
            let name = keys(&self.path).last().map(|key| key.to_lowercase()).unwrap_or_default();
            let is_text = matches!(self.default(), Some(Value::Str(_)))
                || VERSION_NAMES.iter().any(|ending| name.ends_with(ending));
            let wants_number = matches!(self.default(), Some(Value::Float(_)));
            let is_octal = typed.parse::<f64>().is_ok_and(|decimal| decimal != number);
            // Kubernetes takes a file's mode as a number, which is written in octal on purpose.
            let is_file_mode = || {
                wants_number && name.ends_with("mode")
                    || ["defaultMode", " mode"].iter().any(|field| is_shown(&format!("{field}: {plain}")))
            };
            // JSON has quotes around all text, so a number in it is meant as one.
            let is_json =
                || self.source.text.trim_ascii_start().starts_with(b"{") && self.source.name.ends_with(".json");
            match is_octal {
                _ if is_text => return Some(as_number(QUOTE_IT)),
                true if is_file_mode() => {}
                true if wants_number => return Some(as_number("a leading zero makes it octal, so leave that out")),
                false if wants_number || is_json() => {}
                _ => return Some(as_number(QUOTE_IT)),
            }
        }
        (printed != plain && printed != typed && is_shown(&printed)).then(|| Misreading {
            words: format!("is read as a float, and renders as `{printed}`; {QUOTE_IT}"),
            read: printed,
            is_as_meant: false,
        })
    }

    fn report(&mut self, kind: FindingKind, message: String, offsets: &[usize]) -> &mut Finding {
        let severity = if self.source.kind == SourceKind::File { Severity::Warning } else { Severity::Info };
        let places = offsets.iter().map(|&offset| self.explainer.at_offset(self.source, offset));
        self.findings.push_mut(Finding::new(kind, severity, message).about(&self.path).at(places))
    }
}

/// A chart's own `1.0` or `0644` is taken as meant, but `1.10` is a version.
fn loses_zero(number: &str) -> bool {
    number.split_once('.').is_some_and(|(_, fraction)| fraction.ends_with('0') && !fraction.starts_with('0'))
}

/// Whether an unquoted scalar in a chart's own values surely gives no finding.
fn is_usual(scalar: &[u8]) -> bool {
    let is_version = |word: &str| {
        word.starts_with(|it: char| it.is_ascii_digit() || "+-.".contains(it))
            && word.matches('.').count() == 1
            && loses_zero(word)
    };
    scalar.is_ascii() && !(scalar.contains(&b'.') && scalar.to_str_lossy().split([' ', ':']).any(is_version))
}

/// What a web page or a word processor has done to the unquoted text `typed`, as the rest of a sentence.
fn pasted(typed: &str) -> Option<String> {
    if typed.is_ascii() {
        return None;
    }
    if typed.starts_with(['“', '‘', '„']) && typed.ends_with(['”', '’', '“']) {
        return Some("is in curly quotes, which YAML keeps as part of the text; type straight ones".into());
    }
    // Within a sentence such a space may be meant. At its ends, or after a key or a dash, it is not.
    let after_syntax = typed.split(':').skip(1).chain([typed, typed.trim_start_matches('-')]);
    let ends = after_syntax.filter_map(|part| part.chars().next()).chain(typed.chars().next_back());
    false_space(&ends.collect::<String>())
        .map(|space| format!("is read as one text with {space} in it, which YAML does not take for a space"))
}
