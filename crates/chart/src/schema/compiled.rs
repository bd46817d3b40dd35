//! One chart's schema, and the values that break it.

use std::cell::OnceCell;

use boon::{CompileError, Compiler, SchemaIndex, Schemas, UrlLoader};
use chartroom_value::{HelmVersion, Map, Origin, Str, Value};

use super::patterns::Patterns;
use super::quick::Quick;
use super::references::{self, URL};
use super::{dialect, wording};
use crate::files::quote;
use crate::{Step, ValuePath, Violation};

/// The whole of JSON Schema. It is reached only through this, so that the linker can leave it out.
#[derive(Clone, Copy)]
pub struct Validator(pub(super) fn(&Schema, &Subject) -> Result<Vec<Violation>, Unusable>);

impl Validator {
    pub(crate) const LINKED: Self = Self(Schema::violations);
    pub(crate) const MISSING: Self =
        Self(|_, _| Err(Unusable { message: "this build has no validator".into(), line: 0, column: 0 }));
}

/// A schema that is compiled when first used.
pub(crate) struct Schema {
    pub(super) text: Str,
    helm: HelmVersion,
    pub(super) quick: OnceCell<Option<Quick>>,
    compiled: OnceCell<Result<Compiled, Unusable>>,
}

struct Compiled {
    pub(super) schemas: Schemas,
    pub(super) index: SchemaIndex,
    pub(super) patterns: Patterns,
}

#[derive(Clone)]
pub(super) struct Unusable {
    pub(super) message: String,
    pub(super) line: usize,
    pub(super) column: usize,
}

impl From<serde_json::Error> for Unusable {
    fn from(error: serde_json::Error) -> Self {
        Self { message: format!("invalid JSON: {error}"), line: error.line(), column: error.column() }
    }
}

impl From<CompileError> for Unusable {
    fn from(error: CompileError) -> Self {
        let message = match error {
            CompileError::LoadUrlError { url, src } => format!("failing loading {}: {src}", quote(url)),
            other => format!("{other:#}"),
        };
        Self { message, line: 0, column: 0 }
    }
}

impl Schema {
    pub fn new(text: Str, helm: HelmVersion) -> Self {
        Self { text, helm, quick: OnceCell::new(), compiled: OnceCell::new() }
    }

    pub(super) fn plainly_accepts(&self, values: &Map) -> bool {
        self.quick.get_or_init(|| Quick::read(&self.text)).as_ref().is_some_and(|quick| quick.accepts(values))
    }

    fn compile(&self) -> Result<Compiled, Unusable> {
        let mut json = serde_json::from_str(&self.text.lossy())?;
        references::check(&json).map_err(|message| Unusable { message, line: 0, column: 0 })?;
        let mut patterns = Patterns::default();
        patterns.translate_all(&mut json);
        let mut compiler = Compiler::new();
        dialect::register_formats(&mut compiler);
        compiler.use_loader(Box::new(Offline(self.helm)));
        compiler.add_resource(URL, json)?;
        let mut schemas = Schemas::new();
        let index = compiler.compile(URL, &mut schemas)?;
        Ok(Compiled { schemas, index, patterns })
    }

    pub(super) fn violations(&self, subject: &Subject) -> Result<Vec<Violation>, Unusable> {
        let Compiled { schemas, index, patterns } =
            self.compiled.get_or_init(|| self.compile()).as_ref().map_err(Unusable::clone)?;
        let instance = serde_json::to_value(Value::Map(subject.values.clone()))?;
        Ok(schemas
            .validate(&instance, *index)
            .err()
            .map(|error| subject.explain(&error.causes, patterns))
            .unwrap_or_default())
    }
}

/// One chart's values, under check.
pub(super) struct Subject<'a> {
    pub(super) values: &'a Map,
    pub(super) path: &'a ValuePath,
    pub(super) file: &'a str,
}

impl Subject<'_> {
    fn explain(&self, errors: &[boon::ValidationError], patterns: &Patterns) -> Vec<Violation> {
        let mut violations = Vec::new();
        for error in errors.iter().filter(|error| !dialect::is_false_alarm(error)) {
            let causes = self.explain(&error.causes, patterns);
            if error.causes.len() == 1 && matches!(error.kind, boon::ErrorKind::Reference { .. }) {
                violations.extend(causes);
                continue;
            }
            let steps = error.instance_location.tokens.iter().map(|token| match token {
                boon::InstanceToken::Prop(key) => Step::Key(key.as_ref().into()),
                boon::InstanceToken::Item(index) => Step::Index(*index),
            });
            let path = ValuePath(self.path.0.iter().cloned().chain(steps).collect());
            let origin = self.origin_of(&path.0[self.path.0.len()..]);
            let message = wording::describe(&error.kind, patterns);
            violations.push(Violation { path, origin, message, schema: self.file.into(), causes });
        }
        violations
    }

    fn origin_of(&self, steps: &[Step]) -> Origin {
        let mut origin = Origin::NONE;
        steps.iter().try_fold(Value::Map(self.values.clone()), |value, step| match step {
            Step::Index(index) => value.as_list()?.get(*index),
            Step::Key(key) => value.as_map()?.entry(key).map(|entry| {
                origin = entry.origin;
                entry.value
            }),
        });
        origin
    }
}

/// Stands where Helm would download a schema, or read one from the root of the disk.
struct Offline(HelmVersion);

impl UrlLoader for Offline {
    fn load(&self, url: &str) -> Result<serde_json::Value, Box<dyn std::error::Error>> {
        if url.starts_with("urn:") && self.0.ignores_urn_references() {
            return Ok(true.into());
        }
        Err("chartroom does not follow a $ref out of values.schema.json; \
             copy that schema into the file, or skip schema validation"
            .into())
    }
}
