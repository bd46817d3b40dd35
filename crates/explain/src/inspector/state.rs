//! What the inspector keeps of one render between questions.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use bstr::ByteSlice;
use chartroom_chart::{Chart, Error, File, Options, Render, Resolved, UserValues};
use chartroom_model::{FileLine, RenderEnv, words};
use chartroom_secrets::Mask;
use chartroom_template::Watcher;
use chartroom_template::inspect::{Coverage, Outline, TemplateLine};

use super::offsets::Offsets;
use crate::{Explainer, Renderer};

const LABEL_WIDTH: usize = 80;
const LINE_WIDTH: usize = 200;

const JINJA: &str = "The inspector works on Go templates only, and this one is Jinja.";
const NO_TEMPLATE: &str = "This file is no template, so there is nothing to inspect.";

/// Answers questions about the templates of one render. It renders on its own, and so changes no other render.
pub struct Inspector {
    pub(super) chart: Rc<Chart>,
    user: UserValues,
    options: Options,
    pub(super) env: RenderEnv,
    /// The render as far as the computed values.
    pub(super) values: Render,
    mask: OnceCell<Mask>,
    /// The file of the last question.
    last: RefCell<Option<Rc<OpenFile>>>,
}

pub(super) struct OpenFile {
    pub path: String,
    pub outline: Outline,
    pub offsets: Offsets,
    /// The enabled charts that it belongs to: two if its subchart has two aliases.
    pub owners: Vec<Owner>,
    visit: OnceCell<Visit>,
}

/// An enabled chart, with the keys that lead to its `.Values`.
#[derive(Clone)]
pub(super) struct Owner {
    pub chart: Resolved,
    pub keys: Vec<String>,
}

/// What the render does with a file.
pub(super) struct Visit {
    pub coverage: Coverage,
    pub error: Option<Error>,
    /// Whether it is rendered to its end, and writes only white space.
    pub is_blank: bool,
}

/// Some code on one short line.
pub(super) fn label(code: &[u8]) -> String {
    let code = code.to_str_lossy();
    words::cut(&code.lines().map(str::trim).collect::<Vec<_>>().join(" "), LABEL_WIDTH)
}

/// The line of `file` with this number, counted from 1, and this text.
pub(super) fn file_line(file: &File, line: u32, text: &[u8]) -> FileLine {
    FileLine { file: file.path.clone(), line, text: words::cut(text.to_str_lossy().trim(), LINE_WIDTH) }
}

fn add_owners(chart: &Resolved, keys: &[String], owners: &mut Vec<Owner>) {
    owners.push(Owner { chart: chart.clone(), keys: keys.to_vec() });
    for subchart in &chart.subcharts {
        add_owners(subchart, &[keys, std::slice::from_ref(&subchart.name)].concat(), owners);
    }
}

impl Inspector {
    /// For the render that these make.
    pub fn new(chart: Rc<Chart>, user: UserValues, options: Options, env: RenderEnv) -> Self {
        let values = Render::of_values(&chart, user.clone(), &options);
        Self { chart, user, options, env, values, mask: OnceCell::new(), last: RefCell::default() }
    }

    /// The chart that is inspected.
    pub fn chart(&self) -> &Rc<Chart> {
        &self.chart
    }

    fn renderer(&self, watcher: Option<Watcher>) -> Renderer<'_> {
        Renderer::offline(&self.chart, self.user.clone(), Options { watcher, ..self.options.clone() }, self.env.clone())
    }

    pub(super) fn replay(&self, watcher: Watcher) -> Render {
        self.renderer(Some(watcher)).render()
    }

    pub(super) fn mask(&self) -> &Mask {
        self.mask.get_or_init(|| Explainer::new(&self.chart, &self.renderer(None).traced()).mask().clone())
    }

    pub(super) fn file(&self, path: &str) -> Option<&File> {
        self.chart.files().iter().find(|file| file.path == path)
    }

    /// Every enabled chart, each before its subcharts.
    pub(super) fn owners(&self) -> Vec<Owner> {
        let mut owners = Vec::new();
        self.values.resolved.iter().for_each(|top| add_owners(top, &[], &mut owners));
        owners
    }

    /// The template at `path`, or a sentence on why it cannot be inspected.
    pub(super) fn open(&self, path: &str) -> Result<Rc<OpenFile>, &'static str> {
        if let Some(file) = self.last.borrow().as_ref().filter(|file| file.path == path) {
            return Ok(file.clone());
        }
        let source = self.file(path).ok_or(NO_TEMPLATE)?.data.clone();
        let mut folders = path.match_indices("templates/").map(|(start, _)| &path[..start]);
        let folder = folders.find(|folder| self.file(&format!("{folder}Chart.yaml")).is_some());
        let folder = folder.ok_or(NO_TEMPLATE)?;
        let mut owners = self.owners();
        owners.retain(|owner| owner.chart.folder() == folder);
        if path.ends_with(".j2") && owners.iter().all(|owner| owner.chart.metadata().uses_jinja()) {
            return Err(JINJA);
        }
        let names = owners.iter().map(|owner| format!("{}/{}", owner.chart.full_path, &path[folder.len()..])).collect();
        let file = Rc::new(OpenFile {
            path: path.into(),
            offsets: Offsets::of(&source),
            outline: Outline::new(source, names),
            owners,
            visit: OnceCell::new(),
        });
        self.last.replace(Some(file.clone()));
        Ok(file)
    }

    pub(super) fn visit<'f>(&self, file: &'f OpenFile) -> &'f Visit {
        file.visit.get_or_init(|| {
            let render = RefCell::new(None);
            let coverage = file.outline.coverage(&|watcher| _ = render.replace(Some(self.replay(watcher))));
            let render = render.into_inner();
            let outputs = render.iter().flat_map(|render| &render.outputs).filter(|output| output.file == file.path);
            let blanks: Vec<_> = outputs.map(|output| output.text.trim_ascii().is_empty()).collect();
            let is_blank = !blanks.is_empty() && !blanks.contains(&false);
            Visit { coverage, error: render.and_then(|render| render.manifest.err()), is_blank }
        })
    }

    /// The line of the file at `path` with this number, counted from 1.
    pub(super) fn line(&self, path: &str, line: u32) -> Option<FileLine> {
        let file = self.file(path)?;
        Some(file_line(file, line, file.data.lines().nth(line.checked_sub(1)? as usize).unwrap_or_default()))
    }

    pub(super) fn template_line(&self, at: &TemplateLine) -> Option<FileLine> {
        self.line(&self.values.resolved.as_ref()?.file_of(&at.template)?, at.line)
    }
}
