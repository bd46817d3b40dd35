//! The flags with which a review is passed on, and its comments come back.

use std::io::Write;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow};
use chartroom_chart::Chart;
use chartroom_model::{Discussion, Review, Sending, Shared, UpgradeSpec};
use chartroom_remote::{Destination, save};
use chartroom_session::{portable, send};
use chartroom_share::{Document, digest};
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
        let mut lines = vec![format!("\nSaved the review. To open it: chartroom serve {}", path.display())];
        if self.review_secrets {
            let file = Document::new(&shared, &[])
                .and_then(|document| document.to_file())
                .map_err(|error| anyhow!("it {error}"));
            save(path, file.with_context(failed)?.as_bytes(), Destination::Private)?;
            lines.push("It holds the secrets, so only its owner can read it.".into());
        } else {
            let parcel = send(&Sending { shared, ..Sending::default() }, Some(review));
            let parcel = parcel.with_context(failed)?;
            save(path, parcel.file.as_bytes(), Destination::Named)?;
            let listed = parcel.suspects.iter().take(MAX_LISTED_SECRETS);
            lines.extend((listed.len() > 0).then(|| "Left out, unless --review-secrets is given:".into()));
            lines.extend(listed.map(|it| format!("  {}", [&it.place, "in", &it.source, &it.why].join(" ").trim())));
            let unlisted = parcel.suspects.len().saturating_sub(MAX_LISTED_SECRETS);
            lines.extend((unlisted > 0).then(|| format!("  and {unlisted} more")));
            lines.extend(Some(parcel.caveat).filter(|caveat| !caveat.is_empty()));
        }
        let _ = writeln!(std::io::stderr(), "{}", report::printable(&lines.join("\n")));
        Ok(())
    }
}
