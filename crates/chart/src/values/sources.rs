//! The table that turns an [`Origin`] back into a source and a line.

use chartroom_model::SetKind;
use chartroom_template::Position;
use chartroom_value::{Origin, Str};

/// Charts number their sources below this and users above, so that either can be read without the other.
const FIRST_USER_ORIGIN: u32 = 1 << 31;
/// Ranges start at multiples of this, so that editing one file seldom renumbers the others and spoils their parses.
const ALIGNMENT: u32 = 1 << 14;

/// What kind of text set a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    /// The `values.yaml` of the chart or of a subchart.
    Chart,
    /// A user's values file.
    File,
    /// One `--set*` argument.
    Set(SetKind),
}

/// A text that sets values.
#[derive(Clone, Debug)]
pub struct Source {
    /// What it is.
    pub kind: SourceKind,
    /// A chart file's path, a values file's name, or a flag such as `--set`.
    pub name: String,
    /// The file's contents, or the flag's argument.
    pub text: Str,
    /// The origin of its first byte.
    pub base: Origin,
}

/// Where a key was written.
#[derive(Clone, Copy, Debug)]
pub struct Location<'a> {
    /// The text that holds it.
    pub source: &'a Source,
    /// Bytes from the start of that text.
    pub offset: usize,
}

impl Location<'_> {
    /// The line and the column in characters, both from 1.
    pub fn line_and_column(&self) -> (usize, usize) {
        line_and_column(&self.source.text, self.offset)
    }
}

/// Values sources, each with its own range of origins.
#[derive(Clone, Debug)]
pub struct Sources {
    sources: Vec<Source>,
    next: u32,
    end: u32,
}

impl Default for Sources {
    /// An empty table for a user's sources.
    fn default() -> Self {
        Self { sources: Vec::new(), next: FIRST_USER_ORIGIN, end: u32::MAX }
    }
}

impl Sources {
    pub(crate) fn for_chart() -> Self {
        Self { sources: Vec::new(), next: ALIGNMENT, end: FIRST_USER_ORIGIN }
    }

    /// The sources of a chart followed by those of a user.
    pub(crate) fn followed_by(&self, user: &Self) -> Self {
        Self { sources: [&*self.sources, &*user.sources].concat(), ..*user }
    }

    /// Numbers a source, and returns the origin of its first byte. Once the numbers run out, keys have no origin.
    pub fn add(&mut self, kind: SourceKind, name: &str, text: Str) -> Origin {
        let next = (u64::from(self.next) + text.len() as u64 + 1).next_multiple_of(ALIGNMENT.into());
        let Some(next) = u32::try_from(next).ok().filter(|&next| next <= self.end) else { return Origin::NONE };
        let base = Origin(std::mem::replace(&mut self.next, next));
        self.sources.push(Source { kind, name: name.into(), text, base });
        base
    }

    /// Every source, the chart's first, and a user's from weakest to strongest.
    pub fn all(&self) -> &[Source] {
        &self.sources
    }

    /// Where the key with this origin was written.
    pub fn locate(&self, origin: Origin) -> Option<Location<'_>> {
        let source = self.sources[..self.sources.partition_point(|source| source.base <= origin)].last()?;
        let offset = (origin.0 - source.base.0) as usize;
        (offset <= source.text.len()).then_some(Location { source, offset })
    }
}

pub(crate) fn line_and_column(text: &[u8], offset: usize) -> (usize, usize) {
    let Position { line, column, .. } = Position::of(text, offset);
    (line as usize, column as usize)
}
