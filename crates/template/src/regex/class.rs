//! The parts of a pattern that stand for one character: escapes and classes.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::SyntaxError;
use super::reading::{between, take_char, take_prefix};

const BAD_RANGE: &str = "invalid character class range";

/// POSIX's classes, as the first and last character of each range.
const NAMED: [(&str, &[u8]); 14] = [
    ("alnum", b"09AZaz"),
    ("alpha", b"AZaz"),
    ("ascii", b"\0\x7f"),
    ("blank", b"\t\t  "),
    ("cntrl", b"\0\x1f\x7f\x7f"),
    ("digit", DIGIT),
    ("graph", b"!~"),
    ("lower", b"az"),
    ("print", b" ~"),
    ("punct", b"!/:@[`{~"),
    ("space", b"\t\r  "),
    ("upper", b"AZ"),
    ("word", WORD),
    ("xdigit", b"09AFaf"),
];
const DIGIT: &[u8] = b"09";
const WORD: &[u8] = b"09AZ__az";
/// Unlike `[:space:]`, `\s` leaves out the vertical tab.
const SPACE: &[u8] = b"\t\n\x0c\r  ";

/// Finds the class that `\p` names. Its tables are large, so a small build has none.
pub(crate) type UnicodeClasses = Option<fn(&str) -> Option<ClassUnicode>>;

/// The characters from `low` to `high`. A pattern can name surrogates, but no text holds one.
pub(super) fn span(low: u32, high: u32, fold: bool) -> ClassUnicode {
    let low = char::from_u32(low).unwrap_or('\u{e000}');
    let high = char::from_u32(high).unwrap_or('\u{d7ff}');
    adjust(ClassUnicode::new((low <= high).then(|| ClassUnicodeRange::new(low, high))), fold, false)
}

fn adjust(mut class: ClassUnicode, fold: bool, negate: bool) -> ClassUnicode {
    if fold {
        class.case_fold_simple();
    }
    if negate {
        class.negate();
    }
    class
}

fn from_pairs(pairs: &[u8]) -> ClassUnicode {
    ClassUnicode::new(pairs.chunks(2).map(|pair| ClassUnicodeRange::new(pair[0].into(), pair[1].into())))
}

/// Takes `[...]`.
pub(super) fn take_bracketed(
    rest: &mut &str,
    fold: bool,
    unicode: UnicodeClasses,
) -> Result<ClassUnicode, SyntaxError> {
    let whole = *rest;
    let take_member = |rest: &mut &str| match rest.starts_with('\\') {
        true => take_escape(rest),
        false => take_char(rest).map(u32::from).ok_or_else(|| SyntaxError::new("missing closing ]", whole)),
    };
    *rest = &rest[1..];
    let negate = take_prefix(rest, "^");
    let mut class = ClassUnicode::empty();
    // A `]` that comes first is a member.
    loop {
        let start = *rest;
        if let Some(named) = take_named(rest, fold)? {
            class.union(&named);
        } else if let Some(escaped) = take_class_escape(rest, fold, unicode)? {
            class.union(&escaped);
        } else {
            let low = take_member(rest)?;
            let is_range = rest.len() > 1 && !rest.starts_with("-]") && take_prefix(rest, "-");
            let high = if is_range { take_member(rest)? } else { low };
            if high < low {
                return Err(SyntaxError::new(BAD_RANGE, between(start, rest)));
            }
            class.union(&span(low, high, fold));
        }
        if take_prefix(rest, "]") {
            return Ok(adjust(class, false, negate));
        }
    }
}

/// Takes `[:alpha:]` or the like, if one comes next.
fn take_named(rest: &mut &str, fold: bool) -> Result<Option<ClassUnicode>, SyntaxError> {
    let Some((mut name, after)) = rest.strip_prefix("[:").and_then(|text| text.split_once(":]")) else {
        return Ok(None);
    };
    let negate = take_prefix(&mut name, "^");
    let known = NAMED.iter().find(|(known, _)| *known == name);
    let (_, pairs) = known.ok_or_else(|| SyntaxError::new(BAD_RANGE, between(rest, after)))?;
    *rest = after;
    Ok(Some(adjust(from_pairs(pairs), fold, negate)))
}

/// Takes `\d`, `\p{Greek}` or the like, if one comes next.
pub(super) fn take_class_escape(
    rest: &mut &str,
    fold: bool,
    unicode: UnicodeClasses,
) -> Result<Option<ClassUnicode>, SyntaxError> {
    let start = *rest;
    let [b'\\', letter @ (b'd' | b'D' | b's' | b'S' | b'w' | b'W' | b'p' | b'P'), ..] = *start.as_bytes() else {
        return Ok(None);
    };
    *rest = &start[2..];
    let mut negate = letter.is_ascii_uppercase();
    let class = match letter.to_ascii_lowercase() {
        b'd' => from_pairs(DIGIT),
        b's' => from_pairs(SPACE),
        b'w' => from_pairs(WORD),
        _ => {
            let mut name;
            if take_prefix(rest, "{") {
                (name, *rest) = rest.split_once('}').ok_or_else(|| SyntaxError::new(BAD_RANGE, start))?;
            } else {
                take_char(rest);
                name = between(&start[2..], rest);
            }
            negate ^= take_prefix(&mut name, "^");
            unicode.and_then(|find| find(name)).ok_or_else(|| SyntaxError::new(BAD_RANGE, between(start, rest)))?
        }
    };
    Ok(Some(adjust(class, fold, negate)))
}

/// A general category or a script. Go cannot find a script whose name has two words.
pub(crate) fn unicode_class(name: &str) -> Option<ClassUnicode> {
    let plain = name.replace(['_', '-', ' '], "").to_ascii_lowercase();
    if plain.starts_with("is") || !plain.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return None;
    }
    if matches!(plain.as_str(), "cs" | "surrogate") {
        return Some(ClassUnicode::empty());
    }
    let look_up = |property| match regex_syntax::parse(&format!(r"\p{{{property}={plain}}}")).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(only) => str::from_utf8(&only.0).ok()?.chars().next().map(|c| span(c.into(), c.into(), false)),
        _ => None,
    };
    look_up("gc").or_else(|| look_up("sc").filter(|_| !name.contains('_')))
}

/// Takes an escape that stands for one code point.
pub(super) fn take_escape(rest: &mut &str) -> Result<u32, SyntaxError> {
    let start = *rest;
    *rest = &start[1..];
    let first = take_char(rest).ok_or_else(|| SyntaxError::new("trailing backslash at end of expression", ""))?;
    let octal_digits = start[1..].bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
    let code = match first {
        // Alone, any digit but 0 would be a backreference.
        '0'..='7' if first == '0' || octal_digits > 1 => {
            *rest = &start[1 + octal_digits..];
            u32::from_str_radix(between(&start[1..], rest), 8).ok()
        }
        'x' => take_hex(rest),
        'a' => Some(0x07),
        't' => Some(0x09),
        'n' => Some(0x0a),
        'v' => Some(0x0b),
        'f' => Some(0x0c),
        'r' => Some(0x0d),
        _ => (first.is_ascii() && !first.is_ascii_alphanumeric()).then_some(first.into()),
    };
    code.ok_or_else(|| SyntaxError::new("invalid escape sequence", between(start, rest)))
}

fn take_hex(rest: &mut &str) -> Option<u32> {
    if !take_prefix(rest, "{") {
        let high = take_char(rest)?;
        let low = take_char(rest)?;
        return Some(high.to_digit(16)? * 16 + low.to_digit(16)?);
    }
    let mut code = 0;
    loop {
        code = code * 16 + take_char(rest)?.to_digit(16)?;
        if code > char::MAX.into() {
            return None;
        }
        if take_prefix(rest, "}") {
            return Some(code);
        }
    }
}
