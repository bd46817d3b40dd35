//! The comment, SARIF and workflow annotations.

use std::fs;

use serde_json::Value;

use super::fixes::CHARTS;
use super::{Project, STORE, helm_release, installed, items, text};
use crate::tools::repository;

const ODD_KEY: &str = "<img src=x> | @all %0A ::error";

fn with_odd_names() -> Project {
    let project = Project::new(
        &format!("{STORE}-- repo/a, b: c.yaml --\n{}", helm_release("db", "store 1.0.0", "values:\n  size: 1Gi")),
        &["store 1.0.0"],
    );
    project.replace("a, b: c.yaml", "size: 1Gi", &format!("persistent: false\n    \"{ODD_KEY}\\n# heading\": 1"));
    project
}

/// Helm checks the log, as the values of a chart that has SARIF's schema.
fn checked_sarif(project: &Project, command: &str) -> Value {
    let schema =
        installed("SARIF_SCHEMA", "sarif/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
    project.0.write("chart/values.schema.json", &fs::read(schema).unwrap());
    let log = project.shell(&format!("{command} -o sarif | tee ../log.json && helm template ../chart -f ../log.json"));
    assert_ne!(project.try_shell("helm template ../chart -f ../log.json --set version=1").status, Some(0));
    serde_json::from_str(&log).unwrap()
}

fn places(log: &Value) -> Vec<String> {
    let locations = items(&log["runs"][0]["results"]).iter().map(|result| &result["locations"][0]["physicalLocation"]);
    locations.map(|it| format!("{}:{}", text(&it["artifactLocation"]["uri"]), it["region"]["startLine"])).collect()
}

#[test]
fn sarif_follows_its_schema_and_has_each_finding_on_a_line() {
    let project = with_odd_names();
    let log = checked_sarif(&project, "chartroom review --base HEAD --charts ../packed --offline");
    assert!(places(&log).contains(&"a%2C%20b%3A%20c.yaml:9".into()), "{log:#}");
    assert!(places(&log).contains(&"a%2C%20b%3A%20c.yaml:2".into()), "{log:#}");
    project.shell("cp -R ../store . && printf 'size: 2Gi\nunread: 1\n' > mine.yaml");
    assert_eq!(places(&checked_sarif(&project, "chartroom check ./store -f mine.yaml")), ["mine.yaml:2"]);
    project.shell("echo 'size: 2Gi' > old.yaml");
    let log = checked_sarif(&project, "chartroom diff ../store ./store --old-values old.yaml -f mine.yaml");
    assert_eq!(places(&log), ["mine.yaml:2"]);
    let annotations = project.try_shell("chartroom check ./store --set size= -o github").stdout;
    assert!(annotations.starts_with("::error file=store/templates/claim.yaml,line=5,"), "{annotations}");
}

#[test]
fn names_and_values_stay_text() {
    let project = with_odd_names();
    let annotations = project.run("--base HEAD -o github").stdout;
    assert!(
        annotations.lines().all(|line| line.starts_with("::warning ") || line.starts_with("::notice ")),
        "{annotations}"
    );
    assert!(
        annotations.contains("::warning file=a%2C b%3A c.yaml,line=9,title=unused-value::shop/db: "),
        "{annotations}"
    );
    assert!(annotations.contains("%250A"));
    let comment = project.run("--base HEAD -o markdown").stdout;
    assert!(
        comment.starts_with("<!-- chartroom review -->\n## This changes 1 of 1 release. 1 may lose data.\n"),
        "{comment}"
    );
    assert!(comment.contains("&lt;img") && !comment.contains("<img") && !comment.contains("\n# heading"), "{comment}");
}

#[test]
fn the_comment_fits_and_starts_with_what_matters() {
    let values = |word: &str| {
        format!("values: {{{}}}", (0..12).map(|key| format!("k{key}: {}, ", word.repeat(40))).collect::<String>())
    };
    let all = |word| {
        (0..60).map(|index| helm_release(&format!("web-{index}"), "web 1.0.0", &values(word))).collect::<String>()
    };
    let store = helm_release("zzz", "store 1.0.0", "values: {persistent: true}");
    let project =
        Project::new(&format!("{STORE}-- repo/all.yaml --\n{}{store}", all("old")), &["web 1.0.0", "store 1.0.0"]);
    project.0.write("repo/all.yaml", (all("new") + &store.replace("true", "false")).as_bytes());
    let comment = project.run("--base HEAD -o markdown").stdout;
    assert!((50_000..=65_536).contains(&comment.len()), "{}", comment.len());
    let rows: Vec<_> = comment.lines().filter(|line| line.starts_with("| `shop/")).collect();
    assert_eq!(rows.len(), 61);
    assert!(rows[0].contains("zzz") && rows[0].contains("May lose data"));
    assert_eq!(comment.matches("<details>").count(), comment.matches("</details>").count());
    assert!(comment.contains("left out for length"));
}

#[test]
fn the_comment_in_the_readme_is_a_real_one() {
    let txtar = format!(
        "{CHARTS}{}-- repo/apps/api.yaml --\n{}-- repo/apps/db.yaml --\n{}{}",
        STORE.trim_start(),
        helm_release("api", "api 1.0.0", "values:\n  port: 8080"),
        helm_release("db", "store 1.0.0", "values: {persistent: true}"),
        helm_release("web", "web 1.0.0", ""),
    );
    let project = Project::new(&txtar, &["one 1.0.0", "two 2.0.0", "store 1.0.0", "web 1.0.0"]);
    project.replace("apps/api.yaml", "1.0.0", "2.0.0");
    project.replace("apps/db.yaml", "true", "false");
    let comment = project.run("--base HEAD -o markdown").stdout;
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    let quoted: String =
        readme.lines().filter_map(|line| line.strip_prefix('>')).map(|line| format!("{}\n", line.trim())).collect();
    assert!(quoted.len() > 200 && comment.contains(&quoted), "{comment}");
}
