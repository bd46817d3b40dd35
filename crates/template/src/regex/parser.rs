//! Reads a Go pattern straight into the tree that the regex engines compile.

use std::mem::{replace, take};

use chartroom_value::MAX_DEPTH;
use regex_syntax::hir::{Capture, Class, ClassUnicode, Dot, Hir, HirKind, Look, Repetition};

use super::SyntaxError;
use super::class::{UnicodeClasses, span, take_bracketed, take_class_escape, take_escape};
use super::reading::{between, take_char, take_prefix};

type Result<T> = std::result::Result<T, SyntaxError>;

/// Go's limit on a count in braces, and on the product of nested counts.
const MAX_COPIES: u32 = 1000;
/// Bounds memory: three bytes of pattern can name hundreds of ranges.
const MAX_RANGES: usize = 1 << 20;

pub(super) struct Parsed {
    pub tree: Hir,
    /// Named groups and their numbers. Go lets a name repeat.
    pub names: Vec<(String, usize)>,
}

#[derive(Clone, Copy, Default)]
struct Flags {
    fold_case: bool,
    multi_line: bool,
    dot_matches_newline: bool,
    lazy: bool,
}

struct Node {
    tree: Hir,
    /// The compiler recurses this deep.
    height: usize,
    /// How often counted repetition multiplies the innermost part.
    copies: u32,
}

impl Node {
    fn leaf(tree: Hir) -> Self {
        Self { tree, height: 1, copies: 1 }
    }

    fn join(nodes: Vec<Self>, combine: fn(Vec<Hir>) -> Hir) -> Self {
        let height = nodes.iter().map(|node| node.height).max().unwrap_or(1) + usize::from(nodes.len() > 1);
        let copies = nodes.iter().map(|node| node.copies).max().unwrap_or(1);
        Self { tree: combine(nodes.into_iter().map(|node| node.tree).collect()), height, copies }
    }
}

/// A pair of parentheses that is still open, or the whole pattern.
#[derive(Default)]
struct Group {
    number: Option<u32>,
    outer_flags: Flags,
    branches: Vec<Node>,
    sequence: Vec<Node>,
}

impl Group {
    fn end_branch(&mut self) {
        self.branches.push(Node::join(take(&mut self.sequence), Hir::concat));
    }

    fn close(mut self) -> Node {
        self.end_branch();
        let node = Node::join(self.branches, alternation);
        let Some(index) = self.number else { return node };
        let tree = Hir::capture(Capture { index, name: None, sub: Box::new(node.tree) });
        Node { tree, height: node.height + 1, ..node }
    }
}

/// `Hir::alternation` would turn `.+b|.+c` into `.+[bc]`, which prefers another match. A branch that is not a
/// sequence stops it.
fn alternation(mut branches: Vec<Hir>) -> Hir {
    if branches.len() > 1 && branches.iter().all(|branch| matches!(branch.kind(), HirKind::Concat(_))) {
        branches.push(Hir::fail());
    }
    Hir::alternation(branches)
}

#[derive(Default)]
struct Parser<'a> {
    pattern: &'a str,
    rest: &'a str,
    unicode: UnicodeClasses,
    flags: Flags,
    group: Group,
    enclosing: Vec<Group>,
    captures: u32,
    names: Vec<(String, usize)>,
    ranges: usize,
}

pub(super) fn parse(pattern: &str, unicode: UnicodeClasses) -> Result<Parsed> {
    let mut parser = Parser { pattern, rest: pattern, unicode, ..Parser::default() };
    let mut previous_repetition = None;
    while !parser.rest.is_empty() {
        let start = parser.rest;
        if let Some(bounds) = parser.take_bounds()? {
            parser.repeat(bounds, start, previous_repetition.replace(start))?;
        } else {
            previous_repetition = None;
            parser.take_element()?;
        }
    }
    if !parser.enclosing.is_empty() {
        return Err(SyntaxError::new("missing closing )", pattern));
    }
    Ok(Parsed { tree: parser.group.close().tree, names: parser.names })
}

impl Parser<'_> {
    fn push(&mut self, node: Node) -> Result<()> {
        if node.height > MAX_DEPTH {
            return Err(SyntaxError::new("expression nests too deeply", self.pattern));
        }
        self.group.sequence.push(node);
        Ok(())
    }

    fn push_class(&mut self, class: ClassUnicode) -> Result<()> {
        self.ranges += class.ranges().len();
        if self.ranges > MAX_RANGES {
            return Err(SyntaxError::too_large(self.pattern));
        }
        self.push(Node::leaf(Hir::class(Class::Unicode(class))))
    }

    fn push_literal(&mut self, code: u32) -> Result<()> {
        self.push_class(span(code, code, self.flags.fold_case))
    }

    fn take_element(&mut self) -> Result<()> {
        let start = self.rest;
        let Some(first) = take_char(&mut self.rest) else { return Ok(()) };
        let Flags { multi_line, dot_matches_newline, fold_case, .. } = self.flags;
        let tree = match first {
            '^' => Hir::look(if multi_line { Look::StartLF } else { Look::Start }),
            '$' => Hir::look(if multi_line { Look::EndLF } else { Look::End }),
            '.' => Hir::dot(if dot_matches_newline { Dot::AnyChar } else { Dot::AnyCharExceptLF }),
            '\\' if take_prefix(&mut self.rest, "A") => Hir::look(Look::Start),
            '\\' if take_prefix(&mut self.rest, "z") => Hir::look(Look::End),
            '\\' if take_prefix(&mut self.rest, "b") => Hir::look(Look::WordAscii),
            '\\' if take_prefix(&mut self.rest, "B") => Hir::look(Look::WordAsciiNegate),
            '\\' if take_prefix(&mut self.rest, "Q") => {
                let quoted;
                (quoted, self.rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
                return quoted.chars().try_for_each(|literal| self.push_literal(literal.into()));
            }
            '\\' => {
                self.rest = start;
                return match take_class_escape(&mut self.rest, fold_case, self.unicode)? {
                    Some(class) => self.push_class(class),
                    None => take_escape(&mut self.rest).and_then(|code| self.push_literal(code)),
                };
            }
            '[' => {
                self.rest = start;
                return take_bracketed(&mut self.rest, fold_case, self.unicode)
                    .and_then(|class| self.push_class(class));
            }
            '(' => return self.take_opening(start),
            ')' => {
                let outer = self.enclosing.pop().ok_or_else(|| SyntaxError::new("unexpected )", self.pattern))?;
                let group = replace(&mut self.group, outer);
                self.flags = group.outer_flags;
                return self.push(group.close());
            }
            '|' => {
                self.group.end_branch();
                return Ok(());
            }
            literal => return self.push_literal(literal.into()),
        };
        self.push(Node::leaf(tree))
    }

    fn open(&mut self, captures: bool) {
        self.captures += u32::from(captures);
        let group = Group { number: captures.then_some(self.captures), outer_flags: self.flags, ..Group::default() };
        self.enclosing.push(replace(&mut self.group, group));
    }

    /// Takes what follows the `(` at `start`.
    fn take_opening(&mut self, start: &str) -> Result<()> {
        if !take_prefix(&mut self.rest, "?") {
            self.open(true);
            return Ok(());
        }
        let named = self.rest.strip_prefix("P<").or(self.rest.strip_prefix('<'));
        let Some(named) = named.filter(|named| !named.is_empty()) else { return self.take_flags(start) };
        let name;
        (name, self.rest) = named.split_once('>').unwrap_or(("", ""));
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return Err(SyntaxError::new("invalid named capture", between(start, self.rest)));
        }
        self.open(true);
        self.names.push((name.into(), self.captures as usize));
        Ok(())
    }

    fn take_flags(&mut self, start: &str) -> Result<()> {
        let mut flags = self.flags;
        let mut enable = true;
        loop {
            let after_minus = between(start, self.rest).ends_with('-');
            match take_char(&mut self.rest) {
                Some('i') => flags.fold_case = enable,
                Some('m') => flags.multi_line = enable,
                Some('s') => flags.dot_matches_newline = enable,
                Some('U') => flags.lazy = enable,
                Some('-') if enable => enable = false,
                Some(end @ (':' | ')')) if !after_minus => {
                    if end == ':' {
                        self.open(false);
                    }
                    self.flags = flags;
                    return Ok(());
                }
                _ => return Err(SyntaxError::new("invalid or unsupported Perl syntax", between(start, self.rest))),
            }
        }
    }

    /// Takes a repetition operator, if one comes next. Braces that do not form one are ordinary text.
    fn take_bounds(&mut self) -> Result<Option<(u32, Option<u32>)>> {
        let mut rest = self.rest;
        let bounds = match take_char(&mut rest) {
            Some('*') => Some((0, None)),
            Some('+') => Some((1, None)),
            Some('?') => Some((0, Some(1))),
            Some('{') => take_counts(&mut rest),
            _ => None,
        };
        if let Some((min, max)) = bounds {
            if !(min..=MAX_COPIES).contains(&max.unwrap_or(min)) {
                return Err(SyntaxError::new("invalid repeat count", between(self.rest, rest)));
            }
            self.rest = rest;
        }
        Ok(bounds)
    }

    fn repeat(&mut self, (min, max): (u32, Option<u32>), start: &str, previous: Option<&str>) -> Result<()> {
        let greedy = take_prefix(&mut self.rest, "?") == self.flags.lazy;
        let error = |problem, from| SyntaxError::new(problem, between(from, self.rest));
        if let Some(previous) = previous {
            return Err(error("invalid nested repetition operator", previous));
        }
        let node = self.group.sequence.pop().ok_or_else(|| error("missing argument to repetition operator", start))?;
        let copies = (node.copies * max.unwrap_or(min.max(1))).max(1);
        if copies > MAX_COPIES {
            return Err(error("invalid repeat count", start));
        }
        let tree = Hir::repetition(Repetition { min, max, greedy, sub: Box::new(node.tree) });
        self.push(Node { tree, height: node.height + 1, copies })
    }
}

fn take_counts(rest: &mut &str) -> Option<(u32, Option<u32>)> {
    let min = take_count(rest)?;
    let max = match take_prefix(rest, ",") {
        true if rest.starts_with('}') => None,
        true => Some(take_count(rest)?),
        false => Some(min),
    };
    take_prefix(rest, "}").then_some((min, max))
}

fn take_count(rest: &mut &str) -> Option<u32> {
    let digits;
    (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    matches!(digits.as_bytes(), [_] | [b'1'..=b'9', ..]).then(|| digits.parse().unwrap_or(u32::MAX))
}
