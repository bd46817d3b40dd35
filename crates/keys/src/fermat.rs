//! A quick test that turns nearly every composite away. It only filters: what passes is then tested properly.
//!
//! Nine tenths of making a key is spent here, and this is over twice as fast as general modular powers. With base 2
//! every multiplication is a square, and digits that leave four bits of a word free let products add up with no
//! carries.

use crypto_bigint::modular::{FixedMontyForm, FixedMontyParams};
use crypto_bigint::{Odd, U2048, Uint, WideWord, Word};

const DIGIT_BITS: u32 = Word::BITS - 4;
const DIGIT_MASK: Word = (1 << DIGIT_BITS) - 1;
/// A longer number could overflow a column's sum on a 32-bit machine.
const MAX_DIGITS: usize = digit_count(U2048::BITS);

/// Least significant first.
type Digits = [Word; MAX_DIGITS];

/// With three bits to spare, a result stays below twice the modulus and needs no subtraction.
const fn digit_count(bits: u32) -> usize {
    (bits + 3).div_ceil(DIGIT_BITS) as usize
}

/// Whether 2^n is 2 modulo n, as it is for every odd prime.
pub(crate) fn passes<const LIMBS: usize>(candidate: &Uint<LIMBS>) -> bool {
    const { assert!(Uint::<LIMBS>::BITS <= U2048::BITS) };
    let Some(odd) = Odd::new(*candidate).into_option() else { return false };
    let field = FixedMontyParams::new_vartime(odd);
    // Montgomery's form multiplies a number by 2 to the power of all the digits' bits.
    let extra_bits = Uint::<LIMBS>::BITS..digit_count(Uint::<LIMBS>::BITS) as u32 * DIGIT_BITS;
    let one = extra_bits.fold(FixedMontyForm::one(&field), |number, _| number.double());
    let modulus = to_digits(candidate);
    let mut power = to_digits(one.as_montgomery());
    for bit in (0..Uint::<LIMBS>::BITS).rev() {
        square::<LIMBS>(&mut power, candidate.bit_vartime(bit), &modulus, field.mod_neg_inv().0);
    }
    let two = to_digits(one.double().as_montgomery());
    let mut two_unreduced = [0; MAX_DIGITS];
    carry_into(&mut two_unreduced, two.iter().zip(modulus).map(|(digit, other)| (digit + other).into()));
    power == two || power == two_unreduced
}

fn to_digits<const LIMBS: usize>(number: &Uint<LIMBS>) -> Digits {
    std::array::from_fn(|index| number.unbounded_shr_vartime(index as u32 * DIGIT_BITS).as_words()[0] & DIGIT_MASK)
}

fn carry_into(digits: &mut [Word], columns: impl Iterator<Item = WideWord>) {
    let mut sum = 0;
    for (digit, column) in digits.iter_mut().zip(columns) {
        sum += column;
        *digit = sum as Word & DIGIT_MASK;
        sum >>= DIGIT_BITS;
    }
}

/// Squares a number in Montgomery's form, and on request doubles the result.
fn square<const LIMBS: usize>(number: &mut Digits, double: bool, modulus: &Digits, negated_inverse: Word) {
    let length = const { digit_count(Uint::<LIMBS>::BITS) };
    let product = |a: Word, b: Word| WideWord::from(a) * WideWord::from(b);
    let mut columns = [0; 2 * MAX_DIGITS];
    for row in 0..length {
        let digit = number[row] << u32::from(double);
        columns[2 * row] += product(digit, number[row]);
        for other in row + 1..length {
            columns[row + other] += product(2 * digit, number[other]);
        }
        let multiple = (columns[row] as Word).wrapping_mul(negated_inverse) & DIGIT_MASK;
        for other in 0..length {
            columns[row + other] += product(multiple, modulus[other]);
        }
        columns[row + 1] += columns[row] >> DIGIT_BITS;
    }
    carry_into(&mut number[..length], columns[length..].iter().copied());
}

#[cfg(test)]
mod tests {
    use crypto_bigint::U256;
    use crypto_primes::{Flavor, is_prime};

    use super::*;

    #[test]
    fn it_agrees_with_the_full_test() {
        for gap in (0..4_000_u32).step_by(2) {
            let number = U256::MAX.wrapping_sub(&gap.into());
            assert_eq!(passes(&number), is_prime(Flavor::Any, &number), "2^256 - 1 - {gap}");
        }
    }

    #[test]
    fn the_largest_digits_do_not_overflow() {
        // 2^2048 - 1557 is the largest prime of its size.
        assert!(passes(&U2048::MAX.wrapping_sub(&1556_u32.into())));
        assert!(!passes(&U2048::MAX.wrapping_sub(&1554_u32.into())));
    }
}
