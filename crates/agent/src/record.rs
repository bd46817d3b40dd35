//! A stored revision, and the parts of its record that come from applying a render.

use std::collections::BTreeMap;

pub(crate) use chartroom_explain::release_record as of_render;
use chartroom_kube_model::Merge;
use chartroom_release::{ApplyMethod, Release, Status};
use jiff::ZonedDateTime;

/// A stored revision.
#[derive(Clone, Debug)]
pub struct Revision {
    /// The record.
    pub release: Release,
    /// The labels that the user gave its Secret.
    pub labels: BTreeMap<String, String>,
    /// That of its Secret; empty until it is stored.
    pub(crate) uid: String,
}

impl Revision {
    /// Its number.
    pub fn number(&self) -> u32 {
        self.release.version
    }

    /// Its state.
    pub fn status(&self) -> Status {
        self.release.info.status
    }
}

pub(crate) fn merge_of(release: &Release) -> Merge {
    if release.is_server_side() { Merge::ServerSide } else { Merge::ClientSide }
}

pub(crate) fn method_of(merge: Merge) -> Option<ApplyMethod> {
    Some(if merge == Merge::ServerSide { ApplyMethod::ServerSide } else { ApplyMethod::ClientSide })
}

/// The local time, as Go writes it.
pub(crate) fn now() -> Option<String> {
    let now = ZonedDateTime::now();
    let moment = now.timestamp();
    Some(if now.offset().is_zero() { moment.to_string() } else { moment.display_with_offset(now.offset()).to_string() })
}

pub(crate) fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
