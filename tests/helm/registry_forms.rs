//! Logins and manifests in the forms that other tools write, from a registry that the test plays.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::repositories::{LOGIN_HEADER, agrees, fails, published};
use crate::server::{Server, response};
use crate::tools::{Folder, Tool};

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
const INDEX: &str = "application/vnd.oci.image.index.v1+json";

/// By path, a type and a body.
#[derive(Default)]
struct Contents(BTreeMap<String, (&'static str, Vec<u8>)>);

fn digest(body: &[u8]) -> String {
    format!("sha256:{}", openssl::sha::sha256(body).map(|byte| format!("{byte:02x}")).concat())
}

impl Contents {
    /// Gives the descriptor.
    fn store(&mut self, kind: &'static str, body: &[u8], tag: Option<&str>) -> Value {
        let section = if [MANIFEST, INDEX].contains(&kind) { "manifests" } else { "blobs" };
        for name in [&*digest(body)].into_iter().chain(tag) {
            self.0.insert(format!("/v2/demo/{section}/{name}"), (kind, body.into()));
        }
        json!({"mediaType": kind, "digest": digest(body), "size": body.len()})
    }

    fn manifest(&mut self, config: Value, layers: &[Value], tag: Option<&str>) -> Value {
        let manifest = json!({"schemaVersion": 2, "mediaType": MANIFEST, "config": config, "layers": layers});
        self.store(MANIFEST, manifest.to_string().as_bytes(), tag)
    }

    fn index(&mut self, manifests: &[&Value], tag: &str) -> Value {
        let index = json!({"schemaVersion": 2, "mediaType": INDEX, "manifests": manifests});
        self.store(INDEX, index.to_string().as_bytes(), Some(tag))
    }

    fn chart(&mut self, folder: &Folder) -> Value {
        let config = self.store("application/vnd.cncf.helm.config.v1+json", br#"{"name":"demo"}"#, None);
        let archive = fs::read(folder.path().join("site/demo-1.0.0.tgz")).unwrap();
        let layer = self.store("application/vnd.cncf.helm.chart.content.v1.tar+gzip", &archive, None);
        self.manifest(config, &[layer], Some("1.0.0"))
    }

    /// With a `login`, it serves only those who send that header.
    fn serve(self, login: Option<&'static str>) -> Server {
        Server::start(move |request| match (login, self.0.get(&request.target)) {
            (Some(login), _) if request.authorization.as_deref() != Some(login) => {
                let scheme = login.split(' ').next().unwrap();
                response(401, &format!("WWW-Authenticate: {scheme} realm=\"tests\"\r\n"), b"")
            }
            (_, Some((kind, body))) => {
                response(200, &format!("Content-Type: {kind}\r\nDocker-Content-Digest: {}\r\n", digest(body)), body)
            }
            (_, None) => response(404, "", b""),
        })
    }
}

fn line(server: &Server, suffix: &str) -> String {
    format!("template {}/demo{suffix} --plain-http", server.url.replace("http", "oci"))
}

#[test]
fn finds_the_chart_behind_an_index() {
    let folder = published();
    let mut contents = Contents::default();
    let chart = contents.chart(&folder);
    let config = contents.store("application/vnd.oci.image.config.v1+json", b"{}", None);
    let image = contents.manifest(config, &[], None);
    let inner = contents.index(&[&chart], "2.0.0");
    let outer = contents.index(&[&inner, &image], "3.0.0");
    contents.index(&[&image], "4.0.0");
    let forged = contents.store(MANIFEST, b"{}", None);
    contents.index(&[&forged], "5.0.0");
    let other = contents.0["/v2/demo/manifests/1.0.0"].clone();
    contents.0.insert(format!("/v2/demo/manifests/{}", digest(b"{}")), other);
    let server = contents.serve(None);
    for suffix in [":2.0.0", ":3.0.0", &format!("@{}", outer["digest"].as_str().unwrap()), ":4.0.0"] {
        agrees(4, &folder, &line(&server, suffix));
    }
    fails(&folder, &line(&server, ":4.0.0"), "is not a Helm chart");
    fails(&folder, &line(&server, ":5.0.0"), "digest mismatch");
}

#[test]
fn logs_in_with_each_form_of_dockers_file() {
    let folder = published();
    let helpers = [
        ("right", r#"echo '{"Username": "ann", "Secret": "s3cret"}'"#),
        ("empty", "echo credentials not found in native keychain; exit 1"),
        ("broken", "echo s3cret; exit 1"),
    ];
    let install = |name: &str, script: &str| {
        let path = format!("bin/docker-credential-{name}");
        folder.write(&path, format!("#!/bin/sh\n{script}\n").as_bytes());
        fs::set_permissions(folder.path().join(path), fs::Permissions::from_mode(0o755)).unwrap();
    };
    helpers.iter().for_each(|(name, script)| install(name, script));
    let [basic, bearer] = [LOGIN_HEADER, "Bearer t0ken"].map(|login| {
        let mut contents = Contents::default();
        contents.chart(&folder);
        contents.serve(Some(login))
    });
    let check = |server: &Server, config: Value, works: bool| {
        let text = config.to_string().replace("HOST", server.url.trim_start_matches("http://"));
        folder.write(".docker/config.json", text.as_bytes());
        for (tool, is_ours) in [(Tool::helm(4), false), (Tool::chartroom(4), true)] {
            let mut command = Command::new(&tool.program);
            command.args(line(server, ":1.0.0").split(' ')).env_clear().env("HOME", folder.path());
            let output = command.env("PATH", folder.path().join("bin")).output().unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.success(), works, "{:?} with {text}: {said}", tool.program);
            assert!(!(is_ours && said.contains("s3cret")), "{said}");
        }
    };
    let [right, old, bare] = ["ann:s3cret", "ann:old", "s3cret"].map(|login| BASE64_STANDARD.encode(login));
    let cases = [
        (json!({"auths": {"HOST": {"auth": right, "identitytoken": "", "email": null}}, "credsStore": ""}), true),
        (json!({"auths": {"HOST": {"auth": right, "username": "ann", "password": "old"}}}), true),
        (json!({"auths": {"HOST": {"auth": "", "username": "ann", "password": "s3cret"}}}), true),
        (json!({"auths": {"https://HOST/v2/": {"auth": right}}, "credHelpers": null}), true),
        (json!({"auths": {"HOST/v2/": {"auth": old}, "HOST": {"auth": right}}}), true),
        (json!({"auths": {"HOST": {"auth": old}}, "credsStore": "right"}), true),
        (json!({"credHelpers": {"HOST": "right"}, "credsStore": "broken"}), true),
        (json!({"credHelpers": {"other.test": "broken"}, "auths": {"HOST": {"auth": right}}}), true),
        (json!({"auths": {"HOST": {"auth": right}}, "credsStore": "empty"}), false),
        (json!({"auths": {"HOST0": {"auth": right}}}), false),
        (json!({"auths": {"HOST": {"auth": bare}}}), false),
        (json!({"auths": "s3cret"}), false),
        (json!({"credsStore": "broken"}), false),
    ];
    cases.into_iter().for_each(|(config, works)| check(&basic, config, works));
    check(&bearer, json!({"auths": {"HOST": {"registrytoken": "t0ken"}}}), true);
    install(if cfg!(target_os = "macos") { "osxkeychain" } else { "secretservice" }, helpers[0].1);
    check(&basic, json!({}), true);
}
