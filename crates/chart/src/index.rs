//! A repository's `index.yaml`, and the choice of a version from it.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;
use chartroom_template::semver::{Constraint, Version};
use chartroom_value::{HelmVersion, Map, Origin, Value, yaml};
use serde::Deserialize;

use crate::{Error, ErrorKind, Result};

const FILE_NAME: &str = "index.yaml";

/// One version of a chart that a repository offers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IndexEntry {
    /// The chart's name.
    pub name: String,
    /// The version, as it is written.
    pub version: String,
    /// The version of what the chart installs.
    pub app_version: String,
    /// Where the archive is, perhaps relative to the repository. Helm tries only the first.
    pub urls: Vec<String>,
    /// The archive's SHA-256, if the index gives it.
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
    if outline.is_some_and(|outline| charts(&outline).is_ok()) {
        return Ok(names.into_iter().collect());
    }
    Ok(charts(index)?.entries().keys().map(|name| name.lossy().into_owned()).collect())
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
    #[derive(Deserialize)]
    struct Index {
        #[serde(rename = "apiVersion")]
        _api_version: String,
        entries: BTreeMap<String, Vec<IndexEntry>>,
    }
    Some(serde_json::from_slice::<Index>(index).ok()?.entries.remove(chart).unwrap_or_default())
}

fn from_yaml(index: &[u8], chart: &str) -> Result<Vec<IndexEntry>> {
    Ok(items(charts(index)?.get(chart)).iter().filter_map(Value::as_map).map(entry).collect())
}

fn charts(index: &[u8]) -> Result<Map> {
    let root =
        yaml::parse_loose(index, Origin::NONE).map_err(|error| Error::syntax(ErrorKind::Chart, FILE_NAME, &error))?;
    let Some(root) = root.as_map().filter(|root| root.contains("apiVersion")) else {
        return Err(Error::new(ErrorKind::Chart, "no API version specified").in_file(FILE_NAME));
    };
    Ok(root.get("entries").and_then(|entries| entries.as_map().cloned()).unwrap_or_default())
}

fn entry(fields: &Map) -> IndexEntry {
    let text = |value: &Value| yaml::as_text(value).filter(|_| !value.is_nil()).map(|text| text.to_string());
    let field = |key| fields.get(key).as_ref().and_then(text).unwrap_or_default();
    IndexEntry {
        name: field("name"),
        version: field("version"),
        app_version: field("appVersion"),
        urls: items(fields.get("urls")).iter().filter_map(text).collect(),
        digest: field("digest"),
    }
}

fn items(list: Option<Value>) -> Vec<Value> {
    list.as_ref().and_then(Value::as_list).map(|list| list.items().to_vec()).unwrap_or_default()
}

/// The index with only the wanted charts, found by indentation alone, so that an index of tens of megabytes costs one
/// pass and no memory. Gives nothing unless `entries` is a block map.
fn excerpt(index: &[u8], mut is_wanted: impl FnMut(&[u8]) -> bool) -> Option<Vec<u8>> {
    let mut kept = Vec::new();
    let (mut in_entries, mut keeps) = (false, true);
    let mut chart_indent = None;
    for line in index.lines_with_terminator() {
        let deepest = chart_indent.map_or(line.len(), |indent| indent + 1);
        let indent = line.iter().take(deepest).take_while(|&&byte| byte == b' ').count();
        let text = &line[indent..];
        if !matches!(text.first(), None | Some(b' ' | b'#' | b'\r' | b'\n' | b'-')) {
            if indent == 0 {
                (in_entries, keeps) = (text.trim_ascii_end() == b"entries:", true);
            } else if in_entries && indent == *chart_indent.get_or_insert(indent) {
                let (key, _) = text.split_once_str(":").filter(|_| text[0] != b'{')?;
                keeps = is_wanted(key.trim_with(|c| matches!(c, '"' | '\'' | ' ')));
            }
        }
        if keeps {
            kept.extend(line);
        }
    }
    chart_indent.map(|_| kept)
}
