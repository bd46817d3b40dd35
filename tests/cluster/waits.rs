//! Hooks and `--wait`. Nothing runs in the cluster, so each case plays the controllers.

use chartroom_test_support::Helm;
use serde_json::{Value, json};

use crate::Case;
use crate::proxy::{self, Verdict};
use crate::site::{Site, WEB, map_hook, setting, until};

pub const CASES: &[Case] = &[
    ("wait-job-hook", a_job_hook_is_waited_for_in_its_turn),
    ("wait-failed-hook", a_failed_hook_stops_the_upgrade),
    ("wait-ready", wait_ends_when_the_objects_are_ready),
    ("wait-states", each_kind_is_as_unready_as_helm_finds_it),
    ("wait-legacy", helm_3_waits_by_its_own_rules),
    ("wait-rollback", a_timeout_is_undone_on_request),
];

pub fn job_hook(events: &str, policy: &str) -> String {
    let annotations = json!({"helm.sh/hook": events, "helm.sh/hook-delete-policy": policy});
    let pod = json!({"spec": {"restartPolicy": "Never", "containers": [{"name": "job", "image": "job"}]}});
    let metadata = json!({"name": "migrate", "annotations": annotations});
    format!("{:#}", json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": {"template": pod}}))
}

fn conditions(names: &[&str]) -> Value {
    names.iter().map(|name| json!({"type": name, "status": "True", "reason": "NewReplicaSetAvailable"})).collect()
}

pub fn end_job(site: &Site, succeeds: bool) {
    until("the Job exists", || !site.get("jobs/migrate").is_null());
    let time = "2026-01-01T00:00:00Z";
    let status = match succeeds {
        true => {
            json!({"startTime": time, "completionTime": time, "succeeded": 1, "conditions": conditions(&["SuccessCriteriaMet", "Complete"])})
        }
        false => json!({"startTime": time, "failed": 1, "conditions": conditions(&["FailureTarget", "Failed"])}),
    };
    site.patch("jobs/migrate/status", &json!({"status": status}));
}

pub fn make_ready(site: &Site) {
    let status = json!({
        "observedGeneration": site.get("deployments/web")["metadata"]["generation"], "replicas": 1, "updatedReplicas": 1,
        "readyReplicas": 1, "availableReplicas": 1, "conditions": conditions(&["Available", "Progressing"]),
    });
    site.patch("deployments/web/status", &json!({"status": status}));
}

fn exist<const N: usize>(site: &Site, objects: [&str; N]) -> [bool; N] {
    objects.map(|object| !site.get(object).is_null())
}

fn a_job_hook_is_waited_for_in_its_turn(site: &Site) {
    let first = map_hook("z-first", "pre-install", "-1", "hook-succeeded");
    let last = map_hook("a-last", "pre-install", "5", "before-hook-creation");
    site.chart("c", &[&setting("main"), &first, &last, &job_hook("pre-install", "hook-succeeded")]);
    let objects = ["configmaps/z-first", "jobs/migrate", "configmaps/a-last", "configmaps/main"];
    let install = proxy::run(site, "install demo c -o json", |request| {
        if request.watches("jobs") {
            assert_eq!(exist(site, objects), [true, true, false, false]);
            end_job(site, true);
        }
        Verdict::Pass
    });
    assert!(install.stderr.contains("waiting  Job/migrate (Job in progress)"), "{install:?}");
    assert!(install.json()["hooks"].as_array().unwrap().iter().all(|hook| hook["last_run"]["phase"] == "Succeeded"));
    assert_eq!(exist(site, objects), [false, false, true, true]);
    assert_eq!(site.history(), "1:deployed");
}

fn a_failed_hook_stops_the_upgrade(site: &Site) {
    let first = map_hook("first", "pre-upgrade", "-1", "hook-succeeded");
    site.chart("c", &[&setting("main"), &first, &job_hook("pre-upgrade", "hook-failed")]);
    site.run("install demo c --set value=1").ok();
    let upgrade = site.start("upgrade demo c --set value=2");
    end_job(site, false);
    upgrade.end().fails(&["pre-upgrade hooks failed", "Job Failed"]);
    assert_eq!(exist(site, ["configmaps/first", "jobs/migrate"]), [false, false]);
    site.run("upgrade demo c --set value=2 --timeout 200ms").fails(&["Job in progress", "context deadline exceeded"]);
    assert_eq!((site.history(), site.setting("main")), ("1:deployed 2:failed 3:failed".into(), "1".into()));
    site.run("upgrade demo c --set value=2 --no-hooks").ok();
}

fn wait_ends_when_the_objects_are_ready(site: &Site) {
    site.chart("c", &[WEB, &map_hook("after", "post-install", "0", "before-hook-creation")]);
    let install = proxy::run(site, "install demo c --wait", |request| {
        if request.watches("deployments") {
            assert_eq!((site.history(), exist(site, ["configmaps/after"])), ("1:pending-install".into(), [false]));
            make_ready(site);
        }
        Verdict::Pass
    });
    assert_eq!(install.stderr, "  waiting  Deployment/web (Replicas: 0/1)\n    ready  Deployment/web\n");
    assert_eq!((site.history(), exist(site, ["configmaps/after"])), ("1:deployed".into(), [true]));
    site.run("upgrade demo c --set value=2 --wait --timeout 200ms").fails(&["latest observed generation is 1"]);
}

fn each_kind_is_as_unready_as_helm_finds_it(site: &Site) {
    let pod = json!({"containers": [{"name": "app", "image": "app"}]});
    let labels = json!({"app": "x"});
    let workload =
        json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}});
    let job = json!({"template": {"spec": {"restartPolicy": "Never", "containers": pod["containers"]}}});
    let objects = [
        ("apps/v1", "Deployment", &workload),
        ("apps/v1", "StatefulSet", &workload),
        ("apps/v1", "DaemonSet", &workload),
        ("apps/v1", "ReplicaSet", &workload),
        ("batch/v1", "Job", &job),
        ("v1", "Pod", &pod),
        ("v1", "Service", &json!({"type": "LoadBalancer", "ports": [{"port": 80}]})),
        (
            "v1",
            "PersistentVolumeClaim",
            &json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}),
        ),
    ];
    let documents = objects.map(|(api, kind, spec)| {
        format!("{:#}", json!({"apiVersion": api, "kind": kind, "metadata": {"name": "x"}, "spec": spec}))
    });
    site.chart("c", &[&documents.join("\n---\n")]);
    let unready = |error: String| {
        let mut kinds: Vec<_> = error
            .split("Error: ")
            .last()
            .unwrap()
            .split("resource ")
            .skip(1)
            .map(|it| it.split('/').next().unwrap().to_owned())
            .collect();
        kinds.sort();
        kinds
    };
    let own = unready(site.run("install demo c --wait --timeout 100ms").fails(&["context deadline exceeded"]));
    // Helm lists every object, as Unknown, if its time is up before its watches have started.
    let helms = |seconds| site.helm(Helm::V4, &format!("upgrade demo c --wait --timeout {seconds}s")).fails(&[]);
    assert_eq!(own, unready([2, 10, 60].into_iter().map(helms).find(|error| !error.contains("Unknown")).unwrap()));
}

fn helm_3_waits_by_its_own_rules(site: &Site) {
    let gate =
        "{apiVersion: v1, kind: Service, metadata: {name: gate}, spec: {type: LoadBalancer, ports: [{port: 80}]}}";
    site.chart("c", &[&WEB.replacen("spec:", "spec:\n  replicas: 4", 1), gate]);
    site.run_as(Helm::V3, "install demo c").ok();
    let web = site.get("deployments/web");
    let owner = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": web["metadata"]["uid"], "controller": true});
    let metadata = json!({"name": "web-1", "labels": {"app": "web"}, "ownerReferences": [owner]});
    site.create("replicasets", &json!({"metadata": metadata, "spec": web["spec"]}));
    site.patch("deployments/web/status", &json!({"status": {"observedGeneration": 1}}));
    let ready = |count: u8| {
        let status = json!({"observedGeneration": 1, "replicas": 4, "readyReplicas": count});
        site.patch("replicasets/web-1/status", &json!({"status": status}));
    };
    ready(2);
    site.run("upgrade demo c --wait=legacy --timeout 100ms").fails(&["Ready: 2/3", "load balancer has no address"]);
    ready(3);
    site.helm(Helm::V3, "upgrade demo c --wait --timeout 1s").fails(&[]);
    site.patch("services/gate/status", &json!({"status": {"loadBalancer": {"ingress": [{"hostname": "gate.test"}]}}}));
    site.helm(Helm::V3, "upgrade demo c --wait --timeout 1m").ok();
    site.run_as(Helm::V3, "upgrade demo c --wait --timeout 100ms").ok();
}

fn a_timeout_is_undone_on_request(site: &Site) {
    site.chart("one", &[&setting("a")]);
    site.chart("two", &[&setting("a"), WEB]);
    site.run("install demo two --rollback-on-failure --timeout 200ms").fails(&["has been uninstalled"]);
    assert_eq!((site.run("list -q").ok(), exist(site, ["configmaps/a"])), (String::new(), [false]));

    site.run("install demo one --set value=1").ok();
    site.run("upgrade demo two --set value=2 --atomic --timeout 200ms").fails(&["has been rolled back", "not ready"]);
    assert_eq!(site.history(), "1:superseded 2:failed 3:deployed");
    assert_eq!((site.setting("a"), exist(site, ["deployments/web"])), ("1".into(), [false]));

    site.run("upgrade demo two --set value=3 --wait --timeout 200ms --cleanup-on-fail --history-max 2").fails(&[]);
    assert_eq!((site.setting("a"), exist(site, ["deployments/web"])), ("3".into(), [false]));
    assert_eq!(site.history(), "3:deployed 4:failed");
}
