//! Opening charts, values and whole pieces of work from files, folders and addresses.

use std::sync::Arc;

use chartroom_model::{Content, Files};
use chartroom_protocol::{PastText, RemoteChart, Source};
use web_sys::js_sys::Promise;

use super::task::{background, opening, task};
use super::uploads::{Named, Upload, download, file_name, is_text, sort, values_file};
use super::{drafts, receive, releases};
use crate::agent;
use crate::bridge::{self, from_js, settled};
use crate::form::ValuesFile;
use crate::state::{Action, Arrival, Notice, Pane, Side, UpgradeAction, ViewAction, WorkAction};
use crate::store::Store;

const READING: &str = "Reading the files";

/// Opens what the user picked or dropped: at most one chart, and any number of texts.
pub fn files(store: &Store, side: Side, reading: Promise) {
    store.send(Action::Attempt);
    // Only once they are read is it known whether they take the place of a chart that is on its way.
    background(store, READING, Some(side), async move |store| {
        let uploads: Vec<Upload> = from_js(settled(reading).await?)?;
        if uploads.iter().all(|upload| is_text(&upload.0) && !upload.0.contains('/')) {
            return open(store, side, uploads).await;
        }
        opening(store, READING, side, async move |store| open(store, side, uploads).await);
        Ok(())
    });
}

pub fn address(store: &Store, side: Side, address: String) {
    let name = file_name(&address);
    let is_values = is_text(&name) && !name.ends_with(".review.json");
    let work = async move |store: &Store| {
        if address.contains("#review=") {
            return open(store, side, vec![(receive::PASTED_LINK.into(), Content::Text(address.into()))]).await;
        }
        // The browser goes first, since a shared link can name a chart that any browser may fetch.
        let upload = match download(&address).await {
            Err(_) if agent::is_present() && address.contains("://") && !is_text(&name) => {
                let files = through_agent(&RemoteChart { name: address, ..RemoteChart::default() }).await?;
                chart(store, side, (name, files));
                return Ok(());
            }
            upload => upload?,
        };
        let is_archive = upload.1.bytes().starts_with(&[0x1f, 0x8b]);
        open(store, side, vec![upload]).await?;
        if is_archive {
            store.send(Action::Downloaded(bridge::absolute(&address)));
        }
        Ok(())
    };
    if is_values { task(store, "Downloading", work) } else { opening(store, "Downloading", side, work) }
}

pub(super) async fn through_agent(wanted: &RemoteChart) -> Result<Arc<Files>, String> {
    agent::post("remote/chart", wanted).await
}

pub(super) fn chart(store: &Store, side: Side, chart: Named) {
    let open = if side == Side::Installed { open_installed } else { open_new };
    open(store, (Some(chart), Vec::new()));
}

fn is_draft((_, content): &Upload) -> bool {
    content.bytes().starts_with(br#"{"chartroomDraft""#)
}

async fn open(store: &Store, side: Side, uploads: Vec<Upload>) -> Result<(), String> {
    if uploads.is_empty() {
        return Err("There were no files to open.".into());
    }
    if releases::open(&uploads).await? {
        return Ok(());
    }
    let is_whole = |upload: &&Upload| !upload.0.contains('/') && (is_draft(upload) || receive::is_review(upload));
    if let Some(upload @ (name, data)) = uploads.iter().find(is_whole) {
        let what = if is_draft(upload) { "piece of work" } else { "review" };
        if uploads.len() > 1 {
            return Err(format!("{name} is a whole {what}, so open it by itself."));
        }
        if is_draft(upload) {
            return open_draft(store, name, data).await;
        }
        return receive::open(store, Arrival { file_name: Some(name.clone()), data: data.clone(), needs: Vec::new() })
            .await;
    }
    match side {
        Side::New => open_new(store, sort(store, uploads).await?),
        Side::Installed => open_installed(store, sort(store, uploads).await?),
        Side::Live => {
            let texts = uploads.into_iter().map(values_file).collect::<Result<Vec<_>, _>>()?;
            let mut work = store.work.clone();
            work.apply(WorkAction::Write(Source::Past(PastText::Live), joined(&texts)));
            store.send(Action::Replace(work, "Opened the live objects.".into()));
            store.send(ViewAction::ShowPane(Pane::Live));
        }
    }
    Ok(())
}

async fn open_draft(store: &Store, name: &str, data: &Content) -> Result<(), String> {
    let loaded = settled(bridge::read_draft_file(data.bytes())).await.map_err(|_| "is damaged");
    if let Some((_, work)) = loaded.and_then(drafts::unload).map_err(|reason| format!("{name} {reason}."))? {
        store.send(Action::Open(work, format!("Opened {name}.")));
    }
    Ok(())
}

fn open_new(store: &Store, (chart, values): (Option<Named>, Vec<ValuesFile>)) {
    if let Some((name, chart)) = chart {
        let mut work = store.work.with_chart(chart);
        work.open_values(values);
        return store.send(Action::OpenChart(work, format!("Opened {name}.")));
    }
    let mut work = store.work.clone();
    let mut with_both = work.clone();
    let replaced = work.open_values(values.clone()).join(", ");
    let additions = values.into_iter().map(WorkAction::AddValues);
    if replaced.is_empty() {
        return additions.for_each(|action| store.send(action));
    }
    if work.inputs == with_both.inputs {
        return store.send(Notice::info(format!("You already have this {replaced}.")));
    }
    additions.for_each(|action| with_both.apply(action));
    let message = format!("Replaced {replaced} with the one that you opened.");
    let keep_both = Action::Replace(with_both, format!("Added the new {replaced} after the old."));
    store.send(Action::Replace(work, message.clone()));
    store.send(Notice::info(message).offering("Undo", Action::Undo).offering("Keep both", keep_both));
}

/// What a text about a release is, unless it is values.
fn kind_of(text: &str) -> Option<PastText> {
    let has_line = |start: &str| text.lines().any(|line| line.trim_start_matches('\u{feff}').starts_with(start));
    match () {
        () if text.contains("helm.sh/release.v1") => Some(PastText::Release),
        () if has_line("# Source: ") || has_line("apiVersion:") && has_line("metadata:") => Some(PastText::Manifest),
        () => None,
    }
}

fn joined<'a>(files: impl IntoIterator<Item = &'a ValuesFile>) -> Arc<String> {
    let texts: Vec<_> = files.into_iter().map(|file| file.text.trim_start_matches('\u{feff}')).collect();
    texts.join("\n---\n").into()
}

fn open_installed(store: &Store, (chart, texts): (Option<Named>, Vec<ValuesFile>)) {
    let mut work = store.work.clone();
    if work.upgrade.is_example {
        work.apply(WorkAction::Upgrade(UpgradeAction::Clear));
    }
    let names: Vec<_> = chart.iter().map(|(name, _)| &**name).chain(texts.iter().map(|file| &*file.name)).collect();
    let mut message = format!("Opened {} as installed.", names.join(", "));
    let mut values: Vec<_> = texts.iter().filter(|file| kind_of(&file.text).is_none()).cloned().collect();
    let is_own =
        |file: &ValuesFile| !file.text.is_empty() && work.example.as_ref().is_none_or(|it| !it.values.contains(file));
    let has_own_values = work.inputs.values.iter().any(is_own);
    if texts.is_empty() && !work.upgrade.has_past() && has_own_values {
        values = work.inputs.values_on();
        message += " It has a copy of your values files.";
    }
    let mut shown = values.first().map(|file| PastText::Values(file.name.clone()));
    if !values.is_empty() {
        work.apply(WorkAction::Upgrade(UpgradeAction::UseValues(values)));
    }
    if let Some((_, files)) = chart {
        if !work.upgrade.past.steps.is_empty() {
            message += " The simulated history went with the other chart.";
        }
        work.apply(WorkAction::Upgrade(UpgradeAction::UseChart(Some(files))));
    }
    for kind in [PastText::Manifest, PastText::Release] {
        let text = joined(texts.iter().filter(|file| kind_of(&file.text).as_ref() == Some(&kind)));
        if !text.is_empty() {
            shown = Some(kind.clone());
            work.apply(WorkAction::Write(Source::Past(kind), text));
        }
    }
    store.send(Action::Replace(work, message));
    store.send(shown.map_or(ViewAction::ShowPane(Pane::Installed), ViewAction::ShowPast));
}
