//! Carries moves out in the user's files, of which several may set one key, and tells how they changed.

use std::ops::Range;

use chartroom_chart::{SourceKind, UserValues};
use chartroom_explain::{Edit, Move, OldKey, ValuesEditor, Write, entry_at};
use chartroom_model::{At, Content, NamedFile, Problem, TextEdit};
use chartroom_value::{HelmVersion, Origin};
use imara_diff::{Algorithm, Diff, InternedInput};
use sha2::{Digest, Sha256};

use crate::paths::value_at;

/// The user's files, with the values that they and the flags give.
pub struct Files<'a> {
    pub files: &'a [NamedFile],
    user: &'a UserValues,
    helm: HelmVersion,
}

impl<'a> Files<'a> {
    pub fn new(files: &'a [NamedFile], user: &'a UserValues, helm: HelmVersion) -> Self {
        Self { files, user, helm }
    }

    /// Where the key with this origin is written.
    pub fn place(&self, origin: Origin) -> Option<At> {
        let location = self.user.sources.locate(origin)?;
        let name = &location.source.name;
        Some(match location.source.kind {
            SourceKind::File => {
                At::line(chartroom_model::SourceKind::Values, name, location.line_and_column().0 as u32)
            }
            _ => At::line(chartroom_model::SourceKind::Set, name, 1),
        })
    }

    /// The position of the file whose key has this origin.
    pub fn position(&self, origin: Origin) -> Option<usize> {
        let source = self.user.sources.locate(origin)?.source;
        self.files.iter().rposition(|file| source.kind == SourceKind::File && file.name == source.name)
    }

    /// The positions of the files in which a key cannot be commented out.
    pub fn without_comments(&self) -> Vec<usize> {
        let is_in_braces = |file: &NamedFile| match &file.content {
            Content::Text(text) => ValuesEditor::new(&file.name, text, self.helm).is_ok_and(|it| it.is_in_braces()),
            _ => false,
        };
        (0..self.files.len()).filter(|position| is_in_braces(&self.files[*position])).collect()
    }

    /// All the files after `moves`.
    pub fn rearranged(&self, moves: &[Move]) -> Result<Vec<NamedFile>, Problem> {
        let moves: Vec<_> = moves.iter().filter(|it| !it.writes.is_empty() || it.old_key != OldKey::Stays).collect();
        let edit = |(position, file): (usize, &NamedFile)| {
            let problem = |cause: &dyn std::fmt::Display| Problem::new(format!("cannot edit {}: {cause}", file.name));
            let Content::Text(text) = &file.content else {
                return if moves.is_empty() { Ok(file.clone()) } else { Err(problem(&"it is not UTF-8; save it so")) };
            };
            let editor = ValuesEditor::new(&file.name, text, self.helm).map_err(|error| problem(&error))?;
            let own: Vec<_> = moves.iter().filter_map(|it| self.in_file(it, position, &editor)).collect();
            if own.is_empty() {
                return Ok(file.clone());
            }
            Ok(NamedFile::text(&file.name, editor.rearranged(&own).map_err(|error| problem(&error))?))
        };
        self.files.iter().enumerate().map(edit).collect()
    }

    /// What `edit` comes to in one file. A value that a later file overrides moves too, since it may serve elsewhere.
    fn in_file(&self, edit: &Move, position: usize, editor: &ValuesEditor) -> Option<Move> {
        let own = value_at(editor.values(), &edit.from.0)?;
        let winner = entry_at(&self.user.values, &edit.from.0)?;
        if self.position(winner.origin) == Some(position)
            || own.same_data(&winner.value) && edit.writes.iter().all(|it| !it.appends)
        {
            return Some(edit.clone());
        }
        let unchanged = edit.writes.iter().take_while(|write| !write.appends && write.value.same_data(&winner.value));
        let writes: Vec<_> = unchanged.take(1).map(|write| Write::new(write.path.clone(), own.clone())).collect();
        let old_key = match &edit.old_key {
            OldKey::Goes if writes.is_empty() => {
                OldKey::BecomesComment("a later value overrode this one, and has moved".into())
            }
            other => other.clone(),
        };
        Some(Move { from: edit.from.clone(), writes, old_key })
    }
}

/// `edit` of `file`, as a fix has it.
pub fn text_edit(file: &NamedFile, Edit { range, text }: Edit) -> TextEdit {
    let sha256 = base16ct::lower::encode_string(&Sha256::digest(file.content.bytes()));
    TextEdit { file: file.name.clone(), sha256, start: range.start, end: range.end, text }
}

/// The bytes of the lines that differ, in `old` and in `new`.
fn changed_lines(old: &str, new: &str) -> Vec<[Range<usize>; 2]> {
    let starts = |text: &str| {
        [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).chain([text.len()]).collect::<Vec<_>>()
    };
    let starts = [old, new].map(starts);
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let bytes = |side: usize, lines: Range<u32>| starts[side][lines.start as usize]..starts[side][lines.end as usize];
    diff.hunks().map(|hunk| [bytes(0, hunk.before), bytes(1, hunk.after)]).collect()
}

/// The edits that turn `old` into `new`. They leave out what a line still ends with, which may be a secret.
pub fn text_edits(old: &NamedFile, new: &NamedFile) -> Vec<TextEdit> {
    let (Content::Text(before), Content::Text(after)) = (&old.content, &new.content) else { return Vec::new() };
    let edit = |[gone, came]: [Range<usize>; 2]| {
        let pairs = before[gone.clone()].chars().rev().zip(after[came.clone()].chars().rev());
        let kept: usize = pairs.take_while(|(one, other)| one == other).map(|(letter, _)| letter.len_utf8()).sum();
        text_edit(old, Edit { range: gone.start..gone.end - kept, text: after[came.start..came.end - kept].into() })
    };
    changed_lines(before, after).into_iter().map(edit).collect()
}
