//! The npm package's `render` and `diff`.

use bstr::ByteSlice;
use chartroom_chart::Selection;
use chartroom_model::{Finding, Problem, ValuesSpec};
use chartroom_protocol::{Call, Function};
use chartroom_session::{Failure, Job, ReviewOptions, Reviewer, helm_version};
use chartroom_value::{Map, json};
use serde::Serialize;
use serde_json::value::RawValue;

use crate::worker::Worker;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Rendered {
    manifest: String,
    user_values: Box<RawValue>,
    computed_values: Box<RawValue>,
    findings: Vec<Finding>,
    notes: String,
    warnings: Vec<String>,
}

pub fn answer(worker: &mut Worker, Call { env, show_secrets, function }: Call) -> Result<String, Problem> {
    let explain = |failure: Failure| failure.explain(show_secrets);
    let json = match function {
        Function::Render { spec, include_crds } => {
            let chart = worker.chart(helm_version(spec.options.helm)).map_err(explain)?;
            let job = Job::new(chart, &spec, env).map_err(explain)?;
            serde_json::to_string(&render(&job, &spec.values, include_crds, show_secrets)?)
        }
        Function::Diff(spec) => {
            let chart = worker.chart(helm_version(spec.render.options.helm)).map_err(explain)?;
            let options = ReviewOptions {
                show_secrets,
                describes_untouched: true,
                offers_switches: true,
                ..ReviewOptions::default()
            };
            serde_json::to_string(&Reviewer::new(env).review_with_fixes(&chart, &spec, options, &[])?)
        }
    };
    json.map_err(Problem::new)
}

fn render(job: &Job, values: &ValuesSpec, include_crds: bool, show_secrets: bool) -> Result<Rendered, Problem> {
    let render = job.render();
    let manifest =
        render.manifest.as_ref().map_err(|error| job.explain(job.renderer(), &render, error, show_secrets))?;
    let options = ReviewOptions { show_secrets, offers_switches: true, ..ReviewOptions::default() };
    Ok(Rendered {
        manifest: manifest.print(Selection { include_crds, ..Selection::default() }).to_str_lossy().into(),
        user_values: values_as_json(render.user_values.clone())?,
        computed_values: values_as_json(render.computed_values.clone().unwrap_or_default())?,
        findings: job.findings_with_fixes(values, options).0,
        notes: manifest.notes.as_ref().map(|notes| notes.text.to_str_lossy().into()).unwrap_or_default(),
        warnings: job.warnings(&render),
    })
}

/// Values may nest more deeply than serde's own type allows, so they are written as Go would and passed on as text.
fn values_as_json(values: Map) -> Result<Box<RawValue>, Problem> {
    let text = json::to_json(&values.into(), json::Style::Compact).map_err(Problem::new)?;
    RawValue::from_string(text.to_str_lossy().into()).map_err(Problem::new)
}
