//! A traced render, kept to answer questions about its values and lines.

use std::cell::OnceCell;
use std::rc::Rc;

use bstr::ByteSlice;
use chartroom_chart::{Chart, Document, Render, ValuePath};
use chartroom_explain::{Explainer, entry_at};
use chartroom_model::{Effect, Layer, LineExplanation, ValueRow};
use chartroom_protocol::{FullReply, Hover, LayerFate, Object, Question, Row, Source, Story, ValueLayer};
use chartroom_value::{Value, yaml};
use rustc_hash::FxHashMap;

use crate::assist::{scope, shortened, type_name};
use crate::schemas::Schemas;

/// How much of a value a row shows.
const ROW_WIDTH: usize = 120;
/// The `---` and the `# Source` above each document.
const HEADING_LINES: u32 = 2;

pub struct Explained {
    chart: Rc<Chart>,
    render: Render,
    objects: Vec<Object>,
    schemas: Rc<Schemas>,
    values: OnceCell<Vec<ValueRow>>,
}

pub fn brief(value: &impl ToString) -> String {
    shortened(value.to_string().as_bytes(), ROW_WIDTH)
}

/// Schemas are often made from the comments, and then one of the two is enough.
fn with_description(comment: Option<String>, description: Option<&str>) -> Option<String> {
    let letters = |text: &str| text.replace(|it: char| !it.is_alphanumeric(), "");
    match (comment, description) {
        (Some(comment), Some(description)) if letters(&comment).contains(&letters(description)) => Some(comment),
        (Some(comment), Some(description)) if !letters(description).contains(&letters(&comment)) => {
            Some(format!("{comment}\n\n{description}"))
        }
        (comment, description) => description.map(String::from).or(comment),
    }
}

fn row(value: &ValueRow) -> Row {
    let texts = value.user.iter().chain(&value.computed).filter(|it| !it.is_object()).map(ToString::to_string);
    Row {
        uncut: texts.filter(|text| text.len() > ROW_WIDTH).chain(value.comment.clone()).collect(),
        path: value.path.clone(),
        key: value.keys.last().cloned().unwrap_or_default(),
        depth: value.keys.len().saturating_sub(1),
        user: value.user.as_ref().map(brief),
        computed: value.computed.as_ref().map(brief).or(value.null_default().map(|_| "(not set)".into())),
        origin: value.origin.as_ref().or(value.null_default()).map(|layer| layer.kind),
        changed: value.changed,
    }
}

fn layers(value: &ValueRow) -> Vec<ValueLayer> {
    let won = value.origin.iter().map(|layer| (LayerFate::Won, layer, value.computed.as_ref()));
    let fate = if value.null_default().is_some() { LayerFate::Unset } else { LayerFate::Deleted };
    let deleted = value.deleted_by.iter().map(|layer| (fate, layer, None));
    let lost = value.beat.iter().map(|layer| (LayerFate::Lost, layer, layer.value.as_ref()));
    let says = won.chain(deleted).chain(lost).map(|(fate, layer, offered)| {
        let Layer { kind, at, from, .. } = layer.clone();
        ValueLayer { fate, kind, at, from, value: offered.filter(|offered| !offered.is_object()).map(brief) }
    });
    says.collect()
}

/// Why no line may be traced to a value. One that is empty or off writes nothing, but may well do so once it is set.
fn without_lines(value: &Value) -> &'static str {
    match value {
        Value::Bool(false) => "It is off, so it adds no line now. Switch it on to see what it changes.",
        Value::Nil | Value::Str(_) | Value::List(..) | Value::Map(_) if !value.is_truthy() => {
            "It is not set, so no line holds it yet. Set it to see what it changes."
        }
        _ => "No line of the manifests is traced to this value.",
    }
}

impl Explained {
    /// `objects` are those of the render's printed manifest.
    pub fn new(chart: Rc<Chart>, render: Render, objects: Vec<Object>, schemas: Rc<Schemas>) -> Self {
        Self { chart, render, objects, schemas, values: OnceCell::new() }
    }

    /// The page shows users their own secrets.
    fn explainer(&self) -> Explainer<'_> {
        Explainer::new(&self.chart, &self.render).showing_secrets(true)
    }

    pub fn answer(&self, question: Question) -> Option<FullReply> {
        Some(match question {
            Question::Rows => FullReply::Rows(self.values().iter().map(row).collect()),
            Question::Story(path) => FullReply::Story(self.story(&path)?),
            Question::Line(line) => FullReply::Line(self.line(line).unwrap_or_default()),
            Question::Hover { from, path } => FullReply::Hover(self.hover(&from, path)?),
        })
    }

    fn values(&self) -> &[ValueRow] {
        self.values.get_or_init(|| {
            let mut values = self.explainer().values();
            for value in &mut values {
                value.comment = with_description(value.comment.take(), self.schemas.description(&value.keys));
            }
            values
        })
    }

    /// Each document with the line where its text starts, from the last to the first. CRDs come before them all.
    fn documents(&self) -> impl Iterator<Item = (&Document, u32)> {
        let documents = self.render.manifest.iter().flat_map(|all| all.resources.iter().chain(&all.hooks));
        documents.rev().zip(self.objects.iter().rev().map(|object| object.first_line + HEADING_LINES))
    }

    fn line(&self, line: u32) -> Option<LineExplanation> {
        let (document, start) = self.documents().find(|(_, start)| *start <= line)?;
        let index = (line - start) as usize;
        document.text().lines().nth(index)?;
        self.explainer().line(document, index)
    }

    fn affected(&self, path: &ValuePath) -> Vec<(u32, Effect)> {
        let starts: FxHashMap<_, _> = self.documents().map(|(it, start)| (std::ptr::from_ref(it), start)).collect();
        let mut found = Vec::new();
        for affected in self.explainer().affected(path) {
            let Some(start) = starts.get(&std::ptr::from_ref(affected.document)) else { continue };
            // The blank lines that end the last document are not printed.
            let length = affected.document.text().trim_ascii_end().lines().count();
            let printed = affected.lines.into_iter().filter(|(index, _)| *index < length);
            found.extend(printed.map(|(index, effect)| (start + index as u32, effect)));
        }
        found
    }

    fn story(&self, path: &str) -> Option<Story> {
        let index = self.values().iter().position(|value| value.path == path)?;
        let value = &self.values()[index];
        let steps = ValuePath::default().join(&value.keys);
        let has_keys = self.values().get(index + 1).is_some_and(|next| next.keys.len() > value.keys.len());
        let sides = self.render.computed_values.iter().chain([&self.render.user_values]);
        let entry = sides.filter_map(|values| entry_at(values, &steps.0)).next().unwrap_or_default();
        let yaml = (!has_keys).then(|| yaml::to_yaml(&entry.value).ok()).flatten();
        // A string belongs where the chart has one, even if the user's `2.10` was read as a number.
        let has_string_default =
            value.beat.last().is_some_and(|layer| layer.value.as_ref().is_some_and(|it| it.is_string()));
        let text = match &entry.value {
            // A text field would turn a carriage return into a line feed.
            Value::Str(text) => text.to_str().ok().filter(|text| !text.contains('\r')).map(String::from),
            Value::Bool(_) | Value::Int(..) | Value::Float(_) if has_string_default => {
                yaml.as_ref().map(|text| text.trim_ascii_end().to_str_lossy().into())
            }
            _ => None,
        };
        Some(Story {
            text,
            path: value.path.clone(),
            keys: value.keys.clone(),
            comment: value.comment.clone().map(Into::into),
            // The last line break belongs to a text of several lines.
            yaml: yaml.map(|text| match text.find_iter("\n").count() {
                1 => text.trim_ascii_end().to_str_lossy().into(),
                _ => text.to_str_lossy().into(),
            }),
            layers: layers(value),
            lines: self.affected(&steps).into(),
            without_lines: without_lines(&entry.value).into(),
        })
    }

    fn hover(&self, from: &Source, path: Vec<String>) -> Option<Hover> {
        let keys = [scope(self.render.resolved.as_ref()?, from)?, path].concat();
        let value = self.values().iter().find(|value| value.keys == keys)?;
        let won = value.origin.as_ref().map(|layer| format!("{}, {}", layer.kind.label(), layer.at));
        let fate = if value.null_default().is_some() { "left unset" } else { "deleted" };
        let deleted = value.deleted_by.as_ref().map(|layer| format!("{fate} by the null at {}", layer.at));
        let kind = value.computed.as_ref().map(type_name);
        Some(Hover { origin: won.or(deleted), comment: value.comment.clone(), kind })
    }
}
