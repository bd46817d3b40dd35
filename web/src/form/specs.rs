//! Turns the page's fields into specs, and specs that arrive into fields.

use std::sync::Arc;

use chartroom_model::{
    self as model, At, Content, Finding, FindingKind, Helm, HistoryStep, InstalledSpec, Limits, NamedFile, Problem,
    ReleaseName, RenderOptions, RenderSpec, Setting, Severity, SourceKind, ValuesSpec,
};
use chartroom_protocol::{PastText, Proposal, ServedChart};

use super::{Inputs, Installed, MergeChoice, Past, Served, Settings, Step, TypedLimits, UpgradeFlags, ValuesFile};

impl Inputs {
    /// The spec to render, or which field cannot be read.
    pub fn spec(&self) -> Result<Box<RenderSpec>, Problem> {
        if let Err(message) = Setting::from_command_line(&self.set) {
            let field = At::line(SourceKind::Set, "--set", 1);
            return Err(Finding::new(FindingKind::RenderError, Severity::Error, message).at([field]).into());
        }
        let mut spec = Box::new(self.spec_to_share());
        spec.options.limits = self.settings.limits.spec()?;
        Ok(spec)
    }

    /// The spec with whatever is half typed kept as it is, and without the limits, which are each reader's own.
    pub fn spec_to_share(&self) -> RenderSpec {
        let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let typed = &self.settings;
        let options = RenderOptions {
            helm: if typed.helm_version == "3" { Helm::V3 } else { Helm::V4 },
            release: ReleaseName { name: given(&typed.release_name), namespace: given(&typed.namespace) },
            kube_version: given(&typed.kube_version),
            api_versions: typed.api_versions.split([',', ' ']).filter_map(given).collect(),
            crds: RenderOptions::crds_of(typed.crds.clone()),
            skip_schema_validation: typed.skip_schema_validation,
            ..RenderOptions::default()
        };
        RenderSpec { values: values_spec(&self.values_on(), &self.set), options }
    }

    /// The values with the files that are switched off too.
    pub fn all_values(&self) -> ValuesSpec {
        values_spec(&self.values, &self.set)
    }

    /// The upgrade to these inputs.
    pub fn proposal(&self, flags: UpgradeFlags, show_secrets: bool) -> Result<Box<Proposal>, Problem> {
        Ok(Box::new(Proposal { render: *self.spec()?, flags: flags.spec(), show_secrets }))
    }

    pub fn from_spec(RenderSpec { values, options }: RenderSpec) -> Self {
        let release = options.release.or(&options.fallback);
        let settings = Settings {
            crds: options.crds_text(),
            release_name: release.name.unwrap_or_default(),
            namespace: release.namespace.unwrap_or_default(),
            kube_version: options.kube_version.unwrap_or_default(),
            api_versions: options.api_versions.join(","),
            helm_version: if options.helm == Helm::V3 { "3" } else { "" }.into(),
            skip_schema_validation: options.skip_schema_validation,
            limits: Box::default(),
        };
        let (values, set) = values_fields(values);
        Self { values, set, settings, ..Self::default() }
    }
}

impl TypedLimits {
    fn spec(&self) -> Result<Limits, Problem> {
        let read = |name: &str, field: &str| {
            Self::read(field).map_err(|text| {
                Problem::in_options(format!("the limit on {name} must be a whole number above 0, not '{text}'"))
            })
        };
        read("seconds", &self.seconds)?;
        Ok(Limits {
            steps: read("steps", &self.steps)?,
            bytes: read("bytes", &self.bytes)?,
            calls: read("calls", &self.calls)?,
        })
    }
}

impl UpgradeFlags {
    pub fn spec(self) -> model::UpgradeFlags {
        let Self { strategy, merge, force_replace, take_ownership, no_hooks } = self;
        let server_side = (merge != MergeChoice::Auto).then_some(merge != MergeChoice::ClientSide);
        let force_conflicts = merge == MergeChoice::ForceConflicts;
        model::UpgradeFlags { strategy, server_side, force_conflicts, force_replace, take_ownership, no_hooks }
    }

    pub fn from_spec(flags: model::UpgradeFlags) -> Self {
        let model::UpgradeFlags { strategy, force_replace, take_ownership, no_hooks, .. } = flags;
        let merge = match flags.server_side {
            _ if flags.force_conflicts => MergeChoice::ForceConflicts,
            None => MergeChoice::Auto,
            Some(true) => MergeChoice::ServerSide,
            Some(false) => MergeChoice::ClientSide,
        };
        Self { strategy, merge, force_replace, take_ownership, no_hooks }
    }
}

impl Past {
    pub fn spec(&self) -> Arc<InstalledSpec> {
        let pasted = |which: PastText, text: &Arc<String>| {
            (!text.trim().is_empty()).then(|| NamedFile::text(which.name(), text.clone()))
        };
        let step = |step: &Step| match step {
            Step::Upgrade { chart, values, set, flags } => {
                HistoryStep::Upgrade { chart: *chart, values: values_spec(values, set), flags: flags.spec() }
            }
            Step::RollBack(revision) => HistoryStep::RollBack(*revision),
        };
        Arc::new(InstalledSpec {
            charts: self.charts.clone(),
            chart: self.installed.chart,
            values: values_spec(&self.installed.values, &self.installed.set),
            release: pasted(PastText::Release, &self.installed.release),
            manifest: pasted(PastText::Manifest, &self.installed.manifest),
            steps: self.steps.iter().map(step).collect(),
            live: pasted(PastText::Live, &self.live).into_iter().collect(),
            live_after: self.live_after,
            dry_run: self.dry_run.clone(),
            deployer: self.deployer.clone(),
        })
    }

    /// `spec` comes from a shared review, whose live objects are one text.
    pub fn from_spec(spec: InstalledSpec) -> Self {
        let step = |step| match step {
            HistoryStep::Upgrade { chart, values, flags } => {
                let (values, set) = values_fields(values);
                Step::Upgrade { chart, values, set, flags: UpgradeFlags::from_spec(flags) }
            }
            HistoryStep::RollBack(revision) => Step::RollBack(revision),
        };
        let text = |file: Option<NamedFile>| file.map(|file| text_of(file.content)).unwrap_or_default();
        let (values, set) = values_fields(spec.values);
        Self {
            charts: spec.charts,
            installed: Installed {
                chart: spec.chart,
                values,
                set,
                release: text(spec.release),
                manifest: text(spec.manifest),
            },
            steps: spec.steps.into_iter().map(step).collect(),
            live: text(spec.live.into_iter().next()),
            live_after: spec.live_after,
            dry_run: spec.dry_run,
            deployer: spec.deployer,
        }
    }
}

impl From<ServedChart> for Served {
    fn from(ServedChart { revision, name, files, spec }: ServedChart) -> Self {
        Self { revision, name, files, inputs: Inputs::from_spec(spec) }
    }
}

fn values_spec(files: &[ValuesFile], set: &str) -> ValuesSpec {
    ValuesSpec {
        files: files.iter().map(|file| NamedFile::text(file.name.clone(), file.text.clone())).collect(),
        settings: Setting::from_unfinished_command_line(set),
        set_files: Vec::new(),
    }
}

fn values_fields(spec: ValuesSpec) -> (Vec<ValuesFile>, String) {
    let file = |file: NamedFile| ValuesFile { name: file.name, text: text_of(file.content) };
    (spec.files.into_iter().map(file).collect(), Setting::to_command_line(&spec.settings))
}

/// Neither a shared review nor `chartroom serve` passes on values that are not text.
fn text_of(content: Content) -> Arc<String> {
    if let Content::Text(text) = content { text } else { Arc::default() }
}
