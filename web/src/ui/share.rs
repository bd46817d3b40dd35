//! Sending a review, and the question before one that was sent downloads anything.

use chartroom_model::{Parcel, Suspect};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::controls::count;
use super::icon::Icon;
use super::modal::{DialogProps, Modal, close};
use crate::bridge;
use crate::effects::{receive, share};
use crate::state::ViewAction;
use crate::store::use_store;

fn secrets(suspects: &[Suspect], kept: &UseStateHandle<Vec<u32>>) -> Html {
    if suspects.is_empty() {
        return html!(<p>{"Nothing in it looks secret."}</p>);
    }
    let row = |suspect: &Suspect| {
        let kept = kept.clone();
        let number = suspect.number;
        let is_left_out = !kept.contains(&number);
        let onchange = move |_| {
            let others = kept.iter().copied().filter(|other| *other != number);
            kept.set(others.chain(is_left_out.then_some(number)).collect());
        };
        html! {
            <label>
                <input type="checkbox" checked={is_left_out} {onchange} />
                <span><code>{&suspect.place}</code><span class="hint">{" in "}{&suspect.source}{" "}{&suspect.why}</span></span>
            </label>
        }
    };
    let left_out = suspects.iter().filter(|suspect| !kept.contains(&suspect.number)).count();
    html! {
        <fieldset class="suspects">
            <legend>{format!("Leaving out {left_out} of {}", count(suspects.len(), "likely secret"))}</legend>
            <div>{for suspects.iter().map(row)}</div>
        </fieldset>
    }
}

#[component]
pub fn ShareDialog(DialogProps { on_close }: &DialogProps) -> Html {
    let store = use_store();
    let kept = use_state(Vec::new);
    let copied = use_state(|| None::<(String, Result<(), String>)>);
    let (packed, busy) = share::use_parcel((*kept).clone());
    let draw = |parcel: &Parcel| {
        let fits = !parcel.fragment.is_empty();
        // A link for earlier wishes may hold a secret that was just ticked.
        let link = if busy { String::new() } else { bridge::own_address() + &parcel.fragment };
        let outcome = copied.as_ref().filter(|(text, _)| *text == link).map(|(_, outcome)| outcome);
        let text = link.clone();
        let done = copied.setter();
        let copy = move |_| {
            let copying = bridge::copy_text(&text);
            let text = text.clone();
            let done = done.clone();
            wasm_bindgen_futures::spawn_local(async move {
                done.set(Some((text, bridge::settled(copying).await.map(drop))))
            });
        };
        let name = store.outcome.rendered.as_ref().map_or("chart", |rendered| &rendered.chart.name);
        let name = format!("{name}.review.json");
        let file = parcel.file.clone();
        let download = move |_| bridge::save_file(&name, file.as_bytes().to_vec());
        let select = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
        html! {
            <>
                <ul class="contents" aria-label="What is shared">{for parcel.contents.iter().map(|part| html!(<li>{part}</li>))}</ul>
                {secrets(&parcel.suspects, &kept)}
                if !parcel.caveat.is_empty() {
                    <p class="caveat" role="alert">{Icon::WARNING.draw()}{&parcel.caveat}</p>
                }
                if !fits {
                    <p>{"This is too large for a link. Send it as one file, to be dropped on this page."}</p>
                }
                <div class="ways" aria-busy={busy.to_string()}>
                    if fits {
                        <input aria-label="Link" readonly=true value={link} onfocus={select} />
                        <button class="primary" disabled={busy} onclick={copy}>
                            {if let Some(Ok(())) = outcome { "Copied" } else { "Copy link" }}
                        </button>
                    }
                    <button class={(!fits).then_some("primary")} disabled={busy} onclick={download}>
                        {Icon::DOWNLOAD.draw()}{"Download file"}
                    </button>
                </div>
                if let Some(Err(message)) = outcome {
                    <p class="at-fault" role="alert">{message}</p>
                }
                for address in parcel.addresses.iter().filter(|_| fits) {
                    <p class="hint">{"The link names the chart at "}{address}{", and the file holds it."}</p>
                }
            </>
        }
    };
    html! {
        <Modal title="Share" class="share" {on_close}>
            <p class="hint">{"All of this goes into the link or the file itself. Nothing is uploaded, and whoever has it can read it."}</p>
            if store.work.reviewing && store.release.is_some() && share::current_plan(&store).is_none() {
                <p class="caveat">{Icon::WARNING.draw()}{"There is no plan of these values yet. To share one, choose Plan first."}</p>
            }
            {match &packed {
                None => html!(<progress aria-label="Looking for secrets" />),
                Some(Err(message)) => html!(<p class="at-fault" role="alert">{message}</p>),
                Some(Ok(parcel)) => draw(parcel),
            }}
        </Modal>
    }
}

#[component]
pub fn AskToDownload() -> Html {
    let store = use_store();
    let Some(arrival) = store.view.arrival.clone() else { return Html::default() };
    let item = |address: &String| html!(<li><b>{bridge::foreign_host(address)}</b><code>{address}</code></li>);
    let addresses: Html = arrival.needs.iter().map(item).collect();
    let agree = store.starts(move |store, event: MouseEvent| {
        receive::go_on(store, arrival.clone());
        close(&event);
    });
    html! {
        <Modal title="Download from another host?" class="share" on_close={store.sends(ViewAction::AskToDownload(None))}>
            <p>{"This review names its chart instead of holding it. To open it, your browser has to ask:"}</p>
            <ul class="hosts">{addresses}</ul>
            <div class="ways">
                <button class="primary" onclick={agree}>{"Download and open"}</button>
                <button onclick={|event: MouseEvent| close(&event)}>{"Cancel"}</button>
            </div>
        </Modal>
    }
}

#[component]
pub fn LeftOut() -> Html {
    let is_shown = use_store().work.left_out > 0;
    html! {
        if is_shown {
            <span title="Texts such as LeftOut00001, and numbers from 990001 on, stand in for the sender's secrets.">
                {Icon::WARNING.draw()}{"Secrets left out"}
            </span>
        }
    }
}
