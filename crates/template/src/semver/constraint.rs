//! Reading constraints and checking versions against them.

use std::borrow::Cow;

use chartroom_value::HelmVersion;

use super::{Parts, Version};

const MAX_LENGTH: usize = 512;
const MAX_GROUPS: usize = 32;
/// Where Helm has no limit, this one bounds the search for ranges, which is quadratic.
const MAX_LENIENT_LENGTH: usize = 8192;

/// A set of versions, such as `>=1.19-0 <2 || ^3.1`.
#[derive(Clone, Debug)]
pub struct Constraint {
    /// A version must meet every term of some group.
    groups: Vec<Vec<Term>>,
}

#[derive(Clone, Debug)]
struct Term {
    operator: Operator,
    /// With zeros for the numbers left open.
    version: Version,
    /// How many numbers come before the first wildcard or gap.
    given: usize,
}

#[derive(Clone, Copy, Debug)]
enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Tilde,
    Caret,
}

/// Longer spellings come first.
const OPERATORS: [(&str, Operator); 11] = [
    (">=", Operator::AtLeast),
    ("=>", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("=<", Operator::AtMost),
    ("!=", Operator::NotEqual),
    ("~>", Operator::Tilde),
    ("<", Operator::Less),
    (">", Operator::Greater),
    ("=", Operator::Equal),
    ("~", Operator::Tilde),
    ("^", Operator::Caret),
];

impl Constraint {
    /// Reads a constraint as the default Helm does.
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::parse_as(HelmVersion::default(), text)
    }

    /// [`Self::parse`] for the given Helm.
    pub fn parse_as(helm: HelmVersion, text: &str) -> Result<Self, String> {
        let strict = helm.has_strict_semver();
        let max_length = if strict { MAX_LENGTH } else { MAX_LENIENT_LENGTH };
        if text.len() > max_length {
            return Err(format!("constraint string is too long (max {max_length} bytes)"));
        }
        let text = expand_ranges(text);
        let groups = text.split("||");
        if strict && text.len() >= 2 * MAX_GROUPS && groups.clone().count() > MAX_GROUPS {
            return Err(format!("too many constraint groups (max {MAX_GROUPS})"));
        }
        let groups = groups.map(|group| match parse_group(group) {
            Some(Some(terms)) => Ok(terms),
            Some(None) => Err("constraint parser error".to_owned()),
            None if strict => Err(format!("improper constraint: {group:?}")),
            None => Err(format!("improper constraint: {group}")),
        });
        Ok(Self { groups: groups.collect::<Result<_, _>>()? })
    }

    /// Whether `version` is in the set. A prerelease can only meet a group that names a prerelease.
    pub fn matches(&self, version: &Version) -> bool {
        self.groups.iter().any(|terms| {
            (version.prerelease.is_empty() || terms.iter().any(|term| !term.version.prerelease.is_empty()))
                && terms.iter().all(|term| term.matches(version))
        })
    }
}

impl Term {
    fn new(operator: Operator, mut parts: Parts<'_>) -> Option<Self> {
        let given = parts.numbers.iter().take_while(|number| !matches!(number, None | Some("x" | "X" | "*"))).count();
        parts.numbers[given..].fill(None);
        Some(Self { operator, version: Version::from_parts(&parts).ok()?, given })
    }

    /// A bare `*` counts as 0.0.0 under most operators, so `>*` and `^*` do not mean what they seem to.
    fn matches(&self, version: &Version) -> bool {
        let bound = &self.version;
        let given = self.given;
        let leading = |count: usize| version.numbers()[..count].cmp(&bound.numbers()[..count]);
        let partial = matches!(given, 1 | 2);
        match self.operator {
            Operator::Less => version < bound,
            Operator::AtLeast => version >= bound,
            Operator::Greater if partial => leading(given).is_gt(),
            Operator::Greater => version > bound,
            Operator::AtMost if given == 3 => version <= bound,
            Operator::AtMost => leading(if given == 1 { 1 } else { 2 }).is_le(),
            Operator::NotEqual if partial => {
                leading(given).is_ne() || (given == 2 && version.prerelease != bound.prerelease)
            }
            Operator::NotEqual => version != bound,
            Operator::Equal if given == 3 => version == bound,
            Operator::Equal | Operator::Tilde => {
                let open = !partial && bound.numbers() == [0; 3];
                version >= bound && (open || leading(given.clamp(1, 2)).is_eq())
            }
            Operator::Caret => {
                let fixed = (1..3).find(|&count| bound.numbers()[count - 1] > 0 || count == given).unwrap_or(3);
                version >= bound && leading(fixed).is_eq()
            }
        }
    }
}

/// The library's pattern lets a `|` into a number by accident.
fn split_off_pattern(text: &str) -> Option<(Parts<'_>, &str)> {
    Parts::split_off(text, |byte| matches!(byte, b'0'..=b'9' | b'x' | b'X' | b'*' | b'|'))
}

/// The outer `None` is for bad grammar, the inner for a version that means nothing, such as `1x`.
fn parse_group(group: &str) -> Option<Option<Vec<Term>>> {
    let mut terms = Some(Vec::new());
    let mut rest = group.trim_ascii();
    loop {
        let spelled = OPERATORS.iter().find_map(|&(sign, operator)| Some((operator, rest.strip_prefix(sign)?)));
        let (operator, operand) = spelled.unwrap_or((Operator::Equal, rest));
        let (parts, after) = split_off_pattern(operand.trim_ascii_start())?;
        terms = terms.zip(Term::new(operator, parts)).map(|(mut terms, term)| {
            terms.push(term);
            terms
        });
        if after.is_empty() {
            return Some(terms);
        }
        rest = after.trim_ascii_start().strip_prefix(',').unwrap_or(after).trim_ascii_start();
        if rest.len() == after.len() {
            return None;
        }
    }
}

/// Rewrites each `A - B` as `>= A, <= B `. The space before it is lost, which spoils a term that comes earlier.
fn expand_ranges(text: &str) -> Cow<'_, str> {
    if !text.split_ascii_whitespace().any(|word| word == "-") {
        return text.into();
    }
    let mut expanded = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        if let Some((low, high, after)) = split_off_range(rest) {
            expanded.extend([">= ", low, ", <= ", high, " "]);
            rest = after.trim_ascii_start();
        } else {
            expanded.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    expanded.into()
}

fn split_off_range(text: &str) -> Option<(&str, &str, &str)> {
    fn version(text: &str) -> Option<(&str, &str)> {
        split_off_pattern(text).map(|(_, after)| text.split_at(text.len() - after.len()))
    }
    fn past_spaces(text: &str) -> Option<&str> {
        Some(text.trim_ascii_start()).filter(|trimmed| trimmed.len() < text.len())
    }
    let (low, rest) = version(text.trim_ascii_start())?;
    let (high, rest) = version(past_spaces(past_spaces(rest)?.strip_prefix('-')?)?)?;
    Some((low, high, rest))
}
