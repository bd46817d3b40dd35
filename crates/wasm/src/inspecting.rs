//! The template inspector of the full worker.

use std::rc::Rc;

use chartroom_explain::Inspector;
use chartroom_model::{Inspected, Inspection, Problem, RenderSpec};
use chartroom_session::{Job, helm_version};

use crate::worker::Worker;

/// The inspector of the last question. Most questions are about the same render as the one before.
#[derive(Default)]
pub struct LastInspector(Option<(RenderSpec, Inspector)>);

impl LastInspector {
    /// Answers `question` about the render of `spec` with the worker's chart.
    pub fn answer(
        &mut self,
        worker: &mut Worker,
        spec: RenderSpec,
        question: &Inspection,
    ) -> Result<Inspected, Problem> {
        let explain = |failure: chartroom_session::Failure| failure.explain(question.show_secrets);
        let chart = worker.chart(helm_version(spec.options.helm)).map_err(explain)?;
        let last = self.0.take().filter(|(own, inspector)| Rc::ptr_eq(inspector.chart(), &chart) && *own == spec);
        let inspector = match last {
            Some((_, inspector)) => inspector,
            None => Job::new(chart, &spec, worker.env.clone()).map_err(explain)?.inspector(),
        };
        Ok(self.0.insert((spec, inspector)).1.answer(question))
    }
}
