//! Writes a file whole or not at all. Every file that chartroom writes goes through here.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

/// The length of a chain of symbolic links at which Linux gives up.
const MAX_LINKS: usize = 40;

/// How a file's path came about, which decides what may be done to what is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// The user named it. A symbolic link is followed, and a pipe or a device such as `/dev/stdout` is written to.
    Named,
    /// The user named it, and it will hold secrets. It must be a regular file, which only its owner can then read.
    Private,
    /// A chart or a server chose the name. A symbolic link is replaced, and missing folders are made.
    Derived,
}

/// Writes a temporary file beside `path` and renames it, so that a failure leaves the earlier file as it was. The
/// new file takes over the earlier one's permissions, unless it is private.
pub fn save(path: &Path, data: &[u8], destination: Destination) -> Result<()> {
    write(path, data, destination).with_context(|| format!("cannot write {}", path.display()))
}

fn write(path: &Path, data: &[u8], destination: Destination) -> Result<()> {
    if destination == Destination::Derived {
        fs::create_dir_all(folder_of(path))?;
        return replace(path, data, destination);
    }
    let Some(file) = regular_file(path)? else {
        ensure!(destination == Destination::Named, "it is not a regular file");
        // Appending keeps what has already been printed, where standard output is a file.
        return Ok(File::options().append(true).open(path)?.write_all(data)?);
    };
    // A rename would pass over the permissions of a file that is read-only.
    if destination == Destination::Named && file.exists() {
        File::options().write(true).open(&file)?;
    }
    replace(&file, data, destination)
}

fn replace(path: &Path, data: &[u8], destination: Destination) -> Result<()> {
    let earlier = path.symlink_metadata().ok().filter(Metadata::is_file);
    let mut builder = tempfile::Builder::new();
    builder.prefix(".chartroom-");
    let mut temporary = if destination == Destination::Private || earlier.is_some() {
        // Only the owner can read this one, until it gets the earlier file's permissions.
        builder.tempfile_in(folder_of(path))?
    } else {
        builder.make_in(folder_of(path), |path| File::create_new(path))?
    };
    let file = temporary.as_file_mut();
    file.write_all(data)?;
    if let Some(earlier) = earlier {
        if destination != Destination::Private {
            keep_owner(file, &earlier);
            file.set_permissions(earlier.permissions())?;
        }
        // Some file systems report a full disk only now.
        file.sync_data()?;
    }
    temporary.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}

/// Only root can give a file away, so for others this keeps at most the group.
#[cfg(unix)]
fn keep_owner(file: &File, earlier: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, None, Some(earlier.gid()));
    let _ = fchown(file, Some(earlier.uid()), None);
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}

/// The regular file, present or not, that `path` leads to. A pipe, a device and an open descriptor give `None`.
fn regular_file(path: &Path) -> Result<Option<PathBuf>> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let folder = folder_of(&path).canonicalize()?;
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(None);
        }
        match path.symlink_metadata() {
            Ok(found) if found.is_symlink() => path = folder.join(path.read_link()?),
            Ok(found) => return Ok(found.is_file().then_some(path)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Some(path)),
            Err(error) => return Err(error.into()),
        }
    }
    bail!("too many levels of symbolic links")
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
