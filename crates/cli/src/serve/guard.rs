//! Who may ask. Any site that the user visits can send requests to loopback, and so can the machine's other users.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, anyhow};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use subtle::ConstantTimeEq;

const HEADERS: [(&str, &str); 5] = [
    ("cache-control", "no-store"),
    ("content-security-policy", "frame-ancestors 'none'"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];

pub struct Guard {
    port: u16,
    token: String,
    /// Stands for the token in one request.
    ticket: String,
    is_ticket_spent: AtomicBool,
}

impl Guard {
    pub fn new(port: u16) -> Result<Self> {
        Ok(Self { port, token: secret()?, ticket: secret()?, is_ticket_spent: AtomicBool::new(false) })
    }

    /// The page's address, for the user.
    pub fn address(&self) -> String {
        self.address_with(&self.token)
    }

    /// An address that works once, for a browser's command line, which other users can read.
    pub fn address_for_launch(&self) -> String {
        self.address_with(&self.ticket)
    }

    /// A browser puts a fragment in no request and no referrer.
    fn address_with(&self, secret: &str) -> String {
        format!("http://127.0.0.1:{}/#token={secret}", self.port)
    }

    fn is_own_host(&self, host: &str) -> bool {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        matches!(name, "127.0.0.1" | "localhost") && port == self.port.to_string()
    }

    fn admits(&self, offered: &[u8]) -> bool {
        let is = |secret: &str| bool::from(secret.as_bytes().ct_eq(offered));
        is(&self.token) || is(&self.ticket) && !self.is_ticket_spent.swap(true, Ordering::Relaxed)
    }
}

fn secret() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot draw a token: {error}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// Where the page trades the secret in its address for the token.
pub(super) fn routes(guard: Arc<Guard>) -> Router {
    Router::new().route("/token", get(Json(guard.token.clone())))
}

/// `Host` stops a site whose name has been pointed at loopback, and `Origin` one that calls loopback by its address.
pub(super) async fn require_own_origin(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).filter(|host| guard.is_own_host(host));
    let is_own = |host| headers.get_all(header::ORIGIN).iter().all(|origin| *origin == format!("http://{host}"));
    let mut response = if host.is_some_and(is_own) {
        next.run(request).await
    } else {
        let refusal = format!("chartroom serve answers only its own page, at http://127.0.0.1:{}/", guard.port);
        (StatusCode::FORBIDDEN, refusal).into_response()
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

pub(super) async fn require_token(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let offered = request.headers().get(header::AUTHORIZATION).and_then(|it| it.as_bytes().strip_prefix(b"Bearer "));
    if offered.is_some_and(|offered| guard.admits(offered)) {
        return next.run(request).await;
    }
    let refusal = "Open the address that chartroom serve printed. Each run has a new one.";
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
}
