//! What the page opens on. Each link, review and `serve` command has saved work of its own.

use serde::Deserialize;

use super::task::background;
use super::{drafts, follow, receive, releases, uploads};
use crate::bridge::{self, from_js};
use crate::state::{Action, Example, Notice, Side, WorkAction, Workspace};
use crate::store::Store;

const OPENING: &str = "Opening the chart";

/// The page's `?chart=` and `&values=`.
#[derive(Deserialize)]
struct Link {
    chart: Option<String>,
    values: Vec<String>,
}

impl Link {
    /// Empty where there is no link.
    fn place(&self) -> String {
        self.chart.iter().chain(&self.values).map(String::as_str).collect::<Vec<_>>().join(" ")
    }

    /// As much of the workspace as can be had, and the error that kept its chart away.
    async fn follow(&self, store: &Store) -> (Workspace, Result<(), String>) {
        let mut work = Workspace::default();
        let mut outcome = Ok(());
        match &self.chart {
            None => work = Example::first(),
            Some(address) => match uploads::chart_at(store, address).await {
                Ok(chart) => work = Workspace { addresses: vec![bridge::absolute(address)], ..work.with_chart(chart) },
                Err(message) => outcome = Err(message),
            },
        }
        for address in &self.values {
            match uploads::values_at(address).await {
                Ok(file) => work.apply(WorkAction::AddValues(file)),
                Err(message) => work.missing.push((uploads::file_name(address), message)),
            }
        }
        (work, outcome)
    }

    async fn open(self, store: &Store, draft: Option<Workspace>) -> Result<(), String> {
        let (linked, outcome) = self.follow(store).await;
        let Some(draft) = draft else {
            store.send(Action::Start(linked));
            return outcome;
        };
        if outcome.is_ok() && (&draft.files, &draft.inputs) != (&linked.files, &linked.inputs) {
            let reset = Action::Open(linked, "Opened the link afresh.".into());
            store.send(Notice::info("These are your saved edits to this link.").offering("Open the original", reset));
        }
        Ok(())
    }
}

/// Opens this address's saved work, or else its link, or else the first example.
pub fn start(store: &Store) {
    background(store, OPENING, None, async |store| {
        if releases::start(store).await {
            return Ok(());
        }
        if let Some(review) = receive::linked().await {
            receive::start(store, review).await;
            return Ok(());
        }
        let link: Link = from_js(bridge::read_link())?;
        let place = link.place();
        if place.is_empty() && follow::start(store).await {
            return Ok(());
        }
        let draft = drafts::latest_at(store, &place).await;
        if let Some((id, work)) = draft.clone() {
            store.send(Action::Resume(id, work));
        }
        if draft.is_none() || !place.is_empty() {
            let draft = draft.map(|(_, work)| work);
            background(store, OPENING, Some(Side::New), async |store| link.open(store, draft).await);
        }
        Ok(())
    });
}
