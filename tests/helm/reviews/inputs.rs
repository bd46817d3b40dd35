//! Input as people have it, and as they get it wrong.

use chartroom_model::FindingKind::{DroppedValue, InvalidManifest, RevertedDrift};
use serde_json::json;

use super::stories::CHARTS;
use super::{objects, paths, print, review, run};
use crate::tools::{Folder, Tool};

/// As `>` writes a file in Windows PowerShell.
fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn every_form_of_live_objects_gives_one_review() {
    let folder = Folder::of(CHARTS);
    let config =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "site"}, "data": {"note": "edited"}});
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "stranger"}});
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [config, pod]});
    let forms = [
        format!("{list:#}"),
        format!("{config:#}\n{pod:#}\n"),
        format!("\u{feff}---\n# saved\n{config}\n\n---\n{pod}\n---\n").replace('\n', "\r\n"),
        format!("apiVersion: v1\nitems:\n- {config}\n- {pod}\nkind: List\n"),
        format!("# saved\r{pod}\r---\r# saved\r{config}\r"),
    ];
    let forms = forms.map(String::into_bytes).into_iter().chain([utf16(&format!("{pod}\n---\n{config}\n"))]);
    let reviews = forms.map(|form| {
        folder.write("live", &form);
        review(&folder, "old old --live live --server-side=false")
    });
    let reviews: Vec<_> = reviews.collect();
    assert_eq!(objects(&reviews[0], RevertedDrift), ["ConfigMap/site"]);
    assert!(reviews[0].changed && reviews.iter().all(|review| *review == reviews[0]));
}

#[test]
fn the_installed_side_takes_the_values_files_but_never_a_setting() {
    let folder = Folder::of(CHARTS);
    let changes = |line| json!(review(&folder, line).value_changes);
    assert_eq!(changes("old old -f mine.yaml --set note=new"), json!([{"path": "note", "new": "new"}]));
    let expected = json!([{"path": "hosts", "new": ["shop.example.com"]}, {"path": "note", "old": "old"}]);
    assert_eq!(changes("old old -f mine.yaml --old-set note=old"), expected);
    let piped = Tool::chartroom(4).run_with_input(&folder, "diff old old -f - --detailed-exitcode", "note: piped");
    assert_eq!(piped.status, Some(0), "{}", piped.stdout);

    folder.write("saved", b"USER-SUPPLIED VALUES:\r\nhosts:\r\n- shop.example.com\r\n");
    folder.write("wide", &utf16("USER-SUPPLIED VALUES:\nhosts:\n- shop.example.com\n"));
    assert_eq!(changes("old old --old-values wide -f mine.yaml"), json!([]));
    folder.write("none", b"USER-SUPPLIED VALUES:\nnull\n");
    assert_eq!(changes("old old --old-values saved -f mine.yaml"), json!([]));
    assert_eq!(changes("old old --old-values none"), json!([]));
}

#[test]
fn a_stored_manifest_stands_in_for_the_old_chart() {
    let folder = Folder::of(CHARTS);
    folder.write("manifest", Tool::helm(4).run(&folder, "template old -f mine.yaml").stdout.as_bytes());
    let text = std::fs::read_to_string(folder.path().join("manifest")).unwrap();
    let forms = [utf16(&text), text.replace('\n', "\r").into_bytes()].map(|form| {
        folder.write("other", &form);
        review(&folder, "other new -f mine.yaml").objects
    });
    let review = review(&folder, "manifest new -f mine.yaml");
    assert!(forms.iter().all(|objects| *objects == review.objects));
    assert_eq!(review.old_chart.as_ref().unwrap().to_string(), "app 1.0.0");
    assert_eq!(paths(&review, DroppedValue), ["hosts"]);
    assert!(review.assumptions[0].why.contains("installed chart was not given"));
}

#[test]
fn a_packaged_chart_is_the_same_chart() {
    let folder = Folder::of(CHARTS);
    Tool::helm(4).run(&folder, "package old");
    assert!(print(&folder, "app-1.0.0.tgz old --detailed-exitcode").contains("No changes."));
}

#[test]
fn an_object_that_is_rendered_twice_is_reviewed_once() {
    let copy =
        |value| format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a}}, data: {{a: {value}}}}}\n");
    let folder = Folder::of(&format!("-- chart/templates/all.yaml --\n{}{}", copy("first"), copy("last")));
    let review = review(&folder, "chart chart");
    assert_eq!((review.changed, objects(&review, InvalidManifest)), (false, vec!["ConfigMap/a"]));
    assert_eq!(review.objects.iter().map(|it| &it.after.as_ref().unwrap()["data"]["a"]).collect::<Vec<_>>(), ["last"]);
}

#[test]
fn bad_input_is_named() {
    let folder = Folder::of(CHARTS);
    folder.write("broken", b"apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n---\nkind: a: b\n");
    folder.write("joined", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n".repeat(2).as_bytes());
    folder.write("computed", b"COMPUTED VALUES:\nnote: plain\n");
    folder.write("manifest", b"---\n# Source: app/templates/all.yaml\n");
    folder.write(
        "record",
        b"{apiVersion: v1, kind: Secret, metadata: {name: a}, type: helm.sh/release.v1, data: {release: a}}",
    );
    for (line, cause) in [
        ("old", "two or three arguments"),
        ("old new --live broken", "broken: line 5"),
        ("old new --live mine.yaml", "mine.yaml: line 1: expected a Kubernetes object"),
        ("old new --live joined", "joined: line 4: another object starts here"),
        ("old new --live missing", "open missing"),
        ("old new --old-values computed", "computed: these are computed values"),
        ("old new --old-set hosts=7", "on the installed side"),
        ("mine.yaml new", "OLD_CHART must be a chart"),
        ("record new", "record: the release record is not base64"),
        ("manifest new --reuse-values", "needs the installed chart"),
        ("old new --server-side=true --helm-version 3", "needs --helm-version 4"),
    ] {
        let outcome = run(&folder, line);
        assert!(outcome.status == Some(1) && outcome.stderr.contains(cause), "{line}: {outcome:?}");
    }
}
