//! A release as one side declares it, in terms that are the same for every tool.

use std::sync::Arc;

use chartroom_model::{DeployTool, Finding, NamedFile, SetKind, Setting, Severity, UpgradeFlags};
use chartroom_review::{CrdPolicy, Pruning};
use serde_json::Value as Json;

use super::node::{File, Kind, Node, Spot};
use super::outside::RemoteChart;
use super::tree::Tree;
use crate::place::Result;

/// How SOPS starts an encrypted value.
const CIPHERTEXT: &str = "ENC[";

/// What stands for a value that cannot be read. It is valid as a name, a label and part of a host.
pub(crate) const UNKNOWN: &str = "unknown";

#[derive(Clone)]
pub(crate) enum ChartSource {
    Remote(RemoteChart),
    Folder(Arc<Tree>, String),
    /// It is somewhere that a review cannot reach, for this reason.
    Unreachable(String),
}

/// One `-f` file.
#[derive(Clone)]
pub(crate) enum Layer {
    /// A file that Helm reads as it is.
    File(Arc<File>),
    /// Values within another document, or from a template.
    Tree(Node),
    /// A file of the packed chart.
    InChart { path: String, is_optional: bool },
}

/// Something that a release depends on, and that a review cannot read.
#[derive(Clone, PartialEq)]
pub(crate) struct Unread {
    /// A sentence for the review's assumptions.
    pub why: String,
    /// What tells whether it has changed, such as its ciphertext.
    pub trace: String,
}

impl Unread {
    pub fn new(why: String) -> Self {
        Self { why, trace: String::new() }
    }
}

/// What has been learnt on the way to a value, and goes to each release that uses the value.
#[derive(Clone, Default)]
pub(crate) struct Caveats {
    pub unread: Vec<Unread>,
    pub findings: Vec<Finding>,
    /// Texts that come from Secrets.
    pub secrets: Vec<String>,
}

impl Caveats {
    pub fn add(&mut self, other: &Self) {
        other.unread.iter().for_each(|unread| self.add_unread(unread.clone()));
        self.findings.extend_from_slice(&other.findings);
        self.secrets.extend_from_slice(&other.secrets);
    }

    pub fn add_unread(&mut self, unread: Unread) {
        if !self.unread.contains(&unread) {
            self.unread.push(unread);
        }
    }

    pub fn assume(&mut self, why: String) {
        self.add_unread(Unread::new(why));
    }

    /// Takes the ciphertext out of `values`, which `name` holds. With `keeps_keys`, a word takes its place.
    pub fn strip_ciphertext(&mut self, name: &str, values: &mut Node, keeps_keys: bool) {
        fn strip(node: &mut Node, keeps_keys: bool, trace: &mut String) -> bool {
            let before = trace.len();
            match &mut node.kind {
                Kind::Text { text, .. } if text.starts_with(CIPHERTEXT) => {
                    *trace += &std::mem::replace(text, UNKNOWN.into());
                    return keeps_keys;
                }
                Kind::List(items) => items.retain_mut(|item| strip(item, keeps_keys, trace)),
                Kind::Map(entries) => entries.retain(|_, node| strip(node, keeps_keys, trace)),
                _ => {}
            }
            trace.len() == before || node.entries().next().is_some() || !node.items().is_empty()
        }
        if is_encrypted(values.get("sops.mac").text()) {
            values.remove("sops");
        }
        let mut trace = String::new();
        strip(values, keeps_keys, &mut trace);
        if !trace.is_empty() {
            self.add_unread(Unread { why: format!("`{name}` is encrypted, so its values are not known."), trace });
        }
    }
}

pub(crate) fn is_encrypted(text: &str) -> bool {
    text.starts_with(CIPHERTEXT)
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Presence {
    Installed,
    /// The tool removes it.
    Uninstalled,
    /// The tool passes over it.
    Ignored,
}

#[derive(Clone)]
pub(crate) struct Release {
    pub tool: DeployTool,
    /// The cluster, or the helmfile and its environment.
    pub target: String,
    pub name: String,
    pub namespace: String,
    pub spot: Spot,
    /// The file that its tool starts from.
    pub entry: String,
    /// The folder of the overlay that builds its Application, if one does.
    pub overlay: String,
    /// The Kustomizations or the ApplicationSet that lead to it.
    pub owners: Vec<String>,
    pub presence: Presence,
    /// What becomes of it once its declaration is gone.
    pub when_removed: Presence,
    pub chart: ChartSource,
    /// Files that replace the chart's `values.yaml`.
    pub defaults: Vec<Layer>,
    /// Lowest first.
    pub layers: Vec<Layer>,
    pub settings: Vec<(Setting, Spot)>,
    pub set_files: Vec<NamedFile>,
    pub flags: UpgradeFlags,
    pub skips_schema: bool,
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    pub crds: CrdPolicy,
    /// Set if Argo CD applies it, and Helm only renders it.
    pub pruning: Option<Pruning>,
    /// Flux's `postRenderers` and `commonMetadata`.
    pub post_renderers: Vec<Json>,
    pub common_metadata: Json,
    /// Where its records are kept. Flux uninstalls a release to move them.
    pub storage: String,
    /// Whether a chart of another name is installed afresh, after an uninstall.
    pub is_tied_to_chart_name: bool,
    /// Whether an edit to its chart's folder waits for a new version.
    pub waits_for_version: bool,
    pub is_suspended: bool,
    pub caveats: Caveats,
    /// Why its chart or values could not be worked out.
    pub error: Option<Box<Finding>>,
}

impl Release {
    pub fn new(tool: DeployTool, target: &str, name: &str, namespace: &str, spot: &Spot) -> Self {
        Self {
            tool,
            target: target.into(),
            name: name.into(),
            namespace: if namespace.is_empty() { "default" } else { namespace }.into(),
            spot: spot.clone(),
            entry: spot.path().into(),
            overlay: String::new(),
            owners: Vec::new(),
            presence: Presence::Installed,
            when_removed: Presence::Ignored,
            chart: ChartSource::Unreachable("it names no chart".into()),
            defaults: Vec::new(),
            layers: Vec::new(),
            settings: Vec::new(),
            set_files: Vec::new(),
            flags: UpgradeFlags { strategy: chartroom_model::Strategy::ResetValues, ..UpgradeFlags::default() },
            skips_schema: false,
            kube_version: None,
            api_versions: Vec::new(),
            crds: CrdPolicy::default(),
            pruning: None,
            post_renderers: Vec::new(),
            common_metadata: Json::Null,
            storage: String::new(),
            is_tied_to_chart_name: false,
            waits_for_version: false,
            is_suspended: false,
            caveats: Caveats::default(),
            error: None,
        }
    }

    /// Its target in a report. Several overlays may each say `in-cluster` of another cluster.
    pub fn place(&self) -> String {
        if self.overlay.is_empty() { self.target.clone() } else { format!("{} from {}", self.target, self.overlay) }
    }

    /// Fills in the rest with `read`. A failure stays with this release.
    pub fn completed(mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Self {
        self.error = read(&mut self).err();
        self
    }

    /// `values` as a layer, without any ciphertext. `name` is what holds them.
    pub fn layer(&mut self, name: &str, mut values: Node) -> Result<Layer> {
        if !values.is_map() && !values.is_null() {
            return Err(values.spot.error(format!("the values in `{name}` must be a map")));
        }
        self.caveats.strip_ciphertext(name, &mut values, false);
        Ok(Layer::Tree(values))
    }

    pub fn add_values(&mut self, values: Node) -> Result<()> {
        let name = values.spot.path().to_owned();
        let layer = self.layer(&name, values)?;
        self.layers.push(layer);
        Ok(())
    }

    pub fn add_file(&mut self, file: Arc<File>) -> Result<()> {
        if file.mentions(CIPHERTEXT) {
            return file.documents()?.into_iter().try_for_each(|values| self.add_values(values));
        }
        self.layers.push(Layer::File(file));
        Ok(())
    }

    pub fn set(&mut self, kind: SetKind, name: &str, value: &str, spot: &Spot) {
        self.settings.push((Setting { kind, text: format!("{name}={value}") }, spot.clone()));
    }

    pub fn set_file(&mut self, name: &str, file: &File, spot: &Spot) {
        let label = format!("file{}", self.set_files.len());
        self.set(SetKind::File, name, &label, spot);
        self.set_files.push(NamedFile { name: label, content: file.bytes.clone().into() });
    }

    /// Whether it is declared in this file, or takes values from it.
    pub fn uses(&self, path: &str) -> bool {
        let is_there = |layer: &Layer| match layer {
            Layer::File(file) => file.path == path,
            Layer::Tree(node) => node.spot.path() == path,
            Layer::InChart { .. } => false,
        };
        self.spot.path() == path || self.entry == path || self.layers.iter().any(is_there)
    }
}

/// Something that kept releases from being listed.
#[derive(Clone)]
pub(crate) struct Obstacle {
    pub finding: Finding,
    /// The file that the tool started from.
    pub entry: String,
    /// The Kustomization or the ApplicationSet that it stopped, if any.
    pub owner: String,
}

impl Obstacle {
    pub fn at(entry: &str, finding: Finding) -> Self {
        Self { finding, entry: entry.into(), owner: String::new() }
    }

    /// Whether `release` may still be declared behind this. A fault may hide even what has just been moved there.
    pub fn hides(&self, release: &Release) -> bool {
        release.uses(&self.entry) && (self.finding.severity != Severity::Info || release.owners.contains(&self.owner))
    }

    /// With something unread, the fault may be the review's own, so it is only a warning.
    pub fn new(mut finding: Finding, entry: &str, caveats: &Caveats) -> Self {
        if let Some(unread) = caveats.unread.first().filter(|_| finding.severity == Severity::Error) {
            finding.severity = Severity::Warning;
            finding.message = format!("{}. {}", finding.message, unread.why);
        }
        Self::at(entry, finding)
    }
}

/// What one side declares.
#[derive(Default)]
pub(crate) struct Declared {
    pub releases: Vec<Release>,
    pub obstacles: Vec<Obstacle>,
}

impl Declared {
    pub fn add(&mut self, other: Self) {
        self.releases.extend(other.releases);
        self.obstacles.extend(other.obstacles);
    }
}
