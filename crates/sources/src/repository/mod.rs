//! Reviews every release of a repository, between two of its trees.
//!
//! Each tool's reader turns a `scan` of one side into releases. `pairing` matches those of both sides, and `reviewing`
//! takes each pair to the driver. The caller gives the trees, and an [`Outside`] for charts and kustomize.

mod app_of_apps;
mod argocd;
mod charts;
mod fixing;
mod flux;
mod go_template;
mod helmfile;
mod kustomize;
mod node;
mod options;
mod outside;
mod pairing;
mod parallel;
mod plain;
mod release;
mod reviewing;
mod scan;
mod side;
mod skaffold;
mod tree;
mod values;

use std::sync::Arc;

use chartroom_model::{ReleaseAction, RepositoryReview};
pub use fixing::Fixes;
pub use options::Options;
pub use outside::{BuildFiles, Outside, RemoteChart, Revision};
pub use parallel::Memo;
pub use tree::{ReadFile, Tree};

use self::charts::Charts;
use self::outside::Shared;
use self::pairing::Pair;
use self::release::{ChartSource, Declared, Obstacle};
use self::reviewing::Reviewing;
use self::scan::{Parses, Scan, is_meant_to_declare};
use self::tree::is_within;

/// Reviews the change from `base` to `head`. With no base, every release is an install.
pub fn review(
    base: Option<&Arc<Tree>>,
    head: &Arc<Tree>,
    outside: Arc<dyn Outside>,
    options: &Options,
) -> RepositoryReview {
    let shared = Shared::new(outside, options.threads);
    let charts = Charts::new(&shared, options.sizes);
    let [old, new] = declared(base, head, &shared, &charts, options);
    let pairs = pairs(&old, &new, &charts, options);
    let reviewing = Reviewing { shared: &shared, charts: &charts, options };
    let mut releases = parallel::map_with(options.threads, &pairs, |loaded, pair| reviewing.review(loaded, *pair));
    releases.sort_by_cached_key(|it| {
        (it.source, it.target.clone(), it.namespace.clone(), it.name.clone(), it.action != ReleaseAction::Uninstall)
    });
    let mut findings = Vec::new();
    for obstacle in &new.obstacles {
        let mut files = obstacle.finding.at.iter().map(|at| &at.file).chain([&obstacle.entry]);
        let is_relevant = files.any(|file| is_within(file, &options.path));
        if is_relevant && !findings.contains(&obstacle.finding) {
            findings.push(obstacle.finding.clone());
        }
    }
    RepositoryReview::new(releases, findings)
}

/// The edits to `head` that carry each release's values over to its new chart. Renders prove each of them.
pub fn fixes(base: &Arc<Tree>, head: &Arc<Tree>, outside: Arc<dyn Outside>, options: &Options) -> Fixes {
    let shared = Shared::new(outside, options.threads);
    let charts = Charts::new(&shared, options.sizes);
    let [old, new] = declared(Some(base), head, &shared, &charts, options);
    fixing::fixes(&pairs(&old, &new, &charts, options), &new.releases, &charts, options)
}

/// The pairs under review, with their charts fetched, and those that share a chart together.
fn pairs<'a>(old: &'a Declared, new: &'a Declared, charts: &Charts, options: &Options) -> Vec<Pair<'a>> {
    let mut pairs = pairing::pairs(old, new);
    pairs.retain(|pair| pair.lies_in(&options.path));
    charts.fetch(pairs.iter().flat_map(|pair| pair.sides()));
    let mut pairs: Vec<_> = pairs.into_iter().flat_map(|pair| pair.steps(charts)).collect();
    pairs.sort_by_cached_key(|pair| match &pair.release().chart {
        ChartSource::Remote(chart) => chart.to_string(),
        ChartSource::Folder(_, text) | ChartSource::Unreachable(text) => text.clone(),
    });
    pairs
}

/// What the old side and the new one declare.
fn declared(
    base: Option<&Arc<Tree>>,
    head: &Arc<Tree>,
    shared: &Shared,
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
