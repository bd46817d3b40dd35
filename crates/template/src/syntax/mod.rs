//! Reads Go templates, in one pass, into instructions for a stack machine.
//!
//! Flat instructions need no recursion to run, so a thousand nested includes fit in a browser's call stack.

mod actions;
mod blocks;
mod code;
mod compiler;
mod expression;
mod number;
mod pipelines;
mod scanner;

use std::rc::Rc;

pub(crate) use actions::{Action, actions};
use chartroom_value::{HelmVersion, Str};
pub(crate) use code::ParseError;
pub(crate) use code::{Argument, Body, Call, Code, Instruction, Loop, Op, Site, Slot};
pub(crate) use expression::Surroundings;
pub(crate) use scanner::Kind;

/// The language that a template is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Syntax {
    /// Go's `text/template`.
    Go,
    /// Jinja, which Helm itself does not understand.
    Jinja,
}

/// A parsed template file. It depends on neither its name nor the Helm version, so one parse serves every render.
#[derive(Debug)]
pub struct Template {
    source: Str,
    syntax: Syntax,
    pub(crate) code: Code,
    error: Option<ParseError>,
}

impl Template {
    /// Parses `source`. A syntax error is kept for [`crate::Engine::add`] to report, under the file's name.
    pub fn parse(source: Str, syntax: Syntax) -> Rc<Self> {
        let (code, error) = match syntax {
            Syntax::Go => compiler::compile(&source, None),
            Syntax::Jinja => (only(Op::Return, Site::default()), None),
        };
        Rc::new(Self { source, syntax, code, error })
    }

    /// Parses a Go template in which `functions` come before Helm's.
    pub fn parse_with(source: Str, functions: &'static crate::Library) -> Rc<Self> {
        let (code, error) = compiler::compile(&source, Some(functions));
        Rc::new(Self { source, syntax: Syntax::Go, code, error })
    }

    /// The text that was parsed.
    pub fn source(&self) -> &Str {
        &self.source
    }

    /// The language of the text.
    pub fn syntax(&self) -> Syntax {
        self.syntax
    }

    /// This Jinja template as an error report sees it once it has failed at `site`.
    pub(crate) fn stopped_at(&self, site: Site) -> Rc<Self> {
        let text = self.source.get(site.range()).unwrap_or_default();
        let is_chain = text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(byte));
        let dot = memchr::memrchr(b'.', text).filter(|_| is_chain && !text.starts_with(b"."));
        let op = dot.map_or(Op::Return, |dot| Op::Field { start: site.start + dot as u32 + 1, end: site.end });
        Rc::new(Self { source: self.source.clone(), syntax: self.syntax, code: only(op, site), error: None })
    }

    /// The source text at `site`.
    pub(crate) fn text(&self, site: Site) -> &[u8] {
        &self.source[site.range()]
    }

    /// The first error that `helm` would find in parsing this.
    pub(crate) fn error(&self, helm: HelmVersion) -> Option<ParseError> {
        let unknown = self.code.newer_functions.iter().find_map(|&site| {
            let name = String::from_utf8_lossy(self.text(site));
            (!helm.has_function(&name)).then(|| ParseError::undefined_function(site, &name))
        });
        unknown.or_else(|| self.error.clone())
    }
}

/// The code of a Jinja file, which has a frame like any template but is run by minijinja.
fn only(op: Op, site: Site) -> Code {
    let top = Body { slots: Slot::DOT.0 + 1, ..Body::default() };
    Code { instructions: vec![Instruction { op, site }], top, ..Code::default() }
}
