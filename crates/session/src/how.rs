//! Answers "which value sets this?".

use std::cell::LazyCell;
use std::rc::Rc;

use chartroom_chart::{Chart, Document, Manifest, Render};
use chartroom_explain::{Explainer, Write, entry_at, field_range, keys};
use chartroom_kube_model::{Difference, Key, Step};
use chartroom_migrate::how::{self, Goal, ObjectChange, Obstacle, SideEffect};
use chartroom_model::{
    FieldAnswer, FieldOnLine, FieldQuestion, Finding, FoundValues, NamedFile, ObjectName, OtherChange, Problem,
    RenderEnv, RenderSpec, Severity, words,
};
use chartroom_secrets::{Mask, Place};
use chartroom_value::yaml;
use serde_json::{Value, json};

use crate::job::Job;

/// What findings call an answer that is a file of its own.
const ANSWER_FILE: &str = "(the answer)";

const MAX_SHOWN_CHARACTERS: usize = 100;

/// A job with its traced render, which has a manifest.
struct Side {
    job: Job,
    render: Render,
}

impl Side {
    fn new(chart: &Rc<Chart>, spec: &RenderSpec, env: &RenderEnv, show_secrets: bool) -> Result<Self, Problem> {
        let job = Job::new(chart.clone(), spec, env.clone()).map_err(|failure| failure.explain(show_secrets))?;
        let render = job.renderer().traced();
        match &render.manifest {
            Ok(_) => Ok(Self { job, render }),
            Err(error) => Err(job.explain(job.renderer(), &render, error, show_secrets)),
        }
    }

    fn manifest(&self) -> &Manifest {
        self.render.manifest.as_ref().expect("a side has rendered")
    }

    fn explainer(&self) -> Explainer<'_> {
        Explainer::new(&self.job.chart, &self.render).with_crds(&self.job.crds)
    }

    fn refusals(&self) -> Vec<Finding> {
        let mut findings = self.explainer().refusals(&self.job.renderer());
        findings.retain(|finding| finding.severity <= Severity::Warning);
        findings
    }
}

fn documents(manifest: &Manifest) -> impl Iterator<Item = &Document> {
    manifest.resources.iter().chain(&manifest.hooks)
}

fn document<'a>(manifest: &'a Manifest, object: &ObjectName) -> Option<&'a Document> {
    let is_meant = |it: &&Document| it.head.kind.eq_ignore_ascii_case(&object.kind) && it.head.name == object.name;
    documents(manifest).filter(is_meant).nth(object.skip)
}

/// The field on the line at `index` of an object's text.
pub fn field_on_line(job: &Job, object: &ObjectName, index: usize) -> Option<FieldOnLine> {
    how::field_on_line(document(&job.render().manifest.ok()?, object)?.text(), index)
}

/// Finds the fewest values that give a field a value, and tells what else they do.
///
/// The values come back unmasked, since they are to be saved. If they would repeat a secret of the user's other
/// files, as a list that is written whole may, there is no answer unless secrets are shown.
pub fn how(
    chart: &Rc<Chart>,
    spec: &RenderSpec,
    env: &RenderEnv,
    question: &FieldQuestion,
    show_secrets: bool,
) -> Result<FieldAnswer, Problem> {
    let field = how::parse_field(&question.field).map_err(Problem::new)?;
    let before = Side::new(chart, spec, env, show_secrets)?;
    let ObjectName { kind, name, .. } = &question.object;
    let mut goal = Goal::new(kind, name, field, &question.value);
    let document = document(before.manifest(), &question.object);
    if let Some(own) = document {
        let is_earlier =
            |it: &&Document| it.template == own.template && it.head.kind == own.head.kind && it.offset() < own.offset();
        goal.kind.clone_from(&own.head.kind);
        goal.home = Some((own.template.clone(), documents(before.manifest()).filter(is_earlier).count()));
    }
    let writes = match how::find_values(&before.job.renderer(), &before.render, &mut goal) {
        Ok(writes) if writes.is_empty() => return Ok(FieldAnswer::Already),
        Ok(writes) => writes,
        Err(obstacle) => return Ok(no_way(&before, &goal, document, obstacle, show_secrets)),
    };

    let mut found = FoundValues { keys: writes.iter().map(|it| it.path.to_string()).collect(), ..Default::default() };
    let mut spec = spec.clone();
    let files = &mut spec.values.files;
    if let Some(name) = &question.file {
        let (position, text) = how::write_into(files, name, &writes, chart.helm())?;
        let file = &mut files[position];
        found.hunks = how::hunks(&String::from_utf8_lossy(file.content.bytes()), &text);
        *file = NamedFile::text(&file.name, text.clone());
        found.file.clone_from(&file.name);
        found.text = text;
    } else {
        found.text = how::values_file(&writes);
        files.push(NamedFile::text(ANSWER_FILE, found.text.clone()));
    }
    // The search rendered values. This proves the very text that the user gets.
    let after = Side::new(chart, &spec, env, show_secrets)?;
    let object = goal.object_in(&after.render.outputs, chart.helm()).ok().flatten();
    let Some(object) = object.filter(|object| goal.fit(&object.json).is_some()) else {
        return Ok(no_way(&before, &goal, document, None, show_secrets));
    };

    let mask = LazyCell::new(|| {
        if show_secrets {
            return Mask::none();
        }
        let mut secrets = before.explainer().secrets();
        after.explainer().add_secrets(&mut secrets, false);
        Mask::new(secrets)
    });
    if let Some(write) = writes.iter().find(|write| repeats_secret(write, &before.job, &|| &mask)) {
        let cause = format!("the answer has to repeat your list `{}`, which holds a secret", write.path);
        return Err(Problem::new(format!("{cause}; add --show-secrets to print it")));
    }
    let effects = how::side_effects(&goal, &object.json, before.manifest(), after.manifest());
    found.changes = effects.iter().flat_map(|effect| other_changes(effect, &mask)).collect();
    let known = LazyCell::new(|| before.refusals());
    let is_new = |finding: &Finding| known.iter().all(|old| complaint(old) != complaint(finding));
    found.findings = after.refusals().into_iter().filter(is_new).map(|finding| mask.finding(finding)).collect();
    Ok(FieldAnswer::Found(found))
}

/// A refusal without the value that it is traced to, which an answer may change.
fn complaint(finding: &Finding) -> &str {
    finding.message.split(". It comes from").next().unwrap_or_default()
}

/// Whether `write` copies a secret from a list or a block of text in the user's values.
fn repeats_secret<'m>(write: &Write, job: &Job, mask: &dyn Fn() -> &'m Mask) -> bool {
    let Some(own) = entry_at(&job.user.values, &write.path.0).map(|entry| json!(entry.value)) else { return false };
    let new = json!(write.value);
    let is_copied = own.is_array() || own.as_str().zip(new.as_str()).is_some_and(|(old, new)| new.contains(old.trim()));
    is_copied && mask().value(keys(&write.path).map(String::as_str), &own) != own
}

fn other_changes(effect: &SideEffect, mask: &Mask) -> Vec<OtherChange> {
    let object = format!("{}/{}", effect.kind, mask.name(&effect.name));
    let whole = |change: &str| vec![OtherChange { object: object.clone(), path: String::new(), change: change.into() }];
    let field = |Difference { path, old, new, reordered }: &Difference| {
        let variable = match &path.0[..] {
            [.., Step::Item(keys), Step::Field(field)] if field == "value" => match keys.get("name") {
                Some(Key::Text(name)) => Some(&**name),
                _ => None,
            },
            _ => None,
        };
        let place = Place { variable, object: Some((&effect.kind, 0)), ..Place::at(path.fields()) };
        let [old, new] = [old, new].map(|side| side.as_ref().map(|value| mask.field(place.clone(), value)));
        let change = match (&old, &new) {
            _ if *reordered => "has another order".into(),
            (Some(_), Some(_)) if path.fields().last().is_some_and(|name| name.contains("checksum")) => {
                "changes".into()
            }
            (Some(Value::String(old)), Some(Value::String(new))) if old.contains('\n') => first_changed_line(old, new),
            (Some(old), Some(new)) => format!("{} → {}", shown(old), shown(new)),
            (None, Some(new)) => format!("is added: {}", shown(new)),
            _ => "is removed".into(),
        };
        OtherChange { object: object.clone(), path: mask.name(&path.to_string()), change }
    };
    match &effect.change {
        ObjectChange::Added => whole("is added"),
        ObjectChange::Removed => whole("is removed"),
        ObjectChange::Fields(differences) => differences.iter().map(field).collect(),
    }
}

fn shown(value: &Value) -> String {
    words::cut(&words::one_line(value), MAX_SHOWN_CHARACTERS)
}

fn first_changed_line(old: &str, new: &str) -> String {
    let same = old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count();
    match new.lines().nth(same) {
        Some(line) => format!("changes from its line {} on, which becomes {}", same + 1, shown(&line.trim().into())),
        None => "changes".into(),
    }
}

/// Says why no values were found, and which template line that is up to.
fn no_way(
    side: &Side,
    goal: &Goal,
    document: Option<&Document>,
    obstacle: Option<Obstacle>,
    show_secrets: bool,
) -> FieldAnswer {
    let explainer = side.explainer().showing_secrets(show_secrets);
    let subject = format!("`{}` of `{}/{}`", goal.field, goal.kind, goal.name);
    let object = goal.object_in(&side.render.outputs, side.job.chart.helm()).ok().flatten();
    let known = object.as_ref().map(|object| how::follow(&object.json, &goal.field.0).0.len()).unwrap_or_default();
    let line = document.and_then(|document| {
        let range = field_range(yaml::outline(document.text()).ok()?.first()?, &goal.field.0[..known]);
        explainer.line(document, document.text()[..range.start].iter().filter(|byte| **byte == b'\n').count())
    });
    let line = line.unwrap_or_default();
    let message = match obstacle {
        Some(Obstacle::Flag(path)) => format!("`{path}` would set {subject}, but a --set flag wins over every file"),
        Some(Obstacle::Refused(writes, cause)) => {
            let keys = words::names(writes.iter().map(|write| &write.path));
            format!(
                "{keys} would set {subject}, but the chart refuses that: {}",
                explainer.mask().message(cause.trim())
            )
        }
        None if document.is_none() && goal.home.is_some() => {
            format!("`{}/{}` can be switched on, but no value was found for its `{}`", goal.kind, goal.name, goal.field)
        }
        None if document.is_none() => no_object(side.manifest(), goal, explainer.mask()),
        None if known < goal.field.0.len() => {
            format!("no value was found that adds `{}` to `{}/{}`", goal.field, goal.kind, goal.name)
        }
        None if line.values.is_empty() => format!("no value goes into {subject}, and none was found that overrides it"),
        None => {
            let keys = words::names(line.values.iter().map(|value| &value.path));
            format!("{subject} is made from {keys}, but no change was found that gives it that value")
        }
    };
    FieldAnswer::NoWay { message, at: line.chain }
}

fn no_object(manifest: &Manifest, goal: &Goal, mask: &Mask) -> String {
    let label = |it: &Document| format!("{}/{}", it.head.kind, mask.name(&it.head.name));
    let is_near = |it: &&Document| it.head.kind.eq_ignore_ascii_case(&goal.kind);
    let mut near: Vec<_> = documents(manifest).filter(is_near).map(label).collect();
    if near.is_empty() {
        near.extend(documents(manifest).filter(|it| it.head.name == goal.name).map(label));
    }
    let others = if near.is_empty() { String::new() } else { format!(". It has {}", words::names(near)) };
    format!("the chart renders no `{}/{}`, and no switch was found that adds it{others}", goal.kind, goal.name)
}
