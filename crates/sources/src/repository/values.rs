//! A release's layers as values files, and the way from a place in those back to the repository.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use chartroom_model::{At, Content, Files, Finding, NamedFile, SourceKind, ValuesSpec};
use chartroom_value::HelmVersion;
use serde_json::json;

use super::editing::{BlockEdit, block_edit, is_blank, scattered_edits};
use super::node::{File, Kind, Node, Spot, Typing};
use super::release::{ChartSource, Layer, Release};
use super::tree::child;
use crate::place::Result;

/// Where the text of a values file is in the repository.
enum Origin {
    /// It is these bytes of a file, which start at a line, with less indentation.
    Block {
        file: Arc<File>,
        range: Range<usize>,
        first_line: u32,
        indent: usize,
    },
    /// It was written here from these values, with a spot for each line.
    Generated(Node, Vec<Spot>),
    InChart,
}

/// The values of one side of a release.
pub(super) struct Values<'a> {
    release: &'a Release,
    pub spec: ValuesSpec,
    /// One for each of the spec's files.
    origins: Vec<Origin>,
}

impl<'a> Values<'a> {
    /// `lowest` goes under the release's own layers. Without `chart`, the layers that are in it are left out.
    pub fn new(release: &'a Release, lowest: Option<Layer>, chart: Option<&Files>) -> Result<Self> {
        let settings = release.settings.iter().map(|(setting, _)| setting.clone()).collect();
        let spec = ValuesSpec { files: Vec::new(), settings, set_files: release.set_files.clone() };
        let mut values = Self { release, spec, origins: Vec::new() };
        for layer in lowest.iter().chain(&release.layers) {
            let Some((name, content, origin)) = text_of(layer, chart, &release.spot)? else { continue };
            let is_taken = values.spec.files.iter().any(|file| file.name == name);
            let name = if is_taken { format!("{name} ({})", values.origins.len() + 1) } else { name };
            values.spec.files.push(NamedFile { name, content });
            values.origins.push(origin);
        }
        Ok(values)
    }

    fn layer(&self, name: &str) -> Option<(&NamedFile, &Origin)> {
        self.spec.files.iter().zip(&self.origins).find(|(file, _)| file.name == name)
    }

    /// Moves `at` to the line that someone typed. A place in a chart that is not in the repository stays.
    pub fn restore(&self, at: &mut At) {
        let mut column = None;
        let spot = match (at.source, self.layer(&at.file)) {
            (SourceKind::Values, Some((_, Origin::Block { file, first_line, indent, .. }))) => {
                column = at.column.map(|column| column + *indent as u32);
                Some(file.spot(first_line + at.line.saturating_sub(1)))
            }
            (SourceKind::Values, Some((_, Origin::Generated(_, spots)))) => {
                spots.get(at.line.saturating_sub(1) as usize).cloned()
            }
            (SourceKind::Values, _) => {
                at.source = SourceKind::Chart;
                None
            }
            (SourceKind::Set, _) => {
                let mut settings = self.release.settings.iter().filter(|(setting, _)| setting.kind.flag() == at.file);
                settings.nth(at.line.saturating_sub(1) as usize).map(|(_, spot)| spot.clone())
            }
            (SourceKind::Chart, _) => match (&self.release.chart, &self.release.defaults[..]) {
                (_, [Layer::File(file)]) if at.file == "values.yaml" => Some(file.spot(at.line)),
                (_, [_, ..]) if at.file == "values.yaml" => None,
                (ChartSource::Folder(tree, folder), _) => {
                    column = at.column;
                    tree.file(&child(folder, &at.file), &Spot::default()).ok().map(|file| file.spot(at.line))
                }
                _ => None,
            },
            _ => None,
        };
        if let Some(typed) = spot.and_then(|spot| spot.at()) {
            *at = At { column, side: at.side, ..typed };
        }
    }

    /// Does the same for the excerpts and the fix of a finding about the new side.
    pub fn restore_texts(&self, finding: &mut Finding) {
        finding.excerpts.retain_mut(|excerpt| match self.layer(&excerpt.title) {
            Some((_, Origin::Block { file, first_line, .. })) => {
                excerpt.title.clone_from(&file.path);
                excerpt.first_line += first_line - 1;
                excerpt.line += first_line - 1;
                true
            }
            Some((_, Origin::Generated(..))) => false,
            _ => true,
        });
        if let Some(fix) = &mut finding.fix {
            let mut edits = Vec::new();
            for file in self.spec.files.iter().filter(|file| fix.edits.iter().any(|edit| edit.file == file.name)) {
                let mut own: Vec<_> = fix.edits.iter().filter(|edit| edit.file == file.name).collect();
                own.sort_by_key(|edit| edit.start);
                let mut text = file.content.bytes().to_vec();
                own.iter().rev().for_each(|edit| _ = text.splice(edit.start..edit.end, edit.text.bytes()));
                edits.push(self.edit(&file.name, &String::from_utf8_lossy(&text)).map(|(edit, _)| edit));
            }
            // Half a fix is worse than none.
            fix.edits = edits.into_iter().collect::<Option<_>>().unwrap_or_default();
        }
    }

    /// The edit to the repository that gives the values file `name` this text, if it was typed in one piece.
    fn edit(&self, name: &str, text: &str) -> Option<BlockEdit> {
        let (_, Origin::Block { file, range, indent, .. }) = self.layer(name)? else { return None };
        block_edit(file, range.clone(), *indent, text)
    }

    /// The same, or else edits to each patch or template that the file's values were gathered from.
    pub fn edits(&self, name: &str, text: &str, helm: HelmVersion) -> Option<Vec<BlockEdit>> {
        match self.layer(name)? {
            (_, Origin::Generated(values, _)) => scattered_edits(values, text, helm),
            _ => Some(vec![self.edit(name, text)?]),
        }
    }

    /// The spec with names that tell a whole file of the repository from values that were taken out of one.
    pub fn spec_to_show(&self) -> ValuesSpec {
        let mut spec = self.spec.clone();
        for (file, origin) in spec.files.iter_mut().zip(&self.origins) {
            file.name += match origin {
                Origin::Block { first_line: 2.., .. } => " (values)",
                Origin::Generated(..) => " (as built)",
                _ => "",
            };
        }
        spec
    }
}

/// The `values.yaml` that Flux makes of a chart's `valuesFiles`.
pub(super) fn merged_defaults(release: &Release, chart: &Files) -> Result<Content> {
    let mut texts = Vec::new();
    for layer in &release.defaults {
        texts.extend(text_of(layer, Some(chart), &release.spot)?.map(|(_, content, _)| content));
    }
    if let [only] = &texts[..] {
        return Ok(only.clone());
    }
    let mut merged = Node::of_json(&json!({}), &Spot::default());
    for text in texts {
        Node::parse(text.bytes(), Typing::Kubernetes, &|_| release.spot.clone())?
            .iter()
            .for_each(|it| merged.merge(it, false));
    }
    Ok(generated(&merged).0.into_bytes().into())
}

fn text_of(layer: &Layer, chart: Option<&Files>, spot: &Spot) -> Result<Option<(String, Content, Origin)>> {
    Ok(match layer {
        Layer::File(file) => {
            let origin = Origin::Block { file: file.clone(), range: 0..file.bytes.len(), first_line: 1, indent: 0 };
            Some((file.path.clone(), file.bytes.clone().into(), origin))
        }
        Layer::Tree(node) if node.entries().next().is_none() => None,
        Layer::Tree(node) => {
            let (text, origin) = typed_block(node).unwrap_or_else(|| {
                let (text, spots) = generated(node);
                (text, Origin::Generated(node.clone(), spots))
            });
            Some((node.spot.path().into(), text.into_bytes().into(), origin))
        }
        Layer::InChart { path, is_optional } => match chart.map(|files| files.get(path)) {
            Some(None) if !is_optional => return Err(spot.error(format!("the chart has no file `{path}`"))),
            content => content.flatten().map(|content| (path.clone(), content.clone(), Origin::InChart)),
        },
    })
}

/// The lines that a map was typed as, if they mean the same by themselves. They keep its comments, and can be edited.
fn typed_block(node: &Node) -> Option<(String, Origin)> {
    let first = node.entries().map(|(_, it)| &it.spot).min_by_key(|spot| spot.line)?;
    let file = first.file.as_ref()?;
    let line_at = |number| str::from_utf8(&file.bytes[file.line_start(number)..file.line_start(number + 1)]).ok();
    let opening = line_at(first.line)?;
    let indent = opening.len() - opening.trim_start_matches([' ', '-']).len();
    let mut text = opening[indent..].to_owned();
    let mut length = text.len();
    let mut last_line = first.line;
    for number in first.line + 1.. {
        let line = line_at(number)?;
        let margin = line.len() - line.trim_start_matches(' ').len();
        if line.is_empty() || !is_blank(line) && (margin < indent || line.starts_with("---")) {
            break;
        }
        text += &line[margin.min(indent)..];
        if !line.trim().is_empty() && margin >= indent {
            length = text.len();
            last_line = number;
        }
    }
    text.truncate(length);
    let parsed = Node::parse(text.as_bytes(), Typing::Kubernetes, &|_| Spot::default()).ok()?;
    let range = file.line_start(first.line)..file.line_start(last_line + 1);
    matches!(&parsed[..], [only] if only.json() == node.json())
        .then(|| (text, Origin::Block { file: file.clone(), range, first_line: first.line, indent }))
}

/// A map as YAML with one value to a line, and the spot of each line.
fn generated(node: &Node) -> (String, Vec<Spot>) {
    fn quoted(text: &str) -> String {
        // JSON leaves some characters bare that YAML refuses, or takes for line breaks.
        let is_odd =
            |it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
        let escaped = |it: char| if is_odd(it) { format!("\\u{:04x}", u32::from(it)) } else { it.into() };
        json!(text).to_string().chars().map(escaped).collect()
    }
    fn word(text: &str) -> String {
        let is_word = text.starts_with(|first: char| first.is_ascii_alphabetic())
            && text.chars().all(|it| it.is_ascii_alphanumeric() || "._-/".contains(it))
            && !["y", "n", "yes", "no", "on", "off", "true", "false", "null"].contains(&&*text.to_lowercase());
        if is_word { text.into() } else { quoted(text) }
    }
    fn write(node: &Node, indent: usize, output: &mut (String, Vec<Spot>)) {
        let items = node.items().iter().map(|item| ("-".to_owned(), item));
        for (label, inner) in items.chain(node.entries().map(|(key, it)| (word(key) + ":", it))) {
            let value = match &inner.kind {
                Kind::Null => "null".into(),
                Kind::Text { text, .. } => word(text),
                Kind::Plain { written, .. } => written.clone(),
                Kind::List(items) => if items.is_empty() { "[]" } else { "" }.into(),
                Kind::Map(entries) => if entries.is_empty() { "{}" } else { "" }.into(),
            };
            _ = writeln!(output.0, "{:indent$}{}", "", format!("{label} {value}").trim_end());
            output.1.push(inner.spot.clone());
            write(inner, indent + 2, output);
        }
    }
    let mut output = Default::default();
    write(node, 0, &mut output);
    output
}
