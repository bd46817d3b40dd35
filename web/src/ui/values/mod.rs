//! The Values tab: a tree with origins, or plain YAML.

mod form;
mod origin;
mod outline;
mod story;
mod tree;

use std::rc::Rc;

use chartroom_protocol::{Question, Rendered, Row, Story};
use web_sys::HtmlElement;
use yew::prelude::*;

use self::form::Form;
use self::outline::{Change, Outline};
use self::story::Affected;
use self::tree::Tree;
use super::code::Syntax;
use super::controls::{Empty, toggle};
use super::findings::{explained, severity_icon};
use super::markdown::Markdown;
use super::split::Split;
use super::text_field::TextField;
use super::text_pane::text_pane;
use crate::effects::explain::use_answer;
use crate::state::{Tab, ViewAction};
use crate::store::use_store;
use crate::ui::comments::OnValue;

#[derive(Properties, PartialEq)]
pub struct ValuesProps {
    pub rendered: Rc<Rendered>,
}

fn as_yaml(rendered: &Rendered) -> Html {
    let first = text_pane("User-supplied values", "user-values.yaml", &rendered.user_values, None, Syntax::YAML);
    let second = text_pane("Computed values", "computed-values.yaml", &rendered.computed_values, None, Syntax::YAML);
    html!(<Split name="values" label="the user-supplied values" percent={45} {first} {second} />)
}

#[component]
pub fn Values(ValuesProps { rendered }: &ValuesProps) -> Html {
    let store = use_store();
    let plain = use_state_eq(|| false);
    let outline = use_reducer(Outline::default);
    let editing = use_state_eq(|| false);
    let grid = use_node_ref();
    let in_view = store.view.tab == Tab::Values && !*plain;
    let rows = use_answer::<Vec<Row>>(in_view.then_some(Question::Rows));
    let lines = use_memo((rows.clone(), (*outline).clone()), |(rows, outline)| {
        rows.as_ref().map(|rows| outline.lines(rows)).unwrap_or_default()
    });
    let selected = rows.as_ref().zip(store.view.value.as_ref());
    let selected = selected.and_then(|(rows, path)| outline::nearest(rows, path).map(|index| (index, &rows[index])));
    let story = use_answer::<Story>(selected.filter(|_| in_view).map(|(_, row)| Question::Story(row.path.clone())));

    let to_tree = plain.setter();
    let change = outline.dispatcher();
    let focused = grid.clone();
    use_effect_with(store.view.value_links, move |_| to_tree.set(false));
    let focus_tree = Callback::from(move |()| _ = focused.cast::<HtmlElement>().map(|grid| grid.focus()));
    // The row that a link leads to may arrive after the link is followed.
    let followed = use_mut_ref(|| store.view.value_links);
    let target = rows.clone().zip(selected.map(|(index, _)| index));
    let arrive = focus_tree.clone();
    use_effect_with((store.view.value_links, target), move |(links, target)| {
        if let Some((rows, index)) = target.clone().filter(|_| followed.replace(*links) != *links) {
            change.dispatch(Change::Uncover(rows, index));
            arrive.emit(());
        }
    });

    let on_change = use_callback(outline.dispatcher(), |change, outline| outline.dispatch(change));
    let set_editing = use_callback(editing.setter(), |wanted, editing| editing.set(wanted));
    let tree = match &rows {
        None => html!(<Empty title="Tracing the values…"><progress aria-label="Tracing the values" /></Empty>),
        Some(rows) if rows.is_empty() => html!(<Empty title="This chart has no values" />),
        Some(_) if lines.is_empty() && outline.query.is_empty() => html!(<Empty title="You have changed no value" />),
        Some(_) if lines.is_empty() => html!(<Empty title="No value matches" />),
        Some(rows) => {
            let current = selected.and_then(|(index, _)| lines.binary_search_by_key(&index, |line| line.index).ok());
            let on_edit = set_editing.reform(|()| true);
            html!(<Tree {grid} {rows} lines={&lines} {current} has_details={story.is_some()} on_change={&on_change} {on_edit} />)
        }
    };
    let details = match story.zip(selected) {
        None if selected.is_some() && store.outcome.problem.is_some() => {
            html!(<p class="hint invitation">{"This value can be explained and set once the render succeeds."}</p>)
        }
        None => html!(<p class="hint invitation">{"Select a value to see where it comes from, and to edit it."}</p>),
        Some((story, (_, row))) => {
            let findings = store.outcome.findings.iter().filter(|it| it.path.as_ref() == Some(&story.path));
            // Until the selected value's story arrives, the last one holds its place and can do nothing.
            html! {
                <div class="story" inert={story.path != row.path}>
                    <section class="details" aria-label="Selected value">
                        <h3><code>{&story.path}</code></h3>
                        <Form
                            story={&story} is_supplied={row.user.is_some()} editing={*editing && story.path == row.path}
                            on_focused={set_editing.reform(|()| false)} on_leave={&focus_tree}
                        />
                        for finding in findings {
                            <div class="finding">{severity_icon(finding.severity)}<p>{explained(finding, false)}</p></div>
                        }
                        {story::layers(&story.layers)}
                        if let Some(comment) = &story.comment {
                            <Markdown text={comment.clone()} is_comment=true />
                        }
                        <div key={story.path.clone()} class="on-value"><OnValue path={story.path.clone()} /></div>
                    </section>
                    <Affected {rendered} story={&story} />
                </div>
            }
        }
    };
    // The shortest path has the least in it besides what was searched for.
    let best_match = rows.as_ref().filter(|_| !outline.query.is_empty()).and_then(|rows| {
        let leaves = lines.iter().filter(|line| line.open.is_none());
        leaves.map(|line| &rows[line.index].path).min_by_key(|path| (!outline.is_named(path), path.len())).cloned()
    });
    let leave_search = store.starts(move |store, event: KeyboardEvent| {
        if matches!(event.key().as_str(), "ArrowDown" | "Enter") && best_match.is_some() {
            event.prevent_default();
            store.send(ViewAction::SelectValue(best_match.clone()));
            focus_tree.emit(());
        }
    });
    let setter = plain.setter();
    let choose_form = Callback::from(move |is_plain| setter.set(is_plain));
    let only_changed = outline.only_changed;
    let first = html!(<div class="column">{tree}{origin::legend()}</div>);
    html! {
        <>
            <div class="bar plain values-bar">
                if !*plain {
                    <TextField
                        search=true placeholder="Search the values" value={outline.query.clone()}
                        on_change={on_change.reform(Change::Search)} onkeydown={leave_search}
                    />
                }
                <label hidden={*plain}>
                    <input
                        type="checkbox" checked={only_changed}
                        onchange={on_change.reform(move |_| Change::OnlyChanged(!only_changed))}
                    />
                    {"Only what I changed"}
                </label>
                <span class="spacer" />
                {toggle("Form of the values", &[(false, "Tree"), (true, "YAML")], *plain, &choose_form)}
            </div>
            if *plain {
                {as_yaml(rendered)}
            } else {
                <Split name="tree" label="the tree of values" percent={58} stacked=true {first} second={details} />
            }
        </>
    }
}
