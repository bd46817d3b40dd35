//! The actions of a template as tokens, for tools that point into its text. Unlike the compiler, this reads on past a
//! mistake, since a template is broken while it is being typed.

use memchr::memmem::Finder;

use super::Site;
use super::scanner::{After, Kind, Scanner, Token};

/// All from a `{{` to its `}}`, unless that is a comment.
pub(crate) struct Action {
    pub site: Site,
    /// Without the braces.
    pub tokens: Vec<Token>,
}

impl Action {
    /// The index of the parenthesis that pairs with the one at `index`.
    pub fn partner(&self, index: usize) -> Option<usize> {
        let mut depth = 0;
        let is_partner = |at: &usize| {
            depth += nesting(self.tokens[*at]);
            depth == 0
        };
        match self.tokens[index].kind {
            Kind::OpenParen => (index..self.tokens.len()).find(is_partner),
            _ => (0..=index).rev().find(is_partner),
        }
    }

    /// Where the stage of a pipeline ends that has the token at `index`.
    pub fn end_of_stage(&self, index: usize) -> u32 {
        let mut depth = 0;
        let within = self.tokens[index..].iter().take_while(|token| {
            depth += nesting(**token);
            depth > 0 || depth == 0 && token.kind != Kind::Pipe
        });
        within.last().unwrap_or(&self.tokens[index]).site.end
    }

    /// Where the chain of fields starts that has the token at `index`.
    pub fn start_of_chain(&self, mut index: usize) -> u32 {
        while index > 0 && self.tokens[index].kind == Kind::Field && !self.tokens[index].after_space {
            match self.tokens[index - 1].kind {
                Kind::Field | Kind::Variable | Kind::Word => index -= 1,
                Kind::CloseParen => index = self.partner(index - 1).unwrap_or(0),
                _ => break,
            }
        }
        self.tokens[index].site.start
    }
}

fn nesting(token: Token) -> i32 {
    i32::from(token.kind == Kind::OpenParen) - i32::from(token.kind == Kind::CloseParen)
}

/// The actions of `source`, in order.
pub(crate) fn actions(source: &[u8]) -> Vec<Action> {
    let opening = Finder::new("{{");
    let mut actions = Vec::new();
    let mut base = 0;
    loop {
        let mut scanner = Scanner::new(&source[base..]);
        let after = scanner.text(&opening).map(|(_, after)| after);
        let inside = base + scanner.position();
        match after {
            Ok(After::End) => return actions,
            Ok(After::Comment) => base = inside,
            // Each further `{{/*` would search the rest of the text in vain.
            Err(_) if memchr::memmem::find(&source[inside..], b"*/").is_none() => return actions,
            Err(_) => base = inside,
            Ok(After::Action) => {
                let start = if source[..inside].ends_with(b"{{") { inside - 2 } else { inside - 4 };
                let mut tokens = Vec::new();
                let mut end = inside;
                while let Some(token) = scanner.token().ok().filter(|token| token.kind != Kind::Other) {
                    let site = Site::new(base + token.site.start as usize, base + token.site.end as usize);
                    end = site.end as usize;
                    if token.kind == Kind::Close {
                        break;
                    }
                    tokens.push(Token { site, ..token });
                }
                actions.push(Action { site: Site::new(start, end), tokens });
                base = end;
            }
        }
    }
}
