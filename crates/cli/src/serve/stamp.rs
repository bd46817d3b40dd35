//! Tells whether followed files have changed.
//!
//! The page asks a few times a second, and is answered from the files' sizes and times. Unlike the system's
//! notifications, that sees through symbolic links, network folders and a folder that was replaced.

use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::time::{Duration, SystemTime};

/// An editor may empty a file and then fill it, so one that is younger than this is left to settle.
const SETTLING: Duration = Duration::from_millis(60);
/// The coarsest clock of a file system. Within one tick, a file can change and keep its size and time.
const TICK: Duration = Duration::from_secs(2);

/// The state of some files, as far as it shows without reading them.
pub(super) struct Stamp {
    pub revision: String,
    /// Zero unless a file may still be being written.
    pub settles_in: Duration,
}

impl Stamp {
    pub fn of(files: impl IntoIterator<Item = (String, Metadata)>) -> io::Result<Self> {
        let mut hasher = DefaultHasher::new();
        let mut youngest = Duration::MAX;
        for (path, metadata) in files {
            let modified = metadata.modified()?;
            (path, metadata.len(), modified).hash(&mut hasher);
            youngest = youngest.min(SystemTime::now().duration_since(modified).unwrap_or_else(|it| it.duration()));
        }
        // So that the files are read once more, when their time can be trusted.
        (youngest < TICK).hash(&mut hasher);
        Ok(Self { revision: format!("{:x}", hasher.finish()), settles_in: SETTLING.saturating_sub(youngest) })
    }
}
