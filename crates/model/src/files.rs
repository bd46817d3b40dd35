//! A chart's files and the user's own, in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// Files by their path within the chart. As in an archive, all of them count, whatever `.helmignore` says.
pub type Files = BTreeMap<String, Content>;

/// What a file holds. Clones share it, and compare equal without reading it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Content {
    /// UTF-8, which the page can edit.
    Text(Arc<String>),
    /// Anything else.
    Binary(Arc<ByteBuf>),
}

impl Content {
    /// The file's bytes.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Binary(bytes) => bytes,
        }
    }
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        match String::from_utf8(bytes) {
            Ok(text) => Self::Text(text.into()),
            Err(error) => Self::Binary(ByteBuf::from(error.into_bytes()).into()),
        }
    }
}

/// One of the user's files, such as a values file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedFile {
    /// What findings call it.
    pub name: String,
    /// What it holds.
    pub content: Content,
}

impl NamedFile {
    /// A file that holds text.
    pub fn text(name: impl Into<String>, text: impl Into<Arc<String>>) -> Self {
        Self { name: name.into(), content: Content::Text(text.into()) }
    }
}

/// The last part of an address. The rest may hold a password.
pub fn file_name(address: &str) -> &str {
    address.split('?').next().and_then(|path| path.rsplit(['/', '@']).next()).unwrap_or_default()
}

/// Paths with their new content, or with none to delete them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit(pub Vec<(String, Option<Content>)>);

impl Edit {
    /// The edit that turns `old` into `new`.
    pub fn between(old: &Files, new: &Files) -> Self {
        let deleted = old.keys().filter(|path| !new.contains_key(*path)).map(|path| (path.clone(), None));
        let written = new.iter().filter(|(path, content)| old.get(*path) != Some(content));
        Self(deleted.chain(written.map(|(path, content)| (path.clone(), Some(content.clone())))).collect())
    }
}
