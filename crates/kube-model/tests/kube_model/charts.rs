//! Whole charts: installing one and predicting the same again must find no drift and refuse nothing.

use chartroom_kube_model::{Catalog, Live, Merge, Upgrade};
use chartroom_test_support::{Cluster, Helm};
use chartroom_value::HelmVersion;
use serde_json::Value;

use crate::release::false_alarms;
use crate::{assert_none, list, parse};

/// Charts of the corpus. They are installed with server-side and client-side apply in turn.
const CHARTS: [&str; 4] = ["ingress-nginx", "bitnami-redis", "grafana", "nats"];

#[test]
#[ignore = "needs ../shared"]
fn untouched_releases_have_no_drift() {
    let cluster = Cluster::start();
    let mut faults = Vec::new();
    for (index, chart) in CHARTS.into_iter().enumerate() {
        let archive = format!("{}/../../../shared/corpus/{chart}/chart.tgz", env!("CARGO_MANIFEST_DIR"));
        let name = format!("chart-{index}");
        let merge = [Merge::ServerSide, Merge::ClientSide][index % 2];
        let side = format!("--server-side={}", merge == Merge::ServerSide);
        let install = ["install", &name, &archive, "-n", &name, "--create-namespace", "--no-hooks", &side];
        if let Err(error) = cluster.helm(Helm::V4, &install) {
            faults.push(format!("{chart} does not install: {error}"));
            continue;
        }
        let manifest = cluster.helm(Helm::V4, &["get", "manifest", &name, "-n", &name]).expect("a manifest");
        let file = cluster.path().join("manifest.yaml");
        std::fs::write(&file, &manifest).expect("a file");
        let get = |what: &[&str]| -> Value {
            let json = cluster.kubectl(&[&["get", "-ojson", "--show-managed-fields"], what].concat()).expect("objects");
            serde_json::from_str(&json).expect("JSON")
        };
        cluster.kubectl(&["config", "set-context", "--current", "--namespace", &name]).expect("a kubeconfig");
        let crds = get(&["crds"]);
        let live = get(&["-f", file.to_str().expect("a UTF-8 path")]);
        let catalog = Catalog::new("1.34", list(&crds["items"]));
        let upgrade = Upgrade { merge, ..Upgrade::new(&name, &name, HelmVersion::V4, &catalog) };
        let objects: Vec<_> = manifest
            .split_inclusive("\n---\n")
            .map(|document| parse(document.trim_end_matches("---\n")))
            .filter(Value::is_object)
            .collect();
        for live in list(&live["items"]) {
            let identity = catalog.identity(live, &name);
            let object = objects.iter().find(|object| catalog.identity(object, &name) == identity);
            let mut bare = live.clone();
            bare["metadata"]["managedFields"].take();
            for live in [Live::Present(live), Live::Present(&bare), Live::Unknown] {
                let Ok(prediction) = upgrade.predict(object, object, live) else { continue };
                let mut found = false_alarms(&prediction);
                if prediction.action != chartroom_model::Action::None {
                    found.push(format!("{:?} {:?}", prediction.changes, prediction.refusals));
                }
                faults.extend(found.iter().map(|fault| format!("{chart} {}: {fault}", prediction.identity)));
            }
        }
        println!("{chart}: {} objects", list(&live["items"]).len());
    }
    assert_none(&faults);
}
