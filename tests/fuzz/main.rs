//! `./dev fuzz TARGET` runs one of these. Besides what each asserts, a panic, a hang or a large allocation is a find.
#![no_main]

use std::io::Write;
use std::sync::LazyLock;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use chartroom_chart::UserValues;
use chartroom_model::{SetKind, Setting};
use chartroom_share::{Clues, Document, Redactor};
use chartroom_template::semver::{Constraint, Version};
use chartroom_template::{Context, Engine, Extras, Limits, SeededHost, Syntax, Template, Timestamp};
use chartroom_value::{HelmVersion, Map, Origin, Value, go, json, yaml};

const HELMS: [HelmVersion; 2] = [HelmVersion::V3, HelmVersion::V4];
const LIMITS: Limits = Limits { steps: 20_000, bytes: 1 << 18, calls: 200 };
const SAMPLE: &[u8] = br#"{"s": "a \u00e9", "n": -2.5, "b": true, "z": null, "l": [1, "x"], "m": {"k": {}}}"#;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("FUZZ_TARGET").as_deref() {
    Ok("template") => template,
    Ok("set") => set,
    Ok("yaml") => yaml,
    Ok("printf") => printf,
    Ok("constraint") => constraint,
    Ok("link") => link,
    other => panic!("no such target: {other:?}"),
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));

fn sample() -> Map {
    json::parse(SAMPLE).unwrap().as_map().unwrap().clone()
}

/// A trace never changes the result.
fn template(source: &[u8]) {
    let template = Template::parse(source.into(), Syntax::Go);
    let [plain, traced] = [false, true].map(|traces| {
        let mut host = SeededHost::new([0; 32], Timestamp { seconds: 0, nanoseconds: 0 });
        let mut engine = Engine::new(Context::new(HelmVersion::V4, &mut host, LIMITS, Extras::NONE));
        let dot = sample();
        if traces {
            engine.trace(&dot);
        }
        engine.add("t", &template).and_then(|()| engine.render("t", &dot)).map_err(|error| error.to_string())
    });
    // The second render finds its patterns compiled, and so gets further on the same steps.
    if !plain.as_ref().is_err_and(|error| error.contains("20000 steps")) {
        assert_eq!(plain, traced);
    }
}

fn set(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    let kinds = [SetKind::Json, SetKind::Typed, SetKind::String, SetKind::File, SetKind::Literal];
    for (kind, helm) in kinds.into_iter().zip(HELMS.into_iter().cycle()) {
        let settings: Vec<_> = text.lines().map(|line| Setting { kind, text: line.into() }).collect();
        let start = UserValues { values: sample(), ..UserValues::recording() };
        let _ = start.merge(&[], &settings, helm, &mut |name| Ok(name.into()));
    }
}

/// Skimming gives what parsing does, and what `toYaml` writes can be read.
fn yaml(text: &[u8]) {
    let _ = (yaml::parse_values(text, Origin(1)), yaml::outline(text));
    // A CR sends the whole text to the parser.
    let [skimmed, parsed] = [b"# \n", b"#\r\n"].map(|comment| {
        let text = [comment, text].concat();
        (yaml::head(&text), yaml::parse(&text, Origin::NONE))
    });
    assert_eq!(skimmed, parsed);
    if let (_, Ok(value)) = parsed {
        let _ = yaml::to_yaml_pretty(&value);
        // Helm too writes the key "<<" bare, which then reads as a merge.
        if let Some(written) = yaml::to_yaml(&value).ok().filter(|text| !text.windows(2).any(|pair| pair == b"<<")) {
            yaml::parse(&written, Origin::NONE).unwrap();
        }
    }
}

fn printf(format: &[u8]) {
    let mut arguments: Vec<_> = sample().snapshot().into_iter().map(|(_, entry)| entry.value).collect();
    arguments.extend([Value::int(7), Value::int(i64::MIN), Value::Float(f64::MAX), format.into()]);
    for start in [0, 3, 6] {
        let _ = go::sprintf(format, &arguments[start..], 1 << 16);
    }
}

fn constraint(input: &[u8]) {
    let Some((constraint, version)) = str::from_utf8(input).ok().and_then(|text| text.split_once('\n')) else { return };
    let _ = Version::parse_strict(version);
    for helm in HELMS {
        if let (Ok(constraint), Ok(version)) =
            (Constraint::parse_as(helm, constraint), Version::parse_as(helm, version))
        {
            constraint.matches(&version);
        }
    }
}

/// The input is a link or a file, and also what a link unpacks to, since no mutation gets past a checksum. What opens
/// can have its secrets left out, and comes back the same when it is sent on.
fn link(input: &[u8]) {
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::none());
    packer.write_all(input).unwrap();
    let link = format!("#review=1.{}", BASE64_URL_SAFE_NO_PAD.encode(packer.finish().unwrap()));
    let opened = [input, link.as_bytes()].map(|data| Document::read(data).and_then(|document| document.open(&[])));
    let Some(shared) = opened.into_iter().flatten().next() else { return };
    let clues = Clues { traced: Default::default(), published: Vec::new() };
    Redactor::new(&shared, clues, &[]).apply(&shared);
    let again = Document::new(&shared, &[]).and_then(|document| document.to_file()).unwrap();
    assert_eq!(Document::read(again.as_bytes()).unwrap().open(&[]).unwrap(), shared);
}
