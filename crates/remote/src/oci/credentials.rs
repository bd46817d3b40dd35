//! What `helm registry login` and `docker login` have stored. No error quotes a file or a helper's answer.

use std::collections::BTreeMap;
use std::env;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::Value;

use crate::Client;
use crate::config::{Login, read_optional};

pub(super) const DOCKER_HUB: &str = "registry-1.docker.io";
const DOCKER_HUB_KEY: &str = "https://index.docker.io/v1/";

pub(super) enum Credential {
    Login(Login),
    /// The token service exchanges it for an access token.
    RefreshToken(String),
    /// The registry takes it as it is.
    AccessToken(String),
}

/// Docker's `config.json`, whose form Helm's own file has too.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Config {
    auths: Option<BTreeMap<String, Value>>,
    cred_helpers: Option<BTreeMap<String, String>>,
    creds_store: Option<String>,
}

/// Helm's entry for `host`, or else Docker's.
pub(super) fn stored(client: &Client, host: &str) -> Result<Option<Credential>> {
    let key = if host == DOCKER_HUB { DOCKER_HUB_KEY } else { host };
    let failure = |path: &Path| format!("cannot log in with {}", path.display());
    let helms = &client.paths.registry_config;
    if let Some(found) = Config::read(helms).and_then(|config| config.find(key)).with_context(|| failure(helms))? {
        return Ok(Some(found));
    }
    let dockers = &client.paths.docker_config;
    match Config::read(dockers) {
        Ok(config) => config.find(key).with_context(|| failure(dockers)),
        // Helm passes over Docker's file if it is broken, and a public chart needs no login.
        Err(error) => {
            client.note(&format!("Warning: {}: {error:#}", failure(dockers)));
            Ok(None)
        }
    }
}

impl Config {
    fn read(path: &Path) -> Result<Self> {
        let text = read_optional(path)?.unwrap_or_default();
        let first = serde_json::Deserializer::from_slice(&text).into_iter::<Option<Self>>().next().transpose();
        Ok(first.map_err(|error| anyhow!("line {} is not valid", error.line()))?.flatten().unwrap_or_default())
    }

    /// A helper for the registry comes first, then one for all registries, and only with neither the file's own entry.
    fn find(self, key: &str) -> Result<Option<Credential>> {
        let entries = self.auths.unwrap_or_default();
        let helpers = self.cred_helpers.unwrap_or_default();
        if let Some(helper) = helpers.get(key).into_iter().chain(&self.creds_store).find(|name| !name.is_empty()) {
            return ask(helper, key);
        }
        if entries.is_empty() && helpers.is_empty() {
            // Nobody asked for this helper, so it need not be there or work.
            return Ok(ask(usual_helper(), key).unwrap_or_default());
        }
        // Older tools write a whole URL as the key.
        let has_host =
            |url: &str| url.trim_start_matches("http://").trim_start_matches("https://").split('/').next() == Some(key);
        let entry = entries.get(key).or_else(|| entries.iter().find(|(url, _)| has_host(url)).map(|(_, entry)| entry));
        entry.map_or(Ok(None), from_entry)
    }
}

fn field<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    // Go finds a field whatever the case of its name.
    let mut fields = object.as_object()?.iter();
    fields.find(|(key, _)| key.eq_ignore_ascii_case(name))?.1.as_str().filter(|text| !text.is_empty())
}

fn from_entry(entry: &Value) -> Result<Option<Credential>> {
    if let Some(token) = field(entry, "registrytoken") {
        return Ok(Some(Credential::AccessToken(token.into())));
    }
    if let Some(token) = field(entry, "identitytoken") {
        return Ok(Some(Credential::RefreshToken(token.into())));
    }
    let Some(encoded) = field(entry, "auth") else {
        return Ok(login(field(entry, "username"), field(entry, "password")));
    };
    let decoded = BASE64_STANDARD.decode(encoded.replace(['\r', '\n'], "")).ok().filter(|text| text.contains(&b':'));
    let decoded = decoded.context("its `auth` is not NAME:PASSWORD in base64")?;
    Ok((decoded != b":").then_some(Credential::Login(Login(decoded))))
}

fn login(name: Option<&str>, password: Option<&str>) -> Option<Credential> {
    name.or(password).map(|_| Credential::Login(Login::new(name.unwrap_or_default(), password.unwrap_or_default())))
}

/// The helper that Helm looks for when a file sets nothing up.
fn usual_helper() -> &'static str {
    let has_pass = || env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|it| it.join("pass").is_file());
    match env::consts::OS {
        "macos" => "osxkeychain",
        "windows" => "wincred",
        _ if has_pass() => "pass",
        _ => "secretservice",
    }
}

fn ask(helper: &str, key: &str) -> Result<Option<Credential>> {
    let program = format!("docker-credential-{helper}");
    let child = Command::new(&program).arg("get").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = child.with_context(|| format!("cannot run {program}; is it on PATH?"))?;
    // A helper that answers without reading closes the pipe.
    let _ = child.stdin.take().map(|mut input| input.write_all(key.as_bytes()));
    let output = child.wait_with_output()?;
    // The helpers' protocol has no other way to say so.
    if !output.status.success() && output.stdout.trim_ascii().starts_with(b"credentials not found") {
        return Ok(None);
    }
    ensure!(output.status.success(), "{program} failed ({}); `echo {key} | {program} get` shows why", output.status);
    let answer: Value = serde_json::from_slice(&output.stdout).map_err(|_| anyhow!("{program} did not print JSON"))?;
    Ok(match (field(&answer, "Username"), field(&answer, "Secret")) {
        (Some("<token>"), token) => token.map(|token| Credential::RefreshToken(token.into())),
        (name, password) => login(name, password),
    })
}
