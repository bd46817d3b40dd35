//! Sprig's password hashing, password derivation and AES.

use std::cell::RefCell;

use aes::Aes256;
use aes::cipher::block_padding::{NoPadding, Pkcs7};
use aes::cipher::{BlockModeDecrypt, BlockModeEncrypt, KeyIvInit};
use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD};
use chartroom_value::Str;
use hmac::{Hmac, KeyInit, Mac};
use rustc_hash::FxHashMap;
use sha2::Sha256;

use super::Library;
use super::encoding::decode_base64;
use crate::failure::Result;
use crate::{Context, Failure};

const BCRYPT_COST: u32 = 10;
const BCRYPT_MAX_BYTES: usize = 72;
const BCRYPT_STEPS: u64 = 1_000_000;
const BCRYPT_BASE64: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::BCRYPT, NO_PAD);
const REMEMBERED_HASHES: usize = 1024;
const SCRYPT_STEPS: u64 = 3_000_000;

pub(super) fn register(library: &mut Library) {
    library.add("bcrypt PASSWORD", "A bcrypt hash of the password, with a new salt.", bcrypt).unstable();
    library.add("htpasswd USER PASSWORD", "A line of an htpasswd file, with a bcrypt hash.", htpasswd).unstable();
    library.add(
        "derivePassword COUNTER TYPE PASSWORD USER SITE",
        "A site's password by the Master Password algorithm.",
        derive_password,
    );
    library.add("encryptAES KEY TEXT", "The text encrypted with AES-256 in CBC mode, in base 64.", encrypt).unstable();
    library.add("decryptAES KEY TEXT", "The text that `encryptAES` was given.", decrypt);
}

fn bcrypt(context: &mut Context<'_>, password: Str) -> Result<String> {
    if password.len() > BCRYPT_MAX_BYTES {
        return Ok("failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes".into());
    }
    context.budget.spend_steps(BCRYPT_STEPS)?;
    let mut salt = [0; 16];
    context.host.fill_random(&mut salt);
    // The format hashes a C string's terminator too, if there is room, and leaves the hash's last byte out.
    let terminated: Vec<u8> = password.iter().copied().chain([0]).take(BCRYPT_MAX_BYTES).collect();
    let [hash @ .., _] = remembered_bcrypt(salt, terminated);
    Ok(format!("$2a${BCRYPT_COST}${}{}", BCRYPT_BASE64.encode(salt), BCRYPT_BASE64.encode(hash)))
}

/// A page renders with the same salts after each keystroke, and one hash takes longer than most charts.
fn remembered_bcrypt(salt: [u8; 16], password: Vec<u8>) -> [u8; 24] {
    type Hashes = FxHashMap<([u8; 16], Vec<u8>), [u8; 24]>;
    thread_local!(static RECENT: RefCell<Hashes> = RefCell::default());
    RECENT.with_borrow_mut(|recent| {
        if recent.len() >= REMEMBERED_HASHES {
            recent.clear();
        }
        *recent.entry((salt, password)).or_insert_with_key(|(_, password)| bcrypt::bcrypt(BCRYPT_COST, salt, password))
    })
}

fn htpasswd(context: &mut Context<'_>, user: Str, password: Str) -> Result<Vec<u8>> {
    if user.contains(&b':') {
        return Ok([b"invalid username: ", &*user].concat());
    }
    Ok([&user[..], b":", bcrypt(context, password)?.as_bytes()].concat())
}

/// The shapes that the Master Password algorithm gives a type of password, a letter for each character.
fn password_shapes(kind: &[u8]) -> Option<&'static str> {
    Some(match kind {
        b"maximum" => "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno",
        b"long" => {
            "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno CvcvnoCvccCvcv \
             CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno CvccnoCvccCvcv CvccCvccnoCvcv \
             CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno"
        }
        b"medium" => "CvcnoCvc CvcCvcno",
        b"short" => "Cvcn",
        b"basic" => "aaanaaan aannaaan aaannaaa",
        b"pin" => "nnnn",
        _ => return None,
    })
}

fn shape_characters(letter: u8) -> &'static [u8] {
    const ALL: &[u8] = b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()";
    match letter {
        b'v' => &ALL[5..10],
        b'C' => &ALL[10..31],
        b'c' => &ALL[31..52],
        b'a' => &ALL[..52],
        b'n' => &ALL[52..62],
        b'o' => b"@&%?,=[]_:-+*$#!'^~;()/.",
        _ => ALL,
    }
}

fn derive_password(
    context: &mut Context<'_>,
    counter: u32,
    kind: Str,
    password: Str,
    user: Str,
    site: Str,
) -> Result<Vec<u8>> {
    fn pick<T: Copy>(choices: &[T], byte: u8) -> T {
        choices[usize::from(byte) % choices.len()]
    }
    let Some(shapes) = password_shapes(&kind) else { return Ok([b"cannot find password template ", &*kind].concat()) };
    context.budget.spend_steps(SCRYPT_STEPS)?;
    let scoped = |name: &[u8]| [b"com.lyndir.masterpassword", &(name.len() as u32).to_be_bytes()[..], name].concat();
    let mut key = [0; 64];
    let cost = scrypt::Params::new(15, 8, 2).map_err(Failure::new)?;
    scrypt::scrypt(&password, &scoped(&user), &cost, &mut key).map_err(Failure::new)?;
    let mac = Hmac::<Sha256>::new(&key.into()).chain_update(scoped(&site)).chain_update(counter.to_be_bytes());
    let seed = mac.finalize().into_bytes();
    let shape = pick(&shapes.split(' ').collect::<Vec<_>>(), seed[0]);
    Ok(shape.bytes().zip(&seed[1..]).map(|(letter, &byte)| pick(shape_characters(letter), byte)).collect())
}

/// The password itself, cut or filled with zeros.
fn aes_key(password: &[u8]) -> [u8; 32] {
    std::array::from_fn(|index| password.get(index).copied().unwrap_or(0))
}

fn encrypt(context: &mut Context<'_>, password: Str, text: Str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let mut iv = [0; 16];
    context.host.fill_random(&mut iv);
    let cipher = cbc::Encryptor::<Aes256>::new(&aes_key(&password).into(), &iv.into());
    STANDARD.encode([&iv[..], &cipher.encrypt_padded_vec::<Pkcs7>(&text)].concat())
}

/// Sprig trusts the last byte to be the length of the padding, so a wrong key sometimes gives noise and no error.
fn decrypt(password: Str, text: Str) -> Result<Vec<u8>> {
    if text.is_empty() {
        return Ok(Vec::new());
    }
    let out_of_range = || Failure::new("runtime error: slice bounds out of range");
    let bytes = decode_base64(&text).map_err(Failure::Message)?;
    let (&iv, blocks) = bytes.split_first_chunk::<16>().ok_or_else(out_of_range)?;
    let mut plain = cbc::Decryptor::<Aes256>::new(&aes_key(&password).into(), &iv.into())
        .decrypt_padded_vec::<NoPadding>(blocks)
        .map_err(|_| Failure::new("crypto/cipher: input not full blocks"))?;
    let length = plain.last().and_then(|&padding| plain.len().checked_sub(padding.into()));
    plain.truncate(length.ok_or_else(out_of_range)?);
    Ok(plain)
}
