//! From files in memory to a loaded chart, and back.

use std::rc::Rc;

use chartroom_chart::{Chart, File, SizeLimits, flatten};
use chartroom_model::{Files, Helm, Problem, SourceKind};
use chartroom_value::HelmVersion;

use crate::failure::Failure;

/// The engine's name for the Helm of a spec.
pub fn helm_version(helm: Helm) -> HelmVersion {
    match helm {
        Helm::V3 => HelmVersion::V3,
        Helm::V4 => HelmVersion::V4,
    }
}

/// Loads a chart from the files of a folder or an archive, in their order.
pub fn load_chart(files: Vec<File>, helm: HelmVersion, sizes: SizeLimits) -> Result<Chart, Failure> {
    Chart::load(files.clone(), helm, sizes).map_err(|error| unreadable(error, &files))
}

/// The same under the Helm and the limits of `other`, whose parses it reuses where the files are the same.
pub fn reload_chart(files: Vec<File>, other: &Chart) -> Result<Chart, Failure> {
    other.reload(files.clone(), other.helm()).map_err(|error| unreadable(error, &files))
}

/// Loads a chart from files in any order. It reuses the parses of a `previous` chart where the files are the same.
pub fn load_files(mut files: Vec<File>, previous: Option<&Chart>, helm: HelmVersion) -> Result<Chart, Failure> {
    // This is the order of a walk through the folder, which `helm package` keeps.
    files.sort_by(|one, other| one.path.split('/').cmp(other.path.split('/')));
    match previous {
        Some(previous) => previous.reload(files.clone(), helm).map_err(|error| unreadable(error, &files)),
        None => load_chart(files, helm, SizeLimits::default()),
    }
}

/// The same for the files of a spec.
pub fn load_spec_files(files: &Files, previous: Option<&Chart>, helm: HelmVersion) -> Result<Rc<Chart>, Failure> {
    let files = files.iter().map(|(path, content)| File::new(path.clone(), content.bytes()));
    load_files(files.collect(), previous, helm).map(Rc::new)
}

fn unreadable(error: chartroom_chart::Error, files: &[File]) -> Failure {
    let file = error.place.as_ref().and_then(|place| files.iter().find(|file| file.path == place.file));
    Failure::unreadable(error, SourceKind::Chart, file.map(|file| file.data.clone()))
}

/// The files of a chart as the page edits them, with packed subcharts unpacked.
pub fn editable(files: Vec<File>, sizes: SizeLimits) -> Result<Files, Problem> {
    if files.is_empty() {
        return Err(Problem::new("the chart has no files"));
    }
    Ok(files_of(&flatten(files, sizes)))
}

pub(crate) fn files_of(files: &[File]) -> Files {
    files.iter().map(|file| (file.path.clone(), file.data.to_vec().into())).collect()
}
