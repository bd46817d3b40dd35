//! `chartroom serve`: whom it answers, and what it hands the page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value, json};

use crate::repositories::{LOGIN, fails, helm, needs_login, published, serve};
use crate::server::{Server, response};
use crate::tools::{Folder, Tool};

const FILES: &str = "-- site/index.html --\nthe page\n-- site/app.wasm --\n-- private.txt --\nprivate\n\
    -- chart/values.yaml --\nsize: 1\n-- chart/.helmignore --\n*.key\n-- chart/a.key --\n-- mine.yaml --\nsize: 2\n";

struct Serving {
    process: Child,
    host: String,
    token: String,
}

struct Answer {
    status: u16,
    head: String,
    body: String,
}

impl Serving {
    fn start(folder: &Folder, arguments: &str) -> Self {
        let mut command = Command::new(Tool::chartroom(4).program);
        command.args(shlex::split(&format!("serve --port 0 --site site {arguments}")).unwrap());
        command.current_dir(folder.path()).env_clear().env("HOME", folder.path()).env("KUBECONFIG", "kubeconfig");
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(process.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let (host, token) = line.split_once("http://").unwrap().1.split_once("/#token=").unwrap();
        Self { host: host.into(), token: token.into(), process }
    }

    /// Each of `headers` ends in CRLF.
    fn send(&self, target: &str, host: &str, headers: &str) -> Answer {
        self.exchange(&format!("GET {target} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n{headers}\r\n"))
    }

    /// Asks for a remote chart, or for a list.
    fn remote(&self, route: &str, [repository, name, version]: [&str; 3]) -> Answer {
        let body = json!({"repository": repository, "name": name, "version": version}).to_string();
        let head = format!("Host: {}\r\nConnection: close\r\nContent-Length: {}\r\n", self.host, body.len());
        self.exchange(&format!("POST /api/remote/{route} HTTP/1.1\r\n{head}{}\r\n{body}", self.bearer()))
    }

    fn exchange(&self, request: &str) -> Answer {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Answer { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    fn bearer(&self) -> String {
        format!("Authorization: Bearer {}\r\n", self.token)
    }

    fn chart(&self, query: &str) -> Value {
        let answer = self.send(&format!("/api/chart{query}"), &self.host, &self.bearer());
        serde_json::from_str(&answer.body).unwrap_or(answer.body.into())
    }

    /// Asks as the page does, until the answer is one that `is_awaited`.
    fn awaits(&self, query: &str, is_awaited: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + Duration::from_secs(30);
        loop {
            let answer = self.chart(query);
            if is_awaited(&answer) {
                return answer;
            }
            assert!(Instant::now() < deadline, "{answer}");
            thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

#[test]
fn answers_only_its_own_host_and_origin() {
    let folder = Folder::of(FILES);
    let serving = Serving::start(&folder, "chart");
    let own = &serving.host;
    let bearer = serving.bearer();
    assert!(own.starts_with("127.0.0.1:"));
    let by_name = own.replace("127.0.0.1", "localhost");
    for target in ["/", "/api/chart"] {
        let from = |origin: &str| format!("Origin: {origin}\r\n{bearer}");
        for host in [own, &by_name] {
            assert_eq!(serving.send(target, host, &from(&format!("http://{host}"))).status, 200);
        }
        for host in [&own.replace("127.0.0.1", "example.test"), &own.replace(':', ".example.test:"), "127.0.0.1:1", ""]
        {
            assert_eq!(serving.send(target, host, &bearer).status, 403, "{host}");
        }
        for origin in ["http://example.test", "null", "http://127.0.0.1:1", &format!("http://{own}.example.test")] {
            let answer = serving.send(target, own, &from(origin));
            assert!(answer.status == 403 && !answer.head.contains("access-control"), "{origin}");
        }
    }
}

#[test]
fn needs_this_runs_token_for_all_but_the_site() {
    let folder = Folder::of(FILES);
    let serving = Serving::start(&folder, "chart");
    let other_run = Serving::start(&folder, "");
    let get = |target: &str, headers: &str| serving.send(target, &serving.host, headers);
    for target in ["/api/chart", "/api/token", "/api/absent", &format!("/api/chart?token={}", serving.token)] {
        for headers in ["", "Authorization: Bearer \r\n", &other_run.bearer()] {
            assert_eq!(get(target, headers).status, 401, "{target} {headers}");
        }
    }
    let page = get("/", "");
    assert_eq!((page.status, &*page.body), (200, "the page\n"));
    assert!(page.head.contains("referrer-policy: no-referrer") && page.head.contains("frame-ancestors 'none'"));
    assert!(get("/app.wasm", "").head.contains("application/wasm"));
    for target in ["/../private.txt", "/%2e%2e/private.txt", "/chart/values.yaml", "/api/absent"] {
        assert_eq!(get(target, &serving.bearer()).status, 404, "{target}");
    }
    assert_eq!(other_run.chart(""), Value::Null);
}

#[test]
fn hands_over_the_files_and_flags_and_then_each_change() {
    let folder = Folder::of(FILES);
    let serving = Serving::start(&folder, "web chart -f mine.yaml --set 'a=b c' -n shop --helm-version 3");
    let first = serving.chart("");
    assert_eq!(first["files"]["values.yaml"], json!({"text": "size: 1\n"}));
    assert!(first["files"]["a.key"].is_null());
    let spec = &first["spec"];
    assert_eq!(spec["values"]["files"], json!([{"name": "mine.yaml", "content": {"text": "size: 2\n"}}]));
    assert_eq!(spec["values"]["settings"], json!([{"kind": "typed", "text": "a=b c"}]));
    assert_eq!(spec["options"]["release"], json!({"name": "web", "namespace": "shop"}));
    assert_eq!(spec["options"]["helm"], "3");

    let since = format!("?revision={}", first["revision"].as_str().unwrap());
    folder.write("mine.yaml", b"size: 3\n");
    serving.awaits(&since, |chart| chart["spec"]["values"]["files"][0]["content"]["text"] == "size: 3\n");
    fs::rename(folder.path().join("chart"), folder.path().join("away")).unwrap();
    serving.awaits(&since, |fault| fault.as_str().is_some_and(|fault| fault.contains("open chart")));
    folder.write("chart/Chart.yaml", b"name: new\n");
    serving.awaits(&since, |chart| chart["files"] == json!({"Chart.yaml": {"text": "name: new\n"}}));
    serving.awaits("", |chart| serving.chart(&format!("?revision={}", chart["revision"].as_str().unwrap())).is_null());
}

#[test]
fn keeps_a_remote_charts_credentials_from_the_page() {
    let folder = published();
    folder.write("site/index.html", b"");
    let archive = fs::read(folder.path().join("site/demo-1.0.0.tgz")).unwrap();
    let host = Server::start(move |request| {
        response(200, "", if request.target.contains(".tgz") { &archive } else { b"size: 7" })
    });
    let url = host.url.replace("//", "//ann:s3cret@");
    let chart = Serving::start(&folder, &format!("{url}/demo.tgz?k=s3cret -f {url}/v.yaml?k=s3cret {LOGIN}")).chart("");
    assert_eq!((&chart["name"], &chart["spec"]["values"]["files"][0]["name"]), (&json!("demo.tgz"), &json!("v.yaml")));
    assert!(chart["files"]["Chart.yaml"].is_object() && !chart.to_string().contains("s3cret"));
}

#[test]
fn fetches_for_the_page_with_each_login_at_its_own_repository() {
    let folder = published();
    folder.write("site/index.html", b"");
    let [added, named, other] = [(); 3].map(|()| serve(&folder, needs_login));
    helm(&folder, &format!("repo add team {} {LOGIN}", added.url));
    let serving = Serving::start(&folder, &format!("--repo {} {LOGIN}", named.url));
    for repository in ["team", &named.url] {
        let labels = |name| {
            let listed: Vec<Value> =
                serde_json::from_str(&serving.remote("list", [repository, name, ""]).body).unwrap();
            assert!(listed.iter().all(|it| it["url"] == ""));
            listed.iter().map(|it| it["label"].clone()).collect::<Value>()
        };
        assert_eq!(labels(""), json!(["demo"]));
        assert_eq!(labels("demo"), json!(["2.1.0-rc.1", "2.0.0", "1.10.0+build.5", "1.2.0", "1.0.0"]));
        let files = serving.remote("chart", [repository, "demo", "1.2.0"]).body;
        assert!(files.contains("version: 1.2.0") && !files.contains("s3cret"), "{files}");
    }
    assert!(serving.remote("list", [&other.url, "demo", ""]).body.contains("401"));
    assert!(serving.remote("chart", ["", &format!("{}/demo-1.0.0.tgz", other.url), ""]).body.contains("401"));
    assert!(other.take_requests().iter().all(|request| request.authorization.is_none()));
    for path in ["chart", "./chart", "site/demo-1.0.0.tgz", &format!("file://{}/chart", folder.path().display())] {
        assert_eq!(serving.remote("chart", ["", path, ""]).status, 422, "{path}");
    }
}

#[test]
fn says_what_keeps_it_from_starting() {
    let folder = Folder::of(FILES);
    if cfg!(debug_assertions) {
        fails(&folder, "serve chart", "'./dev build' makes one that has it");
    }
    fails(&folder, "serve chart --site chart", "chart has no index.html");
    fails(&folder, "serve ./absent --site site", "not found");
    fails(&folder, "serve chart --site site -f absent.yaml", "open absent.yaml");
    fails(&folder, "serve chart --site site --set-file a=mine.yaml", "--set-file");
    let serving = Serving::start(&folder, "");
    fails(&folder, &format!("serve --site site --port {}", &serving.host["127.0.0.1:".len()..]), "cannot listen on");
}
