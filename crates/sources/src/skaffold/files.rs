//! The files of a project, wherever they are kept.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

/// Files by their paths. A relative path starts from the folder that the project's tool would run in.
pub trait FileTree {
    /// The contents of a file.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// What is at a path.
    fn find(&self, path: &Path) -> io::Result<Found>;
}

/// A file or a folder.
pub struct Found {
    /// A path that is the same however it was reached.
    pub canonical: PathBuf,
    /// Whether it is a folder.
    pub is_folder: bool,
}

/// Files in memory, by paths that have no `.` or `..`.
impl FileTree for BTreeMap<PathBuf, Vec<u8>> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.get(&self.find(path)?.canonical).ok_or(io::ErrorKind::IsADirectory)?.clone())
    }

    fn find(&self, path: &Path) -> io::Result<Found> {
        let mut canonical = PathBuf::new();
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => canonical.pop().then_some(()).ok_or(io::ErrorKind::NotFound)?,
                name => canonical.push(name),
            }
        }
        // A folder's files come right after its own path.
        let first = self.range(canonical.clone()..).next().filter(|(first, _)| first.starts_with(&canonical));
        let (first, _) = first.ok_or(io::ErrorKind::NotFound)?;
        Ok(Found { is_folder: *first != canonical, canonical })
    }
}
