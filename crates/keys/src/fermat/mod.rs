//! A quick test that turns nearly every composite away. It only filters: what passes is then tested properly.
//!
//! Most of making a key is spent here, and this is over twice as fast as general modular powers. With base 2 every
//! multiplication is a square, and digits that leave some bits of a word free let products add up with no carries.

#[cfg(target_arch = "x86_64")]
mod avx512;

use crypto_bigint::modular::{FixedMontyForm, FixedMontyParams};
use crypto_bigint::{Odd, U2048, Uint, WideWord, Word};

/// How many candidates a processor with AVX-512 tests at once.
pub(crate) const BATCH: usize = 8;
const DIGIT_BITS: u32 = Word::BITS - 4;
const DIGIT_MASK: Word = (1 << DIGIT_BITS) - 1;
/// A longer number could overflow a column's sum on a 32-bit machine.
const MAX_DIGITS: usize = digit_count(U2048::BITS, if DIGIT_BITS < 52 { DIGIT_BITS } else { 52 });

/// Least significant first.
type Digits = [Word; MAX_DIGITS];

/// With three bits to spare, a result stays below twice the modulus and needs no subtraction.
const fn digit_count(bits: u32, digit_bits: u32) -> usize {
    (bits + 3).div_ceil(digit_bits) as usize
}

/// Those of the odd `candidates` n for which 2^n is 2 modulo n, as it is for every odd prime.
pub(crate) fn passing<const LIMBS: usize>(candidates: [Uint<LIMBS>; BATCH]) -> impl Iterator<Item = Uint<LIMBS>> {
    #[cfg(target_arch = "x86_64")]
    let verdicts = avx512::passes(&candidates);
    #[cfg(not(target_arch = "x86_64"))]
    let verdicts = None::<[bool; BATCH]>;
    (0..BATCH)
        .filter(move |&index| verdicts.map_or_else(|| passes(&candidates[index]), |verdicts| verdicts[index]))
        .map(move |index| candidates[index])
}

/// What the test of one candidate starts from and should end with, in Montgomery's form.
struct Trial {
    modulus: Digits,
    negated_inverse: Word,
    one: Digits,
    /// Reduced, and with the modulus added.
    two: [Digits; 2],
}

impl Trial {
    fn new<const LIMBS: usize>(candidate: &Uint<LIMBS>, digit_bits: u32) -> Self {
        const { assert!(Uint::<LIMBS>::BITS <= U2048::BITS) };
        let mask = (1 << digit_bits) - 1;
        let digits = |number: &Uint<LIMBS>| -> Digits {
            std::array::from_fn(|index| number.unbounded_shr_vartime(index as u32 * digit_bits).as_words()[0] & mask)
        };
        let field = FixedMontyParams::new_vartime(Odd::new(*candidate).expect("a candidate is odd"));
        // Montgomery's form multiplies a number by 2 to the power of all the digits' bits.
        let extra_bits = Uint::<LIMBS>::BITS..digit_count(Uint::<LIMBS>::BITS, digit_bits) as u32 * digit_bits;
        let one = extra_bits.fold(FixedMontyForm::one(&field), |number, _| number.double());
        let modulus = digits(candidate);
        let two = digits(one.double().as_montgomery());
        let mut carry = 0;
        let unreduced = std::array::from_fn(|index| {
            let sum = carry + two[index] + modulus[index];
            carry = sum >> digit_bits;
            sum & mask
        });
        Self {
            modulus,
            negated_inverse: field.mod_neg_inv().0,
            one: digits(one.as_montgomery()),
            two: [two, unreduced],
        }
    }
}

fn passes<const LIMBS: usize>(candidate: &Uint<LIMBS>) -> bool {
    let trial = Trial::new(candidate, DIGIT_BITS);
    let mut power = trial.one;
    for bit in (0..Uint::<LIMBS>::BITS).rev() {
        square::<LIMBS>(&mut power, candidate.bit_vartime(bit), &trial);
    }
    trial.two.contains(&power)
}

/// Squares a number in Montgomery's form, and on request doubles the result.
fn square<const LIMBS: usize>(number: &mut Digits, double: bool, trial: &Trial) {
    let length = const { digit_count(Uint::<LIMBS>::BITS, DIGIT_BITS) };
    let product = |a: Word, b: Word| WideWord::from(a) * WideWord::from(b);
    let mut columns = [0; 2 * MAX_DIGITS];
    for row in 0..length {
        let digit = number[row] << u32::from(double);
        columns[2 * row] += product(digit, number[row]);
        for other in row + 1..length {
            columns[row + other] += product(2 * digit, number[other]);
        }
        let multiple = (columns[row] as Word).wrapping_mul(trial.negated_inverse) & DIGIT_MASK;
        for other in 0..length {
            columns[row + other] += product(multiple, trial.modulus[other]);
        }
        columns[row + 1] += columns[row] >> DIGIT_BITS;
    }
    let mut sum = 0;
    for (digit, column) in number[..length].iter_mut().zip(&columns[length..]) {
        sum += column;
        *digit = sum as Word & DIGIT_MASK;
        sum >>= DIGIT_BITS;
    }
}

#[cfg(test)]
mod tests {
    use crypto_bigint::{U256, U1024};
    use crypto_primes::{Flavor, is_prime};

    use super::*;

    /// Compares both forms of the test with the full one, on the largest odd numbers of a size.
    fn assert_agrees<const LIMBS: usize>(batches: usize) {
        let mut primes = 0;
        for batch in 0..batches {
            let below = |index| Uint::<LIMBS>::MAX.wrapping_sub(&(2 * (batch * BATCH + index) as u32).into());
            let candidates: [_; BATCH] = std::array::from_fn(below);
            let expected: Vec<_> = candidates.into_iter().filter(|it| is_prime(Flavor::Any, it)).collect();
            assert_eq!(passing(candidates).collect::<Vec<_>>(), expected);
            assert_eq!(candidates.into_iter().filter(passes).collect::<Vec<_>>(), expected);
            primes += expected.len();
        }
        assert!(primes > 0);
    }

    #[test]
    fn it_agrees_with_the_full_test_where_digits_are_largest() {
        assert_agrees::<{ U256::LIMBS }>(250);
        assert_agrees::<{ U1024::LIMBS }>(30);
        // 2^2048 - 1557 is the largest prime of its size.
        assert_agrees::<{ U2048::LIMBS }>(98);
    }
}
