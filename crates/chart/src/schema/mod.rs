//! `values.schema.json`.

mod compiled;
mod dialect;
mod patterns;
mod quick;
mod references;
mod wording;

use std::fmt::Write;

use chartroom_value::{Map, Value};
pub(crate) use compiled::Schema;
pub use compiled::Validator;

use self::compiled::{Subject, Unusable};
use crate::{Error, ErrorKind, Options, Resolved, Result, ValuePath, Violation};

/// Checks coalesced values against the schema of every enabled chart, unless `options` say not to.
pub fn validate(chart: &Resolved, values: &Map, options: &Options) -> Result<()> {
    let mut report = Report::default();
    if !options.skip_schema_validation {
        report.check(chart, values, &ValuePath::default(), options.validator);
    }
    if report.text.is_empty() {
        return Ok(());
    }
    let error = Error::new(ErrorKind::Schema(report.violations), report.text)
        .after("values don't meet the specifications of the schema(s) in the following chart(s):\n");
    Err(match report.broken {
        Some((file, fault)) => error.at(&file, fault.line, fault.column),
        None => error,
    })
}

#[derive(Default)]
struct Report {
    text: String,
    violations: Vec<Violation>,
    /// The first schema that could not be used.
    broken: Option<(String, Unusable)>,
}

impl Report {
    fn check(&mut self, chart: &Resolved, values: &Map, path: &ValuePath, validator: Validator) {
        if let Some(schema) = chart.package.schema.as_ref().filter(|schema| !schema.plainly_accepts(values)) {
            let file = format!("{}values.schema.json", chart.package.folder);
            match validator.0(schema, &Subject { values, path, file: &file }) {
                Ok(violations) if violations.is_empty() => {}
                Ok(violations) => {
                    let _ = writeln!(self.text, "{}:", chart.name);
                    wording::list(&mut self.text, &violations, path.0.len(), 0);
                    self.violations.extend(violations);
                }
                Err(fault) => {
                    let _ = writeln!(self.text, "{}:\n{}", chart.name, fault.message);
                    self.broken.get_or_insert((file, fault));
                }
            }
        }
        for subchart in &chart.subcharts {
            if let Some(Value::Map(section)) = values.get(&subchart.name) {
                self.check(subchart, &section, &path.join([&*subchart.name]), validator);
            }
        }
    }
}
