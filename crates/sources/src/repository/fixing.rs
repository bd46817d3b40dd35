//! Moves the values of each release whose chart changes to the keys of the new chart, where they were typed.

use std::collections::BTreeMap;
use std::ops::Range;

use chartroom_model::{NamedFile, TextEdit};
use chartroom_session::migrate;

use super::charts::Charts;
use super::node::Node;
use super::options::Options;
use super::pairing::Pair;
use super::parallel;
use super::release::{ChartSource, Layer, Release};
use super::side::{Loaded, Side};
use super::tree::child;

/// What `review --fix` does.
#[derive(Debug, Default)]
pub struct Fixes {
    /// The edits to each file, last first. They do not overlap.
    pub edits: BTreeMap<String, Vec<TextEdit>>,
    /// A sentence for each value that moves or has no home, and for each release that is left as it is.
    pub account: Vec<String>,
}

/// The migration of one release.
struct Proposal<'a> {
    release: &'a Release,
    /// Each edit, with the lines of the values that it rewrites.
    edits: Vec<(TextEdit, Range<u32>)>,
    account: Vec<String>,
}

impl Proposal<'_> {
    fn give_up(&mut self, why: &str) {
        self.edits.clear();
        self.account = vec![format!("its values are left as they are, because {why}")];
    }
}

/// `all` are the releases of the new side, any of which may share values with one of `pairs`.
pub(super) fn fixes(pairs: &[Pair], all: &[Release], charts: &Charts, options: &Options) -> Fixes {
    let proposals = parallel::map_with(options.threads, pairs, |loaded, pair| match *pair {
        Pair::Both { old, new } => propose(old, new, charts, options, loaded),
        _ => None,
    });
    let mut proposals: Vec<_> = proposals.into_iter().flatten().collect();
    // Values that several releases share may change only if all of them need just that change.
    loop {
        let agrees = |other: &Release, edit: &TextEdit| {
            proposals.iter().any(|it| std::ptr::eq(it.release, other) && it.edits.iter().any(|(own, _)| own == edit))
        };
        let objector = |(edit, lines): &(TextEdit, Range<u32>)| {
            all.iter().find(|it| reads(it, &edit.file, lines) && !agrees(it, edit))
        };
        let mut objections =
            proposals.iter().enumerate().filter_map(|(index, it)| Some((index, it.edits.iter().find_map(objector)?)));
        let Some((index, other)) = objections.next() else { break };
        proposals[index].give_up(&format!("{} shares them, and does not need the same change", label(other)));
    }
    let mut fixes = Fixes::default();
    for Proposal { release, edits, account } in proposals {
        fixes.account.extend(account.iter().map(|sentence| format!("{}: {sentence}", label(release))));
        edits.into_iter().for_each(|(edit, _)| fixes.edits.entry(edit.file.clone()).or_default().push(edit));
    }
    for edits in fixes.edits.values_mut() {
        edits.sort_by_key(|edit| std::cmp::Reverse(edit.start));
        edits.dedup();
    }
    fixes
}

fn label(release: &Release) -> String {
    let place = if release.target.is_empty() { String::new() } else { format!(" in {}", release.target) };
    format!("{}/{}{place}", release.namespace, release.name)
}

fn propose<'a>(
    old: &Release,
    new: &'a Release,
    charts: &Charts,
    options: &Options,
    loaded: &mut Loaded,
) -> Option<Proposal<'a>> {
    let package = charts.get(&new.chart).ok()?;
    let [before, after] = [old, new].map(|release| Side::new(release, charts, package.is_wrapper));
    if before.has_chart_of(&after) {
        return None;
    }
    let (old_chart, _) = before.load(loaded, &options.render, false).ok()?;
    let (new_chart, spec) = after.load(loaded, &options.render, false).ok()?;
    let values = after.values.as_ref().ok()?;
    let mut proposal = Proposal { release: new, edits: Vec::new(), account: Vec::new() };
    let Ok(migration) = migrate(&old_chart, &new_chart, &spec, &options.env, &|_| ()) else {
        proposal.give_up("a chart does not render");
        return Some(proposal);
    };
    let worth_telling = migration.values.iter().filter(|value| value.is_open || !value.to.is_empty());
    proposal.account = worth_telling.map(|value| value.message.clone()).collect();
    let changed = migration.files.iter().filter(|file| !spec.values.files.contains(file));
    let edit = |file: &NamedFile| {
        values.edit(&file.name, str::from_utf8(file.content.bytes()).ok()?).zip(values.lines(&file.name))
    };
    match changed.map(edit).collect() {
        Some(edits) => proposal.edits = edits,
        None => {
            proposal.give_up("they come from patches, variables or templates; `chartroom migrate` shows the new keys")
        }
    }
    Some(proposal)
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
