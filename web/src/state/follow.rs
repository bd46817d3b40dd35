//! Joining what was saved on disk with what was typed in the page.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use chartroom_model::{Content, Files};
use chartroom_protocol::Source;

use super::{Action, Notice, State, Workspace};
use crate::form::{Served, ValuesFile};

/// What the page last heard from `chartroom serve`.
#[derive(Clone, Default, PartialEq)]
pub struct Disk {
    pub served: Option<Rc<Served>>,
    /// Why that may be out of date.
    pub fault: Option<String>,
}

impl State {
    pub(super) fn hear(&mut self, news: Result<Rc<Served>, String>) {
        self.disk.fault = news.as_ref().err().cloned();
        self.disk.served = news.ok().or(self.disk.served.take());
        self.catch_up();
    }

    /// Brings a workspace that follows the files up to date with them.
    pub(super) fn catch_up(&mut self) {
        let (Some(base), Some(served)) = (self.work.followed.clone(), self.disk.served.clone()) else { return };
        if (&base.files, &base.inputs) == (&served.files, &served.inputs) {
            return;
        }
        let clashes = self.work.rebase(&base, &served);
        if !clashes.is_empty() {
            let names = clashes.iter().map(source_name).collect::<Vec<_>>().join(", ");
            let message = format!("{names} changed on disk where you edited it here. Your version is still shown.");
            self.view.notice =
                Some(Notice::error(message).offering("Use the saved one", self.work.reverting(&clashes)));
        }
    }
}

impl Workspace {
    pub fn following(served: &Rc<Served>) -> Self {
        let work = Self { inputs: served.inputs.clone(), ..Self::default() };
        Self { followed: Some(served.clone()), ..work.with_chart(served.files.clone()) }
    }

    pub fn opening(served: &Rc<Served>) -> Action {
        Action::Open(Self::following(served), format!("Opened {}.", served.name))
    }

    /// The followed files that are not as they are on disk.
    pub fn edited_here(&self) -> Vec<Source> {
        let Some(served) = &self.followed else { return Vec::new() };
        let paths: BTreeSet<_> = served.files.keys().chain(self.files.keys()).collect();
        let chart = paths.into_iter().filter(|path| served.files.get(*path) != self.files.get(*path));
        let values = served.inputs.values.iter().filter(|file| !self.inputs.values.contains(file));
        chart.cloned().map(Source::Chart).chain(values.map(|file| Source::Values(file.name.clone()))).collect()
    }

    /// The action that makes these files as they are on disk. It can be undone.
    pub fn reverting(&self, sources: &[Source]) -> Action {
        let (mut work, served) = (self.clone(), self.followed.clone().unwrap_or_default());
        for source in sources {
            work.put(source, on_disk(&served, source));
        }
        Action::Open(work, "Dropped your edits to the files on disk.".into())
    }

    /// Repeats here what changed from `base` to `served`, and gives the files in which that would undo an edit.
    fn rebase(&mut self, base: &Served, served: &Rc<Served>) -> Vec<Source> {
        let paths: BTreeSet<_> = base.files.keys().chain(served.files.keys()).cloned().collect();
        let values = served.inputs.values.iter().map(|file| Source::Values(file.name.clone()));
        let mut clashes = Vec::new();
        for source in paths.into_iter().map(Source::Chart).chain(values) {
            let (old, new) = (on_disk(base, &source), on_disk(served, &source));
            let here = content(&self.files, &self.inputs.values, &source);
            if old == new || here == new {
                continue;
            }
            match (old, here, new) {
                (old, here, new) if here == old => self.put(&source, new),
                (Some(Content::Text(old)), Some(Content::Text(here)), Some(Content::Text(new)))
                    if let Ok(joined) = diffy::merge(&old, &here, &new) =>
                {
                    self.put(&source, Some(Content::Text(joined.into())));
                }
                _ => clashes.push(source),
            }
        }
        self.followed = Some(served.clone());
        clashes
    }

    fn put(&mut self, source: &Source, content: Option<Content>) {
        match (source, content) {
            (Source::Chart(path), Some(content)) => drop(Arc::make_mut(&mut self.files).insert(path.clone(), content)),
            (Source::Chart(path), None) => {
                Arc::make_mut(&mut self.files).remove(path);
                if self.shown_file == *path {
                    self.shown_file = self.files.keys().next().cloned().unwrap_or_default();
                }
            }
            (Source::Values(name), Some(Content::Text(text))) => match self.values_position(name) {
                Some(index) => self.inputs.values[index].text = text,
                None => self.inputs.values.insert(self.place_of(name), ValuesFile { name: name.clone(), text }),
            },
            (Source::Values(_) | Source::Set | Source::Past(_), _) => {}
        }
    }

    /// Where a values file that was deleted here goes back: after those that the command names before it.
    fn place_of(&self, name: &str) -> usize {
        let named = self.followed.iter().flat_map(|served| &served.inputs.values);
        let earlier = named.take_while(|file| file.name != name).filter_map(|file| self.values_position(&file.name));
        earlier.max().map_or(0, |index| index + 1)
    }
}

pub fn source_name(source: &Source) -> &str {
    match source {
        Source::Chart(name) | Source::Values(name) => name,
        Source::Set => "--set",
        Source::Past(_) => "the installed side",
    }
}

fn on_disk(served: &Served, source: &Source) -> Option<Content> {
    content(&served.files, &served.inputs.values, source)
}

fn content(files: &Files, values: &[ValuesFile], source: &Source) -> Option<Content> {
    match source {
        Source::Chart(path) => files.get(path).cloned(),
        _ => values.iter().find(|file| file.name == source_name(source)).map(|file| Content::Text(file.text.clone())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a file holds after it went from `old` to `new` on disk and to `here` in the page, and whether that clashed.
    fn joined(old: Option<&str>, here: Option<&str>, new: Option<&str>) -> (Option<String>, bool) {
        let served = |text: Option<&str>| {
            let files = text.map(|text| ("a".to_owned(), Content::from(text.as_bytes().to_vec())));
            Rc::new(Served { files: Arc::new(files.into_iter().collect()), ..Served::default() })
        };
        let mut work = Workspace::following(&served(here));
        let clashes = work.rebase(&served(old), &served(new));
        (work.files.get("a").map(|content| String::from_utf8_lossy(content.bytes()).into()), !clashes.is_empty())
    }

    #[test]
    fn changes_on_disk_join_those_made_here() {
        assert_eq!(joined(Some("1\n2\n3\n"), Some("a\n2\n3\n"), Some("1\n2\nc\n")), (Some("a\n2\nc\n".into()), false));
        assert_eq!(joined(Some("1"), Some("2"), Some("2")), (Some("2".into()), false));
        assert_eq!(joined(None, None, Some("1")), (Some("1".into()), false));
        assert_eq!(joined(Some("1"), Some("1"), None), (None, false));
        assert_eq!(joined(Some("1"), None, Some("1")), (None, false));
    }

    #[test]
    fn what_was_typed_here_outlasts_a_clash() {
        for (old, new) in [(Some("1"), Some("3")), (Some("1"), None), (None, Some("3"))] {
            assert_eq!(joined(old, Some("2"), new), (Some("2".into()), true));
        }
    }
}
