//! What goes into a render, and what comes out.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

/// Everything but the chart.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inputs {
    /// As with `-f`: later files win.
    pub values: Vec<ValuesFile>,
    /// The argument of one `--set`, or several `--set*` flags as typed in a shell.
    pub set: String,
    /// The release and the cluster.
    pub settings: Settings,
}

/// One of the user's values files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ValuesFile {
    /// Unique among the user's files.
    pub name: String,
    /// YAML.
    pub text: Rc<String>,
}

/// The release and the cluster, as typed. An empty field means Helm's default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// `.Release.Name`.
    pub release_name: String,
    /// `.Release.Namespace`.
    pub namespace: String,
    /// As for `--kube-version`.
    pub kube_version: String,
    /// As for `--api-versions`, separated by commas or spaces.
    pub api_versions: String,
    /// `3` or `4`.
    pub helm_version: String,
    /// How much a render may do.
    pub limits: Box<TypedLimits>,
}

/// Whole numbers, as typed. An empty field means the default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TypedLimits {
    /// As for `--max-steps`.
    pub steps: String,
    /// As for `--max-bytes`.
    pub bytes: String,
    /// As for `--max-calls`.
    pub calls: String,
    /// How long the page waits for a worker.
    pub seconds: String,
}

impl TypedLimits {
    /// The number in a field, which may be grouped as in `1,000`. The error is the field's text.
    pub fn read(field: &str) -> Result<Option<u64>, &str> {
        let digits: String = field.chars().filter(|it| !matches!(it, ',' | '_' | ' ')).collect();
        match digits.parse() {
            _ if digits.is_empty() => Ok(None),
            Ok(number @ 1..) => Ok(Some(number)),
            _ => Err(field),
        }
    }
}

/// A successful render.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rendered {
    /// What was rendered.
    pub chart: ChartName,
    /// What `helm template --include-crds` prints.
    pub manifest: Rc<String>,
    /// The documents of `manifest`, in order.
    pub objects: Vec<Object>,
    /// YAML.
    pub user_values: Rc<String>,
    /// YAML.
    pub computed_values: Rc<String>,
    /// `NOTES.txt`, rendered.
    pub notes: Rc<String>,
    /// What Helm warns of on standard error.
    pub warnings: Vec<String>,
}

/// A chart's name and version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChartName {
    /// From `Chart.yaml`.
    pub name: String,
    /// From `Chart.yaml`.
    pub version: String,
}

/// One document of a manifest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Object {
    /// Empty if the document has none.
    pub kind: String,
    /// Empty if the document has none.
    pub name: String,
    /// The chart's file that it came from.
    pub file: String,
    /// Whether it is a hook.
    pub hook: bool,
    /// Whether it is long and seldom read, as CRDs are.
    pub folded: bool,
    /// Its first line in the manifest, counted from 1.
    pub first_line: u32,
    /// Its last line.
    pub last_line: u32,
}
