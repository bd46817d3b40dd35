//! The forms that Kubernetes asks of names and other strings.

use std::net::{IpAddr, Ipv4Addr};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    DnsLabel,
    /// A label that starts with a letter.
    ServiceName,
    DnsName,
    /// A DNS name that may start with `*.`.
    Host,
    /// A DNS name of at least three labels.
    FullName,
    QualifiedName,
    /// A qualified name in either case.
    AnnotationKey,
    /// A qualified name whose prefix is not optional.
    PrefixedName,
    DomainPath,
    LabelValue,
    PortName,
    DataKey,
    PathSegment,
    RelativePath,
    Ip,
    Cidr,
    Percent,
    HeaderName,
    EnvName,
    /// What an `EnvName` had to be before Kubernetes 1.32.
    PlainEnvName,
    DriverName,
    Sysctl,
}

impl Format {
    pub fn fits(self, text: &str) -> bool {
        match self {
            Self::DnsLabel => text.len() <= 63 && is_label(text),
            Self::ServiceName => Self::DnsLabel.fits(text) && text.starts_with(|c: char| c.is_ascii_lowercase()),
            Self::DnsName => text.len() <= 253 && text.split('.').all(is_label),
            Self::Host => text.len() <= 253 && Self::DnsName.fits(text.strip_prefix("*.").unwrap_or(text)),
            Self::FullName => Self::DnsName.fits(text) && text.split('.').count() >= 3,
            Self::QualifiedName => match text.split_once('/') {
                Some((prefix, name)) => Self::DnsName.fits(prefix) && is_label_value(name),
                None => is_label_value(text),
            },
            Self::AnnotationKey => Self::QualifiedName.fits(&text.to_ascii_lowercase()),
            Self::PrefixedName => text.contains('/') && Self::QualifiedName.fits(text),
            Self::DomainPath => text
                .split_once('/')
                .is_some_and(|(domain, path)| Self::DnsName.fits(domain) && is_made_of(path, "/-._~%!$&'()*+,;=:")),
            Self::LabelValue => text.is_empty() || is_label_value(text),
            Self::PortName => {
                text.len() <= 15
                    && is_label(text)
                    && !text.contains("--")
                    && text.contains(|c: char| c.is_ascii_lowercase())
            }
            Self::DataKey => text.len() <= 253 && is_made_of(text, "-._") && text != "." && !text.starts_with(".."),
            Self::PathSegment => !matches!(text, "." | "..") && !text.contains(['/', '%']),
            Self::RelativePath => !text.starts_with('/') && !has_backstep(text),
            Self::Ip => ip(text).is_some(),
            Self::Cidr => cidr(text).is_some(),
            Self::Percent => text.strip_suffix('%').is_some_and(is_digits),
            Self::HeaderName => is_made_of(text, "-"),
            Self::EnvName => !text.is_empty() && text.bytes().all(|c| matches!(c, b' '..=b'~') && c != b'='),
            Self::PlainEnvName => {
                is_made_of(text, "-._")
                    && !text.starts_with(|c: char| c.is_ascii_digit())
                    && text != "."
                    && !text.starts_with("..")
            }
            Self::DriverName => text.len() <= 63 && Self::DnsName.fits(&text.to_ascii_lowercase()),
            Self::Sysctl => {
                let is_part = |part: &str| is_word(part, "-_") && !part.contains(|c: char| c.is_ascii_uppercase());
                text.len() <= 253 && text.split(['.', '/']).all(is_part)
            }
        }
    }

    /// Ends the sentence "It must be".
    pub fn description(self) -> &'static str {
        match self {
            Self::DnsLabel => "at most 63 lowercase letters, digits and dashes, with no dash at either end",
            Self::ServiceName => "at most 63 lowercase letters, digits and dashes, from a letter to a letter or digit",
            Self::DnsName => {
                "a DNS name: at most 253 lowercase letters, digits, dashes and dots, with a letter or digit at each end and around each dot"
            }
            Self::Host => "a DNS name in lowercase with no port, of which only the first part may be a star",
            Self::FullName => "a DNS name in lowercase with at least three parts",
            Self::QualifiedName | Self::AnnotationKey => {
                "at most 63 letters, digits, dashes, underscores and dots, with a letter or digit at each end, after an optional DNS name and slash"
            }
            Self::PrefixedName | Self::DomainPath => "a DNS name, a slash and a name",
            Self::LabelValue => {
                "at most 63 letters, digits, dashes, underscores and dots, with a letter or digit at each end"
            }
            Self::PortName => {
                "a number with no quotes, or a port's name: at most 15 lowercase letters, digits and single dashes, with a letter among them"
            }
            Self::DataKey => "at most 253 letters, digits, dashes, underscores and dots, and not start with two dots",
            Self::PathSegment => "a name with no slash or percent sign",
            Self::RelativePath => "a relative path that does not lead to a parent folder",
            Self::Ip => "an IP address",
            Self::Cidr => "a range of IP addresses in CIDR notation",
            Self::Percent => "a number with no quotes, or a percentage",
            Self::HeaderName => "made of letters, digits and dashes",
            Self::EnvName => "printable ASCII with no equals sign",
            Self::PlainEnvName => "made of letters, digits, dashes, underscores and dots, and not start with a digit",
            Self::DriverName => "a DNS name of at most 63 characters",
            Self::Sysctl => "the name of a kernel parameter, in lowercase",
        }
    }
}

fn is_made_of(text: &str, marks: &str) -> bool {
    !text.is_empty() && text.bytes().all(|c| c.is_ascii_alphanumeric() || marks.as_bytes().contains(&c))
}

/// Whether it has `marks` only between letters and digits.
fn is_word(text: &str, marks: &str) -> bool {
    let is_end = |c: char| c.is_ascii_alphanumeric();
    is_made_of(text, marks) && text.starts_with(is_end) && text.ends_with(is_end)
}

fn is_label(text: &str) -> bool {
    is_word(text, "-") && !text.bytes().any(|c| c.is_ascii_uppercase())
}

fn is_label_value(text: &str) -> bool {
    text.len() <= 63 && is_word(text, "-_.")
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|c| c.is_ascii_digit())
}

pub(super) fn has_backstep(path: &str) -> bool {
    path.split('/').any(|part| part == "..")
}

/// Unlike Rust, Kubernetes allows leading zeros in an IPv4 address.
pub(super) fn ip(text: &str) -> Option<IpAddr> {
    text.parse().ok().or_else(|| {
        let parts: Option<Vec<u8>> =
            text.split('.').map(|part| part.parse().ok().filter(|_| is_digits(part))).collect();
        Some(Ipv4Addr::from(<[u8; 4]>::try_from(parts?).ok()?).into())
    })
}

/// The address and the length of its prefix.
pub(super) fn cidr(text: &str) -> Option<(IpAddr, u32)> {
    let (address, length) = text.split_once('/')?;
    let address = ip(address)?;
    let most = if address.is_ipv4() { 32 } else { 128 };
    Some((address, length.parse().ok().filter(|bits| is_digits(length) && *bits <= most)?))
}
