//! A chart that stays parsed from one request to the next.

use std::collections::BTreeMap;
use std::rc::Rc;

use bstr::ByteSlice;
use chartroom_chart::{
    Chart, File, Options, Render, Selection, SizeLimits, UserValues, flatten, from_folder, pack, render, unpack,
};
use chartroom_protocol::{
    ChartName, Edit, Files, Inputs, Kept, Object, Problem, Rendered, Reply, Request, Surroundings,
};
use chartroom_template::SeededHost;
use chartroom_value::{HelmVersion, Map, Value, yaml};

use crate::assist::{self, KnownValues};
use crate::inputs;
use crate::objects::Index;
use crate::stop::Stop;

/// Answers requests about one chart.
pub struct Session {
    pub(crate) surroundings: Surroundings,
    /// Decides which heavy parts the program links.
    default_options: fn(HelmVersion) -> Options,
    files: BTreeMap<String, File>,
    /// The last chart that loaded. The next one reuses its parses.
    chart: Option<Rc<Chart>>,
    /// Whether `files` changed since then.
    edited: bool,
    index: Index,
    values: Option<KnownValues>,
    /// The whole manifest of the last [`Request::Rerender`].
    last_manifest: Rc<String>,
}

impl Session {
    /// A session with no chart yet.
    pub fn new(surroundings: Surroundings, default_options: fn(HelmVersion) -> Options) -> Self {
        Self {
            surroundings,
            default_options,
            files: BTreeMap::new(),
            chart: None,
            edited: false,
            index: Index::default(),
            values: None,
            last_manifest: Rc::default(),
        }
    }

    /// Handles one request.
    pub fn answer<I>(&mut self, request: Request<I>) -> Result<Reply, Problem> {
        let limits = SizeLimits::default();
        Ok(match request {
            Request::Edit(edit) => {
                self.edit(edit);
                Reply::Done
            }
            Request::Unpack(archive) => Reply::Files(editable(unpack(archive.bytes(), limits).map_err(Problem::new)?)?),
            Request::Sift(files) => {
                let files = files.into_iter().map(|(path, content)| File::new(path, content.bytes())).collect();
                Reply::Files(editable(from_folder(files, limits).map_err(Problem::new)?)?)
            }
            Request::Pack => self.pack()?,
            Request::Render(inputs) => Reply::Rendered(self.render(&inputs)?),
            Request::Rerender(inputs) => self.rerender(&inputs)?,
            Request::Inquire(_) => return Err(Problem::new("only the full worker answers inquiries")),
            Request::Functions => Reply::Functions(assist::functions(self.helm())),
            Request::Value { from, path } => {
                Reply::Value(self.values.as_ref().map(|known| known.describe(&from, &path)))
            }
        })
    }

    pub(crate) fn edit(&mut self, Edit(changes): Edit) {
        self.edited |= !changes.is_empty();
        for (path, content) in changes {
            match content {
                Some(content) => self.files.insert(path.clone(), File::new(path, content.bytes())),
                None => self.files.remove(&path),
            };
        }
    }

    pub(crate) fn file(&self, path: &str) -> Option<&[u8]> {
        Some(&self.files.get(path)?.data)
    }

    /// The Helm of the last render.
    pub(crate) fn helm(&self) -> HelmVersion {
        self.chart.as_ref().map(|chart| chart.helm()).unwrap_or_default()
    }

    pub(crate) fn chart(&mut self, helm: HelmVersion) -> Result<Rc<Chart>, Stop> {
        if let Some(chart) = self.chart.as_ref().filter(|chart| !self.edited && chart.helm() == helm) {
            return Ok(chart.clone());
        }
        let chart = Rc::new(load(self.files.values().cloned().collect(), self.chart.as_deref(), helm)?);
        (self.chart, self.edited) = (Some(chart.clone()), false);
        Ok(chart)
    }

    fn pack(&mut self) -> Result<Reply, Problem> {
        let chart = self.chart(self.helm())?;
        let (name, version) = (&chart.metadata().name, &chart.metadata().version);
        let archive = pack(name, chart.files()).map_err(Problem::new)?;
        Ok(Reply::Archive(format!("{name}-{version}.tgz"), archive.into()))
    }

    /// A new one for each render, so that equal input gives equal output.
    pub(crate) fn host(&self) -> SeededHost {
        chartroom_explain::seeded_host(&self.surroundings)
    }

    pub(crate) fn run(&mut self, inputs: &Inputs, trace: bool) -> Result<(Rc<Chart>, Options, Render), Stop> {
        let helm = inputs::helm_version(&inputs.settings);
        let chart = self.chart(helm)?;
        let options = Options { trace, ..inputs::options(&inputs.settings, helm, (self.default_options)(helm))? };
        let base = if trace { UserValues::recording() } else { UserValues::default() };
        let render =
            render(&chart, inputs::user_values(base, inputs, helm, chart.files())?, &options, &mut self.host());
        Ok((chart, options, render))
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

    /// Completion needs some values, and a half-typed values file may be the first that this session sees.
    fn remember_defaults(&mut self) {
        if let Some(chart) = self.chart.clone().filter(|_| self.values.is_none()) {
            let options = Options::lean(chart.helm());
            self.remember_values(&Render::of_values(&chart, UserValues::default(), &options));
        }
    }

    pub(crate) fn rerender(&mut self, inputs: &Inputs) -> Result<Reply, Stop> {
        let rendered = self.render(inputs)?;
        let kept = Kept::between(&self.last_manifest, &rendered.manifest);
        let manifest = kept.middle(&rendered.manifest).to_owned().into();
        self.last_manifest = rendered.manifest;
        Ok(Reply::Rerendered(Rendered { manifest, ..rendered }, kept))
    }

    pub(crate) fn render(&mut self, inputs: &Inputs) -> Result<Rendered, Stop> {
        let (chart, _, render) = self.run(inputs, false).inspect_err(|_| self.remember_defaults())?;
        self.remember_values(&render);
        let manifest = match &render.manifest {
            Ok(manifest) => manifest,
            Err(error) => return Err(Stop::Render(error.clone(), chart, render.into())),
        };
        let (printed, objects) = self.print(&render);
        Ok(Rendered {
            chart: ChartName { name: chart.metadata().name.clone(), version: chart.metadata().version.clone() },
            objects,
            manifest: text(&printed),
            notes: manifest.notes.as_ref().map(|notes| text(&notes.text)).unwrap_or_default(),
            warnings: warnings(&chart, &render),
            user_values: as_yaml(render.user_values)?,
            computed_values: as_yaml(render.computed_values.unwrap_or_default())?,
        })
    }
}

/// Loads a chart, with the parses of a `previous` one where the files are the same.
pub(crate) fn load(mut files: Vec<File>, previous: Option<&Chart>, helm: HelmVersion) -> Result<Chart, Stop> {
    // The order of a walk through the folder, which `helm package` keeps.
    files.sort_by(|one, other| one.path.split('/').cmp(other.path.split('/')));
    let loaded = match previous {
        Some(previous) => previous.reload(files, helm),
        None => Chart::load(files, helm, SizeLimits::default()),
    };
    loaded.map_err(Stop::Chart)
}

/// What Helm writes to standard error.
pub(crate) fn warnings(chart: &Chart, render: &Render) -> Vec<String> {
    let deprecation = chart.metadata().deprecated.then(|| "this chart is deprecated".to_owned());
    deprecation.into_iter().chain(render.history.warnings.iter().cloned()).collect()
}

fn text(bytes: &[u8]) -> Rc<String> {
    Rc::new(bytes.to_str_lossy().into_owned())
}

fn as_yaml(values: Map) -> Result<Rc<String>, Problem> {
    yaml::to_yaml(&Value::Map(values)).map(|bytes| text(&bytes)).map_err(Problem::new)
}

fn editable(files: Vec<File>) -> Result<Files, Problem> {
    if files.is_empty() {
        return Err(Problem::new("the chart has no files"));
    }
    Ok(flatten(files, SizeLimits::default()).into_iter().map(|file| (file.path, file.data.to_vec().into())).collect())
}
