//! The bar across the top.

use yew::prelude::*;

use super::cluster::ClusterButton;
use super::controls::{IconButton, toggle};
use super::dialogs::{Gallery, OpenDialog, SettingsDialog};
use super::icon::Icon;
use super::intro::HELP;
use super::share::ShareDialog;
use crate::effects::{drafts, preferences, save};
use crate::state::{Dialog, Side, ViewAction, WorkAction};
use crate::store::use_store;

#[component]
pub fn Header() -> Html {
    let store = use_store();
    let button = |icon: Icon, label: &'static str, onclick: Callback<MouseEvent>| {
        let text = html!(<span class="wide-only">{label}</span>);
        html!(<button aria-label={label} title={label} {onclick}>{icon.draw()}{text}</button>)
    };
    let show = |dialog| store.sends(ViewAction::ShowDialog(Some(dialog)));
    let on_close: Callback<()> = store.sends(ViewAction::ShowDialog(None));
    html! {
        <header>
            <h1><span class="wide-only">{"chartroom"}</span></h1>
            <nav class="views" aria-label="Views">
                {toggle("View", &[(false, "Preview"), (true, "Upgrade")], store.work.reviewing, &store.on(WorkAction::Review))}
            </nav>
            if let Some(rendered) = &store.outcome.rendered {
                <p class="chart-name">{&rendered.chart.name}{" "}<span>{&rendered.chart.version}</span></p>
            }
            <span class="spacer" />
            <ClusterButton />
            {button(Icon::FOLDER, "Open", show(Dialog::Open))}
            {button(Icon::EXAMPLES, "Examples", show(Dialog::Examples))}
            {button(Icon::SAVED, "Saved work", store.starts(|store, _| drafts::choose(store)))}
            {button(Icon::SETTINGS, "Settings", show(Dialog::Settings))}
            if !store.work.files.is_empty() {
                {button(Icon::DOWNLOAD, "Download chart", store.starts(|store, _| save::archive(store)))}
                {button(Icon::SHARE, "Share", show(Dialog::Share))}
            }
            <a class="help" href={HELP} target="_blank" aria-label="Help" title="Help">{Icon::HELP.draw()}</a>
            <ThemeButton />
            {match store.view.dialog {
                Some(Dialog::Open) => html!(<OpenDialog side={Side::New} {on_close} />),
                Some(Dialog::Examples) => html!(<Gallery {on_close} />),
                Some(Dialog::Settings) => html!(<SettingsDialog {on_close} />),
                Some(Dialog::Share) => html!(<ShareDialog {on_close} />),
                None => Html::default(),
            }}
        </header>
    }
}

/// The page follows the system's theme until the user chooses one.
#[component]
fn ThemeButton() -> Html {
    let chosen = use_state(|| preferences::get("theme"));
    use_effect_with((*chosen).clone(), |chosen| {
        _ = chosen.as_ref().map(|theme| gloo::utils::document_element().set_attribute("data-theme", theme));
    });
    let onclick = move |_| {
        let system = gloo::utils::window().match_media("(prefers-color-scheme: dark)").ok().flatten();
        let is_dark = chosen.as_ref().map_or(system.is_some_and(|query| query.matches()), |theme| theme == "dark");
        let theme = if is_dark { "light" } else { "dark" };
        preferences::set("theme", theme);
        chosen.set(Some(theme.into()));
    };
    html!(<IconButton icon={Icon::THEME} label="Switch between light and dark" {onclick} />)
}
