//! The third step of a review: pairs the objects of both sides with the live ones, and predicts what becomes of each.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use chartroom_kube_model::{
    AssumptionKind, Catalog, Live, Merge, Operation, Path, Prediction, Refusal, RefusalKind, Upgrade,
};
use chartroom_model::{Action, FieldFate, FindingKind, ObjectRef};
use serde_json::Value;

use crate::apis::Apis;
use crate::change::{ObjectChange, hold_back};
use crate::cluster::Cluster;
use crate::hooks::{self, DueHook};
use crate::object::Object;
use crate::randomness;
use crate::request::{Failure, Installed, Request, Settings};
use crate::sides::{InstalledSide, NewObjects};

/// An object of one side, and its second render if that differs.
type Paired<'a> = (&'a Object, Option<&'a Object>);

/// What an upgrade does to the cluster.
pub(crate) struct Predicted<'a> {
    pub merge: Merge,
    pub new: &'a NewObjects,
    /// The new manifest's objects, and then those that leave it.
    pub changes: Vec<ObjectChange<'a>>,
    /// The new side's hooks, unless the upgrade runs none.
    pub hooks: Vec<(ObjectRef, &'a Object)>,
    /// Those of them that this upgrade runs.
    pub due_hooks: Vec<DueHook<'a>>,
    /// Whether the hooks differ from the stored ones in more than randomness.
    pub has_new_hooks: bool,
    /// The live objects that were given, and that are in neither manifest.
    pub strays: Vec<ObjectRef>,
}

impl Predicted<'_> {
    /// Whether any object differs in more than what is drawn anew each time.
    pub fn has_real_change(&self) -> bool {
        let place = |object: &ObjectChange| (object.object().template.clone(), object.kind().to_owned());
        let renamed: BTreeSet<_> = self.changes.iter().filter(|it| it.has_unstable_name()).map(place).collect();
        // A password that was replaced by hand, and that the chart now looks up, is news to its checksums.
        let is_rotated = |object: &ObjectChange| {
            let mut applied = object.prediction.changes.iter().filter(|it| it.kind == FieldFate::AlreadyApplied);
            applied.any(|change| object.drawn.iter().any(|field| change.path.starts_with(&field.path)))
        };
        self.changes.iter().any(|object| match object.prediction.action {
            _ if is_rotated(object) => true,
            Action::None => false,
            Action::Create => !object.has_unstable_name(),
            Action::Delete | Action::Keep => !renamed.contains(&place(object)),
            Action::Update => {
                object.writes().next().is_none()
                    || object.writes().any(|change| !object.is_redrawn(change) && !object.was_drawn(change))
            }
        })
    }
}

/// `record_fits` is whether Helm can store the new revision.
pub(crate) fn predict<'a>(
    request: &Request,
    cluster: &'a Cluster<'a>,
    installed: &'a InstalledSide,
    new: &'a NewObjects,
    record_fits: bool,
) -> Result<Predicted<'a>, Failure> {
    let settings = request.settings;
    let apis = Apis::new(request, installed, new)?;
    let catalog = &apis.catalog;
    let upgrade = upgrade(request, installed, catalog)?;
    let predictor = Predictor { upgrade, cluster, apis: &apis, settings, installed, unmarked: OnceCell::new() };
    let (mut changes, strays) = predictor.changes(installed, new)?;
    let due_hooks = if settings.no_hooks { Vec::new() } else { hooks::due(&upgrade, cluster, installed, new)? };
    let is_refused =
        |hook: &DueHook| !hook.validation.refusals.is_empty() || settings.verdicts.get(&hook.identity) == Some(&false);
    let obstacle = if !record_fits {
        Some("Helm stops before it writes anything, because it cannot store the release.")
    } else if due_hooks.iter().any(|hook| hook.runs_first && is_refused(hook)) {
        Some("Helm stops before it writes any object, because a hook is refused.")
    } else {
        None
    };
    hold_back(&mut changes, &upgrade, obstacle);

    // A record lacks the templates of subcharts, so a change to one of their hooks shows only in what it renders.
    let had_hooks = |first, second| randomness::are_alike(catalog, &installed.objects.hooks, first, second);
    let has_new_hooks = matches!(request.installed, Installed::Record { .. })
        && installed.is_same_chart
        && !had_hooks(&new.objects.hooks, &new.second_render.hooks)?
        && !had_hooks(&installed.reinstalls[0].hooks, &installed.reinstalls[1].hooks)?;
    let hooks = new.objects.hooks.iter().filter(|_| !request.settings.no_hooks);
    let hooks = hooks.map(|hook| (hook.hook_identity(catalog, upgrade.namespace), hook)).collect();
    Ok(Predicted { merge: upgrade.merge, new, changes, hooks, due_hooks, has_new_hooks, strays })
}

/// How the objects are applied: as asked, or else as they were, or else as this Helm does by default.
pub(crate) fn merge_of(request: &Request, installed: &InstalledSide) -> Merge {
    let helm = request.chart.helm();
    let of_live = || installed.chart.as_ref().and(request.live.iter().find_map(Merge::of_live));
    let chosen = request.settings.merge.or(installed.merge).or_else(of_live);
    chosen.filter(|_| helm.applies_server_side()).unwrap_or(Merge::default_for(helm))
}

fn upgrade<'a>(
    request: &Request<'a>,
    installed: &InstalledSide,
    catalog: &'a Catalog<'a>,
) -> Result<Upgrade<'a>, Failure> {
    let flags = request.settings.flags;
    let release = &request.settings.options.release;
    let refusal = match merge_of(request, installed) {
        Merge::ServerSide if flags.force_replace => "--force-replace does not go with server-side apply",
        Merge::ClientSide if flags.force_conflicts => "--force-conflicts needs server-side apply",
        merge => {
            return Ok(Upgrade {
                operation: if installed.chart.is_some() { Operation::Upgrade } else { Operation::Install },
                merge,
                previous_merge: installed.merge,
                flags,
                ..Upgrade::new(&release.name, &release.namespace, request.chart.helm(), catalog)
            });
        }
    };
    Err(Failure::new(FindingKind::RenderError, refusal))
}

struct Predictor<'a, 'u> {
    upgrade: Upgrade<'u>,
    cluster: &'a Cluster<'a>,
    apis: &'u Apis<'u>,
    settings: &'u Settings,
    installed: &'u InstalledSide,
    /// What the installed side left in the cluster without marking it as the release's.
    unmarked: OnceCell<BTreeMap<ObjectRef, Object>>,
}

impl<'a> Predictor<'a, '_> {
    /// What becomes of each object, and the given objects that are in neither manifest.
    fn changes(
        &self,
        installed: &'a InstalledSide,
        new: &'a NewObjects,
    ) -> Result<(Vec<ObjectChange<'a>>, Vec<ObjectRef>), Failure> {
        let Upgrade { catalog, namespace, .. } = self.upgrade;
        let identify = |objects: &'a [Object], second| -> Result<Vec<(ObjectRef, Paired<'a>)>, Failure> {
            let paired = objects.iter().zip(randomness::pair(objects, second));
            paired.map(|paired| Ok((paired.0.identity(catalog, namespace)?, paired))).collect()
        };
        // These renders only stand in for the real install, so a fault in them says nothing of the upgrade.
        let reinstalled =
            identify(&installed.reinstalls[0].resources, &installed.reinstalls[1].resources).unwrap_or_default();
        let old = identify(&installed.objects.resources, &installed.second_render.resources)?;
        let new = identify(&new.objects.resources, &new.second_render.resources)?;
        let installed: BTreeMap<_, _> = old.iter().map(|(identity, paired)| (identity, *paired)).collect();
        let given: BTreeMap<_, _> =
            self.cluster.given.iter().filter_map(|it| Some((catalog.identity(it, namespace).ok()?, it))).collect();
        let mut seen = BTreeSet::new();
        let mut changes = Vec::new();
        let mut copies = BTreeMap::<_, Vec<_>>::new();
        new.iter().for_each(|(identity, paired)| copies.entry(identity).or_default().push(*paired));
        for (identity, _) in new.iter().filter(|(identity, _)| seen.insert(identity)) {
            let copies = &copies[identity];
            let mut change = self.change(identity, installed.get(identity).copied(), copies.last().copied(), &given)?;
            if let Some(item) = change.new.filter(|it| it.is_listed && !self.settings.deployer.only_templates()) {
                let Prediction { refusals, ignored, .. } = &mut change.prediction;
                catalog.refuse_as_listed(item.json()?, refusals, ignored);
            }
            let creates_all = self.upgrade.operation == Operation::Install && self.upgrade.merge == Merge::ClientSide;
            if copies.len() > 1 && creates_all && change.prediction.action == Action::Create {
                let why = "Helm cannot create it twice.";
                change.prediction.refusals.push(Refusal::new(RefusalKind::Invalid, Path::default(), why));
            }
            changes.push(ObjectChange { is_repeated: copies.len() > 1, ..change });
        }
        for (identity, _) in old.iter().filter(|(identity, _)| seen.insert(identity)) {
            changes.push(self.change(identity, installed.get(identity).copied(), None, &given)?);
        }
        for (identity, (object, second)) in reinstalled.iter().filter(|(_, (_, second))| second.is_some()) {
            if let Some(change) = changes.iter_mut().find(|change| change.identity() == identity) {
                change.drawn = randomness::fields(catalog, object, *second)?;
            }
        }
        Ok((changes, given.keys().filter(|identity| !seen.contains(identity)).cloned().collect()))
    }

    fn change(
        &self,
        identity: &ObjectRef,
        old: Option<Paired<'a>>,
        new: Option<Paired<'a>>,
        given: &BTreeMap<ObjectRef, &'a Value>,
    ) -> Result<ObjectChange<'a>, Failure> {
        let random_fields = |side: Option<Paired>| {
            side.map_or(Ok(Vec::new()), |(object, second)| randomness::fields(self.upgrade.catalog, object, second))
        };
        let mut change = ObjectChange {
            old: old.map(|(object, _)| object),
            new: new.map(|(object, _)| object),
            second_render: new.and_then(|(_, second)| second),
            old_json: None,
            live: given.get(identity).copied().map(Cow::Borrowed),
            is_assumed: !self.cluster.is_reachable(),
            prediction: untouched(identity),
            unknown_kind: None,
            unstable: random_fields(new)?,
            drawn: random_fields(old)?,
            is_repeated: false,
            held_back: None,
        };
        // With --take-ownership, a CRD that is new in the chart is likely to be in the cluster.
        let may_exist = self.upgrade.flags.take_ownership || self.cluster.is_reachable();
        let unknown = self.apis.unknown(change.old, change.new);
        change.unknown_kind = unknown.filter(|it| it.kind != RefusalKind::MissingCrd || !may_exist);
        if self.cluster.is_reachable() {
            change.live = self.cluster.fetch(identity, &change.object().head.api_version)?.map(Cow::Owned);
        } else if let (Some(old), Some(new), None) = (change.old, change.new, &change.live)
            && old.reads_like(new)
        {
            if self.settings.describes_untouched {
                change.prediction.after = self.upgrade.as_created(new.json()?);
            }
            // It may never have been installed. What is only suspect about it is no news, unless its API is to go.
            let validation = new
                .checked_json()
                .map(|json| self.upgrade.catalog.validate(&json, self.upgrade.merge))
                .unwrap_or_default();
            change.prediction.refusals = validation.refusals;
            change.prediction.refusals.retain(|it| it.kind != RefusalKind::RemovedApi);
            change.prediction.ignored =
                validation.ignored.into_iter().filter(|it| it.kind == RefusalKind::RemovedApi).collect();
            change.prediction.assumptions = validation.assumptions;
            return Ok(change);
        }
        change.old_json = change.old.map(Object::json).transpose()?.map(Cow::Borrowed);
        if let (Some(json), Some((_, Some(second))), Some(live)) = (&mut change.old_json, old, &change.live) {
            randomness::take_from_live(json.to_mut(), second.json()?, live);
        }
        let is_unseen = change.is_assumed && change.old.is_none() && change.live.is_none();
        let leftover = is_unseen.then(|| self.leftover(identity)).flatten();
        let live = match change.live.as_deref().or(leftover) {
            Some(live) => Live::Present(live),
            None if self.cluster.is_reachable() => Live::Absent,
            None => Live::Unknown,
        };
        let new_json = change.new.map(Object::json).transpose()?;
        let verdict = self.settings.verdicts.get(identity).copied();
        let prediction = self.upgrade.predict_knowing(change.old_json.as_deref(), new_json, live, verdict);
        change.prediction = prediction.map_err(|error| Failure::manifest(&change.object().template, error))?;
        let deployer = &self.settings.deployer;
        if change.new.is_none() && change.prediction.action != Action::None {
            let current = change.before().and_then(|old| self.upgrade.as_created(old));
            old.iter().for_each(|(old, _)| deployer.remove(old, &mut change.prediction, current.as_ref()));
        } else if deployer.recreates(change.object()) {
            change.prediction.refusals.retain(|refusal| refusal.kind != RefusalKind::ImmutableField);
        }
        if leftover.is_some() {
            change.prediction.assumptions.retain(|it| it.kind != AssumptionKind::ManagedFields);
        }
        Ok(change)
    }

    /// The object that a hook or `crds/` of the installed side left under this identity.
    fn leftover(&self, identity: &ObjectRef) -> Option<&Value> {
        let Upgrade { catalog, namespace, .. } = self.upgrade;
        let unmarked = self.unmarked.get_or_init(|| {
            let hooks = self.installed.remaining_hooks().filter(|hook| !self.settings.no_hooks && !hook.expires());
            let objects = hooks.cloned().chain(Object::in_files(&self.installed.crds));
            objects.filter_map(|object| Some((object.identity(catalog, namespace).ok()?, object))).collect()
        });
        unmarked.get(identity)?.json().ok()
    }
}

fn untouched(identity: &ObjectRef) -> Prediction {
    Prediction {
        identity: identity.clone(),
        action: Action::None,
        why: "It is the same in both manifests.".into(),
        after: None,
        changes: Vec::new(),
        refusals: Vec::new(),
        ignored: Vec::new(),
        assumptions: Vec::new(),
    }
}
