//! Archives by their digest, laid out as Helm 4 lays them out.

use std::path::PathBuf;
use std::{fmt, fs};

use anyhow::{Result, ensure};
use sha2::{Digest as _, Sha256};

use crate::Client;
use crate::save::{Destination, save};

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
        Self(base16ct::lower::encode_string(&Sha256::digest(data)))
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
    /// The archive with this digest, if it is in the cache and intact.
    pub(crate) fn cached(&self, digest: &Digest) -> Option<Vec<u8>> {
        fs::read(self.cache_path(digest)).ok().filter(|data| Digest::of(data) == *digest)
    }

    pub(crate) fn cache(&self, digest: &Digest, data: &[u8]) {
        if let Err(error) = save(&self.cache_path(digest), data, Destination::Derived) {
            self.note(&format!("Warning: the chart was not cached: {error:#}"));
        }
    }

    fn cache_path(&self, digest: &Digest) -> PathBuf {
        self.paths.content_cache.join(&digest.0[..2]).join(format!("{}.chart", digest.0))
    }
}
