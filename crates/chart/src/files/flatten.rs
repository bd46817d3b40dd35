//! Turns packed subcharts into folders, so that every file of a chart has a path and can be edited.

use std::rc::Rc;

use chartroom_value::Str;
use rustc_hash::{FxHashMap, FxHashSet};

use super::archive::{Allowance, unpack_within};
use super::{File, SizeLimits};
use crate::Error;

/// How deeply subcharts may nest.
pub(crate) const MAX_NESTED_CHARTS: usize = 64;

/// The same chart with each `charts/NAME.tgz` replaced by its files under `charts/NAME/`, at every depth. An archive
/// that cannot be read stays as it is, and loading the chart says why.
pub fn flatten(files: Vec<File>, limits: SizeLimits) -> Vec<File> {
    Flat::new(files, limits, None).files
}

#[derive(Default)]
pub(crate) struct Flat {
    pub files: Vec<File>,
    /// Why each archive still among the files could not be read.
    pub failures: FxHashMap<String, Error>,
    /// The folders that were archives.
    pub unpacked: FxHashSet<String>,
    archives: FxHashMap<Str, Rc<[File]>>,
}

impl Flat {
    pub fn new(files: Vec<File>, limits: SizeLimits, previous: Option<&Self>) -> Self {
        let mut flat = Self::default();
        flat.add(&files, "", limits, &mut Allowance::new(limits), previous);
        flat
    }

    fn add(&mut self, files: &[File], folder: &str, limits: SizeLimits, left: &mut Allowance, previous: Option<&Self>) {
        let mut taken: FxHashSet<String> = FxHashSet::default();
        for file in files.iter().filter(|file| file.path.starts_with("charts/")) {
            let ends = file.path.match_indices('/').skip(1).step_by(2).take(MAX_NESTED_CHARTS);
            taken.extend(ends.map(|(end, _)| file.path[..end].to_owned()));
        }
        for file in files {
            let path = format!("{folder}{}", file.path);
            if is_packed_subchart(&path) {
                let known = self.archives.get(&file.data).or_else(|| previous?.archives.get(&file.data));
                let inner = match known {
                    Some(inner) if left.admit(inner) => Ok(inner.clone()),
                    _ => unpack_within(&file.data, limits, left).map(Rc::from),
                };
                match inner {
                    Ok(inner) => {
                        let mut stem = file.path[..file.path.len() - ".tgz".len()].to_owned();
                        while stem.ends_with(".tgz") || !taken.insert(stem.clone()) {
                            stem = format!("{stem}+{}", taken.len());
                        }
                        let inner_folder = format!("{folder}{stem}/");
                        self.archives.insert(file.data.clone(), inner.clone());
                        self.add(&inner, &inner_folder, limits, left, previous);
                        self.unpacked.insert(inner_folder);
                        continue;
                    }
                    Err(error) => self.failures.insert(path.clone(), error),
                };
            }
            self.files.push(File { path, data: file.data.clone() });
        }
    }
}

/// Whether Helm passes over this entry of `charts/`.
pub(crate) fn is_hidden_subchart(name: &str) -> bool {
    name.starts_with(['_', '.'])
}

fn is_packed_subchart(mut path: &str) -> bool {
    for _ in 0..MAX_NESTED_CHARTS {
        match path.strip_prefix("charts/").filter(|rest| !is_hidden_subchart(rest)) {
            Some(rest) => match rest.split_once('/') {
                Some((_, inner)) => path = inner,
                None => return rest.ends_with(".tgz"),
            },
            None => break,
        }
    }
    false
}
