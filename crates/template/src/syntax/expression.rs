//! Compiles an expression as if it were written at some place in a template.

use std::rc::Rc;

use super::compiler::{Compiler, Result};
use super::scanner::Kind;
use super::{Body, Op, Syntax, Template};

/// What is visible where the beginning of a template ends.
pub(crate) struct Surroundings<'a> {
    compiler: Compiler<'a>,
}

impl<'a> Surroundings<'a> {
    /// `beginning` must end inside an action, so that the compiler stops there with its blocks still open.
    pub fn after(beginning: &'a [u8]) -> Self {
        let mut compiler = Compiler::new(beginning, None);
        _ = compiler.file();
        Self { compiler }
    }

    /// The index of the instruction that comes next in the whole template.
    pub fn instruction(&self) -> u32 {
        self.compiler.here()
    }

    /// The names of the variables, each once, from the outermost on.
    pub fn variables(&self) -> Vec<String> {
        let mut seen = rustc_hash::FxHashSet::default();
        let defined = self.compiler.scope.variables.iter().filter(|(name, slot)| slot.is_some() && seen.insert(name));
        defined.map(|(name, _)| String::from_utf8_lossy(name).into_owned()).collect()
    }

    /// A template that leaves the value of `pipeline` on the stack. Its first locals are those of the surroundings.
    pub fn compile(self, pipeline: &str) -> Result<Rc<Template>> {
        let source = format!("{{{{ {pipeline} }}}}");
        let mut compiler = Compiler::new(source.as_bytes(), None);
        compiler.scope = self.compiler.scope;
        compiler.scanner.text(&compiler.opening)?;
        let site = compiler.pipeline("command", Kind::Close)?.site;
        if compiler.scanner.position() < source.len() {
            return Err(compiler.error("give one pipeline, such as .Values.name | quote"));
        }
        compiler.emit(Op::Return, site);
        compiler.code.top = Body { start: 0, slots: compiler.scope.slots_needed, blank: false };
        let code = compiler.code;
        Ok(Rc::new(Template { source: source.into(), syntax: Syntax::Go, code, error: None }))
    }
}
