//! What a review says an upgrade will destroy, break or be refused for.

use chartroom_model::FindingKind::{DataLoss, InvalidManifest, Outage, Ownership, RemovedApi};
use chartroom_model::{Files, FindingKind, InstalledSpec, NamedFile, Review, Severity, UpgradeSpec};
use chartroom_session::{ReviewOptions, Reviewer, portable};
use chartroom_share::Document;
use chartroom_value::HelmVersion;

use crate::{env, load};

/// A chart of these documents. One that starts with `#crds` goes into `crds/`.
fn chart(documents: &[&str]) -> Files {
    let file = |(index, text): (usize, &&str)| {
        let folder = if text.starts_with("#crds") { "crds" } else { "templates" };
        (format!("{folder}/{index}.yaml"), text.as_bytes().to_vec().into())
    };
    let metadata = ("Chart.yaml".to_owned(), b"apiVersion: v2\nname: shop\nversion: 1.0.0\n".to_vec().into());
    documents.iter().enumerate().map(file).chain([metadata]).collect()
}

fn from(old: &[&str]) -> UpgradeSpec {
    let installed = InstalledSpec { charts: vec![chart(old).into()], chart: Some(0), ..InstalledSpec::default() };
    UpgradeSpec { installed: installed.into(), ..UpgradeSpec::default() }
}

fn review(spec: &UpgradeSpec, new: &[&str]) -> Review {
    Reviewer::new(env()).review(&load(&chart(new), HelmVersion::V4), spec, ReviewOptions::default(), &[]).unwrap()
}

fn messages(kind: FindingKind, old: &[&str], new: &[&str]) -> Vec<String> {
    review(&from(old), new).findings.into_iter().filter(|it| it.kind == kind).map(|it| it.message).collect()
}

fn object(kind: &str, name: &str, rest: &str) -> String {
    format!("apiVersion: v1\nkind: {kind}\nmetadata:\n  name: {name}\n{rest}\n")
}

fn workload(kind: &str, name: &str, app: &str, spec: &str, pod: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec:\n  {spec}\n  selector: {{matchLabels: \
         {{app: {app}}}}}\n  template:\n    metadata: {{labels: {{app: {app}}}}}\n    spec:\n      {pod}\n      \
         containers: [{{name: db, image: db}}]\n"
    )
}

const CLAIM: &str = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}";
const NONE: [&str; 0] = [];
const WIDGETS: &str = "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}} }} }
";
const WIDGET: &str = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\ncolour: red\n";

fn set(name: &str, replicas: u32, policy: &str) -> String {
    let spec = format!(
        "replicas: {replicas}\n  persistentVolumeClaimRetentionPolicy: {{{policy}}}\n  volumeClaimTemplates: \
         [{{metadata: {{name: data}}, {CLAIM}}}]"
    );
    workload("StatefulSet", name, "db", &spec, "")
}

#[test]
fn claims_go_with_their_set_or_stay_behind() {
    let script = object("ConfigMap", "scripts", "data: {start.sh: run}");
    assert_eq!(
        messages(DataLoss, &[&set("db", 3, "whenDeleted: Delete"), &script], &[]),
        [
            "`StatefulSet/db` is deleted, and with it 3 claims, from `data-db-0` on, since its retention policy is `Delete`"
        ]
    );
    assert_eq!(messages(DataLoss, &[&set("db", 3, "")], &[]), NONE);
    assert_eq!(
        messages(DataLoss, &[&set("db", 1, "")], &[&set("store", 1, "")]),
        [
            "`StatefulSet/db` is deleted and leaves behind the claim `data-db-0`; `StatefulSet/store` starts without that data"
        ]
    );
    assert_eq!(
        messages(DataLoss, &[&set("db", 3, "")], &[&set("db", 2, "whenScaled: Delete")]),
        [
            "`StatefulSet/db` is scaled down, which deletes the claim `data-db-2`, since its retention policy is `Delete`"
        ]
    );
    assert_eq!(messages(DataLoss, &[&set("db", 3, "")], &[&set("db", 2, "")]), NONE);
}

#[test]
fn storage_is_lost_by_its_reclaim_policy_or_by_being_unmounted() {
    let volume =
        |policy| object("PersistentVolume", "disk", &format!("spec: {{persistentVolumeReclaimPolicy: {policy}}}"));
    assert_eq!(messages(DataLoss, &[&volume("Delete")], &[]).len(), 1);
    assert_eq!(messages(DataLoss, &[&volume("Retain")], &[]), NONE);
    let mounting = |source| workload("Deployment", "web", "web", "", &format!("volumes: [{{name: data, {source}}}]"));
    assert_eq!(
        messages(DataLoss, &[&mounting("persistentVolumeClaim: {claimName: mine}")], &[&mounting("emptyDir: {}")]),
        ["`Deployment/web` leaves behind the claim `mine`, and starts on an empty volume"]
    );
}

#[test]
fn hooks_and_generated_secrets_lose_data_on_every_upgrade() {
    let hook =
        |kind, events, rest| object(kind, "store", &format!("  annotations: {{helm.sh/hook: '{events}'}}\n{rest}"));
    let losses = |document: String| messages(DataLoss, &[&document], &[&document]).len();
    assert_eq!(losses(hook("PersistentVolumeClaim", "pre-install,pre-upgrade", CLAIM)), 1);
    assert_eq!(losses(hook("PersistentVolumeClaim", "pre-install", CLAIM)), 0);
    assert_eq!(losses(hook("Secret", "pre-install,pre-upgrade", "stringData: {key: {{ randAlpha 20 }} }")), 1);
    assert_eq!(losses(hook("Secret", "pre-install,pre-upgrade", "stringData: {key: fixed}")), 0);
    assert_eq!(losses(object("Secret", "db", "stringData: {key: {{ randAlpha 20 }} }")), 1);
}

#[test]
fn a_failure_halfway_can_leave_a_service_without_pods() {
    let service = |app| object("Service", "web", &format!("spec: {{selector: {{app: {app}}}, ports: [{{port: 80}}]}}"));
    let old = [&*service("web"), &workload("Deployment", "web", "web", "", "")];
    assert_eq!(
        messages(Outage, &old, &[&service("shop"), &workload("Deployment", "web", "shop", "", "")]),
        [
            "once the upgrade has failed halfway, `Service/web` selects no pod, where it selected those of `Deployment/web`"
        ]
    );
    assert_eq!(messages(Outage, &old, &[&service("shop"), &workload("Deployment", "shop", "shop", "", "")]), NONE);
}

#[test]
fn a_workload_needs_what_it_mounts_unless_that_is_optional() {
    let map = object("ConfigMap", "settings", "");
    let outages = |optional: bool| {
        let volumes = format!("volumes: [{{name: a, configMap: {{name: settings, optional: {optional}}} }}]");
        let web = workload("Deployment", "web", "web", "", &volumes);
        messages(Outage, &[&web, &map], &[&web])
    };
    assert_eq!(outages(false), ["`Deployment/web` needs `ConfigMap/settings`, which is deleted"]);
    assert_eq!(outages(true), NONE);
}

#[test]
fn what_a_hook_or_the_crds_folder_left_is_not_the_releases() {
    let hook = |policy| {
        object(
            "ServiceAccount",
            "web",
            &format!("  annotations: {{helm.sh/hook: pre-install, helm.sh/hook-delete-policy: {policy}}}"),
        )
    };
    let account = object("ServiceAccount", "web", "");
    assert_eq!(messages(Ownership, &[&hook("before-hook-creation")], &[&account]).len(), 1);
    assert_eq!(messages(Ownership, &[&hook("hook-succeeded")], &[&account]), NONE);
    assert_eq!(messages(Ownership, &[&format!("#crds\n{WIDGETS}")], &[WIDGETS]).len(), 1);
}

#[test]
fn helm_writes_nothing_if_it_cannot_read_the_installed_manifest() {
    let budget =
        |version| format!("apiVersion: policy/{version}\nkind: PodDisruptionBudget\nmetadata: {{name: web}}\n");
    let new = [&*budget("v1"), &object("ConfigMap", "new", "")];
    let mut spec = from(&[&budget("v1beta1")]);
    let refused = review(&spec, &new);
    assert_eq!((refused.findings[0].kind, refused.findings[0].severity), (RemovedApi, Severity::Error));
    assert!(refused.objects.iter().all(|object| object.refused));
    spec.render.options.kube_version = Some("1.24".into());
    assert!(review(&spec, &new).objects.iter().all(|object| !object.refused));
}

#[test]
fn a_crd_must_be_there_before_its_objects_and_reaches_a_shared_review() {
    assert!(messages(InvalidManifest, &[], &[WIDGETS, WIDGET])[0].contains("its CRD comes with the same manifest"));
    let mut spec = from(&[]);
    assert_eq!(review(&spec, &[WIDGET]).findings, []);
    spec.render.options.crds = vec![NamedFile::text("widgets.yaml", WIDGETS.to_owned())];
    let sent = review(&spec, &[WIDGET]);
    assert_eq!(sent.findings[0].message, "`colour` of `Widget/w`: the CRD has no such field here");
    let shared = portable(&load(&chart(&[WIDGET]), HelmVersion::V4), &spec, &sent).unwrap();
    let file = Document::new(&shared, &[]).unwrap().to_file().unwrap();
    let opened = Document::read(file.as_bytes()).unwrap().open(&[]).unwrap();
    assert_eq!(review(&opened.spec, &[WIDGET]).findings, sent.findings);
}

/// Helm 3 and 4 refuse each of these before they store a revision, so none can be installed.
#[test]
fn an_object_without_an_identity_is_blamed_on_its_own_side() {
    let whole = object("ConfigMap", "a", "");
    for (field, line) in [("v1", 1), ("ConfigMap", 2), (" a", 4)] {
        let broken = whole.replace(&format!("{field}\n"), "\n");
        let problem = |old: &str, new: &str| {
            let new = load(&chart(&[new]), HelmVersion::V4);
            Reviewer::new(env()).review(&new, &from(&[old]), ReviewOptions::default(), &[]).unwrap_err()
        };

        let findings = problem(&whole, &broken).review.unwrap().findings;
        let at = &findings[0].at[0];
        assert_eq!((findings[0].kind, &*at.file, at.line), (InvalidManifest, "templates/0.yaml", line));

        let mended = problem(&broken, &whole);
        assert!(mended.message.starts_with("on the installed side: shop/templates/0.yaml: the object has no"));
        assert!(mended.review.is_none(), "nothing may say that the upgrade fails");
    }
}

#[test]
fn a_kind_is_missing_only_from_a_whole_list_of_apis() {
    let errors = |apis: &str| {
        let mut spec = from(&[]);
        spec.render.options.api_versions = apis.split(' ').map(str::to_owned).collect();
        review(&spec, &[WIDGET]).findings.len()
    };
    let whole = "v1/Node v1/PodTemplate apps/v1/ControllerRevision example.com/v1";
    assert_eq!([errors("example.com/v1"), errors(whole), errors(&format!("{whole} example.com/v1/Widget"))], [0, 1, 0]);
}

#[test]
fn another_namespace_is_an_assumption_unless_the_chart_makes_it() {
    let map = object("ConfigMap", "rules", "  namespace: monitoring");
    let assumed = |new: &[&str]| {
        let assumptions = review(&from(&[]), new).assumptions.into_iter();
        assumptions.filter(|it| it.why.contains("another namespace")).flat_map(|it| it.objects).collect::<Vec<_>>()
    };
    assert_eq!(assumed(&[&map]), ["ConfigMap/rules"]);
    assert!(assumed(&[&map, &object("Namespace", "monitoring", "")]).is_empty());
}
