//! Refuses chains that would overflow the call stack. minijinja bounds brackets and blocks, but it also recurses once
//! for each link of `a + b + …`, `a | b | …` and `elif`.

use minijinja::machinery::{Token, tokenize};
use minijinja::syntax::SyntaxConfig;

use crate::syntax::ParseError;

const MAX_OPERATORS: usize = 500;
const MAX_ELIFS: usize = 200;

pub(super) fn check(source: &str) -> Result<(), ParseError> {
    let mut operators = 0;
    let mut elifs = 0;
    let mut starts_block = false;
    // The count of `elif`s where each open `if` began.
    let mut open_ifs = Vec::new();
    // The parser reports what cannot be read.
    for (token, span) in tokenize(source, false, SyntaxConfig::default()).map_while(Result::ok) {
        match token {
            Token::VariableStart | Token::BlockStart => operators = 0,
            Token::Ident("if") if starts_block => open_ifs.push(elifs),
            Token::Ident("elif") if starts_block => elifs += 1,
            Token::Ident("endif") if starts_block => elifs = open_ifs.pop().unwrap_or(0),
            _ => operators += usize::from(is_operator(&token)),
        }
        starts_block = matches!(token, Token::BlockStart);
        let message = if operators > MAX_OPERATORS {
            format!("a tag passed the limit of {MAX_OPERATORS} operators")
        } else if elifs > MAX_ELIFS {
            format!("an if passed the limit of {MAX_ELIFS} elif branches")
        } else {
            continue;
        };
        return Err(ParseError { offset: span.start_offset as usize, message });
    }
    Ok(())
}

fn is_operator(token: &Token<'_>) -> bool {
    use Token::*;
    matches!(token, Ident("and" | "or" | "not" | "if" | "in" | "is"))
        || matches!(token, Plus | Minus | Mul | Div | FloorDiv | Pow | Mod | Tilde | Eq | Ne | Gt | Gte | Lt | Lte)
        || matches!(token, Dot | Pipe | ParenOpen | BracketOpen)
}
