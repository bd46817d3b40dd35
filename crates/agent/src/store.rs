//! Helm's release Secrets.

use std::collections::BTreeMap;

use chartroom_net::http::Method;
use chartroom_release::{Release, SECRET_TYPE, decode, encode};
use serde_json::{Value, json};

use crate::api::Call;
use crate::error::{Context, absent_if_not_found};
use crate::object::{items, text};
use crate::resource::{Resource, escaped};
use crate::{Cluster, Error, ErrorKind, History, Result, Revision};

pub(crate) const SYSTEM_LABELS: [&str; 6] = ["name", "owner", "status", "version", "createdAt", "modifiedAt"];

fn path_of(revision: &Revision) -> String {
    format!("{}/{}", secrets(&revision.release.namespace), escaped(&revision.release.secret_name()))
}

fn secrets(namespace: &str) -> String {
    Resource { api_version: "v1".into(), kind: "Secret".into(), plural: "secrets".into(), is_namespaced: true }
        .collection(namespace)
}

impl Cluster {
    /// Every revision of a release. There are none if it does not exist.
    pub fn history(&self, namespace: &str, name: &str) -> Result<History> {
        // Anything else is in no label, and could change the meaning of the selector.
        if name.is_empty() || name.len() > 53 || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c)) {
            return Err(Error::other(format!("release name is invalid: {name}")));
        }
        let list = self.release_secrets(namespace, &format!("name={name}"))?;
        let mut revisions: Vec<_> = items(&list["items"]).iter().filter_map(|secret| self.read(secret)).collect();
        revisions.sort_by_key(Revision::number);
        let context = self.api.target.is_context_named.then(|| self.api.target.context.clone());
        Ok(History { name: name.into(), namespace: namespace.into(), context, revisions })
    }

    /// One revision of a release, by default the latest.
    pub fn revision(&self, namespace: &str, name: &str, number: Option<u32>) -> Result<Revision> {
        let mut newest_first = self.history(namespace, name)?.revisions.into_iter().rev();
        newest_first.find(|it| number.is_none_or(|number| it.number() == number)).ok_or_else(not_found)
    }

    /// The latest revision of each release, by namespace and name. With no `namespace`, of the whole cluster.
    pub fn releases(&self, namespace: Option<&str>) -> Result<Vec<Revision>> {
        let list = self.release_secrets(namespace.unwrap_or_default(), "")?;
        let mut by_release = BTreeMap::<_, Vec<_>>::new();
        for secret in items(&list["items"]) {
            let metadata = &secret["metadata"];
            by_release.entry([&metadata["namespace"], &metadata["labels"]["name"]].map(text)).or_default().push(secret);
        }
        let latest = |mut secrets: Vec<&Value>| {
            secrets.sort_by_key(|secret| text(&secret["metadata"]["labels"]["version"]).parse::<u32>().ok());
            secrets.into_iter().rev().find_map(|secret| self.read(secret))
        };
        Ok(by_release.into_values().filter_map(latest).collect())
    }

    /// Every revision whose Secret's labels match `selector`.
    pub fn revisions_labelled(&self, namespace: Option<&str>, selector: &str) -> Result<Vec<Revision>> {
        let list = self.release_secrets(namespace.unwrap_or_default(), selector)?;
        Ok(items(&list["items"]).iter().filter_map(|secret| self.read(secret)).collect())
    }

    fn release_secrets(&self, namespace: &str, selector: &str) -> Result<Value> {
        let selector = format!("owner=helm,{selector}");
        let query = format!("&labelSelector={}", escaped(selector.trim_end_matches(',')));
        self.list(&secrets(namespace), &query).context("query: failed to query with labels")
    }

    /// As in Helm, one broken record does not hide the others.
    fn read(&self, secret: &Value) -> Option<Revision> {
        let metadata = &secret["metadata"];
        let broken = |error| self.warn(format!("passing over the Secret {}: {error}", text(&metadata["name"])));
        let mut release = decode(text(&secret["data"]["release"])).map_err(broken).ok()?;
        if release.namespace.is_empty() {
            release.namespace = text(&metadata["namespace"]).into();
        }
        let labels = metadata["labels"].as_object().into_iter().flatten();
        let labels = labels.filter(|(key, _)| !SYSTEM_LABELS.contains(&key.as_str()));
        let labels = labels.map(|(key, value)| (key.clone(), text(value).to_owned())).collect();
        Some(Revision { release, labels, uid: text(&metadata["uid"]).into() })
    }

    /// Stores a new revision. This is the lock: of two operations, only one can create the Secret.
    pub(crate) fn claim(&self, revision: &Revision, is_dry: bool) -> Result<()> {
        // An interrupt in the middle would leave it unknown whether there is a revision to mark as failed.
        let cluster = self.uninterruptible();
        let Release { name, namespace, version, .. } = &revision.release;
        let secret = self.secret(revision, "createdAt")?;
        let path = format!("{}?fieldManager=Helm{}", secrets(namespace), if is_dry { "&dryRun=All" } else { "" });
        match cluster.send(&Call { is_repeatable: true, ..Call::with(Method::POST, &path, &secret) }) {
            Err(error) if error.has_reason("AlreadyExists") => {
                // It is this very record if the answer to an earlier attempt was lost.
                if cluster.get(&path_of(revision))?.is_some_and(|stored| stored["data"] == secret["data"]) {
                    return Ok(());
                }
                Err(Error::new(ErrorKind::Busy, "release: already exists").advising(format!(
                    "Another operation on {name} got to revision {version} first, so this one changed nothing. \
                     Run it again once the other has ended."
                )))
            }
            answer => answer.map(drop).context("create: failed to create"),
        }
    }

    /// Rewrites a stored revision, even after an interrupt.
    pub(crate) fn save(&self, revision: &Revision) -> Result<()> {
        let path = format!("{}?fieldManager=Helm", path_of(revision));
        let call = Call::with(Method::PUT, &path, &self.secret(revision, "modifiedAt")?);
        self.uninterruptible().send(&call).map(drop).context("update: failed to update")
    }

    pub(crate) fn forget(&self, revision: &Revision) -> Result<()> {
        absent_if_not_found(self.send_for_bytes(&Call::with(Method::DELETE, &path_of(revision), &json!({})))).map(drop)
    }

    fn secret(&self, revision: &Revision, time_label: &str) -> Result<Value> {
        let release = &revision.release;
        let mut labels = revision.labels.clone();
        let system = [
            ("name", release.name.clone()),
            ("owner", "helm".into()),
            ("status", release.info.status.to_string()),
            ("version", release.version.to_string()),
            (time_label, jiff::Timestamp::now().as_second().to_string()),
        ];
        labels.extend(system.map(|(key, value)| (key.to_owned(), value)));
        let data = encode(&release.clone().as_written_by(self.helm)).map_err(Error::other)?;
        Ok(json!({
            "apiVersion": "v1", "kind": "Secret", "type": SECRET_TYPE,
            "metadata": {"name": release.secret_name(), "labels": labels}, "data": {"release": data},
        }))
    }
}

pub(crate) fn not_found() -> Error {
    Error::new(ErrorKind::NoRelease, "release: not found")
}
