//! Between the lines of an object's diff, counted through all its hunks, and the anchors of comments.

use chartroom_model::{Anchor, DiffLine, LineChange, ObjectReview};

const MAX_QUOTED_CHARACTERS: usize = 200;

fn lines(object: &ObjectReview) -> impl Iterator<Item = &DiffLine> {
    object.hunks.iter().flat_map(|hunk| &hunk.lines)
}

fn quote(line: &DiffLine) -> String {
    line.text.trim().chars().take(MAX_QUOTED_CHARACTERS).collect()
}

fn is_removed(line: &DiffLine) -> bool {
    line.change == LineChange::Removed
}

/// `name` is the object's anchor.
pub fn anchor_at(object: &ObjectReview, name: &str, number: usize) -> Option<Anchor> {
    let line = lines(object).nth(number)?;
    let alike = lines(object).filter(|other| other.field == line.field && is_removed(other) == is_removed(line));
    // A Secret may be unmasked now, and the comment outlasts that.
    let is_quoted = alike.count() > 1 && !name.starts_with("Secret/");
    let object = name.into();
    let path = line.field.clone();
    let line = Some(line).filter(|_| is_quoted);
    Some(Anchor { object, path, line: line.map(quote).unwrap_or_default(), removed: line.is_some_and(is_removed) })
}

pub fn has_line(object: &ObjectReview, quoted: &str) -> bool {
    lines(object).any(|line| quote(line) == quoted)
}

/// The field's line whose text is most like the quoted one. Masking changes only how a line ends.
pub fn line_of(object: &ObjectReview, anchor: &Anchor) -> Option<usize> {
    let of_field = lines(object).enumerate().filter(|(_, line)| !line.field.is_empty() && line.field == anchor.path);
    let best = of_field.max_by_key(|(_, line)| {
        let text = quote(line);
        let alike = text.bytes().zip(anchor.line.bytes()).take_while(|(own, quoted)| own == quoted).count();
        (text == anchor.line, alike, is_removed(line) == anchor.removed)
    });
    best.map(|(number, _)| number)
}
