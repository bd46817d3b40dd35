//! Charts as `.tgz` archives.

use std::io::{self, BufReader, Read};

use chartroom_value::go;
use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;

use super::{File, SizeLimits, quote};
use crate::{Error, ErrorKind, Result};

const GZIP_MAGIC: &[u8] = b"\x1F\x8B\x08";
/// Room for headers, long names and padding, which Helm does not count but a bomb can be made of.
const MAX_OVERHEAD: u64 = 32 << 20;
const HEADER_SIZE: u64 = 512;

/// The files of a chart archive, in its order and without the folder that holds them.
pub fn unpack(archive: &[u8], limits: SizeLimits) -> Result<Vec<File>> {
    unpack_within(archive, limits, &mut Allowance::new(limits))
}

/// What may still be inflated.
pub(super) struct Allowance {
    content: u64,
    stream: u64,
}

impl Allowance {
    pub(super) fn new(limits: SizeLimits) -> Self {
        Self { content: limits.chart, stream: limits.chart.saturating_add(MAX_OVERHEAD) }
    }

    /// Pays for files that were inflated before, and says whether there was room.
    pub(super) fn admit(&mut self, files: &[File]) -> bool {
        let size: u64 = files.iter().map(|file| file.data.len() as u64).sum();
        self.content = self.content.saturating_sub(size);
        self.stream = self.stream.saturating_sub(size + HEADER_SIZE * files.len() as u64);
        self.content > 0 && self.stream > 0
    }
}

pub(super) fn unpack_within(archive: &[u8], limits: SizeLimits, left: &mut Allowance) -> Result<Vec<File>> {
    if !archive.starts_with(GZIP_MAGIC) {
        return Err(broken("the file does not appear to be a gzipped archive"));
    }
    let mut stream = BufReader::with_capacity(1 << 16, MultiGzDecoder::new(archive)).take(left.stream);
    let files = read_entries(&mut stream, limits, &mut left.content);
    left.stream = stream.limit();
    match files {
        _ if left.stream == 0 => Err(too_large(limits)),
        Ok(files) if files.is_empty() => Err(broken("no files in chart archive")),
        files => files,
    }
}

fn read_entries(stream: &mut dyn Read, limits: SizeLimits, left: &mut u64) -> Result<Vec<File>> {
    let mut files = Vec::new();
    let mut buffer = Vec::new();
    for entry in tar::Archive::new(stream).entries().map_err(unreadable)? {
        let mut entry = entry.map_err(unreadable)?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let ty = entry.header().entry_type();
        if ty.is_dir() || ty.is_pax_global_extensions() || name.ends_with('/') {
            continue;
        }
        let path = path_in_chart(&name)?;
        let size = entry.size();
        if size >= *left {
            return Err(too_large(limits));
        }
        if size > limits.file {
            let cause =
                format!("decompressed chart file {} is larger than the maximum file size {}", quote(name), limits.file);
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        *left -= size;
        buffer.clear();
        if (entry.read_to_end(&mut buffer).map_err(unreadable)? as u64) < size {
            return Err(unreadable(io::ErrorKind::UnexpectedEof.into()));
        }
        files.push(File::new(path, &buffer));
    }
    Ok(files)
}

fn path_in_chart(name: &str) -> Result<String> {
    let separator = if name.contains('\\') { '\\' } else { '/' };
    let (folder, rest) = name.split_once(separator).unwrap_or((name, ""));
    let path = String::from_utf8_lossy(&go::path::clean(rest.replace('\\', "/").as_bytes())).into_owned();
    match path.as_bytes() {
        [b'/', ..] => Err(broken("chart illegally contains absolute paths")),
        b"." => Err(broken(format!("chart illegally contains content outside the base directory: {}", quote(name)))),
        [b'.', b'.', ..] => Err(broken("chart illegally references parent directory")),
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => Err(broken("chart contains illegally named files")),
        _ if folder == "Chart.yaml" => Err(broken("chart yaml not in base directory")),
        _ => Ok(path),
    }
}

/// An archive that Helm installs, with `files` in a folder called `name`. Equal input gives equal bytes.
pub fn pack(name: &str, files: &[File]) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    for file in files {
        let path = format!("{name}/{}", file.path);
        let mut header = tar::Header::new_gnu();
        header.set_mode(0o644);
        header.set_size(file.data.len() as u64);
        path_in_chart(&path)
            .and_then(|_| archive.append_data(&mut header, &path, &*file.data).map_err(broken))
            .map_err(|error| error.after(format!("cannot pack {}: ", file.path)).in_file(&file.path))?;
    }
    archive.into_inner().and_then(GzEncoder::finish).map_err(broken)
}

fn broken(cause: impl ToString) -> Error {
    Error::new(ErrorKind::Archive, cause)
}

fn unreadable(error: io::Error) -> Error {
    // The tar reader quotes the bytes that it took for a header.
    broken(error.to_string().replace(char::is_control, "")).after("unable to load chart archive: ")
}

fn too_large(limits: SizeLimits) -> Error {
    Error::new(ErrorKind::Limit, format!("decompressed chart is larger than the maximum size {}", limits.chart))
}
