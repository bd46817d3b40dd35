//! The `oidc` auth provider: an ID token in the kubeconfig, which a refresh token renews.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use chartroom_net::http::{Request, Response, header};
use chartroom_net::{Body, Client, Tls};
use jiff::Timestamp;
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::grant::Grant;
use super::kubeconfig::{AuthProvider, Entry, User};
use crate::error::{Context, Error, Result};

/// A token is renewed this many seconds early, for clocks that differ.
const MARGIN: i64 = 10;
const MAX_REDIRECTS: usize = 10;

pub(super) struct Oidc {
    config: BTreeMap<String, String>,
    user: Entry<User>,
}

impl Oidc {
    pub fn new(provider: AuthProvider, user: Entry<User>) -> Result<Self> {
        if provider.name != "oidc" {
            let message = format!("the auth provider {:?} is not supported, by Helm either", provider.name);
            return Err(Error::connection(message).advising("Use its `exec` credential plugin.".to_owned()));
        }
        Ok(Self { config: provider.config, user })
    }

    pub fn grant(&mut self) -> Result<Grant> {
        if self.stored().has_expired() {
            self.refresh().context("cannot refresh the OIDC token")?;
        }
        Ok(self.stored())
    }

    fn field(&self, name: &str) -> &str {
        self.config.get(name).map_or("", String::as_str)
    }

    fn stored(&self) -> Grant {
        let token = self.field("id-token");
        Grant { expiry: Some(expiry(token).unwrap_or_default()), ..Grant::bearer(token) }
    }

    fn refresh(&mut self) -> Result<()> {
        let required = ["refresh-token", "idp-issuer-url", "client-id"];
        if let Some(missing) = required.iter().find(|name| self.field(name).is_empty()) {
            return Err(Error::connection(format!("the kubeconfig has no valid id-token, and no {missing}")));
        }
        let authority = "idp-certificate-authority";
        let data = self.field("idp-certificate-authority-data");
        // Unlike the kubeconfig's other paths, this one starts at the working folder.
        let path = if data.is_empty() { self.field(authority) } else { "" };
        let authorities = Entry { file: "".into(), ..self.user.clone() }.pem(authority, path, data)?;
        let client = Client::new(&Tls { authorities, ..Tls::default() }, None).map_err(Error::connection)?;
        let endpoint = self.token_endpoint(&client)?;
        // Providers want the client's secret either in a header or in the form, and do not say which.
        let tokens = self.exchange(&client, &endpoint, true).or_else(|_| self.exchange(&client, &endpoint, false))?;
        let token = |name: &str| tokens[name].as_str().filter(|token| !token.is_empty()).map(str::to_owned);
        let id_token = token("id_token").ok_or_else(|| Error::connection("the provider gave no id_token"))?;
        self.config.insert("id-token".into(), id_token);
        self.config.extend(token("refresh_token").map(|token| ("refresh-token".into(), token)));
        // Many providers take each refresh token only once.
        self.user.save_provider(&self.config).context(format!("cannot save it in {}", self.user.file.display()))
    }

    fn token_endpoint(&self, client: &Client) -> Result<String> {
        let issuer = self.field("idp-issuer-url").trim_end_matches('/');
        let mut url = Url::parse(&format!("{issuer}/.well-known/openid-configuration")).map_err(Error::connection)?;
        for _ in 0..=MAX_REDIRECTS {
            let response = client.send(Request::get(url.as_str()), &[]).map_err(Error::connection)?;
            let location = response.headers().get(header::LOCATION).and_then(|location| location.to_str().ok());
            let Some(location) = location.filter(|_| response.status().is_redirection()) else {
                let endpoint = accepted(response)?["token_endpoint"].as_str().map(str::to_owned);
                return endpoint.ok_or_else(|| Error::connection("the provider names no token_endpoint"));
            };
            url = url.join(location).map_err(Error::connection)?;
        }
        Err(Error::connection(format!("stopped after {MAX_REDIRECTS} redirects")))
    }

    fn exchange(&self, client: &Client, endpoint: &str, is_in_header: bool) -> Result<Value> {
        let login = [("client_id", self.field("client-id")), ("client_secret", self.field("client-secret"))];
        let mut request = Request::post(endpoint).header(header::CONTENT_TYPE, "application/x-www-form-urlencoded");
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.extend_pairs([("grant_type", "refresh_token"), ("refresh_token", self.field("refresh-token"))]);
        if is_in_header {
            let [id, secret] =
                login.map(|(_, text)| String::from_iter(form_urlencoded::byte_serialize(text.as_bytes())));
            request =
                request.header(header::AUTHORIZATION, Grant::basic(&id, &secret).authorization.unwrap_or_default());
        } else {
            form.extend_pairs(login.iter().filter(|(_, text)| !text.is_empty()));
        }
        accepted(client.send(request, form.finish().as_bytes()).map_err(Error::connection)?)
    }
}

/// Of a refusal only the code is told, such as `invalid_grant`. Its description may quote the token.
fn accepted(mut response: Response<Body>) -> Result<Value> {
    let body = response.body_mut().read_to_vec().map_err(Error::connection)?;
    let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
    if response.status().is_success() {
        return Ok(answer);
    }
    let code = answer["error"].as_str().filter(|code| code.bytes().all(|c| c.is_ascii_lowercase() || c == b'_'));
    let code = code.map(|code| format!(" ({code})")).unwrap_or_default();
    Err(Error::connection(format!("the provider answered {}{code}", response.status())))
}

fn expiry(token: &str) -> Option<Timestamp> {
    let claims: Value = serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?).ok()?;
    let seconds = (claims["exp"].as_f64()? as i64).max(MARGIN) - MARGIN;
    Some(Timestamp::from_second(seconds).unwrap_or(Timestamp::MAX))
}
