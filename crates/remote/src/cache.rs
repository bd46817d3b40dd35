//! Archives by their digest, laid out as Helm 4 lays them out.

use std::io::Write;
use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Result, ensure};
use sha2::{Digest as _, Sha256};

use crate::Client;

/// A SHA-256, in lower-case hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Digest(String);

impl Digest {
    pub fn parse(text: &str) -> Result<Self> {
        let hex = text.strip_prefix("sha256:").unwrap_or(text);
        ensure!(hex.len() == 64 && hex.bytes().all(|c| c.is_ascii_hexdigit()), "{text:?} is not a SHA-256 digest");
        Ok(Self(hex.to_ascii_lowercase()))
    }

    pub fn of(data: &[u8]) -> Self {
        Self(Sha256::digest(data).iter().map(|byte| format!("{byte:02x}")).collect())
    }

    pub fn verify(&self, data: &[u8], name: &str) -> Result<()> {
        let found = Self::of(data);
        ensure!(found == *self, "digest mismatch: {name} should be {self}, but the server sent {found}");
        Ok(())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha256:{}", self.0)
    }
}

impl Client {
    /// The archive with this digest, from the cache if it is there and intact.
    pub(crate) fn cached(&self, digest: &Digest, name: &str, get: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let path = self.paths.content_cache.join(&digest.0[..2]).join(format!("{}.chart", digest.0));
        if let Some(data) = fs::read(&path).ok().filter(|data| Digest::of(data) == *digest) {
            return Ok(data);
        }
        let data = get()?;
        digest.verify(&data, name)?;
        if let Err(error) = save(&path, &data) {
            self.note(&format!("Warning: the chart was not cached: {error:#}"));
        }
        Ok(data)
    }
}

/// Writes a file whole or not at all, and replaces a symbolic link rather than follow it.
pub fn save(path: &Path, data: &[u8]) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let write = || -> Result<()> {
        fs::create_dir_all(folder)?;
        // Made this way, it has the permissions of any other new file.
        let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        file.write_all(data)?;
        file.persist(path).map_err(|failure| failure.error)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
