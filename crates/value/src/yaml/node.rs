//! The syntax tree of a document.

use std::ops::Range;
use std::rc::Rc;

use super::resolve;
use crate::{Str, Value};

/// A value as it is written. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Node {
    /// Its bytes in the text, with any anchor and tag. A block collection ends with its last child, a block scalar
    /// with its last line break, and a value that was left out is empty.
    pub range: Range<usize>,
    /// What it is.
    pub kind: NodeKind,
}

/// The forms of a [`Node`].
#[derive(Clone, Debug)]
pub enum NodeKind {
    /// A string, number, boolean or null.
    Scalar(Scalar),
    /// A list.
    List {
        /// The items.
        items: Rc<[Node]>,
        /// Whether it is in brackets.
        flow: bool,
    },
    /// A map.
    Map {
        /// The pairs in written order, with repeated keys and `<<`.
        pairs: Rc<[Pair]>,
        /// Whether it is in braces or brackets.
        flow: bool,
    },
    /// `*name`
    Alias {
        /// The anchor's name.
        name: Str,
        /// The anchored node, unless the alias is inside it.
        target: Option<Rc<Node>>,
    },
}

/// A key and its value.
#[derive(Clone, Debug)]
pub struct Pair {
    /// The key.
    pub key: Node,
    /// The value.
    pub value: Node,
}

/// How a scalar is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarStyle {
    /// `text`
    Plain,
    /// `'text'`
    SingleQuoted,
    /// `"text"`
    DoubleQuoted,
    /// `|`
    Literal,
    /// `>`
    Folded,
}

/// A string, number, boolean or null.
#[derive(Clone, Debug)]
pub struct Scalar {
    /// How it is written.
    pub style: ScalarStyle,
    /// What is written, without quotes, escapes and indentation.
    pub text: Str,
    pub(super) resolved: Value,
    pub(super) is_merge: bool,
}

impl Scalar {
    /// What Helm reads it as. Every number is a float.
    pub fn value(&self) -> Value {
        match self.resolved {
            Value::Int(bits, ty) => Value::Float(ty.widen(bits) as f64),
            _ => self.resolved.clone(),
        }
    }
}

impl Node {
    /// The node that an alias stands for, or else this one.
    pub fn followed(&self) -> &Self {
        if let NodeKind::Alias { target: Some(target), .. } = &self.kind { target } else { self }
    }
}

impl Pair {
    /// The key as Helm reads it: `y` is `true`. A key that Helm refuses has no name.
    pub fn name(&self) -> Option<Str> {
        if let NodeKind::Scalar(key) = &self.key.followed().kind { resolve::as_key(&key.resolved) } else { None }
    }

    /// Whether the key is `<<`, which copies other maps into this one.
    pub fn is_merge(&self) -> bool {
        matches!(&self.key.kind, NodeKind::Scalar(key) if key.is_merge)
    }
}
