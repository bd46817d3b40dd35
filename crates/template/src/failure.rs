//! What went wrong in a function. The evaluator adds where.

use std::fmt;

use crate::Limit;

/// Why a function gave no value.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    /// A Go error or panic, in Go's words.
    #[error("{0}")]
    Message(String),
    /// The chart's own message, from `fail` or `required`.
    #[error("{0}")]
    Raised(String),
    /// A budget ran out.
    #[error(transparent)]
    Limit(#[from] Limit),
    /// This build leaves out a part that the chart needs.
    #[error("this build has no support for {0}")]
    Needs(Extra),
}

impl Failure {
    /// A Go error or panic with this text.
    pub fn new(message: impl ToString) -> Self {
        Self::Message(message.to_string())
    }
}

/// What a function returns.
pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

/// A heavy part that few charts need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    /// Key and certificate generation.
    Keys,
    /// The time zone database.
    TimeZones,
    /// Jinja templates.
    Jinja,
    /// The tables behind `\p{Greek}` and the like in a pattern.
    UnicodeClasses,
}

impl fmt::Display for Extra {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Keys => "keys and certificates",
            Self::TimeZones => "time zones",
            Self::Jinja => "Jinja templates",
            Self::UnicodeClasses => "Unicode classes in patterns",
        })
    }
}
