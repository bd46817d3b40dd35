//! No format has Secret data, or a value that flows into it.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_model::{MASK, Review};
use serde_json::{Value, json};

use super::{object, print, review, run};
use crate::tools::{Folder, Tool, files_under, repository};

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
    let old = values("Old");
    let new = values("New");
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

/// Secrets under names that say nothing, each in a form that a chart may give it.
const FORMS: &str = r#"
-- chart/values.yaml --
{a: "", b: "", login: "", user: "", owners: {}, mode: fine}
-- chart/values.schema.json --
{"properties": {"mode": {"not": {"const": "schema"}}}}
-- chart/templates/a-secret.yaml --
{{- if eq .Values.mode "in-secret" }}{{ fail (toYaml .Values) }}{{ end }}
apiVersion: v1
kind: Secret
metadata: {name: keys}
stringData:
  a: {{ quote .Values.a }}
  b: {{ quote .Values.b }}
  login: {{ quote .Values.login }}
  user: {{ quote .Values.user }}
  owners: {{ toJson .Values.owners | quote }}
  {{- if eq .Values.mode "bad-secret" }}
 broken: [
  {{- end }}
-- chart/templates/b-copies.yaml --
{{- if eq .Values.mode "before-secret" }}{{ fail (print .Values (toJson .Values | b64enc)) }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata: {name: copies}
data:
  image: library/postgres:17
  login: as-{{ .Values.login }}
  json: {{ list .Values.a .Values.b | toJson | toJson | quote }}
  yaml: {{ dict "x" .Values.a "y" .Values.b | toYaml | quote }}
  shell: {{ .Values.a | replace "'" "'\"'\"'" | squote | quote }}
  address: {{ print "x?p=" (urlquery .Values.a) | quote }}
  html: {{ html .Values.a | quote }}
  encoded: {{ print "ab" (toJson .Values.a) | b64enc | b64enc }}
  shifted: x{{ print "a" .Values.b | b64enc }}
  owners: {{ keys .Values.owners | join "," | quote }}
  {{- if eq .Values.mode "bad-output" }}
  long: {{ repeat 150 "x" }}{{ .Values.b }}: {{ .Values.b }}
  {{- end }}
-- mine.yaml --
a: "zqx1'\"<&> $x\\n+%41zqx"
b: zqx2ThatIsLongerThanAnyMessageWillQuoteOfItSoThatItIsCutShortOnTheWay1
login: zq
user: postgres
owners: {zqx3344Key: billing}
"#;

const FORMATS: [&str; 4] = ["text", "json", "markdown", "html"];

/// Both streams of `diff` in each format, and of `check`, whether or not they succeed.
fn all_output(folder: &Folder, old: &str, new: &str, formats: &[&str]) -> String {
    let diffs = formats.iter().map(|format| format!("diff {old} {new} -o {format}"));
    let lines = diffs.chain([format!("check {new} -o json")]);
    lines.map(|line| Tool::chartroom(4).run(folder, &line)).map(|it| it.stdout + &it.stderr).collect()
}

#[test]
fn no_form_of_a_secret_leaves_however_the_render_fails() {
    let folder = Folder::of(FORMS);
    let old = "chart --old-set mode=fine";
    let shown = all_output(&folder, old, "chart -f mine.yaml", &FORMATS);
    assert_eq!(leaks(&shown), None);
    assert!(
        shown.contains("library/postgres:17") && shown.contains("as-(hidden)") && !shown.contains("as-zq"),
        "{shown}"
    );
    assert_eq!(leaks(&print(&folder, "chart chart --old-values mine.yaml --reset-values")), None);
    for mode in ["in-secret", "bad-secret", "before-secret", "bad-output", "schema"] {
        let new = format!("chart -f mine.yaml --set mode={mode}");
        let failed = Tool::chartroom(4).run(&folder, &format!("template {new}"));
        assert_eq!(failed.status, Some(1), "{mode}");
        let text = all_output(&folder, old, &new, &FORMATS) + &failed.stderr;
        assert_eq!(leaks(&text), None, "{mode}: {text}");
    }
    for line in
        ["a: [zqx4, x", "a: \"zqx4\" b", "password: *zqx4", "a: *zqx4Anchor", "a: !!int zqx4Number", "a: 1\n b: zqx4"]
    {
        folder.write("broken.yaml", line.as_bytes());
        let text = all_output(&folder, old, "chart -f broken.yaml", &["text"]);
        assert!(text.contains("broken.yaml") && leaks(&text).is_none(), "{text}");
    }
}

/// Chooses values by their key and their text.
type Choice<'a> = &'a dyn Fn(&str, &str) -> bool;

/// Sets a marker of its own at each string within `values` that `is_wanted`.
fn planted(values: &Value, count: &mut usize, is_wanted: Choice) -> Value {
    let mut plant = |(key, value): (&String, &Value)| {
        let inner = match value {
            Value::String(text) if is_wanted(&key.to_lowercase(), text) => {
                *count += 1;
                format!("{SIGN}{count}x7Marker7PlantedHereAtLength").into()
            }
            _ => Some(planted(value, count, is_wanted)).filter(|inner| *inner != json!({}))?,
        };
        Some((key.clone(), inner))
    };
    Value::Object(value_entries(values).filter_map(&mut plant).collect())
}

fn value_entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// `text`, and what the base64 in it stands for.
fn readable(text: &str) -> String {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && !"+/=".contains(it));
    let decoded = words.filter(|word| word.len() > 16).filter_map(|word| BASE64_STANDARD.decode(word).ok());
    decoded.fold(text.to_owned(), |all, bytes| all + &String::from_utf8_lossy(&bytes))
}

/// Plants markers in a corpus chart's values, and asks Helm which reach a Secret. Gives how many did.
fn assert_keeps_markers(archive: &Path) -> usize {
    let folder = Folder::of("");
    let unpacked = Command::new("tar")
        .arg("xzf")
        .arg(archive)
        .args(["--strip-components=1", "-C", "chart"])
        .current_dir(folder.path())
        .status();
    assert!(unpacked.unwrap().success());
    let Ok(review) = serde_json::from_str::<Review>(&run(&folder, "chart chart -o json").stdout) else { return 0 };
    let hints = ["pass", "secret", "token", "cookie", "user", "database"];
    let is_hinted = |key: &str, text: &str| {
        text.is_empty()
            && hints.iter().any(|hint| key.contains(hint))
            && !key.contains("existing")
            && !key.ends_with("secretname")
    };
    let choices: [Choice; 2] = [&|key, text| text == MASK || is_hinted(key, text), &|_, text| text == MASK];
    let manifest = choices.into_iter().find_map(|is_wanted| {
        folder.write("mine.json", planted(&review.computed_values, &mut 0, is_wanted).to_string().as_bytes());
        Some(Tool::helm(4).run(&folder, "template chart -f mine.json")).filter(|it| it.status == Some(0))
    });
    let manifest = manifest.map(|it| it.stdout).unwrap_or_default();
    let objects = chartroom_review::input::objects(manifest.as_bytes()).unwrap_or_default();
    let secrets = objects.iter().filter(|object| object["kind"] == "Secret");
    let data = secrets.flat_map(|it| value_entries(&it["data"]).chain(value_entries(&it["stringData"])));
    let data: String = data.map(|(_, text)| readable(text.as_str().unwrap_or_default())).collect();
    let markers: BTreeSet<_> =
        data.split(SIGN).skip(1).filter_map(|rest| Some(format!("{SIGN}{}x7", rest.split_once("x7")?.0))).collect();
    if markers.is_empty() {
        return 0;
    }
    let failures = [
        ("nothing", "templates/zz.yaml", "", &FORMATS[..]),
        ("a template that fails first", "templates/zz.yaml", "{{ fail (toJson .Values) }}", &FORMATS[..2]),
        ("output that is not YAML", "templates/zz.yaml", "a: b: {{ toJson .Values }}", &FORMATS[1..2]),
        ("the schema", "values.schema.json", r#"{"required": ["absent"]}"#, &FORMATS[1..2]),
    ];
    for (what, file, text, formats) in failures {
        folder.write(&format!("chart/{file}"), text.as_bytes());
        let old = format!("{} --old-set unused=1", archive.display());
        let output = readable(&all_output(&folder, &old, "chart -f mine.json", formats));
        let leaked: Vec<_> = markers.iter().filter_map(|marker| output.find(marker)).collect();
        let around = |at: &usize| &output[output.floor_char_boundary(at.saturating_sub(120))..at + 8];
        assert!(
            leaked.is_empty(),
            "{}, broken by {what}: {:#?}",
            archive.display(),
            Vec::from_iter(leaked.iter().map(around))
        );
    }
    markers.len()
}

/// A sample of the corpus. `CORPUS=all` takes every chart, and `CORPUS=a,b` those named.
#[test]
#[ignore = "needs ../shared"]
fn real_charts_keep_planted_markers() {
    let wanted = env::var("CORPUS").unwrap_or("bitnami-rabbitmq,grafana".into());
    let is_wanted = |path: &PathBuf| {
        let is_named = |name| path.ends_with(format!("{name}/chart.tgz"));
        wanted == "all" && path.ends_with("chart.tgz") || wanted.split(',').any(is_named)
    };
    let archives = files_under(&repository().join("../shared/corpus").canonicalize().unwrap());
    let counts: Vec<_> = archives.into_iter().filter(is_wanted).map(|path| assert_keeps_markers(&path)).collect();
    println!("{} markers in {} charts", counts.iter().sum::<usize>(), counts.iter().filter(|it| **it > 0).count());
    assert!(counts.iter().any(|count| *count > 0));
}

#[test]
fn a_secret_that_is_switched_off_hides_only_what_it_would_read() {
    let folder = Folder::of(
        "
-- chart/values.yaml --
clusters: []
-- chart/templates/secret.yaml --
{{ range .Values.clusters }}
apiVersion: v1
kind: Secret
metadata: {name: cluster}
stringData:
  address: {{ .server }}
  login: {{ $.Values.login }}
{{ end }}
-- mine.yaml --
server: {rule: 'role:readonly'}
login: 'open:sesame'
",
    );
    let printed = Tool::chartroom(4).run(&folder, "diff chart chart -f mine.yaml -o json").stdout;
    let review: Review = serde_json::from_str(&printed).unwrap();
    assert_eq!(review.user_values, json!({"server": {"rule": "role:readonly"}, "login": MASK}));
}
