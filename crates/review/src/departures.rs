//! How Flux, Argo CD and their kin depart from `helm upgrade`.

use chartroom_chart::HookEvent;
use chartroom_kube_model::Prediction;
use chartroom_model::{Action, FindingKind};
use chartroom_secrets::Secrets;
use serde_json::{Value, json};

use crate::deployer::{Deployer, PostRenderer, Pruning};
use crate::object::{CRD, Object, Objects};
use crate::request::Failure;

const ARGO_HOOK: &str = "argocd.argoproj.io/hook";

impl Deployer {
    /// Whether every render is an install in which `lookup` finds nothing.
    pub(crate) fn only_templates(&self) -> bool {
        self.pruning.is_some()
    }

    pub(crate) fn add_secrets(&self, secrets: &mut Secrets) {
        for text in &self.secrets {
            secrets.add_object(&json!({"apiVersion": "v1", "kind": "Secret", "stringData": {"value": text}}));
        }
    }

    /// The objects of a render as the tool applies them.
    pub(crate) fn apply(
        &self,
        objects: Objects,
        post_renderer: Option<&PostRenderer>,
        is_install: bool,
    ) -> Result<Objects, Failure> {
        let Objects { mut resources, mut hooks } = objects;
        if let Some(post_render) = post_renderer.filter(|_| !resources.is_empty() || !hooks.is_empty()) {
            let all = resources.iter().chain(&hooks).map(|object| object.json().cloned()).collect::<Result<_, _>>()?;
            let failed = |cause| Failure::new(FindingKind::RenderError, format!("a post-renderer fails: {cause}"));
            let mut results = post_render(all).map_err(failed)?.into_iter();
            for objects in [&mut resources, &mut hooks] {
                *objects = objects.drain(..).filter_map(|object| Some(object.rewritten(results.next()??))).collect();
            }
        }
        if self.only_templates() {
            hooks.extend(resources.extract_if(.., |object| !object.annotation(ARGO_HOOK).is_empty()));
            hooks.iter_mut().for_each(|hook| hook.set_events(sync_events(hook, is_install)));
        }
        Ok(Objects { resources, hooks })
    }

    /// Whether a write that the API server refuses as a change is tried again as a new object.
    pub(crate) fn recreates(&self, object: &Object) -> bool {
        self.only_templates() && has_sync_option(object, "Force=true")
    }

    /// Corrects what Helm would do with `object`, which the new side lacks. `current` is the object as it stands.
    pub(crate) fn remove(&self, object: &Object, prediction: &mut Prediction, current: Option<&Value>) {
        let has_option = |option| has_sync_option(object, option);
        let is_kept = prediction.action == Action::Keep;
        let (action, why) = match (self.pruning, self.uninstalls) {
            (None, false) => return,
            (None, true) if is_kept => (Action::Keep, "Its `helm.sh/resource-policy` keeps it through the uninstall."),
            (None, true) => (Action::Delete, "The release is uninstalled, so Helm deletes it."),
            (Some(_), true) if is_kept || has_option("Delete=false") || object.head.kind == CRD => {
                (Action::Keep, "Argo CD leaves it in the cluster when it deletes the Application.")
            }
            (Some(_), true) => (Action::Delete, "Argo CD deletes it with the Application."),
            (Some(_), false) if has_option("Prune=false") => {
                (Action::Keep, "It leaves the chart, but has `Prune=false`.")
            }
            (Some(Pruning::ByHand), false) => {
                (Action::Keep, "It leaves the chart, and stays until someone syncs with pruning.")
            }
            (Some(Pruning::Automatic), false) if is_kept => (
                Action::Delete,
                "It leaves the chart, so Argo CD prunes it, whatever its `helm.sh/resource-policy` says.",
            ),
            (Some(Pruning::Automatic), false) => (Action::Delete, "It leaves the chart, so Argo CD prunes it."),
        };
        prediction.after = current.filter(|_| action == Action::Keep).cloned();
        prediction.action = action;
        prediction.why = why.into();
    }
}

fn has_sync_option(object: &Object, option: &str) -> bool {
    object.annotation("argocd.argoproj.io/sync-options").split(',').any(|it| it.trim() == option)
}

/// Argo CD runs install hooks and upgrade hooks alike on every sync. Its own annotation overrides Helm's.
fn sync_events(hook: &Object, is_install: bool) -> Vec<HookEvent> {
    use HookEvent::{PostDelete, PostInstall, PostUpgrade, PreDelete, PreInstall, PreUpgrade};
    let [before, after] = if is_install { [PreInstall, PostInstall] } else { [PreUpgrade, PostUpgrade] };
    let names =
        Some(hook.annotation(ARGO_HOOK)).filter(|names| !names.is_empty()).unwrap_or(hook.annotation("helm.sh/hook"));
    let event = |name: &str| match name.trim() {
        "PreSync" | "pre-install" | "pre-upgrade" => Some(before),
        "Sync" | "PostSync" | "post-install" | "post-upgrade" => Some(after),
        "PreDelete" | "pre-delete" => Some(PreDelete),
        "PostDelete" | "post-delete" => Some(PostDelete),
        _ => None,
    };
    names.split(',').filter_map(event).collect()
}
