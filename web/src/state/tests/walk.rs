//! A seeded random walk over the page's actions. After each, all that was ever typed is on show or among the saved work.

use std::collections::BTreeMap;
use std::rc::Rc;

use chartroom_model::Content;
use chartroom_protocol::{PastText, Source};

use super::user::{chart, example, files, served, values};
use crate::form::Served;
use crate::state::{Action, DiscussionAction, Draft, State, UpgradeAction, WorkAction, Workspace};

const SEEDS: u64 = 200;
const STEPS: usize = 60;

struct Walk {
    random: fastrand::Rng,
    state: State,
    disk: Rc<Served>,
    /// Drafts by their ids, as JSON.
    storage: BTreeMap<String, String>,
    versions: Vec<String>,
    saved: u32,
    reloads: u32,
    typed: Vec<String>,
    /// The seed and the choices so far, for the message of a failure.
    log: String,
}

fn stored(work: &Workspace) -> String {
    serde_json::to_string(&Draft::new(work).0).unwrap()
}

impl Walk {
    fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        self.random.choice(items.into_iter().collect::<Vec<_>>())
    }

    fn choose(&mut self, what: &str, choices: u8) -> u8 {
        let choice = self.random.u8(..choices);
        self.log += &format!(" {what}{choice}");
        choice
    }

    fn word(&mut self) -> String {
        self.typed.push(format!("<{}>", self.typed.len()));
        self.typed[self.typed.len() - 1].clone()
    }

    /// Each text that can be typed into.
    fn texts(&self) -> Vec<(Source, String)> {
        let work = &self.state.work;
        let text = |content: &Content| String::from_utf8_lossy(content.bytes()).into_owned();
        let chart = work.files.iter().map(|(path, content)| (Source::Chart(path.clone()), text(content)));
        let values = work.inputs.values.iter().map(|file| (Source::Values(file.name.clone()), file.text.to_string()));
        let past = work.upgrade.values_texts().into_iter().chain([PastText::Manifest, PastText::Live]).map(|which| {
            let text = work.upgrade.text(&which).map(ToString::to_string);
            (Source::Past(which), text.unwrap_or_default())
        });
        chart.chain(values).chain(past).chain([(Source::Set, work.inputs.set.clone())]).collect()
    }

    fn save(&mut self) {
        for piece in self.state.edits.unsaved(self.saved, &self.state.work) {
            match piece.before {
                Some(_) => self.versions.push(stored(&piece.work)),
                None => _ = self.storage.insert(self.key(&piece.id), stored(&piece.work)),
            }
        }
        self.saved = self.state.edits.clock;
    }

    /// The numbers of new work count within one page.
    fn key(&self, id: &str) -> String {
        if id.contains('-') { id.into() } else { format!("{}-{id}", self.reloads) }
    }

    fn load(&self, key: &str) -> Option<(String, Workspace)> {
        let work = serde_json::from_str::<Draft>(self.storage.get(key)?).unwrap().open(&[]);
        Some((key.trim_start_matches(&format!("{}-", self.reloads)).into(), work))
    }

    fn reload(&mut self) {
        self.save();
        let key = self.key(&self.state.edits.id);
        self.reloads += 1;
        self.saved = 0;
        self.state = State::default();
        self.state.act(match self.load(&key) {
            Some((id, work)) => Action::Resume(id, work),
            None => Action::Start(Workspace::following(&self.disk)),
        });
        self.state.act(Action::Served(Ok(self.disk.clone())));
    }

    /// An action that is a step to undo, if it changes anything.
    fn destructive(&mut self) -> Option<Action> {
        let mut work = self.state.work.clone();
        let comment = self.pick(work.discussion.threads().concat()).map(|comment| comment.id.clone());
        Some(match self.choose("of kind ", 16) {
            0 | 1 => WorkAction::Delete(self.pick(self.texts())?.0).into(),
            2 => WorkAction::Delete(Source::Chart("templates/".into())).into(),
            3 => Action::Open(example(), String::new()),
            4 => Action::OpenChart(work.with_chart(chart("other")), String::new()),
            5 => Action::Open(Workspace::following(&self.disk), String::new()),
            6 => {
                self.save();
                let key = self.pick(self.storage.keys().cloned().collect::<Vec<_>>())?;
                let (id, work) = self.load(&key).filter(|(id, _)| *id != self.state.edits.id)?;
                Action::Reopen(id, work, String::new())
            }
            7 => Action::Revert(work.edited_here()),
            8 => {
                work.open_values(vec![values(&work.shown_values, "newer\n")]);
                Action::Replace(work, String::new())
            }
            9 => {
                work.apply(WorkAction::Upgrade(UpgradeAction::UseChart(Some(chart("old")))));
                Action::Replace(work, String::new())
            }
            10 => {
                self.pick([UpgradeAction::InstallCurrent, UpgradeAction::Clear, UpgradeAction::UseChart(None)])?.into()
            }
            11 | 12 => self.pick([UpgradeAction::Run, UpgradeAction::RollBack(1), UpgradeAction::TakeBack])?.into(),
            13 => WorkAction::Discard("form".into()).into(),
            14 => WorkAction::Discuss(
                DiscussionAction::Reword(comment?, self.pick(["", "reworded"])?.into()),
                self.random.u64(..).to_string(),
            )
            .into(),
            _ => WorkAction::Discuss(comment.map(|_| DiscussionAction::StartAfresh)?, "review".into()).into(),
        })
    }

    fn step(&mut self) -> Option<()> {
        match self.choose("action ", 20) {
            0..5 => {
                let (source, text) = self.pick(self.texts())?;
                let word = self.word();
                self.state.write(source, &format!("{text}{word}\n"));
            }
            5 => {
                let text = self.state.work.unsent("form").unwrap_or_default().to_owned() + &self.word();
                self.state.act(WorkAction::Type("form".into(), text));
            }
            6 => {
                let word = self.word();
                self.state.comment(&self.typed.len().to_string(), &word);
            }
            7 => {
                let (source, _) = self.pick(self.texts())?;
                let name = self.pick(["templates/a.yaml", "my-values.yaml", "prod.yaml"])?;
                self.state.work.check_name(&source, name).ok()?;
                self.state.act(WorkAction::Rename(source, name.into()));
            }
            8 => self.state.act(WorkAction::AddValues(Workspace::blank_values())),
            9 => {
                let template = (self.pick(["templates/a.yaml", "templates/c.yaml"])?, self.pick(["a\n", "saved\n"])?);
                let text = self.pick(["a\n\n\n", "saved\n\n\n", ""])?;
                self.disk = served(files(&[("Chart.yaml", "dev"), template]), values("prod.yaml", text));
                self.state.act(Action::Served(Ok(self.disk.clone())));
            }
            10 => self.reload(),
            11..14 => self.state.act(Action::Undo),
            14 => self.state.act(Action::Redo),
            _ => {
                let action = self.destructive()?;
                let before = self.state.clone();
                self.state.act(action);
                if self.state.work != before.work {
                    let mut undone = self.state.clone();
                    undone.act(Action::Undo);
                    assert!(undone.work.has_inputs_of(&before.work), "Undo changed the inputs, with {}", self.log);
                    assert_eq!(
                        (undone.comments(), &undone.work.unsent),
                        (before.comments(), &before.work.unsent),
                        "{}",
                        self.log
                    );
                }
            }
        }
        Some(())
    }
}

#[test]
fn typed_text_can_always_be_had_back() {
    for seed in 0..SEEDS {
        let mut walk = Walk {
            random: fastrand::Rng::with_seed(seed),
            state: State::default(),
            disk: served(chart("dev"), values("prod.yaml", "a\n\n\n")),
            storage: BTreeMap::new(),
            versions: Vec::new(),
            saved: 0,
            reloads: 0,
            typed: Vec::new(),
            log: format!("seed {seed}:"),
        };
        walk.reload();
        for _ in 0..STEPS {
            walk.step();
            // Several actions may come before one save.
            if walk.random.bool() {
                walk.save();
                for word in &walk.typed {
                    assert!(
                        walk.storage.values().chain(&walk.versions).any(|it| it.contains(word)),
                        "{word} is lost, with {}",
                        walk.log
                    );
                }
            }
        }
    }
}
