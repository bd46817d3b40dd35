//! A chart parsed once, to be rendered many times.

mod fields;
pub(crate) mod heads;
mod lock;
mod metadata;
mod package;
mod parts;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use chartroom_value::{HelmVersion, Map};
pub use metadata::{Dependency, Maintainer, Metadata};
pub(crate) use package::{LazyTemplate, Package};
use package::{Loader, Parses};
pub use parts::Part;

use self::heads::Heads;
use crate::files::Flat;
use crate::{Error, ErrorKind, File, Result, SizeLimits, Sources};

/// A chart with its subcharts, as one version of Helm reads it. Rendering never changes it.
pub struct Chart {
    helm: HelmVersion,
    limits: SizeLimits,
    flat: Flat,
    parses: Parses,
    sources: Sources,
    counterpart: OnceCell<Result<Box<Chart>>>,
    pub(crate) root: Rc<Package>,
    pub(crate) heads: Rc<RefCell<Heads>>,
}

impl Chart {
    /// Reads a chart from what [`crate::unpack`] or [`crate::from_folder`] gave.
    pub fn load(files: Vec<File>, helm: HelmVersion, limits: SizeLimits) -> Result<Self> {
        Self::build(files, helm, limits, None)
    }

    /// Like [`Chart::load`], but reuses this chart's work on every file that has not changed.
    pub fn reload(&self, files: Vec<File>, helm: HelmVersion) -> Result<Self> {
        Self::build(files, helm, self.limits, Some(self))
    }

    fn build(files: Vec<File>, helm: HelmVersion, limits: SizeLimits, previous: Option<&Self>) -> Result<Self> {
        let flat = Flat::new(files, limits, previous.map(|chart| &chart.flat));
        let mut loader = Loader::new(helm, &flat, previous.map(|chart| &chart.parses));
        let root = loader.load(&flat.files.iter().collect::<Vec<_>>(), "", 0)?;
        if !helm.reads_chart_api_version(&root.metadata.api_version) {
            return Err(Error::new(ErrorKind::Chart, "unsupported chart version").in_file("Chart.yaml"));
        }
        let Loader { parses, sources, .. } = loader;
        let heads = previous.map(|chart| chart.heads.clone()).unwrap_or_default();
        Ok(Self { helm, limits, flat, parses, sources, counterpart: OnceCell::new(), root, heads })
    }

    /// This chart as the other Helm reads it.
    pub fn counterpart(&self) -> Result<&Self, &Error> {
        self.counterpart.get_or_init(|| self.reload(self.files().to_vec(), self.helm.other()).map(Box::new)).as_deref()
    }

    /// The Helm that this chart was read as.
    pub fn helm(&self) -> HelmVersion {
        self.helm
    }

    /// The limits that it was read under.
    pub fn size_limits(&self) -> SizeLimits {
        self.limits
    }

    /// The top chart's `Chart.yaml`.
    pub fn metadata(&self) -> &Metadata {
        &self.root.metadata
    }

    /// The dependencies that the top chart declares, but does not have in `charts/`.
    pub fn missing_dependencies(&self) -> Vec<&str> {
        let is_present = |name: &str| self.root.subcharts.iter().any(|subchart| subchart.metadata.name == name);
        let declared = self.metadata().dependencies.iter().flatten().map(|dependency| &*dependency.name);
        declared.filter(|name| !is_present(name)).collect()
    }

    /// A copy of the top chart's `values.yaml`.
    pub fn defaults(&self) -> Map {
        self.root.defaults.deep_copy()
    }

    /// Every file, as [`crate::flatten`] lists them. Errors, sources and outputs name these paths.
    pub fn files(&self) -> &[File] {
        &self.flat.files
    }

    /// The `values.yaml` of this chart and of each subchart.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }
}
