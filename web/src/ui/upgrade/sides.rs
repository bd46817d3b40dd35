//! What is installed, and what is live.

use chartroom_model::{Content, Files};
use chartroom_protocol::{PastText, Source};
use yew::prelude::*;

use crate::bridge;
use crate::effects::open;
use crate::state::{Side, UpgradeAction, ViewAction};
use crate::store::{Store, use_store};
use crate::ui::code::Syntax;
use crate::ui::controls::{IconButton, TabButton, count, tab_list};
use crate::ui::dialogs::OpenDialog;
use crate::ui::icon::Icon;
use crate::ui::source_editor::SourceEditor;
use crate::ui::text_field::TextField;

fn editor(store: &Store, which: &PastText) -> Html {
    let placeholder = match which {
        PastText::Values(_) => {
            "# The values that it was installed with, or what this prints:\n#\n#   helm get values NAME"
        }
        PastText::Release => {
            "# Helm's record of the release has its values and manifest.\n# Paste what this prints:\n#\n\
             #   kubectl get secret -l owner=helm,name=NAME -o yaml"
        }
        PastText::Manifest => {
            "# Optional. It stands in for the installed chart's output.\n# Paste what this prints:\n#\n#   helm get manifest NAME"
        }
        PastText::Live => {
            "# Paste what this prints:\n#\n#   helm get manifest NAME |\n#     kubectl get -f - -o yaml --show-managed-fields"
        }
    };
    html! {
        <SourceEditor
            source={Source::Past(which.clone())} label={which.name()} syntax={Syntax::YAML} assisted=false {placeholder}
            text={store.work.upgrade.text(which).cloned().unwrap_or_default()}
        />
    }
}

/// A chart's name and version, as its `Chart.yaml` spells them. The review has them only if all goes well.
fn title(files: &Files) -> String {
    let text = if let Some(Content::Text(text)) = files.get("Chart.yaml") { text.as_str() } else { "" };
    let field = |key| text.lines().find_map(|line| line.strip_prefix(key)?.split('#').next()).unwrap_or_default();
    let [name, version] = ["name:", "version:"].map(|key| field(key).trim().trim_matches(['"', '\'']));
    format!("{} {version}", if name.is_empty() { "A chart" } else { name })
}

#[component]
pub fn InstalledSide() -> Html {
    let store = use_store();
    let opening = use_state(|| false);
    let upgrade = &store.work.upgrade;
    let past = &store.work.upgrade.past;
    let has_record = !past.installed.release.trim().is_empty();
    let values = upgrade.values_texts();
    let texts: Vec<_> = values.iter().cloned().chain([PastText::Release, PastText::Manifest]).collect();
    let usual = if has_record { &PastText::Release } else { &texts[0] };
    let shown = store.view.installed_text.as_ref().filter(|text| texts.contains(text)).unwrap_or(usual);
    let tabs = texts.iter().map(|text| {
        let label = match text {
            PastText::Values(name) if values.len() > 1 => name,
            PastText::Values(_) => "Installed values",
            PastText::Release => "Release Secret",
            _ => "Manifest",
        };
        let class = upgrade.text(text).filter(|text| !text.trim().is_empty()).map(|_| "filled");
        html! {
            <TabButton selected={text == shown} onclick={store.sends(ViewAction::ShowPast(text.clone()))}>
                <span {class}>{label}</span>
            </TabButton>
        }
    });
    let open = opening.setter();
    let close = opening.setter();
    html! {
        <>
            <div class="intro">
                <p class="installed-chart">
                    if let Some(files) = past.installed.chart.and_then(|index| past.charts.get(index)) {
                        <strong>{title(files)}</strong>
                        <IconButton
                            icon={Icon::CLOSE} label="Remove the installed chart"
                            onclick={store.sends(UpgradeAction::UseChart(None))}
                        />
                    } else if has_record {
                        <strong>{"The chart in the release Secret"}</strong>
                    } else {
                        <strong>{"No installed chart yet"}</strong>
                    }
                </p>
                if !past.steps.is_empty() {
                    <p class="hint">{format!("History has {} after this one.", count(past.steps.len(), "simulated revision"))}</p>
                }
                <p class="buttons">
                    <button class="outlined" onclick={move |_| open.set(true)}>
                        {Icon::FOLDER.draw()}{"Open a chart or files…"}
                    </button>
                    <button class="outlined" onclick={store.sends(UpgradeAction::InstallCurrent)}>
                        {Icon::COPY.draw()}{"Copy from “Upgrade to”"}
                    </button>
                    if upgrade.has_past() {
                        <button onclick={store.sends(UpgradeAction::Clear)}>{"Clear"}</button>
                    }
                </p>
            </div>
            <div class="bar">{tab_list("What is installed", tabs)}</div>
            if has_record && *shown != PastText::Release {
                <p class="caution">{"This is not used, since the release Secret has the values and the manifest."}</p>
            }
            {editor(&store, shown)}
            if matches!(shown, PastText::Values(_)) {
                <label class="bar set-field">
                    <code aria-hidden="true">{"--set"}</code>
                    <span class="unseen">{"Installed settings"}</span>
                    <TextField
                        value={past.installed.set.clone()} placeholder="key=value,other.key=value"
                        on_change={store.on(UpgradeAction::UseSet)}
                    />
                </label>
            }
            if *opening {
                <OpenDialog side={Side::Installed} on_close={move |()| close.set(false)} />
            }
        </>
    }
}

#[component]
pub fn LiveSide() -> Html {
    let store = use_store();
    let past = &store.work.upgrade.past;
    let onchange = store.starts(|store, event: Event| {
        open::files(store, Side::Live, bridge::read_picked(&event.target_unchecked_into()));
    });
    html! {
        <>
            <div class="intro">
                <p><strong>{"What is in the cluster"}</strong><span class="hint">{" optional"}</span></p>
                <p class="hint">
                    {"With the live objects, the review tells which changes made by hand stay, which are undone, and \
                      which make the upgrade fail. Nothing is uploaded. Share includes them, with their secrets left out."}
                </p>
                <p class="buttons">
                    <label class="outlined">
                        {Icon::FOLDER.draw()}{"Open files…"}<input type="file" class="unseen" multiple=true {onchange} />
                    </label>
                </p>
            </div>
            if past.live_after != past.steps.len() && !past.live.trim().is_empty() {
                <p class="caution">{"These are of another revision than the last simulated one, so they are not used."}</p>
            }
            {editor(&store, &PastText::Live)}
        </>
    }
}
