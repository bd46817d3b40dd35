//! Predictions against what real Helm and a real API server then do.

mod charts;
mod offline;
mod random;
mod release;
mod tables;
mod verdicts;

use std::fs;
use std::path::Path;

use chartroom_test_support::Cluster;
use chartroom_value::{Origin, yaml};
use serde::Serialize;
use serde_json::Value;

fn parse(text: &str) -> Value {
    let value = yaml::parse(text.as_bytes(), Origin::default()).expect("YAML");
    serde_json::to_value(value).expect("JSON")
}

fn load(name: &str) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kube_model/cases").join(name);
    parse(&fs::read_to_string(path).expect("a case file"))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The name that a kind of change, refusal or action is serialised as.
fn name_of(kind: impl Serialize) -> String {
    text(&serde_json::to_value(kind).expect("JSON")).to_owned()
}

fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

/// One test, so that one cluster serves and is stopped at the end. `MERGE_SEEDS=10..20` plays only those seeds.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs kube-apiserver, which is released for Linux only")]
fn predictions_equal_what_helm_does() {
    let cluster = Cluster::start();
    let crd = load("widget-crd.yaml");
    let path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
    cluster.send("POST", path, "application/json", &crd.to_string()).expect("a valid CRD");
    cluster.kubectl(&["wait", "--for=create", "crd/widgets.example.com"]).expect("the CRD");

    let faults = match std::env::var("MERGE_SEEDS") {
        Ok(range) => {
            let (from, to) = range.split_once("..").expect("a range of seeds");
            random::play(&cluster, &crd, from.parse().expect("a number")..to.parse().expect("a number"))
        }
        Err(_) => [tables::play(&cluster, &crd), random::play(&cluster, &crd, 0..3)].concat(),
    };
    assert_none(&faults);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs kube-apiserver, which is released for Linux only")]
fn validation_equals_what_the_server_refuses() {
    let cluster = Cluster::start();
    assert_none(&verdicts::play(&cluster));
}
