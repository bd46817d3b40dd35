//! The Applications that a chart of the repository renders.

use std::collections::BTreeSet;

use chartroom_chart::Manifest;
use chartroom_model::Problem;
use chartroom_session::Job;

use super::argocd;
use super::charts::Charts;
use super::node::{Node, Spot, Typing};
use super::options::Options;
use super::release::{ChartSource, Declared, Obstacle, Presence, Release};
use super::scan::Scan;
use super::side::{Loaded, Side};
use super::tree::child;

/// How many generations of Applications are followed.
const MAX_DEPTH: usize = 4;

/// The releases that descend from `parents`, and are not among them.
pub(super) fn releases(scan: &Scan, charts: &Charts, options: &Options, parents: &[&Release]) -> Declared {
    let identity = |it: &Release| (it.tool, it.target.clone(), it.namespace.clone(), it.name.clone());
    let mut seen: BTreeSet<_> = parents.iter().map(|it| identity(it)).collect();
    let mut all = Declared::default();
    let mut done = 0;
    for depth in 0..MAX_DEPTH {
        let generation = if depth == 0 { parents.to_vec() } else { all.releases[done..].iter().collect() };
        let found: Vec<_> = generation.into_iter().map(|parent| children(scan, charts, options, parent)).collect();
        done = all.releases.len();
        for mut children in found {
            // An Application may render itself.
            children.releases.retain(|child| seen.insert(identity(child)));
            all.add(children);
        }
    }
    all
}

fn children(scan: &Scan, charts: &Charts, options: &Options, parent: &Release) -> Declared {
    let mut declared = Declared::default();
    let ChartSource::Folder(tree, folder) = &parent.chart else { return declared };
    let mut templates = tree.under(&child(folder, "templates")).filter_map(|path| tree.file(path, &parent.spot).ok());
    if parent.presence != Presence::Installed
        || !templates.any(|file| file.mentions("argoproj.io/") && file.mentions("kind: Application"))
    {
        return declared;
    }
    let manifest = match render(charts, options, parent) {
        Ok(manifest) => manifest,
        Err(problem) => {
            let message = format!("the Applications of `{}` are not known: {}", parent.name, problem.message);
            declared.obstacles.push(Obstacle::new(*parent.spot.error(message), &parent.entry, &parent.caveats));
            return declared;
        }
    };
    let mut nodes = Vec::new();
    for document in manifest.resources.iter().filter(|it| it.head.kind.starts_with("Application")) {
        let template = child(folder, document.template.split_once('/').unwrap_or_default().1);
        let spot = tree.file(&template, &Spot::default()).map_or_else(|_| parent.spot.clone(), |file| file.spot(1));
        nodes.extend(Node::parse(document.text(), Typing::Kubernetes, &|_| spot.clone()).unwrap_or_default());
    }
    declared = argocd::of_documents(scan, nodes.iter());
    for release in &mut declared.releases {
        release.entry.clone_from(&parent.entry);
        release.caveats.add(&parent.caveats);
    }
    declared
}

fn render(charts: &Charts, options: &Options, release: &Release) -> Result<Manifest, Problem> {
    let (chart, spec) = Side::new(release, charts, false).load(&mut Loaded::default(), &options.render, false)?;
    let job = Job::quick(chart, &spec, options.env.clone()).map_err(|failure| failure.explain(false))?;
    let render = job.render();
    render.manifest.as_ref().cloned().map_err(|error| job.explain(job.renderer(), &render, error, false))
}
