//! What the worker made of the workspace.

use std::rc::Rc;

use chartroom_model::{Finding, Problem};
use chartroom_protocol::Rendered;

type Explanation = Result<Rc<Vec<Finding>>, Problem>;

#[derive(Clone, Default, PartialEq)]
pub struct Outcome {
    /// Counts the changes that call for a render. Answers about any but the last are dropped.
    pub edit: u32,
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
    /// The findings that had a fix when that was last looked for. They outlast an edit, so that no button flickers.
    pub fixable: Rc<Vec<Finding>>,
    /// Counts the times that either kind of findings was set.
    pub revision: u32,
    pub milliseconds: u32,
    /// Counts the user's requests to render the same input again.
    pub attempt: u32,
}

#[derive(Clone, PartialEq)]
pub enum OutcomeAction {
    Rendered { edit: u32, answer: Result<Rc<Rendered>, Rc<Problem>>, milliseconds: u32 },
    Explained { edit: u32, answer: Explanation },
    Reviewed(Rc<Vec<Finding>>),
    Fixable(Rc<Vec<Finding>>),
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
            OutcomeAction::Rendered { edit, .. } | OutcomeAction::Explained { edit, .. } if edit != self.edit => {}
            OutcomeAction::Rendered { answer: Ok(rendered), milliseconds, .. } => {
                if self.problem.take().is_some() {
                    self.set_findings(Rc::default());
                }
                self.rendered = Some(rendered);
                self.milliseconds = milliseconds;
                self.busy = false;
                self.explaining = true;
            }
            OutcomeAction::Rendered { answer: Err(problem), .. } => {
                self.set_findings(problem.findings.clone().into());
                self.problem = Some(problem);
                self.busy = false;
                self.explaining = false;
            }
            OutcomeAction::Explained { answer, .. } => {
                self.set_findings(answer.clone().unwrap_or_default());
                self.explaining = false;
                self.unexplained = answer.err().map(|problem| problem.message);
            }
            OutcomeAction::Reviewed(findings) => {
                self.reviewed = findings;
                self.revision += 1;
            }
            OutcomeAction::Fixable(findings) => self.fixable = findings,
            OutcomeAction::Retry => self.attempt += 1,
        }
    }

    /// Forgets every result.
    pub fn clear(&mut self) {
        *self = Self { edit: self.edit, attempt: self.attempt, ..Self::default() };
    }

    /// Notes that the workspace has changed.
    pub fn outdate(&mut self, has_chart: bool) {
        self.edit += 1;
        self.busy = has_chart;
    }

    fn set_findings(&mut self, findings: Rc<Vec<Finding>>) {
        self.findings = findings;
        self.unexplained = None;
        self.revision += 1;
    }
}
