//! A record as a Secret's `data.release`: JSON, gzip and base64, which the API wraps in base64 again.

use std::io::{self, Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

use crate::Release;

/// The `type` of a release's Secrets.
pub const SECRET_TYPE: &str = "helm.sh/release.v1";
/// The most that a record may unpack to.
pub const MAX_RECORD_BYTES: u64 = 64 << 20;
/// The most that a Secret holds.
pub const MAX_STORED_BYTES: usize = 1 << 20;

const GZIP_MAGIC: [u8; 3] = [0x1f, 0x8b, 0x08];

/// Why a record cannot be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// One of the two layers is not base64.
    #[error("the release record is not base64: {0}")]
    Base64(#[from] base64::DecodeError),
    /// The gzip stream is broken.
    #[error("the release record is not whole: {0}")]
    Gzip(#[from] io::Error),
    /// It unpacks to more than [`MAX_RECORD_BYTES`].
    #[error("the release record unpacks to more than {} MiB", MAX_RECORD_BYTES >> 20)]
    TooLarge,
    /// The JSON is not a record.
    #[error("the release record is not valid: {0}")]
    Json(#[from] serde_json::Error),
}

/// Reads a Secret's `data.release`, as the API or kubectl gives it.
pub fn decode(data: &str) -> Result<Release, Error> {
    let packed = BASE64_STANDARD.decode(BASE64_STANDARD.decode(data.trim())?)?;
    if !packed.starts_with(&GZIP_MAGIC) {
        return Ok(serde_json::from_slice(&packed)?);
    }
    let mut text = Vec::new();
    if GzDecoder::new(&*packed).take(MAX_RECORD_BYTES + 1).read_to_end(&mut text)? as u64 > MAX_RECORD_BYTES {
        return Err(Error::TooLarge);
    }
    Ok(serde_json::from_slice(&text)?)
}

/// The `data.release` of the Secret for a record.
pub fn encode(release: &Release) -> Result<String, Error> {
    // A Secret holds 1 MiB, and Helm packs as tightly.
    let packed = pack(&serde_json::to_vec(release)?, Compression::best())?;
    Ok(BASE64_STANDARD.encode(BASE64_STANDARD.encode(packed)))
}

/// How much of its Secret a record takes.
pub fn stored_size(release: &Release) -> Option<usize> {
    packed_size(&serde_json::to_vec(release).ok()?, Compression::best())
}

/// Whether a record with these `files` and `texts` fits its Secret by a wide margin. Writing a record and packing it
/// tightly is slow, so this packs samples loosely.
pub fn clearly_fits(files: &[&[u8]], texts: &[&[u8]]) -> bool {
    /// A multiple of three, so that a piece has the same base64 as it has within its file.
    const PIECE_BYTES: usize = 3 << 8;
    const SAMPLE_BYTES: usize = 24 << 10;
    const ONE_SAMPLE_IN: usize = 8;
    let mut samples = Vec::new();
    let mut total = 0;
    let mut sampled = 0;
    for (parts, is_encoded) in [(files, true), (texts, false)] {
        for piece in parts.iter().flat_map(|part| part.chunks(PIECE_BYTES)) {
            if (total / SAMPLE_BYTES).is_multiple_of(ONE_SAMPLE_IN) {
                sampled += piece.len();
                match is_encoded {
                    true => samples.extend(BASE64_STANDARD.encode(piece).bytes()),
                    false => _ = serde_json::to_writer(&mut samples, &String::from_utf8_lossy(piece)),
                }
            }
            total += piece.len();
        }
    }
    let scale = total as f64 / sampled.max(1) as f64;
    let fits = |size: usize| size as f64 * scale < 0.9 * MAX_STORED_BYTES as f64;
    [Compression::fast(), Compression::default()]
        .into_iter()
        .any(|level| packed_size(&samples, level).is_some_and(fits))
}

fn packed_size(text: &[u8], level: Compression) -> Option<usize> {
    Some(pack(text, level).ok()?.len().div_ceil(3) * 4)
}

fn pack(text: &[u8], level: Compression) -> io::Result<Vec<u8>> {
    let mut packer = GzEncoder::new(Vec::new(), level);
    packer.write_all(text)?;
    packer.finish()
}

#[cfg(test)]
mod tests {
    use chartroom_value::HelmVersion;
    use serde_json::json;

    use super::*;
    use crate::Status;

    fn wrapped(bytes: &[u8]) -> String {
        BASE64_STANDARD.encode(BASE64_STANDARD.encode(bytes))
    }

    #[test]
    fn keeps_unknown_fields_and_reads_nulls() {
        let record = json!({
            "name": "demo", "version": 2, "later": [1], "apply_method": "ssa", "config": null,
            "info": {"status": "pending-upgrade", "deleted": "", "also": true},
            "chart": {"files": null, "templates": [{"name": "a", "data": null, "modtime": "then"}]},
        });
        let release = decode(&wrapped(record.to_string().as_bytes())).unwrap();
        assert_eq!(release.info.status, Status::PendingUpgrade);
        assert_eq!(release.info.status.to_string(), "pending-upgrade");
        let rewritten = |helm| json!(decode(&encode(&release.clone().as_written_by(helm)).unwrap()).unwrap());
        let new = rewritten(HelmVersion::V4);
        let old = rewritten(HelmVersion::V3);
        assert_eq!(new["later"], json!([1]));
        assert_eq!(new["info"], json!({"status": "pending-upgrade", "also": true}));
        assert_eq!(new["chart"]["templates"][0]["modtime"], "then");
        assert_eq!((new.get("apply_method"), old.get("apply_method")), (Some(&json!("ssa")), None));
        assert_eq!(old["info"]["deleted"], "");
    }

    #[test]
    fn refuses_what_is_not_a_record() {
        let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
        io::copy(&mut io::repeat(b' ').take(MAX_RECORD_BYTES + 1), &mut packer).unwrap();
        let huge = packer.finish().unwrap();
        assert!(matches!(decode(&wrapped(&huge)), Err(Error::TooLarge)));
        assert!(matches!(decode(&wrapped(&huge[..40])), Err(Error::Gzip(_))));
        assert!(matches!(decode("?"), Err(Error::Base64(_))));
        assert!(matches!(decode(&wrapped(b"3")), Err(Error::Json(_))));
    }
}
