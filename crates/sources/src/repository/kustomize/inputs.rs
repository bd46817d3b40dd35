//! Gathers the files of one build. kustomize gets these alone, and no path or address that leads anywhere else.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::place::Result;
use crate::repository::node::{File, Kind, Node, Spot, Typing};
use crate::repository::outside::BuildFiles;
use crate::repository::release::Caveats;
use crate::repository::tree::{Tree, ancestors, child, is_within, is_yaml, joined};

/// The fields of a kustomization that leave the specs and the names of its resources as they are.
const PLAIN_FIELDS: [&str; 11] = [
    "apiversion",
    "bases",
    "buildmetadata",
    "commonannotations",
    "commonlabels",
    "kind",
    "labels",
    "metadata",
    "namespace",
    "resources",
    "sortoptions",
];
pub(crate) const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// The longest chain of overlays. Each link uses the call stack.
const MAX_DEPTH: usize = 64;

/// A patch, and the objects that it is for.
pub(super) struct Patch {
    pub target: Node,
    /// A text, or the name of a file in `folder`.
    pub body: Node,
    pub folder: String,
}

/// What one build reads.
#[derive(Default)]
pub(crate) struct Inputs {
    pub folder: String,
    pub files: BuildFiles,
    /// The same files as the repository has them.
    pub originals: BTreeMap<String, Arc<File>>,
    /// The resources that lie in other repositories, and are left out.
    pub remote: Vec<Spot>,
    /// In the order in which they apply.
    pub(super) patches: Vec<Patch>,
    /// Each entry of a `configMapGenerator`, with its folder.
    pub(super) generators: Vec<(Node, String)>,
    /// The files of objects, each with the namespace that the build gives them, if any.
    pub resources: Vec<(Arc<File>, String)>,
    /// Whether the build does more than gather those.
    pub is_overlay: bool,
    /// The folders whose kustomizations it reads.
    pub visited: BTreeSet<String>,
    /// That of the outermost kustomization that is being read and has one.
    namespace: String,
    has_resources: bool,
}

impl Inputs {
    /// The build of `folder`, as the `spec` of a Flux Kustomization edits it. After a failure, it has what was found.
    pub fn gather(tree: &Tree, folder: &str, spec: &Node) -> (Self, Result<()>) {
        let mut inputs = Self { folder: folder.into(), ..Self::default() };
        let outcome = inputs.read(tree, folder, &spec.key("path").spot).and_then(|found| {
            let (name, mut root) = match found {
                Some(found) => found,
                None => (FILE_NAMES[0], generated(tree, folder, spec)?),
            };
            edit_as_flux(&mut root, spec);
            inputs.add(tree, folder, name, root, 0)
        });
        (inputs, outcome)
    }

    /// What the build has to do without.
    pub fn caveats(&self) -> Caveats {
        let mut caveats = Caveats::default();
        for spot in &self.remote {
            caveats.assume(format!("The remote resource at `{}:{}` is left out.", spot.path(), spot.line));
        }
        caveats
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.has_resources
    }

    fn read(&mut self, tree: &Tree, folder: &str, spot: &Spot) -> Result<Option<(&'static str, Node)>> {
        let Some(name) = kustomization_in(tree, folder) else { return Ok(None) };
        let file = tree.file(&child(folder, name), spot)?;
        self.originals.insert(child(folder, name), file.clone());
        Ok(Some((name, file.documents()?.into_iter().next().unwrap_or_default())))
    }

    /// kustomize gets the kustomization as it was read here, so that it cannot read it otherwise.
    fn add(&mut self, tree: &Tree, folder: &str, name: &str, mut root: Node, depth: usize) -> Result<()> {
        self.visited.insert(folder.into());
        let changes =
            |(key, it): (&String, &Node)| !PLAIN_FIELDS.contains(&&*folded(key)) && !it.one_or_many().is_empty();
        self.is_overlay |= root.entries().any(changes);
        let outer = self.namespace.clone();
        if outer.is_empty() {
            self.namespace = root.key("namespace").text().into();
        }
        for key in root.entries().map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            if matches!(&*folded(&key), "resources" | "bases" | "components")
                && let Kind::List(items) = &mut root.entry(&key).kind
            {
                self.remote.extend(items.extract_if(.., |item| is_remote(item.text())).map(|item| item.spot));
                items.iter().try_for_each(|item| self.resource(tree, folder, item, depth))?;
            }
        }
        self.namespace = outer;
        self.references(tree, folder, &root, depth)?;
        for key in ["patchesStrategicMerge", "patches", "patchesJson6902"] {
            for item in root.key(key).items() {
                let body = [item.key("patch"), item.key("path"), item].into_iter().find(|it| !it.text().is_empty());
                let patch = |body: &Node| Patch {
                    target: item.key("target").clone(),
                    body: body.clone(),
                    folder: folder.into(),
                };
                self.patches.extend(body.map(patch));
            }
        }
        self.generators.extend(root.key("configMapGenerator").items().iter().map(|it| (it.clone(), folder.into())));
        self.has_resources |=
            ["configMapGenerator", "secretGenerator", "generators"].iter().any(|it| !root.key(it).is_null());
        // kustomize refuses a file that is empty, as this one may be without its remote resources.
        if root.entries().all(|(key, it)| matches!(&**key, "apiVersion" | "kind") || it.one_or_many().is_empty()) {
            *root.entry("buildMetadata") = Node::of_json(&json!(["originAnnotations"]), &Spot::default());
        }
        self.files.insert(child(folder, name), root.json().to_string().into());
        Ok(())
    }

    fn resource(&mut self, tree: &Tree, folder: &str, item: &Node, depth: usize) -> Result<()> {
        let path = joined(folder, item.text(), &item.spot)?;
        if !tree.is_folder(&path) {
            self.has_resources = true;
            let file = self.file(tree, &path, &item.spot)?;
            self.resources.push((file, self.namespace.clone()));
            return Ok(());
        }
        if depth > MAX_DEPTH {
            return Err(item.spot.error(format!("overlays are nested more than {MAX_DEPTH} deep")));
        }
        if self.visited.contains(&path) {
            self.is_overlay = true;
            return Ok(());
        }
        let missing = || item.spot.error(format!("`{path}` has no kustomization.yaml"));
        let (name, root) = self.read(tree, &path, &item.spot)?.ok_or_else(missing)?;
        self.add(tree, &path, name, root, depth + 1)
    }

    fn file(&mut self, tree: &Tree, path: &str, spot: &Spot) -> Result<Arc<File>> {
        let file = tree.file(path, spot)?;
        // A kustomization file gets in only through `add`, which checks what it names.
        if !FILE_NAMES.iter().any(|name| path == *name || path.ends_with(&format!("/{name}"))) {
            self.files.entry(path.into()).or_insert_with(|| file.bytes.clone());
        }
        self.originals.insert(path.into(), file.clone());
        Ok(file)
    }

    /// Adds the files that a kustomization or the settings of a built-in plugin name.
    fn references(&mut self, tree: &Tree, folder: &str, settings: &Node, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(settings.spot.error(format!("overlays are nested more than {MAX_DEPTH} deep")));
        }
        for (key, value) in settings.entries() {
            let key = folded(key);
            for item in value.one_or_many() {
                match &*key {
                    "patches" | "patchesjson6902" | "replacements" | "openapi" | "configmapgenerator"
                    | "secretgenerator" | "items"
                        if item.is_map() =>
                    {
                        self.references(tree, folder, item, depth + 1)?;
                    }
                    "transformers" | "generators" | "validators" => {
                        let plugins = match self.named(tree, folder, item.text(), &item.spot)? {
                            Some(file) => file.documents()?,
                            None => item.embedded(Typing::Kubernetes)?,
                        };
                        plugins.iter().try_for_each(|plugin| self.references(tree, folder, plugin, depth + 1))?;
                    }
                    "files" => {
                        let path = item.text().split_once('=').map_or(item.text(), |(_, path)| path);
                        self.named(tree, folder, path, &item.spot)?;
                    }
                    "crds"
                    | "configurations"
                    | "patchesstrategicmerge"
                    | "patches"
                    | "paths"
                    | "path"
                    | "envs"
                    | "env"
                    | "targetfilepath" => _ = self.named(tree, folder, item.text(), &item.spot)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// The file that `text` names, unless it is a document itself.
    fn named(&mut self, tree: &Tree, folder: &str, text: &str, spot: &Spot) -> Result<Option<Arc<File>>> {
        let path = joined(folder, text, spot)?;
        if is_remote(text.lines().next().unwrap_or_default()) && !text.starts_with(['{', '#']) {
            return Err(spot.error("a review does not download the files that a kustomization names"));
        }
        if text.is_empty() || text.contains('\n') || text.starts_with('{') {
            return Ok(None);
        }
        self.file(tree, &path, spot).map(Some)
    }
}

/// Go matches a key to a field whatever its case.
fn folded(key: &str) -> String {
    key.to_uppercase().to_lowercase()
}

fn is_remote(resource: &str) -> bool {
    let resource = resource.to_lowercase();
    resource.contains("://")
        || resource.split('/').next().is_some_and(|first| first.contains('@'))
        || ["github.com", "git::"].iter().any(|start| resource.starts_with(start))
}

fn kustomization_in(tree: &Tree, folder: &str) -> Option<&'static str> {
    FILE_NAMES.into_iter().find(|name| tree.is_file(&child(folder, name)))
}

/// The kustomization that Flux writes for a folder that has none.
fn generated(tree: &Tree, folder: &str, spec: &Node) -> Result<Node> {
    let spot = if spec.key("path").is_null() { &spec.spot } else { &spec.key("path").spot };
    if !tree.is_folder(folder) {
        return Err(spot.error(format!("the repository has no folder `{folder}`")));
    }
    let mut resources = BTreeSet::new();
    for path in tree.under(folder) {
        let between = || ancestors(path).take_while(|it| *it != folder && is_within(it, folder));
        let relative = |path: &str| path[folder.len()..].trim_start_matches('/').to_owned();
        // Flux leaves the files of CI systems and of SOPS out of a source, and a chart cannot be part of a build.
        if relative(path).split('/').any(|name| name.starts_with('.')) || between().any(|it| tree.is_chart(it)) {
            continue;
        }
        match between().filter(|it| kustomization_in(tree, it).is_some()).last() {
            Some(overlay) => _ = resources.insert(relative(overlay)),
            None if is_yaml(path) && tree.file(path, spot)?.mentions("apiVersion") => {
                _ = resources.insert(relative(path))
            }
            None => {}
        }
    }
    Ok(Node::of_json(&json!({"resources": resources}), spot))
}

/// Flux's patches are always text, so one cannot name a file.
pub(super) fn inline_patch(patch: &Json) -> Json {
    json!({"patch": patch["patch"], "target": patch["target"]})
}

fn edit_as_flux(root: &mut Node, spec: &Node) {
    for (own, theirs) in [("targetNamespace", "namespace"), ("namePrefix", "namePrefix"), ("nameSuffix", "nameSuffix")]
    {
        if !spec.key(own).text().is_empty() {
            *root.entry(theirs) = spec.key(own).clone();
        }
    }
    for key in ["patches", "components"].into_iter().filter(|key| !spec.key(key).items().is_empty()) {
        root.entry(key).merge(spec.key(key), true);
    }
    let added = spec.key("images").items();
    if !added.is_empty() {
        let is_kept = |own: &&Node| !added.iter().any(|it| it.key("name").text() == own.key("name").text());
        let images = root.key("images").items().iter().filter(is_kept).chain(added).cloned().collect();
        root.entry("images").kind = Kind::List(images);
    }
    *root.entry("buildMetadata") = Node::of_json(&json!(["originAnnotations"]), &Spot::default());
}
