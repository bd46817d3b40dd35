//! A client's settings, and what it gives and tells.

use chartroom_chart::SizeLimits;
use chartroom_value::HelmVersion;

use crate::config::{Access, Paths};

pub(crate) const OCI_SCHEME: &str = "oci://";

/// What a [`Client`] is doing.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// Part of a file has arrived.
    Receiving {
        /// The file's name.
        name: &'a str,
        /// The bytes so far.
        received: u64,
        /// The bytes in all, if the server says.
        total: Option<u64>,
    },
    /// The transfer is over, whether or not it succeeded.
    Ended,
    /// A line for the user.
    Note(&'a str),
}

/// A chart's archive.
#[derive(Clone, Debug)]
pub struct Archive {
    /// The name that `helm pull` saves it under. It is never a path.
    pub file_name: String,
    /// The `.tgz` file.
    pub data: Vec<u8>,
}

/// Fetches charts with one user's configuration.
pub struct Client {
    /// Whose rules for versions apply.
    pub helm: HelmVersion,
    /// The limit on a chart also bounds its download.
    pub sizes: SizeLimits,
    /// Where Helm keeps its configuration and caches.
    pub paths: Paths,
    /// How to reach what a [`crate::Reference`] names.
    pub access: Access,
    /// Whether an archive that differs from its index's digest is refused. Otherwise it gets a warning.
    pub requires_digest_match: bool,
    /// Hears of progress, on the thread that made the call.
    pub progress: Box<dyn Fn(Progress<'_>) + Send + Sync>,
}

impl Default for Client {
    fn default() -> Self {
        Self {
            helm: HelmVersion::default(),
            sizes: SizeLimits::default(),
            paths: Paths::from_environment(),
            access: Access::default(),
            requires_digest_match: false,
            progress: Box::new(|_| ()),
        }
    }
}

impl Client {
    pub(crate) fn note(&self, line: &str) {
        (self.progress)(Progress::Note(line));
    }
}

/// The end of a message that says that no version fits.
pub(crate) fn newest(versions: &[&str]) -> String {
    match versions {
        [] => String::new(),
        _ => format!("; the newest versions are {}", versions[..versions.len().min(5)].join(", ")),
    }
}
