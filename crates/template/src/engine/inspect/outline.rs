//! One template file, with its text and its instructions side by side.

use std::rc::Rc;

use chartroom_value::{HelmVersion, Str};

use crate::syntax::{Action, Instruction, Kind, Op, Site, actions};
use crate::{Syntax, Template};

/// A Go template to ask questions about. Offsets are bytes of its text.
pub struct Outline {
    pub(super) template: Rc<Template>,
    pub(super) actions: Vec<Action>,
    /// The names that the engine knows the file by. A subchart with two aliases gives it two.
    pub(super) names: Vec<String>,
}

impl Outline {
    /// For the file with this text, which is rendered under `names`.
    pub fn new(source: Str, names: Vec<String>) -> Self {
        Self { actions: actions(&source), template: Template::parse(source, Syntax::Go), names }
    }

    /// The text.
    pub fn source(&self) -> &Str {
        self.template.source()
    }

    /// Whether `offset` is within a `define` or a `block`.
    pub fn is_in_definition(&self, offset: usize) -> bool {
        self.instructions().iter().any(|it| match it.op {
            Op::Skip(end) if end > 0 => {
                (it.site.start..self.instructions()[end as usize - 1].site.end).contains(&(offset as u32))
            }
            _ => false,
        })
    }

    pub(super) fn parses(&self) -> bool {
        self.template.error(HelmVersion::default()).is_none()
    }

    pub(super) fn instructions(&self) -> &[Instruction] {
        &self.template.code.instructions
    }

    /// The index of the first instruction that `is_wanted`.
    pub(super) fn find(&self, is_wanted: impl Fn(&Instruction) -> bool) -> Option<u32> {
        self.instructions().iter().position(is_wanted).map(|index| index as u32)
    }

    /// The index of the action that has `offset`.
    pub(super) fn action_at(&self, offset: u32) -> Option<usize> {
        let index = self.actions.partition_point(|action| action.site.end <= offset);
        self.actions.get(index).filter(|action| action.site.start <= offset).map(|_| index)
    }

    /// The text of an action's token, if that is a word.
    pub(super) fn word(&self, action: &Action, index: usize) -> &[u8] {
        action.tokens.get(index).filter(|token| token.kind == Kind::Word).map_or(b"", |it| self.template.text(it.site))
    }

    /// What an `if`, `with` or `range` tests, also after an `else`.
    pub(super) fn test(&self, action: &Action) -> Option<Site> {
        let keyword = usize::from(self.word(action, 0) == b"else");
        let is_test = matches!(self.word(action, keyword), b"if" | b"with" | b"range");
        let declaration = action.tokens.iter().take(keyword + 5).position(|token| token.kind == Kind::Declare);
        let declares = action.tokens.get(keyword + 1).is_some_and(|token| token.kind == Kind::Variable);
        let declaration = declaration.filter(|_| declares);
        let first = action.tokens.get(declaration.unwrap_or(keyword) + 1).filter(|_| is_test)?;
        Some(first.site.to(action.tokens.last()?.site))
    }
}
