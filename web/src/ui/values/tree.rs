//! The values as a tree, user-supplied beside computed. Only the rows near the viewport are drawn.

use std::rc::Rc;

use chartroom_protocol::Row;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::origin;
use super::outline::{Change, Line, holders};
use crate::state::ViewAction;
use crate::store::use_store;
use crate::ui::findings::severity_icon;
use crate::ui::icon::Icon;

/// In pixels. The heading is one row high too.
const ROW_HEIGHT: usize = 24;
/// How many rows are drawn beyond each edge, and so how far scrolling goes between two draws.
const SPARE_ROWS: usize = 16;
const PAGE_ROWS: usize = 12;

#[derive(Clone, Properties, PartialEq)]
pub struct TreeProps {
    /// For giving it the focus.
    pub grid: NodeRef,
    pub rows: Rc<Vec<Row>>,
    pub lines: Rc<Vec<Line>>,
    /// The selected one of `lines`.
    pub current: Option<usize>,
    /// Whether the panel beneath has taken its room, which may push the selected line out of view.
    pub has_details: bool,
    pub on_change: Callback<Change>,
    pub on_edit: Callback<()>,
}

impl TreeProps {
    fn path(&self, line: Line) -> String {
        self.rows[line.index].path.clone()
    }

    /// Opens, closes or edits the line.
    fn activate(&self, line: Line) {
        match line.open {
            Some(open) => self.on_change.emit(Change::Open(self.path(line), !open)),
            None => self.on_edit.emit(()),
        }
    }

    /// Handles a key, and gives the path to select if the key is one of the tree's.
    fn press(&self, key: &str) -> Option<String> {
        let last = self.lines.len().checked_sub(1)?;
        let position = self.current.unwrap_or(0);
        let line = self.lines[self.current.unwrap_or(0)];
        let target = match (key, line.open) {
            ("End", _) => last,
            ("Home", _) => 0,
            ("ArrowDown" | "ArrowUp" | "Enter", _) if self.current.is_none() => 0,
            ("ArrowDown", _) | ("ArrowRight", Some(true)) => position + 1,
            ("ArrowUp", _) => position.saturating_sub(1),
            ("PageDown", _) => position + PAGE_ROWS,
            ("PageUp", _) => position.saturating_sub(PAGE_ROWS),
            ("ArrowRight", Some(false)) | ("ArrowLeft", Some(true)) | ("Enter", _) => {
                self.activate(line);
                position
            }
            ("ArrowLeft", _) => return holders(&self.rows, line.index).next().map(|row| row.path.clone()),
            _ => return None,
        };
        Some(self.path(self.lines[target.min(last)]))
    }
}

/// Scrolls no further than it takes to show the line at `position`, or centres it if that is far.
fn bring_into_view(grid: &HtmlElement, position: usize) {
    let row = ROW_HEIGHT as i32;
    let top = (position * ROW_HEIGHT) as i32;
    let room = (grid.client_height() - 2 * row).max(0);
    let nearest = grid.scroll_top().clamp(top - room, top);
    grid.set_scroll_top(if (nearest - grid.scroll_top()).abs() > room { top - room / 2 } else { nearest });
}

#[component]
pub fn Tree(props: &TreeProps) -> Html {
    let store = use_store();
    let scrolled = use_state_eq(|| 0);
    let grid = props.grid.clone();
    use_effect_with((props.current, props.has_details, store.view.value_links), move |(current, ..)| {
        grid.cast().zip(*current).into_iter().for_each(|(grid, position)| bring_into_view(&grid, position));
    });

    let setter = scrolled.setter();
    let onscroll = move |event: Event| {
        let top = event.target_unchecked_into::<HtmlElement>().scroll_top().max(0) as usize / ROW_HEIGHT;
        setter.set(top - top % SPARE_ROWS);
    };
    let tree = props.clone();
    let onkeydown = store.starts(move |store, event: KeyboardEvent| {
        if let Some(path) = tree.press(&event.key()) {
            event.prevent_default();
            store.send(ViewAction::SelectValue(Some(path)));
        }
    });

    let draw = |position: usize| {
        let line = props.lines[position];
        let row = &props.rows[line.index];
        let clicked = props.clone();
        let doubled = props.on_edit.clone();
        let is_current = props.current == Some(position);
        // A click on an open map selects it, and only the next one, or one on its arrow, closes it.
        let onclick = store.starts(move |store, event: MouseEvent| {
            let on_arrow = event.target_unchecked_into::<web_sys::Element>().class_name() == "arrow";
            store.send(ViewAction::SelectValue(Some(clicked.path(line))));
            if line.open.is_some_and(|open| !open || is_current || on_arrow) {
                clicked.activate(line);
            }
        });
        let ondblclick = line.open.is_none().then(|| doubled.reform(|_| ()));
        let finding = store.outcome.findings.iter().find(|finding| finding.path.as_ref() == Some(&row.path));
        // A map's keys speak for it.
        let is_plain_map = line.open.is_some() && row.computed.is_some();
        // Helm itself adds a subchart's section and its `global`, which no layer wrote and no null deleted.
        let origin = Some(row.origin).filter(|origin| origin.is_some() || row.computed.is_none());
        let cell = |text: &Option<String>| text.clone().filter(|text| line.open.is_none() || text != "{}");
        let user = cell(&row.user);
        let computed = cell(&row.computed);
        html! {
            <div
                key={&*row.path} id={format!("value-{position}")} role="row" aria-rowindex={(position + 2).to_string()}
                aria-level={(row.depth + 1).to_string()} aria-expanded={line.open.map(|open| open.to_string())}
                aria-selected={is_current.to_string()} {onclick} {ondblclick}
                class={classes!(origin.map(origin::style), row.changed.then_some("changed"))}
                style={format!("--depth: {}; top: {}px", row.depth, position * ROW_HEIGHT)}
            >
                <span role="gridcell" class="key" title={row.path.clone()}>
                    <span class="arrow">{line.open.map(|open| if open { Icon::DOWN } else { Icon::RIGHT }.draw())}</span>
                    <span class="name">{&row.key}</span>
                    {finding.map(|finding| severity_icon(finding.severity))}
                </span>
                <span role="gridcell" title={user.clone()}>{user}</span>
                <span role="gridcell" class="computed" title={computed.clone()}>{computed}</span>
                <span role="gridcell">{origin.filter(|_| !is_plain_map).map(origin::badge)}</span>
            </div>
        }
    };
    let window_height = gloo::utils::window().inner_height().ok().and_then(|height| height.as_f64());
    let drawn = window_height.unwrap_or_default() as usize / ROW_HEIGHT + 3 * SPARE_ROWS;
    let first = scrolled.saturating_sub(SPARE_ROWS).min(props.lines.len().saturating_sub(drawn));
    let headings = ["Key", "User-supplied", "Computed", "Origin"];
    html! {
        <div
            ref={&props.grid} class="value-tree" role="treegrid" aria-label="Values" tabindex="0" {onscroll} {onkeydown}
            aria-rowcount={(props.lines.len() + 1).to_string()} style={format!("--row: {ROW_HEIGHT}px")}
            aria-activedescendant={props.current.map(|position| format!("value-{position}"))}
        >
            <div role="row" class="heading">{for headings.map(|name| html!(<span role="columnheader">{name}</span>))}</div>
            <div role="rowgroup" style={format!("height: {}px", props.lines.len() * ROW_HEIGHT)}>
                {for (first..props.lines.len()).take(drawn).map(draw)}
            </div>
        </div>
    }
}
