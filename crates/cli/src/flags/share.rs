//! The flags with which a review is passed on, and its comments come back.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow};
use chartroom_chart::Chart;
use chartroom_model::{Discussion, Review, Sending, Shared, UpgradeSpec};
use chartroom_remote::{Destination, save};
use chartroom_session::{portable, send};
use chartroom_share::{Document, digest};
use chartroom_sources::repository::Releases;
use clap::Args;

use crate::{host, local, report};

const MAX_LISTED_SECRETS: usize = 20;

#[derive(Args)]
#[command(next_help_heading = "Sharing")]
pub struct ShareFlags {
    /// Save the review for the playground or chartroom serve, without what looks secret
    #[arg(long, value_name = "FILE")]
    review_out: Option<PathBuf>,
    /// Leave the secrets in that file
    #[arg(long, requires = "review_out")]
    review_secrets: bool,
    /// A review's file or link, whose comments go into the report and into --review-out
    #[arg(long, value_name = "FILE")]
    comments: Vec<String>,
}

impl ShareFlags {
    /// The comments of all the copies, under the id of the first.
    pub fn discussion(&self) -> Result<Discussion> {
        let mut all = Discussion::default();
        for name in &self.comments {
            let copy = local::review(name)?.1.discussion();
            if all.id.is_empty() {
                all.id.clone_from(&copy.id);
            }
            all.merge(&copy);
        }
        Ok(all)
    }

    /// Writes the file of a repository's releases, if one is asked for.
    pub fn save_releases(&self, releases: &Releases, title: String) -> Result<()> {
        let Some(path) = &self.review_out else { return Ok(()) };
        let copies = self.comments.iter().map(|name| Ok(local::releases(name)?.1)).collect::<Result<Vec<_>>>()?;
        let id = copies.first().map_or(digest(&host::env()?.seed)[..24].into(), |copy| copy.list.id.clone());
        // A copy with another id has the same keys for the same releases.
        let discussions = copies.iter().flat_map(|copy| {
            copy.discussions().into_iter().map(|it| Discussion { id: it.id.replacen(&copy.list.id, &id, 1), ..it })
        });
        let discussions: Vec<_> = discussions.collect();
        let list = releases.list(id, title);
        let labels: HashMap<_, _> = list.releases.iter().map(|row| (row.key.clone(), row.label.clone())).collect();
        let failed = || format!("cannot write the review to {}", path.display());
        let (file, packed) = releases.file(list, &discussions, self.review_secrets).with_context(failed)?;
        let mut left_out = Vec::new();
        let mut caveats = Vec::new();
        for release in packed {
            let label = &labels[&release.key];
            left_out.extend(release.left_out.iter().map(|place| format!("{label}: {place}")));
            let caveat = release.review.err().map_or(release.caveat, |problem| format!("It is only listed: {problem}"));
            caveats.extend((!caveat.is_empty()).then(|| format!("{label}: {caveat}")));
        }
        self.write(path, &file, &left_out, caveats)
    }

    /// Saves a file, and says what it lacks.
    fn write(&self, path: &Path, file: &str, left_out: &[String], caveats: Vec<String>) -> Result<()> {
        save(path, file.as_bytes(), if self.review_secrets { Destination::Private } else { Destination::Named })?;
        let mut lines = vec![format!("\nSaved the review. To open it: chartroom serve {}", path.display())];
        lines.extend(self.review_secrets.then(|| "It holds the secrets, so only its owner can read it.".into()));
        lines.extend((!left_out.is_empty()).then(|| "Left out, unless --review-secrets is given:".into()));
        lines.extend(left_out.iter().take(MAX_LISTED_SECRETS).map(|place| format!("  {place}")));
        let unlisted = left_out.len().saturating_sub(MAX_LISTED_SECRETS);
        lines.extend((unlisted > 0).then(|| format!("  and {unlisted} more")));
        lines.extend(caveats.into_iter().filter(|caveat| !caveat.is_empty()));
        let _ = writeln!(std::io::stderr(), "{}", report::printable(&lines.join("\n")));
        Ok(())
    }

    /// Whether a review file is asked for.
    pub fn saves(&self) -> bool {
        self.review_out.is_some()
    }

    /// Writes the file, if one is asked for. `review` is what was printed.
    pub fn save(
        &self,
        review: &Review,
        mut discussion: Discussion,
        chart: &Rc<Chart>,
        spec: impl FnOnce() -> Result<UpgradeSpec>,
    ) -> Result<()> {
        let Some(path) = &self.review_out else { return Ok(()) };
        if discussion.id.is_empty() {
            discussion.id = digest(&host::env()?.seed)[..24].into();
        }
        let failed = || format!("cannot write the review to {}", path.display());
        let shared = Shared { discussion, ..portable(chart, &spec()?, review).with_context(failed)? };
        if self.review_secrets {
            let file = Document::new(&shared, &[])
                .and_then(|document| document.to_file())
                .map_err(|error| anyhow!("it {error}"));
            return self.write(path, &file.with_context(failed)?, &[], Vec::new());
        }
        let parcel = send(&Sending { shared, ..Sending::default() }, Some(review)).with_context(failed)?;
        let left_out: Vec<_> = parcel.suspects.iter().map(ToString::to_string).collect();
        self.write(path, &parcel.file, &left_out, vec![parcel.caveat])
    }
}
