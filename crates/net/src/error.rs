//! Why a request got no answer.

use std::io;

/// No message holds a credential.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The authorities to trust cannot be read.
    #[error("it holds no valid PEM certificate")]
    Authorities,
    /// The client's certificate or key cannot be used.
    #[error("{0}")]
    Identity(&'static str),
    /// The server's certificate was refused.
    #[error("failed to verify the server's certificate: {0}")]
    Certificate(&'static str),
    /// The server answered the TLS handshake in plain text.
    #[error("the server does not use TLS")]
    NotTls,
    /// The connection could not be made, or was lost.
    #[error(transparent)]
    Io(io::Error),
    /// Anything else.
    #[error("{0}")]
    Other(String),
}

impl From<ureq::Error> for Error {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Io(cause) => Self::Io(cause),
            ureq::Error::Timeout(_) => Self::Other("no answer in time".into()),
            ureq::Error::Other(cause) => cause.downcast().map_or_else(|it| Self::Other(it.to_string()), |own| *own),
            other => Self::Other(other.to_string()),
        }
    }
}

impl From<openssl::error::ErrorStack> for Error {
    fn from(stack: openssl::error::ErrorStack) -> Self {
        match stack.errors().first().and_then(openssl::error::Error::reason) {
            Some("wrong version number" | "packet length too long") => Self::NotTls,
            reason => Self::Other(format!("TLS failed: {}", reason.unwrap_or("the connection was closed"))),
        }
    }
}
