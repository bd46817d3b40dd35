//! A render that is ready to run, and the explanation of its failure.

use chartroom_chart::{Chart, Error, ErrorKind, File, Options, Render, SizeLimits, UserValues, render};
use chartroom_explain::Explainer;
use chartroom_model::SourceKind;
use chartroom_template::SeededHost;
use chartroom_value::HelmVersion;

use crate::report::Diagnosed;

/// Everything that a render needs.
pub struct Job {
    pub chart: Chart,
    pub user: UserValues,
    pub options: Options,
    /// Render with a clone, so that every render of the job sees the same time and randomness.
    pub host: SeededHost,
}

impl Job {
    pub fn traced(&self) -> Render {
        let options = Options { trace: true, ..self.options.clone() };
        render(&self.chart, self.user.clone(), &options, &mut self.host.clone())
    }

    /// Explains the `error` of an `untraced` render, which it repeats with a trace where that tells more.
    pub fn diagnose(&self, error: &Error, untraced: &Render) -> Diagnosed {
        let repeats = match &error.kind {
            ErrorKind::Template(fault) => !fault.is_limit(),
            kind => matches!(kind, ErrorKind::Manifest { .. }),
        };
        let traced = repeats.then(|| self.traced());
        let findings = Explainer::new(&self.chart, traced.as_ref().unwrap_or(untraced)).errors();
        Diagnosed { error: error.clone(), findings }
    }
}

pub fn load_chart(files: Vec<File>, helm: HelmVersion, sizes: SizeLimits) -> Result<Chart, Diagnosed> {
    let text_of = |path: &str| files.iter().find(|file| file.path == path).map(|file| &file.data);
    Chart::load(files.clone(), helm, sizes).map_err(|error| Diagnosed::unreadable(error, SourceKind::Chart, text_of))
}
