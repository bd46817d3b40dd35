//! Charts from HTTP repositories.

use std::fs;
use std::path::PathBuf;

use crate::server::{Request, Server, response};
use crate::tools::{Folder, Tool, files_under};

pub const LOGIN: &str = "--username ann --password s3cret";
pub const LOGIN_HEADER: &str = "Basic YW5uOnMzY3JldA==";
pub const VERSIONS: [&str; 5] = ["1.0.0", "1.2.0", "1.10.0+build.5", "2.0.0", "2.1.0-rc.1"];

/// A folder with an archive of `demo` for each of [`VERSIONS`] in `site/`, and their index.
pub fn published() -> Folder {
    let folder = Folder::of(
        "-- chart/templates/a.yaml --\nversion: {{ .Chart.Version }}\nsize: {{ .Values.size }}\n\
         -- site/values.yaml --\nsize: 7\n",
    );
    for version in VERSIONS {
        helm(&folder, &format!("package chart --version {version} -d site"));
    }
    helm(&folder, "repo index site");
    folder
}

pub fn helm(folder: &Folder, line: &str) {
    let outcome = Tool::helm(4).run(folder, line);
    assert_eq!(outcome.status, Some(0), "helm {line}: {}", outcome.stderr);
}

pub fn succeeds(folder: &Folder, line: &str) -> String {
    let outcome = Tool::chartroom(4).run(folder, line);
    assert_eq!(outcome.status, Some(0), "{line}: {}", outcome.stderr);
    outcome.stdout
}

pub fn fails(folder: &Folder, line: &str, cause: &str) {
    let outcome = Tool::chartroom(4).run(folder, line);
    assert_eq!(outcome.status, Some(1), "{line}");
    assert!(outcome.stderr.contains(cause) && !outcome.stderr.contains("s3cret"), "{line}: {}", outcome.stderr);
}

/// Compares the status and the manifests. Helm puts notes on its downloads before them.
pub fn agrees(major: u8, folder: &Folder, line: &str) {
    let [ours, theirs] = [Tool::chartroom(major), Tool::helm(major)].map(|tool| tool.run(folder, line));
    let manifests = theirs.stdout.find("---\n").map_or("", |start| &theirs.stdout[start..]);
    assert_eq!((ours.status, &*ours.stdout), (theirs.status, manifests), "{line}\n{}\n{}", ours.stderr, theirs.stderr);
}

/// Runs `line` with each tool, with `OUT` for a folder of its own, and compares those.
pub fn saves_alike(folder: &Folder, line: &str) {
    let [ours, theirs] = [Tool::chartroom(4), Tool::helm(4)].map(|tool| {
        let out = tempfile::tempdir().unwrap();
        let outcome = tool.run(folder, &line.replace("OUT", out.path().to_str().unwrap()));
        assert_eq!(outcome.status, Some(0), "{line}: {}", outcome.stderr);
        let read = |path: PathBuf| (path.strip_prefix(&out).unwrap().to_owned(), fs::read(&path).unwrap());
        files_under(out.path()).into_iter().map(read).collect::<Vec<_>>()
    });
    assert!(!ours.is_empty());
    assert_eq!(ours, theirs, "{line}");
}

/// Updates the dependencies of two copies of a chart, one with each tool, and compares all but the lock's time.
pub fn updates_alike(folder: &Folder, chart: &str, flags: &str) {
    let [ours, theirs] = [("ours", Tool::chartroom(4)), ("theirs", Tool::helm(4))].map(|(name, tool)| {
        folder.write(&format!("{name}/Chart.yaml"), chart.as_bytes());
        let outcome = tool.run(folder, &format!("template {name} --dependency-update {flags}"));
        assert_eq!(outcome.status, Some(0), "{name}: {}", outcome.stderr);
        let lock = fs::read_to_string(folder.path().join(name).join("Chart.lock")).unwrap();
        let archives = files_under(&folder.path().join(name).join("charts"));
        (
            outcome.stdout[outcome.stdout.find("---\n").unwrap()..].to_owned(),
            lock.split_once("generated: \"").unwrap().0.to_owned(),
            archives.iter().map(|path| path.file_name().unwrap().to_owned()).collect::<Vec<_>>(),
        )
    });
    assert_eq!(ours, theirs);
    helm(folder, &format!("dependency build ours {flags}"));
}

/// Serves `site/`, unless `intercept` answers.
pub fn serve(folder: &Folder, mut intercept: impl FnMut(&Request) -> Option<Vec<u8>> + Send + 'static) -> Server {
    let site = folder.path().join("site");
    Server::start(move |request| {
        let file = || fs::read(site.join(&request.target.split('?').next().unwrap()[1..]));
        intercept(request).unwrap_or_else(|| file().map_or(response(404, "", b""), |data| response(200, "", &data)))
    })
}

pub fn needs_login(request: &Request) -> Option<Vec<u8>> {
    (request.authorization.as_deref() != Some(LOGIN_HEADER)).then(|| response(401, "", b""))
}

fn archive_requests(server: &Server) -> usize {
    server.take_requests().iter().filter(|request| request.target.ends_with(".tgz")).count()
}

#[test]
fn chooses_the_version_that_helm_does() {
    let folder = published();
    let url = serve(&folder, |_| None).url;
    for major in [3, 4] {
        for flags in ["", "--devel", "--version ^1", "--version 1.2", "--version 1.10.0", "--version 3", "--version x!"]
        {
            agrees(major, &folder, &format!("template demo --repo {url} {flags}"));
        }
    }
    agrees(4, &folder, &format!("template {url}/demo-1.2.0.tgz -f {url}/values.yaml"));
    fails(&folder, &format!("template demo --repo {url} --version 3"), "newest versions are 2.1.0-rc.1, 2.0.0");
    fails(&folder, &format!("template demo --repo {url}/absent"), "404");
    fails(&folder, "template absent/demo", "repo absent not found");
}

#[test]
fn diff_takes_a_remote_chart_on_either_side() {
    let folder = published();
    let url = serve(&folder, |_| None).url;
    let object = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";
    folder.write("chart/templates/a.yaml", object.as_bytes());
    helm(&folder, "package chart --version 3.0.0 -d site");
    helm(&folder, "package chart --version 3.1.0 -d site");
    helm(&folder, "repo index site");
    for (charts, versions) in [
        ("demo demo --old-version 3.0.0", ["3.0.0", "3.1.0"]),
        ("demo ./chart", ["3.1.0", "0.1.0"]),
        ("./chart demo --version ~3.0", ["0.1.0", "3.0.0"]),
    ] {
        let review = succeeds(&folder, &format!("diff {charts} --repo {url} -o json"));
        let review: serde_json::Value = serde_json::from_str(&review).unwrap();
        assert_eq!([&review["oldChart"]["version"], &review["newChart"]["version"]], versions);
    }
}

#[test]
fn reads_an_index_in_any_layout() {
    let folder = published();
    let url = serve(&folder, |_| None).url;
    let entry = "{name: demo, version: 1.2.0, urls: [demo-1.2.0.tgz]}";
    for index in [
        format!(
            "entries:\r\n    a:\r\n    - description: |\r\n        demo:\r\n# c\r\n    \"demo\":\r\n    - {entry}\r\napiVersion: v1\r\n"
        ),
        format!(
            "---\napiVersion: v1\nentries:\n  a:\n  - &first {entry}\n  demo:\n  - *first\n  - {{name: demo, version: bad}}\n"
        ),
        format!("apiVersion: v1\nentries: {{demo: [{entry}]}}\n"),
        r#"{"apiVersion":"v1","entries":{"demo":[{"name":"demo","version":"1.2.0","urls":["demo-1.2.0.tgz"]}]}}"#
            .into(),
    ] {
        folder.write("site/index.yaml", index.as_bytes());
        assert!(succeeds(&folder, &format!("template demo --repo {url}")).contains("version: 1.2.0"), "{index}");
    }
    folder.write("site/index.yaml", b"<html>Welcome</html>");
    fails(&folder, &format!("template demo --repo {url}"), "not a valid chart repository");
}

#[test]
fn logs_in_with_flags_or_helms_repositories_and_pulls() {
    let folder = published();
    let url = serve(&folder, needs_login).url;
    fails(&folder, &format!("template demo --repo {url}"), "401");
    succeeds(&folder, &format!("template demo --repo {url} {LOGIN}"));
    let with_login = url.replace("//", "//ann:s3cret@");
    succeeds(&folder, &format!("template demo --repo {with_login}"));
    fails(&folder, &format!("template absent --repo {with_login}"), "not found");

    helm(&folder, &format!("repo add shop {url} {LOGIN}"));
    succeeds(&folder, &format!("template {url}/demo-1.0.0.tgz"));
    saves_alike(&folder, "pull shop/demo --version ^1 -d OUT");
    saves_alike(&folder, "pull shop/demo --untar --untardir inner -d OUT");
    succeeds(&folder, "pull shop/demo --untar");
    fails(&folder, "pull shop/demo --untar", "already exists");
}

#[test]
fn credentials_stay_with_their_host() {
    let folder = published();
    let other = serve(&folder, |_| None);
    let location = format!("Location: {}/demo-1.0.0.tgz\r\n", other.url);
    let home = serve(&folder, move |request| {
        needs_login(request).or_else(|| (request.target == "/moved.tgz").then(|| response(302, &location, b"")))
    });
    helm(&folder, &format!("repo index site --url {}", other.url));
    let sent = |line: String| {
        succeeds(&folder, &format!("{line} {LOGIN}"));
        other.take_requests().into_iter().map(|request| request.authorization).collect::<Vec<_>>()
    };
    assert_eq!(sent(format!("template {}/moved.tgz --pass-credentials", home.url)), [None]);
    assert_eq!(sent(format!("template demo --repo {}", home.url)), [None]);
    assert_eq!(sent(format!("template chart -f {}/values.yaml", other.url)), [None]);
    let passing = format!("template demo --repo {} --version 1.2.0 --pass-credentials", home.url);
    assert_eq!(sent(passing), [Some(LOGIN_HEADER.into())]);
}

#[test]
fn verifies_and_caches_by_digest() {
    let folder = published();
    let server = serve(&folder, |_| None);
    let line = format!("template demo --repo {} --content-cache cache", server.url);
    let expected = succeeds(&folder, &line);
    assert_eq!(succeeds(&folder, &line), expected);
    assert_eq!(archive_requests(&server), 1);

    fs::write(&files_under(&folder.path().join("cache"))[0], "damaged").unwrap();
    assert_eq!(succeeds(&folder, &line), expected);
    assert_eq!(archive_requests(&server), 1);

    folder.write("site/demo-1.2.0.tgz", &fs::read(folder.path().join("site/demo-1.0.0.tgz")).unwrap());
    let stale = format!("{line} --version 1.2.0");
    assert!(Tool::chartroom(4).run(&folder, &stale).stderr.contains("Warning: digest mismatch"));
    agrees(4, &folder, &stale.replace(" --content-cache cache", ""));
    succeeds(&folder, &stale.replace("template", "install --dry-run=client a"));
    for command in ["install a", "upgrade a", "plan --out a.plan a"] {
        fails(&folder, &stale.replace("template", command), "fetch it with `chartroom pull`");
    }
    assert_eq!(files_under(&folder.path().join("cache")).len(), 1);
}

#[test]
fn retries_passing_faults_and_bounds_the_rest() {
    let folder = published();
    let mut cut_short = response(200, "", b"0123456789");
    cut_short.pop();
    let mut faults = vec![response(429, "Retry-After: 0\r\n", b""), cut_short, Vec::new()];
    let server = serve(&folder, move |request| match &*request.target {
        "/loop.tgz" => Some(response(302, "Location: /loop.tgz\r\n", b"")),
        "/file.tgz" => Some(response(302, "Location: file:///chart.tgz\r\n", b"")),
        _ => faults.pop(),
    });
    let url = &server.url;
    succeeds(&folder, &format!("template {url}/demo-1.0.0.tgz"));
    assert_eq!(archive_requests(&server), 4);
    fails(&folder, &format!("template {url}/absent.tgz"), "404");
    assert_eq!(archive_requests(&server), 1);
    fails(&folder, &format!("template {url}/loop.tgz"), "10 redirects");
    fails(&folder, &format!("template {url}/file.tgz"), "not supported");
    fails(&folder, &format!("template {url}/demo-1.0.0.tgz --max-chart-size 50"), "limit of 50 bytes");
}

#[test]
fn fetches_dependencies_as_helm_does() {
    let folder = published();
    let url = serve(&folder, |_| None).url;
    helm(&folder, &format!("repo add shop {url}"));
    folder.write("near/Chart.yaml", b"apiVersion: v2\nname: near\nversion: 0.3.0\n");
    folder.write("near/templates/a.yaml", b"near: true\n");
    for copy in ["ours", "theirs"] {
        folder.write(&format!("{copy}/charts/old.tgz"), &fs::read(folder.path().join("site/demo-1.0.0.tgz")).unwrap());
    }
    let chart = format!(
        "apiVersion: v2\nname: top\nversion: 1.0.0\ndependencies:\n\
         - {{name: demo, version: '>=1 <2', repository: '@shop', tags: [a], import-values: [{{child: a, parent: b}}]}}\n\
         - {{name: demo, version: 2.x, repository: '{url}', alias: second, condition: second.enabled}}\n\
         - {{name: near, version: '*', repository: 'file://../near'}}\n"
    );
    updates_alike(&folder, &chart, "");

    helm(&folder, "package chart --version 2.5.0 -d site");
    helm(&folder, "repo index site");
    succeeds(&folder, "dependency build theirs");
    assert!(succeeds(&folder, "template theirs").contains("version: 2.0.0"));
    succeeds(&folder, "dependency update theirs");
    assert!(succeeds(&folder, "template theirs").contains("version: 2.5.0"));

    folder.write("theirs/Chart.yaml", chart.replace("2.x", "9.x").as_bytes());
    let before = files_under(&folder.path().join("theirs"));
    fails(&folder, "dependency build theirs", "out of sync");
    fails(&folder, "dependency update theirs", "version \"9.x\" not found");
    assert_eq!(files_under(&folder.path().join("theirs")), before);
}
