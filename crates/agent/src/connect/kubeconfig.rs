//! Reads kubeconfig files. An empty string is a field that is not set.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, path};

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_value::{Origin, yaml};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::error::{Error, Result};

/// Several files as one. The first to name an entry, or a current context, wins.
#[derive(Default)]
pub(super) struct Kubeconfig {
    pub current_context: String,
    pub contexts: BTreeMap<String, Entry<Context>>,
    pub clusters: BTreeMap<String, Entry<Server>>,
    pub users: BTreeMap<String, Entry<User>>,
}

#[derive(Clone, Default)]
pub(super) struct Entry<T> {
    pub name: String,
    /// The absolute path of the kubeconfig that it is in.
    pub file: PathBuf,
    pub fields: T,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Context {
    pub cluster: String,
    pub user: String,
    pub namespace: String,
}

/// An entry of `clusters`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct Server {
    pub server: String,
    pub tls_server_name: String,
    pub insecure_skip_tls_verify: bool,
    pub certificate_authority: String,
    pub certificate_authority_data: String,
    pub proxy_url: String,
    pub extensions: Vec<Value>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct User {
    pub client_certificate: String,
    pub client_certificate_data: String,
    pub client_key: String,
    pub client_key_data: String,
    pub token: String,
    #[serde(rename = "tokenFile")]
    pub token_file: String,
    pub username: String,
    pub password: String,
    #[serde(rename = "as")]
    pub as_user: String,
    pub as_uid: String,
    pub as_groups: Vec<String>,
    pub as_user_extra: BTreeMap<String, Vec<String>>,
    pub auth_provider: Option<AuthProvider>,
    pub exec: Option<Exec>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct AuthProvider {
    pub name: String,
    pub config: BTreeMap<String, String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Exec {
    pub api_version: String,
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<Variable>,
    pub install_hint: String,
    pub provide_cluster_info: bool,
    pub interactive_mode: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Variable {
    pub name: String,
    pub value: String,
}

impl Kubeconfig {
    /// Reads `named`, which must exist, or else those of `KUBECONFIG` or `~/.kube/config` that do.
    pub fn load(named: Option<&Path>) -> Result<Self> {
        let paths = match (named, env::var_os("KUBECONFIG").filter(|list| !list.is_empty())) {
            (Some(path), _) => vec![path.into()],
            (None, Some(list)) => env::split_paths(&list).collect(),
            (None, None) => Vec::from_iter(env::home_dir().map(|home| home.join(".kube/config"))),
        };
        let mut all = Self::default();
        for path in paths {
            let added = match fs::read(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound && named.is_none() => continue,
                text => text.map_err(Error::connection).and_then(|text| all.add(&text, &path)),
            };
            added.map_err(|error| error.after(format!("failed to read kubeconfig {}", path.display())))?;
        }
        Ok(all)
    }

    fn add(&mut self, text: &[u8], path: &Path) -> Result<()> {
        let file = path::absolute(path).map_err(Error::connection)?;
        let mut document = parse(text)?;
        drop_nulls(&mut document);
        let current: Option<String> = typed(&document["current-context"], "current-context")?;
        if self.current_context.is_empty() {
            self.current_context = current.unwrap_or_default();
        }
        add_entries(&mut self.contexts, &document, "context", &file)?;
        add_entries(&mut self.clusters, &document, "cluster", &file)?;
        add_entries(&mut self.users, &document, "user", &file)
    }
}

impl<T> Entry<T> {
    /// A relative path starts at the kubeconfig's folder.
    pub fn path(&self, written: &str) -> PathBuf {
        self.file.parent().unwrap_or(Path::new("")).join(written)
    }

    /// What `field` names, or what `field-data` holds.
    pub fn pem(&self, field: &str, path: &str, data: &str) -> Result<Option<Vec<u8>>> {
        match (path, data) {
            ("", "") => Ok(None),
            (_, "") => fs::read(self.path(path)).map(Some).map_err(|error| {
                Error::connection(format!("unable to read {field} {}: {error}", self.path(path).display()))
            }),
            ("", _) => (BASE64_STANDARD.decode(data.replace(['\r', '\n'], "")).map(Some))
                .map_err(|_| Error::connection(format!("{field}-data of {:?} is not base64", self.name))),
            _ => Err(Error::connection(format!("{field} and {field}-data are both specified for {:?}", self.name))),
        }
    }
}

impl Entry<User> {
    /// Writes the auth provider's `config` back, under the lock file that kubectl and Helm use.
    pub fn save_provider(&self, config: &BTreeMap<String, String>) -> Result<()> {
        let lock = self.file.with_added_extension("lock");
        File::create_new(&lock).map_err(|error| Error::connection(format!("{}: {error}", lock.display())))?;
        let saved = self.rewrite(config);
        fs::remove_file(&lock).map_err(Error::connection).and(saved)
    }

    fn rewrite(&self, config: &BTreeMap<String, String>) -> Result<()> {
        let mut document = parse(&fs::read(&self.file).map_err(Error::connection)?)?;
        let user = document["users"].as_array_mut().into_iter().flatten().find(|user| user["name"] == self.name);
        let stored = user.and_then(|user| user.pointer_mut("/user/auth-provider/config"));
        *stored.ok_or_else(|| Error::connection("the user is no longer in the kubeconfig"))? = json!(config);
        let text = yaml::to_yaml(&(&document).into()).map_err(|_| Error::connection("it cannot be written as YAML"))?;
        let replace = || -> io::Result<()> {
            let target = fs::canonicalize(&self.file)?;
            let mut file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
            file.write_all(&text)?;
            file.as_file().set_permissions(fs::metadata(&target)?.permissions())?;
            Ok(file.persist(&target).map(drop)?)
        };
        replace().map_err(Error::connection)
    }
}

/// The parser's own words could quote a credential.
fn parse(text: &[u8]) -> Result<Value> {
    let document = yaml::parse_loose(text, Origin::NONE)
        .map_err(|error| Error::connection(format!("line {} is not valid YAML", error.line)))?;
    Some(json!(document)).filter(|it| it.is_object() || it.is_null()).ok_or_else(|| Error::connection("it is no map"))
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// serde's own words would quote the value.
fn typed<T: DeserializeOwned>(value: &Value, place: &str) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let field = format!("{place}.{}", error.path());
        Error::connection(format!("{} has the wrong type", field.trim_end_matches('.')))
    })
}

fn add_entries<T: DeserializeOwned + Default>(
    all: &mut BTreeMap<String, Entry<T>>,
    document: &Value,
    kind: &str,
    file: &Path,
) -> Result<()> {
    let section = format!("{kind}s");
    let items: Option<Vec<Value>> = typed(&document[&section], &section)?;
    let mut own = BTreeMap::new();
    for (index, item) in items.iter().flatten().enumerate() {
        let name = typed::<Option<String>>(&item["name"], &format!("{section}[{index}].name"))?.unwrap_or_default();
        let fields = typed::<Option<T>>(&item[kind], &format!("{section}[{index}].{kind}"))?.unwrap_or_default();
        if own.insert(name.clone(), Entry { name: name.clone(), file: file.into(), fields }).is_some() {
            return Err(Error::connection(format!("duplicate name {name:?} in {section}")));
        }
    }
    own.append(all);
    *all = own;
    Ok(())
}
