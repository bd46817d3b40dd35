//! Where this tab has been: the steps to undo and redo, and the work that is due to be saved.
//!
//! Work leaves the screen only through here, so what is replaced is both a step to undo and among the saved work.

use std::mem;
use std::rc::Rc;

use super::undo;
use super::workspace::Workspace;

const MAX_STEPS: usize = 50;

/// A piece of work, as it is to be saved.
pub struct PieceOfWork {
    /// The same for all states of one piece of work.
    pub id: String,
    pub work: Workspace,
    /// Whether the user made or edited it in this tab. An example that was only looked at is not kept.
    pub is_own: bool,
    /// For an earlier version, the step that replaced it.
    pub before: Option<String>,
    /// When it last changed, by [`EditHistory::clock`].
    changed: u32,
}

enum Change {
    /// Other work was on show, by its id.
    Opened(String),
    Edited {
        before: Box<Workspace>,
        after: Box<Workspace>,
    },
}

struct Step {
    message: String,
    change: Change,
}

#[derive(Clone, Copy)]
pub enum Direction {
    Back,
    Forward,
}

#[derive(Clone)]
pub struct EditHistory {
    /// Of the work on show. Work that began in this tab has a number.
    pub id: String,
    is_own: bool,
    /// Counts the changes that call for saving. A change on disk is none, so an idle tab saves nothing.
    pub clock: u32,
    /// The other work that steps lead to.
    left: Vec<Rc<PieceOfWork>>,
    versions: Vec<Rc<PieceOfWork>>,
    undo: Vec<Rc<Step>>,
    redo: Vec<Rc<Step>>,
}

impl Default for EditHistory {
    fn default() -> Self {
        Self {
            id: "0".into(),
            is_own: false,
            clock: 0,
            left: Vec::new(),
            versions: Vec::new(),
            undo: Vec::new(),
            redo: Vec::new(),
        }
    }
}

impl PartialEq for EditHistory {
    fn eq(&self, other: &Self) -> bool {
        self.clock == other.clock && self.id == other.id
    }
}

fn push<T>(latest: &mut Vec<Rc<T>>, item: T) {
    if latest.len() == MAX_STEPS {
        latest.remove(0);
    }
    latest.push(Rc::new(item));
}

impl EditHistory {
    /// Whether the user has opened or edited anything.
    pub fn has_begun(&self) -> bool {
        self.clock > 0
    }

    /// What Undo and Redo would undo and redo.
    pub fn next_steps(&self) -> [Option<&str>; 2] {
        [&self.undo, &self.redo].map(|steps| steps.last().map(|step| &*step.message))
    }

    /// What has changed since the clock stood at `saved`. `work`, which is on show, comes last.
    pub fn unsaved(&self, saved: u32, work: &Workspace) -> Vec<Rc<PieceOfWork>> {
        let shown = Rc::new(self.piece(work.clone(), None));
        let left = self.left.iter().filter(|piece| piece.is_own);
        self.versions.iter().chain(left).chain([&shown]).filter(|piece| piece.changed > saved).cloned().collect()
    }

    /// The id and the work that last had this review's comments, among that which was put aside.
    pub fn left_with(&self, review: &str) -> Option<(String, Workspace)> {
        let piece = self.left.iter().rfind(|piece| piece.work.discussion.id == review)?;
        Some((piece.id.clone(), piece.work.clone()))
    }

    pub(super) fn note_edit(&mut self) {
        self.is_own = true;
        self.clock += 1;
    }

    /// For a change that is worth saving only in work that is saved anyway, such as the file on show.
    pub(super) fn note_change(&mut self) {
        self.clock += u32::from(self.has_begun());
    }

    pub(super) fn record(&mut self, before: Workspace, after: &Workspace, message: String) {
        self.note_edit();
        self.keep_version(&before, after, &message);
        let change = Change::Edited { before: before.into(), after: after.clone().into() };
        self.push_step(Step { message, change });
    }

    /// Turns from `before` to `work`, which has an id if it is saved work.
    pub(super) fn open(&mut self, before: Workspace, id: Option<String>, work: &Workspace, message: String) {
        let from = self.leave(before);
        self.is_own = id.is_none() && work.example.is_none() && work.followed.is_none() && !work.upgrade.is_declared();
        self.id = id.unwrap_or_else(|| self.clock.to_string());
        self.is_own |= self.take_left().is_some_and(|piece| piece.is_own);
        self.push_step(Step { message, change: Change::Opened(from) });
    }

    /// Undoes or redoes a step, and gives its message.
    pub(super) fn undo_or_redo(&mut self, direction: Direction, work: &mut Workspace) -> Option<String> {
        let step = self.steps(direction).0.pop()?;
        let now = work.clone();
        let change = match &step.change {
            Change::Opened(id) => {
                let piece = self.left.iter().find(|piece| piece.id == *id)?.clone();
                let from = self.leave(now);
                self.id.clone_from(id);
                self.is_own = piece.is_own;
                self.take_left();
                work.clone_from(&piece.work);
                Change::Opened(from)
            }
            Change::Edited { before, after } => {
                self.note_edit();
                undo::take_back(work, after, before);
                // Redoing the step would bring back all that has just gone, but for what was typed since.
                let mut redone = work.clone();
                undo::take_back(&mut redone, before, after);
                if matches!(direction, Direction::Forward) {
                    self.keep_version(&now, work, &step.message);
                } else if !undo::has_same_texts(&redone, &now) {
                    self.keep_version(&now, work, &format!("Undone: {}", step.message));
                }
                Change::Edited { before: now.into(), after: work.clone().into() }
            }
        };
        push(self.steps(direction).1, Step { message: step.message.clone(), change });
        Some(step.message.clone())
    }

    /// The stack to take a step from, and the one that its reverse goes on.
    fn steps(&mut self, direction: Direction) -> (&mut Vec<Rc<Step>>, &mut Vec<Rc<Step>>) {
        match direction {
            Direction::Back => (&mut self.undo, &mut self.redo),
            Direction::Forward => (&mut self.redo, &mut self.undo),
        }
    }

    fn push_step(&mut self, step: Step) {
        push(&mut self.undo, step);
        self.redo.clear();
    }

    fn piece(&self, work: Workspace, before: Option<String>) -> PieceOfWork {
        PieceOfWork { id: self.id.clone(), work, is_own: self.is_own, before, changed: self.clock }
    }

    fn keep_version(&mut self, before: &Workspace, after: &Workspace, message: &str) {
        if !undo::only_adds(before, after) {
            let version = self.piece(before.clone(), Some(message.into()));
            push(&mut self.versions, version);
        }
    }

    /// Puts the work on show aside, and gives its id.
    fn leave(&mut self, work: Workspace) -> String {
        let piece = self.piece(work, None);
        push(&mut self.left, piece);
        self.clock += 1;
        mem::take(&mut self.id)
    }

    /// Work that is on show again is no longer among that left, so no step leads to an old state of it.
    fn take_left(&mut self) -> Option<Rc<PieceOfWork>> {
        let index = self.left.iter().position(|piece| piece.id == self.id)?;
        Some(self.left.remove(index))
    }
}
