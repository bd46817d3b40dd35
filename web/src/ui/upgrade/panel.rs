//! The frame of an answer about the upgrade.

use std::rc::Rc;

use chartroom_model::Problem;
use yew::prelude::*;

use crate::effects::upgrade::Answer;
use crate::store::Store;
use crate::ui::controls::Empty;
use crate::ui::findings::failure;
use crate::ui::review::FindingList;

fn problem(store: &Store, problem: &Problem) -> Html {
    html! {
        <div class="findings problem" role="alert">
            if problem.findings.is_empty() {
                {failure(store, problem)}
            } else {
                <FindingList findings={problem.findings.clone()} />
            }
        </div>
    }
}

/// An answer as `draw` has it. After a failure the last good one stays, dimmed, beneath the error.
pub fn panel<T>(store: &Store, answer: &Answer<T>, draw: impl FnOnce(&Rc<T>) -> Html) -> Html {
    let class = classes!("column", "answer", answer.problem.is_some().then_some("outdated"));
    html! {
        <div {class} aria-busy={answer.busy.to_string()}>
            {answer.problem.as_ref().map(|it| problem(store, it))}
            if let Some(good) = &answer.last_good {
                <div class="scroller">{draw(good)}</div>
            } else if answer.problem.is_none() {
                <Empty title="Working out the upgrade…"><progress aria-label="Working out the upgrade" /></Empty>
            }
        </div>
    }
}
