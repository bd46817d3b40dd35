//! Which cluster to talk to, and as whom.

use std::path::{Path, PathBuf};
use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_net::{Identity, Tls};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use url::{Position, Url};

use super::grant::Grant;
use super::kubeconfig::{Context, Entry, Kubeconfig, Server, User};
use super::login::{Login, Source};
use super::oidc::Oidc;
use super::plugin::Plugin;
use crate::error::{Error, Result};
use crate::resource::escaped;

const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
/// The extension of a cluster that is meant for its credential plugin.
const PLUGIN_EXTENSION: &str = "client.authentication.k8s.io/exec";

/// Helm's `--kube*` flags. The default is the current context of the user's kubeconfig.
#[derive(Clone, Default)]
pub struct Connection {
    /// The file to read instead of `$KUBECONFIG` or `~/.kube/config`.
    pub kubeconfig: Option<PathBuf>,
    /// The context to use instead of the current one.
    pub context: Option<String>,
    /// The API server's address.
    pub server: Option<String>,
    /// A bearer token.
    pub token: Option<String>,
    /// The authority that signed the server's certificate.
    pub ca_file: Option<PathBuf>,
    /// The name to expect in that certificate.
    pub tls_server_name: Option<String>,
    /// Whether to accept any certificate.
    pub skips_tls_verify: bool,
    /// The user to impersonate.
    pub as_user: Option<String>,
    /// The groups to impersonate.
    pub as_groups: Vec<String>,
}

/// Where a [`Connection`] leads.
pub(crate) struct Target {
    /// Empty within a pod.
    pub context: String,
    /// Whether it was asked for by name, and so need not be the current one.
    pub is_context_named: bool,
    pub namespace: String,
    /// With no credentials and no slash at the end.
    pub server: String,
    /// The headers that go with every request.
    pub impersonation: Vec<(String, String)>,
    pub login: Login,
}

impl Connection {
    /// The name of the context, if the kubeconfig can be read and gives one.
    pub fn context_name(&self) -> Option<String> {
        let current = || Some(Kubeconfig::load(self.kubeconfig.as_deref()).ok()?.current_context);
        self.context.clone().or_else(current).filter(|name| !name.is_empty())
    }

    /// The namespace of the context or of the pod. Helm uses it even when it contacts no cluster.
    pub fn namespace(&self) -> Option<String> {
        namespace(&self.context_in(&Kubeconfig::load(self.kubeconfig.as_deref()).ok()?).ok()?.fields)
    }

    pub(crate) fn target(&self) -> Result<Target> {
        let file = Kubeconfig::load(self.kubeconfig.as_deref())?;
        let context = self.context_in(&file)?;
        let mut cluster = file.clusters.get(&context.fields.cluster).cloned().unwrap_or_default();
        let mut user = file.users.get(&context.fields.user).cloned().unwrap_or_default();
        if cluster.fields.server.is_empty() && self.server.is_none() {
            cluster.fields = pod_cluster().ok_or_else(|| no_cluster(&context))?;
            let token_file = if self.token.is_none() { format!("{SERVICE_ACCOUNT}/token") } else { String::new() };
            user.fields = User { token_file, ..user.fields };
        }
        self.overrule_cluster(&mut cluster.fields)?;
        self.overrule_user(&mut user.fields);
        let url = address(&cluster.fields.server)?;
        Ok(Target {
            namespace: namespace(&context.fields).unwrap_or("default".into()),
            context: context.name,
            is_context_named: self.context.is_some(),
            server: format!(
                "{}://{}",
                url.scheme(),
                url[Position::BeforeHost..Position::AfterPath].trim_end_matches('/')
            ),
            impersonation: impersonation(&user.fields)?,
            login: login(&url, &cluster, user)?,
        })
    }

    fn context_in(&self, file: &Kubeconfig) -> Result<Entry<Context>> {
        let name = self.context.as_ref().unwrap_or(&file.current_context);
        let found = file.contexts.get(name).cloned().or_else(|| name.is_empty().then(Entry::default));
        found.ok_or_else(|| Error::connection(format!("context {name:?} does not exist")))
    }

    fn overrule_cluster(&self, cluster: &mut Server) -> Result<()> {
        // A flag that names an authority also turns the check back on, and the reverse.
        if self.skips_tls_verify || self.ca_file.is_some() {
            let path = self.ca_file.as_ref().map(std::path::absolute).transpose().map_err(Error::connection)?;
            cluster.insecure_skip_tls_verify = self.skips_tls_verify;
            cluster.certificate_authority = path.unwrap_or_default().to_string_lossy().into();
            cluster.certificate_authority_data.clear();
        }
        // The kubeconfig's name for its server is not that of another one.
        if self.tls_server_name.is_some() || self.server.is_some() {
            cluster.tls_server_name = self.tls_server_name.clone().unwrap_or_default();
        }
        if let Some(server) = &self.server {
            cluster.server.clone_from(server);
        }
        Ok(())
    }

    fn overrule_user(&self, user: &mut User) {
        for (field, flag) in [(&mut user.token, &self.token), (&mut user.as_user, &self.as_user)] {
            if let Some(flag) = flag {
                field.clone_from(flag);
            }
        }
        if !self.as_groups.is_empty() {
            user.as_groups.clone_from(&self.as_groups);
        }
    }
}

fn no_cluster(context: &Entry<Context>) -> Error {
    let message = match &*context.name {
        "" => "the kubeconfig has no current context".into(),
        name => format!("no server found for cluster {:?} of context {name:?}", context.fields.cluster),
    };
    Error::connection(message).advising("Name a cluster with --kubeconfig, --kube-context or KUBECONFIG.".to_owned())
}

fn given(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

/// The cluster that this runs in, if it runs in a pod with a service account.
fn pod_cluster() -> Option<Server> {
    let host = given(&env::var("KUBERNETES_SERVICE_HOST").ok()?)?;
    let port = given(&env::var("KUBERNETES_SERVICE_PORT").ok()?)?;
    let host = if host.contains(':') { format!("[{host}]") } else { host };
    let authority = Some(format!("{SERVICE_ACCOUNT}/ca.crt")).filter(|path| Path::new(path).exists());
    Path::new(SERVICE_ACCOUNT).join("token").is_file().then(|| Server {
        server: format!("https://{host}:{port}"),
        certificate_authority: authority.unwrap_or_default(),
        ..Server::default()
    })
}

fn namespace(context: &Context) -> Option<String> {
    given(&context.namespace).or_else(|| {
        pod_cluster()?;
        let mounted = || given(fs::read_to_string(Path::new(SERVICE_ACCOUNT).join("namespace")).ok()?.trim());
        given(&env::var("POD_NAMESPACE").unwrap_or_default()).or_else(mounted)
    })
}

/// An address with no scheme means plain HTTP.
fn address(server: &str) -> Result<Url> {
    let url = Url::parse(&if server.contains("://") { server.into() } else { format!("http://{server}") });
    url.ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        let without_password = server.rsplit('@').next().unwrap_or_default();
        Error::connection(format!("the server {without_password:?} is not a URL or a host:port pair"))
    })
}

fn impersonation(user: &User) -> Result<Vec<(String, String)>> {
    let header = |name: &str, value: &String| (format!("Impersonate-{name}"), value.clone());
    let mut headers = Vec::from_iter(given(&user.as_uid).map(|uid| header("Uid", &uid)));
    headers.extend(user.as_groups.iter().map(|group| header("Group", group)));
    for (key, values) in &user.as_user_extra {
        headers.extend(values.iter().map(|value| header(&format!("Extra-{}", escaped(key)), value)));
    }
    if user.as_user.is_empty() && !headers.is_empty() {
        return Err(Error::connection("requesting uid, groups or user-extra without impersonating a user"));
    }
    headers.extend(given(&user.as_user).map(|name| header("User", &name)));
    Ok(headers)
}

fn login(url: &Url, cluster: &Entry<Server>, user: Entry<User>) -> Result<Login> {
    let server = &cluster.fields;
    let proxy = given(&server.proxy_url);
    let [name, password] =
        [url.username(), url.password().unwrap_or_default()].map(|part| percent_decode_str(part).decode_utf8_lossy());
    let in_address = (!name.is_empty()).then(|| Source::Fixed(Grant::basic(&name, &password)));
    // The user's credentials never travel in plain text.
    if url.scheme() == "http" {
        return Login::new(Tls::default(), proxy, in_address.unwrap_or(Source::Fixed(Grant::default())));
    }
    let tls = Tls {
        authorities: cluster.pem(
            "certificate-authority",
            &server.certificate_authority,
            &server.certificate_authority_data,
        )?,
        identity: identity(&user)?,
        server_name: given(&server.tls_server_name),
        skip_verify: server.insecure_skip_tls_verify,
    };
    if tls.skip_verify && tls.authorities.is_some() {
        return Err(Error::connection("specifying a root certificates file with the insecure flag is not allowed"));
    }
    let source = in_address.map_or_else(|| source(user, server, &tls), Ok)?;
    Login::new(tls, proxy, source)
}

fn identity(user: &Entry<User>) -> Result<Option<Identity>> {
    let fields = &user.fields;
    let certificate = user.pem("client-certificate", &fields.client_certificate, &fields.client_certificate_data)?;
    let Some(certificate) = certificate else { return Ok(None) };
    let key = user.pem("client-key", &fields.client_key, &fields.client_key_data)?;
    let missing = || Error::connection(format!("client-key or client-key-data must be specified for {:?}", user.name));
    Ok(Some(Identity { certificate, key: key.ok_or_else(missing)? }))
}

/// What the kubeconfig holds itself comes before what a provider or a plugin would give.
fn source(user: Entry<User>, server: &Server, tls: &Tls) -> Result<Source> {
    let User { token, token_file, username, password, .. } = &user.fields;
    let has_token = !token.is_empty() || !token_file.is_empty();
    Ok(match (&user.fields.auth_provider, &user.fields.exec) {
        _ if has_token && !username.is_empty() => {
            return Err(Error::connection("username/password or bearer token may be set, but not both"));
        }
        _ if !token_file.is_empty() => Source::TokenFile { path: user.path(token_file), fallback: given(token) },
        _ if has_token => Source::Fixed(Grant::bearer(token)),
        _ if !username.is_empty() => Source::Fixed(Grant::basic(username, password)),
        (Some(_), Some(_)) => return Err(Error::connection("a user cannot have both auth-provider and exec")),
        (Some(provider), None) => Source::Oidc(Box::new(Oidc::new(provider.clone(), user.clone())?)),
        (None, Some(exec)) if tls.identity.is_none() => {
            let has_folder = exec.command.contains(std::path::is_separator);
            let program = if has_folder { user.path(&exec.command) } else { exec.command.clone().into() };
            let cluster = exec.provide_cluster_info.then(|| cluster_info(server, tls));
            Source::Plugin(Box::new(Plugin { program, exec: exec.clone(), cluster }))
        }
        (None, _) => Source::Fixed(Grant::default()),
    })
}

fn cluster_info(server: &Server, tls: &Tls) -> Value {
    let extension = server.extensions.iter().find(|extension| extension["name"] == PLUGIN_EXTENSION);
    let optional = [
        ("tls-server-name", tls.server_name.clone().map(Value::from)),
        ("insecure-skip-tls-verify", tls.skip_verify.then_some(Value::from(true))),
        ("certificate-authority-data", tls.authorities.as_ref().map(|pem| BASE64_STANDARD.encode(pem).into())),
        ("proxy-url", given(&server.proxy_url).map(Value::from)),
    ];
    let mut info = json!({"server": server.server, "config": extension.map(|named| &named["extension"])});
    for (name, value) in optional {
        if let Some(value) = value {
            info[name] = value;
        }
    }
    info
}
