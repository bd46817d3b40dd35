//! The third step of a review: pairs the objects of both sides with the live ones, and predicts what becomes of each.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use chartroom_kube_model::{
    Action, Catalog, Change, ChangeKind, Live, Merge, Operation, Path, Prediction, RefusalKind, Upgrade,
    without_bookkeeping,
};
use chartroom_model::{FindingKind, ObjectRef};
use chartroom_secrets::Secrets;
use serde_json::Value;

use crate::cluster::{Cluster, as_created};
use crate::object::{CRD, Object, group};
use crate::randomness::{self, RandomField};
use crate::request::{Failure, Installed, Request};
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
    /// Whether the hooks differ from the stored ones in more than randomness.
    pub has_new_hooks: bool,
    /// The live objects that were given, and that are in neither manifest.
    pub strays: Vec<ObjectRef>,
}

/// What becomes of one object.
pub(crate) struct ObjectChange<'a> {
    pub old: Option<&'a Object>,
    pub new: Option<&'a Object>,
    /// The new object as another render writes it, if that differs.
    pub second_render: Option<&'a Object>,
    /// The old document as it was installed. `None` also if there was no need to parse it.
    pub old_json: Option<Cow<'a, Value>>,
    pub live: Option<Cow<'a, Value>>,
    pub prediction: Prediction,
    /// The fields that differ on every render of the new side.
    pub unstable: Vec<RandomField>,
    /// The fields that were drawn at random for the installed side.
    pub drawn: Vec<RandomField>,
    /// Whether the new manifest has it more than once. `new` is the last, which Helm writes last.
    pub is_repeated: bool,
    /// Set if Helm does not get to it, because it refuses another.
    pub held_back: Option<HeldBack>,
}

pub(crate) struct HeldBack {
    pub why: &'static str,
    /// The object as it stays.
    pub current: Option<Value>,
}

impl ObjectChange<'_> {
    /// The new object, or else the old.
    pub fn object(&self) -> &Object {
        self.new.or(self.old).expect("an object is on at least one side")
    }

    pub fn identity(&self) -> &ObjectRef {
        &self.prediction.identity
    }

    pub fn kind(&self) -> &str {
        &self.identity().kind
    }

    /// Whether the field at `path` differs on every upgrade, whatever else changes in it.
    pub fn is_unstable(&self, path: &Path) -> bool {
        self.unstable.iter().any(|field| path.starts_with(&field.path))
    }

    /// Whether `change` is nothing but what every render draws anew.
    pub fn is_redrawn(&self, change: &Change) -> bool {
        self.unstable.iter().any(|field| field.explains(change))
    }

    /// Whether `change` is nothing but what the install drew.
    pub fn was_drawn(&self, change: &Change) -> bool {
        self.drawn.iter().any(|field| field.explains(change))
    }

    /// The changes that reach the live object, unless it is refused.
    pub fn writes(&self) -> impl Iterator<Item = &Change> {
        use ChangeKind::{AlreadyApplied, KeptDrift, Lingers, NotApplied};
        let changes = self.prediction.changes.iter();
        changes.filter(|it| !matches!(it.kind, AlreadyApplied | KeptDrift | Lingers | NotApplied))
    }

    fn has_unstable_name(&self) -> bool {
        self.is_unstable(&Path::dotted("metadata.name"))
    }

    /// Takes in the forms of this object that a diff will show.
    pub fn add_secrets(&self, secrets: &mut Secrets) {
        let new = self.new.filter(|_| self.prediction.action != Action::None).and_then(|new| new.json().ok());
        [self.old_json.as_deref(), self.live.as_deref(), new]
            .into_iter()
            .flatten()
            .for_each(|it| secrets.add_object(it));
    }
}

impl Predicted<'_> {
    /// Whether any object differs in more than what is drawn anew each time.
    pub fn has_real_change(&self) -> bool {
        let place = |object: &ObjectChange| (object.object().template.clone(), object.kind().to_owned());
        let renamed: BTreeSet<_> = self.changes.iter().filter(|it| it.has_unstable_name()).map(place).collect();
        // A password that was replaced by hand, and that the chart now looks up, is news to its checksums.
        let is_rotated = |object: &ObjectChange| {
            let mut applied = object.prediction.changes.iter().filter(|it| it.kind == ChangeKind::AlreadyApplied);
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

pub(crate) fn predict<'a>(
    request: &Request,
    cluster: &'a Cluster<'a>,
    installed: &'a InstalledSide,
    new: &'a NewObjects,
) -> Result<Predicted<'a>, Failure> {
    let objects = || installed.objects.resources.iter().chain(&new.objects.resources);
    let known = definitions(new.crds.iter().chain(objects()), objects())?;
    // What is live beats `crds/`, which an upgrade skips.
    let catalog = Catalog::new(known.into_iter().chain(request.live));
    let upgrade = upgrade(request, installed, &catalog)?;
    let predictor = Predictor { upgrade, cluster, describes_untouched: request.settings.describes_untouched };
    let (mut changes, strays) = predictor.changes(installed, new)?;
    predictor.hold_back(&mut changes);

    // A record lacks the templates of subcharts, so a change to one of their hooks shows only in what it renders.
    let had_hooks = |first, second| randomness::are_alike(&catalog, &installed.objects.hooks, first, second);
    let has_new_hooks = matches!(request.installed, Installed::Record { .. })
        && installed.is_same_chart
        && !had_hooks(&new.objects.hooks, &new.second_render.hooks)?
        && !had_hooks(&installed.reinstalls[0].hooks, &installed.reinstalls[1].hooks)?;
    let hooks = new.objects.hooks.iter().filter(|_| !request.settings.no_hooks);
    let hooks = hooks.map(|hook| (hook.hook_identity(&catalog, upgrade.namespace), hook)).collect();
    Ok(Predicted { merge: upgrade.merge, new, changes, hooks, has_new_hooks, strays })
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

/// The CRDs among `candidates` that define the kind of one of `objects`. The others are large, and stay unparsed.
fn definitions<'a>(
    candidates: impl Iterator<Item = &'a Object>,
    objects: impl Iterator<Item = &'a Object>,
) -> Result<Vec<&'a Value>, Failure> {
    let groups: BTreeSet<_> = objects.map(|it| group(&it.head.api_version)).collect();
    let is_needed = |crd: &&Object| {
        crd.head.kind == CRD && crd.head.name.split_once('.').is_some_and(|(_, of)| groups.contains(of))
    };
    candidates.filter(is_needed).map(Object::json).collect()
}

struct Predictor<'a, 'u> {
    upgrade: Upgrade<'u>,
    cluster: &'a Cluster<'a>,
    describes_untouched: bool,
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
        let reinstalled = identify(&installed.reinstalls[0].resources, &installed.reinstalls[1].resources)?;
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
            let change = self.change(identity, installed.get(identity).copied(), copies.last().copied(), &given)?;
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

    /// Helm checks ownership before it writes anything, and deletes only once every write has succeeded.
    fn hold_back(&self, changes: &mut [ObjectChange]) {
        let refusals = || changes.iter().flat_map(|change| &change.prediction.refusals);
        let fails = refusals().next().is_some();
        let stops_early = refusals().any(|it| it.kind == RefusalKind::Ownership);
        for change in changes.iter_mut().filter(|change| change.prediction.refusals.is_empty()) {
            let why = match change.prediction.action {
                Action::None | Action::Keep => continue,
                _ if stops_early => {
                    "Helm stops before it writes anything, because another object is not the release's."
                }
                Action::Delete if fails => "It leaves the chart, but an upgrade that fails deletes nothing.",
                _ => continue,
            };
            let assumed =
                || as_created(&self.upgrade, change.old_json.as_deref().filter(|_| !self.cluster.is_reachable())?);
            let current = change.live.as_deref().map(without_bookkeeping).or_else(assumed);
            change.held_back = Some(HeldBack { why, current });
        }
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
            prediction: untouched(identity),
            unstable: random_fields(new)?,
            drawn: random_fields(old)?,
            is_repeated: false,
            held_back: None,
        };
        if self.cluster.is_reachable() {
            change.live = self.cluster.fetch(identity, &change.object().head.api_version)?.map(Cow::Owned);
        } else if let (Some(old), Some(new), None) = (change.old, change.new, &change.live)
            && old.reads_like(new)
        {
            if self.describes_untouched {
                change.prediction.after = as_created(&self.upgrade, new.json()?);
            }
            return Ok(change);
        }
        change.old_json = change.old.map(Object::json).transpose()?.map(Cow::Borrowed);
        if let (Some(json), Some((_, Some(second))), Some(live)) = (&mut change.old_json, old, &change.live) {
            randomness::take_from_live(json.to_mut(), second.json()?, live);
        }
        let live = match change.live.as_deref() {
            Some(live) => Live::Present(live),
            None if self.cluster.is_reachable() => Live::Absent,
            None => Live::Unknown,
        };
        let new_json = change.new.map(Object::json).transpose()?;
        let prediction = self.upgrade.predict(change.old_json.as_deref(), new_json, live);
        change.prediction = prediction.map_err(|error| Failure::manifest(&change.object().template, error))?;
        Ok(change)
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
        assumptions: Vec::new(),
    }
}
