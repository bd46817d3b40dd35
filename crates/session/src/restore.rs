//! Puts one's own secrets back into a copy of a review that has stand-ins for them.
//!
//! A stand-in is matched by its place and not by its number, since the numbers shift when a secret is added.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use chartroom_model::{Content, Files, HistoryStep, InstalledSpec, Shared, ValuesSpec};
use chartroom_share::stand_ins;
use chartroom_value::yaml::{self, Node, NodeKind, Pair};

/// The charts and values of `copy`, with the text of `own` wherever the copy has a stand-in. A copy with no installed
/// side leaves that of `own` as it is.
pub fn restore(own: &Shared, mut copy: Shared) -> Shared {
    if *copy.spec.installed == InstalledSpec::default() {
        copy.spec.installed = own.spec.installed.clone();
        copy.spec.flags = own.spec.flags;
        copy.reviewing = own.reviewing;
    }
    if copy.left_out == 0 {
        return copy;
    }
    let mut restorer = Restorer { left_out: copy.left_out, is_whole: true };
    restorer.chart(&own.files, &mut copy.files);
    let mut values = copy.all_values();
    restorer.values(&own.all_values(), &mut values);
    copy.set_all_values(values);
    restorer.installed(&own.spec.installed, Arc::make_mut(&mut copy.spec.installed));
    Shared { left_out: if restorer.is_whole { own.left_out } else { copy.left_out }, ..copy }
}

struct Restorer {
    left_out: u32,
    /// Whether each stand-in so far had a counterpart.
    is_whole: bool,
}

/// A string or a number in a YAML text.
struct Scalar<'a> {
    /// The keys that lead to it. An item of a list goes by its `name`, by the flag before it, or by its index.
    place: String,
    text: String,
    range: Range<usize>,
    source: &'a str,
    /// How far its key is indented, or none within brackets.
    column: Option<usize>,
}

impl Restorer {
    fn installed(&mut self, own: &InstalledSpec, copy: &mut InstalledSpec) {
        self.values(&own.values, &mut copy.values);
        for (index, chart) in copy.charts.iter_mut().enumerate() {
            self.chart(&own.charts.get(index).cloned().unwrap_or_default(), chart);
        }
        for (index, step) in copy.steps.iter_mut().enumerate() {
            let HistoryStep::Upgrade { values, .. } = step else { continue };
            match own.steps.get(index) {
                Some(HistoryStep::Upgrade { values: own, .. }) => self.values(own, values),
                _ => self.values(&own.values, values),
            }
        }
        // What came from a cluster also holds checksums and encoded forms of the stand-ins, so it is taken whole.
        for (own, copy) in [(&own.release, &mut copy.release), (&own.manifest, &mut copy.manifest)] {
            self.is_whole &= own.is_some() || copy.is_none();
            *copy = copy.take().map(|theirs| own.clone().unwrap_or(theirs));
        }
        if !own.deployer.is_empty() && !copy.deployer.is_empty() {
            copy.deployer.clone_from(&own.deployer);
        }
        self.is_whole &= !own.live.is_empty() || copy.live.is_empty();
        if !own.live.is_empty() && !copy.live.is_empty() {
            copy.live.clone_from(&own.live);
            copy.dry_run.clone_from(&own.dry_run);
        }
    }

    fn values(&mut self, own: &ValuesSpec, copy: &mut ValuesSpec) {
        for file in &mut copy.files {
            // A file that was renamed may be any of ours.
            let is_named = own.files.iter().any(|it| it.name == file.name);
            let counterparts = own.files.iter().filter(|it| !is_named || it.name == file.name).map(|it| &it.content);
            self.file(&counterparts.collect::<Vec<_>>(), &mut file.content, true);
        }
        let wholes: Vec<_> = own.settings.iter().map(|setting| &*setting.text).collect();
        let parts: Vec<_> = wholes.iter().flat_map(|text| assignments(text)).collect();
        for setting in &mut copy.settings {
            let by_part = assignments(&setting.text).map(|part| self.line(&parts, part)).collect::<Option<Vec<_>>>();
            let restored = by_part.map(|parts| parts.join(",")).or_else(|| self.line(&wholes, &setting.text));
            self.is_whole &= restored.is_some();
            setting.text = restored.unwrap_or(setting.text.clone());
        }
    }

    fn chart(&mut self, own: &Files, copy: &mut Arc<Files>) {
        for (path, content) in Arc::make_mut(copy).iter_mut().filter(|(path, content)| own.get(*path) != Some(content))
        {
            let is_yaml =
                [".yaml", ".yml", ".json"].iter().any(|end| path.ends_with(end)) && !path.contains("templates/");
            self.file(&Vec::from_iter(own.get(path)), content, is_yaml);
        }
    }

    /// Where the stand-ins cannot be told apart, the whole of one's own file stays.
    fn file(&mut self, own: &[&Content], copy: &mut Content, is_yaml: bool) {
        let Some(theirs) = str::from_utf8(copy.bytes()).ok().filter(|text| self.has_stand_in(text)) else { return };
        let texts: Vec<_> = own.iter().filter_map(|content| str::from_utf8(content.bytes()).ok()).collect();
        let by_key = is_yaml.then(|| self.yaml(&texts, theirs)).flatten();
        let own_lines: Vec<_> = texts.iter().flat_map(|text| text.split('\n')).collect();
        let restored = match by_key {
            // What is left is in comments, or at keys that only the copy has.
            Some(text) => {
                let line = |line: &str| {
                    line.contains('#').then(|| self.line(&own_lines, line)).flatten().unwrap_or(line.into())
                };
                Some(text.split('\n').map(line).collect::<Vec<_>>().join("\n"))
            }
            None => self.lines(&own_lines, theirs),
        };
        self.is_whole &= restored.as_ref().map_or(own.len() == 1, |text| !self.has_stand_in(text));
        match (restored, own) {
            (Some(text), _) => *copy = Content::Text(text.into()),
            (None, [own]) => copy.clone_from(own),
            (None, _) => {}
        }
    }

    fn yaml(&self, own: &[&str], theirs: &str) -> Option<String> {
        let own: Vec<_> = own.iter().map(|text| scalars(text)).collect::<Option<_>>()?;
        let by_place: HashMap<_, _> = own.iter().flatten().map(|scalar| (&scalar.place, scalar)).collect();
        let mut restored = String::new();
        let mut copied = 0;
        for scalar in scalars(theirs)?.iter().filter(|scalar| self.has_stand_in(&scalar.text)) {
            let Some(own) = by_place.get(&scalar.place) else { continue };
            let text = self.lines(&own.text.split('\n').collect::<Vec<_>>(), &scalar.text).unwrap_or(own.text.clone());
            let ends_line = theirs[scalar.range.end..].lines().next().is_none_or(|rest| rest.trim().is_empty());
            restored += &theirs[copied..scalar.range.start];
            if text == own.text && own.column == scalar.column && (ends_line || !own.source.contains('\n')) {
                restored += own.source;
            } else {
                let anchor = scalar.source.split_inclusive(' ').next().filter(|word| word.starts_with('&'));
                restored.extend([anchor.unwrap_or_default(), &serde_json::json!(text).to_string()]);
            }
            copied = scalar.range.end;
        }
        Some(restored + &theirs[copied..])
    }

    fn lines(&self, own: &[&str], theirs: &str) -> Option<String> {
        Some(theirs.split('\n').map(|line| self.line(own, line)).collect::<Option<Vec<_>>>()?.join("\n"))
    }

    /// `theirs` with its stand-ins filled in, if the lines of `own` that fit agree on how.
    fn line(&self, own: &[&str], theirs: &str) -> Option<String> {
        let found = stand_ins(theirs, self.left_out);
        if found.is_empty() {
            return Some(theirs.into());
        }
        let starts = [0].into_iter().chain(found.iter().map(|range| range.end));
        let ends = found.iter().map(|range| range.start).chain([theirs.len()]);
        let around: Vec<_> = starts.zip(ends).map(|(start, end)| &theirs[start..end]).collect();
        let agreed = |all: Vec<String>| all.first().filter(|first| all.iter().all(|it| it == *first)).cloned();
        let same: Vec<_> = own.iter().filter(|line| fits(line, &around)).map(|line| line.to_string()).collect();
        if !same.is_empty() {
            return agreed(same);
        }
        // Only what follows the secret was changed, such as the host of an address.
        let [before, after] = around[..] else { return None };
        let delimiter = after.chars().next().filter(|_| !before.is_empty())?;
        let filled = |line: &&str| {
            let (secret, rest) = line.strip_prefix(before)?.split_once(delimiter)?;
            (!rest.contains(delimiter)).then(|| [before, secret, after].concat())
        };
        agreed(own.iter().filter_map(filled).collect())
    }

    fn has_stand_in(&self, text: &str) -> bool {
        !stand_ins(text, self.left_out).is_empty()
    }
}

/// Whether `line` is the texts of `around` with anything between them.
fn fits(line: &str, around: &[&str]) -> bool {
    let [first, middle @ .., last] = around else { return false };
    let inner = line.strip_prefix(first).and_then(|rest| rest.strip_suffix(last)).filter(|inner| !inner.is_empty());
    inner.and_then(|inner| middle.iter().try_fold(inner, |rest, text| Some(rest.split_once(text)?.1))).is_some()
}

/// The parts of a `--set` between its commas.
fn assignments(text: &str) -> impl Iterator<Item = &str> {
    let mut is_escaped = false;
    text.split(move |character| {
        let splits = character == ',' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        splits
    })
}

fn scalars(text: &str) -> Option<Vec<Scalar<'_>>> {
    let mut found = Vec::new();
    for (index, root) in yaml::outline(text.as_bytes()).ok()?.iter().enumerate() {
        collect(text, root, index.to_string(), None, &mut found);
    }
    Some(found)
}

fn collect<'a>(text: &'a str, node: &Node, place: String, column: Option<usize>, found: &mut Vec<Scalar<'a>>) {
    let column_of = |node: &Node| text[..node.range.start].bytes().rev().take_while(|byte| *byte != b'\n').count();
    let text_of = |node: &Node| if let NodeKind::Scalar(it) = &node.kind { Some(it.text.to_string()) } else { None };
    match &node.kind {
        NodeKind::Scalar(scalar) => {
            let source = text[node.range.clone()].trim_ascii_end();
            let range = node.range.start..node.range.start + source.len();
            found.push(Scalar { place, text: scalar.text.lossy().into(), range, source, column });
        }
        NodeKind::Map { pairs, flow } => {
            for pair in pairs.iter() {
                let place = format!("{place}\n{}", pair.name().unwrap_or_default());
                collect(text, &pair.value, place, (!flow).then(|| column_of(&pair.key)), found);
            }
        }
        NodeKind::List { items, flow } => {
            let is_name = |pair: &&Pair| pair.name().is_some_and(|key| key == "name");
            for (index, item) in items.iter().enumerate() {
                let name = match &item.kind {
                    NodeKind::Map { pairs, .. } => pairs.iter().find(is_name).and_then(|pair| text_of(&pair.value)),
                    _ => {
                        index.checked_sub(1).and_then(|before| text_of(&items[before])).filter(|it| it.starts_with('-'))
                    }
                };
                let place = format!("{place}\n{}", name.unwrap_or(index.to_string()));
                collect(text, item, place, (!flow).then(|| column_of(item)), found);
            }
        }
        NodeKind::Alias { .. } => {}
    }
}
