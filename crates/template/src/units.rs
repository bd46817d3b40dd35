//! The files and `define`s of a render, by name.

use std::rc::Rc;

use chartroom_value::Str;
use rustc_hash::FxHashMap;

use crate::Template;
use crate::syntax::Body;

/// Something that can be run by name: a file or a `define`.
#[derive(Clone, Debug)]
pub(crate) struct Unit {
    pub name: Str,
    pub template: Rc<Template>,
    /// The index of its file. The text given to `tpl` has none.
    pub file: Option<u32>,
    pub body: Body,
}

/// Units by name.
#[derive(Debug, Default)]
pub(crate) struct Units(FxHashMap<Str, Rc<Unit>>);

impl Units {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, name: &[u8]) -> Option<&Rc<Unit>> {
        self.0.get(name)
    }

    pub(crate) fn define(&mut self, unit: Unit) {
        if !unit.body.blank || !self.0.contains_key(&unit.name) {
            self.0.insert(unit.name.clone(), Rc::new(unit));
        }
    }
}
