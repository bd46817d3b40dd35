//! Validation against a real API server, on `cases/objects.yaml` with one slip in each trial.

use chartroom_kube_model::json::{entries, items, text};
use chartroom_kube_model::{Catalog, Merge};
use chartroom_test_support::Cluster;
use serde_json::{Value, json};

use crate::load;

/// `VERDICT_TRIALS` asks for more.
const TRIALS: usize = 800;
/// What the cluster holds or how it is set up decides these.
const NOT_ABOUT_THE_OBJECT: [&str; 6] = ["403 ", "404 ", "409 ", "allocate", "not configured", "cluster policy"];

pub fn play(cluster: &Cluster) -> Vec<String> {
    let crd = load("gadget-crd.yaml");
    cluster
        .send("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", "application/json", &crd.to_string())
        .expect("a valid CRD");
    cluster.kubectl(&["wait", "--for=condition=established", "crd/gadgets.example.com"]).expect("the CRD");
    let version = cluster.get("/version").expect("a version");
    let catalog = Catalog::new(text(&version["gitVersion"]), [&crd]);
    let objects = load("objects.yaml");
    let mut places = Vec::new();
    for object in items(&objects) {
        let collection = collection(cluster, object);
        assert_eq!(is_refused(cluster, &collection, object, Merge::ServerSide), Some(false), "{object}");
        let mut pointers = Vec::new();
        collect_pointers(object, "", &mut pointers);
        pointers.retain(|it| !matches!(it.as_str(), "/apiVersion" | "/kind" | "/metadata" | "/metadata/name"));
        places.extend(pointers.into_iter().map(|pointer| (object, collection.clone(), pointer)));
    }

    // A dry run accepts any node port, so these are written.
    for port in [-1, 0, 30_981, 65_536] {
        let spec = json!({"type": "NodePort", "ports": [{"port": 80, "nodePort": port}]});
        let service =
            json!({"apiVersion": "v1", "kind": "Service", "metadata": {"generateName": "node-"}, "spec": spec});
        let path = "/api/v1/namespaces/default/services";
        let is_accepted = cluster.send("POST", path, "application/json", &service.to_string()).is_ok();
        assert_eq!(catalog.validate(&service, Merge::ClientSide).refusals.is_empty(), is_accepted, "{port}");
    }

    let mut random = fastrand::Rng::with_seed(1);
    let mut faults = Vec::new();
    let mut misses = Vec::new();
    let mut refused = 0;
    for _ in 0..std::env::var("VERDICT_TRIALS").map_or(TRIALS, |trials| trials.parse().expect("a number")) {
        let (original, collection, pointer) = random.choice(&places).expect("a place");
        let mut object = (*original).clone();
        let place = object.pointer_mut(pointer).expect("a field");
        *place = random.choice(slips(place)).expect("a slip");
        let trial = format!("{} {pointer} = {place}", original["kind"]);
        let merge = if random.u8(..4) == 0 { Merge::ClientSide } else { Merge::ServerSide };
        match (is_refused(cluster, collection, &object, merge), catalog.validate(&object, merge).refusals.first()) {
            (Some(false), Some(alarm)) => faults.push(format!("false alarm, {merge:?}: {trial}: {}", alarm.why)),
            (Some(true), None) => misses.push(format!("missed, {merge:?}: {trial}")),
            (Some(true), Some(_)) => refused += 1,
            _ => {}
        }
    }
    assert!(refused > 0);
    if misses.len() * 99 > refused {
        faults.extend(misses);
    }
    faults
}

fn collection(cluster: &Cluster, object: &Value) -> String {
    let version = text(&object["apiVersion"]);
    let base = if version.contains('/') { format!("/apis/{version}") } else { format!("/api/{version}") };
    let served = cluster.get(&base).expect("a served API");
    let is_it = |it: &&Value| it["kind"] == object["kind"] && !text(&it["name"]).contains('/');
    let resource = items(&served["resources"]).iter().find(is_it).expect("a served kind");
    let scope = if resource["namespaced"] == true { "/namespaces/default" } else { "" };
    format!("{base}{scope}/{}", text(&resource["name"]))
}

fn is_refused(cluster: &Cluster, collection: &str, object: &Value, merge: Merge) -> Option<bool> {
    let query = "?fieldManager=helm&dryRun=All";
    let answer = match merge {
        Merge::ClientSide => {
            cluster.send("POST", &format!("{collection}{query}"), "application/json", &object.to_string())
        }
        Merge::ServerSide => {
            let path = format!("{collection}/{}{query}&fieldValidation=Strict", text(&object["metadata"]["name"]));
            cluster.send("PATCH", &path, "application/apply-patch+yaml", &object.to_string())
        }
    };
    match answer {
        Err(error) if NOT_ABOUT_THE_OBJECT.iter().any(|words| error.contains(words)) => None,
        answer => Some(answer.is_err()),
    }
}

fn collect_pointers(value: &Value, pointer: &str, found: &mut Vec<String>) {
    let fields = entries(value).map(|(name, child)| (name.replace('/', "~1"), child));
    for (step, child) in fields.chain(items(value).iter().enumerate().map(|(index, item)| (index.to_string(), item))) {
        let pointer = format!("{pointer}/{step}");
        collect_pointers(child, &pointer, found);
        found.push(pointer);
    }
}

/// What might be written in place of `value` by mistake.
fn slips(value: &Value) -> Vec<Value> {
    let mut slips = match value {
        Value::String(text) => {
            let longer = ["_x y", "-x", &"x".repeat(64)].map(|end| json!(format!("{text}{end}")));
            [json!(5), json!(""), json!(text.to_uppercase())].into_iter().chain(longer).collect()
        }
        Value::Array(list) => vec![json!([]), json!("text"), json!([&list[..], &list[..1]].concat())],
        Value::Object(map) => {
            let renamed = map.iter().map(|(name, child)| (format!("{name}s"), child.clone()));
            vec![json!({}), json!([value]), Value::Object(renamed.collect())]
        }
        _ => vec![json!(value.to_string()), json!(-1), json!(0), json!(70000), json!(1.5)],
    };
    slips.push(Value::Null);
    slips
}
