//! Pairs the objects of the two sides with the live ones, and predicts what becomes of each.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use chartroom_kube_model::{
    Action, Change, ChangeKind, Live, Path, Prediction, RefusalKind, Upgrade, without_bookkeeping,
};
use chartroom_model::ObjectRef;
use serde_json::Value;

use crate::cluster::{Cluster, as_created};
use crate::installed::Old;
use crate::object::{CRD, Object, group};
use crate::{Failure, unstable};

/// An object of one side, and its twin if that differs.
type Paired<'a> = (&'a Object, Option<&'a Object>);

pub(crate) struct Fate<'a> {
    pub old: Option<&'a Object>,
    pub new: Option<&'a Object>,
    /// The new object on another day, if it would differ.
    pub twin: Option<&'a Object>,
    /// The old document as it was installed. `None` also if there was no need to parse it.
    pub old_json: Option<Cow<'a, Value>>,
    pub live: Option<Cow<'a, Value>>,
    pub prediction: Prediction,
    /// The fields that differ on every render of the new side.
    pub unstable: Vec<Path>,
    /// Those that were drawn at random for the old side.
    pub drawn: Vec<Path>,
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

impl Fate<'_> {
    /// The new object, or else the old.
    pub fn object(&self) -> &Object {
        self.new.or(self.old).expect("an object is on at least one side")
    }

    pub fn kind(&self) -> &str {
        &self.prediction.identity.kind
    }

    /// As `Kind/name`.
    pub fn label(&self) -> String {
        self.prediction.identity.to_string()
    }

    pub fn is_unstable(&self, path: &Path) -> bool {
        self.unstable.iter().any(|unstable| path.starts_with(unstable))
    }

    pub fn was_drawn(&self, path: &Path) -> bool {
        self.drawn.iter().any(|drawn| path.starts_with(drawn))
    }

    /// The changes that reach the live object, unless it is refused.
    pub fn writes(&self) -> impl Iterator<Item = &Change> {
        use ChangeKind::{AlreadyApplied, KeptDrift, Lingers, NotApplied};
        self.prediction
            .changes
            .iter()
            .filter(|it| !matches!(it.kind, AlreadyApplied | KeptDrift | Lingers | NotApplied))
    }

    fn has_unstable_name(&self) -> bool {
        self.is_unstable(&Path::dotted("metadata.name"))
    }
}

/// Whether any object differs in more than what is drawn anew each time.
pub(crate) fn any_real_change(fates: &[Fate]) -> bool {
    let place = |fate: &Fate| (fate.object().template.clone(), fate.kind().to_owned());
    let renamed: BTreeSet<_> = fates.iter().filter(|fate| fate.has_unstable_name()).map(place).collect();
    // A password that was replaced by hand, and that the chart now looks up, is news to its checksums.
    let is_rotated = |fate: &Fate| {
        fate.prediction.changes.iter().any(|it| it.kind == ChangeKind::AlreadyApplied && fate.was_drawn(&it.path))
    };
    fates.iter().any(|fate| match fate.prediction.action {
        _ if is_rotated(fate) => true,
        Action::None => false,
        Action::Create => !fate.has_unstable_name(),
        Action::Delete | Action::Keep => !renamed.contains(&place(fate)),
        Action::Update => {
            fate.writes().next().is_none()
                || fate.writes().any(|change| !fate.is_unstable(&change.path) && !fate.was_drawn(&change.path))
        }
    })
}

pub(crate) struct Predictor<'a> {
    pub upgrade: Upgrade<'a>,
    pub cluster: &'a Cluster<'a>,
    pub describes_untouched: bool,
}

impl<'a> Predictor<'a> {
    /// The fates of the `new` objects and then of those that leave, and the given objects that are neither.
    pub fn fates(
        &self,
        old: &'a Old,
        new: &'a [Object],
        twins: &'a [Object],
    ) -> Result<(Vec<Fate<'a>>, Vec<ObjectRef>), Failure> {
        let Upgrade { catalog, namespace, .. } = self.upgrade;
        let identify = |objects: &'a [Object], twins| -> Result<Vec<(ObjectRef, Paired<'a>)>, Failure> {
            let paired = objects.iter().zip(unstable::pair(objects, twins));
            paired.map(|paired| Ok((paired.0.identity(catalog, namespace)?, paired))).collect()
        };
        let reenacted = identify(&old.reenacted[0], &old.reenacted[1])?;
        let (old, new) = (identify(&old.objects, &old.twins)?, identify(new, twins)?);
        let installed: BTreeMap<_, _> = old.iter().map(|(identity, paired)| (identity, *paired)).collect();
        let given: BTreeMap<_, _> =
            self.cluster.given.iter().filter_map(|it| Some((catalog.identity(it, namespace).ok()?, it))).collect();
        let mut seen = BTreeSet::new();
        let mut fates = Vec::new();
        let mut copies = BTreeMap::<_, Vec<_>>::new();
        new.iter().for_each(|(identity, paired)| copies.entry(identity).or_default().push(*paired));
        for (identity, _) in new.iter().filter(|(identity, _)| seen.insert(identity)) {
            let copies = &copies[identity];
            let fate = self.fate(identity, installed.get(identity).copied(), copies.last().copied(), &given)?;
            fates.push(Fate { is_repeated: copies.len() > 1, ..fate });
        }
        for (identity, _) in old.iter().filter(|(identity, _)| seen.insert(identity)) {
            fates.push(self.fate(identity, installed.get(identity).copied(), None, &given)?);
        }
        for (identity, (object, twin)) in reenacted.iter().filter(|(_, (_, twin))| twin.is_some()) {
            if let Some(fate) = fates.iter_mut().find(|fate| fate.prediction.identity == *identity) {
                fate.drawn = unstable::fields(catalog, object, *twin)?;
            }
        }
        Ok((fates, given.keys().filter(|identity| !seen.contains(identity)).cloned().collect()))
    }

    /// Helm checks ownership before it writes anything, and deletes only once every write has succeeded.
    pub fn hold_back(&self, fates: &mut [Fate]) {
        let refusals = || fates.iter().flat_map(|fate| &fate.prediction.refusals);
        let (fails, stops_early) =
            (refusals().next().is_some(), refusals().any(|it| it.kind == RefusalKind::Ownership));
        for fate in fates.iter_mut().filter(|fate| fate.prediction.refusals.is_empty()) {
            let why = match fate.prediction.action {
                Action::None | Action::Keep => continue,
                _ if stops_early => {
                    "Helm stops before it writes anything, because another object is not the release's."
                }
                Action::Delete if fails => "It leaves the chart, but an upgrade that fails deletes nothing.",
                _ => continue,
            };
            let assumed =
                || as_created(&self.upgrade, fate.old_json.as_deref().filter(|_| !self.cluster.is_reachable())?);
            let current = fate.live.as_deref().map(without_bookkeeping).or_else(assumed);
            fate.held_back = Some(HeldBack { why, current });
        }
    }

    fn fate(
        &self,
        identity: &ObjectRef,
        old: Option<Paired<'a>>,
        new: Option<Paired<'a>>,
        given: &BTreeMap<ObjectRef, &'a Value>,
    ) -> Result<Fate<'a>, Failure> {
        let drawn = |side: Option<Paired>| {
            side.map_or(Ok(Vec::new()), |(object, twin)| unstable::fields(self.upgrade.catalog, object, twin))
        };
        let mut fate = Fate {
            old: old.map(|(object, _)| object),
            new: new.map(|(object, _)| object),
            twin: new.and_then(|(_, twin)| twin),
            old_json: None,
            live: given.get(identity).copied().map(Cow::Borrowed),
            prediction: untouched(identity),
            unstable: drawn(new)?,
            drawn: drawn(old)?,
            is_repeated: false,
            held_back: None,
        };
        if self.cluster.is_reachable() {
            fate.live = self.cluster.fetch(identity, &fate.object().head.api_version)?.map(Cow::Owned);
        } else if let (Some(old), Some(new), None) = (fate.old, fate.new, &fate.live)
            && old.reads_like(new)
        {
            if self.describes_untouched {
                fate.prediction.after = as_created(&self.upgrade, new.json()?);
            }
            return Ok(fate);
        }
        fate.old_json = fate.old.map(Object::json).transpose()?.map(Cow::Borrowed);
        if let (Some(json), Some((_, Some(twin))), Some(live)) = (&mut fate.old_json, old, &fate.live) {
            unstable::take_from_live(json.to_mut(), twin.json()?, live);
        }
        let live = match fate.live.as_deref() {
            Some(live) => Live::Present(live),
            None if self.cluster.is_reachable() => Live::Absent,
            None => Live::Unknown,
        };
        let prediction = self.upgrade.predict(fate.old_json.as_deref(), fate.new.map(Object::json).transpose()?, live);
        fate.prediction = prediction.map_err(|error| Failure::manifest(&fate.object().template, error))?;
        Ok(fate)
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

/// The CRDs among `candidates` that define the kind of one of `objects`. The others are large, and stay unparsed.
pub(crate) fn definitions<'a>(
    candidates: impl Iterator<Item = &'a Object>,
    objects: impl Iterator<Item = &'a Object>,
) -> Result<Vec<&'a Value>, Failure> {
    let groups: BTreeSet<_> = objects.map(|it| group(&it.head.api_version)).collect();
    let is_needed = |crd: &&Object| {
        crd.head.kind == CRD && crd.head.name.split_once('.').is_some_and(|(_, of)| groups.contains(of))
    };
    candidates.filter(is_needed).map(Object::json).collect()
}
