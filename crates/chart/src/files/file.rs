//! One file of a chart, and the limits on its size.

use chartroom_value::{Str, go};

use crate::{Error, ErrorKind, Result};

pub(super) const BOM: &[u8] = b"\xEF\xBB\xBF";

/// One file of a chart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// The path from the chart's folder, with forward slashes.
    pub path: String,
    /// The contents.
    pub data: Str,
}

impl File {
    /// A file as Helm reads it: without a byte order mark, even if it is binary.
    pub fn new(path: impl Into<String>, data: &[u8]) -> Self {
        Self { path: path.into(), data: data.strip_prefix(BOM).unwrap_or(data).into() }
    }

    /// What `--set-file` reads where a chart's `files` are all that there is.
    pub fn read_among(files: &[Self], path: &str) -> Result<Vec<u8>, String> {
        let file = files.iter().find(|file| file.path == path);
        file.map(|file| file.data.to_vec()).ok_or_else(|| format!("the chart has no file {path}"))
    }
}

/// How large a chart may be once unpacked. The defaults are Helm's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SizeLimits {
    /// Bytes in one file.
    pub file: u64,
    /// Bytes in an archive, and in all its packed subcharts together.
    pub chart: u64,
}

impl Default for SizeLimits {
    fn default() -> Self {
        Self { file: 5 << 20, chart: 100 << 20 }
    }
}

impl SizeLimits {
    /// Refuses a file of a chart's folder that is too large. Ask before reading it.
    pub fn check_file(&self, path: &str, size: u64) -> Result<()> {
        if size <= self.file {
            return Ok(());
        }
        let cause = format!("chart file {} is larger than the maximum file size {}", quote(base_name(path)), self.file);
        Err(Error::new(ErrorKind::Limit, cause).in_file(path))
    }
}

pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Go's `%q`.
pub(crate) fn quote(text: impl AsRef<[u8]>) -> String {
    go::quote(text.as_ref())
}
