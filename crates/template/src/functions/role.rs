//! What a function does with its arguments, as far as the budget and the trace need to know.

/// How a function's result comes from its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Reads all of its arguments, to any depth, and makes something new. Right for most functions.
    Compute,
    /// The same, and each line of the result is about one value of the argument.
    Yaml,
    /// Like `Compute`, and the result is the argument as JSON.
    Json,
    /// Like `Compute`, and the result is what the argument says as YAML or JSON.
    Parse,
    /// A copy that keeps the history of each entry.
    Copy,
    /// Looks no further than the top of its arguments, and returns a small value or part of an argument.
    Inspect,
    /// Puts its arguments, or their items, in a new container.
    Gather,
    /// Makes a new container from what the keys of its maps are or hold.
    Entries,
    Dict,
    Set,
    /// Follows its other arguments, as keys, into the first.
    Get,
    Dig,
    Pluck,
    Default,
    Coalesce,
    Ternary,
    /// Asks whether the cluster serves an API.
    HasApi,
    /// Reads the cluster.
    Lookup,
    And,
    Or,
    Include,
    Tpl,
}

impl Role {
    /// Whether the arguments must be weighed first.
    pub fn reads_deeply(self) -> bool {
        matches!(self, Self::Compute | Self::Yaml | Self::Json | Self::Parse | Self::Copy)
    }

    /// Whether the result is new memory.
    pub fn allocates(self) -> bool {
        self.reads_deeply() || matches!(self, Self::Gather | Self::Entries | Self::Dict | Self::Pluck | Self::Lookup)
    }
}
