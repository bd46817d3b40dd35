//! What is on show. None of it is stored.

use std::rc::Rc;

use chartroom_protocol::{Location, PastText, Source};
use serde::Deserialize;

use super::{Action, Arrival};

#[derive(Clone, Default, PartialEq)]
pub struct View {
    pub tab: Tab,
    pub pane: Pane,
    pub side: Side,
    /// The text that the installed side shows, if one was chosen.
    pub installed_text: Option<PastText>,
    /// The place that an editor was last sent to, and a count that tells one jump there from the next.
    pub jump: Option<(Location, u32)>,
    /// The path of the selected value, whose lines are marked in the manifests.
    pub value: Option<String>,
    /// Counts the links to a value that were followed.
    pub value_links: u32,
    /// The line of the manifests that a link last led to, and a count as for `jump`.
    pub line: Option<(u32, u32)>,
    pub findings_folded: bool,
    /// Whether a review is unmasked.
    pub show_secrets: bool,
    pub notice: Option<Notice>,
    /// A review that waits for leave to download its charts.
    pub arrival: Option<Arrival>,
    /// Slow work other than a render, such as "Reading the chart".
    pub task: Option<&'static str>,
    pub download: Option<Download>,
}

/// A tab of the output. `ui::output` lists and draws them.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Tab {
    #[default]
    Manifests,
    Values,
    Notes,
}

/// The one pane that a narrow screen shows.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Pane {
    Installed,
    Live,
    Files,
    Chart,
    Values,
    #[default]
    Output,
}

/// The inputs of an upgrade that a wide screen shows.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Side {
    Installed,
    #[default]
    New,
    Live,
}

/// A part of the program that is on its way.
#[derive(Clone, PartialEq, Deserialize)]
pub struct Download {
    pub what: String,
    pub fraction: f64,
}

/// A message that stays until it is dismissed or replaced.
#[derive(Clone, PartialEq)]
pub struct Notice {
    pub message: String,
    pub is_error: bool,
    /// A button's label, and what it does.
    pub offer: Option<(&'static str, Rc<Action>)>,
}

impl Notice {
    pub fn info(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_error: false, offer: None }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::info(message) }
    }

    pub fn offering(self, label: &'static str, action: Action) -> Self {
        Self { offer: Some((label, action.into())), ..self }
    }
}

#[derive(Clone, PartialEq)]
pub enum ViewAction {
    ShowTab(Tab),
    ShowPane(Pane),
    ShowPast(PastText),
    /// Shows a file, and puts the cursor on the line.
    Jump(Location),
    SelectValue(Option<String>),
    /// Selects a value, or the nearest one above it, and brings it into view.
    ShowValue(String),
    /// Brings a line of the manifests into view.
    ShowLine(u32),
    ShowFindings(bool),
    ShowSecrets(bool),
    Notify(Option<Notice>),
    AskToDownload(Option<Arrival>),
    Task(Option<&'static str>),
    Download(Option<Download>),
}

impl View {
    fn show_pane(&mut self, pane: Pane) {
        self.pane = pane;
        self.side = match pane {
            Pane::Installed => Side::Installed,
            Pane::Live => Side::Live,
            Pane::Files | Pane::Chart | Pane::Values => Side::New,
            Pane::Output => self.side,
        };
    }

    fn show_past(&mut self, text: PastText) {
        if text == PastText::Live {
            self.show_pane(Pane::Live);
        } else {
            self.show_pane(Pane::Installed);
            self.installed_text = Some(text);
        }
    }

    pub fn apply(&mut self, action: ViewAction) {
        match action {
            ViewAction::ShowTab(tab) => self.tab = tab,
            ViewAction::ShowPane(pane) => self.show_pane(pane),
            ViewAction::ShowPast(text) => self.show_past(text),
            ViewAction::Jump(location) => {
                match &location.source {
                    Source::Chart(_) => self.show_pane(Pane::Chart),
                    Source::Values(_) | Source::Set => self.show_pane(Pane::Values),
                    Source::Past(text) => self.show_past(text.clone()),
                }
                self.jump = Some((location, self.jump.as_ref().map_or(0, |(_, count)| count + 1)));
            }
            ViewAction::SelectValue(path) => self.value = path,
            ViewAction::ShowValue(path) => {
                (self.pane, self.tab, self.value) = (Pane::Output, Tab::Values, Some(path));
                self.value_links += 1;
            }
            ViewAction::ShowLine(line) => {
                (self.pane, self.tab) = (Pane::Output, Tab::Manifests);
                self.line = Some((line, self.line.map_or(0, |(_, count)| count + 1)));
            }
            ViewAction::ShowFindings(shown) => (self.pane, self.findings_folded) = (Pane::Output, !shown),
            ViewAction::ShowSecrets(shown) => self.show_secrets = shown,
            ViewAction::Notify(notice) => self.notice = notice,
            ViewAction::AskToDownload(arrival) => self.arrival = arrival,
            ViewAction::Task(task) => self.task = task,
            ViewAction::Download(download) => self.download = download,
        }
    }
}
