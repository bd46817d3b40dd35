//! The HTTP client of `agent` and `remote`. It accepts the certificates and follows the proxies that Go does, and so
//! Helm. Every call blocks. Redirects and retries are the caller's.

mod error;
mod proxy;
mod tls;
mod transport;

use std::time::Duration;

pub use error::Error;
pub use tls::{Identity, Tls};
use ureq::unversioned::resolver::DefaultResolver;
use ureq::{Agent, Proxy};
pub use ureq::{Body, http};

use crate::transport::TlsConnector;

const CONNECT_TIME: Duration = Duration::from_secs(30);
/// An API server answers within a minute, if only to say that it gave up.
const SILENCE: Duration = Duration::from_secs(75);
const REQUEST_TIME: Duration = Duration::from_secs(600);

/// Sends requests with one set of certificates. Clones share their connections.
#[derive(Clone)]
pub struct Client {
    agent: Agent,
    proxy: Option<Proxy>,
}

impl Client {
    /// All requests go through `proxy` if there is one, and else as `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` say.
    pub fn new(tls: &Tls, proxy: Option<&str>) -> Result<Self, Error> {
        let config = Agent::config_builder()
            .user_agent(concat!("chartroom/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .timeout_connect(Some(CONNECT_TIME))
            .timeout_per_read(Some(SILENCE))
            .timeout_per_write(Some(SILENCE))
            .timeout_global(Some(REQUEST_TIME));
        let agent = Agent::with_parts(config.build(), TlsConnector::new(tls)?, DefaultResolver::default());
        Ok(Self { agent, proxy: proxy.map(|url| proxy::parse(url, "proxy-url")).transpose()? })
    }

    /// Gives the answer, whatever its status, once its headers have arrived.
    pub fn send(&self, request: http::request::Builder, body: &[u8]) -> Result<http::Response<Body>, Error> {
        let request = request.body(()).map_err(|error| Error::Other(error.to_string()))?;
        let proxy = match &self.proxy {
            Some(proxy) => Some(proxy.clone()),
            None => proxy::from_environment(request.uri())?,
        };
        let request = self.agent.configure_request(request).proxy(proxy).build();
        Ok(if body.is_empty() { self.agent.run(request) } else { self.agent.run(request.map(|()| body)) }?)
    }
}
