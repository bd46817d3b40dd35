//! Large public charts install and upgrade to the same objects as with Helm. They are kept outside this repository.

use std::path::{Path, PathBuf};

use chartroom_test_support::Helm;
use serde_json::{Map, Value};

use crate::Case;
use crate::interchange::differences;
use crate::site::{Outcome, Site};

pub const CASES: &[Case] = &[
    ("corpus-prometheus", |site| {
        let chart = "prometheus-kube-prometheus-stack";
        compare(
            site,
            [chart, chart],
            ["--set grafana.adminPassword=fixed", "--reuse-values --set alertmanager.enabled=false"],
        );
    }),
    ("corpus-argo-cd", |site| compare(site, ["argo-cd-5.55.0", "argo-cd-6.0.0"], ["--set crds.keep=false", ""])),
    ("corpus-ingress", |site| compare(site, ["ingress-nginx-4.11.3", "ingress-nginx"], ["--server-side=false", ""])),
    ("corpus-redis", |site| {
        compare(site, ["bitnami-redis-19.6.4", "bitnami-redis"], ["--set auth.password=fixed", ""])
    }),
    ("corpus-traefik", |site| {
        compare(
            site,
            ["traefik", "traefik"],
            ["--server-side=false", "--server-side=true --set deployment.replicas=2"],
        );
    }),
];

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus")
}

/// Installs the first chart and upgrades to the second, each with its flags. Hooks are off, as no Job would end.
fn compare(site: &Site, charts: [&str; 2], flags: [&str; 2]) {
    let play = |tool: &dyn Fn(&str) -> Outcome| {
        let seen = [("install", 0), ("upgrade", 1)].map(|(verb, step)| {
            let chart = folder().join(charts[step]).join("chart.tgz");
            let release = tool(&format!("{verb} demo '{}' --no-hooks -o json {}", chart.display(), flags[step])).json();
            live_objects(site, release["manifest"].as_str().unwrap())
        });
        tool("uninstall demo --no-hooks --wait").ok();
        seen
    };
    let own = play(&|line| site.run(line));
    let helms = play(&|line| site.helm(Helm::V4, line));
    assert_ne!(own[0], own[1], "the upgrade must change something");
    let faults = [differences(&own[0], &helms[0], "install"), differences(&own[1], &helms[1], "upgrade")].concat();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// By kind and name, with who manages each field, and without what the server picks.
fn live_objects(site: &Site, manifest: &str) -> Value {
    site.write("manifest.yaml", manifest);
    let file = site.folder.join("manifest.yaml");
    // With -n, kubectl would refuse the objects of other namespaces.
    let mut config: Value = serde_json::from_slice(&std::fs::read(site.cluster.kubeconfig()).unwrap()).unwrap();
    config["contexts"][0]["context"]["namespace"] = site.namespace.into();
    site.write("kubeconfig", &config.to_string());
    let flags = [
        format!("--kubeconfig={}", site.folder.join("kubeconfig").display()),
        format!("--filename={}", file.display()),
    ];
    let list = site.cluster.kubectl(&["get", "-ojson", "--show-managed-fields", &flags[0], &flags[1]]).unwrap();
    let mut list: Value = serde_json::from_str(&list).unwrap();
    let named = |object: &mut Value| {
        without_noise(object);
        (format!("{}/{}", object["kind"], object["metadata"]["name"]), object.take())
    };
    list["items"].as_array_mut().unwrap().iter_mut().map(named).collect::<Map<_, _>>().into()
}

fn without_noise(value: &mut Value) {
    const NOISE: &str =
        "uid resourceVersion creationTimestamp time status clusterIP clusterIPs nodePort healthCheckNodePort";
    match value {
        Value::Array(items) => {
            items.retain(|item| item["manager"] != "kube-apiserver");
            items.iter_mut().for_each(without_noise);
        }
        Value::Object(fields) => {
            fields.retain(|name, _| !NOISE.split(' ').any(|noise| noise == name));
            fields.values_mut().for_each(without_noise);
        }
        _ => {}
    }
}
