//! Charts from a real OCI registry. `./dev test` runs these tests where it has one.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::{env, fs, thread};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use openssl::hash::MessageDigest;
use openssl::pkey::PKey;
use openssl::sign::Signer;
use serde_json::json;

use crate::repositories::{
    LOGIN, LOGIN_HEADER, VERSIONS, agrees, fails, helm, published, saves_alike, succeeds, updates_alike,
};
use crate::server::{Server, response};
use crate::tools::{Folder, Tool};

const SECRETS: &str = r#"{{- $ca := genCA "ca" 1 }}{{ $leaf := genSignedCert "leaf" (list "127.0.0.1") nil 1 $ca }}
{{- dict "ca.pem" $ca.Cert "ca.key" $ca.Key "leaf.pem" $leaf.Cert "leaf.key" $leaf.Key "htpasswd" (htpasswd "ann" "s3cret") | toJson }}"#;

struct Registry {
    process: Child,
    host: String,
}

impl Registry {
    /// Starts one with `settings` under `http:` and after it, and pushes every version with `flags`.
    fn start(folder: &Folder, settings: &str, flags: &str) -> Self {
        let config = format!("version: 0.1\nstorage: {{inmemory: {{}}}}\nhttp:\n  addr: 127.0.0.1:0\n{settings}");
        folder.write("registry.yaml", config.as_bytes());
        let program = env::var_os("DOCKER_REGISTRY").filter(|path| !path.is_empty());
        let mut command = Command::new(program.unwrap_or("docker-registry".into()));
        command.args(["serve", "registry.yaml"]).current_dir(folder.path());
        let process = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().expect("./dev tool docker-registry");
        let mut registry = Self { process, host: String::new() };
        let mut log = BufReader::new(registry.process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let host = |line: String| Some(line.split_once("listening on ")?.1.split(['"', ',']).next()?.to_owned());
        registry.host = log.find_map(host).expect("the registry starts");
        thread::spawn(|| log.count());
        for version in VERSIONS {
            helm(folder, &format!("push site/demo-{version}.tgz oci://{}/team {flags}", registry.host));
        }
        registry
    }

    fn chart(&self) -> String {
        format!("oci://{}/team/demo", self.host)
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

/// [`published`], with certificates, keys and a password file.
fn with_secrets() -> Folder {
    let folder = published();
    folder.write("secrets/Chart.yaml", b"name: secrets\nversion: 1.0.0\n");
    folder.write("secrets/templates/a.yaml", SECRETS.as_bytes());
    let output = Tool::helm(4).run(&folder, "template secrets").stdout;
    let files: serde_json::Map<_, _> = serde_json::from_str(&output[output.find('{').unwrap()..]).unwrap();
    files.iter().for_each(|(name, text)| folder.write(name, text.as_str().unwrap().as_bytes()));
    folder
}

/// A token that lets its bearer do anything with the chart.
fn token(folder: &Folder) -> String {
    let der = |name| -> String {
        fs::read_to_string(folder.path().join(name)).unwrap().lines().filter(|line| !line.starts_with('-')).collect()
    };
    let header = json!({"typ": "JWT", "alg": "RS256", "x5c": [der("leaf.pem")]});
    let access = json!([{"type": "repository", "name": "team/demo", "actions": ["pull", "push"]}]);
    let claims = json!({"iss": "tests", "aud": "registry", "exp": 1u64 << 33, "access": access});
    let text = [header, claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let key = PKey::private_key_from_der(&BASE64_STANDARD.decode(der("leaf.key")).unwrap()).unwrap();
    let signature = Signer::new(MessageDigest::sha256(), &key).unwrap().sign_oneshot_to_vec(text.as_bytes()).unwrap();
    format!("{text}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature))
}

#[test]
#[ignore = "needs docker-registry"]
fn follows_tags_constraints_and_digests() {
    let folder = published();
    let registry = Registry::start(&folder, "", "--plain-http");
    let chart = registry.chart();
    let notes = Tool::chartroom(4).run(&folder, &format!("template {chart}:1.2.0 --plain-http")).stderr;
    let digest = notes.split_once("Digest: ").expect(&notes).1.trim();
    let pinned = format!("@{digest}");
    let agreeing = format!(":1.2.0@{digest}");
    let differing = format!(":1.0.0@{digest}");
    let versions =
        ["", " --devel", " --version ^1", " --version 1.2", " --version 1.10.0+build.5", ":1.0.0 --version 2.0.0"];
    for suffix in versions.into_iter().chain([&*pinned, &agreeing, &differing, ":latest", "-absent"]) {
        agrees(4, &folder, &format!("template {chart}{suffix} --plain-http"));
    }
    for suffix in [" --version ^1", &pinned, " --untar"] {
        saves_alike(&folder, &format!("pull {chart}{suffix} --plain-http -d OUT"));
    }
    fails(&folder, &format!("template {chart}"), "--plain-http");
    let dependency = format!("{{name: demo, version: ~1.2, repository: 'oci://{}/team'}}", registry.host);
    updates_alike(
        &folder,
        &format!("apiVersion: v2\nname: top\nversion: 1.0.0\ndependencies: [{dependency}]"),
        "--plain-http",
    );
}

#[test]
#[ignore = "needs docker-registry"]
fn logs_in_with_a_password_from_each_store() {
    let folder = with_secrets();
    let settings = "auth: {htpasswd: {realm: tests, path: htpasswd}}";
    let registry = Registry::start(&folder, settings, &format!("--plain-http {LOGIN}"));
    let line = format!("template {} --plain-http", registry.chart());
    fails(&folder, &line, "helm registry login");
    fails(&folder, &format!("{line} --username ann --password wrong"), "401");
    succeeds(&folder, &format!("{line} {LOGIN}"));
    helm(&folder, &format!("registry login {} --plain-http {LOGIN} --registry-config own.json", registry.host));
    succeeds(&folder, &format!("{line} --registry-config own.json"));

    let helper = "#!/bin/sh\nread -r host\necho '{\"Username\": \"ann\", \"Secret\": \"s3cret\"}'\n";
    folder.write("bin/docker-credential-tests", helper.as_bytes());
    fs::set_permissions(folder.path().join("bin/docker-credential-tests"), fs::Permissions::from_mode(0o755)).unwrap();
    folder.write(".docker/config.json", json!({"credHelpers": {&registry.host: "tests"}}).to_string().as_bytes());
    fails(&folder, &line, "cannot run docker-credential-tests");
    let mut command = Command::new(Tool::chartroom(4).program);
    command.args(line.split(' ')).env_clear().env("HOME", folder.path()).env("PATH", folder.path().join("bin"));
    assert!(command.output().unwrap().status.success());
}

#[test]
#[ignore = "needs docker-registry"]
fn exchanges_credentials_for_a_token_only_on_the_registrys_host() {
    let folder = with_secrets();
    let grant = json!({"token": token(&folder)}).to_string();
    let service = Server::start(move |request| {
        let is_known =
            request.authorization.as_deref() == Some(LOGIN_HEADER) || request.target.contains("refresh_token=r1");
        if is_known { response(200, "", grant.as_bytes()) } else { response(401, "", b"") }
    });
    let settings = format!(
        "auth: {{token: {{realm: '{}/token', service: registry, issuer: tests, rootcertbundle: ca.pem}}}}",
        service.url
    );
    let registry = Registry::start(&folder, &settings, &format!("--plain-http {LOGIN}"));
    let line = format!("template {} --plain-http", registry.chart());
    agrees(4, &folder, &format!("{line} {LOGIN}"));
    fails(&folder, &line, "401");
    folder.write("own.json", json!({"auths": {&registry.host: {"identitytoken": "r1"}}}).to_string().as_bytes());
    succeeds(&folder, &format!("{line} --registry-config own.json"));

    service.take_requests();
    let elsewhere = format!("{} {LOGIN}", line.replace("127.0.0.1", "localhost"));
    fails(&folder, &elsewhere, "only with --pass-credentials");
    assert!(service.take_requests().iter().all(|request| request.authorization.is_none()));
    succeeds(&folder, &format!("{elsewhere} --pass-credentials"));
}

#[test]
#[ignore = "needs docker-registry"]
fn checks_certificates_both_ways() {
    let folder = with_secrets();
    let trust = "--ca-file ca.pem";
    let identity = "--cert-file leaf.pem --key-file leaf.key";
    let settings = "  tls: {certificate: leaf.pem, key: leaf.key, clientcas: [ca.pem]}";
    let registry = Registry::start(&folder, settings, &format!("{trust} {identity}"));
    let line = format!("template {}", registry.chart());
    succeeds(&folder, &format!("{line} {trust} {identity}"));
    succeeds(&folder, &format!("{line} --insecure-skip-tls-verify {identity}"));
    fails(&folder, &format!("{line} {identity}"), "certificate");
    fails(&folder, &format!("{line} {trust}"), "failed to fetch");
    fails(&folder, &format!("{line} {trust} --cert-file leaf.pem --key-file ca.key"), "cannot use ca.key");
}
