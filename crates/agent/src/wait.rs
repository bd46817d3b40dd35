//! Waits for objects, and tells how they are getting on.

use std::time::{Duration, Instant};

use serde_json::Value;

use crate::object::Object;
use crate::readiness::{Goal, State, state};
use crate::watch::{Change, WatchStarts, Watches};
use crate::{Cluster, Error, Progress, Result};

const SHORTEST_INTERVAL: Duration = Duration::from_millis(50);
const LONGEST_INTERVAL: Duration = Duration::from_secs(2);
/// What Helm 4 makes of a timeout of zero.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

impl Cluster {
    /// Ends when each object has reached the goal or has failed. A server that goes away may come back in time.
    pub(crate) fn wait<'a>(
        &self,
        objects: impl IntoIterator<Item = &'a Object>,
        goal: Goal,
        timeout: Duration,
    ) -> Result<()> {
        self.wait_since(&WatchStarts::default(), objects, goal, timeout)
    }

    /// The same for objects among which are Jobs or Pods that were just created.
    pub(crate) fn wait_since<'a>(
        &self,
        watch_starts: &WatchStarts,
        objects: impl IntoIterator<Item = &'a Object>,
        goal: Goal,
        timeout: Duration,
    ) -> Result<()> {
        let started = Instant::now();
        let timeout = if timeout.is_zero() { DEFAULT_TIMEOUT } else { timeout };
        let awaited = objects.into_iter().filter(|object| object.has_name()).map(|it| Awaited::new(self, it, goal));
        let mut wait = Wait { awaited: awaited.collect(), trouble: None };
        wait.poll();
        if let Some(refusal) = wait.trouble.take_if(|error| !error.is_outage()) {
            return Err(refusal);
        }
        if wait.is_settled() {
            return wait.outcome();
        }
        let watched = wait.awaited.iter().filter(|it| !it.is_final && it.is_watchable()).map(|it| it.object);
        let watches = Watches::start(self, &watched.collect::<Vec<_>>(), watch_starts)?;
        let mut polled = Instant::now();
        loop {
            let left = timeout.saturating_sub(started.elapsed());
            let interval = (started.elapsed() / 10).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
            let first =
                self.interrupt.receive(&watches.changes, interval.saturating_sub(polled.elapsed()).min(left))?;
            for (collection, change) in first.into_iter().chain(watches.changes.try_iter()) {
                wait.awaited.iter_mut().filter(|it| it.collection == collection).try_for_each(|it| it.hear(&change))?;
            }
            if wait.is_settled() || left.is_zero() {
                return wait.outcome();
            }
            if polled.elapsed() >= interval {
                wait.poll();
                polled = Instant::now();
                if wait.is_settled() {
                    return wait.outcome();
                }
            }
        }
    }
}

struct Wait<'a> {
    awaited: Vec<Awaited<'a>>,
    /// Why the last poll failed.
    trouble: Option<Error>,
}

impl Wait<'_> {
    /// Reads the objects that no watch tells about.
    fn poll(&mut self) {
        let mut unwatched = self.awaited.iter_mut().filter(|it| !it.is_final && (it.is_polled || it.state.is_none()));
        self.trouble = unwatched.try_for_each(|it| it.see(it.cluster.live(it.object)?.as_ref())).err();
    }

    fn is_settled(&self) -> bool {
        self.awaited.iter().all(|it| matches!(it.state, Some(State::Reached | State::Failed(_))))
    }

    fn outcome(self) -> Result<()> {
        let is_settled = self.is_settled();
        let mut errors: Vec<_> =
            self.awaited.iter().filter_map(|it| shortfall(it.object, it.goal, it.state.as_ref()?)).collect();
        errors.extend((!is_settled).then(|| self.trouble.unwrap_or_else(|| Error::other("context deadline exceeded"))));
        Error::join(errors, "\n")
    }
}

struct Awaited<'a> {
    cluster: &'a Cluster,
    object: &'a Object,
    collection: String,
    goal: Goal,
    /// `None` until it has been seen.
    state: Option<State>,
    /// Whether nothing that happens to it can change the state any more.
    is_final: bool,
    is_polled: bool,
}

impl<'a> Awaited<'a> {
    fn new(cluster: &'a Cluster, object: &'a Object, goal: Goal) -> Self {
        let collection = object.collection();
        let watched = Self { cluster, object, collection, goal, state: None, is_final: false, is_polled: false };
        Self { is_polled: !watched.is_watchable(), ..watched }
    }

    /// Helm 3's rules look at other objects too, and it polls for them.
    fn is_watchable(&self) -> bool {
        self.goal != Goal::LegacyReady || self.object.kind() == "Job"
    }

    fn hear(&mut self, change: &Change) -> Result<()> {
        let name = &self.object.identity.name;
        let is_own = |live: &Value| live["metadata"]["name"] == **name;
        match change {
            Change::Listed(items) => {
                let mut live = items.iter().find(|item| is_own(item)).cloned();
                // The items of a built-in kind's list leave their type out.
                if let Some(live) = &mut live {
                    live["apiVersion"] = self.object.resource.api_version.clone().into();
                    live["kind"] = self.object.kind().into();
                }
                self.see(live.as_ref())?;
            }
            Change::Changed(live) if is_own(live) => self.see(Some(live))?,
            Change::Deleted(last) if is_own(last) => self.see(Some(last).filter(|last| self.ending(last).is_some()))?,
            Change::Connected => self.is_polled = false,
            Change::Disconnected => self.is_polled = true,
            Change::Changed(_) | Change::Deleted(_) => {}
        }
        Ok(())
    }

    /// How a Job or a hook's Pod ended, if it has. That stands even once the object is removed.
    fn ending(&self, live: &Value) -> Option<State> {
        let is_job = self.object.resource.group() == "batch" && self.object.kind() == "Job";
        let can_end = self.goal == Goal::Finished || is_job && self.goal != Goal::Gone;
        Some(state(Goal::Finished, Some(live))).filter(|end| can_end && !matches!(end, State::Pending(_)))
    }

    fn see(&mut self, live: Option<&Value>) -> Result<()> {
        if self.is_final {
            return Ok(());
        }
        let ending = live.and_then(|live| self.ending(live));
        let now = match (&ending, live) {
            (Some(end), _) => end.clone(),
            (None, Some(live)) if self.goal == Goal::LegacyReady => self.cluster.legacy_state(live)?,
            _ => state(self.goal, live),
        };
        // An object with no generation, such as a ConfigMap, has no controller that could find it unready later.
        let may_relapse = self.is_watchable() && live.is_some_and(|live| !live["metadata"]["generation"].is_null());
        self.is_final = ending.is_some() || now == State::Reached && !may_relapse;
        match &now {
            _ if self.state.as_ref() == Some(&now) => {}
            State::Reached if self.state.is_none() || self.goal == Goal::Gone => {}
            State::Reached => self.cluster.report(self.object, Progress::Ready, ""),
            State::Pending(why) => self.cluster.report(self.object, Progress::Waiting, why),
            State::Failed(why) => self.cluster.report(self.object, Progress::Failed, why),
        }
        self.state = Some(now);
        Ok(())
    }
}

fn shortfall(object: &Object, goal: Goal, state: &State) -> Option<Error> {
    let (fault, status, why) = match state {
        State::Reached => return None,
        State::Pending(why) if goal == Goal::Gone => ("still exists", "Terminating", why),
        State::Pending(why) => ("not ready", "InProgress", why),
        State::Failed(why) => ("not ready", "Failed", why),
    };
    let kind = object.kind();
    let namespace = object.namespace();
    let name = &object.identity.name;
    Some(Error::other(format!("resource {kind}/{namespace}/{name} {fault}. status: {status}, message: {why}")))
}
