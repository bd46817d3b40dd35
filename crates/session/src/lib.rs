//! The one driver: specs go in, and renders, findings and reviews come out. It does no I/O.
//!
//! | To | Call |
//! |---|---|
//! | Load a chart | [`load_chart`] |
//! | Render it, or list its findings | [`Job::render`], [`Job::findings`] |
//! | Review an upgrade offline | [`Reviewer::review`] |
//! | Review one against a cluster | [`Job::plan`], which the former calls too |
//! | Compare environments | [`compare_environments`] |
//! | Move values to a new chart version | [`migrate()`], [`Reviewer::migrate`] |
//! | Offer fixes, or make them | [`Job::findings_with_fixes`], [`Reviewer::review_with_fixes`], [`fix`], [`Reviewer::fix`] |
//! | Show each fix before it is made | [`offers`], [`Reviewer::offers`] |
//! | Look inside its templates | [`Job::inspector`] |
//! | Find the values that set a field | [`how()`] |
//! | Pass a review on | [`portable`], [`send`], [`receive`], [`restore`] |
//! | Say what went wrong | [`Failure::explain`] |
//!
//! These are separate functions, so that the lean worker links rendering alone.

mod charts;
mod contents;
mod deployer;
mod environments;
mod failure;
mod fingerprints;
mod fixes;
mod how;
mod inspection;
mod installed;
mod job;
mod migrate;
mod plan;
mod releases;
mod restore;
mod reviewer;
mod share;
mod trial;

pub use chartroom_migrate::how::split_assignment;
pub use chartroom_migrate::{MigratedValue, Migration, Outcome, Progress};
pub use charts::{editable, helm_version, load_chart, load_files, load_spec_files, reload_chart};
pub use deployer::post_rendered;
pub use environments::compare_environments;
pub use failure::Failure;
pub use fixes::{Fixed, Offer, fix, offers};
pub use how::{field_on_line, how};
pub use job::{Job, user_values};
pub use migrate::{UpgradeMigration, migrate};
pub use plan::{Against, ReviewOptions, asked_merge, merge_flags};
pub use releases::{PackedRelease, releases_file, releases_file_with, seen};
pub use restore::restore;
pub use reviewer::Reviewer;
pub use share::{make_portable, mark_seen, objects_file, portable, receive, records_file, send};
