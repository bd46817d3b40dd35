//! A review on its way to or from someone else. `chartroom_share` has the format in which it travels.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Content, Discussion, Environments, Files, NamedFile, UpgradeSpec};

/// All that a review is. With nothing installed and no comments, it is just a chart and values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Shared {
    /// The new chart.
    pub files: Arc<Files>,
    /// The values, the flags and what is installed.
    pub spec: UpgradeSpec,
    /// Whether it opens in the Upgrade view.
    pub reviewing: bool,
    /// The comments and ticks.
    pub discussion: Discussion,
    /// How many secrets have a stand-in.
    pub left_out: u32,
    /// Named sets of the new values files.
    pub environments: Environments,
    /// The new values files that do not apply, each with its position among all.
    pub switched_off: Vec<(usize, NamedFile)>,
}

/// An address, and the chart archive that it gave.
pub type Download = (String, Content);

/// What to share, and how.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Sending {
    /// With its secrets.
    pub shared: Shared,
    /// What a link may name instead of holding.
    pub downloads: Vec<Download>,
    /// The secrets to leave in, by [`Suspect::number`].
    pub kept: Vec<u32>,
}

/// A review, ready to go.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parcel {
    /// What follows the playground's address in a link, from `#` on. Empty if that would be too long.
    pub fragment: String,
    /// The addresses that the link names.
    pub addresses: Vec<String>,
    /// The review as one file, which names no address.
    pub file: String,
    /// A line for each part that it holds.
    pub contents: Vec<String>,
    /// For the sender's [`Discussion::aliases`], so that the reader's ticks hold for the sender too.
    pub aliases: Vec<(String, String)>,
    /// What looks secret.
    pub suspects: Vec<Suspect>,
    /// How the review differs for lack of the secrets. Empty if it does not.
    pub caveat: String,
}

/// One text that looks secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Suspect {
    /// The same whichever others are kept.
    pub number: u32,
    /// The input in which it was first found.
    pub source: String,
    /// Where in that.
    pub place: String,
    /// What makes it look secret.
    pub why: String,
}

impl fmt::Display for Suspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str([&self.place, "in", &self.source, &self.why].join(" ").trim())
    }
}

/// What a link or a file holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Received {
    /// The addresses to download first. While there are any, `shared` is empty.
    pub needs: Vec<String>,
    /// The review.
    pub shared: Shared,
}
