//! Where the API server keeps the objects of a kind.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// For a part of a path or a query.
pub(crate) fn escaped(text: &str) -> PercentEncode<'_> {
    utf8_percent_encode(text, RESERVED)
}

/// A kind in one API version.
#[derive(Clone, Debug)]
pub(crate) struct Resource {
    pub api_version: String,
    pub kind: String,
    /// With a slash for a subresource.
    pub plural: String,
    pub is_namespaced: bool,
}

impl Resource {
    pub fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    /// Where its objects are listed and created; with an empty `namespace`, those of all namespaces.
    pub fn collection(&self, namespace: &str) -> String {
        let root = root_of(&self.api_version);
        let plural = escaped(&self.plural);
        match self.is_namespaced && !namespace.is_empty() {
            true => format!("{root}/namespaces/{}/{plural}", escaped(namespace)),
            false => format!("{root}/{plural}"),
        }
    }

    /// As in `.Capabilities.APIVersions`.
    pub fn capability(&self) -> String {
        format!("{}/{}", self.api_version, self.kind)
    }
}

pub(crate) fn root_of(api_version: &str) -> String {
    match api_version.split_once('/') {
        Some((group, version)) => format!("/apis/{}/{}", escaped(group), escaped(version)),
        None => format!("/api/{}", escaped(api_version)),
    }
}
