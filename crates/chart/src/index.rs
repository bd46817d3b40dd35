//! A repository's `index.yaml`, and the choice of a version from it.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;
use chartroom_template::semver::{Constraint, Version};
use chartroom_value::HelmVersion;
use chartroom_value::yaml::typed;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::{Error, ErrorKind, Result};

const FILE_NAME: &str = "index.yaml";

/// The keys of an [`IndexEntry`].
const ENTRY_KEYS: [&[u8]; 5] = [b"name", b"version", b"appVersion", b"urls", b"digest"];

/// An index whose charts each have a `T`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Index<T: Default> {
    api_version: Option<IgnoredAny>,
    entries: BTreeMap<String, T>,
}

/// One version of a chart that a repository offers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IndexEntry {
    /// The chart's name.
    #[serde(deserialize_with = "typed::text")]
    pub name: String,
    /// The version, as it is written.
    #[serde(deserialize_with = "typed::text")]
    pub version: String,
    /// The version of what the chart installs.
    #[serde(deserialize_with = "typed::text")]
    pub app_version: String,
    /// Where the archive is, perhaps relative to the repository. Helm tries only the first.
    pub urls: Vec<String>,
    /// The archive's SHA-256, if the index gives it.
    #[serde(deserialize_with = "typed::text")]
    pub digest: String,
}

/// The versions of `chart` in an index, newest first. Like Helm, this skips entries with no name or a bad version.
pub fn index_entries(index: &[u8], chart: &str, helm: HelmVersion) -> Result<Vec<IndexEntry>> {
    let index = index.strip_prefix("\u{feff}".as_bytes()).unwrap_or(index);
    let entries = match from_json(index, chart) {
        Some(entries) => entries,
        // An excerpt cannot follow an alias to another chart's entry, and would misplace an error.
        None => excerpt(index, |name| name == chart.as_bytes())
            .and_then(|excerpt| from_yaml(&excerpt, chart).ok())
            .map_or_else(|| from_yaml(index, chart), Ok)?,
    };
    let mut entries: Vec<_> = entries
        .into_iter()
        .filter(|entry| !entry.name.is_empty())
        .filter_map(|entry| Some((Version::parse_as(helm, &entry.version).ok()?, entry)))
        .collect();
    entries.sort_by(|(a, _), (b, _)| b.cmp(a));
    Ok(entries.into_iter().map(|(_, entry)| entry).collect())
}

/// The names of the charts in an index, in order.
pub fn index_charts(index: &[u8]) -> Result<Vec<String>> {
    let index = index.strip_prefix("\u{feff}".as_bytes()).unwrap_or(index);
    let mut names = BTreeSet::new();
    let outline = excerpt(index, |name| {
        names.insert(name.to_str_lossy().into_owned());
        false
    });
    if outline.is_some_and(|outline| charts::<IgnoredAny>(&outline).is_ok()) {
        return Ok(names.into_iter().collect());
    }
    Ok(charts::<IgnoredAny>(index)?.into_keys().collect())
}

/// The position in `newest_first` of the version that `--version wanted` means: the one that is spelt so, or else
/// the newest that fits. With nothing wanted, that is the newest that is no prerelease.
pub fn choose_version(newest_first: &[&str], wanted: &str, helm: HelmVersion) -> Result<Option<usize>> {
    let constraint = Constraint::parse_as(helm, if wanted.is_empty() { "*" } else { wanted })
        .map_err(|cause| Error::new(ErrorKind::Chart, cause))?;
    let fits = |text: &&str| Version::parse_as(helm, text).is_ok_and(|version| constraint.matches(&version));
    Ok(newest_first.iter().position(|text| *text == wanted).or_else(|| newest_first.iter().position(fits)))
}

fn from_json(index: &[u8], chart: &str) -> Option<Vec<IndexEntry>> {
    let mut index: Index<Vec<IndexEntry>> = serde_json::from_slice(index).ok()?;
    index.api_version.map(|_| index.entries.remove(chart).unwrap_or_default())
}

/// An entry of the wrong shape is skipped, so that it does not hide the others.
fn from_yaml(index: &[u8], chart: &str) -> Result<Vec<IndexEntry>> {
    let entries = charts::<serde_json::Value>(index)?.remove(chart).unwrap_or_default();
    Ok(entries.as_array().into_iter().flatten().filter_map(|entry| IndexEntry::deserialize(entry).ok()).collect())
}

fn charts<T: DeserializeOwned + Default>(index: &[u8]) -> Result<BTreeMap<String, T>> {
    let index: Index<T> = typed::read(index).map_err(|error| Error::syntax(ErrorKind::Chart, FILE_NAME, &error))?;
    let unversioned = || Error::new(ErrorKind::Chart, "no API version specified").in_file(FILE_NAME);
    index.api_version.map(|_| index.entries).ok_or_else(unversioned)
}

/// The index with only the wanted charts, found by indentation alone, so that an index of tens of megabytes costs one
/// pass and no memory. Gives nothing unless `entries` is a block map.
fn excerpt(index: &[u8], mut is_wanted: impl FnMut(&[u8]) -> bool) -> Option<Vec<u8>> {
    let mut kept = Vec::new();
    let mut in_entries = false;
    let mut keeps = true;
    let mut chart_indent = None;
    let mut fields = FieldFilter::default();
    for line in index.lines_with_terminator() {
        let deepest = chart_indent.map_or(line.len(), |indent| indent + 1);
        let indent = line.iter().take(deepest).take_while(|&&byte| byte == b' ').count();
        let text = &line[indent..];
        if !matches!(text.first(), None | Some(b' ' | b'#' | b'\r' | b'\n' | b'-')) {
            if indent == 0 {
                in_entries = text.trim_ascii_end() == b"entries:";
                keeps = true;
            } else if in_entries && indent == *chart_indent.get_or_insert(indent) {
                let (key, _) = text.split_once_str(":").filter(|_| text[0] != b'{')?;
                keeps = is_wanted(key.trim_with(|c| matches!(c, '"' | '\'' | ' ')));
            }
        }
        if keeps && in_entries {
            fields.copy(line, &mut kept);
        } else if keeps {
            kept.extend(line);
        }
    }
    chart_indent.map(|_| kept)
}

/// Leaves out the keys of a chart's entries that are never read, which are nine tenths of a large index.
#[derive(Default)]
struct FieldFilter {
    /// The column of the keys of the entry under way.
    column: Option<usize>,
    is_skipping: bool,
}

impl FieldFilter {
    fn copy(&mut self, line: &[u8], kept: &mut Vec<u8>) {
        let indent = line.iter().take_while(|&&byte| byte == b' ').count();
        let text = &line[indent..];
        let is_outside = self.column.is_none_or(|column| indent < column);
        match text {
            [] | [b'#' | b'\r' | b'\n', ..] => {}
            [b'-', b' ', first, ..] if is_outside && first.is_ascii_alphabetic() => {
                self.column = Some(indent + 2);
                self.is_skipping = is_unread_key(&text[2..]);
                if self.is_skipping {
                    kept.extend([&line[..=indent], b"\n"].concat());
                }
            }
            // An entry that starts in another way is kept whole.
            [b'-', ..] if is_outside => *self = Self { column: Some(indent + 1), is_skipping: false },
            _ if is_outside => *self = Self::default(),
            [b'-', ..] => {}
            _ if Some(indent) == self.column => self.is_skipping = is_unread_key(text),
            _ => {}
        }
        if !self.is_skipping {
            kept.extend(line);
        }
    }
}

fn is_unread_key(line: &[u8]) -> bool {
    line.split_once_str(":")
        .is_some_and(|(key, _)| key.iter().all(u8::is_ascii_alphabetic) && !ENTRY_KEYS.contains(&key))
}
