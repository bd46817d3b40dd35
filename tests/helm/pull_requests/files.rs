//! `review --review-out`

use std::fs;

use chartroom_model::{Anchor, Comment, Discussion, Review, Shared};
use chartroom_session::{ReviewOptions, Reviewer, helm_version, load_spec_files, releases_file_with};
use chartroom_share::ReleasesFile;
use serde_json::{Value, json};

use super::{Project, STORE, flux_object, helm_release, items, release};

const POST_RENDERERS: &str = "postRenderers:
  - kustomize:
      images: [{name: app, newTag: '2'}]
      patches:
        - target: {kind: Pod}
          patch: |
            - {op: add, path: /spec/containers/0/args/-, value: --quiet}
            - {op: add, path: /spec/containers/0, value: {name: proxy, image: 'proxy:1'}}
            - {op: remove, path: /metadata/labels/tier}
        - target: {kind: ConfigMap}
          patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: any}, $patch: delete}'";

/// One release for each way in which a tool departs from `helm upgrade`.
fn project() -> Project {
    let argo = |name: &str| {
        format!(
            "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}}}\nspec:\n  \
             destination: {{name: in-cluster, namespace: shop}}\n  source: {{repoURL: 'https://charts.example.com', \
             chart: store, helm: {{valuesObject: {{persistent: true}}}}}}\n"
        )
    };
    let txtar = format!(
        "{STORE}-- pod/Chart.yaml --
{{apiVersion: v2, name: pod, version: 1.0.0}}
-- pod/templates/all.yaml --
apiVersion: v1
kind: Pod
metadata: {{name: pod, labels: {{tier: web, size: {{{{ .Values.size }}}}}}}}
spec: {{containers: [{{name: app, image: 'app:1', args: [{{{{ .Values.size }}}}]}}]}}
---
{{apiVersion: v1, kind: ConfigMap, metadata: {{name: unwanted}}}}
-- repo/kept.yaml --
{}{}{}{}{}---
apiVersion: v1
kind: Secret
metadata: {{name: login, namespace: shop}}
stringData:
  values.yaml: 'motto: correct-horse-staple'
-- repo/gone.yaml --
{}",
        flux_object("HelmRepository", "charts", "shop", "url: https://charts.example.com"),
        helm_release("patched", "pod 1.0.0", &format!("values: {{size: small}}\n{POST_RENDERERS}")),
        helm_release(
            "secretive",
            "web 1.0.0",
            "valuesFrom: [{kind: Secret, name: login}, {kind: Secret, name: absent}]\nvalues: {size: small}"
        ),
        helm_release("same", "web 1.0.0", ""),
        argo("unpruned"),
        helm_release("gone", "store 1.0.0", ""),
    );
    let project = Project::new(&txtar, &["store 1.0.0", "pod 1.0.0", "web 1.0.0"]);
    project.shell("rm gone.yaml && sed -i 's/small/large/; s/persistent: true/persistent: false/' kept.yaml");
    project.0.write("repo/new.yaml", helm_release("new", "store 1.0.0", "").as_bytes());
    project
}

fn saved(project: &Project, name: &str) -> (String, ReleasesFile) {
    let text = fs::read_to_string(project.0.path().join(name)).unwrap();
    let file = ReleasesFile::read(text.as_bytes()).unwrap();
    (text, file)
}

fn open(file: &ReleasesFile, name: &str) -> Shared {
    file.open(&file.list.releases.iter().find(|row| row.label == format!("shop/{name}")).unwrap().key).unwrap()
}

/// As the page works it out.
fn review(Shared { files, spec, .. }: &Shared) -> Review {
    let chart = load_spec_files(files, None, helm_version(spec.render.options.helm)).ok().unwrap();
    let options = ReviewOptions { describes_untouched: true, ..ReviewOptions::default() };
    Reviewer::fixed().review(&chart, spec, options, &[]).unwrap()
}

fn gist(review: &Value) -> Value {
    let fields = |list: &str, keys: &[&str]| -> Vec<Vec<Value>> {
        items(&review[list]).iter().map(|it| keys.iter().map(|key| it[key].clone()).collect()).collect()
    };
    json!([
        fields("objects", &["object", "action", "after"]),
        fields("findings", &["kind", "severity"]),
        review["oldChart"]
    ])
}

#[test]
fn each_release_opens_with_the_outcome_that_its_tool_gives_it() {
    let project = project();
    let answer = project.review("--base HEAD --review-out ../all.json --review-secrets", 0);
    let (_, file) = saved(&project, "all.json");
    assert_eq!(file.list.verdict, answer["verdict"]);
    for name in ["patched", "secretive", "unpruned", "gone", "new"] {
        assert_eq!(gist(&json!(review(&open(&file, name)))), gist(&release(&answer, name)["review"]), "{name}");
    }
    assert!(review(&open(&file, "gone")).summary.title.starts_with("Uninstall gone"));
    assert!(review(&open(&file, "secretive")).assumptions[0].why.contains("`Secret/absent` is not in the repository"));
    let closed = file.list.releases.iter().filter(|row| !row.opens).map(|row| &row.label);
    assert_eq!(Vec::from_iter(closed), ["shop/same"]);

    // The post-renderers' changes leave room for the reader's own.
    let mut edited = open(&file, "patched");
    edited.spec.render.values.files[0].content = b"size: huge".to_vec().into();
    project.replace("kept.yaml", "large", "huge");
    let real = project.review("--base HEAD", 0);
    assert_eq!(gist(&json!(review(&edited))), gist(&release(&real, "patched")["review"]));
}

#[test]
fn secrets_stay_out_and_comments_come_back() {
    let project = project();
    let outcome = project.run("--base HEAD --show-secrets --review-out ../first.json");
    assert!(outcome.stderr.contains("shop/secretive: "), "{}", outcome.stderr);
    let (text, file) = saved(&project, "first.json");
    assert!(!text.contains("correct-horse"));
    assert_eq!(text.matches("a size is needed").count(), 1, "a chart is stored once");

    let comment =
        |text: &str| Comment { id: "1".into(), on: Anchor::default(), text: text.into(), ..Comment::default() };
    let id = open(&file, "gone").discussion.id;
    let commented =
        releases_file_with(&file, &[Discussion { id, comments: vec![comment("Why?")], ..Discussion::default() }]);
    project.0.write("commented.json", commented.unwrap().as_bytes());
    project.run("--base HEAD --comments ../commented.json --review-out ../second.json");
    let (_, second) = saved(&project, "second.json");
    assert_eq!(second.list.id, file.list.id);
    assert_eq!(open(&second, "gone").discussion.comments[0].text, "Why?");
    assert!(open(&second, "new").discussion.comments.is_empty());

    project.run("--base HEAD --review-out ../whole.json --review-secrets");
    let (text, whole) = saved(&project, "whole.json");
    assert!(text.contains("correct-horse") && !releases_file_with(&whole, &[]).unwrap().contains("correct-horse"));
}
