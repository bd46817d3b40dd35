//! Finding a text in the manifests.

use chartroom_protocol::Object;

/// The lines of `text` that hold `query` in any letter case, counted from 1.
pub fn matching_lines(text: &str, query: &str) -> Vec<u32> {
    if query.is_empty() {
        return Vec::new();
    }
    let text = text.to_lowercase();
    let query = query.to_lowercase();
    (1..).zip(text.split('\n')).filter(|(_, line)| line.contains(&query)).map(|(number, _)| number).collect()
}

/// Those of `lines` that are in `object`.
pub fn within<'a>(lines: &'a [u32], object: &Object) -> &'a [u32] {
    &lines[lines.partition_point(|&line| line < object.first_line)
        ..lines.partition_point(|&line| line <= object.last_line)]
}

/// The match after or before `line`, going round at the ends.
pub fn step(lines: &[u32], line: u32, forward: bool) -> Option<u32> {
    let found = if forward {
        lines.iter().find(|&&found| found > line).or(lines.first())
    } else {
        lines.iter().rfind(|&&found| found < line).or(lines.last())
    };
    found.copied()
}
