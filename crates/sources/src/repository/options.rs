//! What a review of a repository is asked to do.

use chartroom_chart::SizeLimits;
use chartroom_model::{RenderEnv, RenderOptions};

/// What to review, and how.
#[derive(Clone)]
pub struct Options {
    /// Only what is declared in this folder or file is reviewed. Empty for the whole repository.
    pub path: String,
    /// The Helm, the cluster and the limits of every release.
    pub render: RenderOptions,
    /// How large a chart may be.
    pub sizes: SizeLimits,
    /// The clock and the randomness.
    pub env: RenderEnv,
    /// Whether to leave Secret data unmasked.
    pub show_secrets: bool,
    /// Whether releases and objects that do not change are described too. Otherwise they are only rendered.
    pub describes_unchanged: bool,
    /// How many releases to review at once.
    pub threads: usize,
}
