//! What is known of the cluster: the answers to `lookup`, and each object's live state.

use std::cell::RefCell;

use chartroom_explain::Lookup;
use chartroom_kube_model::{Catalog, Upgrade};
use chartroom_model::{FindingKind, ObjectRef};
use chartroom_template::ObjectQuery;
use chartroom_value::HelmVersion;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use crate::object::{Object, group, items, text};
use crate::request::{Failure, Request};

pub(crate) struct Cluster<'a> {
    /// The live objects that were given.
    pub given: &'a [Value],
    /// The same, by kind and then name.
    sorted: Vec<&'a Value>,
    fetch: Option<Lookup<'a>>,
    answers: RefCell<FxHashMap<ObjectQuery, Option<Value>>>,
    release: &'a str,
    namespace: &'a str,
    helm: HelmVersion,
    is_complete: bool,
}

impl<'a> Cluster<'a> {
    pub fn new(request: &Request<'a>) -> Self {
        let release = &request.settings.options.release;
        let mut sorted: Vec<_> = request.live.iter().collect();
        sorted.sort_by_key(|object| kind_and_name(object));
        Self {
            given: request.live,
            sorted,
            fetch: request.cluster,
            answers: RefCell::default(),
            release: &release.name,
            namespace: &release.namespace,
            helm: request.chart.helm(),
            is_complete: request.settings.is_live_complete,
        }
    }

    /// Whether an object that cannot be found is known not to exist.
    pub fn is_reachable(&self) -> bool {
        self.fetch.is_some() || self.is_complete
    }

    /// The live object from a cluster that can be asked.
    pub fn fetch(&self, identity: &ObjectRef, api_version: &str) -> Result<Option<Value>, Failure> {
        let query = ObjectQuery {
            api_version: api_version.into(),
            kind: identity.kind.clone(),
            namespace: identity.namespace.clone().unwrap_or_default(),
            name: identity.name.clone(),
        };
        let failure = |error| Failure::new(FindingKind::RenderError, format!("cannot read {identity}: {error}"));
        self.lookup(&query, &[]).map_err(failure)
    }

    /// What `lookup` finds now. Offline, an object that was not given is as the `installed` manifest left it.
    /// Those are sorted by kind and then name.
    pub fn lookup(&self, query: &ObjectQuery, installed: &[&Object]) -> Result<Option<Value>, String> {
        let installed = if self.is_complete { &[] } else { installed };
        let Some(fetch) = self.fetch else { return Ok(self.search(query, installed)) };
        if let Some(answer) = self.answers.borrow().get(query) {
            return Ok(answer.clone());
        }
        let answer = fetch(query)?;
        self.answers.borrow_mut().insert(query.clone(), answer.clone());
        Ok(answer)
    }

    /// What `lookup` found before the release was installed.
    pub fn lookup_before_install(&self, query: &ObjectQuery) -> Result<Option<Value>, String> {
        let is_foreign =
            |object: &Value| object["metadata"]["annotations"]["meta.helm.sh/release-name"] != self.release;
        Ok(self.lookup(query, &[])?.filter(is_foreign).map(|mut answer| {
            if let Some(items) = answer.get_mut("items").and_then(Value::as_array_mut) {
                items.retain(is_foreign);
            }
            answer
        }))
    }

    fn search(&self, query: &ObjectQuery, installed: &[&Object]) -> Option<Value> {
        let catalog = Catalog::default();
        let is_namespaced = catalog.is_namespaced(group(&query.api_version), &query.kind) != Some(false);
        let matches = |api_version: &str, kind: &str, namespace: &str, name: &str| {
            let namespace = if namespace.is_empty() { self.namespace } else { namespace };
            (kind, group(api_version)) == (&query.kind, group(&query.api_version))
                && (query.name.is_empty() || query.name == name)
                && (!is_namespaced || query.namespace.is_empty() || query.namespace == namespace)
        };
        let is_asked = |object: &&Value| {
            let metadata = &object["metadata"];
            let [api_version, kind] = [&object["apiVersion"], &object["kind"]].map(text);
            matches(api_version, kind, text(&metadata["namespace"]), text(&metadata["name"]))
        };
        let given = matching(&self.sorted, query, kind_and_name).iter().copied();
        let mut found: Vec<_> = given.filter(is_asked).cloned().collect();
        let known: FxHashSet<_> = found.iter().map(|object| kind_and_name(object).1.to_owned()).collect();
        let upgrade = Upgrade::new(self.release, self.namespace, self.helm, &catalog);
        for object in matching(installed, query, |object| (&object.head.kind, &object.head.name)) {
            let head = &object.head;
            if matches(&head.api_version, &head.kind, &head.namespace, &head.name) && !known.contains(&head.name) {
                found.extend(object.json().ok().and_then(|json| upgrade.as_created(json)));
            }
        }
        if !query.name.is_empty() {
            return found.into_iter().next();
        }
        let kind = format!("{}List", query.kind);
        let list = json!({"apiVersion": query.api_version, "kind": kind, "metadata": {}, "items": found});
        Some(list).filter(|list| !items(&list["items"]).is_empty())
    }
}

fn kind_and_name(object: &Value) -> (&str, &str) {
    (text(&object["kind"]), text(&object["metadata"]["name"]))
}

/// The part of `sorted` that has the query's kind, and its name if it has one.
fn matching<'s, 'o, T>(sorted: &'s [&'o T], query: &ObjectQuery, key: fn(&T) -> (&str, &str)) -> &'s [&'o T] {
    let order = |object: &T| {
        let (kind, name) = key(object);
        (kind, if query.name.is_empty() { "" } else { name }).cmp(&(&query.kind, &query.name))
    };
    &sorted[sorted.partition_point(|it| order(it).is_lt())..sorted.partition_point(|it| order(it).is_le())]
}
