//! Kubeconfigs, proxies and Helm's variables, as people really have them.

use std::fs;
use std::sync::Mutex;

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_test_support::Helm;
use serde_json::{Value, json};

use crate::Case;
use crate::certificates::authority;
use crate::credentials::kubeconfig;
use crate::proxy::{self, Request, Verdict};
use crate::site::{Site, config, setting};

pub const CASES: &[Case] = &[
    ("kubeconfig-forms", what_generators_and_editors_leave_is_read),
    ("kubeconfig-broken", a_broken_one_is_named_and_not_quoted),
    ("kubeconfig-headers", the_same_user_is_claimed_as_by_helm),
    ("kubeconfig-proxies", proxies_are_used_where_helm_uses_them),
    ("kubeconfig-variables", helms_variables_mean_the_same),
];

#[track_caller]
fn both_list(site: &Site, flags: &str) {
    let line = format!("list -q {flags}");
    assert_eq!([site.helm(Helm::V4, &line).ok(), site.run(&line).ok()], ["demo\n"; 2], "{flags}");
}

fn install(site: &Site) {
    site.chart("c", &[&setting("a")]);
    site.run("install demo c").ok();
}

fn what_generators_and_editors_leave_is_read(site: &Site) {
    install(site);
    let (admin, token) = kubeconfig(site);
    let cluster = &admin["clusters"][0]["cluster"];
    let pem = fs::read(cluster["certificate-authority"].as_str().unwrap()).unwrap();
    let wrapped: String = pem.chunks(57).map(|line| BASE64_STANDARD.encode(line) + "\n").collect();
    let mut with_blanks = cluster.clone();
    for field in ["certificate-authority-data", "proxy-url", "tls-server-name"] {
        with_blanks[field] = "".into();
    }
    let good = config(cluster.clone(), json!({"token": token}));
    let mut half_made = good.clone();
    half_made["contexts"].as_array_mut().unwrap().extend([json!({"name": "a", "context": {}}), json!({"name": "b"})]);
    site.write("kube/token", &format!("{token}\n"));
    let texts = [
        config(with_blanks, json!({"token": token, "client-certificate-data": "", "client-key": "", "exec": null})),
        config(json!({"server": cluster["server"], "certificate-authority-data": wrapped}), json!({"token": token})),
        config(cluster.clone(), json!({"token": "expired", "tokenFile": "token"})),
        config(cluster.clone(), json!({"token": token, "tokenFile": "missing"})),
        half_made,
    ];
    let saved_on_windows = format!("\u{feff}# Ours\n{good:#}\n").replace('\n', "\r\n");
    for text in texts.iter().map(Value::to_string).chain([saved_on_windows]) {
        site.write("kube/config", &text);
        both_list(site, "--kubeconfig kube/config");
    }

    site.write("blank", "");
    site.write("kube/user", "current-context: ''\nclusters: null\nusers: [{name: one, user: {tokenFile: token}}]\n");
    site.write("rest", &config(cluster.clone(), json!({"token": "expired"})).to_string());
    for list in [":kube/config:", "missing:blank:kube/config:missing", "kube/user:rest"] {
        both_list(site, &format!("KUBECONFIG={list}"));
    }
    both_list(site, "--kubeconfig=");
    site.run("list --kubeconfig missing").fails(&["failed to read kubeconfig missing"]);
    site.write("bare", &config(json!({"server": site.cluster.plain_address()}), json!({})).to_string());
    both_list(site, "--kubeconfig bare");
}

fn a_broken_one_is_named_and_not_quoted(site: &Site) {
    let cluster = kubeconfig(site).0["clusters"][0]["cluster"].take();
    let with_user = |user: Value| config(cluster.clone(), user).to_string();
    let with_cluster = |cluster: Value| config(cluster, json!({"token": "hunter2"})).to_string();
    let cases = [
        (with_user(json!({"token": "hunter2\nhunter2"})), "invalid header field value for \"Authorization\""),
        (with_user(json!({"token": "a", "as-groups": "hunter2"})), "users[0].user.as-groups has the wrong type"),
        (with_user(json!({"token": "a", "as": 7})), "users[0].user.as has the wrong type"),
        (with_user(json!({"token": "hunter2", "as-groups": ["a"]})), "without impersonating a user"),
        (with_user(json!({"client-certificate-data": "YQ==", "client-key-data": "hunter2!"})), "is not base64"),
        (with_user(json!({"client-certificate-data": "YQ==", "client-key-data": "YQ=="})), "not valid PEM"),
        (with_user(json!({"auth-provider": {"name": "gcp", "config": {"access-token": "hunter2"}}})), "\"gcp\""),
        (with_cluster(json!({"server": "https://me:hunter2@"})), "is not a URL"),
        (with_cluster(json!({"server": cluster["server"], "proxy-url": "ftp://me:hunter2@127.0.0.1"})), "proxy-url"),
        ("users:\n- name: a\n  user: {token: *hunter2}\n".into(), "is not valid YAML"),
        ("hunter2".into(), "it is no map"),
    ];
    for (text, cause) in cases {
        site.write("config", &text);
        assert!(!site.run("list --kubeconfig config").fails(&[cause]).contains("hunter2"), "{text}");
    }
}

fn the_same_user_is_claimed_as_by_helm(site: &Site) {
    let own = authority("server").sign(None);
    site.write("ca.pem", &own.pem());
    site.write("token", "filed\n");
    let plugin = json!({"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "false"});
    let viewer = json!({
        "token": "old", "as": "viewer", "as-uid": "7", "as-groups": ["a", "b"], "as-user-extra": {"x.test/why": ["c", "d"]},
    });
    let cases = [
        (&viewer, "--kube-token new"),
        (&viewer, "--kube-as-user Åse --kube-as-group cn=ops,dc=example"),
        (&viewer, "HELM_KUBEASGROUPS=,e,f, HELM_KUBEASUSER="),
        (&viewer, "HELM_KUBEASGROUPS=e --kube-as-group f --kube-as-group g"),
        (&json!({"username": "ann", "password": "s3cret"}), ""),
        (&json!({"tokenFile": "token"}), "--kube-token new"),
        (&json!({"exec": plugin}), "HELM_KUBETOKEN=new"),
    ];
    let seen = Mutex::new(Vec::new());
    let note = |request: &mut Request| {
        let mut claims = request.headers.clone();
        claims.retain(|(name, _)| name == "authorization" || name.starts_with("impersonate-"));
        claims.sort();
        // Helm reads its flags twice, and so repeats each group.
        claims.dedup();
        *seen.lock().unwrap() = claims;
        Verdict::Pass
    };
    for tls in [Some(&own.acceptor()), None] {
        proxy::serving(site, tls, note, |address| {
            for (user, flags) in &cases[..if tls.is_some() { cases.len() } else { 1 }] {
                let cluster = json!({"server": address, "certificate-authority": "ca.pem"});
                site.write("config", &config(cluster, (*user).clone()).to_string());
                let line = format!("list --kubeconfig config {flags}");
                site.helm(Helm::V4, &line).ok();
                let helms = std::mem::take(&mut *seen.lock().unwrap());
                site.run(&line).ok();
                assert!(!helms.is_empty());
                assert_eq!(*seen.lock().unwrap(), helms, "{address} {user} {flags}");
            }
        });
    }
}

fn proxies_are_used_where_helm_uses_them(site: &Site) {
    install(site);
    let (admin, token) = kubeconfig(site);
    let asked = Mutex::new(Vec::new());
    let turn_away = |request: &mut Request| {
        let authorization = request.header("proxy-authorization");
        asked.lock().unwrap().push(format!("{} {} {authorization}", request.method, request.path));
        Verdict::Refuse(403, "")
    };
    proxy::serving(site, None, turn_away, |address| {
        both_list(site, &format!("HTTPS_PROXY={address} ALL_PROXY={address}"));
        assert!(asked.lock().unwrap().is_empty());

        let mut cluster = admin["clusters"][0]["cluster"].clone();
        cluster["proxy-url"] = address.replace("//", "//me:p%40ss@").into();
        site.write("config", &config(cluster, json!({"token": token})).to_string());
        let line = "list --kubeconfig config NO_PROXY=127.0.0.1";
        site.helm(Helm::V4, line).fails(&[]);
        let helms = std::mem::take(&mut *asked.lock().unwrap());
        site.run(line).fails(&["proxy", "403"]);
        assert_eq!(*asked.lock().unwrap(), helms[..1]);
    });
}

fn helms_variables_mean_the_same(site: &Site) {
    install(site);
    let names = "KUBECONTEXT KUBEASUSER KUBEASGROUPS KUBETOKEN KUBEAPISERVER KUBECAFILE DRIVER MAX_HISTORY DEBUG \
                 KUBEINSECURE_SKIP_TLS_VERIFY KUBETLS_SERVER_NAME";
    let empty: String = names.split(' ').map(|name| format!(" HELM_{name}=")).collect();
    for variables in [&*empty, "HELM_MAX_HISTORY=many HELM_DEBUG=yes"] {
        site.helm(Helm::V4, &format!("upgrade demo c {variables}")).ok();
        assert_eq!(site.run(&format!("upgrade demo c {variables}")).stderr, "");
    }
    assert!(site.run("upgrade demo c HELM_MAX_HISTORY=2 HELM_DEBUG=1").stderr.contains("ConfigMap/a"));
    assert_eq!(site.history(), "5:superseded 6:deployed");
    site.run("upgrade demo c HELM_MAX_HISTORY=2 --history-max 3").ok();
    assert_eq!(site.history(), "5:superseded 6:superseded 7:deployed");
}
