//! Reading, ordering and printing versions.

use std::cmp::Ordering;
use std::fmt;

use chartroom_value::HelmVersion;

use super::{Parts, is_identifier_byte};

const MAX_LENGTH: usize = 256;
const INVALID: &str = "invalid semantic version";
const LEADING_ZERO: &str = "version segment starts with 0";

/// A semantic version. Comparison ignores the metadata.
#[derive(Clone, Debug, Default)]
pub struct Version {
    /// The first number.
    pub major: u64,
    /// The second number.
    pub minor: u64,
    /// The third number.
    pub patch: u64,
    /// What follows `-`, or nothing.
    pub prerelease: String,
    /// What follows `+`, or nothing.
    pub metadata: String,
}

impl Version {
    /// Reads a version as the default Helm does, allowing a `v`, missing numbers and leading zeros.
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::parse_as(HelmVersion::default(), text)
    }

    /// [`Self::parse`] for the given Helm.
    pub fn parse_as(helm: HelmVersion, text: &str) -> Result<Self, String> {
        if helm.has_strict_semver() {
            check_length(text)?;
        }
        let Some((parts, "")) = Parts::split_off(text, |byte| byte.is_ascii_digit()) else {
            return Err(INVALID.into());
        };
        Self::from_parts(&parts)
    }

    /// Reads only what SemVer 2 allows.
    pub fn parse_strict(text: &str) -> Result<Self, String> {
        if text.is_empty() {
            return Err("version string empty".into());
        }
        check_length(text)?;
        let [major, minor, rest] = text.splitn(3, '.').collect::<Vec<_>>()[..] else { return Err(INVALID.into()) };
        let (rest, metadata) = split_checked(rest, '+', check_metadata)?;
        let (patch, prerelease) = split_checked(rest, '-', check_prerelease)?;
        for number in [major, minor, patch] {
            if !is_numeric(number) {
                return Err("invalid characters in version".into());
            }
            check_leading_zero(number)?;
        }
        Ok(Self {
            major: parse_number(major)?,
            minor: parse_number(minor)?,
            patch: parse_number(patch)?,
            prerelease: prerelease.into(),
            metadata: metadata.into(),
        })
    }

    pub(super) fn from_parts(parts: &Parts<'_>) -> Result<Self, String> {
        let number = |index: usize| {
            let parsed = parts.numbers[index].map_or(Ok(0), parse_number);
            parsed.map_err(|error| format!("error parsing version segment: {error}"))
        };
        let major = number(0)?;
        let minor = number(1)?;
        let patch = number(2)?;
        if !parts.prerelease.is_empty() {
            check_prerelease(parts.prerelease)?;
        }
        Ok(Self { major, minor, patch, prerelease: parts.prerelease.into(), metadata: parts.metadata.into() })
    }

    pub(crate) fn numbers(&self) -> [u64; 3] {
        [self.major, self.minor, self.patch]
    }

    /// Numeric identifiers sort before the others.
    fn identifiers(&self) -> impl Iterator<Item = Result<u64, &str>> {
        self.prerelease.split('.').map(|identifier| identifier.parse().map_err(|_| identifier))
    }
}

fn check_length(text: &str) -> Result<(), String> {
    if text.len() > MAX_LENGTH { Err(format!("version string is too long (max {MAX_LENGTH} bytes)")) } else { Ok(()) }
}

fn split_checked(text: &str, mark: char, check: fn(&str) -> Result<(), &'static str>) -> Result<(&str, &str), String> {
    let Some((before, after)) = text.split_once(mark) else { return Ok((text, "")) };
    check(after)?;
    Ok((before, after))
}

fn parse_number(digits: &str) -> Result<u64, String> {
    digits.parse().map_err(|_| {
        let cause = if digits.is_empty() { "invalid syntax" } else { "value out of range" };
        format!("strconv.ParseUint: parsing \"{digits}\": {cause}")
    })
}

fn is_numeric(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(is_identifier_byte)
}

fn check_leading_zero(text: &str) -> Result<(), &'static str> {
    if text.len() > 1 && text.starts_with('0') && is_numeric(text) { Err(LEADING_ZERO) } else { Ok(()) }
}

pub(crate) fn check_prerelease(text: &str) -> Result<(), &'static str> {
    text.split('.').try_for_each(|part| {
        if is_identifier(part) { check_leading_zero(part) } else { Err("invalid prerelease string") }
    })
}

pub(crate) fn check_metadata(text: &str) -> Result<(), &'static str> {
    if text.split('.').all(is_identifier) { Ok(()) } else { Err("invalid metadata string") }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |version: &Self| (version.numbers(), version.prerelease.is_empty());
        rank(self).cmp(&rank(other)).then_with(|| self.identifiers().cmp(other.identifiers()))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)?;
        for (mark, part) in [('-', &self.prerelease), ('+', &self.metadata)] {
            if !part.is_empty() {
                write!(f, "{mark}{part}")?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strict_parsing_takes_only_semver_2() {
        assert_eq!(Version::parse_strict("1.2.3-rc.1+a-b").unwrap().to_string(), "1.2.3-rc.1+a-b");
        for loose in ["v1.2.3", "1.2", "01.2.3"] {
            assert!(Version::parse(loose).is_ok() && Version::parse_strict(loose).is_err(), "{loose}");
        }
        for broken in ["", "1.2.3-", "1.2.3+", "1.2.3-01", "1..3", "1.2.3.4"] {
            assert!(Version::parse_strict(broken).is_err(), "{broken}");
        }
    }
}
