//! One view of the cluster for a whole plan, so that all its parts agree.

use std::cell::RefCell;
use std::collections::HashMap;

use chartroom_template::ObjectQuery;
use serde_json::Value;

use crate::object::Object;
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

    /// Everything that was asked so far, with its answer.
    pub fn answers(&self) -> HashMap<ObjectQuery, Option<Value>> {
        self.answers.borrow().clone()
    }
}
