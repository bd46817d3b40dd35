//! Opening a review that someone sent.
//!
//! A link has a draft of its own. Comments are stored apart from drafts, by review, so all copies of one share them.

use std::rc::Rc;

use chartroom_model::{Content, Discussion, Download, Received};
use chartroom_protocol::FullRequest;
use yew::prelude::*;

use super::drafts;
use super::task::{background, opening};
use crate::agent;
use crate::bridge::{self, from_js, settled, to_js};
use crate::state::{Action, Arrival, Draft, Notice, Side, ViewAction, Workspace};
use crate::store::Store;

/// What a link is called where a file has its name.
pub const PASTED_LINK: &str = "The link";

/// The review in the page's address, or else the one that `chartroom serve` was started on.
pub async fn linked() -> Option<String> {
    match bridge::read_fragment() {
        None if agent::is_present() => agent::get("shared").await.ok()?,
        fragment => fragment,
    }
}

/// Shows the reader's own edits to a link, or else the link.
pub async fn start(store: &Store, text: String) {
    let saved = drafts::latest_at(store, &format!("review {}", bridge::name_of(&text))).await;
    let text = settled(bridge::whole_review(&text)).await.ok().and_then(|whole| whole.as_string()).unwrap_or(text);
    let arrival = Arrival { file_name: None, data: Content::Text(text.into()), needs: Vec::new() };
    background(store, "Opening the review", Some(Side::New), async move |store| match saved {
        Some((id, draft)) => {
            resume(store, &arrival, id, draft).await;
            Ok(())
        }
        None => open(store, arrival).await.inspect_err(|_| store.send(Action::Start(Workspace::default()))),
    });
}

async fn resume(store: &Store, arrival: &Arrival, id: String, mut draft: Workspace) {
    // The Secrets that a draft leaves out may be those of the link.
    let is_whole = draft.withheld.is_empty();
    if is_whole {
        store.send(Action::Resume(id.clone(), draft.clone()));
    }
    let original = read(store, arrival, &draft.addresses).await.ok().and_then(Result::ok);
    if !is_whole {
        original.iter().for_each(|original| draft.refill_from(original));
        store.send(Action::Resume(id, draft.clone()));
    }
    if let Some(original) = original.filter(|original| !original.has_inputs_of(&draft)) {
        let reset = Action::Open(original, "Opened the link afresh.".into());
        store.send(Notice::info("These are your saved edits to this link.").offering("Open the original", reset));
    }
}

pub fn is_review((name, content): &(String, Content)) -> bool {
    let head = String::from_utf8_lossy(&content.bytes()[..content.bytes().len().min(200)]);
    let is_link = head.split_whitespace().next().is_some_and(|word| word.contains("#review="));
    name.ends_with(".review.json") || head.contains("\"chartroomReview\"") || is_link
}

/// Opens a review, with leave to download what it `needs`.
pub fn go_on(store: &Store, arrival: Arrival) {
    opening(store, "Opening the review", Side::New, async |store| open(store, arrival).await);
}

pub async fn open(store: &Store, arrival: Arrival) -> Result<(), String> {
    let (work, name) = match (read(store, &arrival, &arrival.needs).await?, arrival.file_name.clone()) {
        (Err(needs), name) => {
            if name.is_none() {
                store.send(Action::Start(Workspace::default()));
            }
            store.send(ViewAction::AskToDownload(Some(Arrival { needs, ..arrival })));
            return Ok(());
        }
        (Ok(work), None) => {
            store.send(Action::Start(work));
            return Ok(());
        }
        (Ok(work), Some(name)) => (work, name.replace(PASTED_LINK, "the link")),
    };
    let ours = &store.work.discussion;
    if ours.id.is_empty() || ours.id != work.discussion.id {
        store.send(Action::Open(work, format!("Opened {name}.")));
        return Ok(());
    }
    store.send(Action::MergeComments(work.discussion.clone()));
    let request = FullRequest::Restore(store.work.shared().into(), work.shared().into());
    let restored = store.explainer.ask(request.into()).await.map_err(|problem| problem.message)?;
    let mut restored = store.work.with_inputs_of(Workspace::received(restored, Vec::new()));
    Rc::make_mut(&mut restored.discussion).merge(&work.discussion);
    let notice = Notice::info(format!("Merged the comments of {name}."));
    store.send(match restored.has_inputs_of(&store.work) {
        true => notice,
        false => {
            notice.offering("Open its charts and values too", Action::Replace(restored, format!("Opened {name}.")))
        }
    });
    Ok(())
}

/// The workspace, or the addresses that it takes if one is neither on this page's host nor `allowed`.
async fn read(store: &Store, arrival: &Arrival, allowed: &[String]) -> Result<Result<Workspace, Vec<String>>, String> {
    let ask = async |downloads: Vec<Download>| {
        let answer =
            store.explainer.ask::<Received>(FullRequest::Receive(arrival.data.clone(), downloads).into()).await;
        answer.map_err(|problem| match problem.message.starts_with(char::is_lowercase) {
            true => format!("{} {}.", arrival.file_name.as_deref().unwrap_or("This link"), problem.message),
            false => problem.message,
        })
    };
    let Received { needs, mut shared } = ask(Vec::new()).await?;
    if needs.iter().any(|address| bridge::foreign_host(address).is_some() && !allowed.contains(address)) {
        return Ok(Err(needs));
    }
    let mut downloads = Vec::new();
    for address in &needs {
        downloads.push(download(address).await?);
    }
    if !downloads.is_empty() {
        shared = ask(downloads).await?.shared;
    }
    Ok(Ok(Workspace::received(shared, needs)))
}

pub(super) async fn download(address: &str) -> Result<Download, String> {
    let (_, archive): Download = from_js(settled(bridge::fetch_named(address)).await?)?;
    Ok((address.into(), archive))
}

/// Merges the workspace's comments with those that this browser has of the same review, in both directions.
#[hook]
pub fn use_stored_comments(store: &Store) {
    let store = store.clone();
    use_effect_with(store.work.discussion.clone(), move |ours| {
        let ours = ours.clone();
        if ours.id.is_empty() {
            return;
        }
        wasm_bindgen_futures::spawn_local(async move {
            let discussion = store_comments(ours.clone()).await;
            if discussion != ours {
                store.send(Action::MergeComments(discussion));
            }
        });
    });
}

/// Merges comments with those that this browser has of the same review, and stores the result.
pub(super) async fn store_comments(mut discussion: Rc<Discussion>) -> Rc<Discussion> {
    let key = format!("comments {}", discussion.id);
    let record = settled(bridge::read_record(&key)).await.ok().filter(|record| !record.is_undefined());
    // What a newer chartroom has stored is left as it is.
    let Ok(stored) = record.map(|record| drafts::read(record, &[])).transpose() else { return discussion };
    Rc::make_mut(&mut discussion).merge(&stored.unwrap_or_default().discussion);
    // Where storage is denied, saving the draft says so.
    let (draft, _) = Draft::new(&Workspace { discussion: discussion.clone(), ..Workspace::default() });
    _ = settled(bridge::write_record(&key, to_js(&draft))).await;
    discussion
}
