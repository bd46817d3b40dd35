//! What `chartroom serve` tells the page.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::{Files, Inputs};

/// The chart and values that the command names, as they are on disk. Drafts store this.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Served {
    /// Changes whenever a file may have.
    pub revision: String,
    /// The same for every run with the same chart and flags.
    pub draft_key: String,
    /// The chart, as the command names it.
    pub name: String,
    /// Its files, with packed subcharts unpacked.
    pub files: Rc<Files>,
    /// The values files and the flags.
    pub inputs: Inputs,
}
