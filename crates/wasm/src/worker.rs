//! The lean worker, which holds one chart and keeps it parsed from one request to the next.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use bstr::ByteSlice;
use chartroom_chart::{Chart, File, Options, Render, Selection, SizeLimits, UserValues, from_folder, pack, unpack};
use chartroom_model::{ChartName, Content, Edit, Problem, RenderEnv, RenderSpec};
use chartroom_protocol::{Kept, Object, Rendered, Reply, Request};
use chartroom_session::{Failure, Job, editable, helm_version, load_files};
use chartroom_template::Keys;
use chartroom_value::{HelmVersion, Map, Value, yaml};

use crate::assist::{self, KnownValues};
use crate::objects::Index;

/// The functions in which the two workers differ. The linker leaves out whatever only the other one's reach.
pub(crate) struct Build {
    pub job: fn(Rc<Chart>, &RenderSpec, RenderEnv) -> Result<Job, Failure>,
    pub load_failed: fn(Failure) -> Problem,
    pub render_failed: fn(&Job, &Render, &chartroom_chart::Error) -> Problem,
}

/// Answers the requests that it takes to show a chart.
pub struct Worker {
    /// The key code, where a lean worker has been given that.
    pub keys: Option<Keys>,
    pub(crate) env: RenderEnv,
    build: Build,
    pub(crate) files: BTreeMap<String, File>,
    /// The last chart that loaded. The next one reuses its parses.
    chart: Option<Rc<Chart>>,
    /// Whether `files` changed since then.
    edited: bool,
    index: Index,
    values: Option<KnownValues>,
    /// The whole manifest of the last [`Request::Rerender`].
    last_manifest: Arc<String>,
}

impl Worker {
    /// A lean worker with no chart yet.
    pub fn new(env: RenderEnv) -> Self {
        let build = Build {
            job: Job::lean,
            load_failed: Failure::unexplained,
            render_failed: |_, _, error| Job::unexplained(error),
        };
        Self::of(build, env)
    }

    pub(crate) fn of(build: Build, env: RenderEnv) -> Self {
        Self {
            keys: None,
            env,
            build,
            files: BTreeMap::new(),
            chart: None,
            edited: false,
            index: Index::default(),
            values: None,
            last_manifest: Arc::default(),
        }
    }

    /// Handles one request.
    pub fn answer<F>(&mut self, request: Request<F>) -> Result<Reply, Problem> {
        let sizes = SizeLimits::default();
        Ok(match request {
            Request::Edit(edit) => {
                self.edit(edit);
                Reply::Done
            }
            Request::Unpack(archive) => {
                Reply::Files(editable(unpack(archive.bytes(), sizes).map_err(Problem::new)?, sizes)?)
            }
            Request::Sift(files) => {
                let files = files.into_iter().map(|(path, content)| File::new(path, content.bytes())).collect();
                Reply::Files(editable(from_folder(files, sizes).map_err(Problem::new)?, sizes)?)
            }
            Request::Pack => self.pack()?,
            Request::Render(spec) => Reply::Rendered(self.render(&spec)?),
            Request::Rerender(spec) => self.rerender(&spec)?,
            Request::Full(_) => return Err(Problem::new("only the full worker answers this request")),
            Request::Functions => Reply::Functions(assist::functions(self.helm())),
            Request::Value { from, path } => {
                Reply::Value(self.values.as_ref().map(|known| known.describe(&from, &path)))
            }
        })
    }

    fn edit(&mut self, Edit(changes): Edit) {
        self.edited |= !changes.is_empty();
        for (path, content) in changes {
            match content {
                Some(content) => self.files.insert(path.clone(), File::new(path, content.bytes())),
                None => self.files.remove(&path),
            };
        }
    }

    /// The Helm of the last render.
    pub(crate) fn helm(&self) -> HelmVersion {
        self.chart.as_ref().map(|chart| chart.helm()).unwrap_or_default()
    }

    pub(crate) fn chart(&mut self, helm: HelmVersion) -> Result<Rc<Chart>, Failure> {
        if let Some(chart) = self.chart.as_ref().filter(|chart| !self.edited && chart.helm() == helm) {
            return Ok(chart.clone());
        }
        let chart = load_files(self.files.values().cloned().collect(), self.chart.as_deref(), helm)?;
        self.edited = false;
        Ok(self.chart.insert(chart.into()).clone())
    }

    fn pack(&mut self) -> Result<Reply, Problem> {
        let chart = self.chart(self.helm()).map_err(self.build.load_failed)?;
        let metadata = chart.metadata();
        let archive = pack(&metadata.name, chart.files()).map_err(Problem::new)?;
        Ok(Reply::Archive(format!("{}-{}.tgz", metadata.name, metadata.version), archive.into()))
    }

    /// The whole manifest, and where each object is in it.
    pub(crate) fn print(&mut self, render: &Render) -> (Vec<u8>, Vec<Object>) {
        let (Ok(manifest), Some(resolved)) = (&render.manifest, &render.resolved) else { return Default::default() };
        let printed = manifest.print(Selection { include_crds: true, ..Selection::default() });
        let objects = self.index.objects(manifest, &printed, resolved);
        (printed, objects)
    }

    fn remember_values(&mut self, render: &Render) {
        if let Some((chart, values)) = render.resolved.clone().zip(render.computed_values.clone()) {
            self.values = Some(KnownValues { chart, values });
        }
    }

    /// Completion needs some values, and a half-typed values file may be the first that this worker sees.
    fn remember_defaults(&mut self) {
        if let Some(chart) = self.chart.clone().filter(|_| self.values.is_none()) {
            let options = Options::lean(chart.helm());
            self.remember_values(&Render::of_values(&chart, UserValues::default(), &options));
        }
    }

    fn rerender(&mut self, spec: &RenderSpec) -> Result<Reply, Problem> {
        let rendered = self.render(spec)?;
        let kept = Kept::between(&self.last_manifest, &rendered.manifest);
        let manifest = kept.changed(&rendered.manifest).into();
        self.last_manifest = rendered.manifest;
        Ok(Reply::Rerendered(Rendered { manifest, ..rendered }, kept))
    }

    fn render(&mut self, spec: &RenderSpec) -> Result<Rendered, Problem> {
        let chart = self.chart(helm_version(spec.options.helm));
        let job = chart.and_then(|chart| (self.build.job)(chart, spec, self.env.clone()));
        let mut job = job.inspect_err(|_| self.remember_defaults()).map_err(self.build.load_failed)?;
        job.options.extras.keys = job.options.extras.keys.or(self.keys);
        let render = job.render();
        self.remember_values(&render);
        let manifest = render.manifest.as_ref().map_err(|error| (self.build.render_failed)(&job, &render, error))?;
        let (printed, objects) = self.print(&render);
        let metadata = job.chart.metadata();
        Ok(Rendered {
            chart: ChartName {
                name: metadata.name.clone(),
                version: metadata.version.clone(),
                app_version: metadata.app_version.clone(),
            },
            objects,
            manifest: text(&printed),
            notes: manifest.notes.as_ref().map(|notes| text(&notes.text)).unwrap_or_default(),
            raw_manifest: raw(&printed),
            raw_notes: manifest.notes.as_ref().and_then(|notes| raw(&notes.text)),
            warnings: job.warnings(&render),
            user_values: as_yaml(render.user_values)?,
            computed_values: as_yaml(render.computed_values.unwrap_or_default())?,
        })
    }
}

fn text(bytes: &[u8]) -> Arc<String> {
    Arc::new(bytes.to_str_lossy().into_owned())
}

fn as_yaml(values: Map) -> Result<Arc<String>, Problem> {
    yaml::to_yaml(&Value::Map(values)).map(|bytes| text(&bytes)).map_err(Problem::new)
}

/// The bytes that [`text`] would change.
fn raw(bytes: &[u8]) -> Option<Content> {
    str::from_utf8(bytes).is_err().then(|| bytes.to_vec().into())
}
