use chartroom_model::{Layer, ValueRow};
use serde_json::json;

use crate::support::Case;

const FAMILY: &str = "
-- Chart.yaml --
apiVersion: v2
name: top
version: 1.0.0
dependencies:
  - {name: db, version: 1.0.0, alias: store, import-values: [{child: shared, parent: borrowed}]}
-- values.yaml --
# -- How many pods.
# Two survive a node's loss.
replicas: 2
probe:
  path: /health # Where the kubelet asks.
  port: 80
## @param size Disk size
## @param fast [default: false] Whether to use SSDs
##
size: 1Gi
fast: false
global:
  region: eu
store:
  user: app
-- charts/db/values.yaml --
# The account.
user: root
port: 5432
global:
  region: us
shared:
  host: db.local
-- user/a.yaml --
replicas: 3
probe: null
-- user/b.yaml --
fast: true
replicas: 4
-- set --
size=2Gi
replicas=5
";

fn row(case: &Case, path: &str) -> ValueRow {
    case.explainer().values().into_iter().find(|row| row.path == path).unwrap()
}

fn brief(layer: &Layer) -> String {
    let extra = layer.from.clone().into_iter().chain(layer.value.as_ref().map(ToString::to_string));
    [layer.kind.label().to_owned(), layer.at.to_string()].into_iter().chain(extra).collect::<Vec<_>>().join(", ")
}

fn story(case: &Case, path: &str) -> Vec<String> {
    let row = row(case, path);
    row.origin.iter().chain(&row.beat).map(brief).collect()
}

#[test]
fn a_value_names_the_layer_that_won_and_those_that_it_beat() {
    let case = Case::new(FAMILY);
    assert_eq!(
        story(&case, "replicas"),
        [
            "setting, --set (setting 2)",
            "values file, b.yaml:2, 4",
            "values file, a.yaml:1, 3",
            "chart default, values.yaml:3, 2"
        ]
    );
    assert_eq!(
        story(&case, "store.user"),
        ["parent chart, values.yaml:15", "chart default, charts/db/values.yaml:2, \"root\""]
    );
    assert_eq!(story(&case, "store.port"), ["chart default, charts/db/values.yaml:3"]);
}

#[test]
fn globals_and_imports_say_where_they_came_from() {
    let case = Case::new(FAMILY);
    assert_eq!(
        story(&case, "store.global.region"),
        ["global, values.yaml:13, global.region", "chart default, charts/db/values.yaml:5, \"us\""]
    );
    assert_eq!(story(&case, "borrowed.host"), ["import, charts/db/values.yaml:7, store.shared.host"]);
    let case = Case::new(&format!("{FAMILY}global.region=ap"));
    assert_eq!(story(&case, "store.global.region")[0], "global, --set (setting 3), global.region");
    assert!(row(&case, "store.global.region").changed && !row(&case, "store.port").changed);
}

#[test]
fn a_null_is_named_for_every_key_that_it_deleted() {
    let case = Case::new(FAMILY);
    assert_eq!((row(&case, "probe").user, row(&case, "probe").computed), (Some(json!(null)), None));
    let port = row(&case, "probe.port");
    assert_eq!(port.deleted_by.as_ref().map(brief).unwrap(), "values file, a.yaml:2");
    assert_eq!(story(&case, "probe.port"), ["chart default, values.yaml:6, 80"]);
    assert!(port.changed);
}

#[test]
fn a_key_has_the_comment_that_documents_it_whoever_set_it() {
    let case = Case::new(FAMILY);
    let comment = |path| row(&case, path).comment;
    assert_eq!(comment("replicas").unwrap(), "How many pods.\nTwo survive a node's loss.");
    assert_eq!(comment("probe.path").unwrap(), "Where the kubelet asks.");
    assert_eq!(comment("size").unwrap(), "Disk size");
    assert_eq!(comment("fast").unwrap(), "Whether to use SSDs");
    assert_eq!(comment("store.user").unwrap(), "The account.");
    assert_eq!(comment("store.port"), None);
}

#[test]
fn rows_keep_null_apart_from_absent_through_json() {
    let rows = Case::new(FAMILY).explainer().values();
    assert_eq!(serde_json::from_value::<Vec<ValueRow>>(serde_json::to_value(&rows).unwrap()).unwrap(), rows);
}
