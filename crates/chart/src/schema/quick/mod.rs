//! A quick proof that a schema is sound and that values meet it.
//!
//! Nearly all schemas use a few keywords, and nearly all values pass. The validator would take a third of such a
//! render's time, and of the page's download. Whatever is in doubt goes to it: other keywords, older drafts, and
//! every failure.

mod rule;
#[cfg(test)]
mod tests;

use chartroom_template::{Budget, Limits, regex};
use chartroom_value::{Map, Value};

use self::rule::{Keyword, MAX_EXACT, Named, One, Rule, Several, Type, are_distinct};

/// Less than the validator allows, so that it is the one to refuse.
const MAX_DEPTH: usize = 60;
const MAX_STEPS: u64 = 5_000_000;

/// A schema that uses only what this module understands.
pub(super) struct Quick {
    root: Rule,
    /// As in draft 7.
    references_stand_alone: bool,
}

impl Quick {
    pub fn read(text: &[u8]) -> Option<Self> {
        let mut root: Rule = serde_json::from_str(str::from_utf8(text).ok()?).ok()?;
        let mut references_stand_alone = false;
        for header in root.0.extract_if(.., |keyword| matches!(keyword, Keyword::Draft(_) | Keyword::Id(_))) {
            match header {
                Keyword::Draft(url) => match plain_address(&url)?.strip_prefix("json-schema.org/")? {
                    "draft-07/schema" => references_stand_alone = true,
                    "schema" | "draft/2019-09/schema" | "draft/2020-12/schema" => {}
                    _ => return None,
                },
                Keyword::Id(url) if plain_address(&url).is_some_and(|it| !it.contains("json-schema.org")) => {}
                _ => return None,
            }
        }
        let quick = Self { root, references_stand_alone };
        quick.is_sound(&quick.root, &mut budget()).then_some(quick)
    }

    pub fn accepts(&self, values: &Map) -> bool {
        self.holds(&self.root, &values.clone().into(), 0, &mut budget()) == Some(true)
    }

    fn is_sound(&self, rule: &Rule, budget: &mut Budget) -> bool {
        let compiles = |pattern: &str, budget: &mut Budget| regex::is_match(pattern, b"", budget).is_some();
        rule.0.iter().all(|keyword| match keyword {
            Keyword::Draft(_) | Keyword::Id(_) => false,
            Keyword::Reference(pointer) => self.follow(pointer).is_some(),
            Keyword::Pattern(pattern) => compiles(pattern, budget),
            Keyword::Enum(options) => are_distinct(options) && !options.is_empty(),
            Keyword::Required(names) => are_distinct(names),
            Keyword::Named(role, rules) => rules.iter().all(|(name, rule)| {
                (*role != Named::PatternProperties || compiles(name, budget)) && self.is_sound(rule, budget)
            }),
            Keyword::One(_, rule) => self.is_sound(rule, budget),
            Keyword::Several(_, rules) => !rules.is_empty() && rules.iter().all(|rule| self.is_sound(rule, budget)),
            Keyword::Types(_) | Keyword::Size(..) | Keyword::Minimum(_) | Keyword::Maximum(_) => true,
        })
    }

    fn follow(&self, pointer: &str) -> Option<&Rule> {
        let (role, name) = match pointer.strip_prefix("#/")?.split_once('/')? {
            ("definitions", name) => (Named::Definitions, name),
            ("$defs", name) => (Named::Defs, name),
            _ => return None,
        };
        self.root.named(role)?.get(name).filter(|_| is_plain(name))
    }

    /// `None` if in doubt.
    fn holds(&self, rule: &Rule, value: &Value, depth: usize, budget: &mut Budget) -> Option<bool> {
        budget.spend_steps(1).ok().filter(|()| depth < MAX_DEPTH)?;
        let reference = rule.0.iter().find(|keyword| matches!(keyword, Keyword::Reference(_)));
        let keywords = reference.filter(|_| self.references_stand_alone).map_or(&*rule.0, std::slice::from_ref);
        let ty = type_of(value)?;
        all(keywords.iter().map(|keyword| self.keyword_holds(keyword, rule, (value, ty), depth + 1, budget)))
    }

    fn keyword_holds(
        &self,
        keyword: &Keyword,
        rule: &Rule,
        (value, ty): (&Value, Type),
        depth: usize,
        budget: &mut Budget,
    ) -> Option<bool> {
        let mut holds = |rule, value: &Value| self.holds(rule, value, depth, budget);
        Some(match (keyword, value) {
            (Keyword::Types(types), _) => types.contains(&ty) || ty == Type::Integer && types.contains(&Type::Number),
            (Keyword::Enum(options), _) => options.contains(&number_of(value).map_or(value.clone(), Value::Float)),
            (Keyword::Minimum(least), _) => number_of(value).is_none_or(|number| number >= *least),
            (Keyword::Maximum(most), _) => number_of(value).is_none_or(|number| number <= *most),
            (Keyword::Size(Type::String, range), Value::Str(text)) => range.contains(&text.lossy().chars().count()),
            (Keyword::Size(Type::Array, range), Value::List(list)) => range.contains(&list.len()),
            (Keyword::Pattern(pattern), Value::Str(text)) => regex::is_match(pattern, text.lossy().as_bytes(), budget)?,
            (Keyword::Required(names), Value::Map(map)) => names.iter().all(|name| map.contains(name)),
            (Keyword::Reference(pointer), _) => holds(self.follow(pointer)?, value)?,
            (Keyword::One(One::Not, inner), _) => !holds(inner, value)?,
            (Keyword::One(One::If, test), _) => {
                let branch = rule.one(if holds(test, value)? { One::Then } else { One::Else });
                branch.map_or(Some(true), |branch| holds(branch, value))?
            }
            (Keyword::One(One::Items, inner), Value::List(list)) => {
                all(list.items().iter().map(|item| holds(inner, item)))?
            }
            (Keyword::Several(role, rules), _) => {
                let met = rules.iter().map(|rule| holds(rule, value).map(usize::from)).sum::<Option<usize>>()?;
                match role {
                    Several::All => met == rules.len(),
                    Several::Any => met > 0,
                    Several::ExactlyOne => met == 1,
                }
            }
            (Keyword::Named(Named::Properties, rules), Value::Map(map)) => all(map
                .entries()
                .iter()
                .filter_map(|(key, entry)| Some(holds(rules.get(&*key.lossy())?, &entry.value))))?,
            (Keyword::Named(Named::PatternProperties, _) | Keyword::One(One::OtherProperties, _), Value::Map(map)) => {
                let entries = map.entries();
                all(entries
                    .iter()
                    .map(|(key, entry)| self.entry_holds(rule, &key.lossy(), &entry.value, depth, budget)))?
            }
            _ => true,
        })
    }

    /// Applies `patternProperties`, and to a key that nothing names `additionalProperties`.
    fn entry_holds(&self, rule: &Rule, key: &str, value: &Value, depth: usize, budget: &mut Budget) -> Option<bool> {
        let mut applying = Vec::new();
        for (pattern, inner) in rule.named(Named::PatternProperties).into_iter().flatten() {
            applying.extend(regex::is_match(pattern, key.as_bytes(), budget)?.then_some(inner));
        }
        if applying.is_empty() && rule.named(Named::Properties).is_none_or(|rules| !rules.contains_key(key)) {
            applying.extend(rule.one(One::OtherProperties));
        }
        all(applying.into_iter().map(|inner| self.holds(inner, value, depth, budget)))
    }
}

fn budget() -> Budget {
    Budget::new(Limits { steps: MAX_STEPS, ..Limits::default() })
}

/// Looks at every verdict, as the validator may, so that a doubt after a failure still counts.
fn all(mut verdicts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    verdicts.try_fold(true, |so_far, verdict| Some(so_far & verdict?))
}

fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

/// The host and path of a URL that no parser could object to.
fn plain_address(url: &str) -> Option<&str> {
    let address = url.strip_prefix("https://").or(url.strip_prefix("http://"))?;
    let address = address.strip_suffix('#').unwrap_or(address);
    (address.split('/').all(is_plain) && address.starts_with(char::is_alphabetic)).then_some(address)
}

fn number_of(value: &Value) -> Option<f64> {
    match value {
        Value::Int(bits, ty) => Some(ty.widen(*bits) as f64),
        Value::Float(number) => Some(*number),
        _ => None,
    }
}

fn type_of(value: &Value) -> Option<Type> {
    Some(match value {
        Value::Nil => Type::Null,
        Value::Bool(_) => Type::Boolean,
        Value::Str(_) => Type::String,
        Value::List(list) if !list.is_nil() => Type::Array,
        Value::Map(map) if !map.is_nil() => Type::Object,
        _ if number_of(value).filter(|number| number.abs() < MAX_EXACT)?.fract() == 0.0 => Type::Integer,
        _ => Type::Number,
    })
}
