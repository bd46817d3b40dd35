//! `chartroom how`

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Error, Result};
use chartroom_model::{FieldAnswer, FieldQuestion, FoundValues, ObjectName, OtherChange, Severity};
use chartroom_session::{how, split_assignment};
use clap::Args;

use crate::flags::{GlobalFlags, RenderFlags};
use crate::{host, report};

/// The exit status when no values give the field that value.
const NO_WAY: u8 = 2;

/// A new name can change every object.
const MAX_CHANGES: usize = 40;

#[derive(Args)]
#[command(mut_arg("arguments", |arg| arg.value_name("[NAME] CHART KIND/NAME FIELD=VALUE").help(
    "The release's name, if any, the chart, an object, and a field with its value, such as \
     'spec.template.spec.containers[name=web].resources.limits.memory=1Gi'"
)))]
pub struct How {
    /// Quote Secret data, and the values that flow into it
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    render: RenderFlags,
}

impl How {
    pub fn run(mut self, global: &GlobalFlags) -> Result<ExitCode> {
        let [object, assignment] = self.render.take_last().context("expected [NAME] CHART KIND/NAME FIELD=VALUE")?;
        let (kind, name) = object.split_once('/').context("name the object as KIND/NAME, such as Deployment/web")?;
        let (field, value) = split_assignment(&assignment).map_err(Error::msg)?;
        let object = ObjectName { kind: kind.into(), name: name.into(), skip: 0 };
        let question = FieldQuestion { object, field: field.into(), value: value.into(), file: None };
        let (chart, spec) = self.render.read(global)?;
        let (remarks, status) =
            match how(&chart, &spec, &host::offline_env(self.show_secrets)?, &question, self.show_secrets)? {
                FieldAnswer::Already => {
                    report::output(b"{}\n")?;
                    ("The field has that value already.\n".into(), 0)
                }
                FieldAnswer::Found(found) => {
                    report::output(found.text.as_bytes())?;
                    (consequences(&found), 0)
                }
                FieldAnswer::NoWay { message, at } => {
                    let places: String = at.iter().map(|at| format!("  at {at}\n")).collect();
                    (format!("No answer: {message}\n{places}"), NO_WAY)
                }
            };
        let _ = io::stderr().write_all(report::printable(&remarks).as_bytes());
        Ok(ExitCode::from(status))
    }
}

fn consequences(FoundValues { changes, findings, .. }: &FoundValues) -> String {
    let mut text = String::new();
    if !changes.is_empty() {
        text += "This also changes:\n";
    }
    for OtherChange { object, path, change } in changes.iter().take(MAX_CHANGES) {
        text += &format!("  {object}{}{path} {change}\n", if path.is_empty() { "" } else { " " });
    }
    if changes.len() > MAX_CHANGES {
        text += &format!("  and {} more\n", changes.len() - MAX_CHANGES);
    }
    if findings.iter().any(|finding| finding.severity == Severity::Error) {
        text += "A cluster would refuse the result:\n";
    }
    text + &report::findings(findings)
}
