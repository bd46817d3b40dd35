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

/// How much of its Secret a record takes, unless it clearly fits. Packing tightly is slow, so samples of it are
/// packed loosely first.
pub fn stored_size_near_limit(release: &Release) -> Option<usize> {
    const SAMPLE_BYTES: usize = 32 << 10;
    const ONE_SAMPLE_IN: usize = 8;
    let text = serde_json::to_vec(release).ok()?;
    let size = |text: &[u8], level| Some(pack(text, level).ok()?.len().div_ceil(3) * 4);
    let samples = text.chunks(SAMPLE_BYTES).step_by(ONE_SAMPLE_IN).collect::<Vec<_>>().concat();
    for level in [Compression::fast(), Compression::default()] {
        if size(&samples, level)? * ONE_SAMPLE_IN < MAX_STORED_BYTES / 10 * 9 {
            return None;
        }
    }
    size(&text, Compression::best())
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
        let (new, old) = (rewritten(HelmVersion::V4), rewritten(HelmVersion::V3));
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
