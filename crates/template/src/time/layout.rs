//! Go's layouts, which show how Monday, 2 January 2006 at 15:04:05 would be written.

use super::count_digits;

/// What a part of a layout stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Element {
    Number(Unit, Padding),
    Month {
        short: bool,
    },
    Weekday {
        short: bool,
    },
    /// With its words for before and after noon.
    Meridiem([&'static str; 2]),
    /// `parts` counts from hours to seconds; `zulu` writes UTC as `Z`.
    Offset {
        parts: usize,
        colons: bool,
        zulu: bool,
    },
    Abbreviation,
    /// `trim` drops zeros from the end.
    Fraction {
        separator: u8,
        digits: usize,
        trim: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Year,
    YearOfCentury,
    Month,
    Day,
    YearDay,
    Hour,
    Hour12,
    Minute,
    Second,
}

impl Unit {
    /// The digits that padding fills.
    pub fn width(self) -> usize {
        match self {
            Self::Year => 4,
            Self::YearDay => 3,
            _ => 2,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Padding {
    None,
    Zeros,
    Spaces,
}

/// The names in a list of months or weekdays.
pub(super) fn names(list: &'static str, short: bool) -> impl Iterator<Item = &'static [u8]> {
    list.split(' ').map(move |name| if short { &name[..3] } else { name }.as_bytes())
}

/// Literal text, then the element that ends it.
pub(super) struct Chunk<'a> {
    pub literal: &'a [u8],
    /// `None` at the end of the layout.
    pub element: Option<Element>,
    pub spelling: &'a [u8],
}

pub(super) fn take_chunk<'a>(layout: &mut &'a [u8]) -> Chunk<'a> {
    let found = (0..layout.len()).find_map(|start| Some((start, element_at(&layout[start..])?)));
    let (start, length) = found.map_or((layout.len(), 0), |(start, (_, length))| (start, length));
    let literal = &layout[..start];
    let spelling = &layout[start..start + length];
    *layout = &layout[start + length..];
    Chunk { literal, element: found.map(|(_, (element, _))| element), spelling }
}

/// Longer spellings come first.
const SPELLINGS: [(&str, Element); 23] = [
    ("2006", Element::Number(Unit::Year, Padding::Zeros)),
    ("002", Element::Number(Unit::YearDay, Padding::Zeros)),
    ("__2", Element::Number(Unit::YearDay, Padding::Spaces)),
    ("01", Element::Number(Unit::Month, Padding::Zeros)),
    ("02", Element::Number(Unit::Day, Padding::Zeros)),
    ("03", Element::Number(Unit::Hour12, Padding::Zeros)),
    ("04", Element::Number(Unit::Minute, Padding::Zeros)),
    ("05", Element::Number(Unit::Second, Padding::Zeros)),
    ("06", Element::Number(Unit::YearOfCentury, Padding::Zeros)),
    ("15", Element::Number(Unit::Hour, Padding::Zeros)),
    ("_2", Element::Number(Unit::Day, Padding::Spaces)),
    ("1", Element::Number(Unit::Month, Padding::None)),
    ("2", Element::Number(Unit::Day, Padding::None)),
    ("3", Element::Number(Unit::Hour12, Padding::None)),
    ("4", Element::Number(Unit::Minute, Padding::None)),
    ("5", Element::Number(Unit::Second, Padding::None)),
    ("January", Element::Month { short: false }),
    ("Jan", Element::Month { short: true }),
    ("Monday", Element::Weekday { short: false }),
    ("Mon", Element::Weekday { short: true }),
    ("MST", Element::Abbreviation),
    ("PM", Element::Meridiem(["AM", "PM"])),
    ("pm", Element::Meridiem(["am", "pm"])),
];

/// What may follow the `-` or `Z` of an offset, and how many parts that is.
const OFFSETS: [(&str, usize); 5] = [("07:00:00", 3), ("070000", 3), ("07:00", 2), ("0700", 2), ("07", 1)];

/// The element that starts `layout`, and its length.
fn element_at(layout: &[u8]) -> Option<(Element, usize)> {
    match *layout {
        [lead @ (b'-' | b'Z'), ref rest @ ..] => {
            let &(spelling, parts) = OFFSETS.iter().find(|(spelling, _)| rest.starts_with(spelling.as_bytes()))?;
            Some((Element::Offset { parts, colons: spelling.contains(':'), zulu: lead == b'Z' }, 1 + spelling.len()))
        }
        [separator @ (b'.' | b','), digit @ (b'0' | b'9'), ..] => {
            let digits = count_digits(&layout[1..]);
            let is_uniform = layout[1..=digits].iter().all(|&byte| byte == digit);
            is_uniform.then_some((Element::Fraction { separator, digits, trim: digit == b'9' }, 1 + digits))
        }
        // An underscore before the year, and words such as "Janet" and "Month", are plain text.
        [b'_', b'2', b'0', b'0', b'6', ..] => None,
        _ => {
            let &(spelling, element) =
                SPELLINGS.iter().find(|(spelling, _)| layout.starts_with(spelling.as_bytes()))?;
            let is_word = matches!(spelling, "Jan" | "Mon") && layout.get(3).is_some_and(u8::is_ascii_lowercase);
            (!is_word).then_some((element, spelling.len()))
        }
    }
}
