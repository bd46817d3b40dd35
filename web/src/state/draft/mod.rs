//! A workspace as the browser stores it. tests/browser/fixtures has a draft of each version.
//!
//! Version 2 leaves out texts that hold Secrets, and adds fields. One of version 1 reads as one with none of those.

mod stored;

use std::mem;
use std::sync::Arc;

use chartroom_protocol::PastText;
use serde::{Deserialize, Serialize};
pub(super) use stored::Upgrade as StoredUpgrade;

use super::upgrade::FROM_CLUSTER;
use super::workspace::Workspace;

#[derive(Serialize, Deserialize)]
pub struct Draft {
    version: u32,
    workspace: stored::Workspace,
}

/// Whether YAML or JSON has an object of the kind Secret.
fn has_secret(text: &str) -> bool {
    text.match_indices("Secret").any(|(start, word)| {
        let rest = &text[start + word.len()..];
        let is_whole = !rest.strip_prefix("List").unwrap_or(rest).starts_with(|next: char| next.is_ascii_alphabetic());
        is_whole && text[..start].trim_end_matches([' ', '"', '\'', ':']).ends_with("kind")
    })
}

/// FNV-1a, which tells a text again and is too short to give any of it away.
fn fingerprint(text: &str) -> String {
    text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)).to_string()
}

impl Draft {
    pub const VERSION: u32 = 2;

    /// The draft, and the texts that it leaves out, which only the tab may keep.
    pub fn new(work: &Workspace) -> (Self, Vec<Arc<String>>) {
        let mut work = work.clone();
        let mut secrets = Vec::new();
        for which in FROM_CLUSTER {
            let text = work.upgrade.text(&which).cloned().unwrap_or_default();
            let is_secret = which == PastText::Release && !text.trim().is_empty() || has_secret(&text);
            if is_secret && !work.upgrade.is_example {
                work.withheld.push((which.name(), fingerprint(&text)));
                work.upgrade.put(which, Arc::default());
                secrets.push(text);
            }
        }
        (Self { version: Self::VERSION, workspace: work.into() }, secrets)
    }

    /// The workspace, with those of its left-out texts that are among `secrets`.
    pub fn open(self, secrets: &[Arc<String>]) -> Workspace {
        let mut work = Workspace::from(self.workspace);
        work.refill(secrets);
        work.settle_values();
        work
    }
}

impl Workspace {
    /// Puts back the texts that a draft left out, as far as `original` has the very same.
    pub fn refill_from(&mut self, original: &Self) {
        self.refill(&FROM_CLUSTER.map(|which| original.upgrade.text(&which).cloned().unwrap_or_default()));
    }

    fn refill(&mut self, texts: &[Arc<String>]) {
        for (name, wanted) in mem::take(&mut self.withheld) {
            match self.upgrade.lacking(&name).zip(texts.iter().find(|text| fingerprint(text) == wanted)) {
                Some((which, text)) => self.upgrade.put(which, text.clone()),
                None => self.withheld.push((name, wanted)),
            }
        }
    }
}
