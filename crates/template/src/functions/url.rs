//! URLs as Go's `net/url` has them. Unlike a browser's parser it takes relative ones, and normalises next to nothing.

use std::net::Ipv6Addr;

use bstr::ByteSlice;
use chartroom_value::{HelmVersion, Map, Str, Value, go};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, percent_encode};

use super::Library;
use crate::failure::Result;
use crate::{Context, Failure};

pub(super) fn register(library: &mut Library) {
    library.add("urlParse URL", "The scheme, host, path and other parts of the URL, as a map.", url_parse);
    library.add("urlJoin PARTS", "The URL with the parts in this map, as `urlParse` names them.", url_join);
    library.add("getHostByName NAME", "Empty text, as in Helm without `--enable-dns`.", |_: Str| "");
}

const fn sparing(mut escaped: AsciiSet, mut spared: &[u8]) -> AsciiSet {
    while let [byte, rest @ ..] = spared {
        escaped = escaped.remove(*byte);
        spared = rest;
    }
    escaped
}

// The bytes that are escaped in each part.
const QUERY: AsciiSet = sparing(NON_ALPHANUMERIC.remove(b'~'), b"-_.");
const USER: AsciiSet = sparing(QUERY, b"$&+,;=");
const PATH: AsciiSet = sparing(USER, b"/:@");
const FRAGMENT: AsciiSet = sparing(PATH, b"?!()*");
const HOST: AsciiSet = sparing(USER, b"!'()*:[]<>\"");

fn escape(text: &[u8], escaped: &'static AsciiSet) -> String {
    percent_encode(text, escaped).collect()
}

/// `url.QueryEscape`
pub(super) fn escape_query(text: &[u8]) -> String {
    escape(text, &QUERY).replace("%20", "+")
}

fn suits_host(byte: u8) -> bool {
    percent_encode(&[byte], &HOST).all(|written| written.len() == 1)
}

/// Where escaped text stands, which decides what it may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Host,
    /// The `%25eth0` of an IPv6 address.
    Zone,
    Elsewhere,
}

fn unescape(text: &[u8], place: Place) -> Result<Vec<u8>, String> {
    for (at, &byte) in text.iter().enumerate() {
        if byte == b'%' {
            let escape = &text[at..text.len().min(at + 3)];
            let is_allowed = match (&percent_decode(escape).collect::<Vec<_>>()[..], place) {
                _ if escape.len() < 3 => false,
                ([b'%'], _) | ([_], Place::Elsewhere) => true,
                (&[byte], Place::Host) => !byte.is_ascii(),
                (&[byte], Place::Zone) => byte == b' ' || suits_host(byte),
                _ => false,
            };
            if !is_allowed {
                return Err(format!("invalid URL escape {}", go::quote(escape)));
            }
        } else if place != Place::Elsewhere && byte.is_ascii() && !suits_host(byte) {
            return Err(format!("invalid character {} in host name", go::quote(&[byte])));
        }
    }
    Ok(percent_decode(text).collect())
}

#[derive(Default)]
struct Url<'a> {
    scheme: Vec<u8>,
    opaque: &'a [u8],
    /// Escaped, unlike the host and the path.
    userinfo: Option<String>,
    host: Vec<u8>,
    path: Vec<u8>,
    query: &'a [u8],
    fragment: Vec<u8>,
}

/// Splits before the first `mark`, or at the end.
fn split_before<'a>(text: &'a [u8], mark: &str) -> (&'a [u8], &'a [u8]) {
    text.split_at(text.find(mark).unwrap_or(text.len()))
}

fn parse(text: &[u8], helm: HelmVersion) -> Result<Url<'_>, String> {
    let blame = |part: &[u8], cause| format!("parse {}: {cause}", go::quote(part));
    let (resource, fragment) = text.split_once_str("#").unwrap_or((text, b""));
    let url = parse_resource(resource, helm).map_err(|cause| blame(resource, cause))?;
    Ok(Url { fragment: unescape(fragment, Place::Elsewhere).map_err(|cause| blame(text, cause))?, ..url })
}

/// Whether `text` has a scheme, or why Go does not take it for a URL.
pub fn is_absolute_url(text: &str) -> Result<bool, String> {
    parse(text.as_bytes(), HelmVersion::default()).map(|url| !url.scheme.is_empty())
}

fn parse_resource(text: &[u8], helm: HelmVersion) -> Result<Url<'_>, String> {
    if text.iter().any(u8::is_ascii_control) {
        return Err("net/url: invalid control character in URL".into());
    }
    let (text, query) = text.split_once_str("?").unwrap_or((text, b""));
    let is_scheme = |name: &[u8]| {
        name[0].is_ascii_alphabetic() && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
    };
    let (scheme, mut rest) = match text.split_once_str(":") {
        Some(([], _)) => return Err("missing protocol scheme".into()),
        Some((scheme, rest)) if is_scheme(scheme) => (scheme, rest),
        Some((name, _)) if !name.contains(&b'/') => return Err("first path segment in URL cannot contain colon".into()),
        _ => (&[][..], text),
    };
    let mut url = Url { scheme: scheme.to_ascii_lowercase(), query, ..Url::default() };
    if !scheme.is_empty() && !rest.starts_with(b"/") {
        return Ok(Url { opaque: rest, ..url });
    }
    if rest.starts_with(b"//") && !text.starts_with(b"///") {
        let authority;
        (authority, rest) = split_before(&rest[2..], "/");
        let (userinfo, host) = authority.rsplit_once_str("@").unzip();
        url.host = parse_host(host.unwrap_or(authority), &url.scheme, helm)?;
        url.userinfo = userinfo.map(normalise_userinfo).transpose()?;
    }
    Ok(Url { path: unescape(rest, Place::Elsewhere)?, ..url })
}

fn normalise_userinfo(text: &[u8]) -> Result<String, String> {
    if !text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-._:~!$&'()*+,;=%@".contains(byte)) {
        return Err("net/url: invalid userinfo".into());
    }
    let parts = text.splitn_str(2, ":").map(|part| Ok(escape(&unescape(part, Place::Elsewhere)?, &USER)));
    Ok(parts.collect::<Result<Vec<_>, String>>()?.join(":"))
}

fn is_port(text: &[u8]) -> bool {
    matches!(text, [b':', digits @ ..] if digits.iter().all(u8::is_ascii_digit))
}

fn parse_host(host: &[u8], scheme: &[u8], helm: HelmVersion) -> Result<Vec<u8>, String> {
    let strict = helm.has_strict_url_hosts();
    if strict && host.rfind_byte(b'[') > Some(0) {
        return Err("invalid IP-literal".into());
    }
    let is_bracketed = host.starts_with(b"[");
    let port_start = match scheme {
        _ if is_bracketed => Some(host.rfind_byte(b']').ok_or("missing ']' in host")? + 1),
        b"http" | b"https" if strict => host.find_byte(b':'),
        _ => host.rfind_byte(b':'),
    };
    let (name, port) = host.split_at(port_start.unwrap_or(host.len()));
    if !port.is_empty() && !is_port(port) {
        return Err(format!("invalid port {} after host", go::quote(port)));
    }
    if !is_bracketed {
        return unescape(host, Place::Host);
    }
    let (address, zone) = split_before(&name[1..name.len() - 1], "%25");
    let address = unescape(address, Place::Host)?;
    let zone = unescape(zone, Place::Zone)?;
    if strict && (address.to_str_lossy().parse::<Ipv6Addr>().is_err() || zone == b"%") {
        return Err(format!("invalid host: {} is not an IPv6 address", go::quote(&[address, zone].concat())));
    }
    Ok([b"[", &address[..], &zone, b"]", port].concat())
}

fn url_parse(context: &mut Context<'_>, text: Str) -> Result<Map> {
    let url = parse(&text, context.helm).map_err(|cause| Failure::new(format!("unable to parse url: {cause}")))?;
    let port_start = url.host.rfind_byte(b':').filter(|&colon| is_port(&url.host[colon..]));
    let ([b'[', hostname @ .., b']'] | hostname, _) = url.host.split_at(port_start.unwrap_or(url.host.len()));
    let parts = [
        ("scheme", &url.scheme[..]),
        ("opaque", url.opaque),
        ("userinfo", url.userinfo.as_deref().unwrap_or("").as_bytes()),
        ("host", &url.host),
        ("hostname", hostname),
        ("path", &url.path),
        ("query", url.query),
        ("fragment", &url.fragment),
    ];
    Ok(parts.into_iter().map(|(name, part)| (name, Value::from(part))).collect())
}

fn url_join(context: &mut Context<'_>, parts: Map) -> Result<Vec<u8>> {
    let part = |name| match parts.get(name) {
        None => Ok(Str::default()),
        Some(Value::Str(text)) => Ok(text),
        Some(Value::Nil) => Err(Failure::new("runtime error: invalid memory address or nil pointer dereference")),
        Some(other) => {
            Err(Failure::new(format!("unable to parse {name} key, must be of type string, but {} found", other.kind())))
        }
    };
    let scheme = part("scheme")?.to_vec();
    let host = part("host")?.to_vec();
    let path = part("path")?.to_vec();
    let query = &part("query")?;
    let opaque = &part("opaque")?;
    let fragment = part("fragment")?.to_vec();
    let userinfo = match &*part("userinfo")? {
        [] => None,
        text => {
            let blame = |cause| Failure::new(format!("unable to parse userinfo in dict: {cause}"));
            parse(&[b"proto://", text, b"@host"].concat(), context.helm).map_err(blame)?.userinfo
        }
    };
    Ok(Url { scheme, opaque, userinfo, host, path, query, fragment }.text())
}

impl Url<'_> {
    fn text(&self) -> Vec<u8> {
        let marked = |before: &str, part: &[u8], after: &str| {
            if part.is_empty() { Vec::new() } else { [before.as_bytes(), part, after.as_bytes()].concat() }
        };
        [
            marked("", &self.scheme, ":"),
            if self.opaque.is_empty() { self.authority_and_path().into() } else { self.opaque.into() },
            marked("?", self.query, ""),
            marked("#", escape(&self.fragment, &FRAGMENT).as_bytes(), ""),
        ]
        .concat()
    }

    fn authority_and_path(&self) -> String {
        let path = if self.path == b"*" { "*".into() } else { escape(&self.path, &PATH) };
        let user = self.userinfo.as_ref().map_or(String::new(), |userinfo| format!("{userinfo}@"));
        let authority = user + &escape(&self.host, &HOST);
        if !authority.is_empty() || !(self.scheme.is_empty() || path.is_empty()) {
            let slash = if self.host.is_empty() || path.is_empty() || path.starts_with('/') { "" } else { "/" };
            format!("//{authority}{slash}{path}")
        } else if split_before(path.as_bytes(), "/").0.contains(&b':') {
            // Otherwise the first name would read as a scheme.
            format!("./{path}")
        } else {
            path
        }
    }
}
