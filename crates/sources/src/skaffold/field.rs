//! A place in a document, which reads what is there or says where the fault is.

use std::fmt::Display;

use chartroom_model::{Finding, Severity};
use chartroom_value::{Origin, Value, yaml};

use super::node::{Kind, Node};
use crate::place::{Place, Result};

#[derive(Clone)]
pub(crate) struct Field<'a> {
    file: &'a str,
    /// Such as `deploy.helm.releases[0].name`.
    key: String,
    /// For a key that is missing, that of the map around it.
    line: u32,
    pub node: Option<&'a Node>,
}

impl<'a> Field<'a> {
    pub fn root(file: &'a str, node: &'a Node) -> Self {
        Self { file, key: String::new(), line: node.line, node: Some(node) }
    }

    fn child(&self, key: String, node: Option<&'a Node>) -> Self {
        let line = node.map_or(self.line, |node| node.line);
        Self { file: self.file, key, line, node: node.filter(|node| !matches!(node.kind, Kind::Null)) }
    }

    pub fn get(&self, key: &str) -> Self {
        let node = if let Some(Kind::Map(entries)) = self.kind() { entries.get(key) } else { None };
        self.child(if self.key.is_empty() { key.into() } else { format!("{}.{key}", self.key) }, node)
    }

    fn kind(&self) -> Option<&'a Kind> {
        self.node.map(|node| &node.kind)
    }

    pub fn place(&self) -> Place {
        Place { key: self.key.clone(), ..Place::line(self.file, self.line) }
    }

    pub fn fault(&self, cause: impl Display) -> Box<Finding> {
        self.place().error(cause)
    }

    pub fn warning(&self, cause: impl Display) -> Finding {
        self.place().finding(Severity::Warning, cause)
    }

    pub fn is_set(&self) -> bool {
        self.node.is_some_and(|node| !node.is_unset())
    }

    /// As it is written, or empty if it is missing.
    pub fn text(&self) -> Result<&'a str> {
        match self.kind() {
            None => Ok(""),
            Some(Kind::Scalar { written, .. }) => Ok(written),
            _ => Err(self.fault("expected text")),
        }
    }

    pub fn required_text(&self) -> Result<&'a str> {
        Some(self.text()?).filter(|text| !text.is_empty()).ok_or_else(|| self.fault("this key is required"))
    }

    pub fn switch(&self) -> Result<Option<bool>> {
        match self.text().map(|text| yaml::parse(text.as_bytes(), Origin::NONE)) {
            Ok(Ok(Value::Nil)) => Ok(None),
            Ok(Ok(Value::Bool(is_on))) => Ok(Some(is_on)),
            _ => Err(self.fault("expected true or false")),
        }
    }

    pub fn is_on(&self) -> Result<bool> {
        Ok(self.switch()? == Some(true))
    }

    pub fn items(&self) -> Result<Vec<Self>> {
        let item = |(index, node)| self.child(format!("{}[{index}]", self.key), Some(node));
        match self.kind() {
            None => Ok(Vec::new()),
            Some(Kind::List(items)) => Ok(items.iter().enumerate().map(item).collect()),
            _ => Err(self.fault("expected a list")),
        }
    }

    pub fn texts(&self) -> Result<Vec<String>> {
        self.items()?.iter().map(|item| item.text().map(String::from)).collect()
    }

    /// In the order of their keys.
    pub fn entries(&self) -> Result<Vec<(&'a str, Self)>> {
        match self.kind() {
            None => Ok(Vec::new()),
            Some(Kind::Map(entries)) => Ok(entries.keys().map(|key| (key.as_str(), self.get(key))).collect()),
            _ => Err(self.fault("expected a map")),
        }
    }

    /// Refuses each key that is not `known`, and each that is `unsupported` and set. Both are lists of words.
    pub fn check_keys(&self, known: &str, unsupported: &str) -> Result<()> {
        for (key, field) in self.entries()? {
            let is_in = |words: &str| words.split(' ').any(|word| word == key);
            // At the top, such a key only holds anchors.
            let is_hidden = self.key.is_empty() && key.starts_with('.');
            if is_in(unsupported) && field.is_set() {
                return Err(field.fault("chartroom sync does not support this key, and it would affect a release"));
            } else if !is_in(known) && !is_in(unsupported) && !is_hidden {
                return Err(field.fault(format!("unknown key; expected one of {}", known.replace(' ', ", "))));
            }
        }
        Ok(())
    }
}
