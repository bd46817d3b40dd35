//! go-yaml's "natural" order of keys, in which `a9` comes before `a10`.

use super::quoting::Flavor;
use crate::go;

/// Sorts by merging. The order is not total (`a9 < a10 < a1b < a9`), and the standard sorts may panic on that.
pub(super) fn sort<T: Copy>(entries: &mut [(&[u8], T)], flavor: Flavor) {
    if entries.len() < 2 {
        return;
    }
    let middle = entries.len() / 2;
    sort(&mut entries[..middle], flavor);
    sort(&mut entries[middle..], flavor);
    if !precedes(entries[middle].0, entries[middle - 1].0, flavor) {
        return;
    }
    let mut right = middle;
    let mut filled = 0;
    let first_half = entries[..middle].to_vec();
    for left in first_half {
        while right < entries.len() && precedes(entries[right].0, left.0, flavor) {
            entries[filled] = entries[right];
            right += 1;
            filled += 1;
        }
        entries[filled] = left;
        filled += 1;
    }
}

fn precedes(a: &[u8], b: &[u8], flavor: Flavor) -> bool {
    let Some(mut split) = a.iter().zip(b).position(|(a, b)| a != b) else { return a.len() < b.len() };
    while split > 0 && a[split] & 0xc0 == 0x80 {
        split -= 1;
    }
    let shared = &a[..split];
    let a = &a[split..];
    let b = &b[split..];
    match (starts_with_letter(a), starts_with_letter(b)) {
        (true, true) => a < b,
        (false, false) => {
            // After a digit other than 0, a 0 is not a leading zero.
            let mut digits_before = shared.iter().rev().take_while(|byte| byte.is_ascii_digit());
            let carried = i64::from((a[0] == b'0' || b[0] == b'0') && digits_before.any(|&digit| digit != b'0'));
            (leading_number(a, carried), a) < (leading_number(b, carried), b)
        }
        (a_is_letter, _) => a_is_letter == (flavor == Flavor::Pretty && shared.last().is_some_and(u8::is_ascii_digit)),
    }
}

fn starts_with_letter(text: &[u8]) -> bool {
    go::is_letter(go::decode_rune(text).0)
}

/// The value and the count of the digits that start `text`.
fn leading_number(text: &[u8], carried: i64) -> (i64, usize) {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit());
    digits.fold((carried, 0), |(number, count), digit| {
        (number.wrapping_mul(10).wrapping_add((digit - b'0').into()), count + 1)
    })
}
