//! The functions of the npm package.

use std::rc::Rc;

use serde::Deserialize;

use crate::{Inputs, Past, Surroundings, UpgradeFlags};

/// One call on the session's chart. Its answer is JSON, as the command line would print it.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    /// In place of the session's, for this call alone.
    pub surroundings: Surroundings,
    /// The values and the settings.
    pub inputs: Inputs,
    /// Whether to leave Secret data unmasked in findings and reviews.
    pub show_secrets: bool,
    /// The function.
    pub job: Job,
}

/// What a [`Call`] does.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Job {
    /// `template`, `values` and `check` at once.
    Render {
        /// As for `--include-crds`.
        include_crds: bool,
    },
    /// `diff`.
    Diff {
        /// What is installed.
        past: Rc<Past>,
        /// How to upgrade.
        flags: UpgradeFlags,
    },
}
