//! The same test on eight candidates at once, with the 52-bit multiplications of AVX-512. It is four times as fast.

use std::arch::x86_64::__m512i;
use std::array::from_fn;

use crypto_bigint::Uint;
use pulp::cast;

use super::{BATCH, MAX_DIGITS, Trial, digit_count};

const DIGIT_BITS: u32 = 52;

/// For each place of a number, the digit that each candidate has there.
type Lanes = [__m512i; MAX_DIGITS];

pulp::simd_type!({
    /// Proof that the processor has these instructions.
    struct Avx512 {
        base: f!("avx512f"),
        multiply: f!("avx512ifma"),
    }
});

/// `None` if the processor lacks the instructions.
pub(super) fn passes<const LIMBS: usize>(candidates: &[Uint<LIMBS>; BATCH]) -> Option<[bool; BATCH]> {
    let simd = Avx512::try_new()?;
    let trials = candidates.each_ref().map(|candidate| Trial::new(candidate, DIGIT_BITS));
    let across = |digit: &dyn Fn(&Trial) -> u64| -> __m512i { cast(trials.each_ref().map(digit)) };
    let modulus: Lanes = from_fn(|place| across(&|trial| trial.modulus[place]));
    let negated_inverse = across(&|trial| trial.negated_inverse);
    let mut power: Lanes = from_fn(|place| across(&|trial| trial.one[place]));
    for bit in (0..Uint::<LIMBS>::BITS).rev() {
        let double = cast(candidates.each_ref().map(|candidate| u64::from(candidate.bit_vartime(bit))));
        simd.vectorize(
            #[inline(always)]
            || square::<LIMBS>(simd, &mut power, double, &modulus, negated_inverse),
        );
    }
    let power: [[u64; BATCH]; MAX_DIGITS] = power.map(cast);
    Some(from_fn(|lane| trials[lane].two.contains(&power.map(|digits| digits[lane]))))
}

/// Squares numbers in Montgomery's form, and doubles the results where `double` is 1.
#[inline(always)]
fn square<const LIMBS: usize>(
    Avx512 { base, multiply }: Avx512,
    number: &mut Lanes,
    double: __m512i,
    modulus: &Lanes,
    negated_inverse: __m512i,
) {
    let length = const { digit_count(Uint::<LIMBS>::BITS, DIGIT_BITS) };
    let zero = base._mm512_setzero_si512();
    let mut columns = [zero; 2 * MAX_DIGITS];
    for row in 0..length {
        add_product(Avx512 { base, multiply }, &mut columns[2 * row + 1..], number[row], &number[row + 1..length]);
    }
    // Each product of two different digits counts twice.
    for ([low, high], &digit) in columns.as_chunks_mut().0.iter_mut().zip(&number[..length]) {
        *low = multiply._mm512_madd52lo_epu64(base._mm512_add_epi64(*low, *low), digit, digit);
        *high = multiply._mm512_madd52hi_epu64(base._mm512_add_epi64(*high, *high), digit, digit);
        *low = base._mm512_sllv_epi64(*low, double);
        *high = base._mm512_sllv_epi64(*high, double);
    }
    for row in 0..length {
        let multiple = multiply._mm512_madd52lo_epu64(zero, columns[row], negated_inverse);
        add_product(Avx512 { base, multiply }, &mut columns[row..], multiple, &modulus[..length]);
        columns[row + 1] = base._mm512_add_epi64(columns[row + 1], base._mm512_srli_epi64::<DIGIT_BITS>(columns[row]));
    }
    let mut sum = zero;
    for (digit, &column) in number[..length].iter_mut().zip(&columns[length..]) {
        sum = base._mm512_add_epi64(sum, column);
        *digit = base._mm512_and_si512(sum, base._mm512_set1_epi64((1 << DIGIT_BITS) - 1));
        sum = base._mm512_srli_epi64::<DIGIT_BITS>(sum);
    }
}

/// Adds `factor` times `digits` to the first of `columns`.
#[inline(always)]
fn add_product(Avx512 { base, multiply }: Avx512, columns: &mut [__m512i], factor: __m512i, digits: &[__m512i]) {
    let zero = base._mm512_setzero_si512();
    let mut high = zero;
    for (column, &digit) in columns.iter_mut().zip(digits) {
        *column = base._mm512_add_epi64(multiply._mm512_madd52lo_epu64(*column, factor, digit), high);
        high = multiply._mm512_madd52hi_epu64(zero, factor, digit);
    }
    columns[digits.len()] = base._mm512_add_epi64(columns[digits.len()], high);
}
