//! Asks each tool's reader for the releases of both sides.

use std::sync::Arc;

use super::charts::Charts;
use super::options::Options;
use super::outside::CachedOutside;
use super::release::{Declared, Obstacle};
use super::scan::{Parses, Scan, is_meant_to_declare};
use super::tree::Tree;
use super::{app_of_apps, argocd, flux, helmfile, plain, skaffold};

/// What the old side and the new one declare.
pub(super) fn declared(
    base: Option<&Arc<Tree>>,
    head: &Arc<Tree>,
    shared: &CachedOutside,
    charts: &Charts,
    options: &Options,
) -> [Declared; 2] {
    let parses = Parses::default();
    let scans = [base, Some(head)].map(|tree| tree.map(|tree| Scan::new(tree, shared, &parses)));
    let readers = [flux::releases, argocd::releases, helmfile::releases, skaffold::releases];
    let mut sides = scans.each_ref().map(|scan| {
        let mut declared = Declared::default();
        scan.iter().flat_map(|scan| readers.map(|read| read(scan))).for_each(|found| declared.add(found));
        if let Some(scan) = scan {
            let plain = plain::releases(scan, declared.releases.iter());
            let parents: Vec<_> = declared.releases.iter().chain(&plain).collect();
            declared.add(app_of_apps::releases(scan, charts, options, &parents));
        }
        declared
    });
    let tools = || sides.iter().flat_map(|side| &side.releases);
    let plain =
        scans.each_ref().map(|scan| scan.iter().flat_map(|scan| plain::releases(scan, tools())).collect::<Vec<_>>());
    sides.iter_mut().zip(plain).for_each(|(side, charts)| side.releases.extend(charts));

    for release in sides.iter_mut().flat_map(|side| &mut side.releases).filter(|_| !shared.outside.has_programs()) {
        if !std::mem::take(&mut release.post_renderers).is_empty() {
            release.caveats.assume("A browser cannot run kustomize, so the post-renderers are left out.".into());
        }
    }

    // YAML that declares nothing may be broken, but not a file that the base's releases were read from.
    let [old, new] = &mut sides;
    for (file, finding) in scans[1].iter().flat_map(|scan| &scan.broken) {
        let is_taken_as_file = |path: &str| new.releases.iter().any(|release| release.uses(path));
        let users: Vec<_> = old.releases.iter().filter(|release| release.uses(&file.path)).collect();
        if is_meant_to_declare(file) || !users.is_empty() && !is_taken_as_file(&file.path) {
            new.releases.retain(|it| {
                !users
                    .iter()
                    .any(|old| (&old.target, &old.namespace, &old.name) == (&it.target, &it.namespace, &it.name))
            });
            new.obstacles.insert(0, Obstacle::at(&file.path, finding.clone()));
        }
    }
    sides
}
