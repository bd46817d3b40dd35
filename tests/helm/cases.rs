//! Compares `template` on every `tests/cases/**/*.txtar`.
//!
//! A case starts with a description and any number of `args:` lines, each of which is one run. Where Helm succeeds,
//! the output must be the same. Where it fails, chartroom must fail too, and name the template and line that Helm
//! names. A case with a line `errors: verbatim` wants Helm's whole message.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs};

use crate::tools::{Folder, Outcome, Tool, files_under, repository};

#[test]
fn cases_match_helm_4() {
    compare_all(4);
}

#[test]
fn cases_match_helm_3() {
    compare_all(3);
}

fn compare_all(major: u8) {
    let helm = Tool::helm(major);
    let chartroom = Tool::chartroom(major);
    let mut paths = files_under(&repository().join("tests/cases"));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "txtar"));
    assert!(!paths.is_empty());
    let mut problems = Vec::new();
    for path in paths {
        let case = fs::read_to_string(&path).unwrap();
        let folder = Folder::of(&case);
        let header = || case.lines().take_while(|line| !line.starts_with("-- "));
        let mut runs: Vec<_> = header().filter_map(|line| line.strip_prefix("args:")).collect();
        runs.resize(runs.len().max(1), "");
        let verbatim = header().any(|line| line == "errors: verbatim");
        for arguments in runs {
            let line = format!("template rel ./chart --kube-version 1.34.0 {arguments}");
            let expected = remembered(&helm, (&case, &line), || helm.run(&folder, &line));
            if let Some(problem) = difference(&expected, &chartroom.run(&folder, &line), verbatim) {
                problems.push(format!("{}{arguments}\n{problem}", path.file_name().unwrap().display()));
            }
        }
    }
    assert!(problems.is_empty(), "{} runs differ from Helm {major}:\n\n{}", problems.len(), problems.join("\n\n"));
}

/// Helm's answer, from the build folder if this binary has given it before.
fn remembered(helm: &Tool, question: impl Hash, ask: impl FnOnce() -> Outcome) -> Outcome {
    let binary = fs::metadata(&helm.program).unwrap();
    let mut hasher = DefaultHasher::new();
    (binary.len(), binary.modified().unwrap(), question).hash(&mut hasher);
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("helm-{:016x}.json", hasher.finish()));
    fs::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_else(|| {
        let outcome = ask();
        assert!(matches!(outcome.status, Some(0 | 1)), "Helm crashed: {outcome:?}");
        fs::write(&path, serde_json::to_vec(&outcome).unwrap()).unwrap();
        outcome
    })
}

fn difference(helm: &Outcome, ours: &Outcome, verbatim: bool) -> Option<String> {
    if helm.status != ours.status || helm.status != Some(0) && !ours.stderr.contains(essence(&helm.stderr, verbatim)) {
        return Some(format!("  Helm ({:?}): {}  ours ({:?}): {}", helm.status, helm.stderr, ours.status, ours.stderr));
    }
    let (expected, actual): (Vec<_>, Vec<_>) = (helm.stdout.split('\n').collect(), ours.stdout.split('\n').collect());
    let index = (0..expected.len().max(actual.len())).find(|&index| expected.get(index) != actual.get(index))?;
    Some(format!("  line {}\n  Helm: {:?}\n  ours: {:?}", index + 1, expected.get(index), actual.get(index)))
}

/// The part of Helm's error that ours must contain.
fn essence(stderr: &str, verbatim: bool) -> &str {
    let error = &stderr[stderr.find("Error: ").unwrap_or(0)..];
    if verbatim {
        return error.split("\n\nUse --debug").next().unwrap().trim_end();
    }
    let mut words = error.split(|c: char| !c.is_alphanumeric() && !"_./-:".contains(c));
    let Some(place) = words.find(|word| word.contains("/templates/")) else { return "Error: " };
    place.match_indices(':').nth(1).map_or(place, |(column, _)| &place[..column]).trim_end_matches(':')
}
