//! Looking inside the templates of a render.

use chartroom_explain::Inspector;

use crate::job::Job;

impl Job {
    /// Answers questions about the templates of this job's render, also where that fails. Keep it for further ones.
    pub fn inspector(self) -> Inspector {
        Inspector::new(self.chart, self.user, self.options, self.env)
    }
}
