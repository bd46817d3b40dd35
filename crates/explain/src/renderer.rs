//! Renders one chart with one set of values, as often as a question needs.

use std::collections::BTreeSet;

use chartroom_chart::{Chart, Error, ErrorKind, Manifest, Options, Render, UserValues, render};
use chartroom_kube_model::Catalog;
use chartroom_model::RenderEnv;
use chartroom_template::{Capabilities, Host, Kind, ObjectQuery, SeededHost, Timestamp};
use chartroom_value::{Map, Value};

/// The second render is this many days later, which is far enough for every part of a date to differ.
const DAYS_TO_SECOND_RENDER: i16 = 400;

/// Reads one object from the cluster, or with an empty name a list. `None` if there is no such object or kind.
pub type Lookup<'a> = &'a dyn Fn(&ObjectQuery) -> Result<Option<serde_json::Value>, String>;

/// All that a render needs. Every render that it makes sees the same clock, randomness and cluster.
#[derive(Clone)]
pub struct Renderer<'a> {
    /// The chart.
    pub chart: &'a Chart,
    /// The user-supplied values. Start from [`UserValues::recording`] for the fullest findings.
    pub user: UserValues,
    /// The release, the capabilities and the limits.
    pub options: Options,
    /// The clock and the randomness.
    pub env: RenderEnv,
    /// Answers `lookup`.
    pub lookup: Lookup<'a>,
}

impl<'a> Renderer<'a> {
    /// A renderer whose `lookup` finds nothing, as under `helm template`.
    pub fn offline(chart: &'a Chart, user: UserValues, options: Options, env: RenderEnv) -> Self {
        Self { chart, user, options, env, lookup: &|_| Ok(None) }
    }

    /// Renders as quickly as possible, with no trace.
    pub fn render(&self) -> Render {
        render(self.chart, self.user.clone(), &self.options, &mut self.host())
    }

    /// Renders with a trace, which tells where each line and value goes.
    pub fn traced(&self) -> Render {
        let options = Options { trace: true, ..self.options.clone() };
        render(self.chart, self.user.clone(), &options, &mut self.host())
    }

    /// Without a cluster, Helm tells templates of APIs that are long gone, and of no kinds. If the traced `render` asked
    /// and was misled, this renderer has the answers that a cluster of the same version would give.
    pub fn for_cluster(&self, render: &Render) -> Option<Self> {
        let trace = render.trace.as_ref()?;
        let answer = |flow| match trace.kind(flow) {
            Kind::Api { name, served } => Some((name.to_string(), *served)),
            _ => None,
        };
        let answers: BTreeSet<_> = trace.flows().filter_map(answer).collect();
        answers.first()?;
        let capabilities = &self.options.capabilities;
        let added = capabilities.api_versions.strip_prefix(&*Capabilities::offline(self.chart.helm()).api_versions)?;
        let mut served = Catalog::new(capabilities.kube_version.as_str(), []).built_in_apis();
        served.extend(added.iter().cloned());
        answers.iter().any(|(name, answer)| served.contains(name) != *answer).then(|| {
            let mut renderer = self.clone();
            renderer.options.capabilities.api_versions = served.into_iter().collect();
            renderer
        })
    }

    /// A traced render as a cluster would get it, and the renderer that made it.
    pub fn traced_for_cluster(self) -> (Self, Render) {
        let render = self.traced();
        let Some(renderer) = self.for_cluster(&render) else { return (self, render) };
        let render = renderer.traced();
        (renderer, render)
    }

    /// Repeats a render that failed with `error`, if a trace can name the values behind that.
    pub fn retrace(&self, error: &Error) -> Option<Render> {
        let tells_more = match &error.kind {
            // A render that used up its budget is too slow to repeat.
            ErrorKind::Template(fault) => !fault.is_limit(),
            kind => matches!(kind, ErrorKind::Manifest { .. }),
        };
        tells_more.then(|| self.traced())
    }

    /// The manifest with other user values, unless that render fails.
    pub fn with_values(&self, values: &Map) -> Option<Manifest> {
        self.manifest(values, &self.options, &self.env)
    }

    /// The manifest of the same upgrade made at another time, with other randomness and as a later revision.
    pub fn second_render(&self, values: &Map) -> Option<Manifest> {
        let mut options = self.options.clone();
        options.release.revision = options.release.revision.saturating_add(options.release.is_upgrade.into());
        self.manifest(values, &options, &self.env.shifted(DAYS_TO_SECOND_RENDER))
    }

    fn manifest(&self, values: &Map, options: &Options, env: &RenderEnv) -> Option<Manifest> {
        let user = UserValues { values: values.clone(), ..UserValues::default() };
        render(self.chart, user, options, &mut ClusterHost::new(env, self.lookup)).manifest.ok()
    }

    /// A new host with this clock, randomness and cluster.
    pub fn host(&self) -> impl Host + use<'a> {
        ClusterHost::new(&self.env, self.lookup)
    }
}

/// A host with the clock and the randomness of `env`, and no cluster.
pub fn seeded_host(env: &RenderEnv) -> SeededHost {
    SeededHost::new(env.seed, Timestamp { seconds: env.now, nanoseconds: env.nanoseconds }).in_zone(&env.time_zone)
}

/// A host that can see a cluster.
struct ClusterHost<'a> {
    seeded: SeededHost,
    lookup: Lookup<'a>,
    hides_keys: bool,
}

impl<'a> ClusterHost<'a> {
    fn new(env: &RenderEnv, lookup: Lookup<'a>) -> Self {
        Self { seeded: seeded_host(env), lookup, hides_keys: env.hides_keys }
    }
}

impl Host for ClusterHost<'_> {
    fn now(&mut self) -> Timestamp {
        self.seeded.now()
    }

    fn fill_random(&mut self, bytes: &mut [u8]) {
        self.seeded.fill_random(bytes);
    }

    fn start_draw(&mut self, purpose: &[u8]) {
        self.seeded.start_draw(purpose);
    }

    fn shows_keys(&self) -> bool {
        !self.hides_keys
    }

    fn time_zone(&self) -> &str {
        self.seeded.time_zone()
    }

    fn lookup(&mut self, query: &ObjectQuery) -> Result<Map, String> {
        Ok((self.lookup)(query)?.and_then(|object| unstructured(&object).as_map().cloned()).unwrap_or_default())
    }
}

/// A Kubernetes object as templates see it. Unlike values, it keeps its integers.
pub fn unstructured(json: &serde_json::Value) -> Value {
    match json {
        serde_json::Value::Array(items) => Value::List(items.iter().map(unstructured).collect()),
        serde_json::Value::Object(fields) => {
            Value::Map(fields.iter().map(|(name, value)| (name.as_str(), unstructured(value))).collect())
        }
        other => other.as_i64().map_or_else(|| other.into(), Value::int64),
    }
}
