//! The instructions that a template compiles to.

use std::ops::Range;

use chartroom_value::{Str, Value};

use crate::Function;

/// A stretch of a template's source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Site {
    pub start: u32,
    pub end: u32,
    /// The position that Go reports, which in `.a.b` is that of `.b`.
    pub anchor: u32,
}

impl Site {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32, anchor: start as u32 }
    }

    pub fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The place of a variable, or of the dot of one block, among a call's locals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(pub u32);

impl Slot {
    /// `$`
    pub const ROOT: Self = Self(0);
    /// The dot outside any `with` or `range`.
    pub const DOT: Self = Self(1);
}

/// The arguments of a call. They are on the stack, above the piped value if there is one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Call {
    /// Where they start in [`Code::arguments`], which ends with the piped one.
    pub first: u32,
    /// How many there are, with the piped one.
    pub count: u32,
    pub piped: bool,
}

/// What a type check needs to know about an argument.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Argument {
    pub site: Site,
    /// A literal number takes the type of its parameter.
    pub literal: bool,
}

/// Where a `range` puts each turn's values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Loop {
    pub dot: Slot,
    pub key: Option<Slot>,
    pub item: Option<Slot>,
    /// The instruction after the whole block, `else` included.
    pub end: u32,
}

/// One step. Targets are indexes into [`Code::instructions`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    /// Writes the source text of its site.
    Text,
    /// Pops a value and writes it.
    Print,
    Pop,
    Constant(u32),
    Load(Slot),
    /// Copies the top value into a variable; `assigns` tells `=` from `:=`.
    Store {
        slot: Slot,
        assigns: bool,
    },
    /// Replaces the top value by its field, whose name is this stretch of the source.
    Field {
        start: u32,
        end: u32,
    },
    /// The same with arguments, so that the field must be a method. Its receiver is below them.
    Method {
        start: u32,
        end: u32,
        call: Call,
    },
    Call {
        function: &'static Function,
        call: Call,
    },
    /// Ends a pipeline in parentheses: a missing key becomes plain nil, whose fields are nil in turn.
    Unbox,
    /// After an operand of `and` or `or`. If its truth is `stops_on` it is the result; otherwise it is dropped.
    Decide {
        stops_on: bool,
        piped: bool,
        end: u32,
    },
    /// Ends `and` or `or`.
    Decided {
        stops_on: bool,
    },
    /// Pops the condition of an `if`, or of a `with` that binds `dot`.
    Branch {
        dot: Option<Slot>,
        otherwise: u32,
        end: u32,
    },
    Jump(u32),
    /// Jumps over the body of a `define`.
    Skip(u32),
    /// Pops a collection and starts the loop at this index of [`Code::loops`], or goes to `otherwise`.
    Range {
        index: u32,
        otherwise: u32,
    },
    /// Binds the next item of a loop, or leaves it.
    Next(u32),
    Break(u32),
    /// Pops a dot and runs the template that this constant names.
    Template(u32),
    /// Fails with this constant. Go finds some mistakes only when it reaches them.
    Fail(u32),
    Return,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instruction {
    pub op: Op,
    pub site: Site,
}

/// The top level of a file, or one `define`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Body {
    pub start: u32,
    pub slots: u32,
    /// A body of white space and comments never replaces another of the same name.
    pub blank: bool,
}

/// A compiled file.
#[derive(Debug, Default)]
pub(crate) struct Code {
    pub instructions: Vec<Instruction>,
    pub constants: Vec<Value>,
    pub arguments: Vec<Argument>,
    pub loops: Vec<Loop>,
    pub top: Body,
    pub definitions: Vec<(Str, Body)>,
    /// Uses of functions that some Helm version lacks.
    pub newer_functions: Vec<Site>,
}

impl Code {
    /// A constant that the compiler made from text.
    pub fn text(&self, index: u32) -> Str {
        self.constants[index as usize].as_str().cloned().unwrap_or_default()
    }

    pub fn arguments(&self, call: Call) -> &[Argument] {
        &self.arguments[call.first as usize..][..call.count as usize]
    }
}

/// Why a template cannot be read.
#[derive(Clone, Debug)]
pub(crate) struct ParseError {
    pub offset: usize,
    pub message: String,
}

impl ParseError {
    pub(super) fn new(offset: u32, message: impl Into<String>) -> Self {
        Self { offset: offset as usize, message: message.into() }
    }

    pub(super) fn undefined_function(site: Site, name: &str) -> Self {
        Self::new(site.start, format!("function \"{name}\" not defined"))
    }
}
