//! The objects of one cluster that bear on its releases.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chartroom_model::Finding;

use crate::repository::node::Node;
use crate::repository::release::Caveats;
use crate::repository::scan::Scan;
use crate::repository::tree::{Glob, Tree, base_name, child, join, parent};

pub(super) const HELM_GROUP: &str = "helm.toolkit.fluxcd.io";
pub(super) const KUSTOMIZE_GROUP: &str = "kustomize.toolkit.fluxcd.io";
pub(super) const SOURCE_GROUP: &str = "source.toolkit.fluxcd.io";

pub(super) const KINDS: [&str; 9] = [
    "HelmRelease",
    "Kustomization",
    "HelmRepository",
    "OCIRepository",
    "GitRepository",
    "HelmChart",
    "ArtifactGenerator",
    "ConfigMap",
    "Secret",
];

#[derive(Clone, Default)]
pub(super) struct Object {
    pub node: Node,
    pub caveats: Caveats,
    /// Why its variables could not be filled in.
    pub error: Option<Box<Finding>>,
    /// Whether Flux leaves it in the cluster once it is gone from the repository.
    pub is_kept: bool,
    /// The file of the Kustomization that its cluster starts from.
    pub entry: String,
    /// The Kustomizations that lead to it.
    pub owners: Vec<String>,
}

impl Object {
    pub fn typed(node: &Node) -> Self {
        Self { node: node.clone(), entry: node.spot.path().into(), ..Self::default() }
    }

    pub fn name(&self) -> &str {
        self.node.get("metadata.name").text()
    }

    pub fn namespace(&self) -> &str {
        let is_root = self.node.is_a(KUSTOMIZE_GROUP, "Kustomization");
        self.node.get("metadata.namespace").text_or(if is_root { "flux-system" } else { "default" })
    }

    pub fn spec(&self) -> &Node {
        self.node.key("spec")
    }

    pub fn key(&self) -> Key {
        [self.node.key("kind").text(), self.name(), self.namespace()].map(String::from)
    }

    /// Whether a label or an annotation switches off one of Flux's features.
    pub fn disables(&self, feature: &str) -> bool {
        let key = format!("{KUSTOMIZE_GROUP}/{feature}");
        ["metadata.labels", "metadata.annotations"].iter().any(|it| self.node.get(it).key(&key).text() == "disabled")
    }

    /// The entries of a ConfigMap or a Secret, decoded.
    pub fn data(&self) -> BTreeMap<&str, Node> {
        let is_secret = self.node.key("kind").text() == "Secret";
        let decoded = |node: &Node| {
            let bytes = BASE64_STANDARD.decode(node.text().replace(['\n', '\r'], "")).ok().filter(|_| is_secret)?;
            Some(Node::of_text(String::from_utf8_lossy(&bytes), &node.spot))
        };
        let data = self.node.key("data").entries().map(|(key, it)| (&**key, decoded(it).unwrap_or_else(|| it.clone())));
        data.chain(self.node.key("stringData").entries().map(|(key, it)| (&**key, it.clone()))).collect()
    }
}

/// A kind, a name and a namespace.
pub(super) type Key = [String; 3];

#[derive(Default)]
pub(super) struct Objects {
    /// Those that a build gave.
    pub built: BTreeMap<Key, Object>,
    /// Those that an installer may have applied from the repository, by a kind and a name.
    pub typed: BTreeMap<[String; 2], Vec<Object>>,
}

impl Objects {
    pub fn add_typed(&mut self, node: &Node) {
        let object = Object::typed(node);
        self.typed.entry([node.key("kind").text(), object.name()].map(String::from)).or_default().push(object);
    }

    pub fn find(&self, kind: &str, name: &str, namespace: &str) -> Option<&Object> {
        self.built.get(&[kind, name, namespace].map(String::from)).or_else(|| {
            let named = self.typed.get(&[kind, name].map(String::from))?;
            let with = |namespace| named.iter().find(|it| it.node.get("metadata.namespace").text() == namespace);
            with(namespace).or_else(|| with(""))
        })
    }

    /// What a `sourceRef` or the like of `holder` names.
    pub fn referred(&self, reference: &Node, holder: &Object) -> Option<&Object> {
        let namespace = reference.key("namespace").text_or(holder.namespace());
        self.find(reference.key("kind").text(), reference.key("name").text(), namespace)
    }

    /// The ArtifactGenerator that makes an ExternalArtifact, and its entry for it.
    fn artifact(&self, name: &str) -> Option<(&Object, &Node)> {
        let all = self.built.values().chain(self.typed.values().flatten());
        let mut generators = all.filter(|object| object.node.key("kind").text() == "ArtifactGenerator");
        generators.find_map(|it| {
            Some((it, it.spec().key("artifacts").items().iter().find(|it| it.key("name").text() == name)?))
        })
    }

    /// The files that `artifact` copies, if they all come from one git repository.
    fn compose(&self, scan: &Scan, generator: &Object, artifact: &Node) -> Result<Arc<Tree>, String> {
        let steps = artifact.key("copy").items();
        let unfollowed = || {
            format!("`ExternalArtifact/{}` is more than a copy from one git repository", artifact.key("name").text())
        };
        let prefix = |source: &Node| format!("@{}/", source.key("alias").text());
        let is_only = |source: &&Node| steps.iter().all(|step| step.key("from").text().starts_with(&prefix(source)));
        let source = generator.spec().key("sources").items().iter().find(is_only);
        let source = source.filter(|source| source.key("kind").text() == "GitRepository").ok_or_else(unfollowed)?;
        let tree = self.checkout(scan, source, generator)?;
        let mut copies = Vec::new();
        for step in steps {
            let from = &step.key("from").text()[prefix(source).len()..];
            let to = step.key("to").text().trim_start_matches("@artifact").trim_start_matches('/');
            let target = join("", to)
                .filter(|_| step.key("strategy").text_or("Overwrite") == "Overwrite")
                .ok_or_else(unfollowed)?;
            // A pattern copies what it finds, and a plain path the file or the folder itself.
            let (paths, start) = match from.find(['*', '?', '[']) {
                Some(wild) => (tree.matching(from, false), parent(&from[..wild])),
                None if tree.is_file(from) => (tree.matching(from, false), parent(from)),
                None => (tree.under(from.trim_end_matches('/')).collect(), parent(from.trim_end_matches('/'))),
            };
            let excluded: Vec<_> = step.key("exclude").items().iter().map(|it| Glob::new(it.text(), false)).collect();
            for path in paths
                .into_iter()
                .filter(|path| !excluded.iter().any(|it| it.matches(path) || it.matches(base_name(path))))
            {
                let is_renamed = path == from && !to.is_empty() && !to.ends_with('/');
                copies.push((
                    if is_renamed {
                        target.clone()
                    } else {
                        child(&target, path[start.len()..].trim_start_matches('/'))
                    },
                    path,
                ));
            }
        }
        Ok(tree.rearranged(copies))
    }

    /// The files of the source that `reference` names, or why they cannot be read.
    pub fn checkout(&self, scan: &Scan, reference: &Node, holder: &Object) -> Result<Arc<Tree>, String> {
        let name = reference.key("name").text();
        match (reference.key("kind").text(), self.referred(reference, holder)) {
            // An installer creates the source that holds the cluster's own files.
            ("GitRepository", None) => Ok(scan.tree.clone()),
            ("GitRepository", Some(source)) => {
                let pins = ["commit", "name", "semver", "tag"].map(|key| source.spec().key("ref").key(key).text());
                let revision = pins.into_iter().find(|pin| !pin.is_empty()).unwrap_or_default();
                scan.shared.checkout(scan.tree, source.spec().key("url").text(), revision)
            }
            ("ExternalArtifact", _) if let Some(found) = self.artifact(name) => self.compose(scan, found.0, found.1),
            (kind, _) => Err(format!("`{kind}/{name}` is not a git repository")),
        }
    }
}
