//! Reviews that the terminal saves and reads.

use std::fs;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use chartroom_model::{Action, Edit, Files, FindingKind, Helm, RenderEnv, Review, Shared};
use chartroom_protocol::{Aspect, FullReply, FullRequest, Proposal, Request};
use chartroom_share::Document;
use chartroom_wasm::FullWorker;
use flate2::write::DeflateEncoder;
use serde_json::{Value, json};

use crate::repositories::fails;
use crate::tools::{Folder, Tool, repository};

const FILES: &str = r#"
-- chart/values.yaml --
db: {user: app, login: ""}
size: 1
-- chart/templates/secret.yaml --
apiVersion: v1
kind: Secret
metadata: {name: db}
type: Opaque
data:
  user: {{ .Values.db.user | b64enc }}
  url: {{ printf "host=db as=%s with=%s" .Values.db.user .Values.db.login | b64enc }}
-- chart/templates/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: {{ .Values.size }}
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      annotations: {sum: {{ include (print $.Template.BasePath "/secret.yaml") . | sha256sum | quote }}}
    spec: {containers: [{name: web, image: web}]}
-- chart/templates/NOTES.txt --
Log in with {{ .Values.db.login }}.
-- mine.yaml --
db: {login: Tr0ub4dor}
"#;

fn fixture(name: &str) -> String {
    repository().join("crates/share/tests/share/fixtures").join(name).display().to_string()
}

fn saved(folder: &Folder) -> (String, Shared) {
    let text = fs::read_to_string(folder.path().join("r.json")).unwrap();
    let shared = Document::read(text.as_bytes()).unwrap().open(&[]).unwrap();
    (text, shared)
}

/// What the playground shows for it, with Show secrets on.
fn as_read(shared: Shared) -> Review {
    let mut session = FullWorker::new(RenderEnv::fixed([1; 32], 0));
    session.answer(Request::Edit(Edit::between(&Files::new(), &shared.files))).unwrap();
    session.answer(FullRequest::Recall(shared.spec.installed).into()).unwrap();
    let proposal = Box::new(Proposal { render: shared.spec.render, flags: shared.spec.flags, show_secrets: true });
    match session.answer(FullRequest::Upgrade(proposal, Aspect::Review).into()).unwrap() {
        FullReply::Review(review) => *review,
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_file_tells_the_same_story_without_the_secrets() {
    let folder = Folder::of(FILES);
    let record = Tool::helm(4).run(&folder, "install demo chart -f mine.yaml --dry-run=client -o json");
    let mut record: Value = serde_json::from_str(&record.stdout).unwrap();
    record["info"]["status"] = "deployed".into();
    let manifest = record["manifest"].as_str().unwrap();
    let secret = json!({
        "apiVersion": "v1", "kind": "Secret", "type": "helm.sh/release.v1", "metadata": {"name": "record"},
        "data": {"release": BASE64_STANDARD.encode(BASE64_STANDARD.encode(record.to_string()))},
    });
    let owner = "annotations: {meta.helm.sh/release-name: demo, meta.helm.sh/release-namespace: default}, \
                 labels: {app.kubernetes.io/managed-by: Helm}, namespace: default";
    folder.write("release.json", secret.to_string().as_bytes());
    folder.write("manifest.yaml", manifest.as_bytes());
    folder.write("live.yaml", manifest.replace("metadata: {name", &format!("metadata: {{{owner}, name")).as_bytes());
    let after = |start: &str| manifest.split_once(start).unwrap().1.split(['"', '\n']).next().unwrap();
    let secrets = ["Tr0ub4dor", after("url: "), after("sum: \"")];

    for old in ["chart", "manifest.yaml", "release.json"] {
        let line = format!("diff demo {old} chart -f mine.yaml --set size=2 --live live.yaml --server-side=false");
        let outcome = Tool::chartroom(4).run(&folder, &format!("{line} --show-secrets --review-out r.json"));
        let told = "Left out, unless --review-secrets is given:\n  db.login in mine.yaml goes into a Secret\n";
        assert!(outcome.stderr.ends_with(told), "{old}: {}", outcome.stderr);
        let (mut text, shared) = saved(&folder);
        let release = shared.spec.installed.release.iter();
        for secret in release.flat_map(|file| chartroom_review::input::objects(file.content.bytes()).unwrap()) {
            text += &json!(chartroom_release::decode(secret["data"]["release"].as_str().unwrap()).unwrap()).to_string();
        }
        assert!(secrets.iter().all(|secret| !text.contains(secret)), "{old}: {text}");

        let review = as_read(shared);
        let actions = review.objects.iter().map(|object| (&*object.object, object.action));
        assert_eq!(Vec::from_iter(actions), [("Secret/db", Action::None), ("Deployment/web", Action::Update)], "{old}");
        assert!(review.findings.iter().all(|finding| finding.kind != FindingKind::Restart), "{old}");
        assert_eq!(review.objects[1].hunks[0].lines.iter().filter(|line| line.field == "spec.replicas").count(), 2);
    }
}

#[test]
fn the_file_has_the_flags_and_on_request_the_secrets() {
    let folder = Folder::of(FILES);
    folder.write("note", b"two\nlines");
    let flags =
        "-f mine.yaml --old-set size=5 --set-file note=note --reuse-values -n shop --kube-version 1.30.0 -a x/v1";
    Tool::chartroom(3).run(&folder, &format!("diff web chart chart {flags} --review-out r.json --review-secrets"));
    let (text, shared) = saved(&folder);
    let options = &shared.spec.render.options;
    assert_eq!((options.helm, options.kube_version.as_deref()), (Helm::V3, Some("1.30.0")));
    assert_eq!(options.api_versions, ["x/v1"]);
    let review = as_read(shared);
    assert_eq!([review.release, review.namespace], ["web", "shop"]);
    assert_eq!(review.user_values, json!({"db": {"login": "Tr0ub4dor"}, "note": "two\nlines", "size": 5}));
    assert_eq!(text.matches("kind: Deployment").count(), 1);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&folder.path().join("r.json").metadata().unwrap()) & 0o77, 0);
}

#[test]
fn it_says_when_the_reader_will_see_something_else() {
    let check =
        "-- chart/templates/check.yaml --\n{{ if not (hasPrefix `Tr` .Values.db.login) }}{{ fail `no` }}{{ end }}\n";
    let run = |files: &str, flags: &str| {
        let line = format!("diff chart chart -f mine.yaml --review-out r.json {flags}");
        Tool::chartroom(4).run(&Folder::of(&format!("{FILES}{files}")), &line).stderr
    };
    assert!(run(check, "").contains("Its reader will get an error: "));
    let hook = "-- chart/templates/hook.yaml --\n\
                {apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {helm.sh/hook: pre-upgrade}}}\n";
    assert!(!run(hook, "--no-hooks").contains("Its reader"));
    let name = "-- chart/templates/name.yaml --\n\
                {{ if hasPrefix `Tr` .Values.db.login }}{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}{{ end }}\n";
    assert!(run(name, "").ends_with("Its reader will see another outcome for ConfigMap/a.\n"));
}

#[test]
fn comments_reach_the_reports_as_text_and_the_next_file() {
    let folder = Folder::of(FILES);
    let comment = json!({"id": "c", "on": {"path": "size"}, "author": "<b>", "text": "[x](y)\n# Tr0ub4dor @all"});
    folder.write("copy", json!({"chartroomReview": 1, "discussion": {"comments": [comment]}}).to_string().as_bytes());
    let line = format!("diff chart chart -f mine.yaml --comments {} --comments copy", fixture("format-1.link.txt"));
    let markdown = Tool::chartroom(4).run(&folder, &format!("{line} -o markdown --review-out r.json")).stdout;
    let expected = "### Comments\n\n- `ConfigMap/shop data.size`\n  - **First reviewer**: Is this enough?\n- `size`\n  \
                    - **Anonymous**: Agreed.\n  - **&lt;b&gt;**: &#91;x&#93;(y)<br>&#35; (hidden) &#64;all\n";
    assert!(markdown.contains(expected), "{markdown}");
    let html = Tool::chartroom(4).run(&folder, &format!("{line} -o html")).stdout;
    assert!(html.contains("<b>&lt;b&gt;</b>: [x](y)\n# (hidden) @all"), "{html}");
    let (text, shared) = saved(&folder);
    assert_eq!((&*shared.discussion.id, shared.discussion.comments.len()), ("fixture", 3));
    assert!(!text.contains("Tr0ub4dor"));
}

#[test]
fn a_bad_link_or_file_is_refused() {
    let folder = Folder::of(FILES);
    let mut packer = DeflateEncoder::new(Vec::new(), flate2::Compression::best());
    packer.write_all(&vec![b' '; 1 << 20]).and_then(|()| packer.flush()).unwrap();
    let four_gigabytes = [&[0x78, 0xda][..], &packer.get_ref().repeat(4096)].concat();
    folder.write("bomb", format!("#review=1.{}", BASE64_URL_SAFE_NO_PAD.encode(four_gigabytes)).as_bytes());
    folder.write("cut.json", b"{\"chartroomReview\": 1,\n");
    let link = fs::read_to_string(fixture("format-1.link.txt")).unwrap();
    for (name, message) in [
        ("bomb", "bomb is too large: it unpacks to more than 16 MiB"),
        ("cut.json", "cut.json is damaged: it ends too soon, at line 1"),
        (&link[..300], "the link is damaged, and was probably cut short"),
        (&link.replace("=1.", "=3."), "the link is from a newer chartroom (format 3;"),
    ] {
        for command in ["serve", "diff chart chart --comments"] {
            fails(&folder, &format!("{command} {name}"), message);
        }
    }
}

#[test]
fn a_comment_carries_no_secret_even_if_the_values_have_lost_it() {
    let folder = Folder::of(FILES);
    let on = json!({"object": "Deployment/web", "path": "data.conf", "line": "login: Gone4Ever"});
    let comment = json!({"id": "1", "on": on, "author": "a", "text": "The password: hunter2, or Tr0ub4dor?"});
    folder.write("c.json", json!({"chartroomReview": 1, "discussion": {"comments": [comment]}}).to_string().as_bytes());
    let line = "diff demo chart chart -f mine.yaml --comments c.json -o html --review-out r.json";
    let outcome = Tool::chartroom(4).run(&folder, line);
    for text in [outcome.stdout, saved(&folder).0] {
        assert!(text.contains("login: (hidden)"), "{text}{}", outcome.stderr);
        assert!(!["Gone4Ever", "hunter2", "Tr0ub4dor"].iter().any(|secret| text.contains(secret)), "{text}");
    }
}
