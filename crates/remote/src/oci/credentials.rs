//! What `helm registry login` and `docker login` have stored.

use std::path::Path;

use anyhow::{Context, Result, bail};
use docker_credential::{CredentialRetrievalError, DockerCredential, get_credential_from_reader};

use crate::Paths;
use crate::config::{Login, read_optional};

pub(super) const DOCKER_HUB: &str = "registry-1.docker.io";
const DOCKER_HUB_KEY: &str = "https://index.docker.io/v1/";

pub(super) enum Credential {
    Login(Login),
    /// The token service exchanges it for an access token.
    RefreshToken(String),
}

/// Helm's entry for `host`, or else Docker's.
pub(super) fn stored(paths: &Paths, host: &str) -> Result<Option<Credential>> {
    let key = if host == DOCKER_HUB { DOCKER_HUB_KEY } else { host };
    let read = |path: &Path| from_file(path, key).with_context(|| format!("cannot log in with {}", path.display()));
    read(&paths.registry_config)?.map_or_else(|| read(&paths.docker_config), |found| Ok(Some(found)))
}

fn from_file(path: &Path, key: &str) -> Result<Option<Credential>> {
    let Some(text) = read_optional(path)?.filter(|text| !text.trim_ascii().is_empty()) else { return Ok(None) };
    Ok(match get_credential_from_reader(&*text, key) {
        Ok(DockerCredential::IdentityToken(token)) => Some(Credential::RefreshToken(token)),
        Ok(DockerCredential::UsernamePassword(_, secret)) if secret.is_empty() => None,
        Ok(DockerCredential::UsernamePassword(name, token)) if name.is_empty() => Some(Credential::RefreshToken(token)),
        Ok(DockerCredential::UsernamePassword(name, password)) => Some(Credential::Login(Login::new(&name, &password))),
        Err(CredentialRetrievalError::NoCredentialConfigured) => None,
        // The helpers' protocol has no other way to say so.
        Err(CredentialRetrievalError::HelperFailure { stdout, .. }) if stdout.contains("credentials not found") => None,
        Err(CredentialRetrievalError::HelperCommunicationError) => {
            bail!("cannot run the docker-credential- program that it names; is that on PATH?")
        }
        Err(error) => return Err(error.into()),
    })
}
