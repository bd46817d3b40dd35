//! HTTP requests with bounds, retries and redirects that leave credentials behind.

use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use chartroom_net::http::{HeaderMap, Request, Response, StatusCode, header};
use chartroom_net::{Body, Identity};
use flate2::read::MultiGzDecoder;
use url::Url;

use crate::config::Login;
use crate::{Client, Progress, Tls};

const PAUSES: [Duration; 3] = [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(3)];
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 10;
const MAX_ERROR_SIZE: u64 = 16 << 10;
const CHUNK_SIZE: u64 = 64 << 10;

/// A request that is safe to repeat.
#[derive(Clone, Copy)]
pub(crate) struct Get<'a> {
    pub url: &'a Url,
    pub limit: u64,
    pub accept: &'a str,
    /// It is sent to the server of `url` alone.
    pub authorization: Option<&'a str>,
    /// Ask for gzip. Not for archives, which some servers label as gzip-encoded though they send them as they are.
    pub compressed: bool,
    /// Makes it a POST, which is never redirected.
    pub form: Option<&'a [(&'a str, &'a str)]>,
}

impl<'a> Get<'a> {
    pub fn new(url: &'a Url, limit: u64) -> Self {
        Self { url, limit, accept: "*/*", authorization: None, compressed: false, form: None }
    }
}

pub(crate) struct Reply {
    /// Who answered, after redirects.
    pub url: Url,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn is_refusal(&self) -> bool {
        matches!(self.status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
    }

    pub fn failure(&self) -> String {
        format!("failed to fetch {} : {}", shown(&self.url), self.status)
    }

    pub fn ok(self) -> Result<Self> {
        ensure!(self.status == StatusCode::OK, self.failure());
        Ok(self)
    }
}

pub(crate) struct Http<'a> {
    agent: chartroom_net::Client,
    client: &'a Client,
}

impl<'a> Http<'a> {
    pub fn new(client: &'a Client, tls: &Tls) -> Result<Self> {
        let read = |path: &PathBuf| fs::read(path).with_context(|| format!("open {}", path.display()));
        let identity = match (&tls.cert_file, &tls.key_file) {
            (Some(certificate), Some(key)) => Some(Identity { certificate: read(certificate)?, key: read(key)? }),
            (None, None) => None,
            _ => bail!("a client certificate needs both --cert-file and --key-file"),
        };
        let authorities = tls.ca_file.as_ref().map(read).transpose()?;
        let settings = chartroom_net::Tls { authorities, identity, server_name: None, skip_verify: tls.skip_verify };
        let name = |path: &Option<PathBuf>| path.clone().unwrap_or_default().display().to_string();
        let agent = chartroom_net::Client::new(&settings, None).map_err(|error| match error {
            chartroom_net::Error::Authorities => anyhow!("cannot use {}: {error}", name(&tls.ca_file)),
            _ => anyhow!("cannot use {} as the key of {}: {error}", name(&tls.key_file), name(&tls.cert_file)),
        })?;
        Ok(Self { agent, client })
    }

    pub fn body(&self, get: &Get<'_>) -> Result<Vec<u8>> {
        Ok(self.send(get)?.ok()?.body)
    }

    /// The answer at the end of the redirects, whatever its status.
    pub fn send(&self, get: &Get<'_>) -> Result<Reply> {
        let mut url = get.url.clone();
        let mut authorization = get.authorization;
        for _ in 0..=MAX_REDIRECTS {
            let reply = self.persist(&Get { url: &url, authorization, ..*get });
            let reply = reply.with_context(|| format!("failed to fetch {}", shown(&url)))?;
            let redirects = reply.status.is_redirection() && get.form.is_none();
            let Some(location) = reply.header("location").filter(|_| redirects) else { return Ok(reply) };
            let next = url.join(location).with_context(|| format!("{} redirects to a bad URL", shown(&url)))?;
            url = checked(next)?;
            authorization = authorization.filter(|_| is_same_server(get.url, &url));
        }
        bail!("failed to fetch {}: stopped after {MAX_REDIRECTS} redirects", shown(get.url))
    }

    /// Tries again after a broken connection, and after a status that says "not now".
    fn persist(&self, get: &Get<'_>) -> Result<Reply> {
        for usual in PAUSES {
            let outcome = self.once(get);
            let pause = match &outcome {
                Ok(reply) if matches!(reply.status.as_u16(), 408 | 429 | 500 | 502..=504) => {
                    reply.header("retry-after").and_then(|text| text.parse().ok()).map_or(usual, Duration::from_secs)
                }
                Err(error) if is_broken_connection(error) => usual,
                _ => return outcome,
            };
            if pause > LONGEST_PAUSE {
                return outcome;
            }
            thread::sleep(pause);
        }
        self.once(get)
    }

    fn once(&self, get: &Get<'_>) -> Result<Reply> {
        let (head, body) = self.request(get)?.into_parts();
        let mut reply = Reply { url: get.url.clone(), status: head.status, headers: head.headers, body: Vec::new() };
        let total = body.content_length();
        if reply.status != StatusCode::OK {
            // The status is the news, even if its explanation is cut short.
            let _ = body.into_reader().take(MAX_ERROR_SIZE).read_to_end(&mut reply.body);
            return Ok(reply);
        }
        let received = self.receive(get, body.into_reader(), total);
        (self.client.progress)(Progress::Ended);
        reply.body = received?;
        if get.compressed && reply.header("content-encoding") == Some("gzip") {
            let mut inflated = Vec::new();
            MultiGzDecoder::new(&*reply.body).take(get.limit.saturating_add(1)).read_to_end(&mut inflated)?;
            check_size(inflated.len() as u64, get.limit)?;
            reply.body = inflated;
        }
        Ok(reply)
    }

    fn request(&self, get: &Get<'_>) -> Result<Response<Body>> {
        let method = if get.form.is_some() { "POST" } else { "GET" };
        let mut request = Request::builder().method(method).uri(get.url.as_str());
        for (name, value) in [
            (header::ACCEPT, Some(get.accept)),
            (header::AUTHORIZATION, get.authorization),
            (header::ACCEPT_ENCODING, get.compressed.then_some("gzip")),
            (header::CONTENT_TYPE, get.form.map(|_| "application/x-www-form-urlencoded")),
        ] {
            if let Some(value) = value {
                request = request.header(name, value);
            }
        }
        let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(get.form.unwrap_or(&[])).finish();
        Ok(self.agent.send(request, form.as_bytes())?)
    }

    fn receive(&self, get: &Get<'_>, mut stream: impl Read, total: Option<u64>) -> Result<Vec<u8>> {
        check_size(total.unwrap_or(0), get.limit)?;
        let mut data = Vec::new();
        while stream.by_ref().take(CHUNK_SIZE).read_to_end(&mut data)? > 0 {
            let received = data.len() as u64;
            check_size(received, get.limit)?;
            (self.client.progress)(Progress::Receiving { name: last_segment(get.url), received, total });
        }
        Ok(data)
    }
}

fn check_size(size: u64, limit: u64) -> Result<()> {
    ensure!(size <= limit, "it is larger than the limit of {limit} bytes");
    Ok(())
}

fn is_broken_connection(error: &Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    let cause = match error.downcast_ref() {
        Some(chartroom_net::Error::Io(cause)) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| matches!(cause.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof))
}

/// Whether credentials for `home` may go to `other`: scheme, host and port are the same, or only TLS is added.
pub(crate) fn is_same_server(home: &Url, other: &Url) -> bool {
    let adds_tls = other.scheme() == "https" && home.port().is_none() && other.port().is_none();
    home.origin() == other.origin() || adds_tls && home.host() == other.host()
}

/// A URL, and apart from it the `name:password@` that it may have held.
pub(crate) fn parse_url(text: &str) -> Result<(Url, Option<Login>)> {
    // The text may hold a password.
    let url = Url::parse(text)
        .map_err(|error| anyhow!("invalid URL {:?}: {error}", text.rsplit('@').next().unwrap_or(text)))?;
    let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    let login = (login != ":").then(|| Login(percent_encoding::percent_decode_str(&login).collect()));
    Ok((checked(url)?, login))
}

/// The URL without credentials, if it is one that can be fetched.
pub(crate) fn checked(mut url: Url) -> Result<Url> {
    let scheme = url.scheme();
    ensure!(
        matches!(scheme, "http" | "https"),
        "scheme {scheme:?} not supported; chartroom runs no downloader plugins"
    );
    // These fail only for other schemes.
    let _ = (url.set_username(""), url.set_password(None));
    url.set_fragment(None);
    Ok(url)
}

/// A URL for messages. Its query is left out, because that is where signatures and tokens go.
pub(crate) fn shown(url: &Url) -> &str {
    &url[..url::Position::AfterPath]
}

pub(crate) fn last_segment(url: &Url) -> &str {
    url.path().rsplit('/').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_is_its_scheme_host_and_port() {
        let same = |home, other| is_same_server(&Url::parse(home).unwrap(), &Url::parse(other).unwrap());
        assert!(same("https://a.test/x", "https://A.test:443/y"));
        assert!(same("http://a.test", "https://a.test"));
        for other in ["http://a.test", "https://a.test:444", "https://b.a.test", "https://a.test@b.test"] {
            assert!(!same("https://a.test", other), "{other}");
        }
    }
}
