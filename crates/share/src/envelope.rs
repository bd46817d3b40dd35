//! A document as text: JSON for a file, and that compressed for a link.

use std::io::{Read, Write};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::Deserialize;

use crate::{Document, Error, VERSION, version_1};

/// The longest fragment that is written. Browsers take more, but chats and trackers do not.
pub const MAX_LINK_BYTES: usize = 32_000;
/// The most that a link may unpack to.
pub const MAX_UNPACKED_LINK_BYTES: usize = 16 << 20;
/// The most that a file may hold.
pub const MAX_FILE_BYTES: usize = 100 << 20;
/// Bounds memory, since an item of three bytes can take hundreds once it is read.
const MAX_JSON_ITEMS: usize = 300_000;

const FRAGMENT: &str = "#review=";

/// Whether `data` is meant as a review, as a file or as a link, even a damaged one.
pub fn is_review(data: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&data[..data.len().min(2048)]).replace('\0', "");
    let head = head.trim_start_matches(['\u{feff}', char::REPLACEMENT_CHARACTER]).trim_start();
    let first_word = head.split_whitespace().next().unwrap_or_default();
    if head.starts_with('{') { head.contains("\"chartroomReview\"") } else { first_word.contains(FRAGMENT) }
}

impl Document {
    /// Reads a file, a link, or a link's fragment.
    pub fn read(data: &[u8]) -> Result<Self, Error> {
        let data = without_mark(data)?;
        if data.trim_ascii_start().starts_with(b"{") {
            return from_json(data);
        }
        let text = String::from_utf8_lossy(data);
        from_json(&unpack(text.split_once(FRAGMENT).ok_or(Error::NotAReview)?.1)?)
    }

    /// The file. What [`Document::read`] would refuse is refused here.
    pub fn to_file(&self) -> Result<String, Error> {
        let file = serde_json::to_string_pretty(self).expect("a document is plain data") + "\n";
        check_size(file.len())?;
        check_items(file.as_bytes())?;
        self.check()?;
        Ok(file)
    }

    /// What follows the playground's address in a link, unless that is longer than [`MAX_LINK_BYTES`].
    pub fn to_fragment(&self) -> Option<String> {
        let json = serde_json::to_vec(self).ok().filter(|json| json.len() <= MAX_UNPACKED_LINK_BYTES)?;
        let mut packer = ZlibEncoder::new(Vec::new(), Compression::best());
        for part in json.chunks(1 << 16) {
            packer.write_all(part).ok().filter(|()| packer.get_ref().len() <= MAX_LINK_BYTES)?;
        }
        let fragment = format!("{FRAGMENT}{VERSION}.{}", BASE64_URL_SAFE_NO_PAD.encode(packer.finish().ok()?));
        (fragment.len() <= MAX_LINK_BYTES).then_some(fragment)
    }
}

/// A file without its byte order mark, unless it is too large or is not UTF-8.
pub(crate) fn without_mark(data: &[u8]) -> Result<&[u8], Error> {
    check_size(data.len())?;
    if data.starts_with(b"\xff\xfe") || data.starts_with(b"\xfe\xff") {
        return Err(Error::Damaged("it was saved as UTF-16; save it as UTF-8".into()));
    }
    Ok(data.strip_prefix("\u{feff}".as_bytes()).unwrap_or(data).trim_ascii_end())
}

pub(crate) fn damaged(error: serde_json::Error) -> Error {
    // The message may quote a text of any length.
    let cause: String = error.to_string().chars().take(200).collect();
    Error::Damaged(if error.is_eof() { format!("it ends too soon, at line {}", error.line()) } else { cause })
}

pub(crate) fn check_size(bytes: usize) -> Result<(), Error> {
    if bytes > MAX_FILE_BYTES {
        return Err(Error::TooLarge(format!("it has more than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(())
}

pub(crate) fn check_items(json: &[u8]) -> Result<(), Error> {
    let mut items = 0;
    let mut in_string = false;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b',' if !in_string => items += 1,
            _ => {}
        }
        if items > MAX_JSON_ITEMS {
            return Err(Error::TooLarge(format!("it has more than {MAX_JSON_ITEMS} items")));
        }
    }
    Ok(())
}

fn check_version(version: u64) -> Result<(), Error> {
    match version {
        1..=VERSION => Ok(()),
        0 => Err(Error::Damaged("there is no format 0".into())),
        newer => Err(Error::Newer(newer)),
    }
}

fn unpack(fragment: &str) -> Result<Vec<u8>, Error> {
    let (version, packed) = fragment.split_once('.').ok_or(Error::Garbled)?;
    check_version(version.parse().map_err(|_| Error::Garbled)?)?;
    // Mail breaks long lines, and a sentence may go on after the link. The checksum catches all else.
    let packed = ["%20", "%0A", "%0D"].iter().fold(packed.to_owned(), |text, space| text.replace(space, ""));
    let letters = packed.bytes().filter(|byte| !byte.is_ascii_whitespace());
    let letters: Vec<_> = letters.take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte)).collect();
    let packed = BASE64_URL_SAFE_NO_PAD.decode(letters).map_err(|_| Error::Garbled)?;
    let mut json = Vec::new();
    let mut unpacker = ZlibDecoder::new(&*packed).take(MAX_UNPACKED_LINK_BYTES as u64 + 1);
    if unpacker.read_to_end(&mut json).map_err(|_| Error::Garbled)? > MAX_UNPACKED_LINK_BYTES {
        return Err(Error::TooLarge(format!("it unpacks to more than {} MiB", MAX_UNPACKED_LINK_BYTES >> 20)));
    }
    Ok(json)
}

fn from_json(json: &[u8]) -> Result<Document, Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Header {
        chartroom_review: Option<u64>,
    }
    let header: Header = serde_json::from_slice(json).map_err(damaged)?;
    let version = header.chartroom_review.ok_or(Error::NotAReview)?;
    check_version(version)?;
    check_items(json)?;
    let document: Document =
        if version == 1 { version_1::read(json) } else { serde_json::from_slice(json) }.map_err(damaged)?;
    document.check()?;
    Ok(document)
}
