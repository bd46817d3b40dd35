//! Finding large primes, which is nearly all the work of making an RSA or DSA key.

use std::sync::LazyLock;

use crypto_bigint::{Limb, NonZero, Uint};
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
    let (mut residues, strides) = (small_residues(&start), small_residues(step));
    let mut candidate = start;
    loop {
        if !residues.contains(&0) && fermat::passes(&candidate) && is_prime(Flavor::Any, &candidate) {
            return candidate;
        }
        candidate = candidate.wrapping_add(step);
        for ((residue, &stride), &prime) in residues.iter_mut().zip(&strides).zip(SMALL_PRIMES.iter()) {
            let room = prime - stride;
            *residue = if *residue >= room { *residue - room } else { *residue + stride };
        }
    }
}

fn small_residues<const LIMBS: usize>(number: &Uint<LIMBS>) -> Vec<u16> {
    // One long division serves as many primes as fit in a limb.
    let groups = SMALL_PRIMES.chunks(Limb::BYTES / size_of::<u16>()).flat_map(|primes| {
        let product = primes.iter().fold(Limb::ONE, |product, &prime| product.wrapping_mul(prime.into()));
        let residue = number.rem_limb(NonZero::new(product).expect("a product of primes")).0;
        primes.iter().map(move |&prime| (residue % Limb::from(prime).0) as u16)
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
