//! From a built value to the typed line. kustomize names only an object's file, so the texts are compared.

use std::collections::{BTreeMap, HashMap};

use super::inputs::{Inputs, Patch};
use crate::repository::node::{Kind, Node, Spot, Typing};
use crate::repository::tree::{base_name, join};

const ORIGIN: &str = "config.kubernetes.io/origin";

/// A patch in the shape of the objects that it changes.
struct Overlay {
    kind: String,
    /// Empty if any name may match.
    name: String,
    parts: Vec<Node>,
}

/// The texts that one build read.
pub(super) struct Typed<'a> {
    inputs: &'a Inputs,
    overlays: Vec<Overlay>,
    /// The objects of each file, by their kind and name.
    origins: HashMap<String, BTreeMap<(String, String), Vec<Node>>>,
}

impl<'a> Typed<'a> {
    pub fn new(inputs: &'a Inputs) -> Self {
        Self {
            inputs,
            overlays: inputs.patches.iter().flat_map(|it| overlays(inputs, it)).collect(),
            origins: HashMap::new(),
        }
    }

    /// Gives each value of `built` the spot of the last text that has it, or else that of the value around it.
    pub fn place(&mut self, built: &mut Node, fallback: &Spot) {
        let kind = built.key("kind").text().to_owned();
        let name = built.get("metadata.name").text().to_owned();
        if let Some(origin) = self.origin(built, &kind, &name) {
            take_spots(built, origin, false);
        }
        for (generator, folder) in self.inputs.generators.iter().filter(|_| kind == "ConfigMap") {
            if name.contains(generator.key("name").text()) {
                generated(self.inputs, generator, folder).for_each(|entry| take_spots(built, &entry, false));
            }
        }
        let fits = |it: &&Overlay| (it.kind.is_empty() || it.kind == kind) && name.contains(&it.name);
        self.overlays.iter().filter(fits).flat_map(|it| &it.parts).for_each(|part| take_spots(built, part, false));
        fill_spots(built, fallback);
    }

    fn origin(&mut self, built: &Node, kind: &str, name: &str) -> Option<&Node> {
        let note = built.get("metadata.annotations").key(ORIGIN).embedded(Typing::Kubernetes).ok()?.pop()?;
        let path = join(&self.inputs.folder, note.key("path").text())?;
        let file = self.inputs.originals.get(&path)?;
        let objects = self.origins.entry(path).or_insert_with(|| {
            let mut objects = BTreeMap::<_, Vec<_>>::new();
            for node in file.documents().unwrap_or_default() {
                let key = (node.key("kind").text().to_owned(), node.get("metadata.name").text().to_owned());
                objects.entry(key).or_default().push(node);
            }
            objects
        });
        // An overlay may have added to the name, or replaced it.
        let renamed = || {
            let of_kind = objects.iter().filter(|((its_kind, _), _)| its_kind == kind);
            of_kind.max_by_key(|((_, typed), _)| name.contains(typed).then_some(typed.len())).map(|(_, nodes)| nodes)
        };
        let named = objects.get(&(kind.into(), name.into())).or_else(renamed)?;
        let namespace = built.get("metadata.namespace").text();
        named.iter().find(|it| it.get("metadata.namespace").text() == namespace).or(named.first())
    }
}

fn overlays(inputs: &Inputs, patch: &Patch) -> Vec<Overlay> {
    let file = join(&patch.folder, patch.body.text()).and_then(|path| inputs.originals.get(&path));
    let documents = file.map_or_else(|| patch.body.embedded(Typing::Kubernetes), |file| file.documents());
    let overlay = |document: Node| {
        let (kind, name) = match patch.target.is_map() {
            true => (patch.target.key("kind"), patch.target.key("name")),
            false => (document.key("kind"), document.get("metadata.name")),
        };
        // A target may be a regular expression. Then the values alone decide, as they must be equal anyway.
        let literal =
            |it: &Node| if it.text().contains(['*', '|', '(', '[', '^', '$', '+']) { "" } else { it.text() }.to_owned();
        let operation = |step: &Node| {
            let keys = step.key("path").text().split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~"));
            step.key("value").clone().under(keys.collect::<Vec<_>>().iter().map(String::as_str))
        };
        Overlay {
            kind: literal(kind),
            name: literal(name),
            parts: if document.is_map() { vec![document] } else { document.items().iter().map(operation).collect() },
        }
    };
    documents.unwrap_or_default().into_iter().map(overlay).collect()
}

/// Each entry that a generator writes, in the shape of a ConfigMap.
fn generated<'a>(inputs: &'a Inputs, generator: &'a Node, folder: &'a str) -> impl Iterator<Item = Node> + 'a {
    let files = generator.key("files").items().iter().filter_map(move |item| {
        let (key, path) = item.text().split_once('=').unwrap_or((base_name(item.text()), item.text()));
        let file = inputs.originals.get(&join(folder, path)?)?;
        let text = String::from_utf8_lossy(&file.bytes).into_owned();
        Some((key, Node { spot: file.spot(0), kind: Kind::Text { text, is_block: true } }))
    });
    let literals = generator.key("literals").items().iter();
    let literals =
        literals.filter_map(|item| item.text().split_once('=').map(|(key, it)| (key, Node::of_text(it, &item.spot))));
    files.chain(literals).map(|(key, node)| node.under(["data", key].into_iter()))
}

/// Gives the values of `built` the spots of those at the same paths in `typed`. Unless `is_same_object`, a scalar
/// must be equal too.
pub(crate) fn take_spots(built: &mut Node, typed: &Node, is_same_object: bool) {
    let is_equal =
        built.text() == typed.text() || built.json_scalar().is_some_and(|it| Some(it) == typed.json_scalar());
    match (&mut built.kind, &typed.kind) {
        (Kind::Map(entries), Kind::Map(theirs)) => {
            for (key, typed) in theirs {
                entries.get_mut(key).into_iter().for_each(|built| take_spots(built, typed, is_same_object));
            }
        }
        (Kind::List(items), Kind::List(theirs)) => {
            items.iter_mut().zip(theirs).for_each(|(built, typed)| take_spots(built, typed, is_same_object));
        }
        (Kind::Map(_) | Kind::List(_), _) | (_, Kind::Map(_) | Kind::List(_)) if !is_same_object => return,
        (kind, theirs) => {
            if is_same_object || is_equal {
                if let (Kind::Text { is_block, .. }, Kind::Text { is_block: was_block, .. }) = (kind, theirs) {
                    *is_block = *was_block;
                }
                built.spot = typed.spot.clone();
            }
            return;
        }
    }
    if built.spot.file.is_none() {
        built.spot = typed.spot.clone();
    }
}

/// Gives each value that has no spot that of the value around it.
pub(crate) fn fill_spots(node: &mut Node, outer: &Spot) {
    if node.spot.file.is_none() {
        node.spot = outer.clone();
    }
    match &mut node.kind {
        Kind::List(items) => items.iter_mut().for_each(|item| fill_spots(item, &node.spot)),
        Kind::Map(entries) => entries.values_mut().for_each(|entry| fill_spots(entry, &node.spot)),
        _ => {}
    }
}
