//! What is on show. None of it is stored.

use chartroom_protocol::{Location, PastText, Source};
use serde::Deserialize;

use super::shared::Arrival;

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
    pub dialog: Option<Dialog>,
    /// A review that waits for leave to download its charts.
    pub arrival: Option<Arrival>,
    /// The slow work under way, other than a render. A task that is taken out of here stops.
    pub tasks: Vec<Task>,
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
    Compare,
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

#[derive(Clone, Copy, PartialEq)]
pub struct Task {
    pub id: u32,
    /// Such as "Reading the files".
    pub label: &'static str,
    /// The side that it may bring a chart for. A later choice for that side stops it.
    pub side: Option<Side>,
}

/// A dialog of the header.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialog {
    Open,
    Examples,
    Settings,
    Share,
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
    ShowDialog(Option<Dialog>),
    AskToDownload(Option<Arrival>),
    Begin(Task),
    /// Ends a task, by its id.
    End(u32),
    /// Ends the tasks that would bring a chart for this side.
    Overtake(Side),
    StopTasks,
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
                self.pane = Pane::Output;
                self.tab = Tab::Values;
                self.value = Some(path);
                self.value_links += 1;
            }
            ViewAction::ShowLine(line) => {
                self.pane = Pane::Output;
                self.tab = Tab::Manifests;
                self.line = Some((line, self.line.map_or(0, |(_, count)| count + 1)));
            }
            ViewAction::ShowFindings(shown) => {
                self.pane = Pane::Output;
                self.findings_folded = !shown;
            }
            ViewAction::ShowSecrets(shown) => self.show_secrets = shown,
            ViewAction::ShowDialog(dialog) => self.dialog = dialog,
            ViewAction::AskToDownload(arrival) => self.arrival = arrival,
            ViewAction::Begin(task) => self.tasks.push(task),
            ViewAction::End(id) => self.tasks.retain(|task| task.id != id),
            ViewAction::Overtake(side) => self.tasks.retain(|task| task.side != Some(side)),
            ViewAction::StopTasks => self.tasks.clear(),
            ViewAction::Download(download) => self.download = download,
        }
    }
}
