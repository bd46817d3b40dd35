//! The files of one side of a review, by their paths from the repository's root. No path leads out of it.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use regex_lite::Regex;

use super::node::{File, Spot};
use super::parallel::Memo;
use crate::place::Result;

/// How many links may lead to one another.
const MAX_LINKS: usize = 4;

/// Reads a regular file of a [`Tree`].
pub type ReadFile = Box<dyn Fn(&str) -> io::Result<Vec<u8>> + Send + Sync>;

/// A folder, a git revision or files in memory. Each file is read once, when it is first needed.
pub struct Tree {
    /// Each path, with that of the regular file that it leads to.
    paths: BTreeMap<String, String>,
    read: ReadFile,
    files: Memo<String, std::result::Result<Arc<File>, String>>,
}

impl Tree {
    /// `links` are symbolic links with their targets. One that leaves the tree is left out.
    pub fn new(files: Vec<String>, links: &[(String, String)], read: ReadFile) -> Arc<Self> {
        let paths = files.into_iter().map(|path| (path.clone(), path)).collect();
        let mut tree = Self { paths, read, files: Memo::default() };
        let mut waiting: Vec<_> =
            links.iter().filter_map(|(link, target)| Some((link, join(parent(link), target)?))).collect();
        for _ in 0..MAX_LINKS {
            let mut found = Vec::new();
            waiting.retain(|(link, target)| {
                let before = found.len();
                let reached = tree.paths.get_key_value(target).into_iter().chain(tree.entries_under(target));
                let reached = reached.filter(|_| !is_within(link, target));
                found.extend(reached.map(|(path, real)| (format!("{link}{}", &path[target.len()..]), real.clone())));
                found.len() == before
            });
            tree.paths.extend(found);
        }
        Arc::new(tree)
    }

    /// Files in memory.
    pub fn of(files: BTreeMap<String, Vec<u8>>) -> Arc<Self> {
        let paths = files.keys().cloned().collect();
        Self::new(paths, &[], Box::new(move |path| Ok(files.get(path).ok_or(io::ErrorKind::NotFound)?.clone())))
    }

    /// The same files, of which some have other contents.
    pub(crate) fn edited(self: &Arc<Self>, edited: BTreeMap<String, Vec<u8>>) -> Arc<Self> {
        let whole = self.clone();
        let read = move |path: &str| edited.get(path).map_or_else(|| (whole.read)(path), |bytes| Ok(bytes.clone()));
        Arc::new(Self { paths: self.paths.clone(), read: Box::new(read), files: Memo::default() })
    }

    /// Some of these files under other paths. Each of `copies` is a new path and a present one.
    pub(crate) fn rearranged(self: &Arc<Self>, copies: Vec<(String, &str)>) -> Arc<Self> {
        let paths = copies.into_iter().filter_map(|(new, old)| Some((new, self.paths.get(old)?.clone()))).collect();
        let whole = self.clone();
        Arc::new(Self { paths, read: Box::new(move |path| (whole.read)(path)), files: Memo::default() })
    }

    fn entries_under(&self, folder: &str) -> impl Iterator<Item = (&String, &String)> + use<'_> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.paths.range(prefix.clone()..).take_while(move |(path, _)| path.starts_with(&prefix))
    }

    /// The files in a folder, at any depth.
    pub(crate) fn under(&self, folder: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.entries_under(folder).map(|(path, _)| path.as_str())
    }

    /// Every file once, by its own path.
    pub(crate) fn regular_files(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().filter(|(path, real)| path == real).map(|(path, _)| path.as_str())
    }

    pub(crate) fn is_file(&self, path: &str) -> bool {
        self.paths.contains_key(path)
    }

    /// Whether there is a folder with files in it.
    pub fn is_folder(&self, path: &str) -> bool {
        self.under(path).next().is_some()
    }

    pub(crate) fn is_chart(&self, folder: &str) -> bool {
        self.is_file(&child(folder, "Chart.yaml"))
    }

    /// `named_at` is blamed if there is no such file.
    pub(crate) fn file(&self, path: &str, named_at: &Spot) -> Result<Arc<File>> {
        let real =
            self.paths.get(path).ok_or_else(|| named_at.error(format!("the repository has no file `{path}`")))?;
        let read = || (self.read)(real).map(|bytes| File::new(real, bytes)).map_err(|error| error.to_string());
        self.files.get(real.clone(), read).map_err(|cause| named_at.error(format!("cannot read `{path}`: {cause}")))
    }

    /// The files that match, in order. With `crosses`, even a single `*` takes in slashes.
    pub(crate) fn matching(&self, pattern: &str, crosses: bool) -> Vec<&str> {
        let Some(wild) = pattern.find(['*', '?', '[']) else {
            return Vec::from_iter(self.paths.get_key_value(pattern).map(|(path, _)| path.as_str()));
        };
        let glob = Glob::new(pattern, crosses);
        self.under(parent(&pattern[..wild])).filter(|path| glob.matches(path)).collect()
    }

    pub(crate) fn folders(&self) -> BTreeSet<&str> {
        self.paths.keys().flat_map(|path| path.match_indices('/').map(|(slash, _)| &path[..slash])).collect()
    }
}

/// A pattern with `*`, `**`, `?` and `[...]`. A malformed one matches nothing.
pub(crate) struct Glob(Option<Regex>);

impl Glob {
    pub fn new(pattern: &str, crosses: bool) -> Self {
        let any = if crosses { "." } else { "[^/]" };
        let mut expression = String::from("^");
        let mut rest = pattern;
        while let Some(first) = rest.chars().next() {
            let (length, part) = match first {
                _ if rest.starts_with("**/") => (3, "(.*/)?".into()),
                _ if rest.starts_with("**") => (2, ".*".into()),
                '*' => (1, format!("{any}*")),
                '?' => (1, any.into()),
                '[' if let Some(end) = rest.find(']') => (end + 1, rest[..=end].replacen("[!", "[^", 1)),
                _ => (first.len_utf8(), regex_lite::escape(&first.to_string())),
            };
            expression += &part;
            rest = &rest[length..];
        }
        Self(Regex::new(&(expression + "$")).ok())
    }

    pub fn matches(&self, text: &str) -> bool {
        self.0.as_ref().is_some_and(|expression| expression.is_match(text))
    }
}

/// Where `relative` leads from `folder`, unless it is absolute or climbs out of the repository.
pub(crate) fn join(folder: &str, relative: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in folder.split('/').chain(relative.split('/')) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            name => names.push(name),
        }
    }
    (!relative.starts_with('/')).then(|| names.join("/"))
}

/// The same as an error at `spot`.
pub(crate) fn joined(folder: &str, relative: &str, spot: &Spot) -> Result<String> {
    join(folder, relative).ok_or_else(|| spot.error(format!("`{relative}` lies outside the repository")))
}

pub(crate) fn child(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folders around `path`, innermost first. The last is the root.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..slash]).chain([""])
}

/// Whether `path` is `folder`, or lies in it.
pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub(crate) fn is_yaml(path: &str) -> bool {
    path.ends_with(".yaml") || path.ends_with(".yml")
}
