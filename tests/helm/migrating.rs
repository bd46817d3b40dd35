//! `migrate` on small pairs of charts. Real Helm must render the new chart with its output as it did the old one.

use std::fs;

use crate::tools::{Folder, Outcome, Tool};

const CONFIG_MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n  fixed: text\n";

/// A chart's defaults, and the entries of its ConfigMap. They may go on into further documents.
type Version<'a> = (&'a str, &'a str);

fn charts(old: Version, new: Version, values: &str) -> Folder {
    let folder = Folder::of("");
    for (name, (defaults, entries)) in [("old", old), ("new", new)] {
        folder.write(&format!("{name}/Chart.yaml"), b"apiVersion: v2\nname: app\nversion: 1.0.0\n");
        folder.write(&format!("{name}/values.yaml"), defaults.as_bytes());
        folder.write(&format!("{name}/templates/all.yaml"), format!("{CONFIG_MAP}{entries}\n").as_bytes());
    }
    folder.write("mine.yaml", values.as_bytes());
    folder
}

fn migrate(folder: &Folder, flags: &str) -> Outcome {
    Tool::chartroom(4).run(folder, &format!("migrate app old new {flags}"))
}

fn helm(folder: &Folder, arguments: &str) -> String {
    let outcome = Tool::helm(4).run(folder, &format!("template app {arguments}"));
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    outcome.stdout.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join("\n")
}

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

/// Checks the printed file and the status, and that a second run changes nothing.
#[track_caller]
fn prints(folder: &Folder, expected: &str, status: i32) -> String {
    let outcome = migrate(folder, "-f mine.yaml");
    assert_eq!((&*outcome.stdout, outcome.status), (expected, Some(status)), "{}", outcome.stderr);
    folder.write("migrated.yaml", expected.as_bytes());
    assert_eq!(migrate(folder, "-f migrated.yaml").stdout, expected);
    outcome.stderr
}

#[track_caller]
fn restores(folder: &Folder, expected: &str) -> String {
    let account = prints(folder, expected, 0);
    assert_eq!(helm(folder, "new -f migrated.yaml"), helm(folder, "old -f mine.yaml"));
    account
}

#[test]
fn a_key_is_found_by_where_it_lands_and_not_by_its_name() {
    let old = ("colour: red\nsize: 1\n", "  colour: {{ .Values.colour }}\n  size: '{{ .Values.size }}'\n  edge: red");
    let new = (
        "theme: {tint: red, colour: red}\nsize: 1\n",
        "  colour: {{ .Values.theme.tint }}\n  size: '{{ .Values.size }}'\n  edge: {{ .Values.theme.colour }}",
    );
    let folder = charts(old, new, "size: 3\n# Our brand.\ncolour: 'teal' # not blue\n");
    let account = restores(&folder, "size: 3\ntheme:\n  # Our brand.\n  tint: 'teal' # not blue\n");
    assert!(account.contains("`colour` moves to `theme.tint` (mine.yaml:3)"), "{account}");
    assert!(account.ends_with("2 values: 1 moved, 1 kept\n"), "{account}");
}

#[test]
fn a_block_moves_although_the_new_chart_fails_on_it() {
    let entries = |block: &str| {
        format!(
            "  user: {{{{ .Values.{block}.user }}}}\n  {{{{- if .Values.{block}.tls.enabled }}}}\n  issuer: {{{{ .Values.{block}.tls.issuer }}}}\n  {{{{- end }}}}"
        )
    };
    let defaults = |block: &str| format!("{block}: {{user: admin, tls: {{enabled: false, issuer: own}}}}\n");
    let refusal = "\n{{- if .Values.master }}{{ fail \"it is controller now\" }}{{ end }}";
    let values = "# Who signs in.\nmaster:\n  user: me\n\n  tls:\n    enabled: false\n    issuer: acme\n";
    let folder = charts(
        (&defaults("master"), &entries("master")),
        (&defaults("controller"), &(entries("controller") + refusal)),
        values,
    );
    restores(&folder, &values.replace("master", "controller"));
}

#[test]
fn what_a_schema_refuses_and_has_no_home_becomes_a_comment() {
    let old = ("port: 1\nbanner: ''\n", "  port: '{{ .Values.port }}'\n  banner: '{{ .Values.banner }}'");
    let folder = charts(old, ("http: {port: 1}\n", "  port: '{{ .Values.http.port }}'"), "port: 80\nbanner: hello\n");
    folder.write("new/values.schema.json", br#"{"additionalProperties": false, "properties": {"http": {}}}"#);
    let account =
        prints(&folder, "http:\n  port: 80\n# chartroom: the new chart does not accept this\n# banner: hello\n", 2);
    assert!(account.contains("no key was found that sets `data.banner` of `ConfigMap/app`"), "{account}");
    assert!(helm(&folder, "new -f migrated.yaml").contains("port: '80'"));
}

#[test]
fn json_keeps_a_refused_value_since_it_has_no_comments() {
    let old = ("port: 1\nbanner: ''\n", "  port: '{{ .Values.port }}'\n  banner: '{{ .Values.banner }}'");
    let folder = charts(old, ("port: 1\n", "  port: '{{ .Values.port }}'"), r#"{"banner": "hello", "idle": 1}"#);
    folder.write("new/values.schema.json", br#"{"additionalProperties": false, "properties": {"port": {}}}"#);
    let account = prints(&folder, r#"{"banner": "hello"}"#, 2);
    assert!(account.contains("take it out yourself") && account.contains("so it is removed"), "{account}");
    assert!(!account.contains("commented"), "{account}");
}

#[test]
fn a_key_that_the_new_chart_requires_is_filled() {
    let old = ("cluster: ''\n", "  cluster: {{ .Values.cluster }}");
    let new = ("site: {name: ''}\n", "  cluster: {{ required \"name it\" .Values.site.name }}");
    restores(&charts(old, new, "cluster: north\n"), "site:\n  name: north\n");
}

#[test]
fn an_image_is_split_and_joined() {
    let whole = ("image: docker.io/shop/web:1\n", "  image: {{ .Values.image }}");
    let parts = (
        "image: {registry: docker.io, repository: shop/web, tag: '1'}\n",
        "  image: {{ .Values.image.registry }}/{{ .Values.image.repository }}:{{ .Values.image.tag }}",
    );
    let one = "image: hub.example:5000/team/web:2.10\n";
    let three = "image:\n  registry: hub.example:5000\n  repository: team/web\n  tag: \"2.10\"\n";
    restores(&charts(whole, parts, one), three);
    restores(&charts(parts, whole, three), one);
}

#[test]
fn a_map_becomes_a_list_and_a_list_a_map() {
    let map = ("env: {}\n", "  {{- range $name, $value := .Values.env }}\n  {{ $name }}: {{ $value }}\n  {{- end }}");
    let list = ("extraEnv: []\n", "  {{- range .Values.extraEnv }}\n  {{ .name }}: {{ .value }}\n  {{- end }}");
    let as_list = "extraEnv:\n  - name: LEVEL\n    value: debug\n  - name: ZONE\n    value: north\n";
    let as_map = "env:\n  LEVEL: debug\n  ZONE: north\n";
    restores(&charts(map, list, as_map), as_list);
    restores(&charts(list, map, as_list), as_map);
}

#[test]
fn switches_are_renamed_inverted_and_turned_into_choices() {
    let entries = |tests: [&str; 3]| {
        let entry =
            |(test, name): (&str, &str)| format!("  {{{{- if {test} }}}}\n  {name}: active\n  {{{{- end }}}}\n");
        tests.into_iter().zip(["auth", "probe", "peers"]).map(entry).collect::<String>()
    };
    let old = entries([".Values.useAuth", "not .Values.disableProbe", ".Values.cluster.enabled"]);
    let new = entries([".Values.auth.enabled", ".Values.probe.enabled", "eq .Values.architecture \"replication\""]);
    let folder = charts(
        ("useAuth: false\ndisableProbe: false\ncluster: {enabled: false}\n", &old),
        ("auth: {enabled: false}\nprobe: {enabled: true}\narchitecture: standalone\n", &new),
        "useAuth: true\ndisableProbe: true\ncluster:\n  enabled: true\n",
    );
    restores(&folder, "auth:\n  enabled: true\nprobe:\n  enabled: false\narchitecture: replication\n");
}

#[test]
fn a_new_home_gets_the_switch_that_it_needs() {
    let old = ("proxy: ''\n", "  {{- with .Values.proxy }}\n  proxy: {{ . }}\n  {{- end }}");
    let new = (
        "outbound: {enabled: false, proxy: ''}\n",
        "  {{- if .Values.outbound.enabled }}\n  proxy: {{ .Values.outbound.proxy }}\n  {{- end }}",
    );
    restores(&charts(old, new, "proxy: gate\n"), "outbound:\n  proxy: gate\n  enabled: true\n");
}

#[test]
fn a_value_follows_its_renamed_object_into_an_aliased_subchart() {
    let service = |name: &str, port: &str| {
        format!(
            "apiVersion: v1\nkind: Service\nmetadata:\n  name: {name}\nspec:\n  ports:\n    - port: {{{{ .Values.{port} }}}}\n"
        )
    };
    let folder = charts(
        ("cachePort: 1\n", &format!("---\n{}", service("app-cache", "cachePort"))),
        ("", ""),
        "cachePort: 6380\n",
    );
    let dependency = "dependencies:\n  - {name: store, version: 1.0.0, alias: cache}\n";
    folder.write("new/Chart.yaml", format!("apiVersion: v2\nname: app\nversion: 2.0.0\n{dependency}").as_bytes());
    folder.write("new/charts/store/Chart.yaml", b"apiVersion: v2\nname: store\nversion: 1.0.0\n");
    folder.write("new/charts/store/values.yaml", b"service: {port: 1}\n");
    folder.write("new/charts/store/templates/service.yaml", service("app-cache-main", "service.port").as_bytes());
    prints(&folder, "cache:\n  service:\n    port: 6380\n", 0);
    assert!(helm(&folder, "new -f migrated.yaml").contains("port: 6380"));
}

#[test]
fn a_key_that_the_user_has_set_is_not_overwritten() {
    let values = "zone: north\narea: south\n";
    let folder =
        charts(("zone: a\n", "  zone: {{ .Values.zone }}"), ("area: a\n", "  zone: {{ .Values.area }}"), values);
    assert!(prints(&folder, values, 2).contains("`area` would do, but it has another value"));
}

#[test]
fn a_switch_for_what_is_now_always_on_is_not_needed() {
    let old = ("rbac: false\n", "  {{- if .Values.rbac }}\n  role: reader\n  {{- end }}");
    restores(&charts(old, ("", "  role: reader"), "rbac: true\n"), "# chartroom: no longer needed\n# rbac: true\n");
}

#[test]
fn write_edits_every_file_that_sets_a_key_and_tells_of_flags() {
    let old = ("zone: a\nsize: 1\n", "  zone: {{ .Values.zone }}\n  size: '{{ .Values.size }}'");
    let new = ("area: a\ncount: 1\n", "  zone: {{ .Values.area }}\n  size: '{{ .Values.count }}'");
    let folder = charts(old, new, "\u{feff}# Base.\r\nzone: north\r\n");
    folder.write("prod.json", b"{\"zone\": \"south\"}\n");
    assert!(migrate(&folder, "-f mine.yaml -f prod.json").stderr.contains("add --write"));
    assert!(migrate(&folder, "-f - --write").stderr.contains("not a regular file"));

    let outcome = migrate(&folder, "-f mine.yaml -f prod.json --set size=4 --write");
    assert_eq!((&*outcome.stdout, outcome.status), ("", Some(2)), "{}", outcome.stderr);
    assert!(outcome.stderr.contains("`size` moves to `count`. It is not in a file"), "{}", outcome.stderr);
    assert_eq!(read(&folder, "mine.yaml"), "\u{feff}# Base.\r\narea: north\r\n");
    assert!(helm(&folder, "new -f mine.yaml -f prod.json").contains("zone: south"));
    assert!(!read(&folder, "prod.json").contains("zone"));
}

#[test]
fn the_account_quotes_no_value() {
    let secret = |key: &str| {
        format!(
            "---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: app\ndata:\n  key: {{{{ .Values.{key} | b64enc }}}}"
        )
    };
    let folder = charts(
        ("password: x\n", &secret("password")),
        ("auth: {password: x}\n", &secret("auth.password")),
        "password: Tr0ub4dor-3\n",
    );
    assert!(!restores(&folder, "auth:\n  password: Tr0ub4dor-3\n").contains("Tr0ub4dor"));
}

#[test]
fn a_count_that_the_chart_loops_over_is_moved() {
    let peers = |key: &str| {
        format!(
            "  {{{{- $all := \"\" }}}}{{{{ range until (int .Values.{key}) }}}}{{{{ $all = print $all \"peer\" . }}}}{{{{ end }}}}\n  peers: {{{{ $all }}}}"
        )
    };
    let folder =
        charts(("replicas: 1\n", &peers("replicas")), ("replicaCount: 1\n", &peers("replicaCount")), "replicas: 3\n");
    restores(&folder, "replicaCount: 3\n");
}

#[test]
fn a_password_is_followed_through_a_secret_whose_key_is_renamed() {
    let objects = |key: &str, value: &str| {
        format!(
            "---\napiVersion: v1\nkind: Secret\nmetadata: {{name: app}}\nstringData: {{{key}: {{{{ .Values.{value} }}}}}}\n\
             ---\napiVersion: v1\nkind: Pod\nmetadata: {{name: app}}\nspec:\n  containers:\n    - name: app\n      env:\n        \
             - {{name: PASSWORD, valueFrom: {{secretKeyRef: {{name: app, key: {key}}}}}}}"
        )
    };
    let old = objects("db-password", "dbPassword");
    let new = objects("password", "auth.password");
    let folder = charts(("dbPassword: x\n", &old), ("auth: {password: x}\n", &new), "dbPassword: mine\n");
    prints(&folder, "auth:\n  password: mine\n", 0);
    assert!(helm(&folder, "new -f migrated.yaml").contains("{password: mine}"));
}

#[test]
fn a_password_is_proven_together_with_the_name_that_picks_its_key() {
    let objects = |data: &str, user: &str, key: &str| {
        format!(
            "  user: {{{{ .Values.{user} }}}}\n---\napiVersion: v1\nkind: Secret\nmetadata: {{name: app}}\nstringData:\n{data}\n\
             ---\napiVersion: v1\nkind: Pod\nmetadata: {{name: app}}\nspec:\n  containers:\n    - name: app\n      env:\n        \
             - {{name: PASSWORD, valueFrom: {{secretKeyRef: {{name: app, key: {key}}}}}}}"
        )
    };
    let old = objects("  db: {{ .Values.dbPassword }}", "dbUser", "db");
    let data = "  root: {{ .Values.auth.rootPassword }}\n  own: {{ .Values.auth.password }}";
    let new = objects(data, "auth.user", "{{ eq .Values.auth.user \"root\" | ternary \"root\" \"own\" }}");
    let defaults = "auth: {user: root, password: p, rootPassword: r}\n";
    let folder = charts(("dbUser: root\ndbPassword: p\n", &old), (defaults, &new), "dbUser: shop\ndbPassword: mine\n");
    prints(&folder, "auth:\n  user: shop\n  password: mine\n", 0);
}
