//! Semantic versions and constraints, as Helm's Masterminds/semver library reads them.

mod constraint;
mod version;

pub use constraint::Constraint;
pub use version::Version;
pub(crate) use version::{check_metadata, check_prerelease};

/// A version cut into its parts, none of them yet interpreted.
struct Parts<'a> {
    numbers: [Option<&'a str>; 3],
    prerelease: &'a str,
    metadata: &'a str,
}

impl<'a> Parts<'a> {
    /// Takes as much of a version as starts `text`, and gives the rest too. Numbers are runs of `is_digit`.
    fn split_off(text: &'a str, is_digit: fn(u8) -> bool) -> Option<(Self, &'a str)> {
        let mut rest = text.strip_prefix('v').unwrap_or(text);
        let major = take_run(&mut rest, "", is_digit)?;
        let numbers = [Some(major), take_run(&mut rest, ".", is_digit), take_run(&mut rest, ".", is_digit)];
        let prerelease = take_identifiers(&mut rest, "-");
        let metadata = take_identifiers(&mut rest, "+");
        Some((Self { numbers, prerelease, metadata }, rest))
    }
}

fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-'
}

/// Takes `lead` and at least one wanted byte, or nothing.
fn take_run<'a>(rest: &mut &'a str, lead: &str, is_wanted: fn(u8) -> bool) -> Option<&'a str> {
    let text = rest.strip_prefix(lead)?;
    let (run, after) = text.split_at(text.bytes().take_while(|&byte| is_wanted(byte)).count());
    if run.is_empty() {
        return None;
    }
    *rest = after;
    Some(run)
}

/// Takes `lead` and a dotted list of identifiers, or nothing.
fn take_identifiers<'a>(rest: &mut &'a str, lead: &str) -> &'a str {
    let start = *rest;
    if take_run(rest, lead, is_identifier_byte).is_none() {
        return "";
    }
    while take_run(rest, ".", is_identifier_byte).is_some() {}
    &start[lead.len()..start.len() - rest.len()]
}
