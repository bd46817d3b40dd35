//! What a case cannot show: archives, standard input, written files, and chartroom's own flags.

use std::fs;

use chartroom_chart::{File, pack};

use crate::tools::{Folder, Outcome, Tool, files_under};

const SHOP: &str = "\
-- chart/Chart.yaml --
apiVersion: v2
name: shop
version: 1.0.0
dependencies: [{name: cache, version: 2.0.0}]
-- chart/values.yaml --
size: small
cache: {port: 1}
-- chart/crds/things.yaml --
kind: CustomResourceDefinition
-- chart/templates/all.yaml --
kind: Service
values: {{ toJson .Values }}
---
kind: Secret
---
kind: Job
metadata: {annotations: {helm.sh/hook: pre-install}}
-- chart/charts/cache/Chart.yaml --
apiVersion: v2
name: cache
version: 2.0.0
-- chart/charts/cache/values.yaml --
port: 2
image: redis
-- chart/charts/cache/templates/pod.yaml --
kind: Pod
port: {{ .Values.port }}
";

#[track_caller]
fn stdout(outcome: Outcome) -> String {
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    outcome.stdout
}

#[track_caller]
fn assert_refused(folder: &Folder, line: &str, words: &str) {
    let outcome = Tool::chartroom(4).run(folder, line);
    assert_eq!((outcome.status, &*outcome.stdout), (Some(1), ""), "{line}");
    assert!(outcome.stderr.contains(words), "{line}: {}", outcome.stderr);
}

#[track_caller]
fn assert_same(folder: &Folder, line: &str) {
    let [ours, helm] = [Tool::chartroom(4), Tool::helm(4)].map(|tool| stdout(tool.run(folder, line)));
    assert_eq!(ours, helm, "{line}");
}

#[test]
fn reads_what_helm_packs() {
    let folder = Folder::of(SHOP);
    stdout(Tool::helm(4).run(&folder, "package chart/charts/cache -d chart/charts"));
    fs::remove_dir_all(folder.path().join("chart/charts/cache")).unwrap();
    assert_same(&folder, "template chart");
    stdout(Tool::helm(4).run(&folder, "package chart"));
    assert_same(&folder, "template shop-1.0.0.tgz --include-crds");
}

#[test]
fn helm_reads_what_chartroom_packs() {
    let folder = Folder::of(SHOP);
    folder.write(&format!("chart/templates/{}.yaml", "long".repeat(40)), b"kind: Long\n");
    let root = folder.path().join("chart");
    let read = |path: &std::path::PathBuf| {
        File::new(path.strip_prefix(&root).unwrap().to_str().unwrap(), &fs::read(path).unwrap())
    };
    let files: Vec<_> = files_under(&root).iter().map(read).collect();
    folder.write("packed.tgz", &pack("shop", &files).unwrap());
    let helm = Tool::helm(4);
    assert_eq!(stdout(helm.run(&folder, "template packed.tgz")), stdout(helm.run(&folder, "template chart")));
}

#[test]
fn reads_values_from_standard_input() {
    let folder = Folder::of(SHOP);
    let run = |tool: Tool| stdout(tool.run_with_input(&folder, "template chart -f -", "\u{feff}size: large\r\n"));
    assert_eq!(run(Tool::chartroom(4)), run(Tool::helm(4)));
}

#[test]
fn names_the_release_as_helm_does() {
    let folder = Folder::of("-- chart/templates/a.yaml --\nrelease: {{ toJson .Release }}\n");
    for line in ["template chart", "template -g chart", "-n x template chart --name-template '{{ lower \"AB\" }}'"] {
        assert_same(&folder, line);
    }
}

#[test]
fn writes_the_files_that_helm_writes() {
    for flags in ["", "--release-name --include-crds"] {
        let [ours, helm] = [Tool::chartroom(4), Tool::helm(4)].map(|tool| {
            let folder = Folder::of(SHOP);
            let printed = stdout(tool.run(&folder, &format!("template chart --output-dir out {flags}")));
            let written = files_under(&folder.path().join("out"));
            (printed, written.iter().map(|path| fs::read_to_string(path).unwrap()).collect::<Vec<_>>())
        });
        assert_eq!(ours, helm);
    }
}

#[test]
fn values_prints_what_templates_see() {
    let folder = Folder::of(SHOP);
    let flags = "chart --set size=null,global.zone=a";
    let json = stdout(Tool::chartroom(4).run(&folder, &format!("values {flags} -o json")));
    assert!(stdout(Tool::helm(4).run(&folder, &format!("template {flags}"))).contains(&format!("values: {json}")));
    let user = stdout(Tool::chartroom(4).run(&folder, &format!("values {flags} --user")));
    assert_eq!(user, "global:\n  zone: a\nsize: null\n");
}

#[test]
fn refusals_name_their_cause() {
    let folder = Folder::of(SHOP);
    folder.write("bad.yaml", b"a: 1\nb: [\n");
    assert_refused(&folder, "template", "name a chart");
    assert_refused(&folder, "template chart --no-such-flag", "--no-such-flag");
    assert_refused(&folder, "template chart --post-renderer x", "--post-renderer");
    assert_refused(&folder, "template chart --dry-run=server", "--dry-run=server");
    assert_refused(&folder, "template ./absent", "not found");
    assert_refused(&folder, "template bad.yaml", "gzipped archive");
    assert_refused(&folder, "template chart -f bad.yaml", "at bad.yaml:");
    assert_refused(&folder, "template chart --max-steps 2", "limit of 2 steps");
    assert_refused(&folder, "template chart --max-file-size 10", "maximum file size 10");
}

#[test]
#[cfg(unix)]
fn follows_links_but_not_in_circles() {
    use std::os::unix::fs::symlink;

    let folder = Folder::of("-- elsewhere/a.yaml --\nkind: Linked\n");
    symlink("../elsewhere", folder.path().join("chart/templates")).unwrap();
    assert_same(&folder, "template chart");
    symlink(".", folder.path().join("chart/again")).unwrap();
    assert_refused(&folder, "template chart", "a folder that contains it");
}
