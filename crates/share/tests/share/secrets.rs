//! What is left out of a review, and what must stay.

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_model::{InstalledSpec, NamedFile, SetKind, Setting, Shared};
use chartroom_share::{Clues, Redactor};
use serde_json::json;

use crate::files;

const CHART: &[(&str, &str)] = &[("templates/a.yaml", "image: postgres"), ("values.yaml", "db: {user: app}")];

fn redactor(shared: &Shared, kept: &[u32]) -> Redactor {
    let traced = [["db", "user"], ["db", "login"]].map(|keys| keys.map(str::to_owned).into()).into();
    Redactor::new(shared, Clues { traced, published: Vec::new() }, kept)
}

fn with_values(text: &str) -> Shared {
    let mut shared = Shared { files: files(CHART), ..Shared::default() };
    shared.spec.render.values.files.push(NamedFile::text("mine.yaml", text.to_owned()));
    shared
}

fn cleaned(shared: &Shared) -> Shared {
    redactor(shared, &[]).apply(shared)
}

fn text_of(files: &[NamedFile]) -> String {
    String::from_utf8_lossy(files[0].content.bytes()).into()
}

fn values(text: &str) -> String {
    text_of(&cleaned(&with_values(text)).spec.render.values.files)
}

fn live(text: &str) -> String {
    let mut shared = with_values("");
    shared.spec.installed =
        InstalledSpec { live: vec![NamedFile::text("live objects", text.to_owned())], ..InstalledSpec::default() }
            .into();
    text_of(&cleaned(&shared).spec.installed.live)
}

#[test]
fn secrets_in_values_get_stand_ins() {
    let cases = [
        ("adminPassword: hunter2 # why\n", "adminPassword: \"LeftOut00001\" # why\n"),
        ("\u{feff}é: 1\r\nAPI_KEY: 'hunter2'\r\n", "\u{feff}é: 1\r\nAPI_KEY: \"LeftOut00001\"\r\n"),
        ("db: {user: app, login: hunter2}", "db: {user: app, login: \"LeftOut00002\"}"),
        ("pin: 123456", "pin: 990001"),
        ("token: |\n  one\n  two\nb: 1\n", "token: \"LeftOut00001\\n\"\nb: 1\n"),
        ("a: &x hunter2\npassword: *x\n", "a: &x \"LeftOut00001\"\npassword: *x\n"),
        ("- {name: DB_PASS, value: hunter2}", "- {name: DB_PASS, value: \"LeftOut00001\"}"),
        ("url: pg://me:hunter2@db/x", "url: \"pg://me:LeftOut00001@db/x\""),
        ("args: [--password=hunter2]", "args: [\"--password=LeftOut00001\"]"),
        ("# password: hunter2\n", "# password: LeftOut00001\n"),
        ("a: ghp_0123456789abcdef", "a: \"LeftOut00001xxxxxxxx\""),
        ("password: aHVudGVyMg==", "password: \"TGVmdE91dDAwMDAx\""),
        ("password: hunter2\nb: x hunter2 y\n", "password: \"LeftOut00001\"\nb: \"x LeftOut00001 y\"\n"),
        ("password: postgres\nimage: postgres\n", "password: \"LeftOut00001\"\nimage: postgres\n"),
        ("a: [\npassword: hunter2\n", "a: [\npassword: LeftOut00001\n"),
    ];
    for (before, after) in cases {
        assert_eq!(values(before), after);
    }
    let key =
        format!("pem: |\n  -----BEGIN EC PRIVATE KEY-----\n  {}\n  -----END EC PRIVATE KEY-----\n", "Zm9v".repeat(16));
    assert!(!values(&key).contains("Zm9v"));
}

#[test]
fn what_only_points_at_a_secret_stays() {
    let text = "existingSecret: db-1\ntlsSecret: shop-tls\ntopologyKey: zone\nsecretKey: admin-password\n\
        password: ''\nusePassword: true\ntoken: '{{ .Values.x }}'\npasswordFile: /run/x\npass: $(PASS)\n\
        imagePullSecrets: [registry-1]\nsecretKeyRef: {name: a, key: password}\nurl: http://host:80/a@b\n";
    assert_eq!(values(text), text);
}

#[test]
fn the_set_field_keeps_its_meaning() {
    let cases = [
        (r"--set a=1,db.password=hun\,ter2,b={x,y}", "--set 'a=1,db.password=LeftOut00001,b={x,y}'"),
        ("--set env[0].name=TOKEN,env[0].value=hunter2", "--set 'env[0].name=TOKEN,env[0].value=LeftOut00001'"),
        (r#"--set-json a=1,db={"login": "hunter2"}"#, r#"--set-json 'a=1,db={"login": "LeftOut00001"}'"#),
        ("--set-literal password=a,b=c", "--set-literal 'password=LeftOut00001'"),
        ("--set size=1", "--set size=1"),
    ];
    for (before, after) in cases {
        let mut shared = with_values("");
        let (flag, text) = before.split_once(' ').unwrap();
        let kind = SetKind::ALL.into_iter().find(|kind| kind.flag() == flag).unwrap();
        shared.spec.render.values.settings.push(Setting { kind, text: text.into() });
        assert_eq!(cleaned(&shared).spec.render.values.settings, Setting::from_command_line(after).unwrap());
    }
}

#[test]
fn live_secrets_go_with_all_their_copies() {
    let secret = json!({"kind": "Secret", "metadata": {"name": "shop-db"}, "data": {"a": "aHVudGVyMg==", "host": "c2hvcC1kYg=="}});
    let mut applied = secret.clone();
    applied["metadata"]["annotations"] =
        json!({"kubectl.kubernetes.io/last-applied-configuration": secret.to_string()});
    let copy = json!({"kind": "ConfigMap", "metadata": {"name": "b"}, "data": {
        "host": "shop-db", "plain": "is hunter2", "basic": BASE64_STANDARD.encode("me:hunter2"),
    }});
    let list = json!({"kind": "SecretList", "items": [{"metadata": {"name": "c"}, "data": {"a": "/////w=="}}]});
    let text = live(&format!("{applied}{copy}{list}"));
    for gone in ["aHVudGVy", "hunter2", "/////w==", &BASE64_STANDARD.encode("me:hunter2")] {
        assert!(!text.contains(gone), "{gone} in {text}");
    }
    assert!(text.contains(r#""host":"shop-db""#) && text.contains(r#""plain":"is LeftOut00002""#), "{text}");
    assert_eq!(live("kind: Secret\ndata: {a: aHVudGVyMg==\n"), "");
}

#[test]
fn a_charts_own_secrets_go_too() {
    let chart = [
        ("values.yaml", "# password: example\npassword: hunter2\ndb: {user: app, login: Tr0ub4dor}"),
        ("files/app.env", "A=1\nAPI_TOKEN=hunter3\n"),
        ("templates/secret.yaml", "kind: Secret\nstringData:\n  token: hunter4\n  password: {{ .Values.password }}\n"),
    ];
    let after = files(&[
        ("values.yaml", "# password: example\npassword: \"LeftOut00003\"\ndb: {user: app, login: \"LeftOut00005\"}"),
        ("files/app.env", "A=1\nAPI_TOKEN=LeftOut00001\n"),
        ("templates/secret.yaml", &chart[2].1.replace("hunter4", "LeftOut00002")),
    ]);
    assert_eq!(cleaned(&Shared { files: files(&chart), ..Shared::default() }).files, after);
}

#[test]
fn each_can_be_kept_and_stand_ins_are_not_hidden_again() {
    let shared = with_values("password: hunter2\ndb:\n  login: hunter3\n");
    let mut first = redactor(&shared, &[1]);
    let sent = first.apply(&shared);
    assert_eq!(text_of(&sent.spec.render.values.files), "password: hunter2\ndb:\n  login: \"LeftOut00002\"\n");
    let told = first.suspects().into_iter().map(|it| format!("{} {} {} {}", it.number, it.place, it.source, it.why));
    assert_eq!(
        Vec::from_iter(told),
        ["1 password mine.yaml has the name of a secret", "2 db.login mine.yaml goes into a Secret"]
    );
    assert_eq!(
        text_of(&cleaned(&sent).spec.render.values.files),
        "password: \"LeftOut00003\"\ndb:\n  login: \"LeftOut00002\"\n"
    );
}

#[test]
fn a_charts_code_stays() {
    let chart = files(&[
        ("templates/secret.yaml", "kind: Secret\n{{- $password = include \"a\" . }}\n{{/* token: see above */}}\n"),
        ("values.yaml", "run: 'PGPASSWORD=\"${A:-$(cat b)}\" dump'\ntlsSecret: myTls\ndb: {login: 2.14.2-alpine}\n"),
    ]);
    assert_eq!(cleaned(&Shared { files: chart.clone(), ..Shared::default() }).files, chart);
}

#[test]
fn a_file_that_does_not_parse_keeps_only_its_keys_and_plain_words() {
    let text = values("a: [\nlogin2: 'hunter' # why\nimage: postgres\nreplicas: 3\n");
    assert_eq!(text, "a: [\nlogin2: 'LeftOut00001' # why\nimage: postgres\nreplicas: 3\n");
}

#[test]
fn arguments_keys_and_escaped_copies_go_too() {
    let text =
        values("args: [--password, hunter]\ndb: {login: {Wren5583Quince: a}}\npin: a'b&c1\nsh: x 'a'\\''b\\u0026c1'\n");
    assert!(
        !["hunter", "Wren", "c1"].iter().any(|secret| text.contains(secret)) && text.contains("--password"),
        "{text}"
    );
}

#[test]
fn a_file_in_utf_16_is_read() {
    let mut shared = with_values("");
    let bytes: Vec<_> = "\u{feff}password: hunter2\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    shared.spec.render.values.files[0].content = bytes.into();
    assert_eq!(cleaned(&shared).spec.render.values.files[0].content.bytes(), b"password: \"LeftOut00001\"\n");
}
