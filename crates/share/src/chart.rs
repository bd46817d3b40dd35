//! A chart as it travels: its files, or how they differ from those of a chart that the reader has or can download.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_chart::{SizeLimits, flatten, unpack};
use chartroom_model::{Content, Download, Edit, Files};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Error;

const MAX_PATH_BYTES: usize = 1024;

/// A chart archive that has an address.
pub struct Published {
    /// Where it was downloaded.
    pub address: String,
    digest: String,
    /// With packed subcharts unpacked.
    pub files: Arc<Files>,
}

/// As a repository's index gives it for an archive, after `sha256:`.
pub fn digest(data: &[u8]) -> String {
    base16ct::lower::encode_string(&Sha256::digest(data))
}

impl Published {
    /// Unpacks a download.
    pub fn new((address, archive): &Download) -> Result<Self, Error> {
        let limits = SizeLimits::default();
        let files = unpack(archive.bytes(), limits).map_err(|error| Error::Download {
            address: address.clone(),
            cause: format!("is not a chart archive ({error})"),
        })?;
        let files = flatten(files, limits).into_iter().map(|file| (file.path, file.data.to_vec().into())).collect();
        Ok(Self {
            address: address.clone(),
            digest: format!("sha256:{}", digest(archive.bytes())),
            files: Arc::new(files),
        })
    }

    /// A login or a query may be a secret, so such an address is never passed on.
    fn can_be_named(&self) -> bool {
        is_plain_address(&self.address) && !self.address.contains(['?', '#'])
    }
}

fn is_plain_address(address: &str) -> bool {
    let rest = address.strip_prefix("https://").or(address.strip_prefix("http://"));
    let host = rest.and_then(|rest| rest.split('/').next()).unwrap_or_default();
    let is_visible = address.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    !host.is_empty() && !host.contains('@') && is_visible && address.len() <= 2048
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Chart {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    digest: Option<String>,
    /// Whether it starts from the document's new chart.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    like_new: bool,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    files: BTreeMap<String, Arc<String>>,
    /// In base64.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    binary_files: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    deleted: Vec<String>,
}

impl Chart {
    /// The shortest way to tell `files`.
    pub fn new(files: &Files, new: Option<&Files>, published: &[Published]) -> Self {
        let like_new = new.map(|new| Self { like_new: true, ..Self::between(new, files) });
        let named = published.iter().filter(|it| it.can_be_named()).map(|it| Self {
            url: Some(it.address.clone()),
            digest: Some(it.digest.clone()),
            ..Self::between(&it.files, files)
        });
        let whole = Self::between(&Files::new(), files);
        [whole].into_iter().chain(like_new).chain(named).min_by_key(Self::weight).unwrap_or_default()
    }

    fn between(base: &Files, files: &Files) -> Self {
        let mut chart = Self::default();
        for (path, content) in Edit::between(base, files).0 {
            match content {
                Some(Content::Text(text)) => drop(chart.files.insert(path, text)),
                Some(binary) => drop(chart.binary_files.insert(path, BASE64_STANDARD.encode(binary.bytes()))),
                None => chart.deleted.push(path),
            }
        }
        chart
    }

    fn paths(&self) -> impl Iterator<Item = &String> {
        self.files.keys().chain(self.binary_files.keys()).chain(&self.deleted)
    }

    fn weight(&self) -> usize {
        let contents = self.files.values().map(|text| &**text).chain(self.binary_files.values());
        self.paths().chain(contents).map(String::len).sum()
    }

    pub fn check(&self) -> Result<(), Error> {
        if self.url.as_deref().is_some_and(|url| !is_plain_address(url)) {
            return Err(Error::Damaged("a chart's address is not a plain http or https one".into()));
        }
        let leaves_chart = |path: &str| path.split('/').any(|part| matches!(part, "" | "." | ".."));
        match self.paths().find(|path| path.len() > MAX_PATH_BYTES || leaves_chart(path)) {
            Some(path) => Err(Error::Damaged(format!("{:?} is not a path within a chart", format!("{path:.80}")))),
            None => Ok(()),
        }
    }

    pub fn files(&self, new: &Files, published: &[Published]) -> Result<Files, Error> {
        let mut files = match &self.url {
            Some(address) => {
                let failed = |cause: &str| Error::Download { address: address.clone(), cause: cause.into() };
                let found = published.iter().find(|it| it.address == *address);
                let found = found.ok_or_else(|| failed("was not downloaded"))?;
                if self.digest.as_ref().is_some_and(|digest| *digest != found.digest) {
                    return Err(failed("has changed since the link was made"));
                }
                Files::clone(&found.files)
            }
            None if self.like_new => new.clone(),
            None => Files::new(),
        };
        self.deleted.iter().for_each(|path| drop(files.remove(path)));
        files.extend(self.files.iter().map(|(path, text)| (path.clone(), Content::Text(text.clone()))));
        for (path, encoded) in &self.binary_files {
            let data = BASE64_STANDARD.decode(encoded).map_err(|_| Error::Damaged(format!("{path} is not base64")))?;
            files.insert(path.clone(), data.into());
        }
        if files.is_empty() {
            return Err(Error::Damaged("a chart has no files".into()));
        }
        Ok(files)
    }
}
