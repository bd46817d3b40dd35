//! The comments and the tick of one object.

use std::rc::Rc;

use chartroom_model::{Anchor, ObjectReview};
use yew::prelude::*;

use crate::effects::share::reviewer;
use crate::ui::comments::{Commenting, Thread, anchor_at, line_of};
use crate::ui::icon::Icon;

/// The parts that go into an object's card. Outside a [`Commenting`] there are none.
#[derive(Default)]
pub struct Remarks {
    pub tools: Html,
    pub is_seen: bool,
    /// The thread on the whole object.
    pub above: Html,
    pub on_lines: Vec<(usize, Html)>,
    /// The threads on fields that have no line on show.
    pub below: Html,
    pub on_line: Option<Callback<usize>>,
    pub on_field: Option<Callback<String>>,
}

/// `open` opens or closes the card, or leaves that to its tick.
#[hook]
pub fn use_remarks(object: &Rc<ObjectReview>, shows_lines: bool, open: UseStateSetter<Option<bool>>) -> Remarks {
    let commenting = use_context::<Commenting>();
    let Some(commenting) = commenting else { return Remarks::default() };
    let name = object.anchor(commenting.namespace());
    let whole = Anchor { object: name.clone(), ..Anchor::default() };

    let on_write = commenting.on_write.clone();
    let opened = open.clone();
    let begin = Callback::from(move |anchor: Option<Anchor>| {
        anchor.into_iter().for_each(|anchor| on_write.emit(anchor));
        opened.set(Some(true));
    });
    let comments = commenting.discussion.written().filter(|it| it.on.object == name);
    let unresolved = comments.clone().filter(|comment| !comment.resolved).count();
    let mut anchors = Vec::new();
    for anchor in comments.map(|comment| &comment.on).chain(commenting.writing.iter().filter(|on| on.object == name)) {
        if !anchors.contains(&anchor) {
            anchors.push(anchor);
        }
    }
    let mut above = Html::default();
    let mut on_lines = Vec::new();
    let mut below = Vec::new();
    for on in anchors {
        let line = line_of(object, on).filter(|_| shows_lines);
        let titled = !on.path.is_empty() && (line.is_none() || !on.line.is_empty());
        let thread = html!(<Thread on={on.clone()} {titled} />);
        match line {
            Some(line) => on_lines.push((line, thread)),
            None if on.path.is_empty() => above = thread,
            None => below.push(thread),
        }
    }

    let ticks = commenting.ticks(&name);
    let is_seen = ticks.iter().any(|tick| tick.is_by(&reviewer()));
    let ticked = name.clone();
    let anchor = whole.clone();
    let on_tick = commenting.on_tick.reform(move |_| {
        open.set(None);
        ticked.clone()
    });
    let names: Vec<_> = ticks.iter().map(|tick| tick.name()).collect();
    let title = (!names.is_empty()).then(|| format!("Seen by {}", names.join(", ")));
    let tools = html! {
        <>
            if ticks.len() > usize::from(is_seen) {
                <span class="hint seen-by">{title.clone()}</span>
            }
            <button aria-label={format!("Comment on {name}")} title="Comment" onclick={begin.reform(move |_| Some(anchor.clone()))}>
                {Icon::COMMENT.draw()}{(unresolved > 0).then_some(unresolved)}
            </button>
            <button aria-pressed={is_seen.to_string()} {title} onclick={on_tick}>{Icon::CHECK.draw()}{"Seen"}</button>
        </>
    };
    let object = object.clone();
    Remarks {
        tools,
        is_seen,
        above: html!(if above != Html::default() { <div>{above}</div> }),
        on_lines,
        below: html!(if !below.is_empty() { <div>{for below}</div> }),
        on_line: Some(begin.reform(move |number| anchor_at(&object, &name, number))),
        on_field: Some(begin.reform(move |path| Some(Anchor { path, ..whole.clone() }))),
    }
}
