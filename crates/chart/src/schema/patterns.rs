//! Helm reads a schema's patterns as Go's regular expressions, so they are translated before the validator sees them.

use chartroom_template::regex;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::dialect::escape_reference;

/// Each pattern as its author wrote it, by its translation.
#[derive(Default)]
pub(super) struct Patterns(FxHashMap<String, String>);

impl Patterns {
    pub fn as_written<'a>(&'a self, translated: &'a str) -> &'a str {
        self.0.get(translated).map_or(translated, String::as_str)
    }

    /// Rewrites the patterns of `schema`, and on the way its references.
    pub fn translate_all(&mut self, schema: &mut Json) {
        let keywords = match schema {
            Json::Array(schemas) => return schemas.iter_mut().for_each(|schema| self.translate_all(schema)),
            Json::Object(keywords) => keywords,
            _ => return,
        };
        for (keyword, argument) in keywords {
            match (keyword.as_str(), argument) {
                ("const" | "enum" | "default" | "examples", _) => {}
                ("pattern", Json::String(pattern)) => *pattern = self.translate(pattern),
                ("$id" | "id" | "$ref", Json::String(reference)) => *reference = escape_reference(reference),
                ("patternProperties", Json::Object(schemas)) => {
                    for (pattern, mut schema) in std::mem::take(schemas) {
                        self.translate_all(&mut schema);
                        schemas.insert(self.translate(&pattern), schema);
                    }
                }
                ("properties" | "$defs" | "definitions" | "dependencies" | "dependentSchemas", Json::Object(named)) => {
                    named.values_mut().for_each(|schema| self.translate_all(schema));
                }
                (_, argument) => self.translate_all(argument),
            }
        }
    }

    fn translate(&mut self, pattern: &str) -> String {
        // A bad pattern only matters where it is part of a schema, and there the validator refuses this one.
        let mut translated = regex::translate(pattern).unwrap_or_else(|error| format!("(?{error}"));
        // Two spellings of one pattern must stay two keys.
        while self.0.get(&translated).is_some_and(|other| other != pattern) {
            translated.push_str("(?:)");
        }
        self.0.insert(translated.clone(), pattern.into());
        translated
    }
}
