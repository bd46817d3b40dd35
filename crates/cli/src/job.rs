//! A render that is ready to run, and the explanation of its failure.

use chartroom_chart::{Chart, Error, File, Options, Render, SizeLimits, UserValues};
use chartroom_explain::{Explainer, Renderer};
use chartroom_model::{RenderEnv, SourceKind};
use chartroom_value::HelmVersion;

use crate::report::Diagnosed;

/// Everything that a render needs.
pub struct Job {
    pub chart: Chart,
    pub user: UserValues,
    pub options: Options,
    pub env: RenderEnv,
}

impl Job {
    pub fn renderer(&self) -> Renderer<'_> {
        Renderer::offline(&self.chart, self.user.clone(), self.options.clone(), self.env.clone())
    }

    /// Explains the `error` of an `untraced` render, which it repeats with a trace where that tells more.
    pub fn diagnose(&self, error: &Error, untraced: &Render) -> Diagnosed {
        let traced = self.renderer().retrace(error);
        let findings = Explainer::new(&self.chart, traced.as_ref().unwrap_or(untraced)).errors();
        Diagnosed { error: error.clone(), findings }
    }
}

pub fn load_chart(files: Vec<File>, helm: HelmVersion, sizes: SizeLimits) -> Result<Chart, Diagnosed> {
    let text_of = |path: &str| files.iter().find(|file| file.path == path).map(|file| &file.data);
    Chart::load(files.clone(), helm, sizes).map_err(|error| Diagnosed::unreadable(error, SourceKind::Chart, text_of))
}
