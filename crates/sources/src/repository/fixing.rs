//! Mends the values of each release that changes, where they were typed.
//!
//! Values may be shared, patched or templated, so the edited files are read again: each release must then have just the
//! values that renders proved for it, or those that it had.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use chartroom_model::{DeployTool, NamedFile, TextEdit, ValuesSpec};
use chartroom_session::{fix, helm_version, migrate};
use chartroom_value::{HelmVersion, Value};

use super::charts::Charts;
use super::editing::BlockEdit;
use super::node::{Node, Spot};
use super::options::Options;
use super::pairing::Pair;
use super::parallel;
use super::release::{ChartSource, Layer, Release};
use super::side::{Loaded, Side, merged};
use super::tree::{Tree, child};
use super::values::Values;

const NOT_AS_TYPED: &str = "they cannot be rewritten where they were typed; make these changes yourself:";

/// What `review --fix` does.
#[derive(Debug, Default)]
pub struct Fixes {
    /// The edits to each file, last first. They do not overlap.
    pub edits: BTreeMap<String, Vec<TextEdit>>,
    /// A sentence for each value that changes or has no home, and for each release that is left as it is.
    pub account: Vec<String>,
}

type Edits = BTreeMap<String, Vec<TextEdit>>;

/// The changes to one release.
struct Proposal<'a> {
    release: &'a Release,
    edits: Vec<BlockEdit>,
    /// What its values are to be afterwards.
    values: ValuesSpec,
    account: Vec<String>,
}

impl Proposal<'_> {
    fn give_up(&mut self, why: &str) {
        self.edits.clear();
        self.account.retain(|_| why == NOT_AS_TYPED);
        self.account.insert(0, format!("its values are left as they are, because {why}"));
    }
}

/// What tells a release again after its values were edited.
type Identity<'a> = (DeployTool, [&'a str; 5]);

fn identity(it: &Release) -> Identity<'_> {
    (it.tool, [&it.target, &it.namespace, &it.name, &it.entry, it.spot.path()])
}

/// `reread` gives all releases of a tree, any of which may share values with one of `pairs`.
pub(super) fn fixes(
    pairs: &[Pair],
    head: &Arc<Tree>,
    reread: &dyn Fn(&Arc<Tree>) -> Vec<Release>,
    charts: &Charts,
    options: &Options,
) -> Fixes {
    let proposals = parallel::map_with(options.threads, pairs, |loaded, pair| match *pair {
        Pair::Both { old, new } => propose(Some(old), new, charts, options, loaded),
        Pair::Install(new) => propose(None, new, charts, options, loaded),
        _ => None,
    });
    let mut proposals: Vec<_> = proposals.into_iter().flatten().collect();
    let mut before = None;
    // Charts are known by the addresses of their trees, so none of these may give way to another.
    let mut trees = Vec::new();
    let mut releases_with = |edits: &Edits| {
        trees.push(edited(head, edits));
        reread(&trees[trees.len() - 1])
    };
    let edits = loop {
        let edits = joined(&mut proposals);
        if edits.is_empty() {
            break edits;
        }
        let after = releases_with(&edits);
        // An edit that stops an overlay from building takes the releases beside its own along, so each is tried alone.
        let mut is_broken = false;
        let is_lost =
            |it: &Proposal, among: &[Release]| among.iter().all(|other| identity(other) != identity(it.release));
        for proposal in proposals.iter_mut().filter(|it| !it.edits.is_empty() && is_lost(it, &after)) {
            let alone = releases_with(&joined(std::slice::from_mut(proposal)));
            if is_lost(proposal, &alone) {
                proposal.give_up(NOT_AS_TYPED);
                is_broken = true;
            }
        }
        if !is_broken && agree(&mut proposals, before.get_or_insert_with(|| reread(head)), &after, charts, options) {
            break edits;
        }
    };
    let account =
        proposals.iter().flat_map(|it| it.account.iter().map(|line| format!("{}: {line}", label(it.release))));
    Fixes { edits, account: account.collect() }
}

/// The edits of all proposals, last first. One that would rewrite the text of another gives up.
fn joined(proposals: &mut [Proposal]) -> Edits {
    let mut all = Edits::new();
    for proposal in proposals {
        let clashes = |(edit, _): &BlockEdit| {
            let mut others = all.get(&edit.file).into_iter().flatten();
            others.any(|other| other != edit && other.start <= edit.end && edit.start <= other.end)
        };
        if proposal.edits.iter().any(clashes) {
            proposal.give_up("another release shares them, and needs another change");
        }
        proposal.edits.iter().for_each(|(edit, _)| all.entry(edit.file.clone()).or_default().push(edit.clone()));
    }
    for edits in all.values_mut() {
        edits.sort_by_key(|edit| std::cmp::Reverse(edit.start));
        edits.dedup();
    }
    all
}

fn edited(head: &Arc<Tree>, edits: &Edits) -> Arc<Tree> {
    let file = |(path, edits): (&String, &Vec<TextEdit>)| {
        let mut bytes = head.file(path, &Spot::default()).ok()?.bytes.clone();
        edits.iter().for_each(|edit| _ = bytes.splice(edit.start..edit.end, edit.text.bytes()));
        Some((path.clone(), bytes))
    };
    head.edited(edits.iter().filter_map(file).collect())
}

/// Whether each release has the values that it should have `after` the edits. If not, some proposals give up.
fn agree(
    proposals: &mut [Proposal],
    before: &[Release],
    after: &[Release],
    charts: &Charts,
    options: &Options,
) -> bool {
    let helm = helm_version(options.render.helm);
    let mut edited = HashMap::<_, Vec<_>>::new();
    after.iter().rev().for_each(|release| edited.entry(identity(release)).or_default().push(release));
    let active = proposals.iter().enumerate().filter(|(_, it)| !it.edits.is_empty());
    let active: HashMap<_, _> = active.map(|(index, it)| (identity(it.release), index)).collect();
    let mut objections = BTreeMap::new();
    let mut unfit = Vec::new();
    let mut is_amiss = false;
    for release in before {
        let now = edited.get_mut(&identity(release)).and_then(Vec::pop);
        if let Some(&index) = active.get(&identity(release)) {
            let values = now.and_then(|now| Some(side(now, charts).values.ok()?.spec));
            unfit.extend((!are_alike(values, Some(proposals[index].values.clone()), helm)).then_some(index));
        } else if !now.is_some_and(|now| are_alike(all_values(release), all_values(now), helm)) {
            is_amiss = true;
            let is_read = |it: &Proposal| it.edits.iter().any(|(edit, lines)| reads(release, &edit.file, lines));
            objections.extend(active.values().filter(|index| is_read(&proposals[**index])).map(|it| (*it, release)));
        }
    }
    for (index, other) in &objections {
        proposals[*index].give_up(&format!("{} shares them, and would change too", label(other)));
    }
    if objections.is_empty() && unfit.is_empty() && is_amiss {
        unfit.extend(active.values());
    }
    unfit.iter().filter(|_| objections.is_empty()).for_each(|index| proposals[*index].give_up(NOT_AS_TYPED));
    !is_amiss && unfit.is_empty()
}

fn side<'a>(release: &'a Release, charts: &Charts) -> Side<'a> {
    Side::new(release, charts, charts.get(&release.chart).is_ok_and(|package| package.is_wrapper))
}

/// All that `release` takes from the repository, its chart's defaults included. Nothing is downloaded for it.
fn all_values(release: &Release) -> Option<ValuesSpec> {
    let mut layers = release.defaults.clone();
    if let ChartSource::Folder(tree, folder) = &release.chart {
        layers.extend(tree.file(&child(folder, "values.yaml"), &release.spot).map(Layer::File));
    }
    layers.extend_from_slice(&release.layers);
    let release = Release { layers, ..release.clone() };
    Some(Values::new(&release, None, None).ok().filter(|_| release.error.is_none())?.spec)
}

fn are_alike(one: Option<ValuesSpec>, other: Option<ValuesSpec>, helm: HelmVersion) -> bool {
    // No edit touches the settings, which may name files of a chart.
    let values = |spec: Option<ValuesSpec>| merged(&ValuesSpec { files: spec?.files, ..ValuesSpec::default() }, helm);
    one == other || values(one).zip(values(other)).is_some_and(|(one, other)| Value::Map(one).same_data(&other.into()))
}

fn label(release: &Release) -> String {
    let place = if release.target.is_empty() { String::new() } else { format!(" in {}", release.place()) };
    format!("{}/{}{place}", release.namespace, release.name)
}

fn propose<'a>(
    old: Option<&Release>,
    new: &'a Release,
    charts: &Charts,
    options: &Options,
    loaded: &mut Loaded,
) -> Option<Proposal<'a>> {
    let helm = helm_version(options.render.helm);
    let package = charts.get(&new.chart).ok()?;
    let after = Side::new(new, charts, package.is_wrapper);
    let before = old.map(|old| Side::new(old, charts, package.is_wrapper));
    if before.as_ref().is_some_and(|before| before.is_like(&after, helm)) {
        return None;
    }
    let (chart, mut spec) = after.load(loaded, &options.render, false).ok()?;
    let values = after.values.as_ref().ok()?;
    let mut proposal = Proposal { release: new, edits: Vec::new(), values: spec.values.clone(), account: Vec::new() };
    let earlier = before.filter(|before| !before.has_chart_of(&after));
    if let Some((old_chart, _)) = earlier.and_then(|before| before.load(loaded, &options.render, false).ok()) {
        let Ok(migration) = migrate(&old_chart, &chart, &spec, &options.env, &|_| ()) else {
            proposal.give_up("a chart does not render");
            return Some(proposal);
        };
        let worth_telling = migration.values.iter().filter(|value| value.is_open || !value.to.is_empty());
        proposal.account = worth_telling.map(|value| value.message.clone()).collect();
        spec.values.files = migration.files;
    }
    if let Ok(fixed) = fix(&chart, &spec, &options.env) {
        proposal.account.extend(fixed.made);
        spec.values.files = fixed.files;
    }
    let changed = spec.values.files.iter().filter(|file| !values.spec.files.contains(file));
    let edits = |file: &NamedFile| values.edits(&file.name, str::from_utf8(file.content.bytes()).ok()?, helm);
    match changed.map(edits).collect::<Option<Vec<_>>>() {
        Some(edits) => proposal.edits = edits.concat(),
        None => proposal.give_up(NOT_AS_TYPED),
    }
    Some(Proposal { values: spec.values, ..proposal })
}

/// Whether any value of `release` was typed in these lines of a file.
fn reads(release: &Release, path: &str, lines: &Range<u32>) -> bool {
    fn is_there(node: &Node, path: &str, lines: &Range<u32>) -> bool {
        let mut inner = node.items().iter().chain(node.entries().map(|(_, it)| it));
        inner.any(|it| it.spot.path() == path && lines.contains(&it.spot.line) || is_there(it, path, lines))
    }
    let is_chart_default =
        matches!(&release.chart, ChartSource::Folder(_, folder) if child(folder, "values.yaml") == path);
    is_chart_default
        || release.layers.iter().chain(&release.defaults).any(|layer| match layer {
            Layer::File(file) => file.path == path,
            Layer::Tree(node) => is_there(node, path, lines),
            Layer::InChart { .. } => false,
        })
}
