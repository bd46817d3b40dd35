//! The document that links and files hold. tests/share/fixtures has one of each, in each version.

use std::collections::BTreeSet;
use std::sync::Arc;

use chartroom_model::{Files, RenderSpec, Shared, UpgradeSpec};
use serde::{Deserialize, Serialize};

use crate::chart::{Chart, Published};
use crate::discussion::Discussion;
use crate::environments::Environments;
use crate::stored::{Flags, Installed, Options, Step, Values, ValuesFile, is_default};
use crate::{Error, VERSION};

const MAX_ADDRESSES: usize = 8;
const MAX_REVISIONS: usize = 64;
const MAX_VALUES_FILES: usize = 256;
const MAX_ENVIRONMENTS: usize = 256;
const MAX_COMMENTS: usize = 5000;
/// In all charts together. One chart can stand for another, so a small document could otherwise hold very many.
const MAX_CHART_BYTES: usize = 256 << 20;
const MAX_CHART_FILES: usize = 100_000;

/// A review as it travels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub(crate) chartroom_review: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) discussion: Discussion,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) left_out: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) reviewing: bool,
    pub(crate) values: Values,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) environments: Environments,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) options: Options,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) flags: Flags,
    pub(crate) chart: Chart,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) installed: Installed,
}

fn at_most(limit: usize, count: usize, what: &str) -> Result<(), Error> {
    if count > limit { Err(Error::TooLarge(format!("it has more than {limit} {what}"))) } else { Ok(()) }
}

fn check_values(files: &[ValuesFile]) -> Result<(), Error> {
    at_most(MAX_VALUES_FILES, files.len(), "values files")?;
    if files.iter().map(|file| &file.name).collect::<BTreeSet<_>>().len() < files.len() {
        return Err(Error::Damaged("two values files have the same name".into()));
    }
    Ok(())
}

impl Document {
    /// A chart that is like one of `published` is named by its address, along with what differs.
    pub fn new(shared: &Shared, published: &[Published]) -> Result<Self, Error> {
        let UpgradeSpec { render, flags, installed } = &shared.spec;
        let charts = installed.charts.iter().map(|old| Chart::new(old, Some(&shared.files), published)).collect();
        Ok(Self {
            chartroom_review: VERSION,
            discussion: Discussion::new(&shared.discussion),
            left_out: shared.left_out,
            reviewing: shared.reviewing,
            values: Values::new(&render.values)?,
            environments: Environments::new(shared)?,
            options: Options::new(&render.options),
            flags: Flags::new(*flags),
            chart: Chart::new(&shared.files, None, published),
            installed: Installed::new(installed, charts)?,
        })
    }

    /// The comments and ticks, in order and each once.
    pub fn discussion(&self) -> chartroom_model::Discussion {
        self.discussion.open()
    }

    fn charts(&self) -> impl Iterator<Item = &Chart> {
        [&self.chart].into_iter().chain(&self.installed.charts)
    }

    /// The chart archives that it names.
    pub fn addresses(&self) -> Vec<String> {
        self.charts().filter_map(|chart| chart.url.clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The review. `published` has what its [`Document::addresses`] gave.
    pub fn open(self, published: &[Published]) -> Result<Shared, Error> {
        let mut charts = Vec::<Arc<Files>>::new();
        let mut count = 0;
        let mut bytes = 0;
        for chart in self.charts() {
            let files = chart.files(&charts.first().cloned().unwrap_or_default(), published)?;
            count += files.len();
            bytes += files.values().map(|content| content.bytes().len()).sum::<usize>();
            at_most(MAX_CHART_FILES, count, "files in its charts")?;
            at_most(MAX_CHART_BYTES >> 20, bytes >> 20, "MiB of charts")?;
            charts.push(files.into());
        }
        let files = charts.remove(0);
        let discussion = self.discussion();
        let spec = UpgradeSpec {
            render: RenderSpec { values: self.values.spec(), options: self.options.spec() },
            flags: self.flags.spec(),
            installed: self.installed.spec(charts).into(),
        };
        let (environments, switched_off) = self.environments.open();
        Ok(Shared {
            files,
            spec,
            reviewing: self.reviewing,
            discussion,
            left_out: self.left_out,
            environments,
            switched_off,
        })
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let installed @ Installed { steps, charts, .. } = &self.installed;
        at_most(MAX_REVISIONS, steps.len().max(charts.len()), "revisions")?;
        at_most(MAX_ADDRESSES, self.addresses().len(), "addresses")?;
        at_most(MAX_COMMENTS, self.discussion.comments.len(), "comments")?;
        at_most(MAX_COMMENTS, self.discussion.ticks.len(), "ticks")?;
        at_most(MAX_COMMENTS, installed.dry_run.len(), "answers of a dry run")?;
        self.charts().try_for_each(Chart::check)?;
        let Environments { named, switched_off, .. } = &self.environments;
        at_most(MAX_ENVIRONMENTS, named.len(), "environments")?;
        if named.iter().map(|it| &it.name).collect::<BTreeSet<_>>().len() < named.len() {
            return Err(Error::Damaged("two environments have the same name".into()));
        }
        check_values(&Vec::from_iter(switched_off.iter().map(|it| &it.file).chain(&self.values.files).cloned()))?;
        let upgrades = steps.iter().filter_map(|step| match step {
            Step::Upgrade { chart, values, .. } => Some((Some(*chart), values)),
            Step::RollBack(_) => None,
        });
        for (chart, values) in upgrades.chain([(installed.chart, &installed.values), (None, &self.values)]) {
            check_values(&values.files)?;
            if chart.is_some_and(|index| index >= charts.len()) {
                return Err(Error::Damaged("a revision's chart is missing".into()));
            }
        }
        Ok(())
    }
}
