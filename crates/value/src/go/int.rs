//! Integers as `strconv` reads them.

/// `ParseInt` with base 0: a sign, a `0x`, `0o`, `0b` or `0` prefix, and underscores between digits. The caller
/// checks the range, and that there is no sign where it stands for `ParseUint`. Huge numbers saturate.
pub fn parse(text: &[u8]) -> Option<i128> {
    let (negative, unsigned) = split_sign(text);
    let (radix, digits) = match unsigned {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'o' | b'O', digits @ ..] => (8, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', ..] => (8, unsigned),
        [b'_', ..] => return None,
        _ => (10, unsigned),
    };
    if digits.is_empty() || !underscores_separate_digits(digits, radix) {
        return None;
    }
    let magnitude = digits.iter().filter(|&&byte| byte != b'_').try_fold(0_i128, |sum, &byte| {
        Some(sum.saturating_mul(radix.into()).saturating_add(char::from(byte).to_digit(radix)?.into()))
    })?;
    Some(if negative { -magnitude } else { magnitude })
}

/// Whether a number is negative, and the rest of it after any sign.
pub fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

/// Whether every underscore has a digit on each side. One may also come first, as it may after a base prefix.
pub(super) fn underscores_separate_digits(text: &[u8], radix: u32) -> bool {
    let is_digit = |at: usize| text.get(at).is_some_and(|&byte| char::from(byte).is_digit(radix));
    (0..text.len()).all(|at| text[at] != b'_' || (is_digit(at + 1) && (at == 0 || is_digit(at - 1))))
}
