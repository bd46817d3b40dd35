//! `skaffold.env`, in the dialect of Go's godotenv. Unlike a shell, it takes spaces without quotes, and `$NAME` is
//! only ever an earlier variable of the same file.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use chartroom_value::yaml::Stream;
use regex_lite::{Captures, Regex};

use super::files::FileTree;
use crate::place::{Place, Result, error};

const FILE_NAME: &str = "skaffold.env";

/// No system passes a larger environment to a program.
const MAX_BYTES: usize = 2 << 20;

const BLANK: &str = r"^(?:\s|#.*)*";
const ASSIGNMENT: &str = r#"(?x) ^ (?:export[\x20\t]+)? (?<name>[\w.]+) [\x20\t]* [=:] [\x20\t]*
    (?: '(?<single>(?:\\'|[^'])*)' | "(?<double>(?:\\"|[^"])*)" | (?<bare>[^'"\n].*) | (?m:$) )"#;
const REFERENCE: &str = r"\\(?<escaped>.)|\$\{?(?<name>[A-Z0-9_]+)\}?";

/// The variables that `skaffold.env` in the working folder sets, if there is such a file.
pub fn env_file(files: &dyn FileTree) -> Result<BTreeMap<String, String>> {
    let file = match files.read(Path::new(FILE_NAME)) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
        read => read.map_err(|cause| error(format!("open {FILE_NAME}: {cause}")))?,
    };
    let text = String::from_utf8_lossy(Stream::new(&file).text()).into_owned();
    let [blank, assignment, reference] = [BLANK, ASSIGNMENT, REFERENCE].map(|it| Regex::new(it).expect("it is valid"));
    let mut variables = BTreeMap::new();
    let mut room = MAX_BYTES;
    let mut offset = 0;
    loop {
        offset += blank.find(&text[offset..]).map_or(0, |found| found.end());
        if offset == text.len() {
            return Ok(variables);
        }
        let place = || Place::line(FILE_NAME, text[..offset].matches('\n').count() as u32 + 1);
        let found = assignment.captures(&text[offset..]);
        let found = found.ok_or_else(|| place().error("expected NAME=VALUE, with every quote closed"))?;
        let value = value_of(&found, &reference, &variables, &mut room);
        if room == 0 {
            return Err(place().error(format!("the variables passed the limit of {} MiB", MAX_BYTES >> 20)));
        }
        variables.insert(found["name"].to_owned(), value);
        offset += found[0].len();
    }
}

/// `room` loses the text that references copy, and none is copied once it is used up.
fn value_of(assignment: &Captures, reference: &Regex, earlier: &BTreeMap<String, String>, room: &mut usize) -> String {
    if let Some(text) = assignment.name("single") {
        return text.as_str().into();
    }
    let quoted = assignment.name("double").map(|text| text.as_str());
    let bare = assignment.name("bare").map_or("", |text| text.as_str());
    let comment = [" #", "\t#"].iter().filter_map(|start| bare.rfind(start)).max();
    let text = quoted.unwrap_or(bare[..comment.unwrap_or(bare.len())].trim_end());
    let expand = |found: &Captures| match found.name("escaped").map(|escaped| escaped.as_str()) {
        Some("$") => "$".into(),
        Some(_) if quoted.is_none() => found[0].into(),
        Some("n") => "\n".into(),
        Some("r") => "\r".into(),
        Some(other) => other.into(),
        None => {
            let value = earlier.get(&found["name"]).map_or("", String::as_str);
            *room = room.saturating_sub(value.len());
            String::from(if *room == 0 { "" } else { value })
        }
    };
    reference.replace_all(text, expand).into_owned()
}
