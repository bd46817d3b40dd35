//! The releases of a repository between two of its trees, and all that can be asked about them.

use std::sync::Arc;

use chartroom_model::{Discussion, Finding, Problem, ReleaseAction, ReleaseReview, RepositoryReview};
use chartroom_session::{PackedRelease, releases_file};
use chartroom_share::ReleaseList;

use super::charts::Charts;
use super::declared::declared;
use super::fixing::{self, Fixes};
use super::options::Options;
use super::outside::{CachedOutside, Outside};
use super::pairing::{self, Pair};
use super::release::{ChartSource, Declared};
use super::reviewing::Reviewing;
use super::tree::{Tree, is_within};
use super::{listing, parallel};

/// What a base and a head declare. With no base, every release is an install.
pub struct Releases {
    shared: Arc<CachedOutside>,
    charts: Charts,
    options: Options,
    /// Charts are known by the addresses of their trees, so those must last as long.
    base: Option<Arc<Tree>>,
    head: Arc<Tree>,
    sides: [Declared; 2],
}

impl Releases {
    /// Reads both trees. The downloads and the builds of an `earlier` reading are used again.
    pub fn find(
        base: Option<Arc<Tree>>,
        head: Arc<Tree>,
        outside: Arc<dyn Outside>,
        options: Options,
        earlier: Option<&Self>,
    ) -> Self {
        let shared = CachedOutside::new(outside, options.threads, earlier.map(|it| &*it.shared));
        let charts = Charts::new(shared.clone(), options.sizes, earlier.map(|it| &it.charts));
        let sides = declared(base.as_ref(), &head, &shared, &charts, &options);
        Self { shared, charts, options, base, head, sides }
    }

    /// Reviews each release.
    pub fn review(&self) -> RepositoryReview {
        let mut releases = self.reviews(&self.pairs(), &self.options);
        releases.sort_by_cached_key(|it| {
            let is_second = it.action != ReleaseAction::Uninstall;
            (it.source, it.target.clone(), it.namespace.clone(), it.name.clone(), is_second)
        });
        RepositoryReview::new(releases, self.obstacles())
    }

    /// The edits to the head that mend the values of each release that changes. Renders prove each of them.
    pub fn fixes(&self) -> Fixes {
        let reread = |tree: &Arc<Tree>| {
            let [_, new] = declared(None, tree, &self.shared, &self.charts, &self.options);
            new.releases
        };
        fixing::fixes(&self.pairs(), &self.head, &reread, &self.charts, &self.options)
    }

    /// A row for each release, which never shows a secret.
    pub fn list(&self, id: String, title: String) -> ReleaseList {
        let pairs = self.pairs();
        let options = Options { show_secrets: false, describes_unchanged: false, ..self.options.clone() };
        let review = RepositoryReview::new(self.reviews(&pairs, &options), self.obstacles());
        let list =
            listing::list(&pairs, &review, &self.charts, self.base.is_some(), self.shared.outside.has_programs());
        ReleaseList { id, title, ..list }
    }

    /// The charts, the values and the rules of the release that has this key in the list, secrets included.
    pub fn open(&self, key: &str) -> Result<chartroom_model::Shared, Problem> {
        let pairs = self.pairs();
        let index = listing::keys(&pairs).iter().position(|known| known == key);
        self.open_pair(pairs[index.ok_or_else(|| Problem::new("this release is no longer declared"))?])
    }

    fn open_pair(&self, pair: Pair) -> Result<chartroom_model::Shared, Problem> {
        self.reviewing(&Options { show_secrets: false, ..self.options.clone() }).open(pair)
    }

    /// The file that opens in the page, and each release in it: those that change, fail or have been commented on.
    pub fn file(
        &self,
        list: ReleaseList,
        discussions: &[Discussion],
        keeps_secrets: bool,
    ) -> Result<(String, Vec<PackedRelease>), Problem> {
        let pairs = self.pairs();
        let keys = listing::keys(&pairs);
        let mut wanted = Vec::new();
        for row in list.releases.iter().filter(|row| row.opens) {
            let mut discussion = Discussion { id: list.discussion_id(&row.key), ..Discussion::default() };
            let copies: Vec<_> = discussions.iter().filter(|it| it.id == discussion.id).collect();
            copies.into_iter().for_each(|copy| discussion.merge(copy));
            let is_discussed = !discussion.comments.is_empty() || !discussion.ticks.is_empty();
            if row.action != ReleaseAction::None || !row.notes.is_empty() || is_discussed {
                wanted.extend(keys.iter().position(|key| *key == row.key).map(|index| (index, discussion)));
            }
        }
        let packed = parallel::map(self.options.threads, &wanted, |(index, discussion)| {
            let review = self.open_pair(pairs[*index]);
            let review = review.map(|shared| chartroom_model::Shared { discussion: discussion.clone(), ..shared });
            PackedRelease::new(&keys[*index], review, keeps_secrets)
        });
        Ok((releases_file(list, &packed, keeps_secrets)?, packed))
    }

    fn reviewing<'a>(&'a self, options: &'a Options) -> Reviewing<'a> {
        Reviewing { shared: &self.shared, charts: &self.charts, options }
    }

    fn reviews(&self, pairs: &[Pair], options: &Options) -> Vec<ReleaseReview> {
        let reviewing = self.reviewing(options);
        parallel::map_with(options.threads, pairs, |state, pair| reviewing.review(state, *pair))
    }

    /// The pairs under review, with their charts fetched, and those that share a chart together.
    fn pairs(&self) -> Vec<Pair<'_>> {
        let mut pairs = pairing::pairs(&self.sides[0], &self.sides[1]);
        pairs.retain(|pair| pair.lies_in(&self.options.path));
        self.charts.fetch(pairs.iter().flat_map(|pair| pair.sides()));
        let mut pairs: Vec<_> = pairs.into_iter().flat_map(|pair| pair.steps(&self.charts)).collect();
        pairs.sort_by_cached_key(|pair| match &pair.release().chart {
            ChartSource::Remote(chart) => chart.to_string(),
            ChartSource::Folder(_, text) | ChartSource::Unreachable(text) => text.clone(),
        });
        pairs
    }

    /// What kept the head's releases from being found.
    fn obstacles(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for obstacle in &self.sides[1].obstacles {
            let mut files = obstacle.finding.at.iter().map(|at| &at.file).chain([&obstacle.entry]);
            if files.any(|file| is_within(file, &self.options.path)) && !findings.contains(&obstacle.finding) {
                findings.push(obstacle.finding.clone());
            }
        }
        findings
    }
}
