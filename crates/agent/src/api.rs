//! Requests to the API server: retries, pages and interrupts.

use std::pin::pin;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use http::{Method, Request, Response, header};
use kube::client::Body;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use serde_json::Value;

use crate::error::with_causes;
use crate::object::text;
use crate::{Cluster, Error, ErrorKind, Result};

const JSON: &str = "application/json";
const PAGE_SIZE: usize = 500;
/// The API server gives up on a request after a minute.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(75);
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const RETRIES: u32 = 5;
/// As in client-go, for a server that says when to come back.
const INVITED_RETRIES: u32 = 10;
const INTERRUPT_CHECK: Duration = Duration::from_millis(50);
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// For a part of a path or a query.
pub(crate) fn escaped(text: &str) -> PercentEncode<'_> {
    utf8_percent_encode(text, RESERVED)
}

/// One request.
pub(crate) struct Call<'a> {
    pub method: Method,
    pub path: &'a str,
    pub accept: &'a str,
    pub content_type: &'a str,
    pub body: Vec<u8>,
    /// Whether it may be sent again when nobody knows if it arrived.
    pub is_repeatable: bool,
}

impl<'a> Call<'a> {
    pub fn get(path: &'a str) -> Self {
        Self { method: Method::GET, path, accept: JSON, content_type: JSON, body: Vec::new(), is_repeatable: true }
    }

    pub fn with(method: Method, path: &'a str, body: &Value) -> Self {
        Self { is_repeatable: method != Method::POST, method, body: body.to_string().into(), ..Self::get(path) }
    }

    pub fn patch(path: &'a str, content_type: &'a str, body: &Value) -> Self {
        Self { content_type, ..Self::with(Method::PATCH, path, body) }
    }
}

impl Cluster {
    /// `None` if there is no such thing.
    pub(crate) fn get(&self, path: &str) -> Result<Option<Value>> {
        absent_if_not_found(self.send(&Call::get(path)))
    }

    /// A whole list, however many pages it has. `query` is empty, or starts with `&`.
    pub(crate) fn list(&self, path: &str, query: &str) -> Result<Value> {
        let (mut items, mut token, mut restarts) = (Vec::new(), String::new(), 0);
        loop {
            let next = if token.is_empty() { String::new() } else { format!("&continue={}", escaped(&token)) };
            let mut page = match self.send(&Call::get(&format!("{path}?limit={PAGE_SIZE}{query}{next}"))) {
                // The token has expired, and only a fresh start gives a consistent list.
                Err(error) if error.kind == ErrorKind::Api(410) && restarts < RETRIES => {
                    (items, token, restarts) = (Vec::new(), String::new(), restarts + 1);
                    continue;
                }
                page => page?,
            };
            let Some(fields) = page.as_object_mut() else { return Err(Error::other(format!("{path} is no list"))) };
            items.extend(fields.get_mut("items").and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default());
            token = text(&page["metadata"]["continue"]).to_owned();
            if token.is_empty() {
                page["items"] = items.into();
                return Ok(page);
            }
        }
    }

    pub(crate) fn send(&self, call: &Call) -> Result<Value> {
        serde_json::from_slice(&self.send_for_bytes(call)?)
            .map_err(|error| Error::other(format!("the answer to {} {} is not JSON: {error}", call.method, call.path)))
    }

    pub(crate) fn send_for_bytes(&self, call: &Call) -> Result<Vec<u8>> {
        let mut attempt = 0;
        loop {
            let started = Instant::now();
            let (error, invitation) = match self.exchange(call) {
                Ok(response) if response.status().is_success() => {
                    warnings(&response).for_each(|warning| self.warn(warning));
                    return Ok(response.into_body());
                }
                Ok(response) => (refusal(&response), retry_after(&response)),
                Err(error) => (error, None),
            };
            let is_passing = match error.kind {
                ErrorKind::Connection => call.is_repeatable && started.elapsed() < LONGEST_PAUSE,
                ErrorKind::Api(429 | 503) => true,
                ErrorKind::Api(502 | 504) => call.is_repeatable || invitation.is_some(),
                ErrorKind::Api(500) => {
                    invitation.is_some() || error.has_reason("ServerTimeout") || call.method == Method::GET
                }
                // A create or a delete conflicts only over what the server updates beside it, such as a quota.
                ErrorKind::Api(409) => {
                    error.has_reason("Conflict") && matches!(call.method, Method::POST | Method::DELETE)
                }
                _ => false,
            };
            if !is_passing || attempt >= invitation.map_or(RETRIES, |_| INVITED_RETRIES) {
                return Err(error);
            }
            self.pause(invitation.unwrap_or(FIRST_BACKOFF * 2u32.pow(attempt)).min(LONGEST_PAUSE))?;
            attempt += 1;
        }
    }

    fn exchange(&self, call: &Call) -> Result<Response<Vec<u8>>> {
        let request = Request::builder()
            .method(&call.method)
            .uri(call.path)
            .header(header::ACCEPT, call.accept)
            .header(header::CONTENT_TYPE, call.content_type)
            .header(header::USER_AGENT, concat!("chartroom/", env!("CARGO_PKG_VERSION")))
            .body(Body::from(call.body.clone()))
            .map_err(Error::other)?;
        let exchange = async {
            let (head, body) = self.link.client.send(request).await?.into_parts();
            Ok::<_, kube::Error>(Response::from_parts(head, body.collect_bytes().await?.to_vec()))
        };
        let cause = match self.block_on(async { tokio::time::timeout(REQUEST_TIMEOUT, exchange).await })? {
            Ok(Ok(response)) => return Ok(response),
            Ok(Err(error)) => with_causes(&error).trim_start_matches("ServiceError: ").to_owned(),
            Err(_) => format!("no answer within {} s", REQUEST_TIMEOUT.as_secs()),
        };
        let path = call.path.split('?').next().unwrap_or_default();
        Err(Error::new(ErrorKind::Connection, format!("{} {}{path}: {cause}", call.method, self.link.server)))
    }

    pub(crate) fn pause(&self, length: Duration) -> Result<()> {
        self.block_on(async { tokio::time::sleep(length).await })
    }

    fn block_on<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        self.link.runtime.block_on(async {
            let mut work = pin!(work);
            while !self.interrupt.load(Ordering::Relaxed) {
                if let Ok(done) = tokio::time::timeout(INTERRUPT_CHECK, &mut work).await {
                    return Ok(done);
                }
            }
            Err(Error::new(ErrorKind::Interrupted, "context canceled"))
        })
    }
}

pub(crate) fn absent_if_not_found<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error) if error.is_not_found() => Ok(None),
        answer => answer.map(Some),
    }
}

fn refusal(response: &Response<Vec<u8>>) -> Error {
    let status = serde_json::from_slice::<Value>(response.body()).unwrap_or_default();
    let message = match status["message"].as_str() {
        Some(message) => message.to_owned(),
        None => format!("the server answered {}", response.status()),
    };
    Error { status: Some(status.into()), ..Error::new(ErrorKind::Api(response.status().as_u16()), message) }
}

fn retry_after(response: &Response<Vec<u8>>) -> Option<Duration> {
    response.headers().get(header::RETRY_AFTER)?.to_str().ok()?.parse().ok().map(Duration::from_secs)
}

/// The headers have the form `299 - "text"`, and the text is quoted much as in JSON.
fn warnings(response: &Response<Vec<u8>>) -> impl Iterator<Item = String> {
    let headers = response.headers().get_all(header::WARNING).iter();
    headers.filter_map(|value| serde_json::from_slice(value.as_bytes().strip_prefix(b"299 - ")?).ok())
}
