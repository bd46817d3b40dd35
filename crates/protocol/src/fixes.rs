//! Edits to the user's values files that a render proves. web/js/fixes asks for them, and shows each before it is made.

use std::sync::Arc;

use chartroom_model::{Finding, Hunk};
use serde::{Deserialize, Serialize};

use crate::Proposal;

/// Asks for edits to the values of the worker's chart.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FixRequest {
    /// What to look for.
    pub task: FixTask,
    /// The values. Its flags count only in an upgrade.
    pub proposal: Proposal,
    /// Whether the findings are those of the review, or else of the render alone.
    pub is_upgrade: bool,
}

/// What a [`FixRequest`] looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FixTask {
    /// An [`OfferedFix`] for each finding that has a fix.
    Offer,
    /// One [`EditPreview`] with every fix that switches nothing on.
    FixAll,
    /// One [`EditPreview`] that moves the values from the installed chart to the new one.
    Migrate,
}

/// A finding with its fix.
#[derive(Debug, Serialize)]
pub struct OfferedFix {
    /// Its fix has a title and no edits.
    pub finding: Finding,
    /// What the fix does.
    pub preview: EditPreview,
}

/// An edit that has yet to be made. Like the editors, it shows the user's files unmasked.
#[derive(Debug, Default, Serialize)]
pub struct EditPreview {
    /// What it comes to, in a few words.
    pub summary: String,
    /// What the user should know before making it.
    pub cautions: Vec<String>,
    /// What becomes of each value, with those that need a decision first.
    pub account: Vec<AccountGroup>,
    /// The files that change.
    pub files: Vec<EditedFile>,
}

/// The values that have one outcome.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AccountGroup {
    /// The outcome.
    pub heading: &'static str,
    /// A sentence for each value, with names between backticks.
    pub lines: Vec<String>,
    /// Whether they leave the user something to decide.
    pub is_open: bool,
    /// Whether they are seldom worth reading.
    pub is_folded: bool,
}

/// A values file after an edit.
#[derive(Debug, Serialize)]
pub struct EditedFile {
    /// Its name.
    pub name: String,
    /// All of it.
    pub text: Arc<String>,
    /// How it changes.
    pub hunks: Vec<Hunk>,
}
