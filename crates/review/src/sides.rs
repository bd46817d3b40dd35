//! The first step of a review: the installed side in one form, whichever way it was given, and the new side rendered.

use chartroom_chart::{Chart, File, HookEvent, Manifest, Options, Render, UserValues, ValuePath};
use chartroom_explain::{Explainer, Lookup, Renderer};
use chartroom_kube_model::Merge;
use chartroom_model::{ChartName, FindingKind, Severity, Strategy};
use chartroom_secrets::Secrets;
use chartroom_value::{Map, Origin};
use rustc_hash::FxHashSet;
use serde_json::json;

use crate::cluster::Cluster;
use crate::deployer::Deployer;
use crate::object::{Object, Objects};
use crate::overview::Reads;
use crate::randomness::second_render;
use crate::record::{Record, are_alike, name_of, notes_of};
use crate::request::{Failure, Installed, Request};
use crate::strategy::{Carried, StoredValues, carry};

/// Where the installed objects come from.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum ManifestSource {
    /// They were rendered here, so their random fields are not those that were really installed.
    #[default]
    Rendered,
    /// Helm stored them.
    Stored,
    /// Helm stored them, and the chart, its hooks and its `crds/` are unknown.
    StoredAlone,
}

#[derive(Default)]
pub(crate) struct InstalledSide {
    /// `None` when nothing is installed.
    pub chart: Option<ChartName>,
    /// Whether that is the new chart.
    pub is_same_chart: bool,
    pub revision: u32,
    pub values: StoredValues,
    /// What its templates saw, as far as that is known.
    pub computed: Map,
    /// The user's values that had no effect. `None` if the chart could not be rendered.
    pub unused: Option<FxHashSet<ValuePath>>,
    /// The values that shaped its objects. `None` if the chart could not be rendered, or is the new one.
    pub reads: Option<Reads>,
    pub source: ManifestSource,
    pub objects: Objects,
    /// The objects with other randomness, if they were rendered here.
    pub second_render: Objects,
    /// For a record of the new chart, its install rendered twice. That shows which fields only an install draws at
    /// random, such as the checksum of a password that later renders look up.
    pub reinstalls: [Objects; 2],
    pub notes: String,
    /// The files under `crds/`. Those of subcharts are among them only if the chart could be rendered.
    pub crds: Vec<File>,
    pub merge: Option<Merge>,
    /// Whether the release is to be uninstalled.
    pub is_removed: bool,
}

impl InstalledSide {
    /// Adds what is secret on this side to `secrets`, even if it fails.
    pub fn load(request: &Request, cluster: &Cluster, secrets: &mut Secrets) -> Result<Self, Failure> {
        let release = &request.settings.options.release;
        secrets.add_name(&release.name);
        secrets.add_name(&release.namespace);
        let lookup = &|query: &_| cluster.lookup_before_install(query);
        let renderer = |chart, user, defaults| {
            let mut options = Options { defaults, trace: false, ..request.settings.options.clone() };
            options.release.revision = 1;
            options.release.is_upgrade = false;
            Renderer { chart, user, options, env: request.settings.env.shifted(-1), lookup }
        };
        let side = match &request.installed {
            Installed::Nothing => Self::default(),
            Installed::Chart { chart, values, manifest } => {
                Self::rendered(&renderer(*chart, values.clone(), None), *manifest, request, secrets)?
            }
            Installed::Manifest { manifest, values } => Self::printed(manifest, values, request)?,
            Installed::Record { record, chart } => {
                let helm = request.chart.helm();
                let mut side = Self::stored(record, request.chart)?;
                let rebuilt = if chart.is_none() { record.rebuild(helm) } else { None };
                let user = carry(Strategy::Default, &record.values, UserValues::recording(), helm).user;
                let defaults = Some(record.values.defaults.clone());
                if let Some(chart) = chart.or(rebuilt.as_ref()) {
                    let renderer = renderer(chart, user.clone(), defaults.clone());
                    side.learn(&renderer, &renderer.traced(), secrets);
                }
                if side.is_same_chart {
                    let renderer = renderer(request.chart, user, defaults);
                    let values = &renderer.user.values;
                    let (first, second) =
                        renderer.with_values(values).zip(renderer.second_render(values)).unwrap_or_default();
                    side.reinstalls = [Objects::rendered(&first)?, Objects::rendered(&second)?];
                }
                side
            }
        };
        if side.source != ManifestSource::Rendered {
            side.objects.add_secrets(secrets)?;
            secrets.add_stored_values(json!(side.values.user), json!(side.computed));
        }
        side.objects.require_identities()?;
        Ok(side)
    }

    fn rendered(
        renderer: &Renderer,
        stored: Option<&str>,
        request: &Request,
        secrets: &mut Secrets,
    ) -> Result<Self, Failure> {
        let (renderer, render) = renderer.clone().traced_for_cluster();
        let renderer = &renderer;
        let mut side = Self {
            chart: Some(name_of(renderer.chart)),
            revision: 1,
            values: StoredValues { sources: renderer.user.sources.clone(), ..StoredValues::of(&render) },
            is_same_chart: are_alike(renderer.chart, request.chart),
            ..Self::default()
        };
        side.learn(renderer, &render, secrets);
        let manifest = manifest_of(&render, &Explainer::new(renderer.chart, &render))?;
        let deployer = &request.settings.deployer;
        let applied = |objects| deployer.apply(objects, deployer.installed_post_renderer.as_ref(), false);
        side.is_removed = deployer.uninstalls;
        side.objects = applied(Objects::rendered(manifest)?)?;
        side.notes = notes_of(manifest);
        match stored {
            Some(text) => {
                side.objects.resources = Object::stored("the manifest", text.as_bytes())?;
                side.source = ManifestSource::Stored;
            }
            None => side.second_render = applied(second_render(renderer, &render)?)?,
        }
        Ok(side)
    }

    fn stored(record: &Record, new_chart: &Chart) -> Result<Self, Failure> {
        Ok(Self {
            chart: Some(record.chart.clone()),
            is_same_chart: record.has_chart(new_chart),
            revision: record.revision,
            values: record.values.clone(),
            computed: record.values.computed(new_chart.helm()),
            source: ManifestSource::Stored,
            objects: Objects::stored(&record.manifest, &record.hooks)?,
            notes: record.notes.clone(),
            crds: record.crd_files().cloned().collect(),
            merge: record.merge,
            ..Self::default()
        })
    }

    /// The chart is known only by what its documents say of it.
    fn printed(manifest: &str, values: &UserValues, request: &Request) -> Result<Self, Failure> {
        if request.strategy == Strategy::ReuseValues {
            let cause = "--reuse-values needs the installed chart's defaults, so give that chart or a release Secret";
            return Err(Failure::new(FindingKind::RenderError, cause));
        }
        let objects = Objects::stored(manifest, "")?;
        let new = name_of(request.chart);
        let sources = objects.resources.iter().find_map(|it| it.template.split_once('/'));
        let name = sources.map_or(&*new.name, |(name, _)| name);
        let version = objects.resources.iter().find_map(|object| object.chart_version(name));
        let is_same_chart = name == new.name && version.as_ref().is_none_or(|version| *version == new.version);
        let chart = ChartName { name: name.into(), version: version.unwrap_or_default(), app_version: String::new() };
        Ok(Self {
            chart: Some(if is_same_chart && !chart.version.is_empty() { new } else { chart }),
            is_same_chart,
            revision: 1,
            values: StoredValues { user: values.values.clone(), defaults: Map::new(), sources: values.sources.clone() },
            computed: values.values.clone(),
            source: ManifestSource::StoredAlone,
            objects,
            ..Self::default()
        })
    }

    /// Takes in what only a render of the installed chart can tell.
    fn learn(&mut self, renderer: &Renderer, render: &Render, secrets: &mut Secrets) {
        let explainer = Explainer::new(renderer.chart, render);
        explainer.add_secrets(secrets, false);
        let (Ok(Manifest { crds, .. }), Some(computed)) = (&render.manifest, &render.computed_values) else { return };
        self.unused = Some(explainer.unused_paths(renderer).into_iter().collect());
        self.reads = if self.is_same_chart { None } else { Reads::of_objects(render) };
        self.computed = computed.clone();
        self.crds = crds.clone();
    }

    /// The hooks that have run and that stay. Those of an upgrade have not run in a first revision.
    pub fn remaining_hooks(&self) -> impl Iterator<Item = &Object> {
        self.objects.hooks.iter().filter(|hook| {
            let events = hook.annotation("helm.sh/hook");
            let has_run = events.contains("-install") || (events.contains("-upgrade") && self.revision > 1);
            has_run && !hook.annotation("helm.sh/hook-delete-policy").contains("hook-succeeded")
        })
    }

    /// The objects that it left in the cluster, by kind and then name.
    pub fn remains(&self) -> Vec<&Object> {
        let mut remains: Vec<_> = self.objects.resources.iter().chain(self.remaining_hooks()).collect();
        remains.sort_by_key(|&object| (&object.head.kind, &object.head.name));
        remains
    }

    /// The hook events of an upgrade from this side, or of an install if it is empty.
    pub fn events(&self) -> [HookEvent; 2] {
        match self.chart {
            _ if self.is_removed => [HookEvent::PreDelete, HookEvent::PostDelete],
            None => [HookEvent::PreInstall, HookEvent::PostInstall],
            Some(_) => [HookEvent::PreUpgrade, HookEvent::PostUpgrade],
        }
    }
}

/// The new chart, rendered with the values that the upgrade ends up with. The render may have failed.
pub(crate) struct NewSide<'a> {
    pub renderer: Renderer<'a>,
    pub render: Render,
    /// The installed user values, with origins among the render's sources.
    pub installed_values: Map,
    first_installed: Origin,
}

/// What the new side renders.
pub(crate) struct NewObjects {
    pub manifest: Manifest,
    pub objects: Objects,
    /// The same with other randomness, and as a later revision. Empty if nothing can differ.
    pub second_render: Objects,
    /// Those in `crds/`.
    pub crds: Vec<Object>,
}

impl<'a> NewSide<'a> {
    pub fn render(request: &Request<'a>, installed: &InstalledSide, lookup: Lookup<'a>) -> Self {
        let Carried { user, defaults, earlier, first_installed } =
            carry(request.strategy, &installed.values, request.values.clone(), request.chart.helm());
        let is_upgrade = installed.chart.is_some();
        let mut options =
            Options { defaults: defaults.filter(|_| is_upgrade), trace: false, ..request.settings.options.clone() };
        options.release.revision = options.release.revision.max(installed.revision.saturating_add(1));
        options.release.is_upgrade = is_upgrade;
        let mut lookup = lookup;
        if request.settings.deployer.only_templates() {
            options.release.revision = 1;
            options.release.is_upgrade = false;
            lookup = &|_| Ok(None);
        }
        let renderer = Renderer { chart: request.chart, user, options, env: request.settings.env.clone(), lookup };
        let (renderer, render) = renderer.traced_for_cluster();
        Self { render, renderer, installed_values: earlier, first_installed }
    }

    pub fn explainer(&self) -> Explainer<'_> {
        Explainer::new(self.renderer.chart, &self.render).with_installed_from(self.first_installed)
    }

    pub fn objects(&self, deployer: &Deployer, is_install: bool) -> Result<NewObjects, Failure> {
        let manifest = manifest_of(&self.render, &self.explainer())?;
        let applied = |objects| {
            let mut objects = deployer.apply(objects, deployer.post_renderer.as_ref(), is_install)?;
            objects.resources.retain(|_| !deployer.uninstalls);
            Ok(objects)
        };
        let objects = applied(Objects::rendered(manifest)?)?;
        objects.require_identities().map_err(|failure| self.with_places(failure))?;
        Ok(NewObjects {
            objects,
            second_render: applied(second_render(&self.renderer, &self.render)?)?,
            crds: Object::in_files(&manifest.crds),
            manifest: manifest.clone(),
        })
    }

    /// Words a missing identity as `check` does, with the template's line and the value behind it.
    fn with_places(&self, failure: Failure) -> Failure {
        let mut findings = self.explainer().refusals(&self.renderer);
        findings.retain(|finding| finding.severity == Severity::Error && finding.object.is_none());
        if findings.is_empty() { failure } else { Failure { findings, ..failure } }
    }
}

fn manifest_of<'r>(render: &'r Render, explainer: &Explainer) -> Result<&'r Manifest, Failure> {
    render.manifest.as_ref().map_err(|error| Failure {
        message: error.to_string(),
        findings: explainer.unmasked_errors(),
        error: Some(Box::new(error.clone())),
        review: None,
    })
}
