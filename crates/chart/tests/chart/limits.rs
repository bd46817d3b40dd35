use chartroom_chart::{Chart, File, SizeLimits, UserValues};

use crate::{HELM, load, metadata, render, user};

fn failure(chart: &Chart) -> String {
    render(chart).manifest.unwrap_err().to_string()
}

fn nested(depth: usize, rest: &str) -> Vec<File> {
    let level = |level| File::new("charts/a/".repeat(level) + "Chart.yaml", metadata("a", rest).as_bytes());
    (0..depth).map(level).collect()
}

fn with_schema(definition: impl Fn(usize) -> String, count: usize) -> Chart {
    let definitions: String = (0..count).map(|n| format!(r#""{n}": {},"#, definition(n + 1))).collect();
    let schema = format!(r##"{{"$ref": "#/$defs/0", "$defs": {{{definitions} "{count}": true}}}}"##);
    load(&[("Chart.yaml", &metadata("a", "")), ("values.schema.json", &schema)])
}

#[test]
fn subcharts_cannot_nest_without_end() {
    let error = Chart::load(nested(100, ""), HELM, SizeLimits::default()).err().unwrap();
    assert!(error.cause.contains("64 nested levels"), "{error}");
}

#[test]
fn aliases_cannot_multiply_without_end() {
    let twice = "dependencies: [{name: a, version: 1.0.0, alias: b}, {name: a, version: 1.0.0, alias: c}]";
    assert!(failure(&Chart::load(nested(40, twice), HELM, SizeLimits::default()).unwrap()).contains("limit"));
}

#[test]
fn imports_cannot_make_a_value_contain_itself() {
    let imports =
        "dependencies: [{name: b, version: 1.0.0, import-values: [{child: t, parent: p}, {child: t, parent: p.q}]}]";
    let chart = load(&[
        ("Chart.yaml", &metadata("a", imports)),
        ("charts/b/Chart.yaml", &metadata("b", "")),
        ("charts/b/values.yaml", "t: {x: 1}"),
    ]);
    assert!(failure(&chart).contains("contains itself"));
}

#[test]
fn settings_cannot_nest_or_pad_without_end() {
    for set in [format!("a{}=1", "[0]".repeat(100_000)), format!("a{}=1", "[65536]".repeat(100))] {
        assert!(user(UserValues::default(), "", &set).unwrap_err().cause.contains("passed the limit"));
    }
}

#[test]
fn schema_references_cannot_chain_or_multiply_without_end() {
    let reference = |n| format!(r##"{{"$ref": "#/$defs/{n}"}}"##);
    assert!(render(&with_schema(reference, 30)).manifest.is_ok());
    assert!(failure(&with_schema(reference, 5000)).contains("64 nested schemas"));
    let doubling = with_schema(|n| format!(r#"{{"allOf": [{0}, {0}]}}"#, reference(n)), 30);
    assert!(failure(&doubling).contains("100000 schemas"));
}

#[test]
fn every_way_to_name_a_schema_counts_towards_the_limit() {
    let ways = [
        ("$anchor", "a", "$ref", "#a"),
        ("$dynamicAnchor", "a", "$dynamicRef", "#a"),
        ("$id", "https://schemas.invalid/a", "$ref", "a"),
        ("title", "a", "$ref", "#/%24defs/"),
    ];
    for (naming, name, referring, address) in ways {
        let doubling = |n: usize| {
            let parts = if n < 30 { format!(r#"{{"{referring}": "{address}{n}"}}"#) } else { "true".into() };
            format!(r#"{{"{naming}": "{name}{}", "allOf": [{parts}, {parts}]}}"#, n - 1)
        };
        assert!(failure(&with_schema(doubling, 30)).contains("100000 schemas"), "{naming}");
    }
}

#[test]
fn a_remote_reference_is_explained() {
    let chart = with_schema(|_| r#"{"$ref": "https://schemas.invalid/a.json"}"#.into(), 1);
    assert!(failure(&chart).contains(r#""https://schemas.invalid/a.json": chartroom does not follow a $ref"#));
}
