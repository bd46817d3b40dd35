//! Fixes and migrations. web/js/fixes looks for them in a third worker, and shows each edit before it is made.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_model::{Finding, FindingKind, SourceKind};
use gloo::timers::callback::Timeout;
use serde::Serialize;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::bridge::{self, from_js, settled, to_js};
use crate::form::ValuesFile;
use crate::state::{Action, Notice, OutcomeAction};
use crate::store::Store;

/// A search takes many renders, so it starts only once typing has paused.
const PAUSE_MS: u32 = 250;

/// An edit that the user asks to see.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Choice {
    /// The fix of the finding with this message and this first file.
    Fix((String, Option<String>)),
    FixAll,
    Migrate,
}

impl Choice {
    pub fn fix_of(finding: &Finding) -> Self {
        Self::Fix((finding.message.clone(), finding.at.first().map(|at| at.file.clone())))
    }
}

/// Brings the worker up to date, and gives what to ask it about.
fn subject(store: &Store) -> Result<JsValue, String> {
    let work = &store.work;
    let proposal = work.inputs.proposal(work.upgrade.flags, store.view.show_secrets).map_err(|it| it.message)?;
    store.fixer.send_files(&work.files);
    if work.reviewing {
        store.fixer.recall(&work.upgrade.past);
    }
    Ok(to_js(&(proposal, work.reviewing)))
}

/// Only a values file is ever edited, so other findings start no worker.
fn may_have_fix(finding: &Finding) -> bool {
    finding.kind != FindingKind::RenderError && finding.at.iter().any(|at| at.source == SourceKind::Values)
}

/// Looks for the fixes of the findings on show. There are no `findings` while those are about earlier inputs.
#[hook]
pub fn use_fixes(store: &Store, findings: Option<&[Finding]>) {
    let is_due = findings.is_some_and(|findings| findings.iter().any(may_have_fix));
    let work = &store.work;
    let upgrade = work.reviewing.then(|| (work.upgrade.clone(), store.view.show_secrets));
    use_effect_with((store.outcome.edit, upgrade), |_| bridge::forget_fixes);
    let store = store.clone();
    use_effect_with((is_due, store.outcome.edit), move |&(is_due, _)| {
        let wanted = Rc::new(());
        let is_wanted = Rc::downgrade(&wanted);
        let search = async move {
            let subject = subject(&store).ok()?;
            let found = settled(bridge::find_fixes(&store.fixer.bridge, subject)).await.and_then(from_js).ok()?;
            is_wanted.upgrade().map(|_| store.send(OutcomeAction::Fixable(found)))
        };
        let timer = is_due.then(|| Timeout::new(PAUSE_MS, || spawn_local(async { _ = search.await })));
        move || drop((timer, wanted))
    });
}

/// Shows an edit, and makes it as one step to undo if the user accepts it.
pub fn propose(store: &Store, choice: Choice) {
    let store = store.clone();
    store.send(Action::Attempt);
    spawn_local(async move {
        if let Err(message) = choose(&store, &choice).await {
            store.send(Notice::error(message));
        }
    });
}

async fn choose(store: &Store, choice: &Choice) -> Result<(), String> {
    let edit = store.outcome.edit;
    let chosen = settled(bridge::choose_edit(&store.fixer.bridge, subject(store)?, to_js(choice))).await?;
    let Some((files, message)) = from_js::<Option<(Vec<(String, String)>, String)>>(chosen)? else { return Ok(()) };
    // Files that are followed on disk can change behind a dialog.
    if edit != store.outcome.edit {
        return Err("Nothing was changed, since the chart or the values were edited meanwhile.".into());
    }
    let mut work = store.work.clone();
    work.open_values(files.into_iter().map(|(name, text)| ValuesFile { name, text: Arc::new(text) }).collect());
    store.send(Action::Replace(work, message));
    Ok(())
}
