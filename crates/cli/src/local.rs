//! Reads charts and values files from this machine.

use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use chartroom_chart::{File, Ignore, SizeLimits, unpack};
use chartroom_model::NamedFile;
use chartroom_remote::Client;
use chartroom_remote::Destination;
use chartroom_session::Fixed;
use chartroom_share::{Document, MAX_FILE_BYTES, is_review};
use chartroom_sources::skaffold::{FileTree, Found};

use crate::report;

/// This machine's files, from the working folder.
pub struct WorkingFolder;

impl FileTree for WorkingFolder {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }

    fn find(&self, path: &Path) -> io::Result<Found> {
        let is_folder = path.metadata()?.is_dir();
        // A pipe has no canonical path.
        Ok(Found { canonical: path.canonicalize().unwrap_or_else(|_| path.into()), is_folder })
    }
}

/// The files of the chart folder or archive that `name` points to.
pub fn chart_files(name: &str, limits: SizeLimits) -> Result<Vec<File>> {
    let path = Path::new(name.trim());
    if path.is_dir() {
        let load = |Listed { path, on_disk, metadata }| {
            limits.check_file(&path, metadata.len())?;
            Ok(File::new(path, &read(&on_disk)?))
        };
        return listing(path)?.into_iter().map(load).collect();
    }
    if !path.exists() {
        bail!("path {name:?} not found");
    }
    let archive = read(path)?;
    unpack(&archive, limits).with_context(|| format!("file '{name}'"))
}

/// A file of a chart's folder, unread.
pub struct Listed {
    /// Within the chart.
    pub path: String,
    on_disk: PathBuf,
    pub metadata: Metadata,
}

pub fn listing(root: &Path) -> Result<Vec<Listed>> {
    if !root.join("Chart.yaml").exists() {
        bail!("unable to detect chart at {}: Chart.yaml file is missing", root.display());
    }
    let rules = root.join(Ignore::FILE_NAME);
    let ignore = Ignore::parse(&if rules.exists() { read(&rules)? } else { Vec::new() })?;
    let mut walk = Walk { ignore, files: Vec::new(), open: Vec::new() };
    walk.visit(root, "")?;
    Ok(walk.files)
}

/// The contents of a file or URL that a flag names, where `-` is standard input.
pub fn input(name: &str) -> Result<Vec<u8>> {
    if name.trim() == "-" {
        let mut text = Vec::new();
        io::stdin().read_to_end(&mut text).context("cannot read standard input")?;
        return Ok(text);
    }
    if ["http://", "https://", "oci://"].iter().any(|scheme| name.starts_with(scheme)) {
        return Client { progress: report::downloads(), ..Client::default() }.file(name);
    }
    read(Path::new(name))
}

fn head(path: &str, bytes: usize) -> io::Result<Vec<u8>> {
    let mut data = Vec::new();
    fs::File::open(path)?.take(bytes as u64).read_to_end(&mut data)?;
    Ok(data)
}

/// Whether `name` is the link of a shared review, or a file that is meant as one.
pub fn names_review(name: &str) -> bool {
    let is_file = || name.ends_with(".json") || head(name, 2048).is_ok_and(|head| is_review(&head));
    name.contains("#review=") || Path::new(name).is_file() && is_file()
}

/// The text of such a link or file, and what it holds. Nothing is downloaded.
pub fn review(name: &str) -> Result<(String, Document)> {
    let (what, data) = match name.split_once("#review=") {
        Some((_, payload)) => ("the link", format!("#review={payload}").into_bytes()),
        None => (name, head(name, MAX_FILE_BYTES + 1).with_context(|| format!("open {name}"))?),
    };
    let document = Document::read(&data).map_err(|error| anyhow!("{what} {error}"))?;
    Ok((String::from_utf8_lossy(&data).into_owned(), document))
}

/// Whether `name` is a file that is meant as the review of a repository.
pub fn names_releases(name: &str) -> bool {
    Path::new(name).is_file() && head(name, 2048).is_ok_and(|head| chartroom_share::is_releases_file(&head))
}

/// The text of such a file, and what it holds.
pub fn releases(name: &str) -> Result<(String, chartroom_share::ReleasesFile)> {
    let data = head(name, MAX_FILE_BYTES + 1).with_context(|| format!("open {name}"))?;
    let file = chartroom_share::ReleasesFile::read(&data).map_err(|error| anyhow!("{name} {error}"))?;
    Ok((String::from_utf8_lossy(&data).into_owned(), file))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("open {}", path.display()))
}

/// Visits a folder as Helm does: by name, through symbolic links, and past what `.helmignore` names.
struct Walk {
    ignore: Ignore,
    files: Vec<Listed>,
    /// The real paths of the folders that are being visited.
    open: Vec<PathBuf>,
}

impl Walk {
    fn visit(&mut self, folder: &Path, prefix: &str) -> Result<()> {
        let unreadable = || format!("open {}", folder.display());
        let real = folder.canonicalize().with_context(unreadable)?;
        if self.open.contains(&real) {
            bail!("the symbolic link {} leads to a folder that contains it", folder.display());
        }
        self.open.push(real);
        let entries = fs::read_dir(folder).with_context(unreadable)?;
        let mut names =
            entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>().with_context(unreadable)?;
        names.sort();
        for name in names {
            let on_disk = folder.join(&name);
            let path = format!("{prefix}{}", name.display());
            let metadata = fs::metadata(&on_disk).with_context(|| format!("open {}", on_disk.display()))?;
            if self.ignore.skips(&path, metadata.is_dir()) {
                continue;
            }
            if metadata.is_dir() {
                self.visit(&on_disk, &format!("{path}/"))?;
            } else if metadata.is_file() {
                self.files.push(Listed { path, on_disk, metadata });
            } else {
                bail!("cannot load irregular file {} as it has file mode type bits set", on_disk.display());
            }
        }
        self.open.pop();
        Ok(())
    }
}

/// Fails unless each of `names` is a file that an edit can be saved to.
pub fn check_editable<'a>(names: impl IntoIterator<Item = &'a String>) -> Result<()> {
    for name in names {
        let is_stream = name == "-" || Path::new(name).metadata().is_ok_and(|metadata| !metadata.is_file());
        anyhow::ensure!(!is_stream, "cannot edit {name} in place: it is not a regular file");
    }
    Ok(())
}

/// Saves those of `edited` that differ from `originals`. If one cannot be saved, the others are put back.
pub fn save_edited(originals: &[NamedFile], edited: &[NamedFile]) -> Result<()> {
    let save =
        |file: &NamedFile| chartroom_remote::save(Path::new(&file.name), file.content.bytes(), Destination::Named);
    let changed: Vec<_> = originals.iter().zip(edited).filter(|(original, edited)| original != edited).collect();
    for (original, _) in &changed {
        let name = &original.name;
        anyhow::ensure!(
            input(name)? == original.content.bytes(),
            "{name} has changed meanwhile, so nothing was written"
        );
    }
    for (done, (_, edited)) in changed.iter().enumerate() {
        if let Err(error) = save(edited) {
            changed[..done]
                .iter()
                .try_for_each(|(original, _)| save(original))
                .with_context(|| format!("{error:#}"))?;
            return Err(error);
        }
    }
    Ok(())
}

/// Saves the files of `fixed` in place of `files`, and tells of each fix.
pub fn save_fixed(files: &mut Vec<NamedFile>, fixed: Fixed) -> Result<()> {
    save_edited(files, &fixed.files)?;
    report::fixed(&fixed.made);
    *files = fixed.files;
    Ok(())
}
