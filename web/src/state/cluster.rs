//! The cluster's release that the Upgrade view is about. It is in no draft and no link, so only a click leads here.

use std::rc::Rc;

use chartroom_model::Problem;
use chartroom_protocol::{Applying, ClusterPlan, Opened, Opening, Planning, Proposal, Target};

use super::workspace::Workspace;
use crate::form::ValuesFile;

const COPIED: &str = "# Only for the release ";

pub type PlanAnswer = Result<Rc<ClusterPlan>, Rc<Problem>>;

#[derive(Clone, PartialEq)]
pub struct Release {
    pub target: Target,
    pub opened: Rc<Opened>,
    pub show_secrets: bool,
    pub create_namespace: bool,
    /// The plan that is being made.
    pub awaited: Option<Rc<Planning>>,
    /// The last plan, and what it was made of.
    pub plan: Option<(Rc<Planning>, PlanAnswer)>,
    /// The number of the plan that was confirmed, and how far it has come.
    pub applying: Option<(u32, Rc<Applying>)>,
}

#[derive(Clone, PartialEq)]
pub enum ClusterAction {
    Enter(Target, Rc<Opened>),
    Leave,
    Read(Opening, Rc<Opened>),
    ShowSecrets(bool),
    CreateNamespace(bool),
    Asked(Rc<Planning>),
    Planned(Rc<Planning>, PlanAnswer),
    Confirmed(u32),
    Progressed(u32, Rc<Applying>),
}

impl Release {
    pub fn new(target: Target, opened: Rc<Opened>) -> Self {
        Self { target, opened, show_secrets: false, create_namespace: false, awaited: None, plan: None, applying: None }
    }

    /// What a plan would be made of now.
    pub fn planning(&self, work: &Workspace) -> Planning {
        let Self { target, show_secrets, create_namespace, .. } = self;
        let mut inputs = work.inputs.clone();
        inputs.values.retain(|file| !self.is_foreign(file));
        let proposal =
            Proposal { render: inputs.spec_to_share(), flags: work.upgrade.flags.spec(), show_secrets: *show_secrets };
        Planning { target: target.clone(), files: work.files.clone(), proposal, create_namespace: *create_namespace }
    }

    /// The first line of a copy of its values. It ties the copy to this release, also once renamed or saved.
    fn label(&self) -> String {
        format!("{COPIED}{} in {} on {}\n", self.target.name, self.target.namespace, self.opened.cluster)
    }

    /// The values of the revision on show, as a file to edit.
    pub fn copy_of_values(&self) -> ValuesFile {
        let name = format!("{}-{}.yaml", self.target.name, self.opened.shown);
        ValuesFile { name, text: (self.label() + &self.opened.values).into() }
    }

    /// Whether `file` is a copy of another release's values, which this one's plans leave out.
    pub fn is_foreign(&self, file: &ValuesFile) -> bool {
        file.text.starts_with(COPIED) && file.text.lines().next() != self.label().lines().next()
    }

    /// The last plan, unless it failed.
    pub fn shown_plan(&self) -> Option<&Rc<ClusterPlan>> {
        self.plan.as_ref()?.1.as_ref().ok()
    }

    /// Whether the last plan was made of other inputs.
    pub fn is_outdated(&self, work: &Workspace) -> bool {
        self.plan.as_ref().is_some_and(|(asked, _)| **asked != self.planning(work))
    }

    pub fn is_applying(&self) -> bool {
        self.applying.as_ref().is_some_and(|(_, applying)| applying.outcome.is_none())
    }
}

/// An answer that comes after its question has been overtaken is dropped.
pub fn apply(release: &mut Option<Release>, action: ClusterAction) {
    match (action, release) {
        (ClusterAction::Enter(target, opened), release) => *release = Some(Release::new(target, opened)),
        (ClusterAction::Leave, release) => *release = None,
        (_, None) => {}
        (ClusterAction::Read(opening, opened), Some(release)) => {
            if (&opening.target, opening.show_secrets) == (&release.target, release.show_secrets) {
                release.opened = opened;
            }
        }
        // Secrets go out of sight at once, and not only when the masked answers arrive.
        (ClusterAction::ShowSecrets(shown), Some(release)) => {
            release.show_secrets = shown;
            release.plan = None;
            release.awaited = None;
            let Opened { values, manifest, live, hides_values, history, .. } = Rc::make_mut(&mut release.opened);
            (*values, *manifest, *live, *hides_values) = Default::default();
            history.iter_mut().for_each(|revision| revision.description.clear());
        }
        (ClusterAction::CreateNamespace(creates), Some(release)) => release.create_namespace = creates,
        (ClusterAction::Asked(planning), Some(release)) => {
            release.awaited = Some(planning);
            release.applying = None;
        }
        (ClusterAction::Planned(planning, answer), Some(release)) => {
            if release.awaited.take_if(|awaited| Rc::ptr_eq(awaited, &planning)).is_some() {
                release.plan = Some((planning, answer));
            }
        }
        (ClusterAction::Confirmed(id), Some(release)) => {
            release.plan = None;
            release.applying = Some((id, Rc::default()));
        }
        (ClusterAction::Progressed(id, news), Some(release)) => {
            release.applying.iter_mut().filter(|(own, _)| *own == id).for_each(|(_, known)| *known = news.clone());
        }
    }
}
