//! What a way of logging in gives.

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_net::Identity;
use jiff::Timestamp;

/// Credentials, and how long they last.
#[derive(Clone, Default)]
pub(super) struct Grant {
    /// The `Authorization` header.
    pub authorization: Option<String>,
    pub identity: Option<Identity>,
    pub expiry: Option<Timestamp>,
}

impl Grant {
    pub fn bearer(token: &str) -> Self {
        let token = Some(token.trim()).filter(|token| !token.is_empty());
        Self { authorization: token.map(|token| format!("Bearer {token}")), ..Self::default() }
    }

    pub fn basic(name: &str, password: &str) -> Self {
        let login = BASE64_STANDARD.encode(format!("{name}:{password}"));
        Self { authorization: Some(format!("Basic {login}")), ..Self::default() }
    }

    pub fn has_expired(&self) -> bool {
        self.expiry.is_some_and(|expiry| expiry <= Timestamp::now())
    }
}
