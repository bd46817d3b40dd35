//! Where a refusal points, and what is no error. Which objects a server refuses is tested in `kube-model`.

use chartroom_explain::Crds;
use chartroom_model::FindingKind::{InvalidManifest, RemovedApi, UncheckedKind};
use chartroom_model::{NamedFile, Severity};
use chartroom_value::HelmVersion;

use crate::support::{Case, places};

const POD: &str = "-- templates/pod.yaml --
apiVersion: v1
kind: Pod
metadata:
  name: web
  annotations:
    {{- toYaml .Values.annotations | nindent 4 }}
spec:
  containers:
    - name: web
      image: web
      securityContext:
        {{- toYaml .Values.context | nindent 8 }}
";

const WIDGET_CRD: &str = "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            size: {type: integer, x-kubernetes-validations: [{rule: self < 10, message: too large}]}
";
const WIDGET: &str =
    "-- templates/widget.yaml --\napiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nsize: 12\n";

#[test]
fn a_refusal_points_at_the_users_line_and_then_at_the_template() {
    let finding = Case::new(&format!("{POD}-- user/mine.yaml --\nannotations:\n  path: /\n  port: 9090"))
        .finding(InvalidManifest);
    assert_eq!(
        finding.message,
        "`metadata.annotations.port` of `Pod/web`: it must be a string, and is a number; put it in quotes. It comes \
         from `annotations.port`"
    );
    assert_eq!(places(&finding), ["mine.yaml:3", "templates/pod.yaml:6"]);
    assert_eq!(finding.severity, Severity::Error);
}

#[test]
fn an_unknown_field_is_only_a_warning_under_helm_3() {
    let chart = format!("{POD}-- user/mine.yaml --\ncontext:\n  runAsUser: 1\n  fsGroup: 2");
    for (helm, severity) in [(HelmVersion::V4, Severity::Error), (HelmVersion::V3, Severity::Warning)] {
        let finding = Case::with_helm(&chart, helm).finding(InvalidManifest);
        assert_eq!((finding.severity, &*places(&finding)[0]), (severity, "mine.yaml:3"));
    }
}

#[test]
fn a_test_that_is_refused_stops_no_install() {
    let hook = |event| {
        let text = format!(
            "-- templates/a.yaml --\napiVersion: v1\nkind: Pod\nmetadata: {{name: a, annotations: {{helm.sh/hook: {event}}}}}"
        );
        Case::new(&text).finding(InvalidManifest).severity
    };
    assert_eq!([hook("pre-install"), hook("test")], [Severity::Error, Severity::Warning]);
}

#[test]
fn a_chart_that_asks_the_cluster_for_its_apis_has_no_removed_api() {
    let budget = |version| {
        format!("-- templates/a.yaml --\napiVersion: {version}\nkind: PodDisruptionBudget\nmetadata: {{name: a}}")
    };
    assert_eq!(places(&Case::new(&budget("policy/v1beta1")).finding(RemovedApi)), ["templates/a.yaml:1"]);
    let asking =
        r#"{{ ternary "policy/v1" "policy/v1beta1" (.Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget") }}"#;
    assert_eq!(Case::new(&budget(asking)).findings(RemovedApi), []);
}

#[test]
fn a_custom_resource_is_held_to_whichever_crd_is_at_hand() {
    let refusal = "`size` of `Widget/w`: it breaks a rule of the CRD: too large";
    assert_eq!(
        Case::new(&format!("{WIDGET}-- crds/widgets.yaml --\n{WIDGET_CRD}")).messages(InvalidManifest),
        [refusal]
    );

    let case = Case::new(WIDGET);
    assert_eq!(case.findings(InvalidManifest), []);
    assert_eq!(case.finding(UncheckedKind).severity, Severity::Info);

    let file = |text: String| [NamedFile::text("crds.yaml", text)];
    let crds = Crds::read(&file(format!("\u{feff}---\r\n{}", WIDGET_CRD.replace('\n', "\r\n")))).unwrap();
    assert_eq!(case.explainer().with_crds(&crds).findings(&case.renderer())[0].message, refusal);
    let error = |text: &str| Crds::read(&file(text.into())).err().unwrap().message;
    assert_eq!(error("kind: Pod"), "crds.yaml holds no CustomResourceDefinition");
    assert!(error("a: 1\n---\nb: 1\n c: 2\n").starts_with("crds.yaml:4: "));
}

#[test]
fn a_record_that_outgrows_its_secret_is_an_error() {
    let mut state = 1_u64;
    let mut letter = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        char::from(b'!' + (state >> 33) as u8 % 90)
    };
    let noise: String = std::iter::repeat_with(&mut letter).take(1_100_000).collect();
    assert_eq!(places(&Case::new(&format!("-- dump.txt --\n{noise}")).finding(InvalidManifest)), ["dump.txt:1"]);
    assert_eq!(Case::new(&format!("-- dump.txt --\n{}", "same ".repeat(220_000))).findings(InvalidManifest), []);
}

#[test]
fn each_helm_has_its_own_rules_for_names() {
    let errors = |metadata: &[&str]| {
        let documents: Vec<_> =
            metadata.iter().map(|it| format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{{it}}}\n")).collect();
        let chart = format!("-- templates/a.yaml --\n{}", documents.join("---\n"));
        [HelmVersion::V3, HelmVersion::V4].map(|helm| Case::with_helm(&chart, helm).findings(InvalidManifest).len())
    };
    assert_eq!(errors(&["generateName: a-"]), [1, 1]);
    assert_eq!(errors(&["name: a, generateName: a-"]), [0, 1]);
    assert_eq!(errors(&["name: a", "name: a"]), [1, 0]);
}

#[test]
fn a_file_in_crds_is_checked_too() {
    let with = |crd: String| Case::new(&format!("-- crds/widget.yaml --\n# Widgets\n---\n{crd}"));
    assert!(with(WIDGET_CRD.into()).findings(InvalidManifest).is_empty());
    let finding = with(WIDGET_CRD.replace("name: widgets.", "name: widget.")).finding(InvalidManifest);
    assert!(finding.message.contains("the plural name, a dot and the group"), "{}", finding.message);
    assert_eq!(places(&finding), ["crds/widget.yaml:5"]);
    assert_eq!(with(WIDGET_CRD.replace("k8s.io/v1", "k8s.io/v1beta1")).finding(RemovedApi).severity, Severity::Error);
}
