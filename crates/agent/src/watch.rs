//! Follows the changes to a namespace's objects of one kind.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::api::Call;
use crate::object::Object;
use crate::resource::escaped;
use crate::{Cluster, Error, ErrorKind, Result};

/// The server ends a watch after this long. That shows a dead connection, and ends a thread that is no longer needed.
const WATCH_SECONDS: u32 = 30;
const SHORTEST_ROUND: Duration = Duration::from_secs(1);

/// By collection, the resource version at which an operation created its first Job or Pod there. Such an object can
/// end and be removed before the wait begins, and a watch from that version still shows how it ended.
#[derive(Default)]
pub(crate) struct WatchStarts(BTreeMap<String, String>);

impl WatchStarts {
    /// `stored` is the server's answer to the create.
    pub fn note(&mut self, object: &Object, stored: &Value) {
        if let ("Job" | "Pod", Some(version)) = (object.kind(), version_of(stored)) {
            self.0.entry(object.collection()).or_insert(version);
        }
    }
}

/// What a watch has seen.
pub(crate) enum Change {
    /// These are all the objects that there are.
    Listed(Vec<Value>),
    Changed(Value),
    /// This was the object's last state.
    Deleted(Value),
    /// From now on every change is told.
    Connected,
    /// No change is told until the next `Connected`.
    Disconnected,
}

/// Watches, each on a thread. They stop when this is dropped.
pub(crate) struct Watches {
    /// Each with its collection.
    pub changes: Receiver<(String, Change)>,
    sender: Sender<(String, Change)>,
    is_over: Arc<AtomicBool>,
}

impl Watches {
    pub fn start(cluster: &Cluster, objects: &[&Object], watch_starts: &WatchStarts) -> Result<Self> {
        let (sender, changes) = mpsc::channel();
        let watches = Self { changes, sender, is_over: Arc::default() };
        let mut names = BTreeMap::<_, Vec<_>>::new();
        objects.iter().for_each(|object| names.entry(object.collection()).or_default().push(&object.identity.name));
        for (collection, names) in names {
            let watch = Watch {
                cluster: cluster.observed(drop).interruptible(watches.is_over.clone()),
                // A role may allow watching only by name.
                selector: match names[..] {
                    [name] => format!("&fieldSelector=metadata.name%3D{}", escaped(name)),
                    _ => String::new(),
                },
                version: watch_starts.0.get(&collection).cloned(),
                collection,
                sender: watches.sender.clone(),
            };
            thread::Builder::new().spawn(|| watch.keep_up()).map_err(Error::other)?;
        }
        Ok(watches)
    }
}

impl Drop for Watches {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::Relaxed);
    }
}

struct Watch {
    cluster: Cluster,
    collection: String,
    selector: String,
    /// Where to go on from. With none, a list comes first.
    version: Option<String>,
    sender: Sender<(String, Change)>,
}

impl Watch {
    /// Goes on after any failure, since a server that is starting refuses requests for all sorts of reasons.
    fn keep_up(mut self) -> Result<()> {
        loop {
            let started = Instant::now();
            match self.follow() {
                // The server no longer remembers that far back.
                Err(error) if error.kind == ErrorKind::Api(410) => self.version = None,
                Err(_) => self.tell(Change::Disconnected)?,
                Ok(()) => {}
            }
            self.cluster.pause(SHORTEST_ROUND.saturating_sub(started.elapsed()))?;
        }
    }

    fn follow(&mut self) -> Result<()> {
        if self.version.is_none() {
            let mut list = self.cluster.list(&self.collection, &self.selector)?;
            self.version = version_of(&list);
            self.tell(Change::Listed(list["items"].as_array_mut().map(std::mem::take).unwrap_or_default()))?;
        }
        let path = format!(
            "{}?watch=true&allowWatchBookmarks=true&timeoutSeconds={WATCH_SECONDS}&resourceVersion={}{}",
            self.collection,
            escaped(self.version.as_deref().unwrap_or_default()),
            self.selector
        );
        let events = BufReader::new(self.cluster.api.stream(&Call::get(&path))?);
        self.tell(Change::Connected)?;
        for event in serde_json::Deserializer::from_reader(events).into_iter::<Value>() {
            let mut event = event.map_err(Error::connection)?;
            let object = event.get_mut("object").map(Value::take).unwrap_or_default();
            self.version = version_of(&object).or(self.version.take());
            match event["type"].as_str() {
                Some("ADDED" | "MODIFIED") => self.tell(Change::Changed(object))?,
                Some("DELETED") => self.tell(Change::Deleted(object))?,
                Some("BOOKMARK") => {}
                Some("ERROR") if object["code"] == 410 => {
                    return Err(Error::new(ErrorKind::Api(410), "it has expired"));
                }
                _ => return Err(Error::connection("the watch failed")),
            }
        }
        Ok(())
    }

    fn tell(&self, change: Change) -> Result<()> {
        self.sender.send((self.collection.clone(), change)).map_err(Error::other)
    }
}

fn version_of(object: &Value) -> Option<String> {
    object["metadata"]["resourceVersion"].as_str().filter(|version| !version.is_empty()).map(str::to_owned)
}
