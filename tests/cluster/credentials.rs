//! The ways in which a kubeconfig says where to go and who is asking.

use std::fs;
use std::time::{SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use chartroom_test_support::Helm;
use serde_json::{Value, json};

use crate::Case;
use crate::certificates::{authority, leaf};
use crate::proxy::{self, Request, Verdict};
use crate::site::{Site, config, setting};

pub const CASES: &[Case] = &[
    ("credentials-exec", a_plugin_gives_the_token),
    ("credentials-renewal", a_plugin_is_run_again_only_for_new_credentials),
    ("credentials-oidc", an_oidc_token_is_refreshed_and_saved),
    ("credentials-files", contexts_and_tokens_come_from_their_files),
];

const VERSION: &str = "client.authentication.k8s.io/v1";

/// The administrator's kubeconfig, and the token that has been taken out of it.
pub fn kubeconfig(site: &Site) -> (Value, String) {
    let mut config: Value = serde_json::from_slice(&fs::read(site.cluster.kubeconfig()).unwrap()).unwrap();
    let token = config["users"][0]["user"].take()["token"].as_str().unwrap().to_owned();
    (config, token)
}

fn a_plugin_gives_the_token(site: &Site) {
    let (mut config, token) = kubeconfig(site);
    let answer = json!({"apiVersion": VERSION, "kind": "ExecCredential", "status": {"token": token}});
    let mut use_plugin = |command: &str, script: &str| {
        let arguments = ["-c", script];
        let variables = [json!({"name": "ANSWER", "value": answer.to_string()})];
        config["users"][0]["user"] = json!({"exec": {
            "apiVersion": VERSION, "command": command, "args": arguments, "env": variables, "interactiveMode": "Never",
        }});
        site.write("config", &config.to_string());
    };
    site.chart("c", &[&setting("a")]);
    use_plugin("sh", r#"echo "$KUBERNETES_EXEC_INFO" > asked; echo "$ANSWER""#);
    site.run("install demo c --set value=1 --kubeconfig config").ok();
    assert_eq!(site.setting("a"), "1");
    assert!(fs::read_to_string(site.folder.join("asked")).unwrap().contains(VERSION));

    let list = || site.run("list --kubeconfig config");
    use_plugin("sh", r#"echo "$ANSWER"; echo log in first >&2; exit 3"#);
    assert!(!list().fails(&["log in first"]).contains(&token));
    use_plugin("sh", r#"echo "$ANSWER" and more"#);
    assert!(!list().fails(&["cluster unreachable"]).contains(&token));
    use_plugin("no-such-plugin", "");
    list().fails(&["no-such-plugin"]);
}

fn a_plugin_is_run_again_only_for_new_credentials(site: &Site) {
    let ca = authority("ca").sign(None);
    site.write("ca.pem", &ca.pem());
    // Its first answer has expired on arrival, and the server refuses the second.
    for (run, name, expiry) in [(1, "expired", "2001"), (2, "revoked", "2999"), (3, "good", "2999")] {
        let pair = leaf(name).sign(Some(&ca));
        let status = json!({
            "clientCertificateData": pair.pem(), "clientKeyData": pair.key_pem(),
            "expirationTimestamp": format!("{expiry}-01-01T00:00:00Z"),
        });
        let answer = json!({"apiVersion": VERSION, "kind": "ExecCredential", "status": status});
        site.write(&format!("answer-{run}"), &answer.to_string());
    }
    let script = r#"echo "$KUBERNETES_EXEC_INFO" >> runs; cat answer-$(grep -c . runs)"#;
    let exec = json!({
        "apiVersion": VERSION, "command": "sh", "args": ["-c", script], "interactiveMode": "Never", "provideClusterInfo": true,
    });
    let mut clients = Vec::new();
    let rule = |request: &mut Request| {
        clients.push(request.client.clone());
        if request.client == "revoked" { Verdict::Refuse(401, "") } else { Verdict::Pass }
    };
    site.chart("c", &[&setting("a")]);
    let runs = || fs::read_to_string(site.folder.join("runs")).unwrap();
    let told = || serde_json::from_str::<Value>(runs().lines().next().unwrap()).unwrap();
    proxy::serving(site, Some(&leaf("server").sign(Some(&ca)).acceptor()), rule, |address| {
        let extensions = json!([{"name": "client.authentication.k8s.io/exec", "extension": {"audience": "a"}}]);
        let cluster = json!({"server": address, "certificate-authority": "ca.pem", "extensions": extensions});
        site.write("config", &config(cluster, json!({"exec": exec})).to_string());
        site.run("install demo c --kubeconfig config").ok();
        assert_eq!(runs().lines().count(), 3);
        let ours = told();
        site.write("runs", "");
        site.helm(Helm::V4, "list --kubeconfig config");
        assert_eq!(ours, told());
    });
    assert_eq!(clients[..4], ["expired", "revoked", "good", "good"]);
}

fn an_oidc_token_is_refreshed_and_saved(site: &Site) {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    let token = |expiry: u64| format!("e30.{}.c2ln", BASE64_URL_SAFE_NO_PAD.encode(json!({"exp": expiry}).to_string()));
    let fresh = token(now + 3600);
    let own = authority("server").sign(None);
    site.write("ca.pem", &own.pem());
    let mut is_spent = false;
    // The provider takes the client's secret only in the form, and each refresh token only once.
    let rule = |request: &mut Request| match &*request.path {
        "/.well-known/openid-configuration" => Verdict::Answer(
            200,
            json!({"token_endpoint": format!("https://{}/token", request.header("host"))}).to_string(),
        ),
        "/token"
            if !is_spent
                && ["refresh_token=first", "client_secret=s3cret"].iter().all(|it| request.body.contains(it)) =>
        {
            is_spent = true;
            Verdict::Answer(200, json!({"id_token": fresh, "refresh_token": "second"}).to_string())
        }
        "/token" => {
            Verdict::Answer(400, json!({"error": "invalid_grant", "error_description": request.body}).to_string())
        }
        _ if request.header("authorization") == format!("Bearer {fresh}") => Verdict::Pass,
        _ => Verdict::Refuse(401, ""),
    };
    proxy::serving(site, Some(&own.acceptor()), rule, |address| {
        let provider = json!({"name": "oidc", "config": {
            "idp-issuer-url": address, "idp-certificate-authority": "ca.pem", "client-id": "tests", "client-secret": "s3cret",
            "id-token": token(now - 60), "refresh-token": "first",
        }});
        let stale =
            config(json!({"server": address, "certificate-authority": "ca.pem"}), json!({"auth-provider": provider}));
        site.write("config", &stale.to_string());
        site.run("list --kubeconfig config").ok();
        assert!(fs::read_to_string(site.folder.join("config")).unwrap().contains("refresh-token: second"));
        site.helm(Helm::V4, "list --kubeconfig config").ok();
        site.run("list --kubeconfig config").ok();

        site.write("config", &stale.to_string());
        let error = site.run("list --kubeconfig config").fails(&["cannot refresh the OIDC token", "invalid_grant"]);
        assert!(!error.contains("s3cret") && !error.contains("first"), "{error}");
    });
}

fn contexts_and_tokens_come_from_their_files(site: &Site) {
    let (mut config, token) = kubeconfig(site);
    site.write("kube/token", &format!("{token}\n"));
    config["users"][0]["user"] = json!({"tokenFile": "token"});
    let context = json!({"cluster": "test", "user": "admin", "namespace": site.namespace});
    config["contexts"].as_array_mut().unwrap().push(json!({"name": "other", "context": context}));
    site.write("kube/config", &config.to_string());
    site.chart("c", &[&setting("a")]);
    site.run("install demo c --set value=1 --kubeconfig kube/config --kube-context other --namespace=").ok();
    assert_eq!(site.setting("a"), "1");
    site.chart("bad", &[&setting("Bad_Name")]);
    let advice = format!("`chartroom rollback demo 1 -n {} --kube-context other`", site.namespace);
    site.run("upgrade demo bad --kubeconfig kube/config --kube-context other").fails(&[&advice]);
}
