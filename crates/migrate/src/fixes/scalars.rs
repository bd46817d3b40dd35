//! Fixes for scalars of the wrong type: they gain quotes, lose them, or are spelled as what YAML reads.

use std::ops::Range;

use chartroom_chart::{Step, ValuePath};
use chartroom_model::{Finding, FindingKind, Severity, SourceKind};
use chartroom_value::yaml::{self, Node, NodeKind, ScalarStyle};
use chartroom_value::{Map, Origin, Value};

use super::{ProvenFix, Trials};
use crate::effect::Effect;
use crate::paths::value_at;

/// How many scalars of one list are tried for a finding that names only the list.
const MAX_SCALARS: usize = 8;

/// A number or a boolean in one of the user's files, with or without quotes.
struct Written {
    file: usize,
    path: ValuePath,
    /// Its bytes, with any quotes.
    range: Range<usize>,
    text: String,
    is_quoted: bool,
    /// What it is without quotes.
    value: Value,
}

impl Written {
    fn quoted(&self, finding: usize) -> ProvenFix {
        let Range { start, end } = self.range;
        ProvenFix::new(finding, "Put it in quotes".into()).splice(self.file, start..start, "\"").splice(
            self.file,
            end..end,
            "\"",
        )
    }

    fn unquoted(&self, finding: usize) -> ProvenFix {
        let Range { start, end } = self.range;
        ProvenFix::new(finding, "Remove its quotes".into()).splice(self.file, start..start + 1, "").splice(
            self.file,
            end - 1..end,
            "",
        )
    }
}

fn collect(node: &Node, text: &[u8], file: usize, path: &mut ValuePath, found: &mut Vec<Written>) {
    let mut within = |step: Step, child: &Node| {
        path.0.push(step);
        collect(child, text, file, path, found);
        path.0.pop();
    };
    match &node.followed().kind {
        NodeKind::Map { pairs, .. } => pairs
            .iter()
            .filter_map(|it| Some((it.name()?, &it.value)))
            .for_each(|(name, it)| within(Step::from(&name), it)),
        NodeKind::List { items, .. } => {
            items.iter().enumerate().for_each(|(index, item)| within(Step::Index(index), item))
        }
        NodeKind::Scalar(scalar)
            if scalar.text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-._".contains(byte)) =>
        {
            let is_quoted = matches!(scalar.style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted);
            let quote = usize::from(is_quoted);
            let end = node.followed().range.end;
            let range = end.saturating_sub(scalar.text.len() + 2 * quote)..end;
            let is_as_read = text.get(range.start + quote..end - quote) == Some(&*scalar.text);
            if let (true, Ok(value @ (Value::Bool(_) | Value::Float(_)))) =
                (is_as_read, yaml::parse(&scalar.text, Origin::NONE))
            {
                found.push(Written {
                    file,
                    path: path.clone(),
                    range,
                    text: scalar.text.to_string(),
                    is_quoted,
                    value,
                });
            }
        }
        _ => {}
    }
}

impl Trials<'_> {
    /// Mends the type of the scalar that `finding` is about. It is one of `findings`.
    pub(super) fn retyped(&self, position: usize, finding: &Finding, findings: &[Finding]) -> Option<ProvenFix> {
        match finding.kind {
            FindingKind::RetypedValue => self.as_typed(position, &self.scalars(finding)?.pop()?),
            FindingKind::InvalidManifest | FindingKind::Schema => {
                let is_same = |other: &Finding| other.kind == finding.kind && other.message == finding.message;
                let errors = |all: &[Finding]| all.iter().filter(|it| it.severity == Severity::Error).count();
                let mends = |remedy: &ProvenFix| {
                    let after = self.user_after(remedy).map(self.fixer.check);
                    // Past the schema, errors of the templates may come to light that were there all along.
                    after.is_some_and(|after| {
                        !after.iter().any(is_same)
                            && (finding.kind == FindingKind::Schema || errors(&after) < errors(findings).max(1))
                    })
                };
                let scalars = self.scalars(finding)?.into_iter().take(MAX_SCALARS);
                scalars.map(|it| if it.is_quoted { it.unquoted(position) } else { it.quoted(position) }).find(mends)
            }
            _ => None,
        }
    }

    /// The scalars at or within the path of `finding`, in the file that it points to.
    fn scalars(&self, finding: &Finding) -> Option<Vec<Written>> {
        let at = finding.at.iter().find(|at| at.source == SourceKind::Values)?;
        let file = self.fixer.files.iter().rposition(|file| file.name == at.file)?;
        let text = self.fixer.files[file].content.bytes();
        let mut found = Vec::new();
        // Helm has read the file, so its aliases are known not to expand beyond measure.
        yaml::outline(text)
            .ok()?
            .iter()
            .for_each(|root| collect(root, text, file, &mut ValuePath::default(), &mut found));
        let path = finding.path.as_ref()?;
        found.retain(|it| {
            it.path.to_string().strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', '.']))
        });
        Some(found)
    }

    /// Quotes are right only if all that they do is to put the typed text where its misreading was.
    fn as_typed(&self, position: usize, written: &Written) -> Option<ProvenFix> {
        let before = (!written.is_quoted).then(|| self.objects())??;
        let default = self.renders.computed(&Map::new()).and_then(|defaults| value_at(&defaults, &written.path.0));
        let is_text = default.as_ref().is_some_and(|default| default.as_str().is_some());
        let quoted = written.quoted(position);
        let keeps_text = |(_, after): (Map, crate::objects::Objects)| {
            let Effect { objects, lines } = Effect::between(before, &after);
            let is_replaced = |(came, object, field, line): &(bool, _, _, String)| {
                let was_text = before.0.get(object).is_some_and(|it| !it.typed_fields.contains(field));
                let has_other_half =
                    lines.iter().any(|other| other.0 != *came && other.1 == *object && other.2 == *field);
                has_other_half && (is_text || was_text) && (!came || line.contains(&written.text))
            };
            objects.is_empty() && !lines.is_empty() && lines.iter().all(is_replaced)
        };
        if !matches!(default, Some(Value::Bool(_))) && self.after(&quoted).is_some_and(keeps_text) {
            return Some(quoted);
        }
        let Value::Bool(flag) = written.value else { return None };
        let spelled = ProvenFix::new(position, format!("Write `{flag}`")).splice(
            written.file,
            written.range.clone(),
            &flag.to_string(),
        );
        self.after(&spelled).filter(|(_, after)| !is_text && Effect::between(before, after).is_empty()).map(|_| spelled)
    }
}
