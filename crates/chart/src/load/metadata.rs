//! `Chart.yaml`, and the `requirements.yaml` of older charts.

use std::collections::BTreeMap;

use chartroom_template::semver::Version;
use chartroom_value::{HelmVersion, Value, go};
use rustc_hash::FxHashSet;

use super::fields::{Fill, Filled, each_field, fill_from};
use crate::files::quote;
use crate::{Error, ErrorKind, File, Result};

/// A chart's description of itself. Templates can tell an absent list from an empty one, so both are kept.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "the fields are those of Chart.yaml")]
pub struct Metadata {
    pub name: String,
    pub home: String,
    pub sources: Option<Vec<String>>,
    pub version: String,
    pub description: String,
    pub keywords: Option<Vec<String>>,
    pub maintainers: Option<Vec<Maintainer>>,
    pub icon: String,
    pub api_version: String,
    pub condition: String,
    pub tags: String,
    pub app_version: String,
    pub deprecated: bool,
    pub annotations: Option<BTreeMap<String, String>>,
    pub kube_version: String,
    pub dependencies: Option<Vec<Dependency>>,
    pub chart_type: String,
}

/// An entry of `maintainers`.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "the fields are those of Chart.yaml")]
pub struct Maintainer {
    pub name: String,
    pub email: String,
    pub url: String,
    is_null: bool,
}

/// An entry of `dependencies`.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "the fields are those of Chart.yaml")]
pub struct Dependency {
    pub name: String,
    pub version: String,
    pub repository: String,
    pub condition: String,
    pub tags: Option<Vec<String>>,
    pub enabled: bool,
    pub import_values: Option<Vec<Value>>,
    pub alias: String,
    is_null: bool,
}

impl Fill for Metadata {
    fn fill(&mut self, value: &Value) -> Filled {
        each_field(value, "chart.Metadata", |key, value| match key {
            "name" => self.name.fill(value),
            "home" => self.home.fill(value),
            "sources" => self.sources.fill(value),
            "version" => self.version.fill(value),
            "description" => self.description.fill(value),
            "keywords" => self.keywords.fill(value),
            "maintainers" => self.maintainers.fill(value),
            "icon" => self.icon.fill(value),
            "apiversion" => self.api_version.fill(value),
            "condition" => self.condition.fill(value),
            "tags" => self.tags.fill(value),
            "appversion" => self.app_version.fill(value),
            "deprecated" => self.deprecated.fill(value),
            "annotations" => self.annotations.fill(value),
            "kubeversion" => self.kube_version.fill(value),
            "dependencies" => self.dependencies.fill(value),
            "type" => self.chart_type.fill(value),
            _ => Ok(()),
        })
    }
}

impl Fill for Maintainer {
    fn fill(&mut self, value: &Value) -> Filled {
        self.is_null = value.is_nil();
        each_field(value, "chart.Maintainer", |key, value| match key {
            "name" => self.name.fill(value),
            "email" => self.email.fill(value),
            "url" => self.url.fill(value),
            _ => Ok(()),
        })
    }
}

impl Fill for Dependency {
    fn fill(&mut self, value: &Value) -> Filled {
        self.is_null = value.is_nil();
        each_field(value, "chart.Dependency", |key, value| match key {
            "name" => self.name.fill(value),
            "version" => self.version.fill(value),
            "repository" => self.repository.fill(value),
            "condition" => self.condition.fill(value),
            "tags" => self.tags.fill(value),
            "enabled" => self.enabled.fill(value),
            "import-values" => self.import_values.fill(value),
            "alias" => self.alias.fill(value),
            _ => Ok(()),
        })
    }
}

impl Metadata {
    /// The checked metadata of the chart whose `files` lie in `folder`.
    pub(super) fn load(files: &[&File], folder: &str, helm: HelmVersion) -> Result<Self> {
        let path = format!("{folder}Chart.yaml");
        let named = |name| files.iter().filter(move |file| &file.path[folder.len()..] == name);
        if named("Chart.yaml").next().is_none() {
            return Err(Error::new(ErrorKind::Chart, "Chart.yaml file is missing").in_file(&path));
        }
        let mut metadata = Self { api_version: "v1".into(), ..Self::default() };
        for file in named("Chart.yaml").chain(named("requirements.yaml")) {
            fill_from(&mut metadata, "Metadata", file)?;
        }
        if metadata.api_version.is_empty() {
            metadata.api_version = "v1".into();
        }
        metadata.sanitize();
        match metadata.fault(helm) {
            Some(cause) => Err(Error::new(ErrorKind::Chart, cause).after("validation: ").in_file(&path)),
            None => Ok(metadata),
        }
    }

    /// Whether this chart only defines helpers for others.
    pub fn is_library(&self) -> bool {
        self.chart_type == "library"
    }

    /// Whether its templates whose names end in `.j2` are Jinja.
    pub fn uses_jinja(&self) -> bool {
        self.annotations.as_ref().and_then(|all| all.get("chartroom/jinja")).is_some_and(|value| value == "true")
    }

    fn sanitize(&mut self) {
        let Self { name, description, home, icon, condition, tags, app_version, kube_version, .. } = self;
        let mut texts = vec![name, description, home, icon, condition, tags, app_version, kube_version];
        texts.extend(self.sources.iter_mut().chain(&mut self.keywords).flatten());
        for Maintainer { name, email, url, .. } in self.maintainers.iter_mut().flatten() {
            texts.extend([name, email, url]);
        }
        for Dependency { name, version, repository, condition, tags, .. } in self.dependencies.iter_mut().flatten() {
            texts.extend([name, version, repository, condition].into_iter().chain(tags.iter_mut().flatten()));
        }
        for text in texts {
            *text =
                text.chars().map(|c| if c.is_whitespace() { ' ' } else { c }).filter(|&c| go::is_print(c)).collect();
        }
    }

    fn fault(&self, helm: HelmVersion) -> Option<String> {
        Some(match &*self.name {
            "" => "chart.metadata.name is required".into(),
            name @ ("." | "..") if helm.refuses_dots_as_chart_name() => {
                format!("chart.metadata.name {} is not allowed", quote(name))
            }
            name if name.contains('/') && name != "/" => format!("chart.metadata.name {} is invalid", quote(name)),
            _ if self.version.is_empty() => "chart.metadata.version is required".into(),
            _ if Version::parse_as(helm, &self.version).is_err() => {
                format!("chart.metadata.version {} is invalid", quote(&self.version))
            }
            _ if !matches!(&*self.chart_type, "" | "application" | "library") => {
                "chart.metadata.type must be application or library".into()
            }
            _ if self.maintainers.iter().flatten().any(|maintainer| maintainer.is_null) => {
                "maintainers must not contain empty or null nodes".into()
            }
            _ => return self.dependency_fault(),
        })
    }

    fn dependency_fault(&self) -> Option<String> {
        let mut seen = FxHashSet::default();
        self.dependencies.iter().flatten().find_map(|dependency| {
            if dependency.is_null {
                Some("dependencies must not contain empty or null nodes".into())
            } else if !dependency.alias.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-') {
                Some(format!("dependency {} has disallowed characters in the alias", quote(&dependency.name)))
            } else if !seen.insert(dependency.key()) {
                Some(format!("more than one dependency with name or alias {}", quote(dependency.key())))
            } else {
                None
            }
        })
    }
}

impl Dependency {
    /// The key of its values in the parent's: the alias, or else the name.
    pub fn key(&self) -> &str {
        if self.alias.is_empty() { &self.name } else { &self.alias }
    }
}
