//! The ways in which a kubeconfig says where to go and who is asking.

use std::fs;

use serde_json::{Value, json};

use crate::Case;
use crate::site::{Site, setting};

pub const CASES: &[Case] =
    &[("credentials-exec", a_plugin_gives_the_token), ("credentials-files", contexts_and_tokens_come_from_their_files)];

/// The administrator's kubeconfig, and the token that has been taken out of it.
pub fn kubeconfig(site: &Site) -> (Value, String) {
    let mut config: Value = serde_json::from_slice(&fs::read(site.cluster.kubeconfig()).unwrap()).unwrap();
    let token = config["users"][0]["user"].take()["token"].as_str().unwrap().to_owned();
    (config, token)
}

fn a_plugin_gives_the_token(site: &Site) {
    const VERSION: &str = "client.authentication.k8s.io/v1";
    let (mut config, token) = kubeconfig(site);
    let answer = json!({"apiVersion": VERSION, "kind": "ExecCredential", "status": {"token": token}});
    let mut use_plugin = |command: &str, script: &str| {
        let (arguments, variables) = (["-c", script], [json!({"name": "ANSWER", "value": answer.to_string()})]);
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
}
