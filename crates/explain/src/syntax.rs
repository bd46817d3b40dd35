//! The slip behind a file that does not load, where Helm's words name neither it nor its line.

use bstr::ByteSlice;
use chartroom_value::yaml::{self, Node, NodeKind};

/// How many other depths a line is tried at.
const MAX_DEPTHS: usize = 8;

/// A mistake in a text.
pub(crate) struct Slip {
    /// From 1.
    pub line: usize,
    /// What is wrong and what to do, as a clause.
    pub cause: String,
}

/// The name of the first character in `text` that looks like a space, or like nothing, and is neither to YAML.
pub(crate) fn false_space(text: &str) -> Option<String> {
    text.chars().find_map(|character| {
        let name = match character {
            '\u{a0}' | '\u{2007}' | '\u{202f}' => "a no-break space",
            '\u{200b}' | '\u{2060}' | '\u{feff}' => "a zero-width space",
            '\u{2000}'..='\u{200a}' | '\u{3000}' => "a typographic space",
            _ => return None,
        };
        Some(format!("{name} (U+{:04X})", u32::from(character)))
    })
}

/// The slip in YAML `text` that Helm refuses at `line`.
pub(crate) fn slip(text: &[u8], line: usize) -> Option<Slip> {
    let text = text.to_str().ok()?.trim_start_matches('\u{feff}');
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let has_content = |&index: &usize| !matches!(lines[index].trim_ascii_start().chars().next(), None | Some('#'));
    // The parser often notices a slip only at the next line.
    let suspects: Vec<_> = (0..line.min(lines.len())).rev().filter(has_content).take(2).collect();
    let pasted = suspects.iter().find_map(|&index| Some((index, pasted(lines[index])?)));
    let (index, cause) = pasted.or_else(|| misindented(&lines, &suspects))?;
    Some(Slip { line: index + 1, cause })
}

/// What a web page or a chat has done to `line`.
fn pasted(line: &str) -> Option<String> {
    let content = line.trim_start_matches([' ', '\t']);
    let syntax = content.split_once(": ").map_or(content, |(key, _)| key);
    if content.starts_with("```") || content.starts_with("~~~") {
        Some("it is a Markdown code fence; remove that line, and its partner".into())
    } else if line[..line.len() - content.len()].contains('\t') {
        Some("it is indented with a tab; use spaces".into())
    } else {
        false_space(syntax).map(|name| format!("it has {name}; type a plain space in its place"))
    }
}

fn depth(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// The one of the `suspects` which, at another depth, lets the parser get furthest.
fn misindented(lines: &[&str], suspects: &[usize]) -> Option<(usize, String)> {
    let fault_line = |text: &str| yaml::outline(text.as_bytes()).err().map_or(usize::MAX, |it| it.line as usize);
    let before = fault_line(&lines.concat());
    let mut trials = Vec::new();
    for &index in suspects {
        // The depths of the keys that enclose it and of their items, and that of the next line.
        let mut depths = Vec::new();
        let mut limit = usize::MAX;
        let is_content = |line: &&&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
        for line in lines[..index].iter().rev().filter(is_content) {
            if depth(line) < limit {
                limit = depth(line);
                depths.extend([line.len() - line.trim_start_matches([' ', '-']).len(), limit]);
            }
        }
        depths.dedup();
        depths.truncate(MAX_DEPTHS);
        depths.extend(lines[index + 1..].iter().find(is_content).map(|line| depth(line)));
        for other in depths.into_iter().filter(|other| *other != depth(lines[index])) {
            let line = " ".repeat(other) + lines[index].trim_start_matches(' ');
            let reach = fault_line(&[&lines[..index], &[&*line], &lines[index + 1..]].concat().concat());
            trials.push((index, reach));
        }
    }
    // A fault that only moves to the next line has not been mended.
    trials.retain(|(_, reach)| *reach > before.saturating_add(1));
    let (index, _) = trials.into_iter().max_by_key(|&(index, reach)| (reach, index))?;
    let spaces = chartroom_model::words::count(depth(lines[index]), "space");
    Some((index, format!("its indentation, of {spaces}, does not fit the lines around it")))
}

fn field<'n>(map: &'n Node, name: &str) -> Option<&'n yaml::Pair> {
    let NodeKind::Map { pairs, .. } = &map.followed().kind else { return None };
    pairs.iter().rfind(|pair| pair.name().is_some_and(|key| key.eq_ignore_ascii_case(name.as_bytes())))
}

fn text_of(map: &Node, name: &str) -> Option<String> {
    let NodeKind::Scalar(scalar) = &field(map, name)?.value.followed().kind else { return None };
    Some(scalar.text.to_string())
}

/// The line of the `Chart.yaml` in `text` that Helm's `cause` is about.
pub(crate) fn metadata_line(text: &[u8], cause: &str) -> Option<usize> {
    const KEYS: [(&str, &str); 8] = [
        ("chart.metadata.name", "name"),
        ("chart.metadata.version", "version"),
        ("chart.metadata.type", "type"),
        ("library charts", "type"),
        ("unsupported chart version", "apiVersion"),
        ("chart requires kubeVersion", "kubeVersion"),
        ("maintainers ", "maintainers"),
        ("", "dependencies"),
    ];
    let root = yaml::outline(text).ok()?.into_iter().next()?;
    let (_, key) = KEYS.iter().find(|(start, _)| cause.starts_with(start))?;
    let pair = field(&root, key)?;
    let items = if let NodeKind::List { items, .. } = &pair.value.kind { &items[..] } else { &[] };
    let named = cause.split('"').nth(1).or_else(|| cause.rsplit_once(": ")?.1.split(", ").next());
    let has = |item: &Node, key: &str| text_of(item, key).as_deref() == named;
    let is_plain = |it: char| it.is_ascii_alphanumeric() || it == '_' || it == '-';
    let offset = if cause.contains("null nodes") {
        items.iter().find(|item| !matches!(item.followed().kind, NodeKind::Map { .. })).map(|item| item.range.start)
    } else if cause.contains("in the alias") {
        let item = items.iter().find(|item| text_of(item, "alias").is_some_and(|it| !it.chars().all(is_plain)));
        item.and_then(|item| field(item, "alias")).map(|pair| pair.key.range.start)
    } else if cause.starts_with("more than one") {
        let goes_by_it = |item: &&Node| has(item, "alias") || field(item, "alias").is_none() && has(item, "name");
        items.iter().filter(goes_by_it).nth(1).map(|item| item.range.start)
    } else {
        items.iter().find(|item| has(item, "name")).map(|item| item.range.start)
    };
    Some(text[..offset.unwrap_or(pair.key.range.start)].find_iter("\n").count() + 1)
}
