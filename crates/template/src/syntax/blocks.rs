//! Compiles text, actions and the blocks that hold them.

use std::collections::hash_map::Entry;
use std::mem::replace;

use chartroom_value::{Value, go};

use super::compiler::{Compiler, OpenRange, Result, Scope};
use super::scanner::{After, Kind};
use super::{Body, Loop, Op, ParseError, Site};

/// What ended a run of text and actions.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Else,
    End,
    File,
}

impl Compiler<'_> {
    pub(super) fn file(&mut self) -> Result<()> {
        let (body, ending) = self.body(true)?;
        self.code.top = body;
        match ending {
            Ending::File => Ok(()),
            Ending::Else => Err(self.error("unexpected {{else}}")),
            Ending::End => Err(self.error("unexpected {{end}}")),
        }
    }

    fn body(&mut self, top_level: bool) -> Result<(Body, Ending)> {
        let outer = replace(&mut self.scope, Scope::new());
        let start = self.here();
        let ending = self.sequence(top_level)?;
        self.emit(Op::Return, self.previous);
        let scope = replace(&mut self.scope, outer);
        Ok((Body { start, slots: scope.slots_needed, blank: scope.blank }, ending))
    }

    fn sequence(&mut self, top_level: bool) -> Result<Ending> {
        loop {
            let (text, after) = self.scanner.text(&self.opening)?;
            if text.start < text.end {
                self.scope.blank = self.scope.blank && go::trim_space(self.text(text)).is_empty();
                self.emit(Op::Text, text);
            }
            match after {
                After::Comment => {}
                After::End if top_level => return Ok(Ending::File),
                After::End => return Err(ParseError::new(self.scanner.position() as u32, "unexpected EOF")),
                After::Action => {
                    if let Some(ending) = self.action(top_level)? {
                        return Ok(ending);
                    }
                }
            }
        }
    }

    fn action(&mut self, top_level: bool) -> Result<Option<Ending>> {
        let first = self.peek()?;
        let word = if first.kind == Kind::Word { self.text(first.site) } else { b"" };
        match word {
            b"end" => {
                self.next()?;
                self.expect(Kind::Close, "end")?;
                return Ok(Some(Ending::End));
            }
            b"else" => {
                self.next()?;
                let following = self.peek()?;
                if !matches!(self.text(following.site), b"if" | b"with") {
                    self.expect(Kind::Close, "else")?;
                }
                return Ok(Some(Ending::Else));
            }
            b"define" if top_level => {
                self.next()?;
                let (name, _) = self.template_name("define clause")?;
                self.expect(Kind::Close, "define clause")?;
                return self.definition(name, "define clause").map(|()| None);
            }
            b"if" => self.block(|compiler| compiler.conditional("if"))?,
            b"with" => self.block(|compiler| compiler.conditional("with"))?,
            b"range" => self.block(Self::range)?,
            b"template" => self.template(false)?,
            b"block" => self.template(true)?,
            b"break" => self.leave_turn("break")?,
            b"continue" => self.leave_turn("continue")?,
            _ => {
                let pipeline = self.pipeline("command", Kind::Close)?;
                self.emit(if pipeline.variables.is_empty() { Op::Print } else { Op::Pop }, pipeline.site);
            }
        }
        self.scope.blank = false;
        Ok(None)
    }

    /// Reads a block from its keyword on. Its variables end with it.
    fn block(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.next()?;
        let variables = self.scope.variables.len();
        let slots = self.scope.slots_in_use;
        self.nested(read)?;
        self.scope.variables.truncate(variables);
        self.scope.slots_in_use = slots;
        Ok(())
    }

    /// Reads the part of a block before its `else`. Go's parser still knows the part's variables afterwards.
    fn first_part(&mut self, dot: Option<super::Slot>) -> Result<Ending> {
        let outer_dot = self.scope.dot;
        let variables = self.scope.variables.len();
        self.scope.dot = dot.unwrap_or(outer_dot);
        let ending = self.sequence(false)?;
        self.scope.dot = outer_dot;
        self.scope.variables[variables..].iter_mut().for_each(|(_, slot)| *slot = None);
        Ok(ending)
    }

    fn else_part(&mut self) -> Result<()> {
        if self.text(self.previous) == b"else" {
            let keyword = self.peek()?;
            return Err(self.unexpected(keyword, "input"));
        }
        match self.sequence(false)? {
            Ending::Else => Err(self.error("expected end; found {{else}}")),
            _ => Ok(()),
        }
    }

    /// Reads an `if` or a `with`, and the `else if` or `else with` arms chained to it.
    fn conditional(&mut self, keyword: &str) -> Result<()> {
        let mut to_end = Vec::new();
        loop {
            let condition = self.pipeline(keyword, Kind::Close)?;
            let dot = (keyword == "with").then(|| self.scope.new_slot());
            let branch = self.emit(Op::Branch { dot, otherwise: 0, end: 0 }, condition.site);
            to_end.push(branch);
            let ending = self.first_part(dot)?;
            if ending == Ending::Else {
                to_end.push(self.emit(Op::Jump(0), self.previous));
            }
            self.otherwise_here(branch);
            if ending != Ending::Else {
                break;
            }
            if !(self.text(self.previous) == b"else" && self.next_is_word(keyword)?) {
                self.else_part()?;
                break;
            }
        }
        to_end.into_iter().for_each(|index| self.end_here(index));
        Ok(())
    }

    fn range(&mut self) -> Result<()> {
        let collection = self.pipeline("range", Kind::Close)?;
        let (key, item) = match collection.variables[..] {
            [key, item] => (Some(key), Some(item)),
            [item] => (None, Some(item)),
            _ => (None, None),
        };
        let index = self.code.loops.len() as u32;
        let dot = self.scope.new_slot();
        self.code.loops.push(Loop { dot, key, item, end: 0 });
        let start = self.emit(Op::Range { index, otherwise: 0 }, self.last_operand);
        let next = self.emit(Op::Next(index), collection.site);
        self.scope.ranges.push(OpenRange { index, next, breaks_in_else: None });
        let ending = self.first_part(Some(dot))?;
        self.emit(Op::Jump(next), self.previous);
        self.otherwise_here(start);
        if let (Ending::Else, Some(open)) = (ending, self.scope.ranges.last_mut()) {
            open.breaks_in_else = Some(Vec::new());
            self.else_part()?;
        }
        let breaks = self.scope.ranges.pop().and_then(|open| open.breaks_in_else);
        breaks.into_iter().flatten().for_each(|index| self.end_here(index));
        self.code.loops[index as usize].end = self.here();
        Ok(())
    }

    /// In the `else` part of a range, `break` leaves that range, but `continue` belongs to the loop around it.
    fn leave_turn(&mut self, keyword: &str) -> Result<()> {
        let site = self.next()?.site;
        self.expect(Kind::Close, &format!("{{{{{keyword}}}}}"))?;
        let Some(running) = self.scope.ranges.iter().rfind(|open| open.breaks_in_else.is_none()) else {
            return Err(self.error(format!("{{{{{keyword}}}}} outside {{{{range}}}}")));
        };
        let index = running.index;
        let next = running.next;
        let here = self.here();
        let op = match self.scope.ranges.last_mut().and_then(|open| open.breaks_in_else.as_mut()) {
            _ if keyword == "continue" => Op::Jump(next),
            Some(breaks) => {
                breaks.push(here);
                Op::Jump(0)
            }
            None => Op::Break(index),
        };
        self.emit(op, site);
        Ok(())
    }

    fn template_name(&mut self, context: &str) -> Result<(Vec<u8>, Site)> {
        let token = self.expect(Kind::String, context)?;
        Ok((self.string(token)?, token.site))
    }

    /// Reads `template`, or `block`, which also defines what it runs.
    fn template(&mut self, defines: bool) -> Result<()> {
        let context = if defines { "block clause" } else { "template clause" };
        let keyword = self.next()?.site;
        let (name, name_site) = self.template_name(context)?;
        let mut site = Site { anchor: name_site.start, ..keyword.to(name_site) };
        if !defines && self.peek()?.kind == Kind::Close {
            self.next()?;
            self.emit_constant(Value::Nil, site);
        } else {
            site = site.to(self.pipeline(context, Kind::Close)?.site);
        }
        let index = self.constant(&name[..]);
        self.emit(Op::Template(index), site);
        if defines { self.definition(name, context) } else { Ok(()) }
    }

    fn definition(&mut self, name: Vec<u8>, context: &str) -> Result<()> {
        let over = self.emit(Op::Skip(0), self.previous);
        let (body, ending) = self.nested(|compiler| compiler.body(false))?;
        if ending == Ending::Else {
            return Err(self.error(format!("unexpected {{{{else}}}} in {context}")));
        }
        self.end_here(over);
        match self.defined.entry(name) {
            Entry::Vacant(vacant) => {
                self.code.definitions.push((vacant.key()[..].into(), body));
                vacant.insert(self.code.definitions.len() - 1);
            }
            Entry::Occupied(earlier) => match &mut self.code.definitions[*earlier.get()] {
                (_, earlier) if earlier.blank => *earlier = body,
                _ if body.blank => {}
                (name, _) => {
                    let message = format!("multiple definition of template {}", go::quote(name));
                    return Err(self.error(message));
                }
            },
        }
        Ok(())
    }
}
