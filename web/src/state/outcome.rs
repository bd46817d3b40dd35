//! What the worker made of the workspace.

use std::rc::Rc;

use chartroom_model::Finding;
use chartroom_protocol::{Problem, Rendered};

#[derive(Clone, Default, PartialEq)]
pub struct Outcome {
    /// The last render that succeeded. It is out of date while there is a `problem`.
    pub rendered: Option<Rc<Rendered>>,
    pub problem: Option<Rc<Problem>>,
    pub busy: bool,
    /// The errors of `problem`, or else what is known of the last render that was explained.
    pub findings: Rc<Vec<Finding>>,
    /// Whether `rendered` has yet to be explained.
    pub explaining: bool,
    /// Why it could not be.
    pub unexplained: Option<String>,
    /// The findings of the upgrade under review, or its errors.
    pub reviewed: Rc<Vec<Finding>>,
    /// Counts the times that either kind of findings was set.
    pub revision: u32,
    pub milliseconds: u32,
    /// Counts the user's requests to render the same input again.
    pub attempt: u32,
}

#[derive(Clone, PartialEq)]
pub enum OutcomeAction {
    Succeeded(Rc<Rendered>, u32),
    Failed(Rc<Problem>),
    Explained(Rc<Rendered>, Result<Rc<Vec<Finding>>, Problem>),
    Reviewed(Rc<Vec<Finding>>),
    Retry,
}

impl Outcome {
    /// Whether questions about `rendered` can be asked now.
    pub fn is_explained(&self) -> bool {
        self.rendered.is_some() && self.problem.is_none() && !self.explaining
    }

    /// What Helm itself would warn of.
    pub fn warnings(&self) -> &[String] {
        let of_problem = self.problem.as_ref().map(|problem| &problem.warnings[..]);
        of_problem.or(self.rendered.as_ref().map(|rendered| &rendered.warnings[..])).unwrap_or_default()
    }

    pub fn apply(&mut self, action: OutcomeAction) {
        match action {
            OutcomeAction::Succeeded(rendered, milliseconds) => {
                if self.problem.take().is_some() {
                    self.set_findings(Rc::default());
                }
                (self.rendered, self.milliseconds) = (Some(rendered), milliseconds);
                (self.busy, self.explaining) = (false, true);
            }
            OutcomeAction::Failed(problem) => {
                self.set_findings(problem.findings.clone().into());
                (self.problem, self.busy, self.explaining) = (Some(problem), false, false);
            }
            OutcomeAction::Explained(rendered, findings) => {
                if self.explaining && self.rendered.as_ref().is_some_and(|shown| Rc::ptr_eq(shown, &rendered)) {
                    self.set_findings(findings.clone().unwrap_or_default());
                    (self.explaining, self.unexplained) = (false, findings.err().map(|problem| problem.message));
                }
            }
            OutcomeAction::Reviewed(findings) => (self.reviewed, self.revision) = (findings, self.revision + 1),
            OutcomeAction::Retry => (self.busy, self.attempt) = (true, self.attempt + 1),
        }
    }

    fn set_findings(&mut self, findings: Rc<Vec<Finding>>) {
        (self.findings, self.unexplained, self.revision) = (findings, None, self.revision + 1);
    }
}
