//! `.helmignore`.

use bstr::ByteSlice;
use chartroom_value::go;

use super::base_name;
use super::file::BOM;
use crate::{Error, ErrorKind, Result};

const BUILT_IN_RULE: &[u8] = b"templates/.?*";

/// The rules of the top chart's `.helmignore`, which cover its unpacked subcharts too.
#[derive(Debug)]
pub struct Ignore {
    rules: Vec<Rule>,
}

#[derive(Debug)]
struct Rule {
    pattern: Vec<u8>,
    negated: bool,
    folders_only: bool,
    whole_path: bool,
}

impl Ignore {
    /// Where the rules are kept.
    pub const FILE_NAME: &str = ".helmignore";

    /// Reads the rules. A chart without the file has those of an empty one.
    pub fn parse(text: &[u8]) -> Result<Self> {
        let mut rules = Vec::new();
        for (index, line) in text.strip_prefix(BOM).unwrap_or(text).lines().enumerate() {
            let line = go::trim_space(line);
            if line.is_empty() || line.starts_with(b"#") {
                continue;
            }
            let refuse = |cause| Error::new(ErrorKind::Chart, cause).at(Self::FILE_NAME, index + 1, 0);
            if line.contains_str("**") {
                return Err(refuse("double-star (**) syntax is not supported"));
            }
            // Helm tries each pattern on this name, and so misses faults that come after the first mismatch.
            go::path::matches(line, b"abc").map_err(|_| refuse("syntax error in pattern"))?;
            rules.push(Rule::new(line));
        }
        rules.push(Rule::new(BUILT_IN_RULE));
        Ok(Self { rules })
    }

    /// Whether a walk leaves out this file, or does not enter this folder.
    pub fn skips(&self, path: &str, is_folder: bool) -> bool {
        // Unlike Git's, a negated rule ignores everything that it does not match.
        self.rules.iter().any(|rule| rule.matches(path, is_folder) != rule.negated)
    }

    /// Whether a walk would never reach this file.
    pub fn hides(&self, path: &str) -> bool {
        path.match_indices('/').any(|(end, _)| self.skips(&path[..end], true)) || self.skips(path, false)
    }
}

impl Rule {
    fn new(line: &[u8]) -> Self {
        let positive = line.strip_prefix(b"!").unwrap_or(line);
        let pattern = positive.strip_suffix(b"/").unwrap_or(positive);
        Self {
            pattern: pattern.strip_prefix(b"/").unwrap_or(pattern).to_vec(),
            negated: positive.len() < line.len(),
            folders_only: pattern.len() < positive.len(),
            whole_path: pattern.contains(&b'/'),
        }
    }

    fn matches(&self, path: &str, is_folder: bool) -> bool {
        let name = if self.whole_path { path } else { base_name(path) };
        (is_folder || !self.folders_only) && go::path::matches(&self.pattern, name.as_bytes()).unwrap_or(false)
    }
}
