//! What `chartroom serve` does in a cluster for its page, and what it refuses.

use std::fs;
use std::io::{ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_session::{ReviewOptions, Reviewer, load_spec_files, receive};
use chartroom_test_support::Helm;
use serde_json::{Value, json};

use crate::Case;
use crate::credentials::kubeconfig;
use crate::site::{Running, Site, WEB, map_hook, setting, until};

pub const CASES: &[Case] = &[
    ("page-reads", releases_are_read_with_their_secrets_masked),
    ("page-applies", exactly_the_plan_that_was_shown_is_applied_once),
    ("page-shares", the_reader_of_a_plan_sees_what_its_sender_saw),
    ("page-progress", progress_is_found_again_and_agrees_with_the_plan),
    ("page-guards", only_the_page_of_a_run_that_allows_it_applies),
    ("page-credentials", the_cluster_is_left_alone_and_credentials_stay_here),
    ("page-interrupt", an_interrupt_marks_the_revision_failed),
];

const ROUTES: [&str; 7] = ["releases", "release", "plan", "share", "review", "apply", "progress"];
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
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let body = body.to_string();
        let mut text = String::new();
        let head = format!("Host: {}\r\nConnection: close\r\nContent-Length: {}\r\n{headers}", self.host, body.len());
        let path = format!("/api/cluster/{route}").replace("cluster/../", "");
        stream.write_all(format!("{method} {path} HTTP/1.1\r\n{head}\r\n{body}").as_bytes()).unwrap();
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

/// What a review says will happen.
fn claims(review: &Value) -> Value {
    let each = |list: &str, keys: &[&str]| -> Vec<Vec<Value>> {
        review[list].as_array().unwrap().iter().map(|it| keys.iter().map(|key| it[key].clone()).collect()).collect()
    };
    let lists = [
        each("objects", &["object", "action", "refused"]),
        each("findings", &["kind", "severity", "message"]),
        each("hooks", &["object", "event"]),
        each("assumptions", &["why", "objects"]),
    ];
    json!([review["summary"], lists])
}

/// The review that the reader of a file sees.
fn as_read(file: &str) -> Value {
    let shared = receive(file.as_bytes(), &[]).unwrap().shared;
    assert!(shared.reviewing);
    let chart = load_spec_files(&shared.files, None, Default::default()).map_err(|it| it.explain(true)).unwrap();
    json!(Reviewer::fixed().review(&chart, &shared.spec, ReviewOptions::default(), &[]).unwrap())
}

fn the_reader_of_a_plan_sees_what_its_sender_saw(site: &Site) {
    // Only the server knows that this address is outside its range.
    let taken =
        "{apiVersion: v1, kind: Service, metadata: {name: gate}, spec: {clusterIP: 192.0.2.1, ports: [{port: 80}]}}";
    let hook = map_hook("first", "pre-install,pre-upgrade", "0", "before-hook-creation");
    let templates = [SECRET, &setting("a"), &setting("lost"), &hook, taken];
    let page = Page::open(site, "");
    let share = |plan: &Value, discussion: Value| {
        page.ask("share", &json!([plan["Ok"]["reviewId"], {"shared": {"discussion": discussion}}])).unwrap()
    };
    let install = page.plan(&templates, &format!("key={PASSWORD}"), false);
    says(&install["Ok"]["review"]["findings"], "the API server refuses it in a dry run");
    assert_eq!(
        claims(&as_read(share(&install, json!({}))["file"].as_str().unwrap())),
        claims(&install["Ok"]["review"])
    );

    site.chart("c", &templates[..4]);
    site.helm(Helm::V4, &format!("install demo c --set value=1,key={PASSWORD}")).ok();
    site.delete("configmaps/lost");
    let plan = page.plan(&templates, "value=2", false);
    let id = &plan["Ok"]["reviewId"];
    let fingerprints = page.ask("review", &json!([id, "fingerprints", {}])).unwrap();
    let tick = json!({"object": "Secret/auth", "fingerprint": fingerprints[0][1], "author": "First", "edition": 1});
    let comment = json!({"id": "1", "on": {"path": "value"}, "author": "First", "text": format!("Is it\n{PASSWORD}?")});
    let discussion = json!({"id": "r", "comments": [comment], "ticks": [tick]});
    let parcel = share(&plan, discussion.clone());
    assert_eq!(parcel["caveat"], "");
    says(&parcel["contents"], "Dry run");
    assert_eq!(claims(&as_read(parcel["file"].as_str().unwrap())), claims(&plan["Ok"]["review"]));
    let report = page.ask("review", &json!([id, "markdown", discussion])).unwrap();
    for words in ["Is it<br>(hidden)?", "- `Secret/auth`: First", "refuses it in a dry run"] {
        says(&report, words);
    }
    [&parcel, &report].iter().for_each(|it| hides(it, PASSWORD));

    site.chart("c", &[&templates[..], &[&setting("foreign")]].concat());
    site.write("c/values.schema.json", r#"{"required": ["absent"]}"#);
    site.create("configmaps", &json!({"metadata": {"name": "foreign"}}));
    site.write("copy.json", parcel["file"].as_str().unwrap());
    let flags = "--no-hooks --take-ownership --force-replace --server-side=false --skip-schema-validation";
    let line = format!("plan demo c --reuse-values {flags} --comments copy.json --review-out r.json -o json");
    let printed: Value = site.run(&line).stdout.parse().unwrap();
    assert_eq!(printed["objects"][0]["seenBy"], json!(["First"]));
    assert_eq!(claims(&as_read(&fs::read_to_string(site.folder.join("r.json")).unwrap())), claims(&printed));
}

fn progress_is_found_again_and_agrees_with_the_plan(site: &Site) {
    site.chart("c", &[&setting("a")]);
    site.helm(Helm::V3, "install demo c --set value=1").ok();
    // The move to server-side apply changes who manages the fields, and nothing else.
    let moved = site.run("upgrade demo c --set value=1 --server-side=true");
    assert!(moved.status == Some(0) && !moved.stderr.contains("updated"), "{moved:#?}");

    let page = Page::open(site, "--allow-apply --wait --timeout 5s");
    let stale = page.plan(&[&setting("a")], "value=2", false);
    site.patch("configmaps/a", &json!({"data": {"value": "by hand"}}));
    says(&page.apply(&stale, false).unwrap()["outcome"]["Err"], "ConfigMap/a changed in data.value\\n");

    let under_way = || page.ask("../applying", &Value::Null).unwrap();
    assert_eq!(under_way(), Value::Null);
    let id = page.plan(&[WEB], "", false)["Ok"]["id"].take();
    page.ask("apply", &json!({"id": id, "allowDataLoss": true})).unwrap();
    assert_eq!(under_way(), json!([id, {"name": "demo", "namespace": site.namespace}]));
    until("the plan has failed", || under_way().is_null());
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
    let reader = Page::open(site, "");
    let writer = Page::open(site, "--allow-apply");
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
