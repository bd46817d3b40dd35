//! `chartroom how`. Real Helm renders each answer.

use crate::tools::{Folder, Outcome, Tool};

const CHART: &str = r#"-- chart/Chart.yaml --
apiVersion: v2
name: shop
version: 1.0.0
dependencies: [{name: cache, version: 1.0.0, condition: cache.enabled}]
-- chart/values.schema.json --
{"properties": {"pullPolicy": {"enum": ["Always", "Never"]}, "port": {"type": "string"}}}
-- chart/values.yaml --
replicas: 1
port: "80"
pullPolicy: Never
image: {registry: docker.io, repository: shop/web, tag: ""}
commonLabels: {}
podLabels: {}
resources: {limits: {cpu: 1}}
flags: {}
extraEnv: []
extraVolumes: ""
password: first-secret
hostNetwork: false
probe: {enabled: false, delay: 5}
customProbe: {}
service: {type: ClusterIP, nodePort: null}
ingress: {enabled: false, tls: {enabled: false, secret: ""}, hosts: [{host: shop.example}]}
cache: {enabled: false}
scaling: {enabled: false, maxReplicas: null}
global: {zone: south}
-- chart/templates/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {{- merge (dict "app" "web") .Values.commonLabels | toYaml | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  revisionHistoryLimit: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {{- merge (dict "app" "web") .Values.podLabels .Values.commonLabels | toYaml | nindent 8 }}
    spec:
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      {{- end }}
      containers:
        - name: web
          image: {{ with .Values.image.registry }}{{ . }}/{{ end }}{{ .Values.image.repository }}:{{ (.Values.image.tag | default "1.0" | semver).Original }}
          imagePullPolicy: {{ .Values.pullPolicy }}
          args:
            - serve
            {{- range $name, $value := .Values.flags }}
            - --{{ $name }}={{ $value }}
            {{- end }}
          env:
            - {name: ZONE, value: {{ quote .Values.global.zone }}}
            {{- with .Values.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          ports: [{containerPort: {{ .Values.port }}}]
          resources: {{- toYaml .Values.resources | nindent 12 }}
          {{- if .Values.customProbe }}
          livenessProbe: {{- toYaml .Values.customProbe | nindent 12 }}
          {{- else if .Values.probe.enabled }}
          livenessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: {{ .Values.probe.delay }}}
          {{- end }}
      {{- with .Values.extraVolumes }}
      volumes: {{- tpl . $ | nindent 8 }}
      {{- end }}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: {{ .Values.service.type }}
  ports:
    - port: {{ .Values.port }}
      {{- if and (eq .Values.service.type "NodePort") .Values.service.nodePort }}
      nodePort: {{ .Values.service.nodePort }}
      {{- end }}
-- chart/templates/scaling.yaml --
{{- if .Values.scaling.enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: {{ required "set the most replicas" .Values.scaling.maxReplicas }}
{{- end }}
-- chart/templates/secret.yaml --
apiVersion: v1
kind: Secret
metadata: {name: web}
data:
  password: {{ b64enc .Values.password }}
  url: {{ printf "db://web:%s@db" .Values.password | b64enc }}
-- chart/templates/ingress.yaml --
{{- if .Values.ingress.enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  rules:
    {{- range .Values.ingress.hosts }}
    - host: {{ .host }}
    {{- end }}
  {{- if .Values.ingress.tls.enabled }}
  tls: [{secretName: {{ .Values.ingress.tls.secret | default "tls" }}}]
  {{- end }}
{{- end }}
-- chart/charts/cache/Chart.yaml --
{apiVersion: v2, name: cache, version: 1.0.0}
-- chart/charts/cache/values.yaml --
size: small
-- chart/charts/cache/templates/settings.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: cache}
data: {size: {{ .Values.size }}, zone: {{ .Values.global.zone }}}
"#;

const WEB: &str = "Deployment/web spec.template.spec.containers[name=web]";

fn ask(folder: &Folder, question: &str, flags: &str) -> Outcome {
    let (object, assignment) = question.split_once(' ').unwrap();
    Tool::chartroom(4).run(folder, &format!("how app chart {object} '{assignment}' {flags}"))
}

/// Checks the answer, and that Helm prints `line` with it. Gives what went to standard error.
#[track_caller]
fn answers(question: &str, values: &str, line: &str) -> String {
    let folder = Folder::of(CHART);
    let outcome = ask(&folder, question, "");
    assert_eq!((outcome.status, &*outcome.stdout), (Some(0), values), "{}", outcome.stderr);
    folder.write("answer.yaml", values.as_bytes());
    let rendered = Tool::helm(4).run(&folder, "template app chart -f answer.yaml");
    assert!(rendered.stdout.contains(line), "{}{}", rendered.stdout, rendered.stderr);
    outcome.stderr
}

#[test]
fn finds_the_key_of_a_field() {
    assert_eq!(answers("deployment/web spec.replicas=3", "replicas: 3\n", "replicas: 3\n"), "");
    answers("Deployment/web spec.template.spec.hostNetwork=true", "hostNetwork: true\n", "hostNetwork: true");
    answers(&format!("{WEB}.env[name=ZONE].value=north"), "global:\n  zone: north\n", "value: \"north\"");
    assert_eq!(answers("Deployment/web spec.replicas=1", "{}\n", "replicas: 1"), "The field has that value already.\n");
}

#[test]
fn changes_only_the_parts_of_a_text_that_differ() {
    let image = |image: &str, values| answers(&format!("{WEB}.image={image}"), values, &format!("image: {image}\n"));
    image("docker.io/shop/web:1.10", "image:\n  tag: \"1.10\"\n");
    image("docker.io/acme/app:v2", "image:\n  repository: acme/app\n  tag: v2\n");
    image("nginx:1.0", "image:\n  registry: \"\"\n  repository: nginx\n");
}

#[test]
fn adds_fields_through_maps_lists_and_blocks_of_text() {
    answers(
        &format!("{WEB}.resources.requests.memory=1Gi"),
        "resources:\n  requests:\n    memory: 1Gi\n",
        "memory: 1Gi",
    );
    answers(&format!("{WEB}.env[name=N].value=4"), "extraEnv:\n- name: \"N\"\n  value: \"4\"\n", "value: \"4\"");
    answers(&format!("{WEB}.args[1]=--level=debug"), "flags:\n  level: debug\n", "- --level=debug");
    let volume = "Deployment/web spec.template.spec.volumes[name=tmp].emptyDir={}";
    answers(volume, "extraVolumes: |\n  - emptyDir: {}\n    name: tmp\n", "- emptyDir: {}");
}

#[test]
fn replaces_a_whole_map_and_removes_a_field() {
    let values = "resources:\n  limits:\n    cpu: null\n    memory: 2Gi\n";
    answers(&format!("{WEB}.resources.limits={{memory: 2Gi}}"), values, "limits:\n              memory: 2Gi\n");
    answers(&format!("{WEB}.resources.limits.cpu=null"), "resources:\n  limits:\n    cpu: null\n", "limits: {}");
}

#[test]
fn prefers_the_key_that_changes_least_and_tells_the_rest() {
    let label = r#"Deployment/web spec.template.metadata.labels["example.com/tier"]=1"#;
    assert_eq!(answers(label, "podLabels:\n  example.com/tier: \"1\"\n", "example.com/tier: \"1\""), "");
    assert_eq!(
        answers("Service/web spec.ports[0].port=8080", "port: \"8080\"\n", "- port: 8080"),
        "This also changes:\n  \
         Deployment/web spec.template.spec.containers[name=web].ports[containerPort=80,protocol=TCP] is removed\n  \
         Deployment/web spec.template.spec.containers[name=web].ports[containerPort=8080,protocol=TCP] is added: \
         {\"containerPort\":8080}\n"
    );
}

#[test]
fn turns_on_the_switches_that_a_field_needs() {
    let node_port = "service:\n  nodePort: 30080\n  type: NodePort\n";
    let remarks = answers("Service/web spec.ports[0].nodePort=30080", node_port, "nodePort: 30080");
    assert_eq!(remarks, "This also changes:\n  Service/web spec.type ClusterIP → NodePort\n");
    // `customProbe` would change less, but a cluster refuses a probe with no action.
    let probe = "probe:\n  delay: 9\n  enabled: true\n";
    answers(&format!("{WEB}.livenessProbe.initialDelaySeconds=9"), probe, "initialDelaySeconds: 9");
}

#[test]
fn turns_on_an_object_or_a_subchart() {
    let tls = "ingress:\n  enabled: true\n  tls:\n    enabled: true\n    secret: own\n";
    let remarks = answers("Ingress/web spec.tls[0].secretName=own", tls, "secretName: own");
    assert_eq!(remarks, "This also changes:\n  Ingress/web is added\n");
    let host = "ingress:\n  enabled: true\n  hosts:\n  - host: a.example\n";
    answers("Ingress/web spec.rules[0].host=a.example", host, "host: a.example");
    let scaling = "scaling:\n  enabled: true\n  maxReplicas: 5\n";
    answers("HorizontalPodAutoscaler/web spec.maxReplicas=5", scaling, "maxReplicas: 5");
    answers("ConfigMap/cache data.size=large", "cache:\n  enabled: true\n  size: large\n", "size: large");
}

#[test]
fn says_that_a_cluster_would_refuse_the_result() {
    let remarks = answers("Deployment/web spec.replicas=-1", "replicas: -1\n", "replicas: -1");
    assert!(
        remarks.starts_with("A cluster would refuse the result:\nerror[invalid-manifest]: `spec.replicas`"),
        "{remarks}"
    );
}

#[test]
fn names_the_template_line_if_there_is_no_way() {
    let folder = Folder::of(CHART);
    let refusal = |question: &str, flags: &str| {
        let outcome = ask(&folder, question, flags);
        assert_eq!((outcome.status, &*outcome.stdout), (Some(2), ""), "{}", outcome.stderr);
        outcome.stderr
    };
    assert_eq!(
        refusal("Deployment/web spec.revisionHistoryLimit=5", ""),
        "No answer: no value goes into `spec.revisionHistoryLimit` of `Deployment/web`, and none was found that \
         overrides it\n  at templates/web.yaml:8\n"
    );
    assert!(refusal(&format!("{WEB}.workingDir=/tmp"), "").ends_with("  at templates/web.yaml:18\n"));
    assert!(refusal(&format!("{WEB}.imagePullPolicy=Often"), "").contains("`pullPolicy` would set"));
    assert!(refusal("Deployment/web spec.replicas=3", "--set replicas=2").contains("a --set flag wins"));
    assert!(refusal("Deployment/wbe spec.replicas=3", "").ends_with("It has `Deployment/web`\n"));
}

#[test]
fn refuses_a_question_that_it_cannot_read() {
    let folder = Folder::of(CHART);
    for (question, cause) in [
        ("web spec.replicas=3", "KIND/NAME"),
        ("Service/web spec.type", "give `spec.type` a value"),
        ("Service/web spec..type=a", "lacks a name after `spec`"),
        ("Service/web spec.ports[0.port=1", "lacks a `]` after `spec.ports`"),
    ] {
        let outcome = ask(&folder, question, "");
        assert_eq!(outcome.status, Some(1));
        assert!(outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
}

#[test]
fn keeps_secrets_out_of_what_it_prints() {
    let remarks =
        answers("Secret/web data.password=second-secret", "password: second-secret\n", "c2Vjb25kLXNlY3JldA==");
    assert_eq!(remarks, "This also changes:\n  Secret/web data.url (hidden) → (hidden)\n");

    let folder = Folder::of(CHART);
    folder.write("mine.yaml", b"extraEnv: [{name: API_TOKEN, value: hunter2-Xy7q}]\n");
    let question = format!("{WEB}.env[name=MODE].value=fast");
    let outcome = ask(&folder, &question, "-f mine.yaml");
    assert_eq!((outcome.status, &*outcome.stdout), (Some(1), ""));
    assert!(outcome.stderr.contains("--show-secrets") && !outcome.stderr.contains("hunter2"), "{}", outcome.stderr);
    assert_eq!(
        ask(&folder, &question, "-f mine.yaml --show-secrets").stdout,
        "extraEnv:\n- name: API_TOKEN\n  value: hunter2-Xy7q\n- name: MODE\n  value: fast\n"
    );
}
