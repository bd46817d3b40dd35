//! Pairs the releases of the two sides.

use std::collections::{BTreeMap, BTreeSet};

use chartroom_model::{DeployTool, Finding};

use super::charts::Charts;
use super::release::{Declared, Obstacle, Presence, Release};
use super::tree::is_within;

/// Tells whether an old release and a new one are the same.
type Rule<'a> = &'a dyn Fn(&Release, &Release) -> bool;

/// What becomes of one release.
#[derive(Clone, Copy)]
pub(super) enum Pair<'a> {
    Install(&'a Release),
    Both {
        old: &'a Release,
        new: &'a Release,
    },
    /// `why` says what removes it, where that is not plain.
    Uninstall {
        old: &'a Release,
        why: Option<&'static str>,
    },
    Orphan(&'a Release),
    /// The new side could not be read where it was declared.
    Unknown {
        old: &'a Release,
        obstacle: &'a Finding,
    },
}

impl<'a> Pair<'a> {
    /// The new side, or else the old.
    pub fn release(self) -> &'a Release {
        match self {
            Self::Install(new) | Self::Both { new, .. } => new,
            Self::Uninstall { old, .. } | Self::Orphan(old) | Self::Unknown { old, .. } => old,
        }
    }

    pub fn sides(self) -> impl Iterator<Item = &'a Release> {
        if let Self::Both { old, .. } = self { Some(old) } else { None }.into_iter().chain([self.release()])
    }

    /// Whether it is declared in `folder`, or its tool starts from there.
    pub fn lies_in(self, folder: &str) -> bool {
        self.sides().any(|side| is_within(side.spot.path(), folder) || is_within(&side.entry, folder))
    }

    /// Flux cannot upgrade a release to other records or to a chart of another name, and uninstalls it first.
    pub fn steps(self, charts: &Charts) -> Vec<Self> {
        let Self::Both { old, new } = self else { return vec![self] };
        let [before, after] = [old, new].map(|side| charts.get(&side.chart).ok().map(|package| package.name.clone()));
        let why = match before.zip(after) {
            _ if old.storage != new.storage => "its `storageNamespace` changes",
            Some((before, after)) if before != after && new.is_tied_to_chart_name => "its chart's name changes",
            _ => return vec![self],
        };
        vec![Self::Uninstall { old, why: Some(why) }, Self::Install(new)]
    }
}

pub(super) fn pairs<'a>(old: &'a Declared, new: &'a Declared) -> Vec<Pair<'a>> {
    let mut groups = BTreeMap::<_, [Vec<&Release>; 2]>::new();
    let mut targets = <[BTreeSet<(DeployTool, &str)>; 2]>::default();
    for (side, declared) in [old, new].into_iter().enumerate() {
        for release in &declared.releases {
            targets[side].insert((release.tool, &release.target));
            groups.entry((release.tool, &release.namespace, &release.name)).or_default()[side].push(release);
        }
    }
    // A cluster is known by its folder, so one that only one side has may just have moved.
    let has_moved = |old: &Release, new: &Release| {
        matches!(old.tool, DeployTool::Flux | DeployTool::Helmfile)
            && old.target.split_once(' ').map(|(_, flags)| flags) == new.target.split_once(' ').map(|(_, flags)| flags)
            && !targets[1].contains(&(old.tool, &old.target))
            && !targets[0].contains(&(new.tool, &new.target))
    };
    let rules: [Rule; 4] = [
        &|old, new| old.target == new.target && !old.overlay.is_empty() && old.overlay == new.overlay,
        &|old, new| old.target == new.target && old.spot.path() == new.spot.path(),
        &|old, new| old.target == new.target,
        &has_moved,
    ];
    // An obstacle that both sides have was not in the way of the old release.
    let is_known = |it: &Obstacle| {
        old.obstacles.iter().any(|known| known.entry == it.entry && known.finding.message == it.finding.message)
    };
    let fresh: Vec<_> = new.obstacles.iter().filter(|it| !is_known(it)).collect();
    let obstacle = |release: &Release| fresh.iter().copied().find(|it| it.hides(release)).map(|it| &it.finding);
    let mut pairs = Vec::new();
    for [mut olds, mut news] in groups.into_values() {
        olds.retain(|old| old.presence == Presence::Installed);
        let mut found = Vec::new();
        for is_same in rules {
            olds.retain(|&old| {
                let partner = news.iter().position(|new| is_same(old, new));
                partner.map(|index| found.push((old, Some(news.remove(index))))).is_none()
            });
        }
        for (old, partner) in found.into_iter().chain(olds.into_iter().map(|old| (old, None))) {
            pairs.push(match (partner, partner.map_or(old.when_removed, |new| new.presence)) {
                (None, _) if let Some(obstacle) = obstacle(old) => Pair::Unknown { old, obstacle },
                (Some(new), Presence::Installed) => Pair::Both { old, new },
                (_, Presence::Ignored) => Pair::Orphan(old),
                _ => Pair::Uninstall { old, why: None },
            });
        }
        pairs.extend(news.into_iter().filter(|new| new.presence == Presence::Installed).map(Pair::Install));
    }
    pairs
}
