//! One view of the cluster for a whole plan, so that all its parts agree.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use chartroom_template::ObjectQuery;
use serde_json::Value;

use crate::object::{Object, text};
use crate::{Cluster, Result};

pub(super) struct Snapshot<'a> {
    pub cluster: &'a Cluster,
    answers: RefCell<HashMap<ObjectQuery, Option<Value>>>,
}

impl<'a> Snapshot<'a> {
    pub fn of(cluster: &'a Cluster) -> Self {
        Self { cluster, answers: RefCell::default() }
    }

    /// Nothing is asked twice.
    pub fn ask(&self, query: &ObjectQuery) -> Result<Option<Value>> {
        if let Some(answer) = self.answers.borrow().get(query) {
            return Ok(answer.clone());
        }
        let answer = self.cluster.lookup(query)?;
        self.answers.borrow_mut().insert(query.clone(), answer.clone());
        Ok(answer)
    }

    /// For templates and the planner.
    pub fn fetch(&self, query: &ObjectQuery) -> Result<Option<Value>, String> {
        self.ask(query).map_err(|error| error.message)
    }

    pub fn live(&self, object: &Object) -> Result<Option<Value>> {
        if object.has_name() { self.ask(&object.query()) } else { Ok(None) }
    }

    /// The objects in the answers so far, each once.
    pub fn objects(&self) -> Vec<Value> {
        let mut found = BTreeMap::new();
        for (query, answer) in self.answers.borrow().iter() {
            let Some(answer) = answer else { continue };
            let list = answer["items"].as_array().filter(|_| query.name.is_empty());
            for mut object in list.cloned().unwrap_or_else(|| vec![answer.clone()]) {
                (object["apiVersion"], object["kind"]) = (query.api_version.clone().into(), query.kind.clone().into());
                let place = ["namespace", "name"].map(|field| text(&object["metadata"][field]).to_owned());
                found.insert((query.kind.clone(), query.api_version.clone(), place), object);
            }
        }
        found.into_values().collect()
    }

    /// Everything that was asked so far, with its answer.
    pub fn answers(&self) -> HashMap<ObjectQuery, Option<Value>> {
        self.answers.borrow().clone()
    }
}
