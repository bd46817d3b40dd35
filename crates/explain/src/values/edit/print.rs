//! Prints a tree of keys, each indented for its present place.

use super::tree::{Item, State, Tree};

impl Tree<'_> {
    pub fn print(mut self) -> String {
        self.roots().into_iter().for_each(|root| self.drop_emptied(root));
        let mut text = String::new();
        for item in self.parts.iter().map(|part| &self.items[*part]) {
            text += &item.body;
            self.print_children(item, 0, &mut text);
        }
        // The last line had no line break, and may have moved.
        if !self.layout.text.ends_with('\n') && text.ends_with(self.line_break) {
            text.truncate(text.len() - self.line_break.len());
        }
        text
    }

    /// Takes out the blocks within `block` that have lost all their keys, since Helm would read each as null.
    fn drop_emptied(&mut self, block: usize) {
        for child in self.items[block].children.clone().unwrap_or_default() {
            let Some(children) = self.items[child].children.clone() else { continue };
            self.drop_emptied(child);
            let keys = || children.iter().map(|it| &self.items[*it]).filter(|it| it.name.is_some());
            if keys().any(|it| matches!(it.state, State::Written | State::Added)) {
                continue;
            }
            if keys().any(|it| it.state != State::Gone) {
                self.items[child].state = State::Comment(String::new());
                continue;
            }
            let Item { above, body, heir, .. } = &self.items[child];
            let inner =
                children.iter().flat_map(|it| [&self.items[*it].above, &self.items[*it].body]).map(String::as_str);
            let trailing = body.find(" #").map_or("", |start| &body[start..]);
            let lines = [above.as_str(), trailing].into_iter().chain(inner).flat_map(str::lines).map(str::trim);
            let owner = heir.unwrap_or(child);
            let column = if owner == child { 0 } else { self.items[owner].column };
            let comments: String =
                lines.filter(|it| !it.is_empty()).map(|it| format!("{:column$}{it}{}", "", self.line_break)).collect();
            self.items[child] = Item::gone(self.items[child].name.clone());
            self.items[owner].above.insert_str(0, &comments);
        }
    }

    fn print_children(&self, block: &Item, column: usize, text: &mut String) {
        let column = column + block.indent;
        let children: Vec<_> = block.children.iter().flatten().map(|child| &self.items[*child]).collect();
        let is_gap = |item: &Item| item.name.is_none() && item.body.trim().is_empty();
        let has_gaps = column == 0 && children.iter().any(|item| is_gap(item));
        let mut note = "";
        // A blank line is held back until a key follows it, so that it goes with a key that has gone.
        let mut gap = "";
        let mut is_first = true;
        let mut has_lost_first = false;
        for item in children {
            if is_gap(item) {
                gap = &item.body;
                continue;
            }
            if item.state == State::Gone && item.above.is_empty() {
                has_lost_first |= is_first;
                continue;
            }
            if item.state == State::Added && has_gaps && gap.is_empty() && !is_first && item.children.is_some() {
                gap = self.line_break;
            }
            *text += if is_first && has_lost_first { "" } else { gap };
            gap = "";
            is_first = false;
            self.push_lines(&item.above, item.column, column, text);
            match &item.state {
                _ if item.name.is_none() => self.push_lines(&item.body, item.column, column, text),
                State::Gone => {}
                State::Comment(own) => {
                    if !own.is_empty() && own != note {
                        self.push_lines(&format!("# chartroom: {own}"), 0, column, text);
                    }
                    note = own;
                    for line in self.entry(item, 0).split_inclusive('\n') {
                        self.push_lines(&format!("# {line}"), 0, column, text);
                    }
                }
                State::Written | State::Added => {
                    note = "";
                    *text += &self.entry(item, column);
                }
            }
            self.print_children(item, column, text);
        }
    }

    /// The key of `item` at `column`, with its own lines.
    fn entry(&self, item: &Item, column: usize) -> String {
        let (first, rest) = item.body.split_at(item.body.find('\n').map_or(item.body.len(), |end| end + 1));
        let mut text = String::new();
        self.push_lines(&format!("{}{first}", item.key), 0, column, &mut text);
        self.push_lines(rest, item.column, column, &mut text);
        text
    }

    /// Adds `lines`, which are indented for the column `from`, as they are for the column `to`.
    fn push_lines(&self, lines: &str, from: usize, to: usize, text: &mut String) {
        for line in lines.split_inclusive('\n') {
            let blanks = line.len() - line.trim_start_matches(' ').len();
            let is_empty = line.trim_end_matches(['\r', '\n']).is_empty();
            text.extend(std::iter::repeat_n(' ', if is_empty { 0 } else { (blanks + to).saturating_sub(from) }));
            text.extend([&line[blanks..], if line.ends_with('\n') { "" } else { self.line_break }]);
        }
    }
}
