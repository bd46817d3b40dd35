//! Base 64, base 32 and digests. A decoder gives Go's error text as its result, so the offset in it is output.

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD};
use chartroom_value::Str;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::Library;

/// Go's `base64.StdEncoding`, apart from its skipping of line breaks.
pub(crate) const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
const BASE32: base32::Alphabet = base32::Alphabet::Rfc4648 { padding: true };

pub(super) fn register(library: &mut Library) {
    library.add("b64enc TEXT", "The text in base 64.", |text: Str| BASE64.encode(text));
    library.add("b64dec TEXT", "The text that this base 64 stands for, or an error message.", |text: Str| {
        decode_base64(&text).unwrap_or_else(String::into_bytes)
    });
    library.add("b32enc TEXT", "The text in base 32.", |text: Str| base32::encode(BASE32, &text));
    library.add("b32dec TEXT", "The text that this base 32 stands for, or an error message.", |text: Str| {
        decode_base32(&text).unwrap_or_else(|offset| format!("illegal base32 data at input byte {offset}").into())
    });
    library.add("sha1sum TEXT", "The SHA-1 digest, in hexadecimal.", digest::<Sha1>);
    library.add("sha256sum TEXT", "The SHA-256 digest, in hexadecimal.", digest::<Sha256>);
    library.add("sha512sum TEXT", "The SHA-512 digest, in hexadecimal.", digest::<Sha512>);
    library.add("adler32sum TEXT", "The Adler-32 checksum, in decimal.", |text: Str| {
        adler2::adler32_slice(&text).to_string()
    });
}

fn digest<D: Digest>(text: Str) -> String {
    base16ct::lower::encode_string(&D::digest(text))
}

fn is_line_break(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

fn without_line_breaks(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(|&byte| !is_line_break(byte)).collect()
}

/// Decodes as Go does, and fails in Go's words.
pub(crate) fn decode_base64(text: &[u8]) -> Result<Vec<u8>, String> {
    let fault = |_| format!("illegal base64 data at input byte {}", base64_fault(text));
    BASE64.decode(without_line_breaks(text)).map_err(fault)
}

/// The offset that Go blames in a text that is not base 64.
fn base64_fault(text: &[u8]) -> usize {
    let mut bytes = text.iter().copied().enumerate().filter(|&(_, byte)| !is_line_break(byte)).peekable();
    let is_symbol = |&(_, byte): &(usize, u8)| byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/';
    let unfinished = std::iter::from_fn(|| bytes.next_if(is_symbol)).count() % 4;
    match (unfinished, bytes.next(), bytes.next()) {
        (_, None, _) => text.len() - unfinished,
        (2, Some((_, b'=')), Some((_, b'='))) => bytes.next().map_or(text.len(), |(extra, _)| extra),
        (2, Some((_, b'=')), Some((not_padding, _))) => not_padding - 1,
        (2 | 3, Some((_, b'=')), extra) => extra.map_or(text.len(), |(extra, _)| extra),
        (_, Some((stray, _)), _) => stray,
    }
}

/// Fails with the offset that Go blames, which here does not count line breaks.
fn decode_base32(text: &[u8]) -> Result<Vec<u8>, usize> {
    let text = without_line_breaks(text);
    let (symbols, tail) =
        text.split_at(text.iter().take_while(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7')).count());
    let end = symbols.len();
    let unfinished = symbols.len() % 8;
    match tail {
        [] if unfinished == 0 => {}
        [] => return Err(end - unfinished),
        // Go overlooks a few bytes after complete padding.
        [b'=', ..] if unfinished >= 2 && tail.len() <= 8 => {
            let padding = tail.get(..8 - unfinished).ok_or(text.len())?;
            if let Some(stray) = padding.iter().position(|&byte| byte != b'=') {
                return Err(end + stray - 1);
            }
            if unfinished % 3 == 0 {
                return Err(end);
            }
        }
        _ => return Err(end),
    }
    base32::decode(BASE32, &String::from_utf8_lossy(symbols)).ok_or(end)
}
