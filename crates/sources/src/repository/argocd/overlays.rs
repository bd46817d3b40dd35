//! The Applications and ApplicationSets that come out of kustomize.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::GROUP;
use crate::place::Result;
use crate::repository::kustomize::{self, FILE_NAMES, Inputs};
use crate::repository::node::{File, Node, Spot};
use crate::repository::parallel;
use crate::repository::release::Obstacle;
use crate::repository::scan::Scan;
use crate::repository::tree::{base_name, join, parent};

const KINDS: [&str; 2] = ["Application", "ApplicationSet"];

/// The settings of an Application's `kustomize` that Flux's Kustomizations have too, under the same names.
const EDITS: [&str; 4] = ["namePrefix", "nameSuffix", "patches", "components"];

/// The Applications of one build.
pub(super) struct Overlay {
    pub folder: String,
    /// The file that the build starts from.
    pub entry: String,
    pub objects: Vec<Node>,
    /// Why they may not be what kustomize gives.
    pub doubt: Option<String>,
}

#[derive(Default)]
pub(super) struct Overlays {
    pub built: Vec<Overlay>,
    pub obstacles: Vec<Obstacle>,
    /// The files whose Applications count only as they are built.
    replaced: BTreeSet<String>,
}

/// A build that Argo CD or a person would run.
struct Root {
    spot: Spot,
    inputs: Inputs,
    gathered: Result<()>,
}

impl Root {
    /// With nothing but lists of files, the Applications are as they are typed.
    fn needs_building(&self) -> bool {
        self.inputs.is_overlay && self.inputs.resources.iter().any(|(file, _)| mentions_application(file))
    }

    /// Whether it needs what a review does without, such as a remote base, and none of its patches names an
    /// Application. That is how Argo CD itself is often installed, beside its first Application.
    fn is_bootstrap(&self) -> bool {
        let Inputs { originals, resources, remote, .. } = &self.inputs;
        let is_resource = |file: &&Arc<File>| resources.iter().any(|(resource, _)| Arc::ptr_eq(resource, file));
        let mut settings = originals.values().filter(|file| !is_resource(file));
        let is_incomplete = !remote.is_empty() || settings.clone().any(|file| file.mentions("helmCharts:"));
        is_incomplete && !settings.any(|file| file.mentions("kind: Application"))
    }
}

fn mentions_application(file: &File) -> bool {
    file.mentions("argoproj.io/") && file.mentions("Application")
}

fn is_application(node: &Node) -> bool {
    KINDS.iter().any(|kind| node.is_a(GROUP, kind))
}

impl Overlays {
    pub fn find(scan: &Scan) -> Self {
        let mut overlays = Self::default();
        if !scan.documents().any(is_application) {
            return overlays;
        }
        let (roots, lists): (Vec<_>, Vec<_>) =
            roots(scan).into_iter().partition(|root| root.needs_building() && !root.is_bootstrap());
        let outputs = parallel::map(scan.shared.threads, &roots, |Root { spot, inputs, gathered }| {
            gathered.clone().and_then(|()| kustomize::build(scan.shared, inputs, &KINDS, spot))
        });
        for (Root { spot, inputs, .. }, output) in roots.iter().zip(outputs) {
            let entry = spot.path();
            let (warning, doubt) = kustomize::unbuilt(scan.shared, inputs, spot).unzip();
            overlays.obstacles.extend(warning.map(|finding| Obstacle::at(entry, finding)));
            overlays.replaced.extend(inputs.originals.values().map(|file| file.path.clone()));
            match output {
                Ok(output) => overlays.built.push(Overlay {
                    folder: if inputs.folder.is_empty() { "." } else { &inputs.folder }.into(),
                    entry: entry.into(),
                    objects: output.into_iter().map(|built| built.node).filter(is_application).collect(),
                    doubt,
                }),
                Err(finding) => overlays.obstacles.push(Obstacle::new(*finding, entry, &inputs.caveats())),
            }
        }
        // One environment may take a base as it is, while another patches it.
        for (file, _) in lists.iter().flat_map(|root| &root.inputs.resources) {
            overlays.replaced.remove(&file.path);
        }
        overlays
    }

    pub fn replaces(&self, typed: &Node) -> bool {
        self.replaced.contains(typed.spot.path())
    }
}

/// The kustomizations that an Application names, and those that no other kustomization takes in.
fn roots(scan: &Scan) -> Vec<Root> {
    let files = scan.tree.regular_files().filter(|path| FILE_NAMES.contains(&base_name(path)));
    let files = files.filter_map(|path| Some((parent(path), scan.tree.file(path, &Spot::default()).ok()?)));
    let files: BTreeMap<_, _> = files.filter(|(_, file)| !file.mentions("kind: Component")).collect();
    let gather = |folder: &str, edits: &Node, spot: Spot| {
        let (inputs, gathered) = Inputs::gather(scan.tree, folder, edits);
        Root { spot, inputs, gathered }
    };
    let folders: Vec<_> = files.iter().collect();
    let mut roots =
        parallel::map(scan.shared.threads, &folders, |(folder, file)| gather(folder, &Node::default(), file.spot(1)));
    let bases = roots.iter().flat_map(|it| it.inputs.visited.iter().filter(|folder| **folder != it.inputs.folder));
    let mut unused: BTreeSet<_> = bases.cloned().collect();
    let patched = roots.iter().filter(|root| root.needs_building()).flat_map(|root| root.inputs.originals.keys());
    let patched: BTreeSet<_> = patched.cloned().collect();

    let mut named = BTreeSet::new();
    let mut edited = Vec::new();
    for application in scan.documents().filter(|node| node.is_a(GROUP, "Application")) {
        for source in application.get("spec.sources").items().iter().chain([application.get("spec.source")]) {
            let address = source.key("repoURL").text();
            let is_here = scan.shared.checkout(scan.tree, address, "").is_ok() && !source.key("path").is_null();
            let folder = join("", source.key("path").text()).filter(|it| is_here && files.contains_key(&**it));
            let Some(folder) = folder else { continue };
            let mut edits = Node::default();
            for key in EDITS.into_iter().filter(|key| !source.key("kustomize").key(key).is_null()) {
                *edits.entry(key) = source.key("kustomize").key(key).clone();
            }
            if edits.is_map() {
                edited.push(gather(&folder, &edits, application.spot.clone()));
                unused.insert(folder);
            } else if !patched.contains(application.spot.path()) {
                // An overlay may well change the path of an Application that it builds.
                named.insert(folder);
            }
        }
    }
    roots.retain(|root| named.contains(&root.inputs.folder) || !unused.contains(&root.inputs.folder));
    roots.extend(edited);
    roots
}
