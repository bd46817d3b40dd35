//! What a render needs besides a chart and values, and whether they suit each other.

use std::collections::BTreeMap;

use chartroom_template::semver::{Constraint, Version};
use chartroom_template::{Capabilities, Extras, Limits, Watcher};
use chartroom_value::{HelmVersion, Map};

use crate::files::quote;
use crate::schema::Validator;
use crate::{Chart, Error, ErrorKind, Result};

const MAX_NAME_LENGTH: usize = 53;
const NAME_PATTERN: &str = r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$";

/// `.Release`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Release {
    /// The release's name.
    pub name: String,
    /// Its namespace.
    pub namespace: String,
    /// From 1.
    pub revision: u32,
    /// Whether this is an upgrade and not an install.
    pub is_upgrade: bool,
}

impl Default for Release {
    /// What `helm template` assumes.
    fn default() -> Self {
        Self { name: "release-name".into(), namespace: "default".into(), revision: 1, is_upgrade: false }
    }
}

/// How to render.
#[derive(Clone)]
pub struct Options {
    /// `.Release`.
    pub release: Release,
    /// `.Capabilities`.
    pub capabilities: Capabilities,
    /// What stands in for the top chart's `values.yaml`, as under `--reuse-values`.
    pub defaults: Option<Map>,
    /// Whether to leave `values.schema.json` unread.
    pub skip_schema_validation: bool,
    /// Whether to trace the templates.
    pub trace: bool,
    /// Looks at the templates as they run.
    pub watcher: Option<Watcher>,
    /// How much the render may do.
    pub limits: Limits,
    /// The heavy parts that this build has.
    pub extras: Extras,
    /// Built images that replace those of workloads, by the repository that they stand in for.
    pub images: BTreeMap<String, String>,
    /// Likewise.
    pub validator: Validator,
}

impl Options {
    /// The defaults of `helm template`.
    pub fn new(helm: HelmVersion) -> Self {
        Self { extras: Extras::ALL, validator: Validator::LINKED, ..Self::lean(helm) }
    }

    /// The same for a small download: a render that needs a heavy part fails.
    pub fn lean(helm: HelmVersion) -> Self {
        Self {
            release: Release::default(),
            capabilities: Capabilities::offline(helm),
            defaults: None,
            skip_schema_validation: false,
            trace: false,
            watcher: None,
            limits: Limits::default(),
            extras: Extras::NONE,
            images: BTreeMap::new(),
            validator: Validator::MISSING,
        }
    }

    /// Fails for a library chart, or a name that no release may have.
    pub fn check_installable(&self, chart: &Chart) -> Result<()> {
        if chart.metadata().is_library() {
            return Err(Error::new(ErrorKind::Chart, "library charts are not installable").in_file("Chart.yaml"));
        }
        let name = &self.release.name;
        let cause = if name.is_empty() {
            "no name provided".into()
        } else if name.len() > MAX_NAME_LENGTH || !name.split('.').all(is_dns_label) {
            format!(
                "invalid release name, must match regex {NAME_PATTERN} \
                 and the length must not be longer than {MAX_NAME_LENGTH}"
            )
        } else {
            return Ok(());
        };
        let preamble = format!("{}release name {}: ", chart.helm().release_name_preamble(), quote(name));
        Err(Error::new(ErrorKind::Release, cause).after(preamble))
    }

    /// Only the top chart's `kubeVersion` counts.
    pub(super) fn check_kube_version(&self, chart: &Chart) -> Result<()> {
        let wanted = &chart.metadata().kube_version;
        let actual = &self.capabilities.kube_version;
        if wanted.is_empty() || satisfies(actual.for_constraints(), wanted, chart.helm()) {
            return Ok(());
        }
        let cause =
            format!("chart requires kubeVersion: {wanted} which is incompatible with Kubernetes {}", actual.as_str());
        Err(Error::new(ErrorKind::Release, cause).in_file("Chart.yaml"))
    }
}

fn is_dns_label(label: &str) -> bool {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    !label.is_empty() && !label.starts_with('-') && !label.ends_with('-') && label.chars().all(allowed)
}

/// False too when either does not parse.
pub(crate) fn satisfies(version: &str, constraint: &str, helm: HelmVersion) -> bool {
    let version = Version::parse_as(helm, version);
    let constraint = Constraint::parse_as(helm, constraint);
    version.is_ok_and(|version| constraint.is_ok_and(|constraint| constraint.matches(&version)))
}
