//! Making a private key from a seed.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::thread;

use crypto_bigint::modular::{FixedMontyForm, FixedMontyParams};
use crypto_bigint::{Limb, NonZero, Odd, U256, U1024, U2048, Uint};
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use rsa::pkcs1::EncodeRsaPrivateKey;
use serde::{Deserialize, Serialize};

use crate::key::{DSA_LABEL, EC_LABEL, PKCS8_LABEL, RSA_LABEL, ed25519_der};
use crate::prime::first_prime;
use crate::to_pem;

pub(crate) const RSA_EXPONENT: u32 = 65_537;
/// More than one render can afford to make, so that a chart never evicts its own keys.
const REMEMBERED_KEYS: usize = 256;

/// The keys that Helm makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum KeyKind {
    /// For certificates.
    Rsa2048,
    /// For `genPrivateKey "rsa"`.
    Rsa4096,
    /// With a modulus of 2048 bits and a subgroup of 256.
    Dsa,
    /// On P-256.
    Ecdsa,
    /// In PKCS #8.
    Ed25519,
}

thread_local! {
    /// A page renders with the same seeds after each keystroke.
    static RECENT: RefCell<VecDeque<(KeyKind, [u8; 32], String)>> = const { RefCell::new(VecDeque::new()) };
}

/// A key in PEM. The same seed gives the same key on every platform, so the seed is as secret as the key.
pub fn generate(kind: KeyKind, seed: [u8; 32]) -> String {
    RECENT.with_borrow_mut(|recent| {
        let position = recent.iter().position(|known| (known.0, known.1) == (kind, seed));
        let entry = position.and_then(|position| recent.remove(position));
        let entry = entry.unwrap_or_else(|| (kind, seed, derive(kind, &mut ChaCha20Rng::from_seed(seed))));
        recent.truncate(REMEMBERED_KEYS - 1);
        recent.push_front_mut(entry).2.clone()
    })
}

fn derive(kind: KeyKind, random: &mut ChaCha20Rng) -> String {
    match kind {
        KeyKind::Rsa2048 => rsa::<{ U1024::LIMBS }>(random),
        KeyKind::Rsa4096 => rsa::<{ U2048::LIMBS }>(random),
        KeyKind::Dsa => dsa(random),
        KeyKind::Ecdsa => loop {
            if let Ok(key) = p256::SecretKey::from_slice(&random_bytes(random)) {
                break to_pem(EC_LABEL, &key.to_sec1_der().expect("a valid key can be encoded"));
            }
        },
        KeyKind::Ed25519 => to_pem(PKCS8_LABEL, &ed25519_der(random_bytes(random))),
    }
}

fn random_bytes(random: &mut ChaCha20Rng) -> [u8; 32] {
    let mut bytes = [0; 32];
    random.fill_bytes(&mut bytes);
    bytes
}

/// An odd number whose top two bits are set, so that a product of two has exactly twice the bits.
fn random_start<const LIMBS: usize>(random: &mut ChaCha20Rng) -> Uint<LIMBS> {
    let mut bytes = vec![0; Uint::<LIMBS>::BYTES];
    random.fill_bytes(&mut bytes);
    bytes[0] |= 0xc0;
    Uint::from_be_slice(&bytes) | Uint::ONE
}

fn next_prime<const LIMBS: usize>(start: Uint<LIMBS>) -> Uint<LIMBS> {
    first_prime(start, &2_u8.into())
}

fn rsa<const LIMBS: usize>(random: &mut ChaCha20Rng) -> String {
    let exponent = NonZero::new(Limb::from(RSA_EXPONENT)).expect("the exponent is not zero");
    loop {
        let starts: [Uint<LIMBS>; 2] = [random_start(random), random_start(random)];
        let primes = thread::scope(|scope| {
            // WebAssembly has no threads, and searches for one prime after the other.
            let helper = thread::Builder::new().spawn_scoped(scope, || next_prime(starts[1]));
            let first = next_prime(starts[0]);
            [first, helper.ok().and_then(|helper| helper.join().ok()).unwrap_or_else(|| next_prime(starts[1]))]
        });
        // The exponent has an inverse only if it divides neither p - 1 nor q - 1.
        if primes.iter().all(|prime| prime.rem_limb(exponent) != Limb::ONE) {
            let key = rsa::PrivateKey::from_p_q(primes[0].into(), primes[1].into(), RSA_EXPONENT.into());
            let der = key.expect("the primes are fit").to_pkcs1_der().expect("a valid key can be encoded");
            return to_pem(RSA_LABEL, der.as_bytes());
        }
    }
}

fn dsa(random: &mut ChaCha20Rng) -> String {
    let order: U256 = next_prime(random_start(random));
    let q = NonZero::new(order.resize::<{ U2048::LIMBS }>()).expect("a prime is not zero");
    let step = q.shl(1);
    let start: U2048 = random_start(random);
    let p = first_prime(start.wrapping_div_vartime(&q).shr(1).wrapping_mul(&step) | U2048::ONE, &step);
    let field = FixedMontyParams::new_vartime(Odd::new(p).expect("the prime is odd"));
    // This is 1, and so no generator, once in 2^256 times.
    let g = FixedMontyForm::one(&field).double().pow(&p.wrapping_div_vartime(&q));
    let x = random_start::<{ U2048::LIMBS }>(random).rem(&q);
    let y = g.pow_bounded_exp(&x, U256::BITS);
    let der = yasna::construct_der(|writer| {
        writer.write_sequence(|fields| {
            for number in [U2048::ZERO, p, *q, g.retrieve(), y.retrieve(), x] {
                fields.next().write_bigint_bytes(&number.to_be_bytes(), true);
            }
        });
    });
    to_pem(DSA_LABEL, &der)
}
