//! Why there is no render or review.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Finding, Review};

/// Why a request has no answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Problem {
    /// The cause, in Helm's words where it has any.
    pub message: String,
    /// The errors behind it, if the fault is in the chart or the values.
    pub findings: Vec<Finding>,
    /// What Helm warned of before it stopped.
    pub warnings: Vec<String>,
    /// What the lean worker lacks, when the full one could answer.
    pub needs: Option<String>,
    /// If the new side of an upgrade does not render: these findings, and all that is known about the values.
    #[serde(skip)]
    pub review: Option<Box<Review>>,
    /// Whether the fault is in an option of the render, which the page has in its settings.
    pub is_in_options: bool,
}

impl Problem {
    /// A problem with an option, such as the Kubernetes version.
    pub fn in_options(message: String) -> Self {
        Self { message, is_in_options: true, ..Self::default() }
    }

    /// A problem with no place.
    pub fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), ..Self::default() }
    }
}

impl From<Finding> for Problem {
    fn from(finding: Finding) -> Self {
        Self { message: finding.message.clone(), findings: vec![finding], ..Self::default() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}
