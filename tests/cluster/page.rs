//! What `chartroom serve` does in a cluster for its page, and what it refuses.

use std::fs;
use std::io::{ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_test_support::Helm;
use serde_json::{Value, json};

use crate::Case;
use crate::credentials::kubeconfig;
use crate::site::{Running, Site, WEB, map_hook, setting, until};

pub const CASES: &[Case] = &[
    ("page-reads", releases_are_read_with_their_secrets_masked),
    ("page-applies", exactly_the_plan_that_was_shown_is_applied_once),
    ("page-guards", only_the_page_of_a_run_that_allows_it_applies),
    ("page-credentials", the_cluster_is_left_alone_and_credentials_stay_here),
    ("page-interrupt", an_interrupt_marks_the_revision_failed),
];

const ROUTES: [&str; 5] = ["releases", "release", "plan", "apply", "progress"];
const PASSWORD: &str = "hunter2-hunter2";
const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata: {name: auth}\nstringData:\n  \
    key: {{ .Values.key | default (randAlphaNum 20) }}\n";

struct Page<'a> {
    site: &'a Site<'a>,
    server: Running,
    host: String,
    token: String,
}

impl<'a> Page<'a> {
    fn open(site: &'a Site, flags: &str) -> Self {
        site.write("site/index.html", "");
        let mut server = site.start(&format!("serve --port 0 --site site {flags}"));
        let line = server.line();
        let (host, token) = line.split_once("http://").unwrap().1.split_once("/#token=").unwrap();
        Self { site, server, host: host.into(), token: token.into() }
    }

    /// Each of `headers` ends in CRLF.
    fn send(&self, method: &str, route: &str, headers: &str, body: &Value) -> (u16, String) {
        let (mut stream, body, mut text) = (TcpStream::connect(&self.host).unwrap(), body.to_string(), String::new());
        let head = format!("Host: {}\r\nConnection: close\r\nContent-Length: {}\r\n{headers}", self.host, body.len());
        stream.write_all(format!("{method} /api/cluster/{route} HTTP/1.1\r\n{head}\r\n{body}").as_bytes()).unwrap();
        stream.read_to_string(&mut text).unwrap();
        (text[9..12].parse().unwrap(), text.split_once("\r\n\r\n").unwrap().1.into())
    }

    fn bearer(&self) -> String {
        format!("Authorization: Bearer {}\r\n", self.token)
    }

    fn ask(&self, route: &str, body: &Value) -> Result<Value, String> {
        let (status, text) = self.send("POST", route, &self.bearer(), body);
        if status == 200 { Ok(serde_json::from_str(&text).unwrap()) } else { Err(text) }
    }

    fn release(&self, revision: Option<u32>, shows_secrets: bool) -> Value {
        let target = json!({"name": "demo", "namespace": self.site.namespace});
        self.ask("release", &json!({"target": target, "revision": revision, "showSecrets": shows_secrets})).unwrap()
    }

    /// Plans with the files that [`Site::chart`] writes for these templates.
    fn plan(&self, templates: &[&str], set: &str, shows_secrets: bool) -> Value {
        let mut files = json!({"Chart.yaml": {"text": "{apiVersion: v2, name: demo, version: 1.0.0}"}});
        for (index, template) in templates.iter().enumerate() {
            files[format!("templates/{index}.yaml")] = json!({"text": template});
        }
        let flags = json!({"strategy": "reset-then-reuse-values"});
        let render = json!({"values": {"settings": chartroom_model::Setting::from_command_line(set).unwrap()}});
        let proposal = json!({"render": render, "flags": flags, "showSecrets": shows_secrets});
        let target = json!({"name": "demo", "namespace": ""});
        let planning = json!({"target": target, "files": files, "proposal": proposal, "createNamespace": false});
        self.ask("plan", &planning).unwrap()
    }

    /// How it ended.
    fn apply(&self, plan: &Value, allows_data_loss: bool) -> Result<Value, String> {
        let id = &plan["Ok"]["id"];
        self.ask("apply", &json!({"id": id, "allowDataLoss": allows_data_loss}))?;
        until("the plan has been applied", || !self.ask("progress", id).unwrap()["outcome"].is_null());
        self.ask("progress", id)
    }
}

#[track_caller]
fn says(text: impl ToString, words: &str) {
    let text = text.to_string();
    assert!(text.contains(words), "no {words:?} in {text}");
}

#[track_caller]
fn hides(text: impl ToString, secret: &str) {
    let text = text.to_string();
    assert!(!text.contains(secret) && !text.contains(&BASE64_STANDARD.encode(secret)), "{secret} is in {text}");
}

fn releases_are_read_with_their_secrets_masked(site: &Site) {
    let copy = "{apiVersion: v1, kind: ConfigMap, metadata: {name: copy}, data: {url: 'db://{{ .Values.key }}@db'}}";
    let invalid = "{apiVersion: v1, kind: ConfigMap, metadata: {name: bad, labels: {a: '!{{ .Values.key }}'}}}";
    let templates = [SECRET, copy, &setting("a")];
    site.chart("c", &templates);
    site.chart("bad", &[SECRET, invalid]);
    site.helm(Helm::V3, &format!("install demo c --set value=one,key={PASSWORD}")).ok();
    site.helm(Helm::V3, "upgrade demo bad --reuse-values").fails(&[PASSWORD]);
    site.helm(Helm::V3, "upgrade demo c --reuse-values --set value=two").ok();
    site.patch("configmaps/a", &json!({"data": {"other": "by hand"}}));

    let page = Page::open(site, "");
    let all = page.ask("releases", &Value::Null).unwrap();
    let own = all["latest"].as_array().unwrap().iter().find(|it| it["target"]["namespace"] == site.namespace).unwrap();
    assert_eq!([&own["number"], &own["status"], &own["chart"]], [&json!(3), &json!("deployed"), &json!("demo 1.0.0")]);
    says(&all["cluster"], "test (https://127.0.0.1:");
    let [latest, first, shown] = [page.release(None, false), page.release(Some(1), false), page.release(None, true)];
    says(&latest["values"], "value: two");
    says(&first["manifest"], "value: one");
    says(&latest["live"], "other: by hand");
    says(&latest["history"][1]["description"], "Invalid value");
    assert_eq!((&latest["hidesValues"], &shown["hidesValues"]), (&json!(true), &json!(false)));
    says(&shown["values"], PASSWORD);
    let failure = page.plan(&["{{ fail .Values.key }}"], "", false);
    says(&failure["Err"]["findings"], "templates/0.yaml");
    let refused = page.plan(&[SECRET, invalid], "", false);
    assert_eq!(refused["Ok"]["isRefused"], true);
    [all, latest, first, failure, refused, page.plan(&templates, "key=other", false)]
        .iter()
        .for_each(|it| hides(it, PASSWORD));
    says(page.plan(&templates, "--set-file a=site/index.html", false), "the chart has no file site/index.html");

    site.chart("plain", &[&setting("a")]);
    site.helm(Helm::V3, "upgrade demo plain --reuse-values").ok();
    hides(page.release(None, false), PASSWORD);

    let own = Page::open(site, &site.limited_user()).ask("releases", &Value::Null).unwrap();
    assert_eq!((&own["isPartial"], own["latest"].as_array().unwrap().len()), (&json!(true), 1));
}

fn exactly_the_plan_that_was_shown_is_applied_once(site: &Site) {
    let page = Page::open(site, "--allow-apply");
    let templates = [SECRET, &setting("a"), &map_hook("first", "pre-install", "0", "hook-succeeded")];
    assert_eq!(page.release(None, false)["isVacant"], true);
    let [shown, later] = ["value=1", "value=9"].map(|set| page.plan(&templates, set, true));
    assert_eq!(site.setting("a"), Value::Null);
    let applied = page.apply(&shown, false).unwrap();
    let steps = applied["objects"].as_array().unwrap().iter().map(|it| json!([it["object"], it["progress"]]));
    let expected = json!([["Secret/auth", "created"], ["ConfigMap/a", "created"], ["ConfigMap/first", "deleted"]]);
    assert_eq!((&applied["outcome"], steps.collect::<Value>()), (&json!({"Ok": 1}), expected));
    let key = BASE64_STANDARD.decode(site.get("secrets/auth")["data"]["key"].as_str().unwrap()).unwrap();
    says(&shown, str::from_utf8(&key).unwrap());
    says(page.apply(&shown, false).unwrap_err(), "applied before");
    says(&page.apply(&later, false).unwrap()["outcome"]["Err"], "the plan is stale");
    says(page.apply(&json!({"Ok": {"id": 99}}), false).unwrap_err(), "no longer held");

    let lossy = page.plan(&templates[1..], "value=2", false);
    says(&lossy["Ok"]["dataLoss"], "Secret/auth");
    says(page.apply(&lossy, false).unwrap_err(), "loses data");
    assert_eq!((site.history(), site.setting("a")), ("1:deployed".into(), "1".into()));
    assert_eq!(page.apply(&lossy, true).unwrap()["outcome"], json!({"Ok": 2}));
    assert_eq!((site.history(), site.setting("a")), ("1:superseded 2:deployed".into(), "2".into()));
}

fn only_the_page_of_a_run_that_allows_it_applies(site: &Site) {
    let (reader, writer) = (Page::open(site, ""), Page::open(site, "--allow-apply"));
    let [read, _] = [&reader, &writer].map(|page| page.plan(&[&setting("a")], "value=1", false));
    assert_eq!((&read["Ok"]["id"], &read["Ok"]["review"]["revision"]), (&Value::Null, &json!(1)));
    let confirmation = json!({"id": 1});
    says(reader.ask("apply", &confirmation).unwrap_err(), "--allow-apply");
    let from_elsewhere = format!("Origin: http://example.test\r\n{}", writer.bearer());
    for route in ROUTES {
        let status = |method, headers: &str| writer.send(method, route, headers, &confirmation).0;
        let statuses = [status("POST", ""), status("POST", &reader.bearer()), status("POST", &from_elsewhere)];
        assert_eq!((statuses, status("GET", &writer.bearer())), ([401, 401, 403], 405), "{route}");
    }
    says(writer.ask("plan", &confirmation).unwrap_err(), "missing field");
    assert_eq!(writer.ask("progress", &json!(1)).unwrap()["objects"][0]["progress"], Value::Null);
    assert_eq!(site.setting("a"), Value::Null);
}

fn the_cluster_is_left_alone_and_credentials_stay_here(site: &Site) {
    let page = Page::open(site, "--kubeconfig config --allow-apply");
    let refusal = || page.ask("releases", &Value::Null).unwrap_err();
    says(refusal(), "the kubeconfig cannot be read");

    let (mut config, token) = kubeconfig(site);
    config["users"][0]["user"] = json!({"exec": {
        "apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never",
        "command": "sh", "args": ["-c", format!("echo {token}; echo {token} >&2; exit 1")],
    }});
    for text in [config.to_string(), json!({"users": token}).to_string()] {
        site.write("config", &text);
        says(refusal(), "The cluster cannot be reached");
        hides(refusal(), &token);
        hides(page.plan(&[], "", true), &token);
    }
    fs::copy(site.cluster.kubeconfig(), site.folder.join("config")).unwrap();
    hides(page.ask("releases", &Value::Null).unwrap(), &token);
    hides(page.plan(&[&setting("a")], "", true), &token);

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let idle = Page::open(site, &format!("--allow-apply --kube-apiserver https://{}", listener.local_addr().unwrap()));
    idle.ask("progress", &json!(1)).unwrap_err();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    idle.server.signal("INT");
    assert_eq!(idle.server.end().status, None);
}

fn an_interrupt_marks_the_revision_failed(site: &Site) {
    let page = Page::open(site, "--allow-apply --wait");
    let [first, second] = [(); 2].map(|()| page.plan(&[WEB], "", false));
    page.ask("apply", &json!({"id": first["Ok"]["id"]})).unwrap();
    let progress = || page.ask("progress", &first["Ok"]["id"]).unwrap();
    until("the page hears of the wait", || progress()["objects"][0]["progress"] == "waiting");
    says(page.apply(&second, false).unwrap_err(), "is being applied");
    page.server.signal("INT");
    says(page.server.end().stdout, "Revision 1 was interrupted");
    assert_eq!(site.history(), "1:failed");
}
