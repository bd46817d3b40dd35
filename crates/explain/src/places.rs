//! Turns origins and template positions into files and lines.

use std::ops::Range;

use bstr::ByteSlice;
use chartroom_chart::{Source, SourceKind as Kind};
use chartroom_model::{At, Side, SourceKind};
use chartroom_template::{Place, Trace};
use chartroom_value::Origin;

use crate::Explainer;

/// A column this far along is of no use to a reader, and finding it for each key of a one-line file is quadratic.
const MAX_COLUMN_BYTES: usize = 4096;

/// The bytes of the key or the plain value that starts at `offset`.
fn word_at(text: &[u8], offset: usize, kind: SourceKind) -> Range<usize> {
    let rest = text.get(offset..).unwrap_or_default();
    let line = rest[..rest.len().min(MAX_COLUMN_BYTES)].lines().next().unwrap_or_default();
    let is_end = |index: &usize| match line[*index..] {
        [b'=', ..] => kind == SourceKind::Set,
        [b':'] | [b':', b' ' | b'\t', ..] | [b' ', b'#', ..] | [b',' | b'}', ..] => true,
        [b']', ..] => kind != SourceKind::Set,
        _ => false,
    };
    let length = match line {
        [quote @ (b'"' | b'\''), inner @ ..] => inner.find_byte(*quote).map(|end| end + 2),
        _ => (0..line.len()).find(is_end),
    };
    offset..offset + line[..length.unwrap_or(line.len())].trim_ascii_end().len()
}

impl<'a> Explainer<'a> {
    /// Where the key with this origin was written.
    pub fn at(&self, origin: Origin) -> Option<At> {
        let location = self.render.sources.locate(origin)?;
        Some(self.at_offset(location.source, location.offset))
    }

    pub(crate) fn at_offset(&self, source: &Source, offset: usize) -> At {
        let mut cache = self.line_starts.borrow_mut();
        let starts = cache.entry(source.base).or_insert_with(|| {
            [0].into_iter().chain(memchr::memchr_iter(b'\n', &source.text).map(|newline| newline + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        let before = source.text.get(starts[line - 1]..offset).filter(|before| before.len() <= MAX_COLUMN_BYTES);
        let side = self.side_of(source);
        let (kind, line) = match source.kind {
            Kind::Set(_) if side == Side::Installed => (SourceKind::Set, 1),
            Kind::Chart => (SourceKind::Chart, line),
            Kind::File => (SourceKind::Values, line),
            Kind::Set(_) => {
                let settings = self.render.sources.all().iter().filter(|other| other.kind == source.kind);
                (SourceKind::Set, settings.take_while(|other| other.base <= source.base).count())
            }
        };
        let column = before.map(|before| before.chars().count() as u32 + 1);
        let range = Some(word_at(&source.text, offset, kind));
        At { column, side, range, ..At::line(kind, source.name.clone(), line as u32) }
    }

    fn side_of(&self, source: &Source) -> Side {
        if self.first_installed.is_some_and(|first| source.base >= first) { Side::Installed } else { Side::New }
    }

    /// Whether the user wrote the key with this origin.
    pub(crate) fn is_users(&self, origin: Origin) -> bool {
        self.render.sources.locate(origin).is_some_and(|location| location.source.kind != Kind::Chart)
    }

    /// The line `line` of the template that goes by `name`.
    pub(crate) fn in_template(&self, name: &str, line: u32, column: u32) -> At {
        let file = self.render.resolved.as_ref().and_then(|chart| chart.file_of(name));
        At { column: Some(column), ..At::line(SourceKind::Chart, file.unwrap_or_else(|| name.to_owned()), line) }
    }

    /// A place of the trace.
    pub fn at_place(&self, trace: &Trace, place: Place) -> At {
        let spot = trace.spot(place);
        self.in_template(spot.file, spot.position.line, spot.position.column)
    }

    /// The text that a place is in.
    pub(crate) fn text_at(&self, at: &At) -> Option<&'a [u8]> {
        match at.source {
            SourceKind::Chart => self.chart.files().iter().find(|file| file.path == at.file).map(|file| &*file.data),
            SourceKind::Values => {
                let mut sources = self.render.sources.all().iter();
                let is_meant =
                    |it: &&Source| it.kind == Kind::File && it.name == at.file && self.side_of(it) == at.side;
                sources.rfind(is_meant).map(|source| &*source.text)
            }
            _ => None,
        }
    }
}
