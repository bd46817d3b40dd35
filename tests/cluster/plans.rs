//! `plan`, `apply` and `upgrade --if-changed`.

use std::fs;

use chartroom_test_support::Helm;
use serde_json::{Value, json};

use crate::Case;
use crate::site::{Site, WEB, map_hook, setting};

pub const CASES: &[Case] = &[
    ("plan-exact", apply_sends_what_was_reviewed),
    ("plan-stale", a_stale_plan_changes_nothing),
    ("plan-unrelated", unrelated_changes_leave_a_plan_good),
    ("plan-dry-run", the_server_finds_what_helms_dry_run_misses),
    ("plan-refused", a_refusal_in_the_dry_run_holds_the_deletions_back),
    ("plan-list", helm_checks_the_items_of_a_list_before_it_writes),
    ("plan-data-loss", data_loss_must_be_allowed),
    ("plan-fixture", a_plan_of_format_1_still_applies),
    ("plan-shared", a_plan_is_shared_without_the_clusters_secrets),
    ("if-changed-random", |site| only_a_real_change_upgrades(site, RANDOM)),
    ("if-changed-lookup", |site| only_a_real_change_upgrades(site, LOOKED_UP)),
];

const RANDOM: &str = "{{ randAlphaNum 20 | b64enc }}";
const LOOKED_UP: &str = "{{ with lookup `v1` `Secret` .Release.Namespace `auth` }}{{ .data.password }}{{ else }}{{ randAlphaNum 20 | b64enc }}{{ end }}";
const READER: &str = "\
apiVersion: v1
kind: ConfigMap
metadata: {name: copy}
data:
  value: '{{ (lookup `v1` `ConfigMap` .Release.Namespace `source`).data.value }}'
  port: '{{ (lookup `v1` `Service` .Release.Namespace `gate`).spec.type }}'
";

fn secret(password: &str) -> String {
    format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: auth}}\ndata:\n  password: {password}\n")
}

/// Each finding's kind and object, for those that are errors.
fn errors(review: &Value) -> Vec<String> {
    let errors = review["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error");
    let mut errors: Vec<_> = errors.map(|it| format!("{} {}", it["kind"], it["object"]).replace('"', "")).collect();
    errors.sort();
    errors
}

/// Every object's version, the records' too.
fn versions(site: &Site) -> Vec<Value> {
    let lists =
        ["configmaps", "secrets", "deployments"].map(|kind| site.get(kind)["items"].as_array().unwrap().clone());
    lists.concat().iter().map(|object| object["metadata"]["resourceVersion"].clone()).collect()
}

fn apply_sends_what_was_reviewed(site: &Site) {
    site.chart("c", &[&secret(RANDOM), &setting("a")]);
    site.write("plan", "An earlier file, which anyone may read");
    let shown = site.run("plan demo c --set value=1 --out plan --show-secrets -o json").json();
    assert_eq!(versions(site), [Value::Null; 0]);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&site.folder.join("plan").metadata().unwrap()) & 0o777, 0o600);
    let applied = site.run("apply plan");
    assert_eq!(applied.stderr, "  created  Secret/auth\n  created  ConfigMap/a\n");
    let first = site.get("secrets/auth")["data"].clone();
    assert_eq!(first, shown["objects"][0]["after"]["data"]);

    let masked = site.run("plan demo c --set value=2 --out plan --detailed-exitcode");
    assert_eq!(masked.status, Some(2));
    fs::remove_dir_all(site.folder.join("c")).unwrap();
    site.run("apply plan --allow-data-loss").ok();
    let second = site.get("secrets/auth")["data"].clone();
    let [first, second] = [&first, &second].map(|data| data["password"].as_str().unwrap());
    assert!(first != second && !masked.stdout.contains(first) && !masked.stdout.contains(second));
    assert!(fs::read_to_string(site.folder.join("plan")).unwrap().contains(second));
    assert!(site.helm(Helm::V3, "get manifest demo").ok().contains(second));
    assert_eq!((site.history(), site.setting("a")), ("1:superseded 2:deployed".into(), "2".into()));
    site.run("apply plan").fails(&["was at revision 1 (deployed), and is now at revision 2 (deployed)"]);
}

fn a_plan_is_shared_without_the_clusters_secrets(site: &Site) {
    site.chart("c", &[&secret(LOOKED_UP), &setting("a")]);
    site.helm(Helm::V4, "install demo c --set value=1").ok();
    site.patch("configmaps/a", &json!({"data": {"extra": "by hand"}}));
    let password = site.get("secrets/auth")["data"]["password"].as_str().unwrap().to_owned();
    let outcome = site.run("plan demo c --set value=2 --review-out r.json");
    let told = outcome.stderr.lines().last().unwrap();
    assert_eq!(told, "  Secret/auth data.password in release Secret is the data of a Secret", "{}", outcome.stderr);

    let file = fs::read_to_string(site.folder.join("r.json")).unwrap();
    let installed = serde_json::from_str::<Value>(&file).unwrap()["installed"].take();
    site.write("release", installed["release"].as_str().unwrap());
    site.write("live", installed["live"].as_str().unwrap());
    let again = site.run("diff demo release c --set value=2 --live live --show-secrets -o json").json();
    assert!(!file.contains(&password) && !again.to_string().contains(&password));
    assert_eq!([&again["objects"][0]["action"], &again["objects"][1]["action"]], ["none", "update"]);
    assert_eq!(again["objects"][1]["after"]["data"], json!({"extra": "by hand", "value": "2"}));
}

/// Installs the chart `old`. The chart `new` changes `a`, keeps `same`, drops `gone`, adds `fresh` and has lookups.
fn install_for_upgrade(site: &Site) {
    let same = "{apiVersion: v1, kind: ConfigMap, metadata: {name: same}, data: {value: fixed}}";
    site.chart("old", &[&setting("a"), same, WEB, &setting("gone")]);
    site.chart("new", &[&setting("a"), same, WEB, &setting("fresh"), READER]);
    site.create("configmaps", &json!({"metadata": {"name": "source"}, "data": {"value": "1"}}));
    site.create("services", &json!({"metadata": {"name": "gate"}, "spec": {"ports": [{"port": 80}]}}));
    site.run("install demo old --set value=1 --server-side=false").ok();
}

fn a_stale_plan_changes_nothing(site: &Site) {
    install_for_upgrade(site);
    let edit = |object, key: &str| site.patch(object, &json!({"data": {key: "by hand"}}));
    let rewrite = |part: &str, value: &str| {
        let mut plan: Value = serde_json::from_slice(&fs::read(site.folder.join("plan")).unwrap()).unwrap();
        plan["cluster"][part] = value.into();
        site.write("plan", &plan.to_string());
    };
    let changes: [(&dyn Fn(), &str); 9] = [
        (&|| edit("configmaps/a", "value"), "ConfigMap/a changed in data.value"),
        (&|| edit("configmaps/same", "value"), "ConfigMap/same changed in data.value"),
        (&|| edit("configmaps/gone", "precious"), "ConfigMap/gone changed in data.precious"),
        (&|| edit("configmaps/source", "value"), "ConfigMap/source, which a template looks up, changed in data.value"),
        (&|| site.delete("configmaps/same"), "ConfigMap/same was deleted"),
        (&|| rewrite("uid", "another"), "another cluster is now at"),
        (&|| rewrite("kubeVersion", "v1.0.0"), "ran Kubernetes v1.0.0"),
        (&|| drop(["uninstall demo", "install demo old"].map(|line| site.run(line).ok())), "installed again"),
        (&|| site.create("configmaps", &json!({"metadata": {"name": "fresh"}})), "ConfigMap/fresh was created"),
    ];
    for (change, words) in changes {
        site.run("plan demo new --set value=2 --out plan").ok();
        change();
        let before = versions(site);
        site.run("apply plan --allow-data-loss").fails(&["the plan is stale", words, "Nothing was changed"]);
        assert_eq!(versions(site), before);
    }
    site.run("apply plan -n default").fails(&["the plan is for the namespace plan-stale"]);
}

fn unrelated_changes_leave_a_plan_good(site: &Site) {
    install_for_upgrade(site);
    site.run("plan demo new --set value=2 --out plan").ok();
    site.patch("configmaps/a", &json!({"metadata": {"labels": {"seen": "yes"}}, "data": {"other": "1"}}));
    site.patch("deployments/web", &json!({"spec": {"replicas": 5}}));
    site.patch("deployments/web/status", &json!({"status": {"replicas": 5}}));
    let condition = json!({"type": "Seen", "status": "True", "reason": "Seen", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"});
    site.patch("services/gate/status", &json!({"status": {"conditions": [condition]}}));
    site.run("apply plan --allow-data-loss").ok();
    assert_eq!(site.get("configmaps/a")["data"], json!({"value": "2", "other": "1"}));
    assert_eq!(site.get("deployments/web")["spec"]["replicas"], 5);

    site.chart("status", &["# {{ (lookup `v1` `Service` .Release.Namespace `gate`).status | toJson }}"]);
    site.run("plan other status --out plan").ok();
    site.patch("services/gate/status", &json!({"status": {"conditions": null}}));
    site.run("apply plan").fails(&["Service/gate, which a template looks up, changed in status.conditions"]);
}

fn the_server_finds_what_helms_dry_run_misses(site: &Site) {
    let service = "{apiVersion: v1, kind: Service, metadata: {name: gate}, spec: {ports: [{port: {{ .Values.port | default 80 }} }]}}";
    site.chart("c", &[&setting("a"), WEB, service]);
    site.run("install demo c --set value=1").ok();
    site.patch("configmaps/a", &json!({"data": {"value": "by hand"}}));
    let upgrade = "demo c --set value=2,app=other,port=70000";
    let before = versions(site);
    site.helm(Helm::V4, &format!("upgrade {upgrade} --dry-run=server")).ok();
    let review = site.run(&format!("plan {upgrade} -o json --out plan")).json();
    assert_eq!(
        errors(&review),
        ["conflict ConfigMap/a", "immutable-field Deployment/web", "invalid-manifest Service/gate"]
    );
    site.run("apply plan").fails(&["cannot succeed", "by-hand", "immutable", "70000"]);
    assert_eq!(versions(site), before);

    assert_eq!(errors(&site.run("plan demo c --set value=2 --force-conflicts -o json --out plan").json()), [""; 0]);
    site.run("apply plan").ok();
    assert_eq!(site.setting("a"), "2");
    assert!(errors(&site.run("plan demo c -n nowhere -o json").json()).contains(&"refused ConfigMap/a".into()));
}

fn a_refusal_in_the_dry_run_holds_the_deletions_back(site: &Site) {
    let service = |spec| format!("apiVersion: v1\nkind: Service\nmetadata: {{name: web}}\nspec: {spec}\n");
    site.chart("old", &[&service("{ports: [{port: 80}]}"), &setting("a")]);
    // Only the cluster knows which node ports are taken.
    let taken = json!({"type": "NodePort", "ports": [{"port": 80, "nodePort": 30181}]});
    site.create("services", &json!({"metadata": {"name": "other"}, "spec": taken}));
    site.chart("new", &[&service("{type: NodePort, ports: [{port: 80, nodePort: 30181}]}")]);
    site.run("install demo old").ok();
    let review = site.run("plan demo new -o json").json();
    let [web, map] = [&review["objects"][0], &review["objects"][1]];
    assert_eq!((&web["refused"], &web["after"]["spec"]["type"]), (&json!(true), &json!("ClusterIP")));
    assert_eq!((&map["refused"], &map["after"]["kind"]), (&json!(true), &json!("ConfigMap")));
    site.run("plan demo new --fail-on error").fails(&[]);
    site.run("plan demo new --fail-on data-loss,removed-api").ok();

    site.chart("far", &[&service("{type: NodePort, ports: [{port: 80, nodePort: 70000}]}")]);
    assert_eq!(errors(&site.run("plan demo far -o json").json()), ["invalid-manifest Service/web"]);
    site.helm(Helm::V4, "upgrade demo far").fails(&["valid range"]);
}

fn helm_checks_the_items_of_a_list_before_it_writes(site: &Site) {
    site.chart("old", &[&setting("a")]);
    let rule = |rule| format!("kind: Ingress, apiVersion: networking.k8s.io/v1, spec: {{rules: [{rule}]}}");
    let items = [
        rule("{host: a.test}"),
        rule("{host: a.test, hots: b}"),
        rule("{host: a.test, hots: null}"),
        rule("{host: 5}"),
        rule("{host: [a]}"),
        rule("{http: {paths: null}}"),
        rule("{host: Upper.test}"),
        "kind: ConfigMap, apiVersion: v1, immutable: 'no'".into(),
    ];
    for item in items {
        site.helm(Helm::V4, "install demo old --set value=1 --server-side=false").ok();
        let list = format!("apiVersion: v1\nkind: List\nitems:\n- {{metadata: {{name: listed}}, {item} }}\n");
        site.chart("new", &[&setting("a"), &list]);
        let review = site.run("plan demo new --set value=2 -o json").json();
        let stderr = site.helm(Helm::V4, "upgrade demo new --set value=2").stderr;
        assert_eq!(errors(&review).is_empty(), !stderr.contains("UPGRADE FAILED"), "{item}: {stderr}");
        let objects = review["objects"].as_array().unwrap();
        let map = objects.iter().find(|it| it["object"] == "ConfigMap/a").unwrap();
        assert_eq!(map["after"]["data"]["value"], site.setting("a"), "{item}: {stderr}");
        site.helm(Helm::V4, "uninstall demo").ok();
    }
}

fn data_loss_must_be_allowed(site: &Site) {
    site.chart("with", &[&secret("YQ==")]);
    site.chart("without", &[&setting("a")]);
    site.run("install demo with").ok();
    site.run("plan demo without --out plan").ok();
    let before = versions(site);
    site.run("apply plan").fails(&["Secret/auth", "--allow-data-loss"]);
    assert_eq!(versions(site), before);
    site.run("apply plan --allow-data-loss").ok();
    assert!(site.get("secrets/auth").is_null());
}

fn a_plan_of_format_1_still_applies(site: &Site) {
    site.chart("c", &[&setting("a")]);
    site.create("configmaps", &json!({"metadata": {"name": "a"}, "data": {"value": "by hand"}}));
    site.run("plan demo c --take-ownership --out here").ok();
    let here: Value = serde_json::from_slice(&fs::read(site.folder.join("here")).unwrap()).unwrap();
    let mut plan: Value = serde_json::from_str(include_str!("plan-v1.json")).unwrap();
    plan["cluster"] = here["cluster"].clone();
    let text = format!("{plan:#}");
    let broken = [
        (text[..text.len() / 2].to_owned(), "not a whole one"),
        (text.replace("\"version\": 1\n}", "\"version\": 2\n}"), "format version 2"),
        (text.replace("reliesOn", "other"), "missing field `reliesOn`"),
        ("{\"changed\": true}".into(), "not a saved plan"),
    ];
    for (text, words) in broken {
        site.write("plan", &text);
        site.run("apply plan").fails(&[words]);
    }
    site.write("plan", &format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")));
    site.run("apply plan").ok();
    assert_eq!((site.history(), site.setting("a")), ("1:deployed".into(), "planned".into()));
}

fn only_a_real_change_upgrades(site: &Site, password: &str) {
    let annotations = "      annotations:\n        sum: {{ include (print .Template.BasePath `/0.yaml`) . | sha256sum }}\n        \
                       time: '{{ now }}'\n      labels:";
    site.chart("c", &[&secret(password), &WEB.replace("      labels:", annotations)]);
    site.write("c/charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0\n");
    site.write("c/charts/sub/templates/a.yaml", &setting("a"));
    let upgrade = |flags: &str, words: &str| {
        let output = site.run(&format!("upgrade --install --if-changed demo c {flags}")).ok();
        assert!(output.lines().next().unwrap().contains(words), "{output}");
    };
    upgrade("--set value=1", "Installing it now");
    let before = versions(site);
    upgrade("--set value=1", "is unchanged");
    upgrade("", "is unchanged");
    upgrade("--set value=2 --dry-run", "values changed: value");
    assert_eq!(versions(site), before);

    if password == LOOKED_UP {
        site.patch("secrets/auth", &json!({"data": {"password": "bmV3"}}));
        upgrade("--dry-run", "needs an upgrade");
    }
    upgrade("--set value=2", "values changed: value");
    upgrade("--set value=2", "is unchanged");
    site.write("c/charts/sub/templates/a.yaml", &setting("b"));
    upgrade("", "objects differ: ConfigMap/b, ConfigMap/a");
    let hook = |word: &str| {
        let data = format!(r#"{{"data": {{"drawn": "{{{{ randAlpha 9 }}}}", "word": "{word}"}},"#);
        site.write(
            "c/charts/sub/templates/hook.yaml",
            &map_hook("hook", "post-upgrade", "0", "hook-succeeded").replacen('{', &data, 1),
        );
    };
    for word in ["new", "changed"] {
        hook(word);
        upgrade("", "the chart's files or hooks changed");
        upgrade("", "is unchanged");
    }
    site.run("upgrade demo c --wait --timeout 1ms").fails(&[]);
    upgrade("", "revision 6 is failed");
    site.write("c/Chart.yaml", "apiVersion: v2\nname: demo\nversion: 1.1.0\n");
    upgrade("", "the chart changed from demo 1.0.0 to demo 1.1.0");
}
