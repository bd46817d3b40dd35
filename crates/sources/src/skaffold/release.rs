//! One entry of `releases`.

use std::path::Path;

use chartroom_model::{Finding, NamedFile, SetKind, Setting};
use chartroom_value::{go, yaml};

use super::field::Field;
use super::files::FileTree;
use super::invocation::Invocation;
use super::node::Kind;
use super::template::Templates;
use crate::place::{Place, Result};

const KEYS: &str = "name chartPath remote remoteChart repo version namespace createNamespace wait upgradeOnChange \
    valuesFiles valuesFilePath overrides setValues setValueTemplates setFiles artifactOverrides values imageStrategy \
    skipBuildDependencies skipTests dependsOn";
const UNSUPPORTED: &str = "packaged recreatePods useHelmSecrets";

/// A release, with its templates filled in. Empty text stands for a key that is missing.
pub struct Release {
    /// The file, line and key that describe it.
    pub place: Place,
    /// Its name.
    pub name: String,
    /// Its namespace.
    pub namespace: String,
    /// The Kubernetes context that the file names.
    pub kube_context: String,
    /// As Helm's command line would name it.
    pub chart: String,
    /// For `--repo`.
    pub repo: String,
    /// For `--version`.
    pub version: String,
    /// For `-f`.
    pub values_files: Vec<String>,
    /// One more values file, which comes last.
    pub overrides: Option<NamedFile>,
    /// The `--set*` flags, in Skaffold's order.
    pub settings: Vec<Setting>,
    /// For `--create-namespace`.
    pub create_namespace: bool,
    /// For `--wait`.
    pub wait: bool,
    /// Whether to fetch a local chart's dependencies first.
    pub builds_dependencies: bool,
    /// Whether to upgrade always or never, if the file says.
    pub upgrade_on_change: Option<bool>,
    /// More flags for Helm.
    pub flags: HelmFlags,
}

/// The `flags` beside a list of releases, with the global ones first in each.
#[derive(Clone)]
pub struct HelmFlags {
    /// The file, line and key.
    pub place: Place,
    /// For `helm install`.
    pub install: Vec<String>,
    /// For `helm upgrade`.
    pub upgrade: Vec<String>,
}

impl HelmFlags {
    pub(crate) fn read(field: &Field) -> Result<Self> {
        // `template` is for `skaffold render` alone.
        field.check_keys("global install upgrade template depBuild", "")?;
        let mut for_dependencies = field.get("depBuild").items()?.into_iter();
        if let Some(flag) = for_dependencies.find(|flag| !flag.text().is_ok_and(|it| it == "--skip-refresh")) {
            return Err(flag.fault("chartroom sync does not support this flag"));
        }
        let with = |key| Result::Ok([field.get("global").texts()?, field.get(key).texts()?].concat());
        Ok(Self { place: field.place(), install: with("install")?, upgrade: with("upgrade")? })
    }
}

/// What the releases of one document share.
pub(crate) struct Reader<'a> {
    pub templates: Templates<'a>,
    pub invocation: &'a Invocation,
    pub files: &'a dyn FileTree,
    /// The folder of the document's file.
    pub folder: &'a Path,
    /// Whether another file requires this one.
    pub is_required: bool,
    pub kube_context: &'a str,
    pub flags: HelmFlags,
    pub warnings: &'a mut Vec<Finding>,
}

impl Reader<'_> {
    pub fn release(&mut self, field: &Field) -> Result<Release> {
        field.check_keys(KEYS, UNSUPPORTED)?;
        field.get("name").required_text()?;
        let expanded = |key| self.templates.field(&field.get(key));
        let chart_path = expanded("chartPath")?;
        let remote_chart = expanded("remoteChart")?;
        let repo = expanded("repo")?;
        let is_marked_remote = field.get("remote").is_on()?;
        let (chart, is_remote) = match (chart_path.is_empty(), remote_chart.is_empty()) {
            (false, true) if is_marked_remote || !repo.is_empty() || chart_path.contains("://") => (chart_path, true),
            (false, true) => (self.path(&chart_path), false),
            (true, false) => (remote_chart, true),
            _ => return Err(field.fault("expected either chartPath or remoteChart")),
        };
        let mut files = field.get("valuesFiles").items()?;
        files.extend(Some(field.get("valuesFilePath")).filter(Field::is_set));
        let name = expanded("name")?;
        let file = |text: Vec<u8>| NamedFile { name: format!("the overrides of {name}"), content: text.into() };
        let overrides = overrides(&field.get("overrides"))?.map(file);
        Ok(Release {
            place: field.place(),
            name,
            namespace: self.invocation.namespace().map_or_else(|| expanded("namespace"), |name| Ok(name.into()))?,
            kube_context: self.kube_context.into(),
            chart,
            repo,
            version: expanded("version")?,
            values_files: files.iter().map(|file| self.file(file)).collect::<Result<_>>()?,
            overrides,
            settings: self.settings(field)?,
            create_namespace: field.get("createNamespace").is_on()?,
            wait: field.get("wait").is_on()?,
            builds_dependencies: !is_remote && !field.get("skipBuildDependencies").is_on()?,
            upgrade_on_change: field.get("upgradeOnChange").switch()?,
            flags: self.flags.clone(),
        })
    }

    /// Skaffold starts from the working folder in the file that it was given, and from their own in the others.
    /// A path that leads nowhere from the working folder can only be meant from the file's.
    fn path(&self, path: &str) -> String {
        let beside = self.folder.join(path);
        let exists = |path: &Path| self.files.find(path).is_ok();
        let found = match (path.strip_prefix("~/"), &self.invocation.home) {
            (Some(rest), Some(home)) => home.join(rest),
            _ if self.is_required || !exists(path.as_ref()) && exists(&beside) => beside,
            _ => path.into(),
        };
        found.display().to_string()
    }

    fn file(&self, field: &Field) -> Result<String> {
        let name = self.templates.expand(field.required_text()?, field)?;
        match name.split_once("://") {
            Some(("http" | "https", _)) => Ok(name),
            Some((scheme, _)) => Err(field.fault(format!("chartroom sync does not support {scheme}://"))),
            None => {
                let path = self.path(&name);
                self.files.find(path.as_ref()).map_err(|error| field.fault(format!("open {path}: {error}")))?;
                Ok(path)
            }
        }
    }

    fn settings(&mut self, release: &Field) -> Result<Vec<Setting>> {
        let mut settings = Vec::new();
        let mut add = |kind, key: &str, value: &str| settings.push(Setting { kind, text: format!("{key}={value}") });
        for (key, field) in release.get("setValues").entries()? {
            add(SetKind::Typed, key, &self.printed(&field)?);
        }
        for (key, field) in release.get("setFiles").entries()? {
            add(SetKind::File, key, &self.file(&field)?.replace('\\', r"\\").replace(',', r"\,"));
        }
        for (key, field) in release.get("setValueTemplates").entries()? {
            let template = self.printed(&field)?;
            let value = self.templates.expand(&template, &field)?;
            // What is left of `TAG@DIGEST` when there is no digest.
            add(SetKind::Typed, &self.templates.expand(key, &field)?, value.strip_suffix('@').unwrap_or(&value));
        }
        // The oldest schemas call these `values`.
        for (key, field) in [release.get("artifactOverrides").entries()?, release.get("values").entries()?].concat() {
            for (suffix, value) in self.image_parts(&field, &release.get("imageStrategy"))? {
                add(SetKind::String, &format!("{key}{suffix}"), &value);
            }
        }
        Ok(settings)
    }

    /// A value as Skaffold prints it for `--set`, after reading it as YAML.
    fn printed(&mut self, field: &Field) -> Result<String> {
        let Some(Kind::Scalar { written, value }) = field.node.map(|node| &node.kind) else {
            return Err(field.fault("has no value, for which Skaffold passes <nil>; write \"\" or \"null\""));
        };
        let printed = go::display(value).to_string();
        if !printed.eq_ignore_ascii_case(written) {
            self.warnings.push(field.warning("Skaffold reads this as a number and rewrites it; quote it to keep it"));
        }
        Ok(printed)
    }

    /// The values that stand for a built image, by what follows their key.
    fn image_parts(&self, field: &Field, strategy: &Field) -> Result<Vec<(&'static str, String)>> {
        let name = field.required_text()?;
        let helm = strategy.get("helm");
        strategy.check_keys("fqn helm", "")?;
        helm.check_keys("explicitRegistry", "")?;
        let unbuilt = || field.fault(format!("no build of {name}; pass --build-artifacts with a file that lists it"));
        let image = self.invocation.images.named(name).ok_or_else(unbuilt)?;
        let tag = if image.digest.is_empty() { image.tag.into() } else { format!("{}@{}", image.tag, image.digest) };
        Ok(match (helm.node, helm.get("explicitRegistry").is_on()?) {
            (None, _) => vec![("", image.whole.into())],
            (_, false) => vec![(".repository", image.repository.into()), (".tag", tag)],
            _ if image.domain.is_empty() => return Err(field.fault(format!("{} names no registry", image.whole))),
            _ => vec![(".registry", image.domain.into()), (".repository", image.path.into()), (".tag", tag)],
        })
    }
}

fn overrides(field: &Field) -> Result<Option<Vec<u8>>> {
    let is_empty = field.entries()?.is_empty();
    let node = field.node.filter(|_| !is_empty);
    node.map(|node| yaml::to_yaml(&node.value()).map_err(|cause| field.fault(cause))).transpose()
}
