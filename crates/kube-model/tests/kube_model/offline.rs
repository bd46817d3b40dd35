//! What is said when something was not given, and the parts that need no cluster.

use chartroom_kube_model::{AssumptionKind, Catalog, Error, Live, Merge, Prediction, RefusalKind, Upgrade};
use chartroom_model::{Action, FieldFate};
use chartroom_value::HelmVersion;
use serde_json::{Value, json};

use crate::parse;

fn predict(old: &Value, new: &Value, live: Live) -> Prediction {
    let catalog = Catalog::default();
    Upgrade::new("demo", "default", HelmVersion::V4, &catalog).predict(Some(old), Some(new), live).unwrap()
}

fn changes(prediction: &Prediction) -> Vec<(String, FieldFate)> {
    prediction.changes.iter().map(|change| (change.path.to_string(), change.kind)).collect()
}

fn assumptions(prediction: &Prediction) -> Vec<AssumptionKind> {
    prediction.assumptions.iter().map(|assumption| assumption.kind).collect()
}

fn secret(rest: &str) -> Value {
    parse(&format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: db}}\n{rest}"))
}

#[test]
fn the_old_manifest_stands_in_for_the_live_object() {
    let prediction = predict(&secret("data: {a.txt: YQ==}"), &secret("type: example.com/x"), Live::Unknown);
    assert_eq!(
        changes(&prediction),
        [(r#"data["a.txt"]"#.into(), FieldFate::Removed), ("type".into(), FieldFate::Changed)]
    );
    assert_eq!(prediction.refusals[0].kind, RefusalKind::ImmutableField);
    assert_eq!(assumptions(&prediction), [AssumptionKind::LiveObject]);
    assert_eq!(serde_json::from_value::<Prediction>(json!(prediction)).unwrap(), prediction);
}

#[test]
fn a_conflict_is_only_possible_without_managed_fields() {
    let manifest = secret("data: {key: Y2hhcnQ=}");
    let mut live = predict(&manifest, &manifest, Live::Unknown).after.unwrap();
    live["data"]["key"] = "aGFuZA==".into();
    let prediction = predict(&manifest, &manifest, Live::Present(&live));
    assert_eq!(changes(&prediction), [("data.key".into(), FieldFate::PossibleConflict)]);
    assert_eq!(assumptions(&prediction), [AssumptionKind::ManagedFields]);
    assert_eq!((prediction.refusals.len(), Merge::of_live(&live)), (0, None));
}

#[test]
fn managed_fields_give_away_the_list_keys_of_a_missing_crd() {
    let widget = |parts| {
        parse(&format!("{{apiVersion: a.io/v1, kind: Widget, metadata: {{name: w}}, spec: {{parts: {parts}}}}}"))
    };
    let manifest = widget("[{id: 1}]");
    let mut live = predict(&manifest, &manifest, Live::Unknown).after.unwrap();
    live["spec"]["parts"] = json!([{"id": 1}, {"id": 2}]);
    let entry = |manager, operation, id: u8| {
        let fields = json!({"f:spec": {"f:parts": {format!("k:{{\"id\":{id}}}"): {".": {}, "f:id": {}}}}});
        json!({"manager": manager, "operation": operation, "fieldsV1": fields})
    };
    live["metadata"]["managedFields"] = json!([entry("helm", "Apply", 1), entry("hand", "Update", 2)]);
    let prediction = predict(&manifest, &manifest, Live::Present(&live));
    assert_eq!(changes(&prediction), [("spec.parts[id=2]".into(), FieldFate::KeptDrift)]);
    assert_eq!((prediction.action, assumptions(&prediction)), (Action::None, vec![AssumptionKind::Crd]));
    assert_eq!(Merge::of_live(&live), Some(Merge::ServerSide));
}

#[test]
fn a_diff_matches_items_by_key_and_quantities_by_amount() {
    let pod = |containers| parse(&format!("{{apiVersion: v1, kind: Pod, spec: {{containers: {containers}}}}}"));
    let old = pod("[{name: a, resources: {limits: {cpu: 1000m}}, ports: [{containerPort: 80}]}, {name: b}]");
    let new =
        pod("[{name: b, env: []}, {name: a, resources: {limits: {cpu: 1}}, ports: [{containerPort: 80, name: web}]}]");
    let differences = Catalog::default().diff(&old, &new).unwrap();
    let found: Vec<_> = differences.iter().map(|each| (each.path.to_string(), each.reordered)).collect();
    let port = "spec.containers[name=a].ports[containerPort=80,protocol=TCP].name";
    assert_eq!(found, [(port.into(), false), ("spec.containers".into(), true)]);
}

#[test]
fn identities_know_scopes_and_name_what_is_missing() {
    let catalog = Catalog::default();
    let role =
        |kind| json!({"apiVersion": "rbac.authorization.k8s.io/v1beta1", "kind": kind, "metadata": {"name": "r"}});
    assert_eq!(catalog.identity(&role("Role"), "ns").unwrap().namespace.as_deref(), Some("ns"));
    assert_eq!(catalog.identity(&role("ClusterRole"), "ns").unwrap().namespace, None);
    assert_eq!(catalog.is_namespaced("example.com", "Service"), None);
    assert_eq!(
        catalog.identity(&json!({"apiVersion": "v1", "kind": "Pod"}), "ns"),
        Err(Error::Missing("metadata.name"))
    );
    let deep = (0..300).fold(json!(1), |inner, _| json!([inner]));
    assert_eq!(catalog.diff(&deep, &deep), Err(Error::TooDeep));
}

#[test]
fn values_of_the_wrong_shape_are_refused_without_a_panic() {
    let shapes = [json!(1), json!("x"), json!([1, null, [2]]), json!({"a": [{}]}), json!([{"name": {}}]), json!(null)];
    let catalog = Catalog::default();
    for (kind, field) in [("Pod", "containers"), ("Service", "ports")] {
        let object =
            |shape| json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": "x"}, "spec": {field: shape}});
        for (old, new) in shapes.iter().flat_map(|old| shapes.iter().map(move |new| (old, new))) {
            for version in [HelmVersion::V3, HelmVersion::V4] {
                let upgrade = Upgrade::new("demo", "default", version, &catalog);
                let prediction = upgrade.predict(Some(&object(old)), Some(&object(new)), Live::Unknown).unwrap();
                assert!(new.is_null() || !prediction.refusals.is_empty(), "{kind} {new}");
            }
        }
    }
}
