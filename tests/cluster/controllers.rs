//! chartroom beside Helm in a cluster with kube-controller-manager, where Jobs run, owners take their dependents with
//! them, and namespaces go. The cases play only the kubelet.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use chartroom_test_support::Helm;
use serde_json::{Value, json};

use crate::Case;
use crate::interchange::differences;
use crate::site::{MERGE_PATCH, Outcome, Site, setting, until};

pub const CASES: &[Case] = &[
    ("controllers-hooks-4", |site| hooks(site, Helm::V4)),
    ("controllers-hooks-3", |site| hooks(site, Helm::V3)),
    ("controllers-wait-4", |site| waits(site, Helm::V4, "--rollback-on-failure")),
    ("controllers-wait-3", |site| waits(site, Helm::V3, "--atomic")),
    ("controllers-uninstall", uninstalls),
];

/// A step's command, which must fail if it starts with `!`, and the objects that are there once the controllers rest.
type Step<'a> = (&'a str, &'a str);

const KINDS: [&str; 5] = ["configmaps", "deployments", "jobs", "persistentvolumeclaims", "statefulsets"];

/// The image says how the pod fares: `good`, `bad` or `stuck`.
fn pod(restart: &str) -> Value {
    let container = json!({"name": "main", "image": "{{ .Values.image | default `good` }}"});
    json!({"metadata": {"labels": {"app": restart}}, "spec": {"restartPolicy": restart, "containers": [container]}})
}

fn object(kind: &str, name: &str, annotations: Value, spec: Value) -> String {
    let api = if kind == "Job" { "batch/v1" } else { "apps/v1" };
    let metadata = json!({"name": name, "annotations": annotations});
    format!("{:#}", json!({"apiVersion": api, "kind": kind, "metadata": metadata, "spec": spec}))
}

fn job(name: &str, events: &str, policy: &str, lifetime: Option<u32>) -> String {
    let spec = json!({"backoffLimit": 0, "ttlSecondsAfterFinished": lifetime, "template": pod("Never")});
    object("Job", name, json!({"helm.sh/hook": events, "helm.sh/hook-delete-policy": policy}), spec)
}

fn workload(kind: &str, name: &str, mut spec: Value) -> String {
    spec["selector"] = json!({"matchLabels": {"app": name}});
    spec["template"] = pod("Always");
    spec["template"]["metadata"]["labels"]["app"] = name.into();
    object(kind, name, json!({}), spec)
}

fn hooks(site: &Site, helm: Helm) {
    let before = job("before", "pre-install,pre-upgrade", "before-hook-creation,hook-succeeded", None);
    site.chart("c", &[&setting("a"), &before, &job("last", "pre-delete", "before-hook-creation", None)]);
    site.chart("brief", &[&setting("b"), &job("brief", "pre-upgrade", "before-hook-creation", Some(0))]);
    let mut steps = vec![
        ("install demo c --set value=1", "configmaps/a"),
        ("! upgrade demo c --set value=2,image=bad", "configmaps/a jobs/before"),
        ("upgrade demo c --set value=3", "configmaps/a"),
    ];
    // Helm 3 takes the removal of a hook for its success if it is late to see the failure.
    if helm == Helm::V4 {
        steps.push(("! upgrade demo brief --set image=bad", "configmaps/a"));
    }
    steps.push(("upgrade demo c --set value=4", "configmaps/a"));
    steps.push(("uninstall demo", "jobs/last"));
    compare(site, helm, &steps);
}

fn waits(site: &Site, helm: Helm, undo: &str) {
    site.chart("c", &[&setting("a"), &workload("Deployment", "web", json!({}))]);
    let hook = job("check", "post-install,post-upgrade", "hook-succeeded,hook-failed", None);
    site.chart("checked", &[&setting("a"), &workload("Deployment", "web", json!({})), &hook]);
    let all = "configmaps/a deployments/web";
    let steps = [
        (&*format!("! install demo checked --set image=bad {undo}"), ""),
        ("install demo c --set value=1 --wait", all),
        (&format!("! upgrade demo checked --set value=2,image=bad {undo}"), all),
        ("! upgrade demo c --set value=3,image=stuck --wait --timeout 2s", all),
        ("rollback demo 1 --wait", all),
        ("uninstall demo --wait", ""),
    ];
    compare(site, helm, &steps);
}

fn uninstalls(site: &Site) {
    let set = |name, when_deleted: &str| {
        let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
        let spec = json!({
            "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim}],
            "persistentVolumeClaimRetentionPolicy": {"whenDeleted": when_deleted},
        });
        workload("StatefulSet", name, spec)
    };
    site.chart("c", &[&set("goes", "Delete"), &set("stays", "Retain")]);
    site.chart("space", &["{apiVersion: v1, kind: Namespace, metadata: {name: '{{ .Release.Namespace }}-own'}}"]);
    let kept = "persistentvolumeclaims/data-stays-0";
    let claims = &format!("persistentvolumeclaims/data-goes-0 {kept}");
    let all = &format!("{claims} statefulsets/goes statefulsets/stays");
    let steps = [
        ("install demo c --wait", &**all),
        ("uninstall demo --wait --cascade foreground", kept),
        ("install demo space", kept),
        ("uninstall demo --wait", kept),
        ("install demo c --wait", all),
        ("uninstall demo --cascade orphan --wait", claims),
    ];
    compare(site, Helm::V4, &steps);
}

/// Both tools take all the steps, and must leave the same records and objects after each.
fn compare(site: &Site, helm: Helm, steps: &[Step]) {
    let play = |tool: &dyn Fn(&str) -> Outcome| {
        let take = |&(line, objects): &Step| {
            let outcome = tool(line.trim_start_matches("! "));
            assert_eq!(outcome.status, Some(line.starts_with('!').into()), "{line}: {outcome:#?}");
            let is_ready = |web: &Value| web.is_null() || web["status"]["readyReplicas"] == 1;
            assert!(line.starts_with('!') || is_ready(&site.get("deployments/web")), "{line} did not wait");
            until(&format!("{line} leaves {objects:?}"), || names(site, &KINDS) == objects);
            let image = site.get("deployments/web")["spec"]["template"]["spec"]["containers"][0]["image"].clone();
            json!([line, records(site), site.setting("a"), image, own_namespace(site)])
        };
        let seen: Value = steps.iter().map(take).collect();
        let all = [&KINDS[..], &["pods", "controllerrevisions"]].concat();
        all.iter().for_each(|kind| site.delete(&format!("{kind}?propagationPolicy=Background")));
        until("all is gone", || names(site, &all).is_empty() && own_namespace(site).is_none());
        seen
    };
    let real = |line: &str| {
        let mut outcome = site.helm(helm, line);
        // Helm 4 now and then stops watching a deletion before its time is up, and then reports it as an error.
        if outcome.stderr.contains("still exists") && !outcome.stderr.contains("deadline exceeded") {
            outcome.status = Some(0);
        }
        outcome
    };
    let faults = with_kubelet(site, || differences(&play(&|line| site.run_as(helm, line)), &play(&real), ""));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The phase of the namespace that a chart brings along.
fn own_namespace(site: &Site) -> Option<Value> {
    Some(site.cluster.get(&format!("/api/v1/namespaces/{}-own", site.namespace))?["status"]["phase"].clone())
}

fn list(site: &Site, kind: &str) -> Vec<Value> {
    site.get(kind)["items"].as_array().unwrap().clone()
}

fn names(site: &Site, kinds: &[&str]) -> String {
    let name = |kind, object: &Value| format!("{kind}/{}", object["metadata"]["name"].as_str().unwrap());
    let all = kinds.iter().flat_map(|kind| list(site, kind).into_iter().map(move |object| name(kind, &object)));
    all.filter(|name| name != "configmaps/kube-root-ca.crt").collect::<Vec<_>>().join(" ")
}

fn records(site: &Site) -> Value {
    let record = |secret: &Value| {
        let release = chartroom_release::decode(secret["data"]["release"].as_str().unwrap()).unwrap();
        json!([release.version, release.info.status, release.info.description.split(':').next()])
    };
    list(site, "secrets").iter().map(record).collect()
}

fn with_kubelet<T>(site: &Site, work: impl FnOnce() -> T) -> T {
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::SeqCst) {
                // Slowly, so that each tool has begun to watch before a pod ends.
                let pending = list(site, "pods");
                thread::sleep(Duration::from_millis(500));
                pending.iter().filter(|pod| pod["status"]["phase"] == "Pending").for_each(|pod| start(site, pod));
            }
        });
        let outcome = panic::catch_unwind(AssertUnwindSafe(work));
        is_over.store(true, Ordering::SeqCst);
        outcome.unwrap()
    })
}

fn start(site: &Site, pod: &Value) {
    let status = match (pod["spec"]["restartPolicy"].as_str(), pod["spec"]["containers"][0]["image"].as_str()) {
        (_, Some("stuck")) => return,
        (Some("Never"), Some("bad")) => json!({"phase": "Failed"}),
        (Some("Never"), _) => json!({"phase": "Succeeded"}),
        _ => json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}),
    };
    let path = site.path(&format!("pods/{}/status", pod["metadata"]["name"].as_str().unwrap()));
    // The pod may have gone meanwhile.
    let _ = site.cluster.send("PATCH", &path, MERGE_PATCH, &json!({"status": status}).to_string());
}
