//! Requests to the API server: retries and interrupts.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use chartroom_net::Body;
use chartroom_net::http::{HeaderValue, Method, Request, Response, StatusCode, header};
use serde_json::Value;

use crate::connect::Target;
use crate::error::{Error, ErrorKind, Result};

const JSON: &str = "application/json";
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const RETRIES: u32 = 5;
/// As in client-go, for a server that says when to come back.
const INVITED_RETRIES: u32 = 10;
const INTERRUPT_CHECK: Duration = Duration::from_millis(50);
/// How etcd's errors end when it changed its leader and did nothing. Helm repeats even a create after these.
const ELECTION_ERRORS: [&str; 2] = ["etcdserver: leader changed", "raft proposal dropped"];

/// One request.
#[derive(Clone)]
pub(crate) struct Call {
    pub method: Method,
    pub path: String,
    pub accept: &'static str,
    pub content_type: &'static str,
    pub body: Vec<u8>,
    /// Whether it may be sent again when nobody knows if it arrived.
    pub is_repeatable: bool,
}

impl Call {
    pub fn get(path: &str) -> Self {
        let path = path.into();
        Self { method: Method::GET, path, accept: JSON, content_type: JSON, body: Vec::new(), is_repeatable: true }
    }

    pub fn with(method: Method, path: &str, body: &Value) -> Self {
        Self { is_repeatable: method != Method::POST, method, body: body.to_string().into(), ..Self::get(path) }
    }

    pub fn patch(path: &str, content_type: &'static str, body: &Value) -> Self {
        Self { content_type, ..Self::with(Method::PATCH, path, body) }
    }

    /// Whether the same request may get past this refusal.
    fn outlasts(&self, refusal: &Error, is_invited: bool) -> bool {
        match refusal.kind {
            ErrorKind::Api(429 | 503) => true,
            ErrorKind::Api(500) if self.method == Method::GET || refusal.has_reason("ServerTimeout") => true,
            ErrorKind::Api(502 | 504) if self.is_repeatable => true,
            ErrorKind::Api(500..) => is_invited || ELECTION_ERRORS.iter().any(|end| refusal.message.ends_with(end)),
            // The server lost a race for something that it updates beside the object, such as a quota.
            ErrorKind::Api(409) if refusal.has_reason("Conflict") => {
                let is_over_quota = refusal.message.contains("Operation cannot be fulfilled on resourcequotas");
                is_over_quota || matches!(self.method, Method::POST | Method::DELETE)
            }
            _ => false,
        }
    }
}

/// Set when the user asks to stop.
#[derive(Clone, Default)]
pub(crate) struct Interrupt(pub Arc<AtomicBool>);

impl Interrupt {
    pub fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) {
            Err(Error::new(ErrorKind::Interrupted, "context canceled"))
        } else {
            Ok(())
        }
    }

    pub fn pause(&self, length: Duration) -> Result<()> {
        let (_silent, receiver) = mpsc::channel::<()>();
        self.receive(&receiver, length).map(drop)
    }

    /// The next message, unless `patience` runs out or nobody is left to send one.
    pub fn receive<T>(&self, receiver: &Receiver<T>, patience: Duration) -> Result<Option<T>> {
        let started = Instant::now();
        loop {
            self.check()?;
            let left = patience.saturating_sub(started.elapsed());
            match receiver.recv_timeout(left.min(INTERRUPT_CHECK)) {
                Err(RecvTimeoutError::Timeout) if !left.is_zero() => {}
                outcome => return Ok(outcome.ok()),
            }
        }
    }

    /// Does blocking work on a thread, which an interrupt leaves behind.
    fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        self.check()?;
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || drop(sender.send(work()))).map_err(Error::other)?;
        self.receive(&receiver, Duration::MAX)?.ok_or_else(|| Error::other("a request ended without an answer"))
    }
}

#[derive(Clone)]
pub(crate) struct Api {
    pub target: Arc<Target>,
}

/// Why a request has no answer.
enum Miss {
    /// The connection failed, and another may not.
    Lost(Error),
    /// There are no credentials, or a certificate was refused.
    Final(Error),
}

impl Api {
    /// The successful answer, after as many attempts as are safe.
    pub fn send(&self, call: &Call, interrupt: &Interrupt) -> Result<Response<Vec<u8>>> {
        let mut attempt = 0;
        loop {
            let started = Instant::now();
            let api = self.clone();
            let own = call.clone();
            let mut invitation = None;
            let error = match interrupt.run(move || api.exchange(&own))? {
                Ok(response) if response.status().is_success() => return Ok(response),
                Ok(response) => {
                    invitation = retry_after(&response);
                    let refusal = refusal(response.status(), response.body());
                    if !call.outlasts(&refusal, invitation.is_some()) {
                        return Err(refusal);
                    }
                    refusal
                }
                Err(Miss::Lost(error)) if call.is_repeatable && started.elapsed() < LONGEST_PAUSE => error,
                Err(Miss::Lost(error) | Miss::Final(error)) => return Err(error),
            };
            if attempt >= invitation.map_or(RETRIES, |_| INVITED_RETRIES) {
                return Err(error);
            }
            interrupt.pause(invitation.unwrap_or(FIRST_BACKOFF * 2u32.pow(attempt)).min(LONGEST_PAUSE))?;
            attempt += 1;
        }
    }

    /// The body of a successful answer as it arrives, after one attempt.
    pub fn stream(&self, call: &Call) -> Result<impl Read + use<>> {
        let mut response = self.open(call).map_err(|(Miss::Lost(error) | Miss::Final(error))| error)?;
        if !response.status().is_success() {
            return Err(refusal(response.status(), &response.body_mut().read_to_vec().unwrap_or_default()));
        }
        Ok(response.into_body().into_reader())
    }

    /// For messages.
    pub fn describe(&self, call: &Call) -> String {
        format!("{} {}{}", call.method, self.target.server, call.path.split('?').next().unwrap_or_default())
    }

    fn exchange(&self, call: &Call) -> Result<Response<Vec<u8>>, Miss> {
        let (head, body) = self.open(call)?.into_parts();
        let mut bytes = Vec::new();
        let read = body.into_reader().read_to_end(&mut bytes);
        read.map_err(|error| Miss::Lost(Error::connection(error).after(self.describe(call))))?;
        Ok(Response::from_parts(head, bytes))
    }

    /// A 401 means that nothing was done, so any request may be repeated with new credentials.
    fn open(&self, call: &Call) -> Result<Response<Body>, Miss> {
        let Target { server, impersonation, login, .. } = &*self.target;
        let mut may_renew = true;
        loop {
            let session = login.session().map_err(Miss::Final)?;
            let mut request = Request::builder().method(&call.method).uri(format!("{server}{}", call.path));
            let headers = [("Accept", call.accept), ("Content-Type", call.content_type)].into_iter();
            let headers = headers.chain(impersonation.iter().map(|(name, value)| (name.as_str(), value.as_str())));
            for (name, value) in headers.chain(session.authorization().map(|value| ("Authorization", value))) {
                let invalid = |_| Miss::Final(Error::connection(format!("invalid header field value for {name:?}")));
                request = request.header(name, HeaderValue::from_bytes(value.as_bytes()).map_err(invalid)?);
            }
            let response = session.client.send(request, &call.body).map_err(|cause| {
                let error = Error::connection(&cause).after(self.describe(call));
                if matches!(cause, chartroom_net::Error::Certificate(_)) {
                    Miss::Final(error)
                } else {
                    Miss::Lost(error)
                }
            })?;
            if !(response.status() == StatusCode::UNAUTHORIZED && may_renew && login.discard(&session)) {
                return Ok(response);
            }
            may_renew = false;
        }
    }
}

fn refusal(code: StatusCode, body: &[u8]) -> Error {
    let status = serde_json::from_slice::<Value>(body).unwrap_or_default();
    let message = status["message"].as_str().map_or_else(|| format!("the server answered {code}"), str::to_owned);
    Error { status: Some(status.into()), ..Error::new(ErrorKind::Api(code.as_u16()), message) }
}

fn retry_after(response: &Response<Vec<u8>>) -> Option<Duration> {
    response.headers().get(header::RETRY_AFTER)?.to_str().ok()?.parse().ok().map(Duration::from_secs)
}

/// The headers have the form `299 - "text"`, and the text is quoted much as in JSON.
pub(crate) fn warnings(response: &Response<Vec<u8>>) -> impl Iterator<Item = String> {
    let headers = response.headers().get_all(header::WARNING).iter();
    headers.filter_map(|value| serde_json::from_slice(value.as_bytes().strip_prefix(b"299 - ")?).ok())
}
