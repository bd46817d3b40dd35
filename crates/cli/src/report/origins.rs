//! Where values come from, for a terminal.

use std::fmt::Write;

use chartroom_model::{Layer, ValueRow};

use super::printable;

/// Each value with the layers that had a say in it. A map with keys is told through them.
pub fn origins(rows: &[ValueRow], with_comments: bool) -> String {
    let mut text = String::new();
    for (index, row) in rows.iter().enumerate() {
        let has_keys = rows.get(index + 1).is_some_and(|next| next.keys.len() > row.keys.len());
        if has_keys && row.beat.is_empty() {
            continue;
        }
        if with_comments {
            row.comment.iter().flat_map(|comment| comment.lines()).for_each(|line| _ = writeln!(text, "# {line}"));
        }
        _ = match &row.computed {
            Some(_) if has_keys => writeln!(text, "{}:", row.path),
            Some(value) => writeln!(text, "{}: {value}", row.path),
            None if row.null_default().is_some() => writeln!(text, "{}: (not set)", row.path),
            None if row.deleted_by.is_some() => writeln!(text, "{}: (deleted)", row.path),
            None => writeln!(text, "{}: (not passed to the templates)", row.path),
        };
        row.origin.iter().for_each(|layer| _ = writeln!(text, "  from {}", describe(layer)));
        row.deleted_by.iter().for_each(|layer| _ = writeln!(text, "  by the null in {}", describe(layer)));
        for layer in &row.beat {
            let offered = layer.value.as_ref().map(|it| if it.is_object() { "a map".into() } else { it.to_string() });
            _ = writeln!(text, "  over {} from {}", offered.unwrap_or_default(), describe(layer));
        }
    }
    printable(&text)
}

fn describe(layer: &Layer) -> String {
    let from = layer.from.as_ref().map(|path| format!(" {path}")).unwrap_or_default();
    format!("{} ({}{from})", layer.at, layer.kind.label())
}
