//! Requests to one repository of a registry, logging in when it asks.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use chartroom_net::http::StatusCode;
use serde::Deserialize;
use url::Url;

use super::credentials::{self, Credential, DOCKER_HUB};
use crate::http::{self, Get, Http, Reply, is_same_server};
use crate::{Access, Client};

pub(super) const MAX_DOCUMENT_SIZE: u64 = 4 << 20;
/// The public registries whose token service has another host name.
const TOKEN_HOSTS: [(&str, &str); 2] =
    [("registry-1.docker.io", "auth.docker.io"), ("registry.gitlab.com", "gitlab.com")];

pub(super) struct Session<'a> {
    client: &'a Client,
    access: &'a Access,
    http: Http<'a>,
    host: &'a str,
    path: &'a str,
    /// `/v2/PATH/`
    base: Url,
    authorization: Option<String>,
    /// What to say if the registry refuses.
    advice: String,
}

impl<'a> Session<'a> {
    pub fn new(client: &'a Client, host: &'a str, path: &'a str, access: &'a Access) -> Result<Self> {
        let host = if matches!(host, "docker.io" | "index.docker.io") { DOCKER_HUB } else { host };
        let scheme = if access.plain_http { "http" } else { "https" };
        let (base, _) = http::parse_url(&format!("{scheme}://{host}/v2/{path}/"))?;
        let http = Http::new(client, &access.tls)?;
        Ok(Self { client, access, http, host, path, base, authorization: None, advice: String::new() })
    }

    pub fn get(&mut self, location: &str, accept: &str, limit: u64) -> Result<Reply> {
        let url = http::checked(self.base.join(location)?)?;
        let get = Get { accept, ..Get::new(&url, limit) };
        let mut reply = self.send(get)?;
        if reply.status == StatusCode::UNAUTHORIZED && is_same_server(&self.base, &reply.url) {
            self.authorization = self.log_in(reply.header("www-authenticate").unwrap_or_default())?;
            reply = self.send(get)?;
        }
        self.accepted(reply)
    }

    fn send(&self, get: Get<'_>) -> Result<Reply> {
        let authorization = self.authorization.as_deref().filter(|_| is_same_server(&self.base, get.url));
        self.http.send(&Get { authorization, ..get }).map_err(|error| {
            let is_plain = matches!(error.downcast_ref(), Some(chartroom_net::Error::NotTls));
            if is_plain { error.context("the registry does not use TLS; pass --plain-http") } else { error }
        })
    }

    fn accepted(&self, reply: Reply) -> Result<Reply> {
        if reply.status == StatusCode::OK {
            return Ok(reply);
        }
        let body: serde_json::Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        let reason = body["errors"][0]["message"].as_str().map(|message| format!(": {message}")).unwrap_or_default();
        bail!("{}{reason}{}", reply.failure(), if reply.is_refusal() { &self.advice } else { "" })
    }

    /// The `Authorization` header that answers a challenge.
    fn log_in(&mut self, challenge: &str) -> Result<Option<String>> {
        let credential = match self.access.login() {
            Some(login) => Some(Credential::Login(login)),
            None => credentials::stored(self.client, self.host)?,
        };
        if credential.is_none() {
            self.advice = format!("; pass --username and --password, or run 'helm registry login {}'", self.host);
        }
        Ok(match (credential, bearer(challenge)) {
            (Some(Credential::AccessToken(token)), Some(_)) => Some(format!("Bearer {token}")),
            (credential, Some(parameters)) => Some(format!("Bearer {}", self.token(credential, &parameters)?)),
            (Some(Credential::Login(login)), None) => Some(login.header()),
            (_, None) => None,
        })
    }

    fn token(&mut self, mut credential: Option<Credential>, challenge: &BTreeMap<String, String>) -> Result<String> {
        #[derive(Deserialize)]
        struct Grant {
            token: Option<String>,
            access_token: Option<String>,
        }
        let (mut realm, _) = http::parse_url(challenge.get("realm").context("the registry names no token service")?)?;
        if !self.access.pass_credentials && !is_own_realm(&self.base, &realm) && credential.take().is_some() {
            let service = http::shown(&realm);
            self.advice = format!("; credentials go to the token service at {service} only with --pass-credentials");
        }
        let scope = challenge.get("scope").cloned().unwrap_or_else(|| format!("repository:{}:pull", self.path));
        let mut fields: Vec<_> = scope.split(' ').map(|scope| ("scope", scope)).collect();
        fields.extend(challenge.get("service").map(|service| ("service", &**service)));
        let reply = if let Some(Credential::RefreshToken(token)) = &credential {
            fields.extend([("grant_type", "refresh_token"), ("refresh_token", token), ("client_id", "chartroom")]);
            self.http.send(&Get { form: Some(&fields), ..Get::new(&realm, MAX_DOCUMENT_SIZE) })?
        } else {
            realm.query_pairs_mut().extend_pairs(fields);
            let login = if let Some(Credential::Login(login)) = &credential { Some(login.header()) } else { None };
            self.http.send(&Get { authorization: login.as_deref(), ..Get::new(&realm, MAX_DOCUMENT_SIZE) })?
        };
        // serde's own errors quote values, which here are secrets.
        let grant: Grant = serde_json::from_slice(&self.accepted(reply)?.body)
            .ok()
            .context("the token service's answer is not valid")?;
        let tokens = [grant.access_token, grant.token];
        tokens.into_iter().flatten().find(|token| !token.is_empty()).context("the token service gave no token")
    }
}

/// The parameters of a `WWW-Authenticate: Bearer` header.
fn bearer(header: &str) -> Option<BTreeMap<String, String>> {
    let challenges = http_auth::parse_challenges(header).ok()?;
    let bearer = challenges.iter().find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"))?;
    Some(bearer.params.iter().map(|(name, value)| (name.to_ascii_lowercase(), value.to_unescaped())).collect())
}

/// Whether the token service at `realm` is the registry's own. It often has a port of its own.
fn is_own_realm(registry: &Url, realm: &Url) -> bool {
    let hosts = (registry.host_str().unwrap_or_default(), realm.host_str().unwrap_or_default());
    let drops_tls = registry.scheme() == "https" && realm.scheme() != "https";
    !drops_tls && (hosts.0 == hosts.1 || TOKEN_HOSTS.contains(&hosts))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_quoted_and_bare_parameters() {
        let found = bearer(r#"bearer Realm="https://a.test/t?x=1", service=a.test,scope="repository:a:pull,push""#);
        let expected = [("realm", "https://a.test/t?x=1"), ("scope", "repository:a:pull,push"), ("service", "a.test")];
        assert_eq!(found, Some(expected.map(|(name, value)| (name.into(), value.into())).into()));
        assert_eq!(bearer(r#"Basic realm="x""#), None);
    }

    #[test]
    fn a_realm_is_trusted_on_the_same_host_with_no_less_tls() {
        let own = |registry, realm| is_own_realm(&Url::parse(registry).unwrap(), &Url::parse(realm).unwrap());
        assert!(own("https://a.test:5000", "https://a.test/token"));
        assert!(own("https://registry-1.docker.io", "https://auth.docker.io/token"));
        assert!(!own("https://a.test", "http://a.test/token"));
        assert!(!own("https://a.test", "https://auth.docker.io/token"));
    }
}
