//! Finds a text in all of a chart's files.

use chartroom_chart::File;
use chartroom_model::Matches;

use super::state::file_line;

const MAX_LINES: usize = 500;
/// A line is shown from this many characters before its match, if it would otherwise be cut before that.
const LEAD: usize = 40;

/// The lines of `files` that have `text`. Unless that has a capital letter, case does not matter.
pub fn search_files<'a>(files: impl IntoIterator<Item = &'a File>, text: &str) -> Matches {
    let mut files: Vec<_> = files.into_iter().filter(|_| !text.is_empty()).collect();
    let is_other = |file: &File| !file.path.contains("templates/") && !file.path.ends_with("values.yaml");
    files.sort_by_key(|file| (is_other(file), file.path.matches("charts/").count(), &file.path));
    let has_capital = text.contains(|it: char| it.is_ascii_uppercase());
    let mut matches = Matches::default();
    for (file, content) in files.into_iter().filter_map(|file| Some((file, str::from_utf8(&file.data).ok()?))) {
        let folded = if has_capital { content.to_owned() } else { content.to_ascii_lowercase() };
        if !folded.contains(text) {
            continue;
        }
        for (number, (line, folded)) in (1..).zip(content.lines().zip(folded.lines())) {
            let Some(start) = folded.find(text) else { continue };
            matches.total += 1;
            if matches.lines.len() < MAX_LINES {
                let lead =
                    line[..start].char_indices().nth_back(LEAD).filter(|_| line[..start].trim().len() > 2 * LEAD);
                let shown = lead.map_or_else(|| line.to_owned(), |(from, _)| format!("…{}", &line[from..]));
                matches.lines.push(file_line(file, number, shown.as_bytes()));
            }
        }
    }
    matches
}
