//! A chart once its dependencies have been applied.

use std::rc::Rc;

use chartroom_value::{HelmVersion, Map};

use crate::load::Package;
use crate::{Dependency, Metadata};

/// An enabled chart under the name that it goes by, with its enabled subcharts.
#[derive(Clone)]
pub struct Resolved {
    /// Its alias, or else its name.
    pub name: String,
    /// What its templates' names start with, such as `shop/charts/cache`.
    pub full_path: String,
    /// Its enabled dependencies, named by their aliases.
    pub dependencies: Option<Vec<Dependency>>,
    /// Its enabled subcharts.
    pub subcharts: Vec<Resolved>,
    pub(crate) defaults: Map,
    pub(crate) helm: HelmVersion,
    pub(crate) package: Rc<Package>,
}

impl Resolved {
    /// Its `Chart.yaml` as written.
    pub fn metadata(&self) -> &Metadata {
        &self.package.metadata
    }

    /// What the paths of its files start with, among [`crate::Chart::files`].
    pub fn folder(&self) -> &str {
        &self.package.folder
    }

    /// A copy of its defaults as a release stores them: with those of declared subcharts, and with imports.
    pub fn defaults(&self) -> Map {
        self.defaults.deep_copy()
    }

    /// The path among [`crate::Chart::files`] of the template with this name.
    pub fn file_of(&self, template: &str) -> Option<String> {
        let name = template.strip_prefix(&self.full_path).and_then(|rest| rest.strip_prefix('/'));
        match name.filter(|&name| self.package.templates.iter().any(|(own, _)| own == name)) {
            Some(name) => Some(format!("{}{name}", self.package.folder)),
            None => self.subcharts.iter().rev().find_map(|subchart| subchart.file_of(template)),
        }
    }
}
