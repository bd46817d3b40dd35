//! The record's types. Their fields are in Helm's order, which `-o json` shows.

use std::fmt;

use chartroom_value::HelmVersion;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// A JSON object.
pub type Json = serde_json::Map<String, Value>;

/// One revision of a release.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Release {
    /// The release's name.
    pub name: String,
    /// How the revision fared.
    pub info: Info,
    /// The top chart.
    pub chart: StoredChart,
    /// The values that the user supplied.
    #[serde(skip_serializing_if = "Json::is_empty", deserialize_with = "or_default")]
    pub config: Json,
    /// The rendered documents, without hooks and `crds/`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub manifest: String,
    /// The rendered hooks.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "or_default")]
    pub hooks: Vec<Hook>,
    /// The revision, from 1.
    pub version: u32,
    /// The release's namespace.
    pub namespace: String,
    /// Only Helm 4 writes it. Without it the revision was applied client-side.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub apply_method: Option<ApplyMethod>,
    /// Fields of a later Helm.
    #[serde(flatten)]
    pub unknown: Json,
}

/// How a revision's objects were written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ApplyMethod {
    /// By patches that Helm computed.
    #[serde(rename = "csa")]
    ClientSide,
    /// By server-side apply.
    #[serde(rename = "ssa")]
    ServerSide,
}

/// How a revision fared. Times are in RFC 3339; Helm 3 writes an unset one as an empty string.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Info {
    /// When the release was installed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_deployed: Option<String>,
    /// When this revision was made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_deployed: Option<String>,
    /// When the release was uninstalled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deleted: Option<String>,
    /// Such as `Upgrade complete`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Its state.
    pub status: Status,
    /// The rendered `NOTES.txt`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub notes: String,
    /// Fields of a later Helm.
    #[serde(flatten)]
    pub unknown: Json,
}

/// The state of a revision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "the variants are Helm's names")]
pub enum Status {
    Deployed,
    Uninstalled,
    Superseded,
    Failed,
    Uninstalling,
    PendingInstall,
    PendingUpgrade,
    PendingRollback,
    #[default]
    #[serde(other)]
    Unknown,
}

impl Status {
    /// Whether an operation is under way, or was cut short.
    pub fn is_pending(self) -> bool {
        matches!(self, Self::PendingInstall | Self::PendingUpgrade | Self::PendingRollback)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The top chart as a record holds it. Its subcharts' files are not stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredChart {
    /// `Chart.yaml`, without disabled dependencies.
    #[serde(deserialize_with = "or_default")]
    pub metadata: Json,
    /// `Chart.lock`, or null.
    pub lock: Value,
    /// Everything under `templates/`.
    #[serde(deserialize_with = "or_default")]
    pub templates: Vec<StoredFile>,
    /// The defaults, with those of declared subcharts.
    #[serde(deserialize_with = "or_default")]
    pub values: Json,
    /// `values.schema.json`, in base64.
    pub schema: Option<String>,
    /// The other files, `crds/` among them.
    #[serde(deserialize_with = "or_default")]
    pub files: Vec<StoredFile>,
    /// Helm 4's modification times, and fields of a later Helm.
    #[serde(flatten)]
    pub unknown: Json,
}

impl StoredChart {
    /// A text field of `Chart.yaml`, such as `name` or `appVersion`. Empty if it is not set.
    pub fn field(&self, name: &str) -> &str {
        self.metadata.get(name).and_then(Value::as_str).unwrap_or_default()
    }
}

/// A file of a stored chart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredFile {
    /// The path from the chart's folder.
    pub name: String,
    /// The contents, in base64.
    #[serde(deserialize_with = "or_default")]
    pub data: String,
    /// Helm 4's modification time, and fields of a later Helm.
    #[serde(flatten)]
    pub unknown: Json,
}

/// A rendered hook.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hook {
    /// The object's name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The object's kind.
    pub kind: String,
    /// The name of its template.
    pub path: String,
    /// Its document.
    pub manifest: String,
    /// When it runs, such as `pre-install`.
    #[serde(deserialize_with = "or_default")]
    pub events: Vec<String>,
    /// How it last went.
    pub last_run: HookRun,
    /// Lighter hooks run first.
    #[serde(skip_serializing_if = "is_zero")]
    pub weight: i64,
    /// When it is deleted, such as `hook-succeeded`.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "or_default")]
    pub delete_policies: Vec<String>,
    /// When its logs are shown.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "or_default")]
    pub output_log_policies: Vec<String>,
    /// Fields of a later Helm.
    #[serde(flatten)]
    pub unknown: Json,
}

/// How a hook last went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HookRun {
    /// When it was created.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_at: Option<String>,
    /// When it ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completed_at: Option<String>,
    /// `Running`, `Succeeded`, `Failed` or `Unknown`; empty if it never ran.
    pub phase: String,
    /// Fields of a later Helm.
    #[serde(flatten)]
    pub unknown: Json,
}

impl Release {
    /// Whether the revision was applied server-side.
    pub fn is_server_side(&self) -> bool {
        self.apply_method == Some(ApplyMethod::ServerSide)
    }

    /// The name of the Secret that holds this revision.
    pub fn secret_name(&self) -> String {
        format!("sh.helm.release.v1.{}.v{}", self.name, self.version)
    }

    /// The record in the form that `helm` gives it.
    pub fn as_written_by(mut self, helm: HelmVersion) -> Self {
        let Info { first_deployed, last_deployed, deleted, .. } = &mut self.info;
        let runs = self.hooks.iter_mut().map(|hook| &mut hook.last_run);
        let hook_times = runs.flat_map(|run| [&mut run.started_at, &mut run.completed_at]);
        for time in hook_times.chain([first_deployed, last_deployed, deleted]) {
            if time.as_ref().is_none_or(String::is_empty) {
                *time = helm.writes_unset_times().then(String::new);
            }
        }
        self.apply_method = self.apply_method.filter(|_| helm.applies_server_side());
        self
    }
}

/// Go writes an unset list or map as null.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(input: D) -> Result<T, D::Error> {
    Option::deserialize(input).map(Option::unwrap_or_default)
}

fn is_zero(number: &i64) -> bool {
    *number == 0
}
