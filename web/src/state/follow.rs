//! Joining what was saved on disk with what was typed in the page.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_model::{Content, Edit, Files};
use chartroom_protocol::Source;

use super::workspace::Workspace;
use crate::form::{Inputs, Served, ValuesFile};

/// What the page last heard from `chartroom serve`.
#[derive(Clone, Default, PartialEq)]
pub struct Disk {
    pub served: Option<Rc<Served>>,
    /// Why that may be out of date.
    pub fault: Option<String>,
}

impl Disk {
    pub(super) fn update(&mut self, news: Result<Rc<Served>, String>) {
        self.fault = news.as_ref().err().cloned();
        self.served = news.ok().or(self.served.take());
    }
}

impl Workspace {
    pub fn following(served: &Rc<Served>) -> Self {
        let work = Self { inputs: served.inputs.clone(), ..Self::default() };
        Self { followed: Some(served.clone()), ..work.with_chart(served.files.clone()) }
    }

    /// All that makes the page's render differ from one of the files on disk, but for the settings.
    pub fn edited_here(&self) -> Vec<Source> {
        let Some(served) = &self.followed else { return Vec::new() };
        let named = &served.inputs.values;
        let chart = Edit::between(&served.files, &self.files).0.into_iter().map(|(path, _)| Source::Chart(path));
        let mut in_order = self.inputs.values.iter().filter(|file| named.iter().any(|it| it.name == file.name));
        let kept = |file: &ValuesFile| self.values_position(&file.name).is_some();
        let is_off = |file: &ValuesFile| !self.inputs.is_on(&file.name);
        let changed = named.iter().filter(|file| !kept(file) || in_order.next() != Some(file) || is_off(file));
        let values = changed.chain(self.only_here()).map(|file| Source::Values(file.name.clone()));
        chart.chain(values).chain((self.inputs.set != served.inputs.set).then_some(Source::Set)).collect()
    }

    /// The values files that count, and that the command does not name.
    pub fn only_here(&self) -> Vec<&ValuesFile> {
        let Some(served) = &self.followed else { return Vec::new() };
        let is_named = |file: &ValuesFile| served.inputs.values.iter().any(|it| it.name == file.name);
        let counts = |file: &ValuesFile| !file.text.is_empty() && self.inputs.is_on(&file.name);
        self.inputs.values.iter().filter(|file| counts(file) && !is_named(file)).collect()
    }

    /// The followed file that `file`, which is only here, comes after and so wins over.
    pub fn overridden_by(&self, file: &ValuesFile) -> Option<&str> {
        let named = &self.followed.as_ref()?.inputs.values;
        let earlier = &self.inputs.values[..self.values_position(&file.name)?];
        earlier.iter().rfind(|file| named.iter().any(|it| it.name == file.name)).map(|file| &*file.name)
    }

    /// Makes these as they are on disk.
    pub(super) fn revert(&mut self, sources: &[Source]) {
        let served = self.followed.clone().unwrap_or_default();
        for source in sources {
            // A values file that was moved goes back to its place too.
            self.put(source, None);
            self.put(source, on_disk(&served, source));
            self.inputs.environments.off.retain(|name| !matches!(source, Source::Values(own) if own == name));
        }
        self.settle_values();
        self.settle_clashes();
    }

    /// Forgets the clashes in files that are as on disk by now.
    pub(super) fn settle_clashes(&mut self) {
        let Self { clashes, followed, files, inputs, .. } = self;
        clashes
            .retain(|source| followed.as_ref().is_some_and(|it| on_disk(it, source) != content(files, inputs, source)));
    }

    /// Repeats here what has changed on disk, and notes the files in which that would undo an edit.
    pub(super) fn catch_up(&mut self, served: &Rc<Served>) {
        let Some(base) = self.followed.clone().filter(|base| !Rc::ptr_eq(base, served)) else { return };
        let mut base = Rc::unwrap_or_clone(base);
        self.followed = Some(served.clone());
        self.follow_renames(&mut base, served);
        let paths = Edit::between(&base.files, &served.files).0.into_iter().map(|(path, _)| Source::Chart(path));
        let values = served.inputs.values.iter().map(|file| Source::Values(file.name.clone()));
        for source in paths.chain(values) {
            let old = on_disk(&base, &source);
            let new = on_disk(served, &source);
            let here = content(&self.files, &self.inputs, &source);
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
                _ if self.clashes.contains(&source) => {}
                _ => self.clashes.push(source),
            }
        }
        if !self.files.contains_key(&self.shown_file) {
            self.shown_file = self.files.keys().next().cloned().unwrap_or_default();
        }
        self.settle_clashes();
    }

    /// Gives files, here and in `base`, the names that they have on disk now, so that edits go with them.
    fn follow_renames(&mut self, base: &mut Served, served: &Served) {
        let changes = Edit::between(&base.files, &served.files).0;
        for (old, _) in changes.iter().filter(|(_, content)| content.is_none()) {
            let is_free = |path: &String| !base.files.contains_key(path) && !self.files.contains_key(path);
            let moved = changes.iter().find(|(path, content)| content.as_ref() == base.files.get(old) && is_free(path));
            let Some((new, _)) = moved else { continue };
            for files in [&mut base.files, &mut self.files].map(Arc::make_mut) {
                let content = files.remove(old);
                files.extend(content.map(|content| (new.clone(), content)));
            }
            if self.shown_file == *old {
                self.shown_file.clone_from(new);
            }
        }
        // The same command may spell the path of a values file in another way.
        for (old, new) in base.inputs.values.iter_mut().zip(&served.inputs.values) {
            if let Some(index) = self.values_position(&old.name).filter(|_| self.values_position(&new.name).is_none()) {
                self.inputs.values[index].name.clone_from(&new.name);
                self.inputs.rename_in_environments(&old.name, &new.name);
            }
            old.name.clone_from(&new.name);
        }
        self.settle_values();
    }

    fn put(&mut self, source: &Source, content: Option<Content>) {
        match (source, content) {
            (Source::Chart(path), Some(content)) => _ = Arc::make_mut(&mut self.files).insert(path.clone(), content),
            (Source::Chart(path), None) => _ = Arc::make_mut(&mut self.files).remove(path),
            (Source::Values(name), Some(Content::Text(text))) => match self.values_position(name) {
                Some(index) => self.inputs.values[index].text = text,
                None => self.inputs.values.insert(self.place_of(name), ValuesFile { name: name.clone(), text }),
            },
            (Source::Values(name), _) => self.inputs.values.retain(|file| file.name != *name),
            (Source::Set, Some(Content::Text(text))) => self.inputs.set = text.to_string(),
            (Source::Set | Source::Past(_), _) => {}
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
    content(&served.files, &served.inputs, source)
}

fn content(files: &Files, inputs: &Inputs, source: &Source) -> Option<Content> {
    match source {
        Source::Chart(path) => files.get(path).cloned(),
        Source::Values(name) => {
            inputs.values.iter().find(|file| file.name == *name).map(|file| Content::Text(file.text.clone()))
        }
        Source::Set => Some(Content::Text(inputs.set.clone().into())),
        Source::Past(_) => None,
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
        let mut work = Workspace { followed: Some(served(old)), ..Workspace::following(&served(here)) };
        work.catch_up(&served(new));
        (work.files.get("a").map(|content| String::from_utf8_lossy(content.bytes()).into()), !work.clashes.is_empty())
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
