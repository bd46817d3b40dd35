//! Regular expressions in Go's syntax, which differs from the regex crate's in many small ways.

mod class;
mod parser;
mod program;
mod reading;
mod replacement;

pub(crate) use class::{UnicodeClasses, unicode_class};
pub(crate) use program::Regex;
pub use reading::SyntaxError;
pub(crate) use replacement::Replacement;

use crate::Budget;

/// A pattern for the regex crate that matches what `pattern` matches in Go. Groups keep their numbers but lose their
/// names.
pub fn translate(pattern: &str) -> Result<String, SyntaxError> {
    Ok(parser::parse(pattern, Some(unicode_class))?.tree.to_string())
}

/// Whether `pattern` matches somewhere in `text`. `None` if Go would refuse it, if it names a Unicode class, or if
/// the budget runs out.
pub fn is_match(pattern: &str, text: &[u8], budget: &mut Budget) -> Option<bool> {
    let mut found = false;
    let regex = Regex::compile(&pattern.into(), None, budget).ok()?.ok()?;
    let note = |_: &program::Match<'_>, _: &mut Budget| {
        found = true;
        Ok(())
    };
    regex.for_each_match(text, 1, budget, note).ok().map(|()| found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_translation_means_the_same_to_the_regex_crate() {
        for pattern in [r"^{{.*}}$", r"[\w-.]+\b", r"(?i)\Qa.b\E{,2}", r"[[a&&b]|\101(x)?"] {
            let reread = regex_syntax::parse(&translate(pattern).unwrap()).unwrap();
            assert_eq!(reread, parser::parse(pattern, None).unwrap().tree, "{pattern}");
        }
    }

    #[test]
    fn deep_and_huge_patterns_are_refused() {
        let deep = format!("{}a{}", "(".repeat(100_000), ")".repeat(100_000));
        assert_eq!(translate(&deep).unwrap_err().problem, "expression nests too deeply");
        assert_eq!(translate(&r"\pL".repeat(2_000)).unwrap_err().problem, "expression too large");
    }
}
