//! Where a named template is defined, and where it is used.

use std::ops::Range;

use bstr::ByteSlice;
use chartroom_chart::File;
use chartroom_model::{FileLine, NamedTemplate};
use chartroom_template::inspect::{Calls, Mention, MentionKind};

use super::state::{Inspector, OpenFile, file_line};

/// The lines of `file` that have these offsets, which are in order.
fn lines_at(file: &File, offsets: impl Iterator<Item = usize>) -> Vec<FileLine> {
    let mut lines = (1..).zip(file.data.lines_with_terminator());
    let mut end = 0;
    let mut found = Vec::new();
    for offset in offsets {
        while end <= offset
            && let Some((number, text)) = lines.next()
        {
            end += text.len();
            found.extend((end > offset).then(|| file_line(file, number, text)));
        }
    }
    found
}

impl Inspector {
    /// The name at `offset`, with what is known of it.
    pub(super) fn named_at(&self, file: &OpenFile, offset: usize) -> Option<(Range<usize>, NamedTemplate)> {
        let mentions = Mention::all_in(file.outline.source());
        let mention = mentions.into_iter().find(|it| (it.range.start..=it.range.end).contains(&offset))?;
        if mention.kind == MentionKind::File {
            let folder = file.owners.first()?.chart.folder();
            let definitions = vec![self.line(&format!("{folder}templates{}", mention.name), 1)?];
            return Some((mention.range, NamedTemplate { definitions, uses: Vec::new() }));
        }

        // Values and other files are searched too, since `tpl` runs what they hold.
        let mut named = NamedTemplate::default();
        let is_code = |it: &&File| !it.path.ends_with(".md") && it.data.contains_str(&mention.name);
        for other in self.chart.files().iter().filter(is_code) {
            let mut mentions = Mention::all_in(&other.data);
            mentions.retain(|it| it.name == mention.name);
            let lines = |kind| lines_at(other, mentions.iter().filter(|it| it.kind == kind).map(|it| it.range.start));
            named.definitions.extend(lines(MentionKind::Definition));
            named.uses.extend(lines(MentionKind::Use));
        }

        // Only the render knows which definition wins, and what a computed name comes to.
        let calls = Calls::of(mention.name, &|watcher| _ = self.replay(watcher));
        let winner = calls.definition.and_then(|line| self.template_line(&line));
        named.definitions.sort_by_key(|it| Some(&it.file) != winner.as_ref().map(|winner| &winner.file));
        named.uses.extend(calls.callers.iter().filter_map(|line| self.template_line(line)));
        named.uses.sort();
        named.uses.dedup();
        Some((mention.range, named))
    }
}
