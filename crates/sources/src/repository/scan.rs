//! Finds the files that may declare releases.

use std::sync::Arc;

use chartroom_model::Finding;

use super::node::{File, Node, Spot};
use super::outside::CachedOutside;
use super::parallel::{self, Memo};
use super::tree::{Tree, ancestors, base_name, is_yaml, parent};
use crate::place::Result;

/// A YAML file without any of these words is never parsed.
const TELLING_WORDS: [&str; 7] =
    ["fluxcd.io/", "argoproj.io/", "ConfigMap", "Secret", "releases", "helmfiles", "skaffold/"];

/// The documents of each file, by its path and its bytes, so that a file that both sides have is parsed once.
pub(crate) type Parses = Memo<(String, Vec<u8>), Result<Arc<Vec<Node>>>>;

/// One side of a review.
pub(crate) struct Scan<'a> {
    pub tree: &'a Arc<Tree>,
    pub shared: &'a CachedOutside,
    /// The YAML files and helmfile templates outside charts' templates.
    pub files: Vec<Arc<File>>,
    parsed: Vec<Arc<Vec<Node>>>,
    /// The files that are not valid YAML, and why.
    pub broken: Vec<(Arc<File>, Finding)>,
}

impl<'a> Scan<'a> {
    pub fn new(tree: &'a Arc<Tree>, shared: &'a CachedOutside, parses: &Parses) -> Self {
        let is_in_chart = |path: &str| {
            ancestors(path).any(|it| matches!(base_name(it), "templates" | "crds") && tree.is_chart(parent(it)))
        };
        let is_wanted = |path: &&str| (is_yaml(path) || path.ends_with(".gotmpl")) && !is_in_chart(path);
        let paths: Vec<_> = tree.regular_files().filter(is_wanted).collect();
        let read = parallel::map(shared.threads, &paths, |path| {
            let file = tree.file(path, &Spot::default()).ok()?;
            let is_telling = is_yaml(path) && TELLING_WORDS.iter().any(|word| file.mentions(word));
            let parse = || parses.get((file.path.clone(), file.bytes.clone()), || file.documents().map(Arc::new));
            Some((is_telling.then(parse), file))
        });
        let mut scan = Self { tree, shared, files: Vec::new(), parsed: Vec::new(), broken: Vec::new() };
        for (documents, file) in read.into_iter().flatten() {
            match documents {
                Some(Ok(documents)) => scan.parsed.push(documents),
                Some(Err(finding)) => scan.broken.push((file.clone(), *finding)),
                None => {}
            }
            scan.files.push(file);
        }
        scan
    }

    pub fn documents(&self) -> impl Iterator<Item = &Node> {
        self.parsed.iter().flat_map(|documents| documents.iter())
    }
}

/// Whether a file that does not parse was meant to declare something. A template for some other program is not.
pub(crate) fn is_meant_to_declare(file: &File) -> bool {
    let is_application = file.mentions("argoproj.io/") && file.mentions("kind: Application");
    (file.mentions("toolkit.fluxcd.io/") || is_application) && !file.mentions("{{") && !file.mentions("{%")
}
