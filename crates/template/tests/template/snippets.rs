use std::{env, fs};

use chartroom_template::Limits;
use chartroom_value::HelmVersion;

use crate::format::snippets;
use crate::support::{render, tests_folder};

fn mismatch(template: &str, helm: HelmVersion, expected: Option<&str>) -> Option<String> {
    let files =
        [("_snippet", template), ("probe", r#"= {{ include "_snippet" . | printf "%q" | replace "<" "<\u200b" }}"#)];
    let actual = match render(helm, Limits::default(), &files) {
        Ok(text) => String::from_utf8(text).unwrap().replace('\u{200b}', ""),
        Err(error) => format!("! {}", error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")),
    };
    let agrees = expected.is_some_and(|expected| match expected.strip_prefix('!') {
        Some(cause) => actual.starts_with('!') && actual.contains(cause.trim()),
        None => actual == expected,
    });
    (!agrees).then(|| format!("{template}\n  {helm:?} {}\n  we {actual}", expected.unwrap_or("is not recorded")))
}

#[test]
fn snippets_give_what_helm_gave() {
    let paths = match env::var_os("SNIPPETS") {
        Some(path) => vec![path.into()],
        None => fs::read_dir(tests_folder().join("snippets")).unwrap().map(|entry| entry.unwrap().path()).collect(),
    };
    let mut count = 0;
    let mut failures = Vec::new();
    for path in paths {
        for snippet in snippets(&fs::read_to_string(&path).unwrap()) {
            count += 1;
            let found = mismatch(&snippet.template, HelmVersion::V4, snippet.helm4)
                .or_else(|| mismatch(&snippet.template, HelmVersion::V3, snippet.helm3));
            failures
                .extend(found.map(|it| format!("{}:{}: {it}", path.file_name().unwrap().display(), snippet.index + 1)));
        }
    }
    assert!(count > 0 && failures.is_empty(), "{} of {count} differ:\n{}", failures.len(), failures.join("\n"));
}
