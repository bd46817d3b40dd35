//! A review's first screen.

use chartroom_model::{Review, Weight};

use super::{print, review, run};
use crate::tools::{Folder, Tool};

const CHARTS: &str = include_str!("summary.txtar");
const BUMP: &str = "old new -f mine.yaml";

/// The files under `both/` go into both charts.
fn folder() -> Folder {
    let shared = &CHARTS[CHARTS.find("-- both/").unwrap()..];
    Folder::of(&(CHARTS.replace("-- both/", "-- old/") + &shared.replace("-- both/", "-- new/")))
}

fn facts(review: &Review, kind: &str) -> Vec<String> {
    let facts = review.summary.topics.iter().filter(|topic| topic.kind == kind).flat_map(|topic| &topic.facts);
    let words = facts.map(|it| [Some(&it.name), it.old.as_ref(), it.new.as_ref(), Some(&it.note)]);
    words.map(|words| words.into_iter().flatten().fold(String::new(), |all, it| all + " " + it).trim().into()).collect()
}

#[test]
fn a_bump_is_told_by_versions_images_restarts_and_the_changelog() {
    let folder = folder();
    let review = review(&folder, BUMP);
    let versions = ["shop 1.0.0 2.0.0", "appVersion 7.1 7.2", "fast 4.1.0 4.2.0", "mail 1.0.0 1.1.0 switched off"];
    assert_eq!(facts(&review, "versions"), versions);
    assert_eq!(facts(&review, "images"), ["example.com/web 7.1 7.2 in `Deployment/web`"]);
    let restarts = facts(&review, "restarts");
    assert!(restarts[0].ends_with("`Deployment/web`"), "{restarts:?}");
    assert_eq!(restarts[1], "only for version labels `StatefulSet/cache`");
    assert_eq!(facts(&review, "changelog"), ["security No more root", "changed Plain words", "added A <b>banner</b>"]);
    assert!(self::review(&folder, "new new -f mine.yaml").summary.topics.is_empty());
}

#[test]
fn a_changed_default_reaches_the_release_only_if_helm_renders_it() {
    let folder = folder();
    let review = review(&folder, BUMP);
    assert_eq!(facts(&review, "reaching-defaults"), ["banner true false", "token (hidden) (hidden)", "workers 2 4"]);
    assert_eq!(
        facts(&review, "overridden-defaults"),
        [
            "fast.store 8.2.1 8.8.0 but it is `8.2.3`, from the chart's values.yaml:6",
            "timeout 30 60 but it is `45`, from mine.yaml:1"
        ]
    );
    assert_eq!(
        facts(&review, "switched-off-defaults"),
        ["mail.port 25 587 `mail.enabled` is false", "metrics.port 9000 9100 `metrics.enabled` is false"]
    );
    let real = Tool::helm(4).run(&folder, "template new -f mine.yaml").stdout;
    assert!(real.contains("4 workers for 45s") && real.contains("store:8.2.3"), "{real}");
    assert!(["banner", "9100", "587"].iter().all(|text| !real.contains(text)), "{real}");

    let reused = self::review(&folder, "old new --old-values mine.yaml --reuse-values");
    assert_eq!(facts(&reused, "reaching-defaults"), [""; 0]);
    assert!(facts(&reused, "overridden-defaults").contains(&"workers 2 4 but it is `2`, from --reuse-values".into()));
}

#[test]
fn a_default_that_only_moves_is_no_change_and_pods_go_in_other_ways_too() {
    let folder = Folder::of(
        "-- old/Chart.yaml --\n{apiVersion: v2, name: a, version: 1.0.0}\n\
         -- new/Chart.yaml --\n{apiVersion: v2, name: a, version: 2.0.0}\n\
         -- old/values.yaml --\nmaster: {size: 3}\n-- new/values.yaml --\nprimary: {size: 3, mode: fast}\n",
    );
    for (side, kind, block) in [("old", "Deployment", "master"), ("new", "StatefulSet", "primary")] {
        let template = format!(
            "apiVersion: apps/v1\nkind: {kind}\nmetadata: {{name: a, annotations: {{{{ toJson .Values.{block} }}}} }}\n\
             spec: {{template: {{spec: {{containers: [{{name: a, image: same}}]}}}}}}"
        );
        folder.write(&format!("{side}/templates/a.yaml"), template.as_bytes());
    }
    for side in ["old", "new"] {
        let custom =
            format!("{{apiVersion: example.com/v1, kind: Db, metadata: {{name: b}}, spec: {{image: 'db:{side}'}}}}");
        folder.write(&format!("{side}/templates/b.yaml"), custom.as_bytes());
    }
    let review = review(&folder, "old new");
    assert_eq!(facts(&review, "reaching-defaults"), ["primary.mode fast a new default"]);
    assert_eq!(facts(&review, "restarts"), ["deleted outright `Deployment/a`", "likely, by an operator `Db/b`"]);
    assert_eq!(facts(&review, "images"), ["db old new in `Db/b`"]);
}

#[test]
fn relabelled_objects_are_folded_and_short_diffs_come_first() {
    let review = review(&folder(), BUMP);
    let headline = "This upgrade changes 3 objects, and only version labels or checksums in 2 more";
    assert_eq!((&*review.summary.headline, review.summary.counts.update), (headline, 5));
    let real: Vec<_> = review.weighing(Weight::Real).map(|object| &object.object).collect();
    assert_eq!(real, ["Secret/login", "Deployment/web", "ConfigMap/long"]);
    assert_eq!(review.in_order().last().unwrap().object, "CustomResourceDefinition/carts.example.com");
    assert!(review.crds.is_empty() && review.hooks[0].hunks.is_empty());
}

#[test]
fn every_report_opens_with_the_summary() {
    let folder = folder();
    for format in ["text", "markdown", "html"] {
        let report = print(&folder, &format!("{BUMP} -o {format}"));
        let parts = ["version labels", "4.2.0", "example.com/web", "Pods that", "8.8.0", "No more root", "line39"];
        let places = parts.map(|part| report.find(part).unwrap_or_else(|| panic!("no {part} in {report}")));
        assert!(places.is_sorted() && !report.contains("default-token"), "{report}");
        assert_eq!(report.contains("<b>banner"), format == "text");
    }
}

#[test]
fn a_stored_manifest_tells_the_versions_of_subcharts_by_their_labels() {
    let folder = folder();
    folder.write("manifest", Tool::helm(4).run(&folder, "template old --no-hooks").stdout.as_bytes());
    assert_eq!(facts(&review(&folder, "manifest new"), "versions"), ["shop 1.0.0 2.0.0", "fast 4.1.0 4.2.0"]);
}

#[test]
fn a_failed_render_has_its_error_first_and_then_what_the_charts_say() {
    let folder = folder();
    folder.write("new/templates/stop.yaml", br#"{{ fail "not so" }}"#);
    let text = run(&folder, BUMP).stdout;
    assert!(text.find("not so").unwrap() < text.find("No more root").unwrap(), "{text}");
    assert!(serde_json::from_str::<Review>(&run(&folder, &format!("{BUMP} -o json")).stdout).unwrap().partial);
}

#[test]
fn markdown_with_too_much_of_everything_fits_and_names_what_it_left_out() {
    let folder = folder();
    let template = "{{- range $key, $value := .Values.many }}\n---\n\
        {apiVersion: v1, kind: Pod, metadata: {name: {{ $key }}}, spec: {containers: [{name: a, image: '{{ $value }}'}]}}\n\
        {{- end }}";
    for side in ["old", "new"] {
        let many: String = (0..400).map(|n| format!("  key{n}: {}{n}:{side}\n", "under_score".repeat(4))).collect();
        folder.write(&format!("{side}/charts/cache/values.yaml"), format!("many:\n{many}").as_bytes());
        folder.write(&format!("{side}/charts/cache/templates/many.yaml"), template.as_bytes());
    }
    let report = print(&folder, &format!("{BUMP} -o markdown"));
    assert!(report.len() < 65_536, "{}", report.len());
    assert!(report.contains("No more root") && report.contains("left out for length, such as `Pod/key"), "{report}");
    assert_eq!(report.matches("<details>").count(), report.matches("</details>").count());
}
