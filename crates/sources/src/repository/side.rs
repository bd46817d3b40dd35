//! One side of a release, from its declaration to a job that can be rendered.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_chart::{Chart, UserValues};
use chartroom_model::{Files, Problem, ReleaseName, RenderOptions, RenderSpec, ValuesSpec};
use chartroom_review::PostRenderer;
use chartroom_session::{helm_version, load_spec_files, user_values};
use chartroom_value::{HelmVersion, Map, Value};
use serde_json::Value as Json;

use super::charts::{Charts, Package};
use super::kustomize::post_render;
use super::node::Spot;
use super::outside::CachedOutside;
use super::release::{ChartSource, Layer, Release};
use super::tree::{base_name, child};
use super::values::{Values, merged_defaults};
use crate::place::Result;

/// Releases come sorted by their charts, so a thread needs only the last few.
const KEPT_CHARTS: usize = 4;

/// The charts that one thread has loaded, newest last.
#[derive(Default)]
pub(super) struct Loaded(Vec<(Arc<Files>, Rc<Chart>)>);

pub(super) struct Side<'a> {
    pub release: &'a Release,
    pub package: std::result::Result<Arc<Package>, String>,
    /// The chart's files, as the tool hands them to Helm.
    files: Result<Arc<Files>>,
    pub values: Result<Values<'a>>,
}

impl<'a> Side<'a> {
    /// With `unwraps`, the chart's own `values.yaml` counts as the user's.
    pub fn new(release: &'a Release, charts: &Charts, unwraps: bool) -> Self {
        let package = charts.get(&release.chart);
        let own_values = match &release.chart {
            ChartSource::Folder(tree, folder) if unwraps && release.defaults.is_empty() => {
                tree.file(&child(folder, "values.yaml"), &Spot::default()).ok()
            }
            _ => None,
        };
        let files = package.as_ref().map_err(|cause| release.spot.error(cause)).and_then(|package| {
            let mut files = package.files.clone();
            if own_values.is_some() {
                Arc::make_mut(&mut files).remove("values.yaml");
            } else if !release.defaults.is_empty() {
                Arc::make_mut(&mut files).insert("values.yaml".into(), merged_defaults(release, &package.files)?);
            }
            Ok(files)
        });
        let values = Values::new(release, own_values.map(Layer::File), package.as_ref().ok().map(|it| &*it.files));
        Self { release, package, files, values }
    }

    pub fn has_chart_of(&self, other: &Self) -> bool {
        match (&self.files, &other.files) {
            (Ok(own), Ok(theirs)) => own == theirs,
            (Err(own), Err(theirs)) => own.message == theirs.message,
            _ => false,
        }
    }

    /// Whether the tool would find nothing to do.
    pub fn is_like(&self, other: &Self, helm: HelmVersion) -> bool {
        let [one, two] = [self.release, other.release];
        let has_same_values = match (&self.values, &other.values) {
            (Ok(own), Ok(theirs)) if own.spec == theirs.spec => true,
            _ => self
                .merged(helm)
                .zip(other.merged(helm))
                .is_some_and(|(own, theirs)| Value::Map(own).same_data(&theirs.into())),
        };
        self.has_chart_of(other)
            && has_same_values
            && one.error.as_ref().map(|it| &it.message) == two.error.as_ref().map(|it| &it.message)
            && one.post_renderers == two.post_renderers
            && one.common_metadata == two.common_metadata
            && one.kube_version == two.kube_version
            && one.api_versions == two.api_versions
            && one.caveats.unread == two.caveats.unread
    }

    fn merged(&self, helm: HelmVersion) -> Option<Map> {
        merged(&self.values.as_ref().ok()?.spec, helm)
    }

    /// The chart, and what to render it with.
    pub fn load(
        &self,
        loaded: &mut Loaded,
        usual: &RenderOptions,
        show_secrets: bool,
    ) -> std::result::Result<(Rc<Chart>, RenderSpec), Problem> {
        let release = self.release;
        let problem = |finding: &chartroom_model::Finding| Problem::from(finding.clone());
        release.error.as_deref().map_or(Ok(()), |finding| Err(problem(finding)))?;
        let files = self.files.as_ref().map_err(|finding| problem(finding))?;
        let values = self.values.as_ref().map_err(|finding| problem(finding))?.spec.clone();
        let chart = match loaded.0.iter().position(|(known, _)| known == files) {
            Some(index) => loaded.0.remove(index).1,
            None => {
                let previous = loaded.0.last().map(|(_, chart)| &**chart);
                load_spec_files(files, previous, helm_version(usual.helm)).map_err(|it| it.explain(show_secrets))?
            }
        };
        loaded.0.drain(..loaded.0.len().saturating_sub(KEPT_CHARTS - 1));
        loaded.0.push((files.clone(), chart.clone()));
        let options = RenderOptions {
            release: ReleaseName { name: Some(release.name.clone()), namespace: Some(release.namespace.clone()) },
            kube_version: release.kube_version.clone().or_else(|| usual.kube_version.clone()),
            api_versions: [&*usual.api_versions, &release.api_versions].concat(),
            skip_schema_validation: release.skips_schema || has_remote_schema(&chart),
            ..usual.clone()
        };
        Ok((chart, RenderSpec { values, options }))
    }

    /// Flux's `postRenderers` in turn, and then its `commonMetadata`.
    pub fn post_renderer(&self, shared: &Arc<CachedOutside>) -> Option<PostRenderer> {
        let renderers = self.release.post_renderers.clone();
        let common = self.release.common_metadata.clone();
        if renderers.is_empty() && common.is_null() {
            return None;
        }
        let shared = shared.clone();
        Some(Rc::new(move |objects: Vec<Json>| {
            let objects = objects.into_iter().map(Some).collect();
            let mut objects = renderers.iter().try_fold(objects, |objects, it| post_render(&shared, it, objects))?;
            for metadata in objects.iter_mut().flatten().filter_map(|it| it.get_mut("metadata")?.as_object_mut()) {
                for (field, added) in
                    ["labels", "annotations"].into_iter().filter_map(|it| Some((it, common.get(it)?.as_object()?)))
                {
                    let mut entries = metadata.get(field).and_then(Json::as_object).cloned().unwrap_or_default();
                    entries.extend(added.clone());
                    metadata.insert(field.into(), entries.into());
                }
            }
            Ok(objects)
        }))
    }
}

/// The user's values, unless they cannot be read.
pub(super) fn merged(spec: &ValuesSpec, helm: HelmVersion) -> Option<Map> {
    Some(user_values(UserValues::default(), spec, helm, &[]).ok()?.values)
}

/// Helm downloads what such a schema refers to, and chartroom does not.
fn has_remote_schema(chart: &Chart) -> bool {
    const KEY: &str = "\"$ref\"";
    let is_remote = |after: &[u8]| {
        let value = after.trim_ascii_start().strip_prefix(b":").unwrap_or_default().trim_ascii_start();
        value.starts_with(b"\"http://") || value.starts_with(b"\"https://")
    };
    let mut schemas = chart.files().iter().filter(|file| base_name(&file.path) == "values.schema.json");
    schemas.any(|file| memchr::memmem::find_iter(&file.data, KEY).any(|at| is_remote(&file.data[at + KEY.len()..])))
}
