//! Finding large primes, which is nearly all the work of making an RSA or DSA key.

use std::sync::LazyLock;

use crypto_bigint::{Uint, WideWord, Word};
use crypto_primes::{Flavor, is_prime};

use crate::fermat;

/// The odd primes below 2^16. Sieving by them leaves one candidate in ten.
static SMALL_PRIMES: LazyLock<Vec<u16>> = LazyLock::new(|| {
    let mut is_composite = vec![false; 1 << 16];
    let mut primes = Vec::new();
    for number in (3..=u16::MAX).step_by(2) {
        if !is_composite[usize::from(number)] {
            primes.push(number);
            is_composite[usize::from(number)..].iter_mut().step_by(2 * usize::from(number)).for_each(|c| *c = true);
        }
    }
    primes
});

/// The first prime among `start`, `start + step` and so on. `start` is odd and large, and `step` is even.
pub(crate) fn first_prime<const LIMBS: usize>(start: Uint<LIMBS>, step: &Uint<LIMBS>) -> Uint<LIMBS> {
    let strides = small_residues(step);
    let mut residues = small_residues(&start);
    let mut next = start;
    let mut sieve = || loop {
        let candidate = next;
        next = next.wrapping_add(step);
        let mut has_factor = false;
        for ((residue, &stride), &prime) in residues.iter_mut().zip(&strides).zip(SMALL_PRIMES.iter()) {
            has_factor |= *residue == 0;
            let room = prime - stride;
            *residue = if *residue >= room { *residue - room } else { *residue + stride };
        }
        if !has_factor {
            break candidate;
        }
    };
    loop {
        let mut likely = fermat::passing(std::array::from_fn(|_| sieve()));
        if let Some(prime) = likely.find(|candidate| is_prime(Flavor::Any, candidate)) {
            return prime;
        }
    }
}

fn small_residues<const LIMBS: usize>(number: &Uint<LIMBS>) -> Vec<u16> {
    let words = &number.as_words()[..number.bit_width_vartime().div_ceil(Word::BITS) as usize];
    // One long division serves as many primes as fit in a word.
    let groups = SMALL_PRIMES.chunks(size_of::<Word>() / size_of::<u16>()).flat_map(|primes| {
        let product: WideWord = primes.iter().map(|&prime| WideWord::from(prime)).product();
        let residue = words.iter().rfold(0, |residue, &word| (residue << Word::BITS | WideWord::from(word)) % product);
        primes.iter().map(move |&prime| (residue as Word % Word::from(prime)) as u16)
    });
    groups.collect()
}

#[cfg(test)]
mod tests {
    use crypto_bigint::U256;

    use super::*;

    #[test]
    fn the_sieve_skips_no_prime() {
        // Curve25519's prime is the largest below 2^255, and the one before it is 2^255 - 31.
        let below = |gap: u8| U256::ONE.shl(255).wrapping_sub(&gap.into());
        assert_eq!(first_prime(below(29), &2_u8.into()), below(19));
        assert_eq!(first_prime(below(31), &2_u8.into()), below(31));
        assert_eq!(SMALL_PRIMES.len(), 6541);
    }
}
