//! Waits for objects, and tells how they are getting on.

use std::time::{Duration, Instant};

use crate::object::Object;
use crate::readiness::{Goal, State, state};
use crate::{Cluster, Error, ErrorKind, Progress, Result};

const SHORTEST_INTERVAL: Duration = Duration::from_millis(50);
const LONGEST_INTERVAL: Duration = Duration::from_secs(2);
/// What Helm 4 makes of a timeout of zero.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

impl Cluster {
    /// Ends when each object has reached the goal or has failed. A connection that is lost may come back in time.
    pub(crate) fn wait<'a>(
        &self,
        objects: impl IntoIterator<Item = &'a Object>,
        goal: Goal,
        timeout: Duration,
    ) -> Result<()> {
        let (started, timeout) = (Instant::now(), if timeout.is_zero() { DEFAULT_TIMEOUT } else { timeout });
        let mut awaited: Vec<_> =
            objects.into_iter().filter(|it| it.has_name()).map(|it| (it, None::<State>)).collect();
        loop {
            let lost = match awaited.iter_mut().try_for_each(|(object, known)| self.look(object, goal, known)) {
                Err(error) if error.kind == ErrorKind::Connection => Some(error),
                looked => looked.map(|()| None)?,
            };
            awaited.retain(|(_, known)| *known != Some(State::Reached));
            let is_settled = awaited.iter().all(|(_, known)| matches!(known, Some(State::Failed(_))));
            let left = timeout.saturating_sub(started.elapsed());
            if is_settled || left.is_zero() {
                let mut errors: Vec<_> =
                    awaited.iter().filter_map(|(it, known)| shortfall(it, goal, known.as_ref()?)).collect();
                errors.extend((!is_settled).then(|| lost.unwrap_or_else(|| Error::other("context deadline exceeded"))));
                return Error::join(errors, "\n");
            }
            self.pause((started.elapsed() / 10).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL).min(left))?;
        }
    }

    fn look(&self, object: &Object, goal: Goal, known: &mut Option<State>) -> Result<()> {
        let live = self.live(object)?;
        // A Job that deletes itself on finishing can be gone between two looks, and Helm takes that for success.
        let has_expired =
            live.is_none() && goal != Goal::Gone && !object.json["spec"]["ttlSecondsAfterFinished"].is_null();
        let now = match (&*known, &live) {
            (Some(failed @ State::Failed(_)), _) if has_expired => failed.clone(),
            (_, Some(live)) if goal == Goal::LegacyReady => self.legacy_state(live)?,
            _ if has_expired => State::Reached,
            _ => state(goal, live.as_ref()),
        };
        match &now {
            _ if known.as_ref() == Some(&now) => {}
            State::Reached if known.is_none() || goal == Goal::Gone => {}
            State::Reached => self.report(object, Progress::Ready, ""),
            State::Pending(why) => self.report(object, Progress::Waiting, why),
            State::Failed(why) => self.report(object, Progress::Failed, why),
        }
        *known = Some(now);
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
    let (kind, namespace, name) = (object.kind(), object.namespace(), &object.identity.name);
    Some(Error::other(format!("resource {kind}/{namespace}/{name} {fault}. status: {status}, message: {why}")))
}
