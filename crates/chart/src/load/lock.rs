//! `Chart.lock` and `requirements.lock`.

use chartroom_value::Value;

use super::fields::{Fill, Filled, each_field, fill_from, mismatch};
use crate::{Dependency, File, Result};

/// A field that must look like an RFC 3339 time.
#[derive(Default)]
struct Time;

impl Fill for Time {
    fn fill(&mut self, value: &Value) -> Filled {
        const SHAPE: &[u8] = b"0000-00-00T00:00:00";
        let fits = |(&found, &wanted): (&u8, &u8)| found == wanted || wanted == b'0' && found.is_ascii_digit();
        match value {
            Value::Nil => Ok(()),
            Value::Str(text) if text.len() > SHAPE.len() && text.iter().zip(SHAPE).all(fits) => Ok(()),
            other => Err(mismatch(other, "time.Time")),
        }
    }
}

#[derive(Default)]
struct Lock {
    generated: Time,
    digest: String,
    dependencies: Option<Vec<Dependency>>,
}

impl Fill for Lock {
    fn fill(&mut self, value: &Value) -> Filled {
        each_field(value, "chart.Lock", |key, value| match key {
            "generated" => self.generated.fill(value),
            "digest" => self.digest.fill(value),
            "dependencies" => self.dependencies.fill(value),
            _ => Ok(()),
        })
    }
}

/// Rendering never uses a lock file, but Helm refuses a chart with a broken one.
pub(super) fn check_lock(file: &File) -> Result<()> {
    fill_from(&mut Lock::default(), "Lock", file)
}
