//! Links to the places and the values that an explanation names.

use chartroom_model::At;
use chartroom_protocol::{Content, Location, Source};
use yew::prelude::*;

use crate::state::{ViewAction, Workspace};
use crate::store::use_store;

/// The text at a place, unless it is out of the editor's reach, as within a packed subchart.
fn text_at<'a>(work: &'a Workspace, source: &Source) -> Option<&'a str> {
    match source {
        Source::Chart(path) => match work.files.get(path)? {
            Content::Text(text) => Some(text),
            Content::Binary(_) => None,
        },
        Source::Values(name) => Some(&work.inputs.values[work.values_position(name)?].text),
        Source::Set => Some(&work.inputs.set),
    }
}

/// The line of `text` with this number, counted from 1, cut to what a panel can show.
pub fn line_of(text: &str, number: u32) -> String {
    let line = (number as usize).checked_sub(1).and_then(|index| text.split('\n').nth(index));
    line.unwrap_or_default().trim().chars().take(300).collect()
}

#[derive(Properties, PartialEq)]
pub struct PlaceProps {
    pub at: At,
    /// Whether to show what the line says.
    #[prop_or_default]
    pub quoted: bool,
}

/// A file and line that lead there when clicked.
#[component]
pub fn Place(PlaceProps { at, quoted }: &PlaceProps) -> Html {
    let store = use_store();
    let location = Location::from(at);
    let text = text_at(&store.work, &location.source);
    let quote = text.filter(|_| *quoted).zip(location.line).map(|(text, line)| line_of(text, line));
    html! {
        <span class="place">
            <button class="link" disabled={text.is_none()} onclick={store.sends(ViewAction::Jump(location))}>
                {at.to_string()}
            </button>
            if let Some(quote) = quote {
                <code title={quote.clone()}>{quote}</code>
            }
        </span>
    }
}

#[derive(Properties, PartialEq)]
pub struct ValueLinkProps {
    pub path: AttrValue,
}

/// A value's path, which leads to its row.
#[component]
pub fn ValueLink(ValueLinkProps { path }: &ValueLinkProps) -> Html {
    let onclick = use_store().sends(ViewAction::ShowValue(path.to_string()));
    html!(<button class="link value-link" title="Show this value" {onclick}>{path}</button>)
}
