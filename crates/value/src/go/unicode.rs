//! Runes as Go reads, classifies and cases them. Go's tables are those of Unicode 15, and Rust's are newer.

use bstr::ByteSlice;
use unicode_general_category::{GeneralCategory as Category, get_general_category as category};

/// The first rune and its length in bytes. A bad byte is U+FFFD of length 1, and no text is U+FFFD of length 0.
#[inline]
pub fn decode_rune(text: &[u8]) -> (char, usize) {
    match bstr::decode_utf8(text) {
        (Some(rune), length) => (rune, length),
        (None, length) => (char::REPLACEMENT_CHARACTER, length.min(1)),
    }
}

/// Each rune with the bytes that spell it, as Go's `range` gives them: one U+FFFD for each bad byte.
pub fn runes(mut text: &[u8]) -> impl Iterator<Item = (char, &[u8])> + Clone {
    std::iter::from_fn(move || {
        let (rune, length) = decode_rune(text);
        text.split_off(..length).filter(|_| length > 0).map(|bytes| (rune, bytes))
    })
}

/// Appends a rune as UTF-8.
#[inline]
pub fn push_rune(out: &mut Vec<u8>, rune: char) {
    bstr::ByteVec::push_char(out, rune);
}

/// `strings.TrimSpace`. Go's spaces are those of [`char::is_whitespace`].
pub fn trim_space(text: &[u8]) -> &[u8] {
    text.trim_with(char::is_whitespace)
}

/// `unicode.IsPrint`: anything visible, and the ASCII space.
pub fn is_print(rune: char) -> bool {
    use Category::{Control, Format, PrivateUse, Unassigned};
    rune == ' ' || !(rune.is_whitespace() || matches!(category(rune), Control | Format | PrivateUse | Unassigned))
}

/// `unicode.IsLetter`
pub fn is_letter(rune: char) -> bool {
    use Category::{LowercaseLetter, ModifierLetter, OtherLetter, TitlecaseLetter, UppercaseLetter};
    matches!(category(rune), UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter)
}

/// `unicode.IsDigit`
pub fn is_digit(rune: char) -> bool {
    category(rune) == Category::DecimalNumber
}

/// `unicode.IsNumber`
pub fn is_number(rune: char) -> bool {
    matches!(category(rune), Category::DecimalNumber | Category::LetterNumber | Category::OtherNumber)
}

/// `unicode.IsPunct`
pub fn is_punct(rune: char) -> bool {
    matches!(
        category(rune),
        Category::ConnectorPunctuation
            | Category::DashPunctuation
            | Category::OpenPunctuation
            | Category::ClosePunctuation
            | Category::InitialPunctuation
            | Category::FinalPunctuation
            | Category::OtherPunctuation
    )
}

/// `unicode.IsUpper`
pub fn is_upper(rune: char) -> bool {
    category(rune) == Category::UppercaseLetter
}

/// `unicode.IsLower`
pub fn is_lower(rune: char) -> bool {
    category(rune) == Category::LowercaseLetter
}

/// `unicode.IsTitle`
pub fn is_title(rune: char) -> bool {
    category(rune) == Category::TitlecaseLetter
}

/// `unicode.ToUpper`, which maps one rune to one rune: `ß` stays.
pub fn to_upper(rune: char) -> char {
    let shifted = |by| char::from_u32(u32::from(rune) + by).unwrap_or(rune);
    match rune {
        // Greek letters with a subscript iota have both a one-rune capital and the two-rune one that Rust gives.
        'ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ' => shifted(8),
        'ᾳ' | 'ῃ' | 'ῳ' => shifted(9),
        _ => single_mapping(rune, rune.to_uppercase()),
    }
}

/// `unicode.ToLower`, which maps one rune to one rune.
pub fn to_lower(rune: char) -> char {
    if rune == 'İ' { 'i' } else { single_mapping(rune, rune.to_lowercase()) }
}

/// `unicode.ToTitle`
pub fn to_title(rune: char) -> char {
    match rune {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, but does not start words with them.
        'ა'..='ჿ' => rune,
        _ => to_upper(rune),
    }
}

fn single_mapping(rune: char, mut mapping: impl Iterator<Item = char>) -> char {
    let known = |rune| category(rune) != Category::Unassigned;
    match (mapping.next(), mapping.next()) {
        (Some(mapped), None) if known(rune) && known(mapped) => mapped,
        _ => rune,
    }
}
