//! The cluster's release that the Upgrade view is about. It is in no draft and no link, so only a click leads here.

use std::rc::Rc;

use chartroom_model::Problem;
use chartroom_protocol::{Applying, ClusterPlan, Opened, Opening, Planning, Proposal, Target};

use super::{Action, State, WorkAction, Workspace};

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
    /// What a plan would be made of now.
    pub fn planning(&self, work: &Workspace) -> Planning {
        let Self { target, show_secrets, create_namespace, .. } = self;
        let proposal = Proposal {
            render: work.inputs.spec_to_share(),
            flags: work.upgrade.flags.spec(),
            show_secrets: *show_secrets,
        };
        Planning { target: target.clone(), files: work.files.clone(), proposal, create_namespace: *create_namespace }
    }

    pub fn is_applying(&self) -> bool {
        self.applying.as_ref().is_some_and(|(_, applying)| applying.outcome.is_none())
    }
}

impl State {
    /// An answer that comes after its question has been overtaken is dropped.
    pub(super) fn follow_cluster(&mut self, action: ClusterAction) {
        match (action, &mut self.release) {
            (ClusterAction::Enter(target, opened), _) => self.enter(target, opened),
            (ClusterAction::Leave, release) => *release = None,
            (_, None) => {}
            (ClusterAction::Read(opening, opened), Some(release)) => {
                if (&opening.target, opening.show_secrets) == (&release.target, release.show_secrets) {
                    release.opened = opened;
                }
            }
            // Secrets go out of sight at once, and not only when the masked answers arrive.
            (ClusterAction::ShowSecrets(shown), Some(release)) => {
                (release.show_secrets, release.plan, release.awaited) = (shown, None, None);
                let Opened { values, manifest, live, hides_values, history, .. } = Rc::make_mut(&mut release.opened);
                (*values, *manifest, *live, *hides_values) = Default::default();
                history.iter_mut().for_each(|revision| revision.description.clear());
            }
            (ClusterAction::CreateNamespace(creates), Some(release)) => release.create_namespace = creates,
            (ClusterAction::Asked(planning), Some(release)) => {
                (release.awaited, release.applying) = (Some(planning), None);
            }
            (ClusterAction::Planned(planning, answer), Some(release)) => {
                if release.awaited.take_if(|awaited| Rc::ptr_eq(awaited, &planning)).is_some() {
                    release.plan = Some((planning, answer));
                }
            }
            (ClusterAction::Confirmed(id), Some(release)) => {
                (release.plan, release.applying) = (None, Some((id, Rc::default())));
            }
            (ClusterAction::Progressed(id, news), Some(release)) => {
                release.applying.iter_mut().filter(|(own, _)| *own == id).for_each(|(_, known)| *known = news.clone());
            }
        }
    }

    fn enter(&mut self, target: Target, opened: Rc<Opened>) {
        let mut settings = self.work.inputs.settings.clone();
        (settings.release_name, settings.namespace) = (target.name.clone(), target.namespace.clone());
        self.apply(WorkAction::Configure(settings).into());
        self.apply(WorkAction::Review(true).into());
        self.view.side = if opened.history.is_empty() { super::Side::New } else { super::Side::Installed };
        let (show_secrets, create_namespace) = (false, false);
        self.release =
            Some(Release { target, opened, show_secrets, create_namespace, awaited: None, plan: None, applying: None });
    }
}

impl From<ClusterAction> for Action {
    fn from(action: ClusterAction) -> Self {
        Self::Cluster(action)
    }
}
