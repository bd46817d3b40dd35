//! A chart as a list of files, before anything in them is parsed.

mod archive;
mod file;
mod flatten;
mod ignore;

pub use archive::{pack, unpack};
pub use file::{File, SizeLimits};
pub(crate) use file::{base_name, quote};
pub use flatten::flatten;
pub(crate) use flatten::{Flat, MAX_NESTED_CHARTS, is_hidden_subchart};
pub use ignore::Ignore;

use crate::Result;

/// What Helm would load from a folder that holds `files`: those that `.helmignore` leaves, in the order of its walk.
pub fn from_folder(mut files: Vec<File>, limits: SizeLimits) -> Result<Vec<File>> {
    let rules = files.iter().find(|file| file.path == Ignore::FILE_NAME).map(|file| &*file.data);
    let ignore = Ignore::parse(rules.unwrap_or_default())?;
    files.retain(|file| !ignore.hides(&file.path));
    files.iter().try_for_each(|file| limits.check_file(&file.path, file.data.len() as u64))?;
    files.sort_by(|a, b| a.path.split('/').cmp(b.path.split('/')));
    Ok(files)
}
