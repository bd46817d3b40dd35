//! Compiles what is inside an action: declarations, commands and their operands.

use chartroom_value::{HelmVersion, Value, go};

use super::compiler::{Compiler, Result, is_keyword};
use super::number::{self, Number};
use super::scanner::{Kind, Token};
use super::{Argument, Call, Op, ParseError, Site, Slot};
use crate::functions::Role;
use crate::{Function, Library};

/// A compiled pipeline, whose value is on the stack.
pub(super) struct Pipeline {
    pub site: Site,
    /// The variables that it sets.
    pub variables: Vec<Slot>,
}

/// What an operand turned out to be.
#[derive(Clone, Copy)]
enum Operand {
    Literal,
    Nil,
    Dot,
    /// A variable or something in parentheses.
    Other,
    /// A chain of fields. The last instruction takes the last field, which may be a method.
    Fields,
    /// A function's name. Nothing has been emitted, since arguments may follow.
    Function(&'static Function),
}

impl Compiler<'_> {
    /// Reads up to and including the token `end`.
    pub(super) fn pipeline(&mut self, context: &str, end: Kind) -> Result<Pipeline> {
        let start = self.peek()?.site;
        let known = self.scope.variables.len();
        let assigns = self.declarations(context)?;
        let declared = known..self.scope.variables.len();
        let mut stages = 0;
        let mut site = start;
        loop {
            let token = self.peek()?;
            if token.kind == end {
                break;
            }
            if !self.starts_operand(token) {
                return Err(self.unexpected(token, context));
            }
            stages += 1;
            site = site.to(self.command(stages)?);
        }
        self.next()?;
        if stages == 0 {
            return Err(self.error(format!("missing value for {context}")));
        }
        let variables = declared.map(|index| self.store(index, assigns, start)).collect();
        Ok(Pipeline { site, variables })
    }

    /// Reads `$a :=`, `$a =` or a range's `$a, $b :=`, and tells whether it assigns.
    fn declarations(&mut self, context: &str) -> Result<bool> {
        let mut count = 0;
        while self.peek()?.kind == Kind::Variable {
            let mut ahead = self.scanner;
            let sign = ahead.token()?.kind;
            if !matches!(sign, Kind::Declare | Kind::Assign | Kind::Comma) {
                break;
            }
            let name = self.next()?.site;
            self.next()?;
            self.scope.variables.push((self.text(name), None));
            count += 1;
            if sign != Kind::Comma {
                return Ok(sign == Kind::Assign);
            }
            if context != "range" || count == 2 {
                return Err(self.error(format!("too many declarations in {context}")));
            }
            if !matches!(self.peek()?.kind, Kind::Variable | Kind::Close | Kind::CloseParen) {
                return Err(self.error("range can only initialize variables"));
            }
        }
        Ok(false)
    }

    /// Stores the top value in the variable at `index` of the scope.
    fn store(&mut self, index: usize, assigns: bool, site: Site) -> Slot {
        let name = self.scope.variables[index].0;
        let existing = self.scope.slot_of(name).filter(|_| assigns);
        let slot = existing.unwrap_or_else(|| self.scope.new_slot());
        if assigns && existing.is_none() {
            self.emit_undefined(name, self.last_operand);
        }
        self.scope.variables[index].1 = Some(slot);
        self.emit(Op::Store { slot, assigns }, site);
        slot
    }

    fn emit_undefined(&mut self, name: &[u8], site: Site) {
        self.emit_failure(format!("undefined variable: {}", String::from_utf8_lossy(name)), site);
    }

    fn starts_operand(&self, token: Token) -> bool {
        use Kind::*;
        match token.kind {
            Word => !is_keyword(self.text(token.site)),
            Dot | Field | Variable | Number | Character | String | OpenParen => true,
            Declare | Assign | Comma | Pipe | CloseParen | Close | Other => false,
        }
    }

    /// Whether the command goes on with another operand.
    fn has_argument(&mut self) -> Result<bool> {
        let token = self.peek()?;
        match token.kind {
            Kind::Pipe | Kind::Close | Kind::CloseParen => Ok(false),
            _ if token.after_space && self.starts_operand(token) => Ok(true),
            _ => Err(self.unexpected(token, "operand")),
        }
    }

    /// Reads one stage of a pipeline, and the `|` after it.
    fn command(&mut self, stage: usize) -> Result<Site> {
        let piped = stage > 1;
        let (head, head_site) = self.operand()?;
        let takes_arguments = piped || self.has_argument()?;
        match head {
            Operand::Literal | Operand::Nil | Operand::Dot if piped => {
                return Err(self.error(format!("non executable command in pipeline stage {stage}")));
            }
            Operand::Function(function) => self.function(function, head_site, piped)?,
            Operand::Fields if takes_arguments => {
                if let Some(Op::Field { start, end }) = self.code.instructions.pop().map(|last| last.op) {
                    let call = self.arguments(piped)?;
                    self.emit(Op::Method { start, end, call }, head_site);
                }
            }
            _ if takes_arguments => {
                let shown = String::from_utf8_lossy(self.text(head_site));
                self.emit_failure(format!("can't give argument to non-function {shown}"), head_site);
                self.arguments(piped)?;
            }
            Operand::Nil => self.emit_failure("nil is not a command".into(), head_site),
            _ => {}
        }
        let site = head_site.to(self.previous);
        if self.peek()?.kind == Kind::Pipe {
            self.next()?;
        }
        Ok(site)
    }

    fn function(&mut self, function: &'static Function, name: Site, piped: bool) -> Result<()> {
        if matches!(function.role, Role::And | Role::Or) && self.has_argument()? {
            return self.short_circuit(function.role == Role::Or, piped);
        }
        let call = self.arguments(piped)?;
        self.emit(Op::Call { function, call }, name.to(self.previous));
        Ok(())
    }

    fn short_circuit(&mut self, stops_on: bool, piped: bool) -> Result<()> {
        let mut decisions = Vec::new();
        loop {
            let site = self.argument()?.1;
            let more = self.has_argument()?;
            if more || piped {
                decisions.push(self.emit(Op::Decide { stops_on, piped, end: 0 }, site));
            }
            if !more {
                break;
            }
        }
        decisions.iter().for_each(|&index| self.end_here(index));
        if !decisions.is_empty() {
            self.emit(Op::Decided { stops_on }, self.last_operand);
        }
        Ok(())
    }

    fn arguments(&mut self, piped: bool) -> Result<Call> {
        let outer = self.pending_arguments.len();
        while self.has_argument()? {
            let literal = matches!(self.argument()?.0, Operand::Literal);
            self.pending_arguments.push(Argument { site: self.last_operand, literal });
        }
        if piped {
            self.pending_arguments.push(Argument { site: self.last_operand, literal: false });
        }
        let first = self.code.arguments.len() as u32;
        let count = (self.pending_arguments.len() - outer) as u32;
        self.code.arguments.extend(self.pending_arguments.drain(outer..));
        Ok(Call { first, count, piped })
    }

    /// Reads an operand that can have no arguments of its own.
    fn argument(&mut self) -> Result<(Operand, Site)> {
        let (operand, site) = self.operand()?;
        if let Operand::Function(function) = operand {
            self.emit_bare_call(function, site);
        }
        Ok((operand, site))
    }

    fn emit_bare_call(&mut self, function: &'static Function, site: Site) {
        self.emit(Op::Call { function, call: Call { first: 0, count: 0, piped: false } }, site);
    }

    fn operand(&mut self) -> Result<(Operand, Site)> {
        let first = self.next()?;
        let term = self.term(first)?;
        let mut site = first.site.to(self.previous);
        let chain = self.here() as usize;
        if first.kind == Kind::Field {
            self.emit_field(first.site);
        }
        if self.at_chained_field()? {
            site.anchor = self.peek()?.site.start;
            match term {
                Operand::Function(function) => self.emit_bare_call(function, first.site),
                Operand::Literal | Operand::Nil | Operand::Dot => {
                    return Err(self.error(format!("unexpected . after term {}", go::quote(self.text(first.site)))));
                }
                Operand::Other | Operand::Fields => {}
            }
            while self.at_chained_field()? {
                let field = self.next()?.site;
                self.emit_field(field);
                site = site.to(field);
            }
        }
        if first.kind != Kind::OpenParen {
            self.last_operand = site;
        }
        let fields = &mut self.code.instructions[chain..];
        fields.iter_mut().for_each(|field| field.site = self.last_operand);
        Ok((if fields.is_empty() { term } else { Operand::Fields }, site))
    }

    fn at_chained_field(&mut self) -> Result<bool> {
        self.peek().map(|token| token.kind == Kind::Field && !token.after_space)
    }

    fn emit_field(&mut self, field: Site) {
        self.emit(Op::Field { start: field.start + 1, end: field.end }, field);
    }

    /// Reads an operand without the fields that follow it.
    fn term(&mut self, token: Token) -> Result<Operand> {
        let site = token.site;
        let text = self.text(token.site);
        match token.kind {
            Kind::Word => return self.word(site),
            Kind::Dot | Kind::Field => {
                self.emit(Op::Load(self.scope.dot), site);
                return Ok(if token.kind == Kind::Dot { Operand::Dot } else { Operand::Fields });
            }
            Kind::Variable => return self.variable(site).map(|()| Operand::Other),
            Kind::OpenParen => {
                self.nested(|compiler| compiler.pipeline("parenthesized pipeline", Kind::CloseParen))?;
                self.emit(Op::Unbox, site);
                return Ok(Operand::Other);
            }
            Kind::String => self.emit_constant(self.string(token)?, site),
            Kind::Character => {
                let code = go::unquote_char(text).ok_or_else(|| self.error("malformed character constant"))?;
                self.emit_constant(Value::int(code.into()), site);
            }
            Kind::Number => match number::parse(text).map_err(|message| self.error(message))? {
                Number::Value(value) => self.emit_constant(value, site),
                Number::Overflows => {
                    self.emit_failure(format!("{} overflows int", String::from_utf8_lossy(text)), site);
                }
            },
            _ => return Err(self.unexpected(token, "operand")),
        }
        Ok(Operand::Literal)
    }

    fn word(&mut self, site: Site) -> Result<Operand> {
        let (value, operand) = match self.text(site) {
            b"true" => (Value::Bool(true), Operand::Literal),
            b"false" => (Value::Bool(false), Operand::Literal),
            b"nil" => (Value::Nil, Operand::Nil),
            name => {
                let own = self.functions.and_then(|functions| functions.function(name));
                let Some(function) = own.or_else(|| Library::get().function(name)) else {
                    return Err(ParseError::undefined_function(site, &String::from_utf8_lossy(name)));
                };
                if str::from_utf8(name).is_ok_and(|name| !HelmVersion::V3.has_function(name)) {
                    self.code.newer_functions.push(site);
                }
                return Ok(Operand::Function(function));
            }
        };
        self.emit_constant(value, site);
        Ok(operand)
    }

    fn variable(&mut self, site: Site) -> Result<()> {
        let name = self.text(site);
        match self.scope.slot_of(name) {
            Some(slot) => _ = self.emit(Op::Load(slot), site),
            None if self.scope.variables.iter().any(|(known, _)| *known == name) => self.emit_undefined(name, site),
            None => return Err(self.error(format!("undefined variable {}", go::quote(name)))),
        }
        Ok(())
    }
}
