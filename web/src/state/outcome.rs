//! What the worker made of the workspace.

use std::rc::Rc;

use chartroom_protocol::{Problem, Rendered};

#[derive(Clone, Default, PartialEq)]
pub struct Outcome {
    /// The last render that succeeded. It is out of date while there is a `problem`.
    pub rendered: Option<Rc<Rendered>>,
    pub problem: Option<Rc<Problem>>,
    pub busy: bool,
    pub milliseconds: u32,
    /// Counts the user's requests to render the same input again.
    pub attempt: u32,
}

#[derive(Clone, PartialEq)]
pub enum OutcomeAction {
    Succeeded(Rc<Rendered>, u32),
    Failed(Rc<Problem>),
    Retry,
}

impl Outcome {
    pub fn apply(&mut self, action: OutcomeAction) {
        self.busy = matches!(action, OutcomeAction::Retry);
        match action {
            OutcomeAction::Succeeded(rendered, milliseconds) => {
                (self.rendered, self.problem, self.milliseconds) = (Some(rendered), None, milliseconds);
            }
            OutcomeAction::Failed(problem) => self.problem = Some(problem),
            OutcomeAction::Retry => self.attempt += 1,
        }
    }
}
