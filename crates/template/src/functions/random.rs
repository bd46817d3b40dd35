//! Random text and numbers. They become passwords, so every choice is unbiased.

use base64::Engine;
use chartroom_value::{Str, go};

use super::Library;
use super::encoding::BASE64;
use crate::failure::Result;
use crate::{Context, Failure};

pub(super) fn register(library: &mut Library) {
    let text_of = |allowed: fn(&u8) -> bool| move |context: &mut Context<'_>, length| text(context, length, allowed);
    library.add("randAlphaNum LENGTH", "Random letters and digits.", text_of(u8::is_ascii_alphanumeric)).unstable();
    library.add("randAlpha LENGTH", "Random letters.", text_of(u8::is_ascii_alphabetic)).unstable();
    library.add("randNumeric LENGTH", "Random digits.", text_of(u8::is_ascii_digit)).unstable();
    library.add("randAscii LENGTH", "Random printable ASCII.", text_of(|byte| matches!(byte, b' '..=b'~'))).unstable();
    library.add("randBytes COUNT", "Random bytes, in base 64.", bytes).unstable();
    library
        .add("randInt MIN MAX", "A random integer from the minimum up to the maximum, without it.", integer)
        .unstable();
    library.add("shuffle TEXT", "The characters in random order.", shuffle).unstable();
    library.add("uuidv4", "A random UUID.", uuid).unstable();
}

/// A number from 0 up to `bound`, which is not 0.
fn below(context: &mut Context<'_>, bound: u64) -> u64 {
    let whole_rounds = u64::MAX - u64::MAX % bound;
    loop {
        let mut bytes = [0; 8];
        context.host.fill_random(&mut bytes);
        let drawn = u64::from_le_bytes(bytes);
        if drawn < whole_rounds {
            return drawn % bound;
        }
    }
}

fn text(context: &mut Context<'_>, length: i64, allowed: fn(&u8) -> bool) -> Result<Vec<u8>> {
    let length = u64::try_from(length).unwrap_or(0);
    context.budget.afford(length, 1)?;
    context.budget.spend_steps(length)?;
    let alphabet: Vec<u8> = (0..128).filter(allowed).collect();
    Ok((0..length).map(|_| alphabet[below(context, alphabet.len() as u64) as usize]).collect())
}

fn bytes(context: &mut Context<'_>, count: i64) -> Result<String> {
    let count = u64::try_from(count).map_err(|_| Failure::new("runtime error: makeslice: len out of range"))?;
    context.budget.afford(count.div_ceil(3), 4)?;
    let mut bytes = vec![0; count as usize];
    context.host.fill_random(&mut bytes);
    Ok(BASE64.encode(bytes))
}

fn integer(context: &mut Context<'_>, min: i64, max: i64) -> Result<i64> {
    match max.wrapping_sub(min) {
        span @ 1.. => Ok(min.wrapping_add_unsigned(below(context, span as u64))),
        _ => Err(Failure::new("invalid argument to Intn")),
    }
}

fn shuffle(context: &mut Context<'_>, text: Str) -> Result<String> {
    context.budget.spend_steps(text.len() as u64)?;
    let mut runes: Vec<char> = go::runes(&text).map(|(rune, _)| rune).collect();
    for last in 1..runes.len() {
        runes.swap(last, below(context, last as u64 + 1) as usize);
    }
    Ok(runes.into_iter().collect())
}

fn uuid(context: &mut Context<'_>) -> String {
    let mut bytes = [0; 16];
    context.host.fill_random(&mut bytes);
    // The version and the variant.
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| base16ct::lower::encode_string(&bytes[group])).join("-")
}
