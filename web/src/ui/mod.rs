//! The page, from the outside in.

mod chart_file;
mod code;
mod controls;
mod dialogs;
mod file_tree;
mod findings;
mod following;
mod header;
mod hunks;
mod icon;
mod line_origin;
mod manifests;
mod name_form;
mod output;
mod place;
mod search;
mod source_editor;
mod split;
mod status;
mod text_field;
mod user_values;
mod values;

use web_sys::DataTransfer;
use yew::prelude::*;

use self::chart_file::ChartFile;
use self::controls::{Empty, TabButton, tab_list};
use self::file_tree::FileTree;
use self::following::FollowingFault;
use self::header::Header;
use self::output::Output;
use self::split::Split;
use self::status::{NoticeBar, StatusBar};
use self::user_values::UserValues;
use crate::bridge;
use crate::effects::{drafts, explain, open, render};
use crate::engine::Engine;
use crate::state::{Pane, State, ViewAction};
use crate::store::{Store, use_store};

#[component]
pub fn App() -> Html {
    let state = use_reducer(State::default);
    let dispatcher = state.dispatcher();
    let on_download = move |download| dispatcher.dispatch(ViewAction::Download(download).into());
    let engine = use_memo((), |()| Engine::new(on_download.into()));
    let store = Store { state, explainer: use_memo((), |()| engine.explainer()), engine };
    render::use_live_render(&store);
    explain::use_live_findings(&store);
    drafts::use_autosave(&store);
    let starting = store.clone();
    use_effect_with((), move |()| drafts::start(&starting));

    html! {
        <ContextProvider<Store> context={store.clone()}>
            <DropTarget>
                <Header />
                <NoticeBar />
                <FollowingFault />
                if !store.work.files.is_empty() {
                    <Panes key={store.generation} />
                } else if store.generation == 0 {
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

#[component]
fn Panes() -> Html {
    let store = use_store();
    let panes =
        [(Pane::Files, "Files"), (Pane::Chart, "Chart"), (Pane::Values, "Your values"), (Pane::Output, "Output")];
    let class = |pane| classes!("pane", (pane == store.view.pane).then_some("current"));
    let files = html!(<nav class={class(Pane::Files)} aria-label="Chart files"><FileTree /></nav>);
    let chart = html!(<section class={class(Pane::Chart)} aria-label="Chart file"><ChartFile /></section>);
    let values = html!(<section class={class(Pane::Values)} aria-label="Your values"><UserValues /></section>);
    let output = html!(<section class={class(Pane::Output)} aria-label="Output"><Output /></section>);
    let chart = html!(<Split name="files" label="the file tree" percent={27} first={files} second={chart} />);
    let inputs =
        html!(<Split name="chart" label="the chart" percent={56} stacked=true first={chart} second={values} />);
    let switches = panes.map(|(pane, label)| {
        let onclick = store.sends(ViewAction::ShowPane(pane));
        html!(<TabButton selected={pane == store.view.pane} {onclick}>{label}</TabButton>)
    });
    html! {
        <>
            <main class="panes">
                <Split name="inputs" label="the inputs" percent={48} first={inputs} second={output} />
            </main>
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
    let (over, left, dropped) = (dragging.setter(), dragging.setter(), dragging.setter());
    let on_drag = Callback::from(move |event| over.set(dragged_files(&event).is_some()));
    let ondrop = store.starts(move |store, event| {
        dropped.set(false);
        if let Some(transfer) = dragged_files(&event) {
            open::files(store, bridge::read_drop(&transfer));
        }
    });
    html! {
        <div class="page" ondragenter={&on_drag} ondragover={&on_drag} {ondrop}>
            {children.clone()}
            if *dragging {
                <div class="drop-hint" ondragleave={move |_| left.set(false)}>{"Drop a chart or values files"}</div>
            }
        </div>
    }
}
