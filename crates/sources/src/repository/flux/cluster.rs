//! Follows Flux Kustomizations from those that a cluster starts with to every object that they build.

use std::collections::{BTreeMap, BTreeSet};

use chartroom_model::Severity;

use super::objects::{KINDS, KUSTOMIZE_GROUP, Object, Objects, SOURCE_GROUP};
use super::variables::substitute;
use crate::place::Result;
use crate::repository::kustomize::{self, Built, Inputs, fill_spots, take_spots};
use crate::repository::node::{Node, Spot, Typing};
use crate::repository::parallel;
use crate::repository::release::{Caveats, Obstacle, UNKNOWN, Unread, is_encrypted};
use crate::repository::scan::Scan;
use crate::repository::tree::{is_within, joined};

/// More Kustomizations than this can only come from one that renames itself each time that it builds itself.
const MAX_KUSTOMIZATIONS: usize = 20_000;
const MAX_GENERATIONS: usize = 64;

#[derive(Default)]
pub(super) struct Cluster {
    pub objects: Objects,
    pub obstacles: Vec<Obstacle>,
    /// The folders that were built, and the files that those builds read.
    pub folders: BTreeSet<String>,
    pub files: BTreeSet<String>,
}

/// A Kustomization whose variables are still to be filled in.
struct Pending {
    owner: Object,
    output: Vec<Built>,
    /// Why that may not be what kustomize gives.
    doubt: Option<String>,
}

impl Cluster {
    pub fn build(scan: &Scan, folder: &str, roots: &[&Node]) -> Self {
        let mut cluster = Self::default();
        // What is in the cluster's own folder comes first, since each cluster may have a source of the same name.
        let relevant = || scan.documents().filter(|node| KINDS.contains(&node.key("kind").text()));
        let own = relevant().filter(|node| is_within(node.spot.path(), folder));
        let sources = relevant().filter(|node| node.key("apiVersion").text().starts_with(SOURCE_GROUP));
        own.chain(sources).for_each(|node| cluster.objects.add_typed(node));
        let mut fresh: Vec<_> = roots.iter().map(|node| Object::typed(node)).collect();
        let mut seen: BTreeMap<_, _> = fresh.iter().map(|it| (it.key(), it.spec().json())).collect();
        let mut pending = Vec::new();
        for generation in 0.. {
            if let Some(owner) =
                fresh.first().filter(|_| generation > MAX_GENERATIONS || seen.len() > MAX_KUSTOMIZATIONS)
            {
                let finding = *owner.node.spot.error("the Kustomizations here build one another without end");
                cluster.obstacles.push(Obstacle::at(&owner.entry, finding));
                break;
            }
            pending.extend(cluster.run(scan, std::mem::take(&mut fresh)));
            if pending.is_empty() {
                break;
            }
            for Pending { owner, output, doubt } in cluster.take_ready(&mut pending) {
                for mut object in cluster.finish(&owner, output) {
                    doubt.iter().for_each(|why| object.caveats.assume(why.clone()));
                    // One that builds itself runs again only if that changed it.
                    if object.node.is_a(KUSTOMIZE_GROUP, "Kustomization") {
                        let spec = object.spec().json();
                        if seen.insert(object.key(), spec.clone()) != Some(spec) {
                            fresh.push(object.clone());
                        }
                    }
                    cluster.objects.built.insert(object.key(), object);
                }
            }
        }
        cluster
    }

    fn run(&mut self, scan: &Scan, owners: Vec<Object>) -> Vec<Pending> {
        let results = parallel::map(scan.shared.threads, &owners, |owner| {
            let (inputs, gathered) = gather(scan, &self.objects, owner);
            let output = gathered.and_then(|()| kustomize::build(scan.shared, &inputs, &KINDS, &owner.node.spot));
            (inputs, output)
        });
        let mut pending = Vec::new();
        for (owner, (inputs, output)) in owners.into_iter().zip(results) {
            let (warning, doubt) = kustomize::unbuilt(scan.shared, &inputs, &owner.node.spot).unzip();
            self.obstacles.extend(warning.map(|finding| Obstacle::at(&owner.entry, finding)));
            if owner.spec().get("sourceRef.kind").text() == "GitRepository" {
                self.folders.insert(inputs.folder.clone());
            }
            self.files.extend(inputs.originals.values().map(|file| file.path.clone()));
            let mut caveats = owner.caveats.clone();
            caveats.add(&inputs.caveats());
            match output {
                Ok(output) => pending.push(Pending { owner, output, doubt }),
                Err(finding) => self
                    .obstacles
                    .push(Obstacle { owner: owner.key().join("/"), ..Obstacle::new(*finding, &owner.entry, &caveats) }),
            }
        }
        pending
    }

    /// Those whose variables are all at hand. Failing that, those that may yet bring the missing ones, or else all.
    fn take_ready(&mut self, pending: &mut Vec<Pending>) -> Vec<Pending> {
        let is_ready = |it: &mut Pending| {
            let sources = it.owner.spec().get("postBuild.substituteFrom").items();
            let key = |it: &Node, namespace: &str| {
                [it.key("kind").text(), it.key("name").text(), namespace].map(String::from)
            };
            sources.iter().all(|source| self.objects.built.contains_key(&key(source, it.owner.namespace())))
        };
        let ready: Vec<_> = pending.extract_if(.., is_ready).collect();
        if !ready.is_empty() {
            return ready;
        }
        // A Kustomization may build the very ConfigMap that it takes its variables from.
        for built in pending.iter().flat_map(|it| &it.output) {
            if matches!(built.node.key("kind").text(), "ConfigMap" | "Secret") {
                let object = Object::typed(&built.node);
                self.objects.built.entry(object.key()).or_insert(object);
            }
        }
        let has_children = |it: &mut Pending| it.output.iter().any(|it| it.node.is_a(KUSTOMIZE_GROUP, "Kustomization"));
        let parents: Vec<_> = pending.extract_if(.., has_children).collect();
        if parents.is_empty() { std::mem::take(pending) } else { parents }
    }

    fn finish(&self, owner: &Object, output: Vec<Built>) -> Vec<Object> {
        let variables = Variables::of(owner, &self.objects);
        let finish = |Built { node, printed }| {
            let mut object = Object { node, entry: owner.entry.clone(), ..Object::default() };
            object.owners = owner.owners.iter().cloned().chain([owner.key().join("/")]).collect();
            object.is_kept = !owner.spec().key("prune").is_true() || object.disables("prune");
            if variables.are_in_use && printed.contains('$') && !object.disables("substitute") {
                object.error = variables.fill(&mut object, &printed).err();
            }
            object
        };
        output.into_iter().map(finish).collect()
    }
}

/// The files that a Kustomization builds.
pub(super) fn gather(scan: &Scan, objects: &Objects, owner: &Object) -> (Inputs, Result<()>) {
    let spec = owner.spec();
    let start = || {
        owner.error.clone().map_or(Ok(()), Err)?;
        let unread = |why| format!("the releases of `Kustomization/{}` are not reviewed, because {why}", owner.name());
        let tree = objects.checkout(scan, spec.key("sourceRef"), owner);
        let tree = tree.map_err(|why| owner.node.spot.finding(Severity::Info, unread(why)))?;
        Ok((tree, joined("", spec.key("path").text().trim_start_matches('/'), &spec.key("path").spot)?))
    };
    match start() {
        Ok((tree, folder)) => Inputs::gather(&tree, &folder, spec),
        Err(finding) => (Inputs::default(), Err(finding)),
    }
}

struct Variable {
    /// `None` if it is encrypted.
    value: Option<String>,
    caveats: Caveats,
}

struct Variables {
    known: BTreeMap<String, Variable>,
    /// The ConfigMaps and Secrets that only the cluster has.
    absent: Vec<String>,
    are_in_use: bool,
}

impl Variables {
    fn of(owner: &Object, objects: &Objects) -> Self {
        let settings = owner.spec().key("postBuild");
        let mut known = BTreeMap::new();
        let mut absent = Vec::new();
        for source in settings.key("substituteFrom").items() {
            let kind = source.key("kind").text();
            let label = format!("{kind}/{}", source.key("name").text());
            let Some(object) = objects.referred(source, owner) else {
                if !source.key("optional").is_true() {
                    absent.push(format!("`{label}`"));
                }
                continue;
            };
            for (name, node) in object.data() {
                let mut caveats = Caveats::default();
                let value = Some(node.text().replace('\n', "")).filter(|text| !is_encrypted(text));
                if value.is_none() {
                    let why = format!("`{name}` is encrypted in `{label}`, so `{UNKNOWN}` stands for it.");
                    caveats.add_unread(Unread { why, trace: node.text().into() });
                }
                caveats.secrets.extend(value.clone().filter(|_| kind == "Secret"));
                known.insert(name.to_owned(), Variable { value, caveats });
            }
        }
        for (name, node) in settings.key("substitute").entries() {
            // The parent's own variables may have gone into this one.
            let is_derived =
                node.text().contains(UNKNOWN) || owner.caveats.secrets.iter().any(|it| node.text().contains(it));
            let caveats = if is_derived { owner.caveats.clone() } else { Caveats::default() };
            known.insert(name.clone(), Variable { value: Some(node.text().replace('\n', "")), caveats });
        }
        let are_in_use =
            !known.is_empty() || !absent.is_empty() || settings.key("substituteStrategy").text() == "Always";
        Self { known, absent, are_in_use }
    }

    fn fill(&self, object: &mut Object, printed: &str) -> Result<()> {
        let spot = object.node.spot.clone();
        let mut names = BTreeSet::new();
        let text = substitute(printed, &mut |name, has_default| {
            let caveats = &mut object.caveats;
            let is_new = names.insert(name.to_owned());
            if let Some(variable) = self.known.get(name) {
                is_new.then(|| caveats.add(&variable.caveats));
                return Some(variable.value.clone().unwrap_or_else(|| UNKNOWN.into()));
            }
            if !self.absent.is_empty() {
                let stand_in = if has_default { "its default".into() } else { format!("`{UNKNOWN}`") };
                let sources = self.absent.join(" or ");
                caveats.assume(format!(
                    "`{name}` may be in {sources}, which only the cluster has, so {stand_in} stands for it."
                ));
                return (!has_default).then(|| UNKNOWN.into());
            }
            if is_new && !has_default {
                let message = format!(
                    "the variable `{name}` is not set: Flux 2.9 fails on that, and earlier versions leave it empty"
                );
                caveats.findings.push(spot.finding(Severity::Warning, message));
            }
            None
        });
        let text = text.map_err(|cause| spot.error(cause))?;
        let invalid = |_| spot.error("this is no longer valid YAML once its variables are filled in");
        let mut filled = Node::parse(text.as_bytes(), Typing::Kubernetes, &|_| Spot::default()).map_err(invalid)?;
        let mut filled = filled.pop().unwrap_or_default();
        take_spots(&mut filled, &object.node, true);
        fill_spots(&mut filled, &spot);
        object.node = filled;
        Ok(())
    }
}
