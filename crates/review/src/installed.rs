//! The installed side, in one form whichever way it was given.

use chartroom_chart::{Chart, File, Manifest, Options, Render, UserValues, ValuePath};
use chartroom_explain::Explainer;
use chartroom_kube_model::Merge;
use chartroom_model::{ChartName, FindingKind, Strategy};
use chartroom_value::Map;
use rustc_hash::FxHashSet;

use crate::cluster::Cluster;
use crate::mask::Secrets;
use crate::object::{Object, text};
use crate::record::{are_alike, name_of, notes_of};
use crate::{Failure, Installed, Record, Request, StoredValues, carry, unstable};
use chartroom_explain::Renderer;

#[derive(Default)]
pub(crate) struct Old {
    /// `None` when nothing is installed.
    pub chart: Option<ChartName>,
    pub revision: u32,
    pub values: StoredValues,
    /// What its templates saw, as far as that is known.
    pub computed: Map,
    pub objects: Vec<Object>,
    /// `objects` with other randomness, if they were rendered here and so are not what was really installed.
    pub twins: Vec<Object>,
    /// For a record of the new chart: its install made again, and the twins of that. They show which fields an
    /// install draws, such as a checksum of a password that later renders look up.
    pub reenacted: [Vec<Object>; 2],
    /// The hooks of those two renders.
    pub reenacted_hooks: [Vec<Object>; 2],
    pub hooks: Vec<Object>,
    pub notes: String,
    /// The files under `crds/`.
    pub crds: Vec<File>,
    /// Whether those and the hooks are unknown.
    pub is_manifest_only: bool,
    /// Whether those of subcharts are among them.
    pub has_all_crds: bool,
    pub merge: Option<Merge>,
    /// The user's values that had no effect. `None` without the chart.
    pub unused: Option<FxHashSet<ValuePath>>,
    /// Whether the chart is the new one.
    pub is_same_chart: bool,
    /// Whether the manifest is the one that Helm stored.
    pub is_stored: bool,
}

impl Old {
    pub fn load(request: &Request, cluster: &Cluster, secrets: &mut Secrets) -> Result<Self, Failure> {
        let lookup = &|query: &_| cluster.lookup_before_install(query);
        let renderer = |chart, user, defaults| {
            let mut options = Options { defaults, trace: false, ..request.settings.options.clone() };
            (options.release.revision, options.release.is_upgrade) = (1, false);
            Renderer { chart, user, options, env: request.settings.env.shifted(-1), lookup }
        };
        let old = match &request.installed {
            Installed::Nothing => Self::default(),
            Installed::Chart { chart, values, manifest } => {
                Self::rendered(&renderer(*chart, values.clone(), None), *manifest, request, secrets)?
            }
            Installed::Manifest { manifest, values } => Self::printed(manifest, values, request)?,
            Installed::Record { record, chart } => {
                let helm = request.chart.helm();
                let mut old = Self::stored(record, request.chart)?;
                let rebuilt = if chart.is_none() { record.rebuild(helm) } else { None };
                let user = carry(Strategy::Default, &record.values, UserValues::recording(), helm).user;
                let defaults = Some(record.values.defaults.clone());
                if let Some(chart) = chart.or(rebuilt.as_ref()) {
                    let renderer = renderer(chart, user.clone(), defaults.clone());
                    old.learn(&renderer, &renderer.traced(), secrets);
                }
                if old.is_same_chart {
                    let renderer = renderer(request.chart, user, defaults);
                    let renders =
                        renderer.with_values(&renderer.user.values).zip(renderer.second_render(&renderer.user.values));
                    let (first, second) = renders.unwrap_or_default();
                    old.reenacted = [Object::rendered(&first.resources)?, Object::rendered(&second.resources)?];
                    old.reenacted_hooks = [Object::rendered(&first.hooks)?, Object::rendered(&second.hooks)?];
                }
                old
            }
        };
        secrets.add_objects(old.objects.iter().chain(&old.hooks))?;
        if old.is_stored {
            secrets.add_by_text(&old.values.user, &old.computed);
        }
        Ok(old)
    }

    fn rendered(
        renderer: &Renderer,
        stored: Option<&str>,
        request: &Request,
        secrets: &mut Secrets,
    ) -> Result<Self, Failure> {
        let render = renderer.traced();
        let mut old = Self {
            chart: Some(name_of(renderer.chart)),
            revision: 1,
            values: StoredValues { sources: renderer.user.sources.clone(), ..StoredValues::of(&render) },
            is_same_chart: are_alike(renderer.chart, request.chart),
            is_stored: stored.is_some(),
            ..Self::default()
        };
        let manifest = secrets.manifest_of(renderer.chart, &render)?;
        old.learn(renderer, &render, secrets);
        (old.hooks, old.notes) = (Object::rendered(&manifest.hooks)?, notes_of(manifest));
        old.objects = match stored {
            Some(text) => Object::stored("the manifest", text.as_bytes())?,
            None => Object::rendered(&manifest.resources)?,
        };
        if stored.is_none() {
            old.twins = unstable::twins(renderer, &render)?.0;
        }
        Ok(old)
    }

    fn stored(record: &Record, new_chart: &Chart) -> Result<Self, Failure> {
        Ok(Self {
            chart: Some(record.chart.clone()),
            revision: record.revision,
            values: record.values.clone(),
            computed: record.values.computed(new_chart.helm()),
            objects: Object::stored("the manifest", record.manifest.as_bytes())?,
            hooks: Object::stored("a hook", record.hooks.as_bytes())?,
            notes: record.notes.clone(),
            crds: record.crd_files().cloned().collect(),
            merge: record.merge,
            is_same_chart: record.has_chart(new_chart),
            is_stored: true,
            ..Self::default()
        })
    }

    /// The chart is known only by what its documents say of it.
    fn printed(manifest: &str, values: &UserValues, request: &Request) -> Result<Self, Failure> {
        if request.strategy == Strategy::ReuseValues {
            let cause = "--reuse-values needs the installed chart's defaults, so give that chart or a release Secret";
            return Err(Failure::new(FindingKind::RenderError, cause));
        }
        let objects = Object::stored("the manifest", manifest.as_bytes())?;
        let new = name_of(request.chart);
        let name = objects.iter().find_map(|it| it.template.split_once('/')).map_or(&*new.name, |(name, _)| name);
        let version = objects.iter().find_map(|object| {
            let labels = &object.json().ok()?["metadata"]["labels"];
            let label = text(labels.get("helm.sh/chart").unwrap_or(&labels["chart"]));
            Some(label.strip_prefix(name)?.strip_prefix('-')?.replace('_', "+"))
                .filter(|version| version.trim_start_matches('v').starts_with(|it: char| it.is_ascii_digit()))
        });
        let is_same_chart = name == new.name && version.as_ref().is_none_or(|version| *version == new.version);
        let chart = ChartName { name: name.into(), version: version.unwrap_or_default(), app_version: String::new() };
        Ok(Self {
            chart: Some(if is_same_chart && !chart.version.is_empty() { new } else { chart }),
            revision: 1,
            values: StoredValues { user: values.values.clone(), defaults: Map::new(), sources: values.sources.clone() },
            computed: values.values.clone(),
            objects,
            is_manifest_only: true,
            is_same_chart,
            is_stored: true,
            ..Self::default()
        })
    }

    /// Takes in what only a render of the old chart can tell.
    fn learn(&mut self, renderer: &Renderer, render: &Render, secrets: &mut Secrets) {
        let (Ok(Manifest { crds, .. }), Some(computed)) = (&render.manifest, &render.computed_values) else { return };
        let explainer = Explainer::new(renderer.chart, render);
        secrets.add_traced(&explainer, computed);
        self.unused = Some(explainer.unused(renderer).into_iter().map(|unused| unused.path).collect());
        (self.computed, self.crds, self.has_all_crds) = (computed.clone(), crds.clone(), true);
    }

    /// The objects that it left in the cluster, by kind and then name.
    pub fn remains(&self) -> Vec<&Object> {
        let stays = |hook: &&Object| {
            let has_run = ["-install", "-upgrade"].iter().any(|event| hook.annotation("helm.sh/hook").contains(event));
            has_run && !hook.annotation("helm.sh/hook-delete-policy").contains("hook-succeeded")
        };
        let mut remains: Vec<_> = self.objects.iter().chain(self.hooks.iter().filter(stays)).collect();
        remains.sort_by_key(|&object| (&object.head.kind, &object.head.name));
        remains
    }
}
