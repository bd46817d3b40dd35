//! From a field of a rendered object to its template line, and to the value behind that.

use std::ops::Range;

use chartroom_chart::Document;
use chartroom_kube_model::Step;
use chartroom_model::{At, Finding, LineExplanation, SourceKind, ValueUse};
use chartroom_value::yaml::{self, Node, NodeKind, Pair};

use crate::Explainer;
use crate::lines::Histories;

/// How many lines of a field are searched for a value of the user's.
const MAX_SEARCHED_LINES: usize = 20;

/// Places findings about the fields of rendered objects.
pub struct FieldFinder<'a> {
    explainer: &'a Explainer<'a>,
    histories: Option<Histories<'a>>,
    /// The syntax tree of the last document, by its template and offset.
    outline: Option<((String, usize), Vec<Node>)>,
}

impl<'a> FieldFinder<'a> {
    /// For the documents of the render that `explainer` explains.
    pub fn new(explainer: &'a Explainer<'a>) -> Self {
        let render = explainer.render;
        Self { explainer, histories: render.trace.as_ref().map(|trace| Histories::new(render, trace)), outline: None }
    }

    /// Points the finding at the user's value if there is one, and then at the template.
    pub fn place(&mut self, mut finding: Finding, document: &Document, path: &[Step]) -> Finding {
        let lines = self.lines(document, path);
        let file = self.explainer.in_template(&document.template, 1, 1);
        let template =
            lines.first().map(|line| line.chain.clone()).filter(|chain| !chain.is_empty()).unwrap_or(vec![file]);
        let is_users = |value: &&ValueUse| value.at.as_ref().is_some_and(|at| at.source != SourceKind::Chart);
        let users = lines.iter().flat_map(|line| &line.values).find(is_users);
        let only = lines.first().filter(|line| line.values.len() == 1).map(|line| &line.values[0]);
        let value = users.or(only);
        if let Some(value) = value {
            finding.message += &format!(". It comes from `{}`", value.path);
            finding.path = finding.path.or(Some(value.path.clone()));
        }
        let at = |value: Option<&ValueUse>| -> Option<At> { value?.at.clone() };
        // The outermost call is the line of the object's own template.
        finding.at(at(users).into_iter().chain(template.into_iter().rev()).chain(at(value)))
    }

    /// The stories of the field's lines. For a field that is absent, that of the line of what should hold it.
    pub fn lines(&mut self, document: &Document, path: &[Step]) -> Vec<LineExplanation> {
        let (Some(histories), Some(trace)) = (&mut self.histories, &self.explainer.render.trace) else {
            return Vec::new();
        };
        let key = (document.template.clone(), document.offset());
        let outline = self.outline.take().filter(|(known, _)| *known == key);
        let (_, roots) =
            self.outline.insert(outline.unwrap_or_else(|| (key, yaml::outline(document.text()).unwrap_or_default())));
        let range = roots.first().map_or(0..0, |root| field_range(root, path));
        let line_of = |offset| memchr::memchr_iter(b'\n', &document.text()[..offset]).count();
        let first = line_of(range.start);
        let count = (line_of(range.end.saturating_sub(1).max(range.start)) - first + 1).min(MAX_SEARCHED_LINES);
        histories
            .of(document)
            .iter()
            .skip(first)
            .take(count)
            .map(|line| self.explainer.explain_line(trace, line))
            .collect()
    }
}

/// Where the field at `path` starts in `document`, or the nearest thing that holds its place.
pub(crate) fn offset_of(document: &[u8], path: &[Step]) -> usize {
    yaml::outline(document).unwrap_or_default().first().map_or(0, |root| field_range(root, path).start)
}

/// The bytes of the field from its key on, or an empty range at the nearest thing that holds its place.
pub fn field_range(root: &Node, path: &[Step]) -> Range<usize> {
    let mut node = root;
    let mut start = root.range.start;
    for (depth, step) in path.iter().enumerate() {
        let found = match (step, &node.followed().kind) {
            (Step::Field(name), _) => {
                // The server reads a Secret's `stringData` into its `data`.
                let next = path.get(depth + 1).map(Step::to_string).unwrap_or_default();
                let plain = pair(node, "stringData").filter(|it| name == "data" && pair(&it.value, &next).is_some());
                plain.or(pair(node, name)).map(|pair| (pair.key.range.start, &pair.value))
            }
            (Step::Index(index), NodeKind::List { items, .. }) => {
                items.get(*index).map(|item| (item.range.start, item))
            }
            (Step::Item(keys), NodeKind::List { items, .. }) => {
                // A key that the item lacks has its default.
                let matches = |item: &&Node| {
                    let mut written = keys.iter().filter_map(|(name, key)| Some((pair(item, name)?, key))).peekable();
                    written.peek().is_some() && written.all(|(pair, key)| is_written_as(&pair.value, &key.to_string()))
                };
                items.iter().find(matches).map(|item| (item.range.start, item))
            }
            _ => None,
        };
        let Some((offset, child)) = found else { return start..start };
        start = offset;
        node = child;
    }
    start..if path.is_empty() { start } else { node.range.end.max(start) }
}

/// Of a key that is written twice, the last counts.
fn pair<'n>(map: &'n Node, name: &str) -> Option<&'n Pair> {
    let NodeKind::Map { pairs, .. } = &map.followed().kind else { return None };
    pairs.iter().rfind(|pair| pair.name().is_some_and(|key| key.lossy() == name))
}

fn is_written_as(node: &Node, text: &str) -> bool {
    matches!(&node.followed().kind, NodeKind::Scalar(scalar) if scalar.text.lossy() == text)
}
