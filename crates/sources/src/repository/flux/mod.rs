//! The HelmReleases that Flux would apply, cluster by cluster.

mod cluster;
mod helm_release;
mod objects;
mod variables;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use self::cluster::{Cluster, gather};
use self::objects::{HELM_GROUP, KINDS, KUSTOMIZE_GROUP, Object, Objects};
use super::node::Node;
use super::parallel;
use super::release::Declared;
use super::scan::Scan;
use super::tree::{ancestors, parent};

pub(super) fn releases(scan: &Scan) -> Declared {
    let is_whole = |node: &&Node| node.is_a(KUSTOMIZE_GROUP, "Kustomization") && node.get("spec.sourceRef").is_map();
    let kustomizations: Vec<_> = scan.documents().filter(is_whole).collect();
    if kustomizations.is_empty() {
        return as_typed(scan);
    }
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    for root in roots(scan, &kustomizations) {
        folders.entry(parent(root.spot.path()).trim_end_matches("/flux-system")).or_default().push(root);
    }
    // An outer cluster comes first. It may reach a Kustomization through a patched path, or have switched one off.
    let mut folders = Vec::from_iter(folders);
    folders.sort_by_key(|(folder, _)| folder.matches('/').count());
    let mut clusters = Vec::<(&str, Vec<&Node>, Cluster)>::new();
    let is_covered = |roots: &[&Node], by: &Cluster| {
        let is_in_build = |path: &str| ancestors(path).any(|it| !it.is_empty() && by.folders.contains(it));
        roots.iter().all(|root| by.files.contains(root.spot.path()) || is_in_build(root.spot.path()))
    };
    for (folder, roots) in folders {
        if !clusters.iter().any(|(.., other)| is_covered(&roots, other)) {
            let cluster = Cluster::build(scan, folder, &roots);
            clusters.retain(|(_, roots, _)| !is_covered(roots, &cluster));
            clusters.push((folder, roots, cluster));
        }
    }
    let mut declared = Declared::default();
    for (folder, _, Cluster { objects, obstacles, .. }) in clusters {
        let releases = objects.built.values().filter(|object| object.node.is_a(HELM_GROUP, "HelmRelease"));
        declared.releases.extend(releases.map(|object| helm_release::read(scan, &objects, object, folder)));
        declared.obstacles.extend(obstacles);
    }
    declared
}

/// With no Kustomization to say what is built, each HelmRelease that names a chart counts.
fn as_typed(scan: &Scan) -> Declared {
    let mut objects = Objects::default();
    scan.documents().filter(|node| KINDS.contains(&node.key("kind").text())).for_each(|node| objects.add_typed(node));
    let names_chart =
        |node: &Node| ["spec.chart.spec.chart", "spec.chartRef.name"].iter().any(|it| !node.get(it).is_null());
    let typed = scan.documents().filter(|node| node.is_a(HELM_GROUP, "HelmRelease") && names_chart(node));
    let releases = typed.map(|node| helm_release::read(scan, &objects, &Object::typed(node), "")).collect();
    Declared { releases, obstacles: Vec::new() }
}

/// The Kustomizations that no other builds, unless they build that one in turn.
fn roots<'a>(scan: &Scan, all: &[&'a Node]) -> Vec<&'a Node> {
    let mut sources = Objects::default();
    scan.documents().filter(|node| node.key("kind").text() == "GitRepository").for_each(|node| sources.add_typed(node));
    let reads = parallel::map(scan.shared.threads, all, |node| {
        let (inputs, _) = gather(scan, &sources, &Object::typed(node));
        inputs.originals.values().map(|file| file.path.clone()).collect::<BTreeSet<_>>()
    });
    let mut readers = HashMap::<&str, Vec<usize>>::new();
    for (index, files) in reads.iter().enumerate() {
        files.iter().for_each(|path| readers.entry(path).or_default().push(index));
    }
    let is_root = |&index: &usize| {
        let mut builders = readers.get(all[index].spot.path()).into_iter().flatten();
        builders.all(|&other| reads[index].contains(all[other].spot.path()))
    };
    (0..all.len()).filter(is_root).map(|index| all[index]).collect()
}
