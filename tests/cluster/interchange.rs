//! chartroom and each Helm print the same, store the same, and take turns on one release.

use chartroom_test_support::Helm;
use serde_json::{Value, json};

use crate::Case;
use crate::proxy::{self, Verdict};
use crate::site::{Outcome, Site, WEB, setting};

pub const CASES: &[Case] = &[
    ("same-as-helm-4", |site| every_step_matches(site, Helm::V4)),
    ("same-as-helm-3", |site| every_step_matches(site, Helm::V3)),
    ("same-turns", three_tools_take_turns),
    ("same-cluster-view", templates_see_the_cluster_as_under_helm),
    ("same-crds", crds_come_first_and_only_once),
];

const HOOK: &str = "\
apiVersion: v1
kind: ConfigMap
metadata:
  name: hook
  annotations: {helm.sh/hook: 'pre-install,post-upgrade,pre-rollback', helm.sh/hook-weight: '3'}
";
const KEPT: &str = "\
apiVersion: v1
kind: Secret
metadata:
  name: kept
  annotations: {helm.sh/resource-policy: keep}
stringData:
  text: |+
    <a & b>

";

/// A chart with something in each part of a record.
fn full_chart(site: &Site) {
    site.chart("c", &[&setting("a"), HOOK, KEPT, WEB]);
    let dependencies =
        "dependencies: [{name: sub, version: 1.0.0, alias: part}, {name: sub, version: 1.0.0, condition: more}]";
    site.write(
        "c/Chart.yaml",
        &format!("apiVersion: v2\nname: demo\nversion: 1.0.0\nappVersion: '2.0'\n{dependencies}\n"),
    );
    site.write(
        "c/Chart.lock",
        "dependencies: [{name: sub, version: 1.0, repository: ''}]\ndigest: x\ngenerated: 2024-01-02T03:04:05Z\n",
    );
    site.write("c/values.yaml", "value: 0\nmore: false\nlarge: 12345678\n");
    site.write("c/values.schema.json", "{}");
    site.write("c/README.md", "Read me");
    site.write("c/templates/NOTES.txt", "Revision {{ .Release.Revision }} <b>\n");
    site.write("c/charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0\n");
    site.write("c/charts/sub/values.yaml", "value: sub\n");
    site.write("c/charts/sub/templates/b.yaml", &setting("b"));
}

/// Replaces every time, and leaves out what Helm 4 notes of the chart's files on disk.
fn timeless(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(timeless),
        Value::Object(fields) => {
            fields.retain(|name, _| !name.ends_with("modtime"));
            for (name, value) in fields {
                let is_time = ["_deployed", "_at", "deleted"].iter().any(|end| name.ends_with(end));
                if is_time { *value = json!(value != "") } else { timeless(value) }
            }
        }
        _ => {}
    }
}

/// What a command printed, and then the records with their labels.
fn observe(site: &Site, outcome: Outcome) -> Value {
    let stdout: Vec<_> = outcome.stdout.split('\n').filter(|line| !line.starts_with("LAST DEPLOYED")).collect();
    let error = outcome.stderr.lines().find(|line| line.starts_with("Error: "));
    let record = |secret: &Value| {
        let mut labels = secret["metadata"]["labels"].as_object().unwrap().clone();
        labels.retain(|name, _| !name.ends_with("At"));
        json!([labels, chartroom_release::decode(secret["data"]["release"].as_str().unwrap()).unwrap()])
    };
    let records: Vec<_> =
        site.get("secrets?labelSelector=owner")["items"].as_array().unwrap().iter().map(record).collect();
    let text = site.get("secrets/kept")["data"].clone();
    let mut seen =
        json!({"status": outcome.status, "stdout": stdout, "error": error, "records": records, "text": text});
    timeless(&mut seen);
    seen
}

/// The paths at which two values differ.
pub fn differences(own: &Value, helms: &Value, path: &str) -> Vec<String> {
    match (own, helms) {
        _ if own == helms => Vec::new(),
        (Value::Object(left), Value::Object(right)) => {
            let names = left.keys().chain(right.keys().filter(|name| !left.contains_key(*name)));
            names.flat_map(|name| differences(&own[name], &helms[name], &format!("{path}.{name}"))).collect()
        }
        (Value::Array(left), Value::Array(right)) if left.len() == right.len() => (0..left.len())
            .flat_map(|index| differences(&left[index], &right[index], &format!("{path}[{index}]")))
            .collect(),
        _ => vec![format!("{path}: chartroom {:.600}, Helm {:.600}", own.to_string(), helms.to_string())],
    }
}

fn every_step_matches(site: &Site, helm: Helm) {
    const STEPS: [&str; 14] = [
        "upgrade demo c",
        "install demo c --dry-run=server --hide-secret",
        "upgrade --install demo c --set value=1,big=3000000 -l team=a,tier=b",
        "install demo c",
        "upgrade demo c --reuse-values --set part.value=2 -l tier=null --description Second",
        "upgrade demo c --dry-run=client",
        "upgrade demo c --set app=other",
        "rollback demo 9",
        "rollback demo 1",
        "uninstall demo --keep-history",
        "upgrade demo c",
        "upgrade -i demo c --hide-notes",
        "uninstall demo",
        "uninstall demo",
    ];
    const QUERIES: [&str; 16] = [
        "get values demo",
        "get values demo --all",
        "get values demo --revision 2 -o json",
        "get values demo --revision 7",
        "get manifest demo",
        "get notes demo",
        "get hooks demo",
        "history demo",
        "history demo --max 2 -o yaml",
        "history other",
        "list",
        "list -o json --time-format 2006-01-02T15",
        "list --superseded -q",
        "list -l team=a -f ^de --no-headers",
        "list --failed",
        "list -l team=b -o yaml",
    ];
    full_chart(site);
    let helms = STEPS.map(|step| observe(site, site.helm(helm, step)));
    ["secrets/kept", "configmaps/hook"].iter().for_each(|left| site.delete(left));
    let mut faults = Vec::new();
    for (step, helms) in STEPS.iter().zip(&helms) {
        faults.extend(differences(&observe(site, site.run_as(helm, step)), helms, step));
        for query in QUERIES.iter().filter(|_| *step == "rollback demo 1") {
            let [own, helms] =
                [site.run_as(helm, query), site.helm(helm, query)].map(|it| json!([it.status, it.stdout, it.stderr]));
            faults.extend(differences(&own, &helms, query));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn three_tools_take_turns(site: &Site) {
    site.chart(
        "c",
        &[&setting("a"), "{{ if .Values.b }}{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}{{ end }}"],
    );
    let state = || (site.setting("a"), !site.get("configmaps/b").is_null());
    let operations = || {
        let entries = site.get("configmaps/a")["metadata"]["managedFields"].as_array().unwrap().clone();
        entries.iter().map(|it| format!("{} {}", it["manager"], it["operation"]).replace('"', "")).collect::<Vec<_>>()
    };
    site.helm(Helm::V3, "install demo c --set value=1,b=true").ok();
    site.run("upgrade demo c --set value=2").ok();
    assert_eq!((state(), operations()), (("2".into(), false), vec!["helm Update".into()]));
    site.run("plan demo c --set value=3,b=true --server-side=true --out plan").ok();
    site.run("apply plan").ok();
    assert_eq!((state(), operations()), (("3".into(), true), vec!["helm Apply".into()]));
    site.helm(Helm::V4, "upgrade demo c --set value=4").ok();
    site.helm(Helm::V3, "rollback demo 3").ok();
    assert_eq!(state(), ("3".into(), true));
    site.run("rollback demo 4 --server-side=true").ok();
    assert_eq!((state(), operations()), (("4".into(), false), vec!["helm Apply".into()]));
    site.helm(Helm::V3, "uninstall demo").ok();
    assert_eq!(state(), (Value::Null, false));
}

fn templates_see_the_cluster_as_under_helm(site: &Site) {
    site.create("configmaps", &json!({"metadata": {"name": "there"}, "data": {"key": "value"}}));
    let view = "\
        # {{ .Capabilities.KubeVersion }} {{ toJson .Capabilities.KubeVersion }}\n\
        # {{ range sortAlpha .Capabilities.APIVersions }}\
            {{ if regexMatch `^([a-z0-9]+|[a-z.]+.k8s.io)(/|$)` . }}{{ if not (contains `gateway` .) }}{{ . }} {{ end }}{{ end }}{{ end }}\n\
        # {{ lookup `v1` `ConfigMap` .Release.Namespace `there` | toJson }} {{ lookup `v1` `ConfigMap` `x` `y` | toJson }}\n\
        # {{ (lookup `v1` `ConfigMap` .Release.Namespace ``).items | toJson }} {{ lookup `v1` `Nothing` `` `a` | toJson }}\n\
        # {{ (lookup `v1` `Service` `default` `kubernetes`).spec.ports | first | values | sortAlpha }}\n\
        # {{ (lookup `v1` `Namespace` `ignored` `default`).metadata.name }}\n";
    site.chart("c", &[&(setting("a") + view)]);
    let line = "install demo c --dry-run=server -o json";
    let helms = site.helm(Helm::V4, line).json()["manifest"].take();
    assert_eq!(site.run(line).json()["manifest"], helms);
    // This proxy asks as an old client would, so the server answers as an old server would.
    assert_eq!(proxy::run(site, line, |_| Verdict::Pass).json()["manifest"], helms);

    site.chart("unknown", &["# {{ lookup `none.example.com/v1` `Thing` `` `a` }}"]);
    site.chart("unserved", &["{apiVersion: none.example.com/v1, kind: Thing, metadata: {name: a}}"]);
    site.chart("foreign", &[&setting("there")]);
    for chart in ["unknown", "unserved", "foreign"] {
        let line = format!("install demo {chart}");
        let helms = site.helm(Helm::V4, &line).fails(&[]);
        site.run(&line).fails(&[helms[helms.find("Error: ").unwrap()..].trim()]);
    }
}

fn crds_come_first_and_only_once(site: &Site) {
    let crd = |kind: &str| {
        let plural = kind.to_lowercase() + "s";
        let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        let version = json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}});
        let spec = json!({"group": "first.example.com", "scope": "Cluster", "names": {"plural": plural, "kind": kind}, "versions": [version]});
        let metadata = json!({"name": format!("{plural}.first.example.com")});
        json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": metadata, "spec": spec})
    };
    for (chart, kind) in [("direct", "Gadget"), ("planned", "Gizmo")] {
        let is_served = format!("{{{{ .Capabilities.APIVersions.Has `first.example.com/v1/{kind}` }}}}");
        let object =
            format!("apiVersion: first.example.com/v1\nkind: {kind}\nmetadata: {{name: one}}\nserved: {is_served}\n");
        site.chart(chart, &[&object, &setting("a")]);
        site.write(&format!("{chart}/crds/crd.json"), &crd(kind).to_string());
    }
    let served =
        |plural: &str| site.cluster.get(&format!("/apis/first.example.com/v1/{plural}")).map(|it| it["served"].clone());
    site.run("install demo direct --skip-crds").fails(&["ensure CRDs are installed first"]);
    site.run("install demo direct").ok();
    assert_eq!(served("gadgets/one"), Some(true.into()));

    site.run("plan demo planned -n same-crds-new --create-namespace --out plan").ok();
    assert_eq!(served("gizmos"), None);
    site.run("apply plan -n same-crds-new").ok();
    assert_eq!(served("gizmos/one"), Some(true.into()));

    site.write("direct/crds/later.json", &crd("Later").to_string());
    site.run("upgrade demo direct").ok();
    site.run("uninstall demo").ok();
    assert_eq!([served("laters"), served("gadgets/one"), served("gadgets")], [None, None, Some(Value::Null)]);
}
