//! The layout of a snippet file, which tests/README.md describes.

/// A template and the result lines under it.
pub struct Snippet<'a> {
    /// The index of its line in the file.
    pub index: usize,
    pub template: String,
    pub helm4: Option<&'a str>,
    pub helm3: Option<&'a str>,
}

pub fn snippets(file: &str) -> Vec<Snippet<'_>> {
    let mut found: Vec<Snippet<'_>> = Vec::new();
    for (index, line) in file.lines().enumerate() {
        match (line.as_bytes(), found.last_mut()) {
            ([] | [b'#', ..], _) => {}
            ([b'=' | b'!', ..], Some(last)) => (last.helm4, last.helm3) = (Some(line), Some(line)),
            ([b'3', b'=' | b'!', ..], Some(last)) => last.helm3 = Some(&line[1..]),
            _ => found.push(Snippet { index, template: line.replace('⏎', "\n"), helm4: None, helm3: None }),
        }
    }
    found
}
