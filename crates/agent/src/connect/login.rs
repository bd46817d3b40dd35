//! Keeps a client with credentials that have not expired.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use chartroom_net::{Client, Tls};
use jiff::Timestamp;

use super::grant::Grant;
use super::oidc::Oidc;
use super::plugin::Plugin;
use crate::error::{Error, Result};

/// The kubelet replaces a pod's token well before it expires.
const TOKEN_FILE_AGE: Duration = Duration::from_secs(60);

/// Where credentials come from.
pub(super) enum Source {
    Fixed(Grant),
    /// The fallback is for while the file cannot be read.
    TokenFile {
        path: PathBuf,
        fallback: Option<String>,
    },
    Plugin(Box<Plugin>),
    Oidc(Box<Oidc>),
}

impl Source {
    fn grant(&mut self) -> Result<Grant> {
        match self {
            Self::Fixed(grant) => Ok(grant.clone()),
            Self::TokenFile { path, fallback } => {
                let unread = |error| Error::connection(format!("unable to read tokenFile {}: {error}", path.display()));
                let token = match fs::read_to_string(&*path) {
                    Ok(token) if !token.trim().is_empty() => fallback.insert(token).clone(),
                    read => fallback.clone().map_or(read, Ok).map_err(unread)?,
                };
                Ok(Grant { expiry: Some(Timestamp::now() + TOKEN_FILE_AGE), ..Grant::bearer(&token) })
            }
            Self::Plugin(plugin) => plugin.run(),
            Self::Oidc(oidc) => oidc.grant(),
        }
    }
}

pub(crate) struct Login {
    tls: Tls,
    proxy: Option<String>,
    is_renewable: bool,
    /// It stays locked while a plugin runs, so that the user is asked only once.
    state: Mutex<State>,
}

struct State {
    source: Source,
    session: Arc<Session>,
    is_usable: bool,
}

/// A client, and the credentials that it sends.
pub(crate) struct Session {
    pub client: Client,
    grant: Grant,
}

impl Session {
    pub fn authorization(&self) -> Option<&str> {
        self.grant.authorization.as_deref()
    }
}

impl Login {
    pub(super) fn new(tls: Tls, proxy: Option<String>, source: Source) -> Result<Self> {
        let session = Arc::new(Session { client: client(&tls, proxy.as_deref())?, grant: Grant::default() });
        let is_renewable = !matches!(source, Source::Fixed(_));
        Ok(Self { tls, proxy, is_renewable, state: Mutex::new(State { source, session, is_usable: false }) })
    }

    pub fn session(&self) -> Result<Arc<Session>> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if !state.is_usable || state.session.grant.has_expired() {
            let grant = state.source.grant()?;
            // An open connection would go on under the old certificate.
            let client = match grant.identity == state.session.grant.identity {
                true => state.session.client.clone(),
                false => client(&Tls { identity: grant.identity.clone(), ..self.tls.clone() }, self.proxy.as_deref())?,
            };
            state.session = Arc::new(Session { client, grant });
            state.is_usable = true;
        }
        Ok(state.session.clone())
    }

    /// Notes that the server refused a session. Gives whether the next may have other credentials.
    pub fn discard(&self, refused: &Arc<Session>) -> bool {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.is_usable &= !Arc::ptr_eq(&state.session, refused);
        self.is_renewable
    }
}

fn client(tls: &Tls, proxy: Option<&str>) -> Result<Client> {
    Client::new(tls, proxy).map_err(|error| match error {
        chartroom_net::Error::Authorities => Error::connection(error).after("cannot use the certificate-authority"),
        chartroom_net::Error::Identity(_) => Error::connection(error).after("cannot use the client certificate"),
        _ => Error::connection(error),
    })
}
