//! Bounds on a render, so that no chart can hang the tab or exhaust its memory.

use chartroom_value::{Entry, MAX_DEPTH, Str, Value};

/// How much one render may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Instructions run, and values visited by functions.
    pub steps: u64,
    /// Bytes of text, lists and maps made, whether or not they are kept.
    pub bytes: u64,
    /// `include`, `tpl` and `template` calls under way at once.
    pub calls: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 100_000_000, bytes: 512 << 20, calls: 100_000 }
    }
}

/// The limit that a render passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    /// See [`Limits::steps`].
    #[error("the render passed the limit of {0} steps")]
    Steps(u64),
    /// See [`Limits::bytes`].
    #[error("the render passed the limit of {0} bytes produced")]
    Bytes(u64),
    /// See [`Limits::calls`].
    #[error("the render passed the limit of {0} nested template calls")]
    Calls(u32),
    /// See [`MAX_DEPTH`].
    #[error("a value contains itself, or passed the limit of {MAX_DEPTH} nested levels")]
    Nesting,
    /// See [`chartroom_value::ReadLimit::Aliases`].
    #[error("a YAML document passed the limit on how much its aliases may copy")]
    Aliases,
}

/// What is left of the [`Limits`].
#[derive(Debug)]
pub struct Budget {
    limits: Limits,
    steps: u64,
    bytes: u64,
}

/// Scanning this many bytes takes about as long as one instruction.
const BYTES_PER_STEP: usize = 16;

impl Budget {
    /// A full budget.
    pub fn new(limits: Limits) -> Self {
        Self { limits, steps: limits.steps, bytes: limits.bytes }
    }

    /// The limits that this budget started from.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// The steps not yet spent.
    pub fn steps_left(&self) -> u64 {
        self.steps
    }

    /// Pays for work. A step is some tens of nanoseconds.
    #[inline]
    pub fn spend_steps(&mut self, steps: u64) -> Result<(), Limit> {
        self.steps = self.steps.checked_sub(steps).ok_or(Limit::Steps(self.limits.steps))?;
        Ok(())
    }

    /// Pays for memory.
    #[inline]
    pub fn spend_bytes(&mut self, bytes: usize) -> Result<(), Limit> {
        self.bytes = self.bytes.checked_sub(bytes as u64).ok_or(Limit::Bytes(self.limits.bytes))?;
        Ok(())
    }

    /// Checks that `count` things of `size` bytes could be paid for. A function whose result can be far larger than
    /// its arguments asks before it allocates; the evaluator pays for the result itself.
    pub fn afford(&self, count: u64, size: usize) -> Result<(), Limit> {
        if count.saturating_mul(size as u64) > self.bytes { Err(Limit::Bytes(self.limits.bytes)) } else { Ok(()) }
    }

    /// For a result whose size shows only as it is made. `make` is told the bytes left, and gives up past them.
    pub fn within_bytes<T>(&self, make: impl FnOnce(usize) -> Option<T>) -> Result<T, Limit> {
        make(self.bytes.try_into().unwrap_or(usize::MAX)).ok_or(Limit::Bytes(self.limits.bytes))
    }

    /// Pays for reading all of `value`, and checks that writing it out is affordable. After that it is safe to
    /// recurse over: it does not contain itself, and is not a small structure that unfolds into a huge one.
    pub fn weigh(&mut self, value: &Value) -> Result<(), Limit> {
        let mut written = 0;
        self.weigh_at(value, 0, &mut written)
    }

    fn weigh_at(&mut self, value: &Value, depth: usize, written: &mut u64) -> Result<(), Limit> {
        if depth > MAX_DEPTH {
            return Err(Limit::Nesting);
        }
        let length = if let Value::Str(text) | Value::Bytes(text) = value { text.len() } else { 0 };
        self.spend_steps(1 + (length / BYTES_PER_STEP) as u64)?;
        *written += (length + 2 * depth + size_of::<Value>()) as u64;
        self.afford(*written, 1)?;
        match value {
            Value::List(list) => list.items().iter().try_for_each(|item| self.weigh_at(item, depth + 1, written)),
            Value::Map(map) => map.entries().iter().try_for_each(|(key, entry)| {
                *written += key.len() as u64;
                self.weigh_at(&entry.value, depth + 1, written)
            }),
            _ => Ok(()),
        }
    }

    /// Pays for a copy of each list and map in `value`, which has been weighed.
    pub fn spend_on_containers(&mut self, value: &Value) -> Result<(), Limit> {
        match value {
            Value::List(list) => list.items().iter().try_for_each(|item| self.spend_on_containers(item))?,
            Value::Map(map) => map.entries().values().try_for_each(|entry| self.spend_on_containers(&entry.value))?,
            _ => return Ok(()),
        }
        self.spend_on(value)
    }

    /// Pays for the memory of a newly made `value`, not counting what it holds.
    pub fn spend_on(&mut self, value: &Value) -> Result<(), Limit> {
        self.spend_bytes(match value {
            Value::Str(text) | Value::Bytes(text) => text.len(),
            Value::List(list) => (list.len() + 2) * size_of::<Value>(),
            // A B-tree node has room for eleven entries.
            Value::Map(map) => map.len().max(11) * size_of::<(Str, Entry)>(),
            _ => 0,
        })
    }
}
