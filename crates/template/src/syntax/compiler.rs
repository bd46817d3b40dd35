//! The compiler's state: tokens in, instructions out, and the variables in scope.

use chartroom_value::{MAX_DEPTH, Value, go};
use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use super::scanner::{Kind, Scanner, Token};
use super::{Argument, Code, Instruction, Op, ParseError, Site, Slot};

pub(super) type Result<T> = std::result::Result<T, ParseError>;

/// Compiles `source` as far as its first error.
pub(super) fn compile(source: &[u8], functions: Option<&'static crate::Library>) -> (Code, Option<ParseError>) {
    let mut compiler = Compiler::new(source, functions);
    let error = compiler.file().err();
    compiler.code.instructions.shrink_to_fit();
    (compiler.code, error)
}

pub(super) struct Compiler<'a> {
    pub source: &'a [u8],
    /// Those that come before Helm's.
    pub functions: Option<&'static crate::Library>,
    pub scanner: Scanner<'a>,
    pub opening: Finder<'static>,
    peeked: Option<Token>,
    pub code: Code,
    /// The index in `code.definitions` of each name.
    pub defined: FxHashMap<Vec<u8>, usize>,
    pub scope: Scope<'a>,
    /// The arguments so far of the calls that are being read.
    pub pending_arguments: Vec<Argument>,
    /// Go blames many errors on whatever it evaluated last.
    pub last_operand: Site,
    /// The last token taken.
    pub previous: Site,
    depth: usize,
}

/// An enclosing `range`.
pub(super) struct OpenRange {
    pub index: u32,
    pub next: u32,
    /// The `break`s seen in its `else` part, once that has begun.
    pub breaks_in_else: Option<Vec<u32>>,
}

/// What is visible at one point of a body.
pub(super) struct Scope<'a> {
    /// A name without a slot passes Go's parser but is undefined when reached.
    pub variables: Vec<(&'a [u8], Option<Slot>)>,
    pub dot: Slot,
    pub slots_in_use: u32,
    pub slots_needed: u32,
    pub ranges: Vec<OpenRange>,
    pub blank: bool,
}

impl<'a> Scope<'a> {
    pub fn new() -> Self {
        let variables = vec![(&b"$"[..], Some(Slot::ROOT))];
        Self { variables, dot: Slot::DOT, slots_in_use: 2, slots_needed: 2, ranges: Vec::new(), blank: true }
    }

    pub fn new_slot(&mut self) -> Slot {
        self.slots_in_use += 1;
        self.slots_needed = self.slots_needed.max(self.slots_in_use);
        Slot(self.slots_in_use - 1)
    }

    pub fn slot_of(&self, name: &[u8]) -> Option<Slot> {
        self.variables.iter().rev().find_map(|&(known, slot)| slot.filter(|_| known == name))
    }
}

impl<'a> Compiler<'a> {
    pub fn new(source: &'a [u8], functions: Option<&'static crate::Library>) -> Self {
        Self {
            source,
            functions,
            scanner: Scanner::new(source),
            opening: Finder::new("{{"),
            peeked: None,
            code: Code::default(),
            defined: FxHashMap::default(),
            scope: Scope::new(),
            pending_arguments: Vec::new(),
            last_operand: Site::default(),
            previous: Site::default(),
            depth: 0,
        }
    }

    pub fn text(&self, site: Site) -> &'a [u8] {
        &self.source[site.range()]
    }

    pub fn peek(&mut self) -> Result<Token> {
        match self.peeked {
            Some(token) => Ok(token),
            None => Ok(*self.peeked.insert(self.scanner.token()?)),
        }
    }

    pub fn next(&mut self) -> Result<Token> {
        let token = self.peek()?;
        self.peeked = None;
        self.previous = token.site;
        Ok(token)
    }

    /// Takes the next token if it is this keyword.
    pub fn next_is_word(&mut self, word: &str) -> Result<bool> {
        let token = self.peek()?;
        let found = token.kind == Kind::Word && self.text(token.site) == word.as_bytes();
        if found {
            self.next()?;
        }
        Ok(found)
    }

    pub fn expect(&mut self, kind: Kind, context: &str) -> Result<Token> {
        let token = self.next()?;
        if token.kind == kind { Ok(token) } else { Err(self.unexpected(token, context)) }
    }

    pub fn unexpected(&self, token: Token, context: &str) -> ParseError {
        let text = self.text(token.site);
        let shown = if token.kind == Kind::Dot || is_keyword(text) {
            format!("<{}>", String::from_utf8_lossy(text))
        } else if text.len() > 10 {
            let opening: String = String::from_utf8_lossy(text).chars().take(10).collect();
            format!("{}...", go::quote(opening.as_bytes()))
        } else {
            go::quote(text)
        };
        ParseError::new(token.site.start, format!("unexpected {shown} in {context}"))
    }

    /// An error at the last token taken.
    pub fn error(&self, message: impl Into<String>) -> ParseError {
        ParseError::new(self.previous.start, message)
    }

    pub fn string(&self, token: Token) -> Result<Vec<u8>> {
        go::unquote(self.text(token.site)).ok_or_else(|| self.error("invalid syntax"))
    }

    /// Reads something one level further in.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(self.error(format!("blocks and parentheses passed the limit of {MAX_DEPTH} nested levels")));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// The index that the next instruction will have.
    pub fn here(&self) -> u32 {
        self.code.instructions.len() as u32
    }

    pub fn emit(&mut self, op: Op, site: Site) -> u32 {
        self.code.instructions.push(Instruction { op, site });
        self.here() - 1
    }

    pub fn constant(&mut self, value: impl Into<Value>) -> u32 {
        self.code.constants.push(value.into());
        self.code.constants.len() as u32 - 1
    }

    pub fn emit_constant(&mut self, value: impl Into<Value>, site: Site) {
        let index = self.constant(value);
        self.emit(Op::Constant(index), site);
    }

    pub fn emit_failure(&mut self, message: String, site: Site) {
        let index = self.constant(message);
        self.emit(Op::Fail(index), site);
    }

    /// Points the instruction at `index` to the end of its construct, which is here.
    pub fn end_here(&mut self, index: u32) {
        let here = self.here();
        if let Op::Jump(end) | Op::Skip(end) | Op::Decide { end, .. } | Op::Branch { end, .. } =
            &mut self.code.instructions[index as usize].op
        {
            *end = here;
        }
    }

    /// Points the instruction at `index` to its `else` part, which starts here.
    pub fn otherwise_here(&mut self, index: u32) {
        let here = self.here();
        if let Op::Branch { otherwise, .. } | Op::Range { otherwise, .. } =
            &mut self.code.instructions[index as usize].op
        {
            *otherwise = here;
        }
    }
}

pub(super) fn is_keyword(word: &[u8]) -> bool {
    matches!(
        word,
        b"block" | b"break" | b"continue" | b"define" | b"else" | b"end" | b"if" | b"range" | b"template" | b"with"
    )
}
