//! Refuses values that are nested so deeply that printing, comparing or freeing them would overflow the call stack.
//!
//! minijinja has no such bound and no hook on assignments. An expression is bounded by its own length, so only
//! variables let a value grow. Each tag that binds one is therefore followed by `{% set name = name|FILTER %}`.

use minijinja::machinery::{Token, tokenize};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Tuple, ValueKind};
use minijinja::{Environment, Error, Value};

use chartroom_value::MAX_DEPTH;

use super::run::with_run;
use super::values::is_handle;
use crate::{Failure, Limit};

const VARIABLE_FILTER: &str = "__variable";
const ATTRIBUTE_FILTER: &str = "__attribute";

pub(super) fn add_filters(environment: &mut Environment<'static>) {
    for (name, is_attribute) in [(VARIABLE_FILTER, false), (ATTRIBUTE_FILTER, true)] {
        environment.add_filter(name, move |value: &Value| -> Result<Value, Error> {
            Ok(bounded(value, 0, is_attribute)?.unwrap_or_else(|| value.clone()))
        });
    }
}

/// The checks that a source needs. They hold no line break, so lines keep their numbers.
pub(super) struct Checks(Vec<Check>);

struct Check {
    /// Where it goes in the source as written.
    offset: usize,
    /// How much text the checks before it add.
    shift: usize,
    text: String,
}

impl Checks {
    pub fn of(source: &[u8]) -> Self {
        let source = str::from_utf8(source).unwrap_or_default();
        let mut checks = Vec::new();
        let mut tag = Vec::new();
        let mut offset = 0;
        let mut shift = 0;
        // The parser reports what cannot be read.
        for (token, span) in tokenize(source, false, SyntaxConfig::default()).map_while(Result::ok) {
            match token {
                Token::BlockStart => tag.clear(),
                // The text goes before the tag's own end, so that a `-%}` still trims what follows.
                Token::BlockEnd => {
                    let text: String = bound_names(&tag).iter().map(|name| check_of(name)).collect();
                    let length = text.len();
                    checks.push(Check { offset, shift, text });
                    shift += length;
                }
                token => tag.push(token),
            }
            offset = span.end_offset as usize;
        }
        Self(checks)
    }

    /// The source that minijinja runs.
    pub fn insert_into(&self, source: &str) -> String {
        let mut checked = String::new();
        let mut copied = 0;
        for check in &self.0 {
            checked.extend([&source[copied..check.offset], &check.text]);
            copied = check.offset;
        }
        checked + &source[copied..]
    }

    /// Turns an offset that minijinja reports into one in the source as written.
    pub fn written_offset(&self, offset: usize) -> usize {
        let earlier = &self.0[..self.0.partition_point(|check| check.offset + check.shift <= offset)];
        earlier.last().map_or(offset, |check| offset.saturating_sub(check.shift + check.text.len()).max(check.offset))
    }
}

fn check_of(name: &str) -> String {
    let filter = if name.contains('.') { ATTRIBUTE_FILTER } else { VARIABLE_FILTER };
    format!(" %}}{{% set {name} = {name}|{filter}")
}

/// The variables and attributes that the tokens of one `{% %}` tag bind.
fn bound_names(tag: &[Token<'_>]) -> Vec<String> {
    let before = |tokens, is_end: fn(&Token<'_>) -> bool| -> Vec<String> {
        let tokens: &[Token<'_>] = tokens;
        tokens.iter().position(is_end).map_or_else(Vec::new, |end| names(&tokens[..end]))
    };
    let is_assign = |token: &Token<'_>| matches!(token, Token::Assign);
    match tag {
        // A `set` with a body binds text, and any `=` in it belongs to a filter.
        [Token::Ident("set"), rest @ ..] => {
            before(rest.split(|token| matches!(token, Token::Pipe)).next().unwrap_or_default(), is_assign)
        }
        [Token::Ident("for"), rest @ ..] => before(rest, |token| matches!(token, Token::Ident("in"))),
        [Token::Ident("with"), rest @ ..] => list_items(rest).flat_map(|item| before(item, is_assign)).collect(),
        [Token::Ident("macro"), _, Token::ParenOpen, rest @ ..]
        | [Token::Ident("call"), Token::ParenOpen, rest @ ..] => {
            list_items(rest).flat_map(|item| names(&item[..item.len().min(1)])).collect()
        }
        _ => Vec::new(),
    }
}

/// The names in `a, (b, ns.c)`.
fn names(tokens: &[Token<'_>]) -> Vec<String> {
    let name = |part: &[Token<'_>]| {
        let words = part.iter().filter_map(|token| if let Token::Ident(word) = token { Some(*word) } else { None });
        words.collect::<Vec<_>>().join(".")
    };
    tokens.split(|token| matches!(token, Token::Comma)).map(name).filter(|name| !name.is_empty()).collect()
}

/// What lies between the commas of a list, up to the bracket that closes it.
fn list_items<'t, 's>(tokens: &'t [Token<'s>]) -> impl Iterator<Item = &'t [Token<'s>]> {
    let step = |token: &Token<'_>| match token {
        Token::ParenOpen | Token::BracketOpen | Token::BraceOpen => 1,
        Token::ParenClose | Token::BracketClose | Token::BraceClose => -1,
        _ => 0,
    };
    let mut depth = 0;
    let inside = tokens.iter().take_while(|token| {
        depth += step(token);
        depth >= 0
    });
    let length = inside.count();
    let mut depth = 0;
    tokens[..length].split(move |token| {
        depth += step(token);
        depth == 0 && matches!(token, Token::Comma)
    })
}

/// Checks the depth of `value`, and gives a copy if that has to take its place. Slices, sums and filters such as
/// `reverse` are views that keep their source out of sight, so they are turned into plain lists and maps.
fn bounded(value: &Value, depth: usize, is_attribute: bool) -> Result<Option<Value>, Error> {
    let kind = value.kind();
    let is_container = matches!(kind, ValueKind::Seq | ValueKind::Iterable | ValueKind::Map);
    // A handle's depth is bounded where it is made.
    let Some(object) = value.as_object().filter(|_| is_container && !is_handle(value)) else { return Ok(None) };
    // These types are private to minijinja, so only their names tell them apart.
    let type_name = object.type_name();
    let is_loop = type_name.ends_with("::Loop");
    if is_attribute && (is_loop || type_name.ends_with("::Namespace")) {
        // Either can change after this check, and so close a circle or lengthen a chain.
        return with_run(|_| Err(Failure::new("a namespace cannot hold a namespace or a loop").into()));
    }
    if is_loop {
        return Ok(None);
    }
    if depth > MAX_DEPTH {
        return with_run(|_| Err(Limit::Nesting.into()));
    }
    let mut is_stale = kind == ValueKind::Iterable || type_name.contains("::Merge");
    let mut members = Vec::new();
    let mut add = |member: Value| -> Result<(), Error> {
        with_run(|run| {
            let budget = &mut run.engine.context.budget;
            budget.spend_steps(1)?;
            Ok(budget.afford(members.len() as u64, size_of::<Value>() as _)?)
        })?;
        let copy = bounded(&member, depth + 1, is_attribute)?;
        is_stale |= copy.is_some();
        members.push(copy.unwrap_or(member));
        Ok(())
    };
    for member in value.try_iter()?.checked() {
        let member = member?;
        let entry = (kind == ValueKind::Map).then(|| value.get_item(&member)).transpose()?;
        add(member)?;
        entry.map(&mut add).transpose()?;
    }
    // These look like maps and lists, but a copy would not work as one of them.
    if !is_stale || ["::Namespace", "::Macro", "::Module", "::GroupTuple"].iter().any(|end| type_name.ends_with(end)) {
        return Ok(None);
    }
    with_run(|run| Ok(run.engine.context.budget.spend_bytes(size_of_val(&members[..]))?))?;
    Ok(Some(match kind {
        ValueKind::Map => {
            Value::from_pairs(members.as_chunks().0.iter().map(|[key, entry]| (key.clone(), entry.clone())))
        }
        _ if value.downcast_object_ref::<Tuple>().is_some() => Tuple::from(members).into(),
        _ => members.into(),
    }))
}
