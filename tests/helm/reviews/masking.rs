//! No format has Secret data, or a value that flows into it.

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_model::MASK;

use super::{corpus, object, print, review, run};
use crate::tools::{Folder, Tool};

const CHART: &str = r#"
-- chart/values.yaml --
{word: "", plain: visible, more: {}, users: [], late: "", broken: false}
-- chart/templates/all.yaml --
apiVersion: v1
kind: Secret
metadata: {name: keys}
data:
  word: {{ .Values.word | b64enc | quote }}
  hashed: {{ .Values.hashed | toString | sha256sum | b64enc }}
  users: {{ toJson .Values.users | b64enc }}
stringData: {{ toJson .Values.more }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: copies}
data:
  plain: {{ .Values.plain }}
  url: postgres://me:{{ .Values.word }}@db
  header: Basic {{ print "me:" .Values.word | b64enc }}
{{- if .Values.broken }}{{ fail (print "cannot use " .Values.password) }}{{ end }}
---
apiVersion: v1
kind: Secret
metadata: {name: hook, annotations: {helm.sh/hook: pre-upgrade}}
stringData: {late: {{ quote .Values.late }}}
-- chart/templates/NOTES.txt --
Log in with {{ .Values.word }}.
-- live.yaml --
apiVersion: v1
kind: Secret
metadata:
  name: keys
  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"stringData": {"word": "zqxApplied"}}'}
data: {word: enF4TGl2ZVdvcmQ=, hand: enF4QnlIYW5k}
"#;

/// Every secret here starts with this.
const SIGN: &str = "zqx";

/// Whether `text` has a secret, plain or in base64.
fn leaks(text: &str) -> Option<&str> {
    let has_sign = |bytes: &[u8]| bytes.windows(SIGN.len()).any(|window| window == SIGN.as_bytes());
    let mut words = text.split(|it: char| !it.is_ascii_alphanumeric() && !"+/=".contains(it));
    words.find(|word| word.contains(SIGN) || BASE64_STANDARD.decode(word).is_ok_and(|bytes| has_sign(&bytes)))
}

fn assert_hidden(folder: &Folder, line: &str, formats: &[&str]) {
    for format in formats {
        let text = print(folder, &format!("{line} -o {format}"));
        assert!(text.contains(MASK), "{line} -o {format}");
        assert_eq!(leaks(&text), None, "{line} -o {format}");
    }
}

#[test]
fn secrets_are_hidden_wherever_they_go() {
    let folder = Folder::of(CHART);
    let values = |side| {
        let keys = ["word", "hashed", "more.key", "users[0].name", "late"];
        keys.map(|key| format!("{key}={SIGN}{side}{}", key.len())).join(",")
    };
    let (old, new) = (values("Old"), values("New"));
    folder.write("manifest", Tool::helm(4).run(&folder, &format!("template chart --set {old}")).stdout.as_bytes());
    for line in [
        format!("chart chart --old-set {old} --set {new}"),
        format!("chart chart --old-set {old} --set {new} --live live.yaml --server-side=false"),
        format!("chart chart --old-set {old} --reset-values --live live.yaml"),
        format!("chart chart --old-set {old} --reuse-values --set word=null,word={SIGN}Later"),
        format!("manifest chart --old-set {old} --set {new}"),
    ] {
        assert_hidden(&folder, &line, &["text", "text --side-by-side", "json", "markdown", "html"]);
        assert!(leaks(&print(&folder, &format!("{line} --show-secrets"))).is_some());
    }

    let review = review(&folder, &format!("chart chart --old-set {old} --reuse-values --set word={SIGN}Other"));
    assert_eq!(object(&review, "Secret/keys").fields.iter().map(|it| &it.path).collect::<Vec<_>>(), ["data.word"]);
    assert_eq!(review.computed_values["plain"], "visible");

    let failed = run(&folder, &format!("chart chart --set broken=true,password={SIGN}Failing"));
    assert!(failed.stderr.contains("cannot use") && leaks(&failed.stderr).is_none(), "{}", failed.stderr);
}

#[test]
#[ignore = "needs ../shared"]
fn real_charts_keep_their_secrets() {
    for (chart, keys) in [
        ("bitnami-postgresql", "auth.postgresPassword"),
        ("bitnami-redis", "global.redis.password"),
        ("bitnami-wordpress", "wordpressPassword mariadb.auth.rootPassword mariadb.auth.password"),
        ("grafana", "adminPassword envRenderSecret.TOKEN"),
        ("harbor", "harborAdminPassword database.internal.password registry.credentials.password"),
        ("stable-mysql-1.2.1", "mysqlRootPassword"),
        ("argo-cd-6.0.0", "configs.secret.githubSecret configs.repositories.mine.password"),
    ] {
        let chart = corpus(chart);
        let settings = |side| keys.split(' ').map(|key| format!("{key}={SIGN}{side}{}", key.len())).collect::<Vec<_>>();
        let [old, new] = ["Old", "New"].map(|side| settings(side).join(","));
        assert_hidden(&Folder::of(""), &format!("{chart} {chart} --old-set {old} --set {new}"), &["json", "html"]);
    }
}
