//! A review as a link or a file, with no I/O. docs/reviews.md describes the format.
//!
//! A [`Document`] is what travels. Reading one trusts nothing in it, and downloads nothing: the caller does that for
//! each of [`Document::addresses`].

mod chart;
mod discussion;
mod document;
mod envelope;
mod environments;
mod received;
mod releases;
mod secrets;
mod stored;
mod version_1;

pub use chart::{Published, digest};
pub use document::Document;
pub use envelope::{MAX_FILE_BYTES, MAX_LINK_BYTES, MAX_UNPACKED_LINK_BYTES, is_review};
pub use received::stand_ins;
pub use releases::{ListedRelease, Note, ReleaseList, ReleasesFile, is_releases_file};
pub use secrets::{Clues, Redactor};

/// The version of the format that is written, and the newest that is read.
pub const VERSION: u64 = 2;

/// Why a review cannot be read or written. It completes "This link ..." or "FILE ...".
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// It is something else altogether.
    #[error("is not a chartroom review")]
    NotAReview,
    /// Its version is above [`VERSION`].
    #[error("is from a newer chartroom (format {0}; this one reads format {VERSION}), so open it in a newer one")]
    Newer(u64),
    /// The same for the review of a repository, whose format has versions of its own.
    #[error("is from a newer chartroom (format {0} of a repository's review), so open it in a newer one")]
    NewerReleases(u64),
    /// A link does not unpack.
    #[error(
        "is damaged, and was probably cut short or changed on its way; ask for it again, or for the review as a file"
    )]
    Garbled,
    /// It does not follow the format.
    #[error("is damaged: {0}")]
    Damaged(String),
    /// One of the user's files cannot be stored in it.
    #[error("cannot hold {0}, which is not UTF-8 text")]
    NotText(String),
    /// It is past a limit.
    #[error("is too large: {0}")]
    TooLarge(String),
    /// A chart that it names is not to be had as it was.
    #[error("names the chart at {address}, which {cause}; ask for the review as a file")]
    Download {
        /// The chart's.
        address: String,
        /// What is wrong with it.
        cause: String,
    },
}
