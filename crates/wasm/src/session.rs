//! A chart that stays parsed from one request to the next.

use std::collections::BTreeMap;
use std::rc::Rc;

use chartroom_chart::{Chart, File, Selection, SizeLimits, flatten, from_folder, pack, render, unpack};
use chartroom_protocol::{ChartName, Edit, Files, Inputs, Problem, Rendered, Reply, Request, Surroundings};
use chartroom_template::{Extras, SeededHost, Timestamp};
use chartroom_value::{HelmVersion, Map, Value, yaml};

use crate::assist::{self, KnownValues};
use crate::objects::Index;
use crate::{inputs, problem};

/// Answers requests about one chart.
pub struct Session {
    surroundings: Surroundings,
    extras: Extras,
    files: BTreeMap<String, File>,
    /// The last chart that loaded. The next one reuses its parses.
    chart: Option<Rc<Chart>>,
    /// Whether `files` changed since then.
    edited: bool,
    index: Index,
    values: Option<KnownValues>,
}

impl Session {
    /// A session with no chart yet.
    pub fn new(surroundings: Surroundings, extras: Extras) -> Self {
        Self {
            surroundings,
            extras,
            files: BTreeMap::new(),
            chart: None,
            edited: false,
            index: Index::default(),
            values: None,
        }
    }

    /// Handles one request.
    pub fn answer(&mut self, request: Request) -> Result<Reply, Problem> {
        let limits = SizeLimits::default();
        Ok(match request {
            Request::Edit(edit) => {
                self.edit(edit);
                Reply::Done
            }
            Request::Unpack(archive) => {
                Reply::Files(editable(unpack(archive.bytes(), limits).map_err(problem::of_chart)?)?)
            }
            Request::Sift(files) => {
                let files = files.into_iter().map(|(path, content)| File::new(path, content.bytes())).collect();
                Reply::Files(editable(from_folder(files, limits).map_err(problem::of_chart)?)?)
            }
            Request::Pack => self.pack()?,
            Request::Render(inputs) => Reply::Rendered(self.render(&inputs)?),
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
    fn helm(&self) -> HelmVersion {
        self.chart.as_ref().map(|chart| chart.helm()).unwrap_or_default()
    }

    fn chart(&mut self, helm: HelmVersion) -> Result<Rc<Chart>, Problem> {
        if let Some(chart) = self.chart.as_ref().filter(|chart| !self.edited && chart.helm() == helm) {
            return Ok(chart.clone());
        }
        // The order of a walk through the folder, which `helm package` keeps.
        let mut files: Vec<_> = self.files.values().cloned().collect();
        files.sort_by(|one, other| one.path.split('/').cmp(other.path.split('/')));
        let loaded = match &self.chart {
            Some(previous) => previous.reload(files, helm),
            None => Chart::load(files, helm, SizeLimits::default()),
        };
        let chart = Rc::new(loaded.map_err(problem::of_chart)?);
        (self.chart, self.edited) = (Some(chart.clone()), false);
        Ok(chart)
    }

    fn pack(&mut self) -> Result<Reply, Problem> {
        let chart = self.chart(self.helm())?;
        let (name, version) = (&chart.metadata().name, &chart.metadata().version);
        let archive = pack(name, chart.files()).map_err(problem::of_chart)?;
        Ok(Reply::Archive(format!("{name}-{version}.tgz"), archive.into()))
    }

    /// A new one for each render, so that equal input gives equal output.
    fn host(&self) -> SeededHost {
        let Surroundings { seed, now, time_zone } = &self.surroundings;
        SeededHost::new(*seed, Timestamp { seconds: *now, nanoseconds: 0 }).in_zone(time_zone)
    }

    fn render(&mut self, inputs: &Inputs) -> Result<Rendered, Problem> {
        let helm = inputs::helm_version(&inputs.settings);
        let chart = self.chart(helm)?;
        let options = inputs::options(&inputs.settings, helm, self.extras)?;
        let user = inputs::user_values(inputs, helm, chart.files())?;
        let render = render(&chart, user, &options, &mut self.host());
        if let Some((chart, values)) = render.resolved.clone().zip(render.computed_values.clone()) {
            self.values = Some(KnownValues { chart, values });
        }
        let manifest = render.manifest.as_ref().map_err(|error| problem::of_render(error, &render))?;
        let printed = manifest.print(Selection { include_crds: true, ..Selection::default() });
        let objects = render.resolved.as_ref().map(|resolved| self.index.objects(manifest, &printed, resolved));
        Ok(Rendered {
            chart: ChartName { name: chart.metadata().name.clone(), version: chart.metadata().version.clone() },
            objects: objects.unwrap_or_default(),
            manifest: text(&printed),
            notes: manifest.notes.as_ref().map(|notes| text(&notes.text)).unwrap_or_default(),
            user_values: as_yaml(render.user_values)?,
            computed_values: as_yaml(render.computed_values.unwrap_or_default())?,
        })
    }
}

fn text(bytes: &[u8]) -> Rc<String> {
    String::from_utf8_lossy(bytes).into_owned().into()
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
