//! Findings about values are right, and few. Real Helm shows what each value does.

use serde_json::Value;

use crate::tools::{Folder, Tool};

const CONFIG_MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\ndata:\n  fixed: text\n";

/// Writes a chart with one ConfigMap, whose further entries are the lines of `entries`.
fn chart(folder: &Folder, path: &str, defaults: &str, entries: &str) {
    let name = path.rsplit_once("charts/").map_or("app", |(_, name)| name);
    let entries: String = entries.lines().map(|line| format!("  {line}\n")).collect();
    folder.write(&format!("{path}/Chart.yaml"), format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n").as_bytes());
    folder.write(&format!("{path}/values.yaml"), defaults.as_bytes());
    folder.write(&format!("{path}/templates/all.yaml"), format!("{CONFIG_MAP}{entries}").as_bytes());
}

fn with_chart(defaults: &str, entries: &str, values: &str) -> Folder {
    let folder = Folder::of("");
    chart(&folder, "chart", defaults, entries);
    folder.write("mine.yaml", values.as_bytes());
    folder
}

fn answer(folder: &Folder, line: &str) -> Value {
    let outcome = Tool::chartroom(4).run(folder, &format!("{line} -o json"));
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{}", outcome.stderr))
}

fn findings(folder: &Folder, line: &str) -> Vec<Value> {
    let json = answer(folder, line);
    json.get("findings").unwrap_or(&json).as_array().unwrap().clone()
}

/// Each finding as its severity, kind and path.
fn heads(folder: &Folder, line: &str) -> Vec<String> {
    let head = |it: &Value| ["severity", "kind", "path"].map(|key| it[key].as_str().unwrap_or("-")).join(" ");
    findings(folder, line).iter().map(head).collect()
}

/// The first finding's first place and message.
fn first(folder: &Folder, line: &str) -> String {
    let finding = &findings(folder, line)[0];
    let at = &finding["at"][0];
    format!("{}:{} {}", at["file"].as_str().unwrap(), at["line"], finding["message"].as_str().unwrap())
}

fn helm(folder: &Folder, arguments: &str) -> String {
    Tool::helm(4).run(folder, &format!("template app {arguments}")).stdout
}

#[test]
fn every_switch_in_the_way_is_named_and_no_other() {
    let helper = r#"{{ define "in" }}{{ if .b }}{{ .v }}{{ end }}{{ end }}"#;
    for (condition, switches) in [
        ("{{ if .a }}{{ if .c }}x{{ end }}{{ if .b }}{{ .v }}{{ end }}{{ end }}", "a b"),
        ("{{ if and .a .t .b }}{{ .v }}{{ end }}", "a b"),
        ("{{ if not (and .t .a .b) }}x{{ else }}{{ .v }}{{ end }}", "a b"),
        ("{{ if .a }}{{ if or .t .c }}{{ .v }}{{ end }}{{ end }}", "a"),
        ("{{ if .a }}{{ if .t }}x{{ else if .unset }}{{ .v }}{{ end }}{{ end }}", "a t unset"),
        (r#"{{ if .a }}{{ if .c }}{{ include "in" . }}{{ end }}{{ include "in" . }}{{ end }}"#, "a b"),
    ] {
        let entries = format!("{helper}\nkey: x{{{{ with .Values }}}}{condition}{{{{ end }}}}");
        let folder = with_chart("{a: false, b: false, c: false, t: true}", &entries, "v: marker");
        let message = first(&folder, "check chart -f mine.yaml");
        let named: Vec<_> = message.split('`').skip(3).step_by(2).collect();
        assert_eq!(named.join(" "), switches, "{message}");
        let flips: String = named.iter().map(|name| format!(" --set {name}={}", *name != "t")).collect();
        assert!(helm(&folder, &format!("chart -f mine.yaml{flips}")).contains("marker"), "{condition}");
    }
}

#[test]
fn a_block_that_is_switched_off_is_one_finding_with_one_fix() {
    let entries = "{{ with .Values.metrics }}{{ if .enabled }}a: '{{ .labels }}'{{ end }}\n\
                   {{ if and .enabled .alerts }}b: '{{ .rules }}'{{ end }}{{ end }}";
    let values = "metrics:\n  rules: {a: 1, b: 2}\n  labels: {a: 1, b: 2}\nother: 1\n";
    let folder = with_chart("metrics: {enabled: false, alerts: false, labels: {}, rules: {}}", entries, values);
    let line = "check chart -f mine.yaml";
    assert_eq!(heads(&folder, line), ["warning unused-value metrics", "warning unused-value other"]);
    assert_eq!(
        first(&folder, line),
        "mine.yaml:3 4 values in `metrics` have no effect: each is switched off by `metrics.enabled` (false) at \
         templates/all.yaml:6, and some also by `metrics.alerts` (false)"
    );
    assert_eq!(findings(&folder, line)[0]["fix"]["title"], "Set `metrics.enabled: true`");
}

#[test]
fn a_suggested_key_is_one_that_the_chart_reads() {
    let defaults = "{zone: a, hostName: '', image: app, tls: {enabled: false, issuer: ''}}";
    let entries =
        "a: {{ .Values.zone }}{{ .Values.image }}{{ if .Values.tls.enabled }}{{ .Values.tls.issuer }}{{ end }}";
    let folder = with_chart(defaults, entries, "");
    let message = |key: &str| first(&folder, &format!("check chart --set {key}=x"));
    assert!(message("zonne").ends_with("did you mean `zone`?"));
    assert!(message("hostname").ends_with("nothing reads this key"));
    assert!(message("images.tag").ends_with("nothing reads this key"));
    assert!(message("tls.isuer").contains("`tls.issuer`? Even there, it is switched off by `tls.enabled`"));
}

#[test]
fn an_api_in_the_way_is_named() {
    let entries = r#"{{ $apis := .Capabilities.APIVersions }}
{{ if has "example.com/v1/Monitor" $apis }}a: {{ .Values.a }}{{ end }}
{{ if not ($apis.Has "apps/v1") }}b: {{ .Values.b }}{{ end }}
{{ if $apis.Has "apps/v1/Deployment" }}c: {{ .Values.c }}{{ end }}"#;
    let folder = with_chart("", entries, "");
    assert!(first(&folder, "check chart --set a=x").contains("needs the API `example.com/v1/Monitor`"));
    assert!(first(&folder, "check chart --set b=x").contains("clusters that lack the API `apps/v1`"));
    assert_eq!(heads(&folder, "check chart --set c=x"), ["info unused-value c"]);
}

#[test]
fn dead_values_are_found_behind_a_round_trip_and_not_behind_a_checksum() {
    let defaults = "{zone: south, spare: idle, web: {port: 80}}";
    let values = "{zone: north, spare: unseen, old: {name: gone, flag: false}, quiet: false, web: {prot: 8443}}";
    let entries = "{{ $all := toJson .Values | fromJson }}a: {{ $all.zone }}{{ if $all.quiet }}-quiet{{ end }}";
    let folder = with_chart(defaults, entries, values);
    let dead = ["old.flag", "old.name", "web.prot", "spare"].map(|path| format!("warning unused-value {path}"));
    assert_eq!(heads(&folder, "check chart -f mine.yaml"), dead);
    assert_eq!(helm(&folder, "chart -f mine.yaml"), helm(&folder, "chart --set zone=north"));

    chart(&folder, "block", defaults, "a: x{{ (toYaml .Values.web | fromYaml).port }}");
    assert_eq!(heads(&folder, "check block --set web.prot=8443"), ["warning unused-value web.prot"]);
    chart(&folder, "hashed", defaults, "a: x{{ toJson .Values | sha256sum }}");
    assert_eq!(heads(&folder, "check hashed -f mine.yaml"), [""; 0]);
}

#[test]
fn a_wrapper_charts_values_count_as_the_users() {
    let folder = Folder::of("");
    for (side, key) in [("old", "size"), ("new", "tier")] {
        let values = "db:\n  zone: north\n  size: large\n  tls: {issuer: ours}\n";
        folder.write(&format!("{side}/Chart.yaml"), b"apiVersion: v2\nname: site\nversion: 1.0.0\n");
        folder.write(&format!("{side}/values.yaml"), values.as_bytes());
        let entries = format!(
            "a: {{{{ .Values.zone }}}}{{{{ .Values.{key} }}}}\n\
             {{{{ if .Values.tls.enabled }}}}b: {{{{ .Values.tls.issuer }}}}{{{{ end }}}}"
        );
        chart(&folder, &format!("{side}/charts/db"), &format!("{{{key}: small, spare: idle, tls: {{}}}}"), &entries);
    }
    assert!(helm(&folder, "old").contains("large") && !helm(&folder, "new").contains("large"));
    assert_eq!(heads(&folder, "check old"), [""; 0]);
    assert_eq!(heads(&folder, "check new"), ["warning unused-value db.size"]);
    assert_eq!(heads(&folder, "diff old new"), ["warning dropped-value db.size"]);
    assert!(first(&folder, "diff old new").starts_with("values.yaml:3 "));
    assert_eq!(heads(&folder, "diff new new"), [""; 0]);
}

#[test]
fn a_flag_that_equals_a_default_is_dropped_if_the_upgrade_undoes_it() {
    let folder =
        Folder::of("-- mine.yaml --\n{signup: false, debug: false, audit: true, legacy: false, cache: false}\n");
    let entries = |prefix: &str, names: &[&str]| -> String {
        let entry = |name: &&str| format!("{{{{ if .Values.{prefix}{name} }}}}{name}: active{{{{ end }}}}\n");
        names.iter().map(entry).collect()
    };
    let old = entries("", &["signup", "debug", "audit", "legacy", "cache"]);
    chart(&folder, "old", "{signup: false, debug: true, audit: true, legacy: false, cache: true}", &old);
    let new = entries("with.", &["signup", "debug", "audit"]) + &entries("", &["cache"]);
    chart(&folder, "new", "{with: {signup: true, debug: true}, debug: false, cache: true}", &new);
    let active = |side: &str| {
        let manifest = helm(&folder, &format!("{side} -f mine.yaml"));
        manifest.lines().filter_map(|line| line.trim().strip_suffix(": active")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!([active("old"), active("new")], ["audit", "signup debug"]);
    let dropped = ["audit", "signup", "debug"].map(|path| format!("warning dropped-value {path}"));
    assert_eq!(heads(&folder, "diff old new -f mine.yaml"), dropped);
}

#[test]
fn a_deleted_line_is_no_accident_and_a_forgotten_file_is() {
    let folder = with_chart("{a: 0, b: 0, c: 0, d: 0}", "all: '{{ .Values }}'", "{a: 1, b: 1, c: 1}");
    folder.write("edited.yaml", b"{a: 1, b: 1}");
    folder.write("prod.yaml", b"{d: 1}");
    let lost = |flags: &str| heads(&folder, &format!("diff chart chart --old-values mine.yaml {flags}"));
    assert_eq!(lost("-f edited.yaml"), [""; 0]);
    assert_eq!(lost("--old-values prod.yaml -f mine.yaml"), ["warning dropped-value d"]);
    assert_eq!(lost("--old-set d=1 -f mine.yaml"), ["warning dropped-value d"]);
    assert_eq!(lost("-f prod.yaml").len(), 3);
    assert_eq!(lost("--set a=1,b=1"), ["warning dropped-value c"]);
}

#[test]
fn a_value_that_is_mended_has_no_finding() {
    let folder =
        Folder::of("-- mine.yaml --\n{zone: north, quiet: true}\n-- moved.yaml --\n{area: north, loud: false}\n");
    chart(&folder, "old", "{zone: a, quiet: false}", "a: {{ .Values.zone }}{{ if not .Values.quiet }}!{{ end }}");
    chart(&folder, "new", "{area: a, loud: true}", "a: {{ .Values.area }}{{ if .Values.loud }}!{{ end }}");
    assert_eq!(helm(&folder, "old -f mine.yaml"), helm(&folder, "new -f moved.yaml"));
    assert_eq!(heads(&folder, "diff old new -f mine.yaml").len(), 2);
    assert_eq!(heads(&folder, "diff old new --old-values mine.yaml -f moved.yaml"), [""; 0]);
    folder.write("new/templates/check.yaml", b"{{ fail \"no\" }}");
    assert_eq!(heads(&folder, "diff old new --old-values mine.yaml -f moved.yaml"), ["error render-error -"]);
}

#[test]
fn a_move_that_needs_a_switch_is_left_to_the_user() {
    let folder = Folder::of("-- mine.yaml --\nissuer: ours\n");
    chart(&folder, "old", "issuer: ''", "{{ with .Values.issuer }}issuer: {{ . }}{{ end }}");
    let entries = "{{ if .Values.tls.enabled }}issuer: {{ .Values.tls.issuer }}{{ end }}";
    chart(&folder, "new", "tls: {enabled: false, issuer: ''}", entries);
    let text = Tool::chartroom(4).run(&folder, "diff old new -f mine.yaml --fix").stdout;
    assert!(text.contains("fix, if you want it: Set `tls.issuer` and `tls.enabled`"), "{text}");
}

#[test]
fn a_null_for_a_reused_block_is_said_to_do_nothing() {
    let folder = with_chart("labels: {}", "a: '{{ .Values.labels }}'", "labels: {team: billing}");
    let line = "diff chart chart --old-values mine.yaml --reuse-values --set labels=null";
    assert_eq!(heads(&folder, line), ["warning stale-default labels.team"]);
    assert!(first(&folder, line).ends_with("null does not remove an installed value"));
}

#[test]
fn quotes_are_advised_only_where_text_is_meant() {
    let defaults = "{debug: true, country: de, fileMode: 420, port: 80, replicas: 1, tag: 2.9}";
    let entries = "{{ with .Values }}a: '{{ omit . \"trace\" }}{{ if .trace }}!{{ end }}'{{ end }}";
    let folder = with_chart(defaults, entries, "");
    let advice = |values: &str| {
        folder.write("mine.yaml", values.as_bytes());
        let found = findings(&folder, "check chart -f mine.yaml");
        found.first().map_or(String::new(), |it| it["message"].as_str().unwrap().split("; ").nth(1).unwrap().into())
    };
    assert!(advice("debug: no").starts_with("write `false`, which"));
    assert!(advice("country: no").starts_with("put it in quotes"));
    assert!(advice("tag: 3.0").starts_with("put it in quotes"));
    assert!(advice("port: 0100").starts_with("a leading zero"));
    assert_eq!(advice("fileMode: 0440"), "");
    assert_eq!(advice(r#"{"replicas": 3.0, "port": 6e1}"#), "");
}

#[test]
fn a_slip_in_a_values_file_is_named_at_its_line() {
    let folder = with_chart("auth: {user: nobody}", "user: {{ .Values.auth.user }}", "");
    for (values, line, words) in [
        ("auth:\n  user: a\n\n  # Note.\n name: b\nsize: 1\n", 5, "indentation, of 1 space"),
        ("auth:\r\n  user: a\r\n   name: b\r\n", 3, "indentation, of 3 spaces"),
        ("auth:\n   user: a\n  name: b\n  role: c\n", 2, "indentation"),
        ("list:\n  - name: a\n   role: b\n", 3, "indentation"),
        ("\u{feff}```yaml\nauth: {user: a}\n```\n", 1, "code fence"),
        ("auth:\n\tuser: a\n", 2, "a tab"),
        ("size: 1\nauth:\u{a0}a\nzone: b\n", 2, "no-break space"),
        ("auth:\n  user: a: b\n", 2, "mapping values"),
    ] {
        folder.write("mine.yaml", values.as_bytes());
        assert_eq!(helm(&folder, "chart -f mine.yaml"), "");
        let said = first(&folder, "check chart -f mine.yaml");
        assert!(said.starts_with(&format!("mine.yaml:{line} ")) && said.contains(words), "{values:?}: {said}");
    }
    for (values, words) in [
        ("auth:\n\u{a0}\u{a0}user: a\n", "no-break space"),
        ("auth:\n  user:\u{a0}a\n", "no-break space"),
        ("auth:\n  user: “a”\n", "curly quotes"),
    ] {
        folder.write("mine.yaml", values.as_bytes());
        assert!(!helm(&folder, "chart -f mine.yaml").contains("user: a"));
        assert!(answer(&folder, "check chart -f mine.yaml").to_string().contains(words), "{values:?}");
    }
    folder.write("mine.yaml", "auth: {user: 10\u{a0}km}".as_bytes());
    assert_eq!(heads(&folder, "check chart -f mine.yaml"), [""; 0]);
}

#[test]
fn a_fault_in_chart_yaml_is_at_its_line() {
    let good = "# Ours.\napiVersion: v2\nname: app\ntype: application\nversion: 1.0.0\nkubeVersion: '>1.0'\n\
                dependencies:\n  - name: db\n    alias: one\n  - name: db\n    alias: two\n";
    let folder = with_chart("", "", "");
    chart(&folder, "chart/charts/db", "", "");
    for (right, wrong, line) in [
        ("name: app", "name: a/b", 3),
        ("application", "app", 4),
        ("application", "library", 4),
        ("1.0.0", "latest", 5),
        (">1.0", "<1.0", 6),
        ("two", "t.o", 11),
        ("two", "one", 10),
        ("db\n    alias: two", "cache", 10),
    ] {
        folder.write("chart/Chart.yaml", good.replace(right, wrong).as_bytes());
        assert_eq!(helm(&folder, "chart"), "");
        let said = first(&folder, "check chart");
        assert!(said.starts_with(&format!("Chart.yaml:{line} ")), "{wrong}: {said}");
    }
}

#[test]
fn a_text_with_odd_characters_is_compared_by_the_line() {
    let folder = with_chart("", "conf: {{ toJson .Values.conf }}", "");
    for (side, timeout) in [("old", 30), ("new", 45)] {
        let conf = format!("\tretries 3 \n🚀\r\ntimeout {timeout}\nworkers 4 ");
        folder.write(&format!("{side}.json"), serde_json::json!({"conf": conf}).to_string().as_bytes());
    }
    let review = answer(&folder, "diff chart chart --old-values old.json -f new.json");
    let lines = review["objects"][0]["hunks"][0]["lines"].as_array().unwrap();
    let texts: Vec<_> = lines.iter().map(|line| line["text"].as_str().unwrap().trim_start_matches(' ')).collect();
    assert_eq!(texts[1..6], ["\tretries 3 ", "🚀␍", "timeout 30", "timeout 45", "workers 4 "]);
}
