//! `--fail-on`

use chartroom_model::{Finding, FindingKind, Severity};
use clap::Args;
use serde_json::{from_value, json};

#[derive(Args)]
pub struct FailOn {
    /// Exit with 1 if there is such a finding: error, warning (or worse), or a kind such as data-loss
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = condition)]
    fail_on: Vec<Condition>,
}

#[derive(Clone, Copy)]
enum Condition {
    AtLeast(Severity),
    Kind(FindingKind),
}

fn condition(word: &str) -> Result<Condition, String> {
    let severity = from_value(json!(word)).map(Condition::AtLeast);
    severity.or_else(|_| from_value(json!(word)).map(Condition::Kind)).map_err(|error| {
        let kinds = error.to_string();
        format!("expected `error`, `warning` or one of {}", kinds.split_once("one of ").unwrap_or_default().1)
    })
}

impl FailOn {
    pub fn is_met_by<'a>(&self, findings: impl IntoIterator<Item = &'a Finding>) -> bool {
        findings.into_iter().any(|finding| {
            self.fail_on.iter().any(|condition| match *condition {
                Condition::AtLeast(severity) => finding.severity <= severity,
                Condition::Kind(kind) => finding.kind == kind,
            })
        })
    }
}
