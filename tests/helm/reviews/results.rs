//! What a review holds as data: its summary, its places, and what is left of it after a failed render.

use chartroom_model::{FindingKind, Review, Side, Weight};

use super::{object, paths, review, run};
use crate::tools::{Folder, Tool};

const CHARTS: &str = r#"
-- chart/values.yaml --
{hostname: "", workers: 2}
-- chart/templates/all.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: web, namespace: shop}
data:
  app.conf: |
    token={{ randAlphaNum 16 }} region=north id={{ uuidv4 }}
    built={{ now }} salt={{ randAscii 20 | b64enc }}
    workers={{ .Values.workers }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: host}
data: {host: {{ quote .Values.hostname }}}
-- new/Chart.yaml --
{apiVersion: v2, name: demo, version: 2.0.0}
-- new/values.yaml --
server: {}
-- new/templates/all.yaml --
{{ required "server.host is needed" .Values.server.host }}
-- mine.yaml --
# The shop's own name.
hostname: shop.example.com
"#;

#[test]
fn a_failed_render_still_has_a_review_of_the_values() {
    let outcome = run(&Folder::of(CHARTS), "chart new -f mine.yaml -o json");
    let review: Review = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(outcome.status, Some(1));
    assert_eq!(review.findings[0].message, "server.host is needed");
    assert_eq!(paths(&review, FindingKind::DroppedValue), ["hostname"]);
    assert_eq!(review.user_values["hostname"], "shop.example.com");
    assert_eq!(review.summary.headline, "This upgrade will fail");
}

#[test]
fn findings_have_their_object_side_and_bytes() {
    let review = review(&Folder::of(CHARTS), "chart chart --old-values mine.yaml --reset-values");
    let finding = |kind| review.findings.iter().find(|finding| finding.kind == kind).unwrap();
    let at = &finding(FindingKind::DroppedValue).at[0];
    assert_eq!((&*at.file, at.side, at.range.clone()), ("mine.yaml", Side::Installed, Some(23..31)));
    assert_eq!(finding(FindingKind::UnstableField).object_ref.as_ref().unwrap().namespace.as_deref(), Some("shop"));
    assert_eq!((review.summary.counts.update, review.summary.counts.unstable), (1, 1));
}

#[test]
fn a_real_change_beside_random_text_counts() {
    let folder = Folder::of(CHARTS);
    let installed = Tool::helm(4).run(&folder, "template chart").stdout;
    let edits = [
        ("", ""),
        ("north", "south"),
        ("workers=2", "workers=8"),
        (" region", " debug region"),
        ("workers", "a=1\n    workers"),
    ];
    for (from, to) in edits {
        folder.write("manifest", installed.replacen(from, to, 1).as_bytes());
        let review = review(&folder, "manifest chart");
        let weight = if from.is_empty() { Weight::Unstable } else { Weight::Real };
        assert_eq!((review.changed, object(&review, "ConfigMap/web").weight), (!from.is_empty(), weight), "{to}");
    }
}
