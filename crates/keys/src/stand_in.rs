//! What has the form, the size and the randomness of an RSA key, and takes no time to make. It is no key.
//!
//! A check or a review prints no private key, and would otherwise spend most of its time looking for primes.

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use sha2::{Digest, Sha256};
use yasna::models::ObjectIdentifier;
use yasna::{DERWriterSeq, construct_der};

use crate::generate::{KeyKind, RSA_EXPONENT, generate};
use crate::key::{Key, RSA_LABEL, SHA256_WITH_RSA};
use crate::to_pem;

/// The last number of a stand-in starts with this.
const MARK: &[u8] = b"not a key";
const RSA_ENCRYPTION: &[u64] = &[1, 2, 840, 113_549, 1, 1, 1];

/// [`generate`], for a render whose private keys nobody sees. Only [`crate::issue`] takes the result for a key.
pub fn stand_in(kind: KeyKind, seed: [u8; 32]) -> String {
    let size = match kind {
        KeyKind::Rsa2048 => 256,
        KeyKind::Rsa4096 => 512,
        _ => return generate(kind, seed),
    };
    let mut random = ChaCha20Rng::from_seed(seed);
    let mut number = |size: usize| {
        let mut bytes = vec![0; size];
        random.fill_bytes(&mut bytes);
        bytes[0] |= 0x80;
        bytes
    };
    let der = construct_der(|writer| {
        writer.write_sequence(|fields| {
            fields.next().write_u8(0);
            write_public(fields, &number(size));
            for size in [size, size / 2, size / 2, size / 2, size / 2] {
                fields.next().write_bigint_bytes(&number(size), true);
            }
            fields.next().write_bigint_bytes(&[MARK, &number(size / 2 - MARK.len())].concat(), true);
        });
    });
    to_pem(RSA_LABEL, &der)
}

fn write_public(fields: &mut DERWriterSeq<'_>, modulus: &[u8]) {
    fields.next().write_bigint_bytes(modulus, true);
    fields.next().write_u32(RSA_EXPONENT);
}

/// The stand-in that `text` is, if it is one. Its signatures have the right length, and prove nothing.
pub(crate) fn read(text: &[u8]) -> Option<Key> {
    let block = pem::parse(text).ok()?;
    let der = block.contents();
    let numbers = yasna::parse_der(der, |reader| reader.collect_sequence_of(|it| it.read_bigint_bytes())).ok()?;
    numbers.last().filter(|(last, _)| numbers.len() == 9 && last.starts_with(MARK))?;
    let modulus = numbers[1].0.strip_prefix(&[0])?;
    let bits = construct_der(|writer| writer.write_sequence(|fields| write_public(fields, modulus)));
    let public = construct_der(|writer| {
        writer.write_sequence(|fields| {
            fields.next().write_sequence(|algorithm| {
                algorithm.next().write_oid(&ObjectIdentifier::from_slice(RSA_ENCRYPTION));
                algorithm.next().write_null();
            });
            fields.next().write_bitvec_bytes(&bits, 8 * bits.len());
        });
    });
    let size = modulus.len();
    let sign = move |message: &[u8]| {
        let mut signature = vec![0; size];
        ChaCha20Rng::from_seed(Sha256::digest(message).into()).fill_bytes(&mut signature);
        Some(signature)
    };
    Some(Key { pem: to_pem(RSA_LABEL, der), public, algorithm: SHA256_WITH_RSA, sign: Box::new(sign) })
}
