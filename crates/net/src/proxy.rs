//! Which proxy a request goes through, by Go's rules.

use std::env;
use std::net::IpAddr;

use ipnet::IpNet;
use ureq::Proxy;
use ureq::http::Uri;

use crate::error::Error;

/// `source` names the setting in the error, since the address may hold a password.
pub(crate) fn parse(url: &str, source: &str) -> Result<Proxy, Error> {
    // Go leaves it to a SOCKS proxy to look the name up.
    let url = url.strip_prefix("socks5://").map_or_else(|| url.to_owned(), |rest| format!("socks5h://{rest}"));
    Proxy::new(&url).map_err(|_| Error::Other(format!("{source} is not the address of an http, https or socks5 proxy")))
}

pub(crate) fn from_environment(target: &Uri) -> Result<Option<Proxy>, Error> {
    let is_tls = target.scheme_str() == Some("https");
    let name = if is_tls { "HTTPS_PROXY" } else { "HTTP_PROXY" };
    let port = target.port_u16().unwrap_or(if is_tls { 443 } else { 80 });
    let is_direct = is_exempt(target.host().unwrap_or_default(), port, &variable("NO_PROXY").unwrap_or_default());
    variable(name).filter(|_| !is_direct).map(|url| parse(&url, name)).transpose()
}

fn variable(name: &str) -> Option<String> {
    [name, &name.to_lowercase()].into_iter().find_map(|name| env::var(name).ok().filter(|value| !value.is_empty()))
}

/// Whether `host` is this machine, or is in the `NO_PROXY` list.
fn is_exempt(host: &str, port: u16, list: &str) -> bool {
    let host = host.to_lowercase();
    let address = as_address(&host);
    let matches = |entry: &str| {
        if let Ok(network) = entry.parse::<IpNet>() {
            return address.is_some_and(|address| network.contains(&address));
        }
        let name = match entry.rsplit_once(':').filter(|_| as_address(entry).is_none()) {
            Some((name, only)) if only.parse() == Ok(port) => name,
            Some(_) => return false,
            None => entry,
        };
        match name.strip_prefix("*.").or(name.strip_prefix('.')) {
            _ if address.is_some() => as_address(name) == address,
            Some(parent) => host.ends_with(&format!(".{parent}")),
            None => !name.is_empty() && (host == name || host.ends_with(&format!(".{name}"))),
        }
    };
    host == "localhost"
        || address.is_some_and(|address| address.is_loopback())
        || list.to_lowercase().split(',').map(str::trim).any(|entry| entry == "*" || matches(entry))
}

fn as_address(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse::<IpAddr>().ok().map(|address| address.to_canonical())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_is_read_as_go_reads_it() {
        let list = "Corp.test, .below.test,*.star.test,one.test:8443,10.0.0.0/8,192.0.2.7,fd00::1,[fd00::2]:443,,";
        let direct = ["corp.test", "a.CORP.test", "a.below.test", "a.star.test", "10.1.2.3", "192.0.2.7", "[fd00::1]"];
        for host in direct.into_iter().chain(["[fd00::2]", "localhost", "127.0.0.2", "[::1]"]) {
            assert!(is_exempt(host, 443, list), "{host}");
        }
        for host in ["mycorp.test", "below.test", "star.test", "one.test", "11.0.0.1", "192.0.2.70", "[fd00::3]"] {
            assert!(!is_exempt(host, 443, list), "{host}");
        }
        assert!(is_exempt("one.test", 8443, list));
        assert!(is_exempt("any.test", 443, "a.test, *"));
        assert!(!is_exempt("any.test", 443, ""));
    }

    #[test]
    fn a_bad_address_is_not_quoted() {
        assert!(!parse("ftp://me:hunter2@proxy.test", "proxy-url").unwrap_err().to_string().contains("hunter2"));
    }
}
