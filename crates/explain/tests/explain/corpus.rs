//! Real charts, which are not part of the project. `.ci/run` runs these tests where `../shared` is there.

use std::fs;
use std::path::{Path, PathBuf};

use chartroom_chart::{Chart, SizeLimits, UserValues, ValuePath, ValuesFile, render, unpack};
use chartroom_explain::{entry_at, remove_at};
use chartroom_model::FindingKind::{InvalidManifest, UnusedValue};
use chartroom_value::{HelmVersion, Map, Value};

use crate::support::{Case, places, set};

fn shared() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared")
}

fn load(folder: &Path) -> Chart {
    let files = unpack(&fs::read(folder.join("chart.tgz")).unwrap(), SizeLimits::default()).unwrap();
    Chart::load(files, HelmVersion::V4, SizeLimits::default()).unwrap()
}

fn values_file(path: &Path) -> ValuesFile {
    ValuesFile { name: path.file_name().unwrap().display().to_string(), text: fs::read(path).unwrap().into() }
}

#[test]
#[ignore = "needs ../shared"]
fn settings_that_helm_accepts_in_silence_are_explained() {
    let shared = shared();
    for (chart, setting, reason) in [
        ("bitnami-redis", "replica.replicacount=5", "did you mean `replica.replicaCount`"),
        ("bitnami-redis", "usePassword=false", "nothing reads this key"),
        (
            "bitnami-redis",
            "metrics.serviceMonitor.enabled=true",
            "by `metrics.enabled` (false) at templates/servicemonitor.yaml:6",
        ),
        (
            "prometheus-kube-prometheus-stack",
            "kubeStateMetrics.replicas=3",
            "the subchart's key is `kube-state-metrics`",
        ),
        (
            "argo-cd",
            "server.metrics.enabled=true,server.metrics.serviceMonitor.enabled=true",
            "needs the API `monitoring.coreos.com/v1`",
        ),
        (
            "argo-cd",
            "server.autoscaling.enabled=true,server.replicas=5",
            "switched off by `server.autoscaling.enabled`",
        ),
    ] {
        let message =
            Case::of(load(&shared.join("corpus").join(chart)), &[], &[set(setting)]).finding(UnusedValue).message;
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_badly_indented_value_is_traced_to_its_line() {
    let shared = shared();
    let file = values_file(&shared.join("examples/redis-bad-indent.yaml"));
    let finding = Case::of(load(&shared.join("corpus/bitnami-redis")), &[file], &[]).finding(InvalidManifest);
    assert_eq!(places(&finding)[..2], ["templates/master/application.yaml:182", "redis-bad-indent.yaml:5"]);
}

/// Whether the output stays the same once `change` has been made to the user's values.
fn renders_alike(case: &Case, change: impl Fn(&Map)) -> bool {
    let user = UserValues { values: case.render.user_values.deep_copy(), ..UserValues::default() };
    change(&user.values);
    let options = chartroom_chart::Options { trace: false, ..case.options.clone() };
    let again = render(&case.chart, user, &options, &mut chartroom_explain::seeded_host(&case.renderer().env));
    again.manifest.is_ok() && again.outputs.iter().map(|it| &it.text).eq(case.render.outputs.iter().map(|it| &it.text))
}

fn flip(values: &Map, path: &ValuePath) {
    let (last, parents) = path.0.split_last().unwrap();
    if let (chartroom_chart::Step::Key(key), Value::Map(parent)) = (last, entry_at(values, parents).unwrap().value)
        && let Some(Value::Bool(flag)) = parent.get(key)
    {
        parent.insert(&**key, !flag);
    }
}

/// Findings are confirmed together; this takes them one at a time, and also flips the booleans among them.
/// `SAMPLE` is how many findings of each values file to try.
#[test]
#[ignore = "needs ../shared"]
fn a_value_that_changes_the_output_is_never_called_unused() {
    let shared = shared();
    let sample = std::env::var("SAMPLE").map_or(2, |count| count.parse().unwrap());
    let mut tried = 0;
    let mut wrong = Vec::new();
    for folder in
        fs::read_dir(shared.join("corpus")).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir())
    {
        let files = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
        for file in files.filter(|path| path.extension().is_some_and(|end| end == "yaml")) {
            let case = Case::of(load(&folder), &[values_file(&file)], &[]);
            let unused = case.explainer().unused(&case.renderer());
            for unused in unused.iter().step_by(unused.len().div_ceil(sample).max(1)) {
                tried += 1;
                if !renders_alike(&case, |values| remove_at(values, &unused.path.0))
                    || !renders_alike(&case, |values| flip(values, &unused.path))
                {
                    wrong.push(format!("{}: {}: {}", file.display(), unused.path, unused.reason));
                }
            }
        }
    }
    assert!(tried > 0 && wrong.is_empty(), "{} of {tried}:\n{}", wrong.len(), wrong.join("\n"));
}
