//! Links to the places and the values that an explanation names.

use chartroom_model::{At, Content};
use chartroom_protocol::{Location, PastText, Source};
use yew::prelude::*;

use crate::state::{ViewAction, WorkAction, Workspace};
use crate::store::{Store, use_store};

/// The text at a place, unless it is out of the editor's reach, as within a packed subchart.
fn text_at<'a>(work: &'a Workspace, source: &Source) -> Option<&'a str> {
    match source {
        Source::Chart(path) => match work.files.get(path)? {
            Content::Text(text) => Some(text),
            Content::Binary(_) => None,
        },
        Source::Values(name) => Some(&work.inputs.values[work.values_position(name)?].text),
        Source::Set => Some(&work.inputs.set),
        Source::Past(which) => Some(work.upgrade.text(which)?),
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

/// A file and line that lead there when clicked, on a page that has editors.
#[component]
pub fn Place(PlaceProps { at, quoted }: &PlaceProps) -> Html {
    let Some(store) = use_context::<Store>() else { return html!(<span class="place">{at.to_string()}</span>) };
    let location = Location::from(at);
    let text = text_at(&store.work, &location.source);
    // The chart and the installed side may each have a values.yaml.
    let side = if matches!(location.source, Source::Past(PastText::Values(_))) { "installed " } else { "" };
    let quote = text.filter(|_| *quoted).zip(location.line).map(|(text, line)| line_of(text, line));
    html! {
        <span class="place">
            <button class="link" disabled={text.is_none()} onclick={store.sends(ViewAction::Jump(location))}>
                {format!("{side}{at}")}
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

#[derive(Properties, PartialEq)]
pub struct ApiLinkProps {
    pub api: AttrValue,
}

/// An API that the chart looks for, and a button that adds it to the settings.
#[component]
pub fn ApiLink(ApiLinkProps { api }: &ApiLinkProps) -> Html {
    let store = use_store();
    let mut settings = store.work.inputs.settings.clone();
    settings.api_versions = format!("{} {api}", settings.api_versions).trim().into();
    let onclick = store.sends(WorkAction::Configure(settings));
    html!(<><code>{api}</code>{" "}<button class="link" title="Add it to the settings" {onclick}>{"[assume it]"}</button></>)
}
