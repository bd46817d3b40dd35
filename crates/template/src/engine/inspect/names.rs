//! Where templates are named: in the text, and in the calls of a render, whose names may be computed.

use std::collections::BTreeSet;
use std::ops::Range;

use chartroom_value::{Str, go};
use rustc_hash::FxHashSet;

use super::replay::{Replay, TemplateLine, watched};
use crate::Engine;
use crate::engine::state::Watch;
use crate::syntax::{Kind, actions};

/// A string in a template's text that names a template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// The string, with its quotes.
    pub range: Range<usize>,
    /// What it says.
    pub name: Str,
    /// What is done with it.
    pub kind: MentionKind,
}

/// What is done with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MentionKind {
    /// By `define` or `block`.
    Definition,
    /// By `include` or `template`.
    Use,
    /// It follows `.Template.BasePath`, so it is the rest of a file's name.
    File,
}

impl Mention {
    /// All those in `source`, which need not parse.
    pub fn all_in(source: &[u8]) -> Vec<Self> {
        let mut mentions = Vec::new();
        for action in actions(source) {
            for pair in action.tokens.windows(2).filter(|pair| pair[1].kind == Kind::String) {
                let kind = match &source[pair[0].site.range()] {
                    b"define" | b"block" => MentionKind::Definition,
                    b"include" | b"template" => MentionKind::Use,
                    b".BasePath" => MentionKind::File,
                    _ => continue,
                };
                let range = pair[1].site.range();
                mentions.extend(go::unquote(&source[range.clone()]).map(|it| Self { range, name: it.into(), kind }));
            }
        }
        mentions
    }
}

/// What a render did with one name.
#[derive(Clone, Debug, Default)]
pub struct Calls {
    /// The definition that counts.
    pub definition: Option<TemplateLine>,
    /// The lines that called it. For a call in text given to `tpl`, that is the line of the `tpl`.
    pub callers: BTreeSet<TemplateLine>,
}

struct Listener {
    name: Str,
    has_begun: bool,
    /// The files and instructions of the callers so far.
    seen: FxHashSet<(Option<u32>, u32)>,
    calls: Calls,
}

impl Watch for Listener {
    fn before_instruction(&mut self, engine: &mut Engine<'_>) {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.calls.definition = engine.definition_of(&self.name);
        }
        let Some((running, callers)) = engine.frames.split_last() else { return };
        if running.resume == running.unit.body.start
            && running.unit.name == self.name
            && let Some(caller) = callers.iter().rfind(|frame| frame.unit.file.is_some())
            && let Some(instruction) = caller.resume.checked_sub(1)
            && self.seen.insert((caller.unit.file, instruction))
        {
            self.calls.callers.extend(engine.line_of(&caller.unit, instruction));
        }
    }
}

impl Calls {
    /// What a replay does with `name`.
    pub fn of(name: Str, replay: Replay) -> Self {
        let listener = Listener { name, has_begun: false, seen: FxHashSet::default(), calls: Self::default() };
        watched(listener, replay, |listener| std::mem::take(&mut listener.calls))
    }
}
