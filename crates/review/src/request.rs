//! What a review is asked, and how it can fail.

use std::collections::BTreeMap;
use std::rc::Rc;

use chartroom_chart::{Chart, Error, Options, UserValues};
use chartroom_explain::{Crds, Lookup};
use chartroom_kube_model::{Flags, Merge};
use chartroom_model::{Finding, FindingKind, ObjectRef, RenderEnv, Review, Severity, Side, SourceKind, Strategy};
use chartroom_secrets::{Mask, Secrets};
use serde_json::Value;

use crate::deployer::Deployer;
use crate::record::Record;

/// One install or upgrade to review.
#[derive(Clone)]
pub struct Request<'a> {
    /// What is there now.
    pub installed: Installed<'a>,
    /// The new chart.
    pub chart: &'a Chart,
    /// What `-f` and `--set*` give. Start from [`UserValues::recording`] for the fullest findings.
    pub values: UserValues,
    /// What to do with the installed values.
    pub strategy: Strategy,
    /// Live objects, and the CRDs of custom resources. Of any other object nothing is known.
    pub live: &'a [Value],
    /// A cluster to ask instead, for `lookup` and for each object. Nothing is asked twice.
    pub cluster: Option<Lookup<'a>>,
    /// The rest.
    pub settings: &'a Settings,
}

/// The installed side of an upgrade.
#[derive(Clone)]
pub enum Installed<'a> {
    /// Nothing, so this is an install.
    Nothing,
    /// A chart and values, taken to have been installed as revision 1.
    Chart {
        /// The chart.
        chart: &'a Chart,
        /// The user-supplied values.
        values: UserValues,
        /// What `helm get manifest` prints, which then stands in for the chart's own output.
        manifest: Option<&'a str>,
    },
    /// What `helm get manifest` and `helm get values` print, with no chart.
    Manifest {
        /// The documents.
        manifest: &'a str,
        /// The user-supplied values.
        values: UserValues,
    },
    /// A stored revision: the last deployed one.
    Record {
        /// The revision.
        record: &'a Record,
        /// Its chart. Without it, one is rebuilt from the record if that had no subcharts.
        chart: Option<&'a Chart>,
    },
}

impl<'a> Installed<'a> {
    /// The installed chart, if it was given.
    pub(crate) fn chart(&self) -> Option<&'a Chart> {
        match *self {
            Self::Chart { chart, .. } => Some(chart),
            Self::Record { chart, .. } => chart,
            Self::Nothing | Self::Manifest { .. } => None,
        }
    }
}

/// What stays the same from one revision to the next.
#[derive(Clone)]
pub struct Settings {
    /// How to render. The revision is raised to follow the installed one, if it does not already.
    pub options: Options,
    /// The clock and the randomness.
    pub env: RenderEnv,
    /// With `None` it follows the record or the live `managedFields`, or else the Helm version.
    pub merge: Option<Merge>,
    /// The flags that affect merging.
    pub flags: Flags,
    /// `--no-hooks`.
    pub no_hooks: bool,
    /// The tool that carries it out.
    pub deployer: Deployer,
    /// `--crds`.
    pub crds: Rc<Crds>,
    /// For the objects whose write a dry run has tried, whether the API server accepted it.
    pub verdicts: BTreeMap<ObjectRef, bool>,
    /// Whether to leave Secret data unmasked.
    pub show_secrets: bool,
    /// Whether to give `after` even for objects that nothing touches, which means parsing every document.
    pub describes_untouched: bool,
    /// Whether to leave out each `after` and the computed values.
    pub is_brief: bool,
    /// Whether each line of an object's diff names its field, for comments to hold on to.
    pub names_fields: bool,
    /// Whether an object that is not among the live ones is known not to exist.
    pub is_live_complete: bool,
}

impl Settings {
    /// No flags.
    pub fn new(options: Options, env: RenderEnv) -> Self {
        let flags = Flags::default();
        Self {
            options,
            env,
            merge: None,
            flags,
            no_hooks: false,
            deployer: Deployer::default(),
            crds: Rc::default(),
            verdicts: BTreeMap::new(),
            show_secrets: false,
            describes_untouched: false,
            is_brief: false,
            names_fields: false,
            is_live_complete: false,
        }
    }

    pub(crate) fn mask(&self, secrets: Secrets) -> Mask {
        if self.show_secrets { Mask::none() } else { Mask::new(secrets) }
    }
}

/// Why there is no plan. Helm would write no revision.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    /// In Helm's words where it has any, and masked.
    pub message: String,
    /// The causes, masked.
    pub findings: Vec<Finding>,
    /// What stopped a render, if that is what happened. It is not masked.
    pub error: Option<Box<Error>>,
    /// If it is the new side that does not render: these findings and all that is known about the values, masked.
    pub review: Option<Box<Review>>,
}

impl Failure {
    pub(crate) fn new(kind: FindingKind, message: impl ToString) -> Self {
        let message = message.to_string();
        Self { findings: vec![Finding::new(kind, Severity::Error, &message)], message, error: None, review: None }
    }

    pub(crate) fn manifest(template: &str, cause: impl std::fmt::Display) -> Self {
        Self::new(FindingKind::InvalidManifest, format!("{template}: {cause}"))
    }

    /// Says that it is the installed side that failed.
    pub(crate) fn of_installed(mut self) -> Self {
        let messages = self.findings.iter_mut().map(|finding| &mut finding.message);
        messages.chain([&mut self.message]).for_each(|message| message.insert_str(0, "on the installed side: "));
        self.findings.iter_mut().flat_map(|finding| &mut finding.at).for_each(|at| at.side = Side::Installed);
        self
    }

    pub(crate) fn masked(self, mask: &Mask) -> Self {
        Self { message: mask.message(&self.message), findings: shown(self.findings, mask), ..self }
    }
}

/// `findings` as they may be shown: masked, and without places in stored values, which the user cannot open.
pub(crate) fn shown(findings: Vec<Finding>, mask: &Mask) -> Vec<Finding> {
    let show = |mut finding: Finding| {
        finding.at.retain(|at| (at.side, at.source) != (Side::Installed, SourceKind::Set));
        mask.finding(finding)
    };
    findings.into_iter().map(show).collect()
}
