//! The parts of a stored review, and how they become specs. A change to one of these needs a new format version.

use std::sync::Arc;

use chartroom_model::{
    self as model, Content, Files, FindingKind, Helm, HistoryStep, InstalledSpec, NamedFile, ObjectRef, ReleaseName,
    RenderOptions, SetKind, Strategy, UpgradeFlags, ValuesSpec,
};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::chart::Chart;

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Values {
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<ValuesFile>,
    #[serde(skip_serializing_if = "is_default")]
    pub settings: Vec<Setting>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ValuesFile {
    pub name: String,
    pub text: Arc<String>,
}

/// A flag and its argument, such as `{"set-string": "tag=1.10"}`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Setting {
    #[serde(rename = "set")]
    Typed(String),
    #[serde(rename = "set-string")]
    String(String),
    #[serde(rename = "set-json")]
    Json(String),
    #[serde(rename = "set-literal")]
    Literal(String),
    #[serde(rename = "set-file")]
    File(String),
}

/// The limits are not stored. They protect the reader's tab, so only the reader can raise them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Options {
    #[serde(skip_serializing_if = "is_default")]
    pub helm_3: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub release_name: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub namespace: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub kube_version: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub api_versions: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub crds: String,
    #[serde(skip_serializing_if = "is_default")]
    pub skip_schema_validation: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Flags {
    pub strategy: Strategy,
    pub server_side: Option<bool>,
    pub force_conflicts: bool,
    pub force_replace: bool,
    pub take_ownership: bool,
    pub no_hooks: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Installed {
    pub chart: Option<usize>,
    pub values: Values,
    pub release: Arc<String>,
    pub manifest: Arc<String>,
    pub steps: Vec<Step>,
    pub live: Arc<String>,
    pub live_after: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub dry_run: Vec<DryRunAnswer>,
    #[serde(skip_serializing_if = "is_default")]
    pub deployer: Option<model::DeployerSpec>,
    pub charts: Vec<Chart>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Step {
    Upgrade { chart: usize, values: Values, flags: Flags },
    RollBack(u32),
}

fn text_of(file: &NamedFile) -> Result<Arc<String>, Error> {
    match &file.content {
        Content::Text(text) => Ok(text.clone()),
        Content::Binary(_) => Err(Error::NotText(file.name.clone())),
    }
}

impl Values {
    pub fn new(spec: &ValuesSpec) -> Result<Self, Error> {
        let file = |file: &NamedFile| Ok(ValuesFile { name: file.name.clone(), text: text_of(file)? });
        Ok(Self {
            files: spec.files.iter().map(file).collect::<Result<_, _>>()?,
            settings: spec.settings.iter().map(Setting::from).collect(),
        })
    }

    pub fn spec(self) -> ValuesSpec {
        ValuesSpec {
            files: self.files.into_iter().map(|file| NamedFile::text(file.name, file.text)).collect(),
            settings: self.settings.into_iter().map(Setting::spec).collect(),
            set_files: Vec::new(),
        }
    }
}

impl From<&model::Setting> for Setting {
    fn from(setting: &model::Setting) -> Self {
        let text = setting.text.clone();
        match setting.kind {
            SetKind::Typed => Self::Typed(text),
            SetKind::String => Self::String(text),
            SetKind::Json => Self::Json(text),
            SetKind::Literal => Self::Literal(text),
            SetKind::File => Self::File(text),
        }
    }
}

impl Setting {
    fn spec(self) -> model::Setting {
        let (kind, text) = match self {
            Self::Typed(text) => (SetKind::Typed, text),
            Self::String(text) => (SetKind::String, text),
            Self::Json(text) => (SetKind::Json, text),
            Self::Literal(text) => (SetKind::Literal, text),
            Self::File(text) => (SetKind::File, text),
        };
        model::Setting { kind, text }
    }
}

impl Options {
    pub fn new(spec: &RenderOptions) -> Self {
        let release = spec.release.or(&spec.fallback);
        Self {
            helm_3: spec.helm == Helm::V3,
            release_name: release.name,
            namespace: release.namespace,
            kube_version: spec.kube_version.clone(),
            api_versions: spec.api_versions.clone(),
            crds: spec.crds_text(),
            skip_schema_validation: spec.skip_schema_validation,
        }
    }

    pub fn spec(self) -> RenderOptions {
        RenderOptions {
            helm: if self.helm_3 { Helm::V3 } else { Helm::V4 },
            release: ReleaseName { name: self.release_name, namespace: self.namespace },
            kube_version: self.kube_version,
            api_versions: self.api_versions,
            crds: RenderOptions::crds_of(self.crds),
            skip_schema_validation: self.skip_schema_validation,
            ..RenderOptions::default()
        }
    }
}

impl Flags {
    pub fn new(spec: UpgradeFlags) -> Self {
        let UpgradeFlags { strategy, server_side, force_conflicts, force_replace, take_ownership, no_hooks } = spec;
        Self { strategy, server_side, force_conflicts, force_replace, take_ownership, no_hooks }
    }

    pub fn spec(self) -> UpgradeFlags {
        let Self { strategy, server_side, force_conflicts, force_replace, take_ownership, no_hooks } = self;
        UpgradeFlags { strategy, server_side, force_conflicts, force_replace, take_ownership, no_hooks }
    }
}

impl Installed {
    /// `charts` are those of `spec`, in the form in which they travel.
    pub fn new(spec: &InstalledSpec, charts: Vec<Chart>) -> Result<Self, Error> {
        let step = |step: &HistoryStep| match step {
            HistoryStep::Upgrade { chart, values, flags } => {
                Ok(Step::Upgrade { chart: *chart, values: Values::new(values)?, flags: Flags::new(*flags) })
            }
            HistoryStep::RollBack(revision) => Ok(Step::RollBack(*revision)),
        };
        let text = |file: &Option<NamedFile>| file.as_ref().map_or(Ok(Arc::default()), text_of);
        let live = spec.live.iter().map(|file| text_of(file).map(Arc::unwrap_or_clone));
        let deployer = (!spec.deployer.is_empty()).then(|| serde_json::from_str(&spec.deployer)).transpose();
        Ok(Self {
            deployer: deployer.map_err(|error| Error::Damaged(error.to_string()))?,
            chart: spec.chart,
            values: Values::new(&spec.values)?,
            release: text(&spec.release)?,
            manifest: text(&spec.manifest)?,
            steps: spec.steps.iter().map(step).collect::<Result<_, _>>()?,
            live: live.collect::<Result<Vec<_>, _>>()?.join("\n---\n").into(),
            live_after: spec.live_after,
            dry_run: spec.dry_run.iter().map(DryRunAnswer::new).collect(),
            charts,
        })
    }

    /// `charts` are its own, unpacked.
    pub fn spec(self, charts: Vec<Arc<Files>>) -> InstalledSpec {
        let step = |step| match step {
            Step::Upgrade { chart, values, flags } => {
                HistoryStep::Upgrade { chart, values: values.spec(), flags: flags.spec() }
            }
            Step::RollBack(revision) => HistoryStep::RollBack(revision),
        };
        let file = |name: &str, text: Arc<String>| (!text.trim().is_empty()).then(|| NamedFile::text(name, text));
        InstalledSpec {
            charts,
            chart: self.chart,
            values: self.values.spec(),
            release: file("release Secret", self.release),
            manifest: file("stored manifest", self.manifest),
            steps: self.steps.into_iter().map(step).collect(),
            live: file("live objects", self.live).into_iter().collect(),
            live_after: self.live_after,
            dry_run: self.dry_run.into_iter().map(DryRunAnswer::spec).collect(),
            deployer: self.deployer.map(|spec| serde_json::json!(spec).to_string()).unwrap_or_default().into(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct DryRunAnswer {
    #[serde(skip_serializing_if = "is_default")]
    group: String,
    kind: String,
    #[serde(skip_serializing_if = "is_default")]
    namespace: Option<String>,
    name: String,
    fingerprint: String,
    #[serde(skip_serializing_if = "is_default")]
    untried: bool,
    #[serde(skip_serializing_if = "is_default")]
    refusal: Option<FindingKind>,
    #[serde(skip_serializing_if = "is_default")]
    message: String,
    #[serde(skip_serializing_if = "is_default")]
    path: Option<String>,
}

impl DryRunAnswer {
    pub fn new(answer: &model::DryRunAnswer) -> Self {
        let model::DryRunAnswer { object, fingerprint, is_tried, refusal, message, path } = answer.clone();
        let ObjectRef { group, kind, namespace, name } = object;
        Self { group, kind, namespace, name, fingerprint, untried: !is_tried, refusal, message, path }
    }

    pub fn spec(self) -> model::DryRunAnswer {
        let Self { group, kind, namespace, name, fingerprint, untried, refusal, message, path } = self;
        let object = ObjectRef { group, kind, namespace, name };
        model::DryRunAnswer { object, fingerprint, is_tried: !untried, refusal, message, path }
    }
}
