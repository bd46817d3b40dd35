//! A chart with its spec resolved, ready to render.

use std::rc::Rc;

use chartroom_chart::{Chart, Error, File, Options, Render, UserValues, ValuesFile};
use chartroom_explain::{Crds, Explainer, Renderer};
use chartroom_model::{Finding, Problem, RenderEnv, RenderOptions, RenderSpec, SourceKind, ValuesSpec};
use chartroom_template::KubeVersion;
use chartroom_value::HelmVersion;

use crate::failure::{Failure, unexplained};

/// Everything that a render needs.
#[derive(Clone)]
pub struct Job {
    /// The chart.
    pub chart: Rc<Chart>,
    /// The merged values of the spec.
    pub user: UserValues,
    /// The release, the capabilities and the limits.
    pub options: Options,
    /// The clock and the randomness.
    pub env: RenderEnv,
    /// The CRDs of the spec. A job that only renders has none.
    pub crds: Rc<Crds>,
    /// The spec's values, if they were merged without a record. A failure merges them again, to say more.
    pub(crate) unrecorded: Option<ValuesSpec>,
}

impl Job {
    /// A job that records how the values merge, as findings and reviews need.
    pub fn new(chart: Rc<Chart>, spec: &RenderSpec, env: RenderEnv) -> Result<Self, Failure> {
        let options = options(&spec.options, chart.helm(), Options::new(chart.helm()))?;
        let user = user_values(UserValues::recording(), &spec.values, chart.helm(), chart.files())?;
        let crds = Crds::read(&spec.options.crds)?.into();
        Ok(Self { chart, user, options, env, crds, unrecorded: None })
    }

    /// A job that only renders, which is quicker.
    pub fn quick(chart: Rc<Chart>, spec: &RenderSpec, env: RenderEnv) -> Result<Self, Failure> {
        let usual = Options::new(chart.helm());
        Self::unrecorded(chart, spec, env, usual)
    }

    /// A quick job for a small download. Its render fails if it needs keys, time zones, Jinja or a whole validator.
    pub fn lean(chart: Rc<Chart>, spec: &RenderSpec, env: RenderEnv) -> Result<Self, Failure> {
        let usual = Options::lean(chart.helm());
        Self::unrecorded(chart, spec, env, usual)
    }

    fn unrecorded(chart: Rc<Chart>, spec: &RenderSpec, env: RenderEnv, usual: Options) -> Result<Self, Failure> {
        let options = options(&spec.options, chart.helm(), usual)?;
        let user = user_values(UserValues::default(), &spec.values, chart.helm(), chart.files())?;
        Ok(Self { chart, user, options, env, crds: Rc::default(), unrecorded: Some(spec.values.clone()) })
    }

    /// A renderer whose `lookup` finds nothing.
    pub fn renderer(&self) -> Renderer<'_> {
        Renderer::offline(&self.chart, self.user.clone(), self.options.clone(), self.env.clone())
    }

    /// Renders as `helm template` does. If the manifest is an error, [`Job::explain`] places its cause.
    pub fn render(&self) -> Render {
        self.renderer().render()
    }

    /// What Helm writes to standard error during `render`.
    pub fn warnings(&self, render: &Render) -> Vec<String> {
        let deprecation = self.chart.metadata().deprecated.then(|| "this chart is deprecated".to_owned());
        deprecation.into_iter().chain(render.history.warnings.iter().cloned()).collect()
    }

    /// Everything that the user should know of a render, worst first. The traced render comes with it.
    pub fn findings(&self, show_secrets: bool) -> (Vec<Finding>, Render) {
        let renderer = self.renderer();
        let render = renderer.traced();
        let findings = Explainer::new(&self.chart, &render)
            .showing_secrets(show_secrets)
            .with_crds(&self.crds)
            .findings(&renderer);
        (findings, render)
    }

    /// Helm's words for the `error` of a `render`, with findings that place its cause. `renderer` made that render.
    pub fn explain(&self, mut renderer: Renderer, render: &Render, error: &Error, show_secrets: bool) -> Problem {
        if let Some(spec) = &self.unrecorded
            && let Ok(user) = user_values(UserValues::recording(), spec, self.chart.helm(), self.chart.files())
        {
            renderer.user = user;
        }
        let traced = renderer.retrace(error);
        let explainer = Explainer::new(&self.chart, traced.as_ref().unwrap_or(render)).showing_secrets(show_secrets);
        let problem = Problem::new(explainer.mask().message(&error.to_string()));
        Problem { findings: explainer.errors(), warnings: render.history.warnings.clone(), ..problem }
    }

    /// Helm's words alone for the error of a render, with what the full worker could add.
    pub fn unexplained(error: &Error) -> Problem {
        unexplained(error)
    }
}

/// Lays `spec` over the `usual` options.
pub(crate) fn options(spec: &RenderOptions, helm: HelmVersion, usual: Options) -> Result<Options, Problem> {
    let mut options = usual;
    let release = spec.release.or(&spec.fallback);
    options.release.name = release.name.unwrap_or(options.release.name);
    options.release.namespace = release.namespace.unwrap_or(options.release.namespace);
    options.release.is_upgrade = spec.is_upgrade;
    if let Some(text) = &spec.kube_version {
        options.capabilities.kube_version = KubeVersion::parse(text, helm)
            .map_err(|error| Problem::in_options(format!("invalid kube version '{text}': {error}")))?;
    }
    options.capabilities.api_versions.extend(spec.api_versions.iter().cloned());
    options.skip_schema_validation = spec.skip_schema_validation;
    options.images.clone_from(&spec.images);
    let limits = &mut options.limits;
    limits.steps = spec.limits.steps.unwrap_or(limits.steps);
    limits.bytes = spec.limits.bytes.unwrap_or(limits.bytes);
    limits.calls = spec.limits.calls.map_or(limits.calls, |calls| calls.try_into().unwrap_or(u32::MAX));
    Ok(options)
}

/// Lays the values of `spec` over `base`. `--set-file` reads from `chart_files` what the spec does not have.
pub fn user_values(
    base: UserValues,
    spec: &ValuesSpec,
    helm: HelmVersion,
    chart_files: &[File],
) -> Result<UserValues, Failure> {
    let files = spec.files.iter().map(|file| ValuesFile { name: file.name.clone(), text: file.content.bytes().into() });
    let files: Vec<_> = files.collect();
    let mut read_file = |path: &str| match spec.set_files.iter().find(|file| file.name == path) {
        Some(file) => Ok(file.content.bytes().to_vec()),
        None => File::read_among(chart_files, path),
    };
    base.merge(&files, &spec.settings, helm, &mut read_file).map_err(|error| {
        let file = error.place.as_ref().and_then(|place| files.iter().find(|file| file.name == place.file));
        let source = if file.is_some() { SourceKind::Values } else { SourceKind::Set };
        let settings = || spec.settings.iter().flat_map(|setting| [&*setting.text, "\n"]).collect::<String>().into();
        Failure::unreadable(error, source, Some(file.map_or_else(settings, |file| file.text.clone())))
    })
}
