//! Which values end up in the data of a Secret.

use std::ops::Range;

use chartroom_chart::{Document, ValuePath};
use chartroom_template::{Kind, Reach};
use chartroom_value::Origin;
use chartroom_value::yaml::{self, Node, NodeKind};
use rustc_hash::FxHashSet;

use crate::paths::{entry_at, keys, path_of};
use crate::{Explainer, lines};

/// The values that flow into Secret data.
#[derive(Clone, Debug, Default)]
pub struct Secrets {
    /// Their paths, each down to its first list. None is a map.
    pub paths: FxHashSet<ValuePath>,
    /// Where they were written, which also finds the copies of a global.
    pub origins: FxHashSet<Origin>,
}

/// Whether a key or a line has a word that suggests a credential. This stands in when there is no trace to follow.
pub fn looks_secret(text: &str) -> bool {
    let text = text.to_lowercase();
    ["pass", "secret", "token", "key", "credential", "auth"].iter().any(|word| text.contains(word))
}

impl Explainer<'_> {
    /// The values that flow into the data of a Secret in this render.
    pub fn secrets(&self) -> &Secrets {
        self.secrets.get_or_init(|| self.find_secrets().unwrap_or_default())
    }

    fn find_secrets(&self) -> Option<Secrets> {
        let (trace, computed) = (self.render.trace.as_ref()?, self.render.computed_values.as_ref()?);
        let (mut histories, mut roots) = (lines::Histories::new(self.render, trace), Vec::new());
        for document in self.documents() {
            for bytes in secret_data(document) {
                let line_of = |offset| memchr::memchr_iter(b'\n', &document.text()[..offset]).count();
                let (first, last) = (line_of(bytes.start), line_of(bytes.end.saturating_sub(1).max(bytes.start)));
                let lines = histories.of(document).iter().take(last + 1).skip(first);
                roots.extend(lines.flat_map(|line| line.flows.iter().copied()));
            }
        }
        let mut secrets = Secrets::default();
        for flow in trace.sources(roots, Reach::Data) {
            if let Kind::Value { present: true, .. } = trace.kind(flow) {
                let path = ValuePath::default().join(keys(&path_of(trace, flow)).cloned());
                if let Some(entry) = entry_at(computed, &path.0).filter(|entry| entry.value.as_map().is_none()) {
                    secrets.origins.insert(entry.origin);
                    secrets.paths.insert(path);
                }
            }
        }
        secrets.origins.remove(&Origin::NONE);
        Some(secrets)
    }

    /// Whether a finding must not quote the value at `path`, which was written at `origin`.
    pub(crate) fn hides(&self, path: &ValuePath, origin: Origin) -> bool {
        let named_so = || keys(path).last().is_some_and(|key| looks_secret(key));
        !self.show_secrets && (self.secrets().origins.contains(&origin) || self.render.manifest.is_err() && named_so())
    }
}

/// The bytes of `document` that hold Secret data.
fn secret_data(document: &Document) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    if document.head.kind == "Secret" || document.head.kind.ends_with("List") {
        let in_secret_list = document.head.kind == "SecretList";
        for root in yaml::outline(document.text()).unwrap_or_default() {
            collect_data(&root, false, in_secret_list, &mut ranges);
        }
    }
    ranges
}

fn collect_data(object: &Node, is_secret: bool, holds_secrets: bool, ranges: &mut Vec<Range<usize>>) {
    let NodeKind::Map { pairs, .. } = &object.kind else { return };
    let field = |name: &'static str| pairs.iter().filter(move |pair| pair.name().is_some_and(|key| key == name));
    let says_secret = |node: &Node| matches!(&node.kind, NodeKind::Scalar(kind) if kind.text == "Secret");
    if is_secret || field("kind").any(|pair| says_secret(&pair.value)) {
        ranges.extend(field("data").chain(field("stringData")).map(|pair| pair.value.followed().range.clone()));
    }
    for pair in field("items") {
        if let NodeKind::List { items, .. } = &pair.value.kind {
            items.iter().for_each(|item| collect_data(item, holds_secrets, false, ranges));
        }
    }
}
