//! The page, from the outside in.

mod chart_file;
mod cluster;
mod code;
mod comments;
mod controls;
mod dialogs;
mod environments;
mod file_tree;
mod findings;
mod fixes;
mod following;
mod header;
mod hunks;
mod icon;
mod inspector;
mod intro;
mod line_origin;
mod manifests;
mod markdown;
mod modal;
mod name_form;
mod notices;
mod output;
mod place;
mod repository;
mod review;
mod search;
mod share;
mod source_editor;
mod split;
mod status;
mod text_field;
mod text_pane;
mod upgrade;
mod user_values;
mod values;

use wasm_bindgen::JsCast;
use web_sys::{DataTransfer, Element};
use yew::prelude::*;

use self::chart_file::ChartFile;
use self::cluster::{PlanOutput, ReleaseSide, live_side};
use self::controls::{Empty, TabButton, tab_list};
use self::file_tree::FileTree;
use self::header::Header;
use self::notices::{Conditions, NoticeBar};
use self::output::Output;
use self::split::Split;
use self::status::StatusBar;
use self::upgrade::{InstalledSide, LiveSide, UpgradeOutput};
use self::user_values::UserValues;
use crate::bridge;
use crate::effects::{drafts, explain, open, receive, releases, render, start};
use crate::engine::Engine;
use crate::state::{Pane, Side, State, ViewAction};
use crate::store::{Store, use_store};

#[component]
pub fn App() -> Html {
    let state = use_reducer(State::default);
    let dispatcher = state.dispatcher();
    let on_download = move |download| dispatcher.dispatch(ViewAction::Download(download).into());
    let engine = use_memo((), |()| Engine::new(on_download.into()));
    let fixer = use_memo((), |()| engine.fork());
    let store = Store { state, explainer: use_memo((), |()| engine.explainer()), fixer, engine };
    let engine = store.engine.clone();
    use_effect_with(store.work.inputs.settings.limits.seconds.clone(), move |seconds| engine.allow(seconds));
    render::use_live_render(&store);
    explain::use_live_findings(&store);
    drafts::use_autosave(&store);
    receive::use_stored_comments(&store);
    releases::use_release_list(&store);
    let starting = store.clone();
    let has_started = use_mut_ref(|| false);
    let started = has_started.clone();
    use_effect_with((), move |()| {
        started.replace(true);
        start::start(&starting);
    });

    html! {
        <ContextProvider<Store> context={store.clone()}>
            <DropTarget>
                <Header />
                <intro::Intro />
                <NoticeBar />
                <Conditions />
                <share::AskToDownload />
                <div id="releases" />
                if !store.work.files.is_empty() {
                    <Panes key={store.generation} />
                } else if store.generation == 0 && (!store.view.tasks.is_empty() || !*has_started.borrow()) {
                    <main><Empty title="Opening the chart…"><progress aria-label="Opening the chart" /></Empty></main>
                } else {
                    <main>
                        <Empty title="No chart is open">
                            {"Drop a .tgz or a chart folder anywhere on this page, or choose Open or Examples above."}
                        </Empty>
                    </main>
                }
                <StatusBar />
            </DropTarget>
        </ContextProvider<Store>>
    }
}

/// Each side of an upgrade, with the pane that stands for it and its name.
const SIDES: [(Side, Pane, &str); 3] = [
    (Side::Installed, Pane::Installed, "Installed now"),
    (Side::New, Pane::Values, "Upgrade to"),
    (Side::Live, Pane::Live, "Live objects"),
];

/// Both views have the same editors in the same place, so that a switch loses neither their positions nor their undo.
#[component]
fn Panes() -> Html {
    let store = use_store();
    let reviewing = store.work.reviewing;
    let shown_side = if reviewing { store.view.side } else { Side::New };
    let class = |pane| classes!("pane", (pane == store.view.pane).then_some("current"));
    let side =
        |side, body: Html| html!(<div class={classes!("side", (side == shown_side).then_some("shown"))}>{body}</div>);
    let pane =
        |pane, label: &'static str, body: Html| html!(<section class={class(pane)} aria-label={label}>{body}</section>);
    let tab = |pane, label: Html, selected| html!(<TabButton {selected} onclick={store.sends(ViewAction::ShowPane(pane))}>{label}</TabButton>);

    let (installed, live, upgrade) = match store.release.clone() {
        None => (html!(<InstalledSide />), html!(<LiveSide />), html!(<UpgradeOutput />)),
        Some(release) => (
            html!(<ReleaseSide release={release.clone()} />),
            live_side(&store, &release),
            html!(<PlanOutput {release} />),
        ),
    };
    let files = html!(<nav class={class(Pane::Files)} aria-label="Chart files"><FileTree /></nav>);
    let second = pane(Pane::Chart, "Chart file", html!(<ChartFile />));
    let first = html!(<Split name="files" label="the file tree" percent={27} first={files} {second} />);
    let second = pane(Pane::Values, "Your values", html!(<UserValues />));
    let editors = html!(<Split name="chart" label="the chart" percent={56} stacked=true {first} {second} />);
    let steps = (1..).zip(SIDES).map(|(number, (side, pane, label)): (u8, _)| {
        tab(pane, html!(<><span class="step" aria-hidden="true">{number}</span>{label}</>), side == shown_side)
    });
    let first = html! {
        <div class="column sides">
            if reviewing {
                <div class="bar steps">{tab_list("Sides of the upgrade", steps)}</div>
                {side(Side::Installed, pane(Pane::Installed, "Installed now", installed))}
                {side(Side::Live, pane(Pane::Live, "Live objects", live))}
            }
            {side(Side::New, editors)}
        </div>
    };
    let output = html! {
        <>
            <div class="column" hidden={reviewing}><Output /></div>
            if reviewing {
                {upgrade}
            }
        </>
    };
    let second = pane(Pane::Output, "Output", output);
    let (name, percent) = if reviewing { ("sides", 38) } else { ("inputs", 48) };
    let switches = [
        (Pane::Installed, None, "Installed"),
        (Pane::Files, Some("Files"), "Files"),
        (Pane::Chart, Some("Chart"), "Chart"),
        (Pane::Values, Some("Your values"), "Values"),
        (Pane::Live, None, "Live"),
        (Pane::Output, Some("Output"), "Review"),
    ];
    let switches = switches.into_iter().filter_map(|(pane, in_preview, in_upgrade)| {
        Some(tab(pane, if reviewing { in_upgrade } else { in_preview? }.into(), pane == store.view.pane))
    });
    html! {
        <>
            <main class="panes"><Split {name} label="the inputs" {percent} {first} {second} /></main>
            <div class="bar switcher">{tab_list("Panes", switches)}</div>
        </>
    }
}

#[derive(Properties, PartialEq)]
struct DropTargetProps {
    children: Html,
}

/// The files being dragged, unless it is text that is.
fn dragged_files(event: &DragEvent) -> Option<DataTransfer> {
    let transfer = event.data_transfer().filter(|transfer| transfer.types().includes(&"Files".into(), 0))?;
    event.prevent_default();
    Some(transfer)
}

#[component]
fn DropTarget(DropTargetProps { children }: &DropTargetProps) -> Html {
    let store = use_store();
    let dragging = use_state_eq(|| false);
    let over = dragging.setter();
    let left = dragging.setter();
    let dropped = dragging.setter();
    let on_drag = Callback::from(move |event| over.set(dragged_files(&event).is_some()));
    let drop_on = |side| {
        let dropped = dropped.clone();
        store.starts(move |store, event: DragEvent| {
            event.stop_propagation();
            dropped.set(false);
            if let Some(transfer) = dragged_files(&event) {
                open::files(store, side, bridge::read_drop(&transfer));
            }
        })
    };
    let ondragleave = move |event: DragEvent| {
        let entered = event.related_target().and_then(|target| target.dyn_into::<Element>().ok());
        left.set(entered.is_some_and(|element| matches!(element.closest(".drop-hint"), Ok(Some(_)))));
    };
    let zone = |(side, _, label): (Side, Pane, &str)| {
        let takes = match side {
            Side::Installed => "A chart, values, a release Secret or a manifest",
            Side::New => "A chart or values files",
            Side::Live => "What kubectl get prints",
        };
        html!(<div ondrop={drop_on(side)}>{label}<span class="hint">{takes}</span></div>)
    };
    let reviewing = store.work.reviewing;
    html! {
        <div
            class="page" ondragenter={&on_drag} ondragover={&on_drag}
            ondrop={drop_on(if reviewing { store.view.side } else { Side::New })}
        >
            {children.clone()}
            if *dragging {
                <div class="drop-hint" {ondragleave}>
                    if reviewing {
                        {for SIDES.map(zone)}
                    } else {
                        <div>{"Drop a chart or values files"}</div>
                    }
                </div>
            }
        </div>
    }
}
