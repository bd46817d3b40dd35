//! The releases of a repository as one file: their list, and a review for each that can be opened.
//!
//! A change to one of these types needs a new format version. tests/share/fixtures has a file of each.

use std::collections::BTreeMap;
use std::sync::Arc;

use chartroom_model::{DeployTool, Discussion, Files, ReleaseAction, Severity, Shared};
use serde::{Deserialize, Serialize};

use crate::chart::Chart;
use crate::envelope::{check_items, check_size, damaged, without_mark};
use crate::stored::is_default;
use crate::{Document, Error};

/// The version of this format that is written, and the newest that is read.
const VERSION: u64 = 1;

/// The releases of a repository with their verdicts, as the page lists them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReleaseList {
    /// The same in every copy of a review.
    pub id: String,
    /// What is compared with what.
    pub title: String,
    /// The answer, in a few sentences.
    pub verdict: String,
    /// What kept releases from being found.
    pub notes: Vec<Note>,
    /// Those that most need a reader come first.
    pub releases: Vec<ListedRelease>,
}

/// One row of a [`ReleaseList`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedRelease {
    /// Tells it from the others, and stays the same when its chart or its values change.
    pub key: String,
    /// Its namespace and its name.
    pub label: String,
    /// What declares it.
    pub source: DeployTool,
    /// Its cluster, or its helmfile and environment.
    pub target: String,
    /// The file and the line that declare it.
    pub at: String,
    /// What happens to it.
    pub action: ReleaseAction,
    /// Its chart, with both versions if they differ.
    pub chart: String,
    /// The answer in a few words.
    pub headline: String,
    /// Whether anything stored may go.
    pub loses_data: bool,
    /// Its errors and warnings, the worst first.
    pub notes: Vec<Note>,
    /// Whether its charts and values are at hand.
    pub opens: bool,
}

/// A finding in one line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// Its severity.
    pub severity: Severity,
    /// Its words, with names between backticks.
    pub message: String,
    /// A file of the repository and a line, or empty.
    pub at: String,
}

impl ReleaseList {
    /// The id of one release's comments and ticks.
    pub fn discussion_id(&self, key: &str) -> String {
        format!("{}-{key}", self.id)
    }
}

/// The review of a repository as it travels.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReleasesFile {
    chartroom_releases: u64,
    /// Whether its sender asked for the secrets to stay in.
    #[serde(skip_serializing_if = "is_default")]
    pub has_secrets: bool,
    /// The rows.
    pub list: ReleaseList,
    /// By the releases' keys.
    reviews: BTreeMap<String, Entry>,
    /// Each chart once, however many releases use it.
    charts: Vec<Chart>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    /// Among the file's: the new chart, and then the installed ones. Those of `review` have only the files that differ.
    charts: Vec<usize>,
    review: Document,
}

/// Whether `data` is meant as a [`ReleasesFile`], even a damaged one.
pub fn is_releases_file(data: &[u8]) -> bool {
    String::from_utf8_lossy(&data[..data.len().min(200)]).replace('\0', "").contains("\"chartroomReleases\"")
}

fn charts_of(shared: &mut Shared) -> impl Iterator<Item = &mut Arc<Files>> {
    [&mut shared.files].into_iter().chain(&mut Arc::make_mut(&mut shared.spec.installed).charts)
}

impl ReleasesFile {
    /// `reviews` go by the releases' keys. A release without one is only listed.
    pub fn new(mut list: ReleaseList, reviews: Vec<(String, Shared)>, has_secrets: bool) -> Result<Self, Error> {
        let mut charts = Vec::<Arc<Files>>::new();
        let mut entries = BTreeMap::new();
        for (key, mut shared) in reviews {
            let mut indexes = Vec::new();
            for files in charts_of(&mut shared) {
                let is_alike = |known: &Arc<Files>| {
                    known.get("Chart.yaml") == files.get("Chart.yaml") && known.keys().eq(files.keys())
                };
                let index = charts.iter().position(is_alike).unwrap_or_else(|| {
                    charts.push(files.clone());
                    charts.len() - 1
                });
                let differing = files.iter().filter(|(path, it)| *path == "Chart.yaml" || charts[index][*path] != **it);
                *files = Arc::new(differing.map(|(path, content)| (path.clone(), content.clone())).collect());
                indexes.push(index);
            }
            entries.insert(key, Entry { charts: indexes, review: Document::new(&shared, &[])? });
        }
        list.releases.iter_mut().for_each(|release| release.opens = entries.contains_key(&release.key));
        let charts = charts.iter().map(|files| Chart::new(files, None, &[])).collect();
        Ok(Self { chartroom_releases: VERSION, has_secrets, list, reviews: entries, charts })
    }

    /// Reads a file, and trusts nothing in it.
    pub fn read(data: &[u8]) -> Result<Self, Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Header {
            chartroom_releases: Option<u64>,
        }
        let json = without_mark(data)?;
        let header: Header = serde_json::from_slice(json).map_err(damaged)?;
        match header.chartroom_releases.ok_or(Error::NotAReview)? {
            0 => return Err(Error::Damaged("there is no format 0".into())),
            1..=VERSION => check_items(json)?,
            found => return Err(Error::NewerReleases(found)),
        }
        let file: Self = serde_json::from_slice(json).map_err(damaged)?;
        file.check()?;
        Ok(file)
    }

    fn check(&self) -> Result<(), Error> {
        self.charts.iter().try_for_each(Chart::check)?;
        for Entry { charts, review } in self.reviews.values() {
            if review.chartroom_review > crate::VERSION {
                return Err(Error::Newer(review.chartroom_review));
            }
            review.check()?;
            if charts.len() != review.installed.charts.len() + 1 || charts.iter().any(|it| *it >= self.charts.len()) {
                return Err(Error::Damaged("a release's chart is missing".into()));
            }
        }
        Ok(())
    }

    /// The file. What [`Self::read`] would refuse is refused here.
    pub fn to_file(&self) -> Result<String, Error> {
        let file = serde_json::to_string_pretty(self).expect("the file is plain data") + "\n";
        check_size(file.len())?;
        check_items(file.as_bytes())?;
        self.check()?;
        Ok(file)
    }

    /// The comments and ticks of the releases that have any.
    pub fn discussions(&self) -> Vec<Discussion> {
        let discussion = |(key, entry): (&String, &Entry)| Discussion {
            id: self.list.discussion_id(key),
            ..entry.review.discussion()
        };
        self.reviews.iter().map(discussion).filter(|it| !it.comments.is_empty() || !it.ticks.is_empty()).collect()
    }

    /// The review of one release.
    pub fn open(&self, key: &str) -> Result<Shared, Error> {
        let entry = self.reviews.get(key).ok_or_else(|| Error::Damaged("it lacks that release".into()))?;
        let mut shared = entry.review.clone().open(&[])?;
        for (files, index) in charts_of(&mut shared).zip(&entry.charts) {
            let mut whole = self.charts[*index].files(&Files::new(), &[])?;
            whole.extend(Files::clone(files));
            *files = whole.into();
        }
        shared.discussion.id = self.list.discussion_id(key);
        Ok(shared)
    }
}
