//! Seeded edits of values files: the value is what was typed, and no other value and no comment is lost.

use std::fs;
use std::path::Path;

use chartroom_chart::{SizeLimits, Step, UserValues, ValuesFile, unpack};
use chartroom_explain::{EditError, NewValue, ValuesEditor, apply_edits, leaves};
use chartroom_value::{HelmVersion, Map, yaml};
use fastrand::Rng;
use serde_json::{Value, json};

const COMMENTED: &str = include_str!("commented-values.yaml");
const PIECES: [&str; 32] = [
    "word", "Secret1", " ", "  ", "\n", "\n\n", "\t", "\r", "#", " #", "!", "&", "*", ": ", "- ", "---", "'", "\"",
    "\\", ",", "[", "}", "|", "%", "null", "no", "2.10", "0o17", "é", "😀", "\u{85}", "\u{2028}",
];

fn read(text: &str, helm: HelmVersion) -> Map {
    let file = ValuesFile { name: "values".into(), text: text.into() };
    UserValues::default().merge(&[file], &[], helm, &mut |_| unreachable!()).unwrap().values
}

fn random_text(random: &mut Rng) -> String {
    (0..random.usize(..5)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

/// The whole-line comments, and those after a value. What a string holds does not count.
fn comments<'a>(text: &'a str, values: &Value) -> Vec<&'a str> {
    fn strings<'v>(value: &'v Value, found: &mut Vec<&'v str>) {
        match value {
            Value::String(text) if text.contains('#') => found.push(text),
            Value::Array(items) => items.iter().for_each(|item| strings(item, found)),
            Value::Object(map) => map.values().for_each(|item| strings(item, found)),
            _ => {}
        }
    }
    let mut texts = Vec::new();
    strings(values, &mut texts);
    let comment = |line: &'a str| {
        let start = if line.trim_start().starts_with('#') { line.find('#') } else { line.find(" # ") }?;
        let comment = line[start..].trim();
        let is_quoted = line[..start].contains(['"', '\'']) && comment.contains(['"', '\'']);
        (!is_quoted && !texts.iter().any(|text| text.contains(comment))).then_some(comment)
    };
    let mut found: Vec<_> = text.lines().filter_map(comment).collect();
    found.sort_unstable();
    found
}

fn remove(values: &mut Value, keys: &[&str]) {
    if keys.len() > 1 {
        remove(&mut values[keys[0]], &keys[1..]);
    }
    if keys.len() == 1 || values[keys[0]] == json!({}) {
        values.as_object_mut().unwrap().remove(keys[0]);
    }
}

/// Makes one edit and checks it. Returns the new text, or what the editor refused.
fn edit_once(name: &str, text: &str, helm: HelmVersion, random: &mut Rng) -> Result<String, String> {
    let values = read(text, helm);
    let before = json!(values);
    let (mut path, _) = random.choice(leaves(&values)).unwrap_or_default();
    let is_new = path.0.is_empty() || random.u8(..4) == 0;
    if is_new {
        path.0.truncate(random.usize(..=path.0.len().saturating_sub(1)));
        path = path.join((0..random.usize(1..3)).map(|_| format!("new{}{}", random.u32(..), random_text(random))));
    }
    let keys: Vec<_> =
        path.0.iter().filter_map(|step| if let Step::Key(key) = step { Some(&**key) } else { None }).collect();
    let editor = ValuesEditor::new(name, text, helm).unwrap();
    let mut expected = before.clone();
    let target = keys.iter().fold(&mut expected, |holder, key| &mut holder[*key]);
    let edits = match (target, random.u8(..4)) {
        (Value::Array(items), 0..3) => {
            if !items.is_empty() && random.bool() {
                items.remove(random.usize(..items.len()));
            }
            let item =
                if random.bool() { json!(random_text(random)) } else { json!({"name": random_text(random), "n": [1]}) };
            items.insert(random.usize(..=items.len()), item);
            let typed = yaml::to_yaml_pretty(&(&json!(items)).into()).unwrap();
            editor.set(&path.0, NewValue::Yaml(str::from_utf8(&typed).unwrap()))
        }
        (_, 3) if !is_new => {
            remove(&mut expected, &keys);
            editor.remove(&path.0)
        }
        (target, _) => {
            let typed = random_text(random);
            *target = json!(typed);
            editor.set(&path.0, NewValue::Text(&typed))
        }
    };
    let edits = match edits {
        Err(EditError::Entangled) => {
            return Err(format!("{keys:?} = {}", keys.iter().fold(&expected, |it, key| &it[key])));
        }
        edits => edits.unwrap(),
    };
    let edited = apply_edits(text, &edits);
    let what = format!("{name}, {path}: {edits:?}");
    assert!(json!(read(&edited, helm)) == expected, "{what}");
    let kept = comments(&edited, &expected);
    for comment in comments(text, &json!([before, expected])) {
        assert!(kept.binary_search(&comment).is_ok() || edited.contains(comment), "{what}: {comment} is lost");
    }
    if name.ends_with(".json") {
        assert_eq!(edited.parse::<Value>().unwrap(), expected, "{what}");
    }
    if text.contains("\r\n") {
        assert_eq!(edited.matches('\n').count(), edited.matches("\r\n").count(), "{what}");
    }
    Ok(edited)
}

#[test]
fn edits_in_a_row_are_never_refused_and_lose_nothing() {
    let json = json!(read(COMMENTED, HelmVersion::V4));
    let files = [
        ("values.yaml", COMMENTED.to_owned()),
        ("windows.yaml", format!("\u{feff}{}", COMMENTED.replacen("---\n", "", 1).replace('\n', "\r\n"))),
        ("pretty.json", format!("{json:#}\n")),
        ("compact.json", json.to_string()),
    ];
    for seed in 0..160 {
        let random = &mut Rng::with_seed(seed);
        let (name, start) = &files[seed as usize % files.len()];
        let helm = if random.bool() { HelmVersion::V4 } else { HelmVersion::V3 };
        (0..8).fold(start.clone(), |text, step| {
            edit_once(name, &text, helm, random)
                .unwrap_or_else(|edit| panic!("seed {seed}, step {step}: {edit} was refused in\n\n{text}"))
        });
    }
}

/// `EDITS=200` makes that many edits of each chart's `values.yaml`.
#[test]
fn the_values_of_real_charts_can_be_edited() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folders =
        |path: &str| fs::read_dir(project.join(path)).into_iter().flatten().map(|entry| entry.unwrap().path());
    let own = folders("web/examples").filter_map(|chart| Some((fs::read(chart.join("values.yaml")).ok()?, chart)));
    let public = folders("../shared/corpus").filter_map(|chart| {
        let files = unpack(&fs::read(chart.join("chart.tgz")).ok()?, SizeLimits::default()).unwrap();
        Some((files.iter().find(|file| file.path == "values.yaml")?.data.to_vec(), chart))
    });
    let count = std::env::var("EDITS").map_or(2, |count| count.parse().unwrap());
    let mut edited = 0;
    for (text, chart) in own.chain(public) {
        let text = String::from_utf8(text).unwrap();
        let name = chart.display().to_string();
        for seed in 0..count {
            let is_made = edit_once(&name, &text, HelmVersion::V4, &mut Rng::with_seed(seed)).is_ok();
            assert!(is_made || text.contains(": &"), "{name} has no anchor, and refused seed {seed}");
            edited += usize::from(is_made);
        }
    }
    println!("{edited} edits");
    assert!(edited > 0);
}
