//! The npm package's `render` and `diff`.

use std::rc::Rc;

use bstr::ByteSlice;
use chartroom_chart::Selection;
use chartroom_explain::{Explainer, Renderer};
use chartroom_protocol::{Call, Inputs, Job, Past, Problem, Proposal, UpgradeFlags};
use chartroom_review::input;
use chartroom_value::{Map, json};
use serde::Serialize;

use crate::Session;
use crate::stop::Stop;
use crate::upgrade::Reviewer;

pub fn answer(session: &mut Session, call: &Call) -> Result<String, Stop> {
    match &call.job {
        Job::Render { include_crds } => {
            render(session, call, Selection { include_crds: *include_crds, ..Selection::default() })
        }
        Job::Diff { past, flags } => diff(session, call, past.clone(), *flags),
    }
}

fn render(session: &mut Session, call: &Call, selection: Selection) -> Result<String, Stop> {
    let (chart, _, render) = session.run(&call.inputs, false)?;
    let manifest = match &render.manifest {
        Ok(manifest) => manifest,
        Err(error) => return Err(Stop::Render(error.clone(), chart, render.into())),
    };
    let (_, options, traced) = session.run(&call.inputs, true)?;
    let replay = &Renderer::offline(&chart, Default::default(), options, session.surroundings.clone());
    let findings = Explainer::new(&chart, &traced).showing_secrets(call.show_secrets).findings(replay);
    let notes = manifest.notes.as_ref().map(|notes| notes.text.to_str_lossy()).unwrap_or_default();
    let fields = [
        ("manifest", to_json(&manifest.print(selection).to_str_lossy())?),
        ("userValues", values_to_json(render.user_values.clone())?),
        ("computedValues", values_to_json(render.computed_values.clone().unwrap_or_default())?),
        ("findings", to_json(&findings)?),
        ("notes", to_json(&notes)?),
        ("warnings", to_json(&crate::session::warnings(&chart, &render))?),
    ];
    Ok(format!("{{{}}}", fields.map(|(name, json)| format!("\"{name}\":{json}")).join(",")))
}

fn diff(session: &mut Session, call: &Call, past: Rc<Past>, flags: UpgradeFlags) -> Result<String, Stop> {
    let proposal = Proposal { inputs: without_titles(call.inputs.clone())?, flags, show_secrets: call.show_secrets };
    Ok(to_json(&Reviewer::whole_review(past, session, &proposal)?)?)
}

/// The new values too may be what `helm get values` printed.
fn without_titles(mut inputs: Inputs) -> Result<Inputs, Problem> {
    for file in &mut inputs.values {
        let text = input::values(file.text.as_bytes()).map_err(|it| Problem::new(format!("{}: {it}", file.name)))?;
        file.text = text.to_str_lossy().into_owned().into();
    }
    Ok(inputs)
}

fn to_json(data: &impl Serialize) -> Result<String, Problem> {
    serde_json::to_string(data).map_err(Problem::new)
}

/// Values may nest more deeply than serde reads, so they are written as Go would and never read back.
fn values_to_json(values: Map) -> Result<String, Problem> {
    let text = json::to_json(&values.into(), json::Style::Compact).map_err(Problem::new)?;
    Ok(text.to_str_lossy().into())
}
