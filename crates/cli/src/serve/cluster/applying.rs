//! Holds the plans that the page was shown, and carries one out. The page names it by a number, and so cannot send
//! anything else.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::{process, thread};

use anyhow::{Context, Result, anyhow, ensure};
use chartroom_agent::{Cluster, Event, SavedPlan};
use chartroom_model::Review;
use chartroom_protocol::{Applying, Confirmation, ObjectProgress, Target};
use serde::de::IgnoredAny;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::Agent;
use super::agent::inspect;
use crate::report;
use crate::serve::handler::{STACK_BYTES, problem};

/// Enough for several tabs.
const MAX_PLANS: usize = 16;

pub(super) struct Applier {
    held: Arc<Mutex<BTreeMap<u32, Held>>>,
    is_idle: Arc<AtomicBool>,
    is_interrupted: Arc<AtomicBool>,
}

struct Held {
    /// Applying takes it, so that it happens once.
    plan: Option<SavedPlan>,
    target: Target,
    applying: Applying,
}

impl Held {
    fn is_under_way(&self) -> bool {
        self.plan.is_none() && self.applying.outcome.is_none()
    }
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Applier {
    /// While a plan is being applied, one interrupt lets it mark its revision failed, and a second ends it at once.
    pub fn new() -> Result<Self> {
        let [is_idle, is_interrupted] = [true, false].map(|value| Arc::new(AtomicBool::new(value)));
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, is_idle.clone())?;
            flag::register_conditional_shutdown(signal, 1, is_interrupted.clone())?;
            flag::register(signal, is_interrupted.clone())?;
        }
        Ok(Self { held: Arc::default(), is_idle, is_interrupted })
    }

    /// Gives the plan's number.
    pub fn hold(&self, plan: SavedPlan, review: &Review) -> u32 {
        let objects = review.objects.iter().map(|it| ObjectProgress {
            object: it.object.clone(),
            namespace: it.namespace.clone(),
            progress: None,
            detail: String::new(),
        });
        let applying = Applying { objects: objects.collect(), ..Applying::default() };
        let mut held = locked(&self.held);
        let id = held.last_key_value().map_or(1, |(last, _)| last + 1);
        held.retain(|other, it| ((id - other) as usize) < MAX_PLANS || it.is_under_way());
        let target = Target { name: plan.release.name.clone(), namespace: plan.release.namespace.clone() };
        held.insert(id, Held { plan: Some(plan), target, applying });
        id
    }
}

fn applier(agent: &Agent) -> Result<&Applier> {
    agent.applier.as_ref().context("chartroom serve changes no cluster unless it is started with --allow-apply")
}

const UNKNOWN: &str = "That plan is no longer held. Nothing was changed. Plan again.";

pub(super) fn progress(agent: &Agent, id: u32) -> Result<Applying> {
    Ok(locked(&applier(agent)?.held).get(&id).context(UNKNOWN)?.applying.clone())
}

/// The plan that is being applied, for a page that was loaded since it began.
pub(super) fn under_way(agent: &Agent, _: IgnoredAny) -> Result<Option<(u32, Target)>> {
    let Some(applier) = &agent.applier else { return Ok(None) };
    Ok(locked(&applier.held).iter().find(|(_, it)| it.is_under_way()).map(|(id, it)| (*id, it.target.clone())))
}

/// Answers at once. The work goes on whatever becomes of the page.
pub(super) fn start(agent: &Agent, Confirmation { id, allow_data_loss }: Confirmation) -> Result<Applying> {
    let Applier { held, is_idle, is_interrupted } = applier(agent)?;
    let cluster = agent.connect(agent.helm)?.interruptible(is_interrupted.clone());
    let mut all = locked(held);
    let entry = all.get_mut(&id).context(UNKNOWN)?;
    let loses_data = entry.plan.as_ref().is_some_and(|plan| !plan.data_loss.is_empty());
    ensure!(allow_data_loss || !loses_data, "The plan loses data, and that was not agreed to. Nothing was changed.");
    ensure!(is_idle.load(Ordering::SeqCst), "A plan is being applied. Wait for it to end.");
    let plan = entry.plan.take().context("That plan has been applied before. Plan again.")?;
    is_idle.store(false, Ordering::SeqCst);

    let held = held.clone();
    let is_idle = is_idle.clone();
    let is_interrupted = is_interrupted.clone();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let update = |change: &dyn Fn(&mut Applying)| _ = locked(&held).get_mut(&id).map(|it| change(&mut it.applying));
        let outcome = carry_out(&cluster, &plan, allow_data_loss, &|event| update(&|it| note(it, event.clone())));
        let said =
            outcome.as_ref().map_or_else(|error| format!("Error: {error}"), |it| format!("Deployed revision {it}."));
        let _ = report::output(format!("{}\n", report::printable(&said)).as_bytes());
        let outcome = outcome.map_err(|error| error.to_string());
        update(&|applying| {
            applying.objects.retain(|object| object.progress.is_some() || outcome.is_err());
            applying.outcome = Some(outcome.clone());
            is_idle.store(true, Ordering::SeqCst);
        });
        if is_interrupted.load(Ordering::SeqCst) {
            process::exit(1);
        }
    })?;
    Ok(entry.applying.clone())
}

/// The API server's refusals and a hook's log may quote Secret data. A mask stays on its thread, so the writes go on
/// another.
fn carry_out(cluster: &Cluster, plan: &SavedPlan, allows_data_loss: bool, tell: &dyn Fn(Event)) -> Result<u32> {
    let release = &plan.release;
    let terminal = report::progress(true);
    let heading = format!("Applying {} in {} on {}", release.name, release.namespace, plan.cluster);
    let _ = report::output(format!("{}\n", report::printable(&heading)).as_bytes());
    let inspection = inspect(release, &[], Vec::new(), plan.helm(), false)?;
    let (sender, events) = mpsc::channel();
    let cluster = cluster.observed(move |event| _ = sender.send(event));
    let applied = thread::scope(|scope| {
        let writing = thread::Builder::new().stack_size(STACK_BYTES);
        let writing = writing.spawn_scoped(scope, move || cluster.apply(plan, allows_data_loss))?;
        for mut event in events {
            let (Event::Object { detail: text, .. } | Event::Warning { message: text } | Event::Log { text, .. }) =
                &mut event;
            *text = inspection.masked(text);
            tell(event.clone());
            terminal(event);
        }
        writing.join().map_err(|_| anyhow!("applying stopped unexpectedly; look at the release's history"))
    })?;
    applied
        .map(|revision| revision.number())
        .map_err(|error| anyhow!(inspection.masked(&problem(&error.into()).message)))
}

fn note(applying: &mut Applying, event: Event) {
    let message = match event {
        Event::Warning { message } => format!("Warning: {message}"),
        Event::Log { pod, container, text } => format!("Logs for pod {pod}, container {container}:\n{text}"),
        Event::Object { object, namespace, progress, detail } => {
            // The cause of a failure follows as the outcome.
            let detail = if progress == chartroom_agent::Progress::Failed { String::new() } else { detail };
            let news = ObjectProgress { object, namespace, progress: Some(progress.to_string()), detail };
            let objects = &mut applying.objects;
            return match objects.iter_mut().find(|it| (&it.object, &it.namespace) == (&news.object, &news.namespace)) {
                Some(known) => *known = news,
                None => objects.push(news),
            };
        }
    };
    if !applying.messages.contains(&message) {
        applying.messages.push(message);
    }
}
