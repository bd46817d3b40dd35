//! The patterns of `.Files.Glob`, which are those of the Go package gobwas/glob.

use std::iter::Peekable;
use std::str::Chars;

use chartroom_value::MAX_DEPTH;

enum Term {
    Character(char),
    /// `?`
    One,
    /// `*`
    InFolder,
    /// `**`
    Anything,
    /// `[a-c]` or `[abc]`
    Class {
        ranges: Vec<(char, char)>,
        negated: bool,
    },
    /// `{a,b}`
    Either(Vec<Vec<Term>>),
}

pub(super) struct Glob(Vec<Term>);

type Input<'a> = Peekable<Chars<'a>>;

impl Glob {
    /// Helm takes a malformed pattern to mean every file.
    pub fn new(pattern: &str) -> Self {
        Self(sequence(&mut pattern.chars().peekable(), 0).unwrap_or_else(|| vec![Term::Anything]))
    }

    pub fn matches(&self, name: &str) -> bool {
        // The package lets the two ends of `a/**/b` overlap, so that it matches `a/b`.
        let ends: Vec<_> = self.0.split(|term| matches!(term, Term::Anything)).map(literal).collect();
        if let [Some(prefix), Some(suffix)] = &ends[..] {
            return name.starts_with(prefix) && name.ends_with(suffix);
        }
        let name: Vec<_> = name.chars().collect();
        let starts = (0..=name.len()).map(|position| position == 0).collect();
        advance(&self.0, &name, starts)[name.len()]
    }
}

fn literal(terms: &[Term]) -> Option<String> {
    terms.iter().map(|term| if let Term::Character(character) = term { Some(character) } else { None }).collect()
}

fn sequence(input: &mut Input<'_>, depth: usize) -> Option<Vec<Term>> {
    let mut terms = Vec::new();
    while let Some(next) = input.next_if(|&next| depth == 0 || !matches!(next, ',' | '}')) {
        terms.push(match next {
            '?' => Term::One,
            '*' if input.next_if_eq(&'*').is_some() => Term::Anything,
            '*' => Term::InFolder,
            '[' => class(input)?,
            '{' if depth == MAX_DEPTH => return None,
            '{' => {
                let mut options = vec![sequence(input, depth + 1)?];
                while input.next() == Some(',') {
                    options.push(sequence(input, depth + 1)?);
                }
                Term::Either(options)
            }
            '\\' => match input.next() {
                Some(escaped) => Term::Character(escaped),
                None => break,
            },
            other => Term::Character(other),
        });
    }
    Some(terms)
}

/// A class is one range or a list of characters, never both: `[a-zA-Z]` is malformed.
fn class(input: &mut Input<'_>) -> Option<Term> {
    let negated = input.next_if_eq(&'!').is_some();
    let mut ranges = Vec::new();
    let mut next = input.next().filter(|&first| first != ']')?;
    if input.next_if_eq(&'-').is_some() {
        ranges.push((next, input.next().filter(|&last| last >= next)?));
        input.next_if_eq(&']')?;
        return Some(Term::Class { ranges, negated });
    }
    while next != ']' {
        let member = if next == '\\' { input.next()? } else { next };
        ranges.push((member, member));
        next = input.next()?;
    }
    Some(Term::Class { ranges, negated })
}

/// Where in `name` a match of `terms` can end, given where it can start.
fn advance(terms: &[Term], name: &[char], mut reached: Vec<bool>) -> Vec<bool> {
    for term in terms {
        let fits = |character: char| match term {
            Term::Character(wanted) => character == *wanted,
            Term::Class { ranges, negated } => {
                ranges.iter().any(|&(low, high)| (low..=high).contains(&character)) != *negated
            }
            Term::Anything => true,
            _ => character != '/',
        };
        match term {
            Term::Either(options) => {
                let ends: Vec<_> = options.iter().map(|option| advance(option, name, reached.clone())).collect();
                reached = (0..reached.len()).map(|position| ends.iter().any(|end| end[position])).collect();
            }
            Term::InFolder | Term::Anything => {
                (0..name.len()).for_each(|at| reached[at + 1] |= reached[at] && fits(name[at]))
            }
            _ => {
                reached =
                    [false].into_iter().chain(name.iter().zip(reached).map(|(&it, here)| here && fits(it))).collect()
            }
        }
    }
    reached
}
