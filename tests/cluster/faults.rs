//! Races, signals, a failing network and missing permissions.

use chartroom_test_support::Helm;

use crate::Case;
use crate::proxy::{self, Request, Verdict};
use crate::site::{Running, Site, WEB, setting, until};

pub const CASES: &[Case] = &[
    ("fault-race", of_two_upgrades_one_wins_and_the_other_says_so),
    ("fault-interrupt", an_interrupt_marks_the_revision_failed),
    ("fault-kill", after_a_kill_the_next_run_tells_how_to_go_on),
    ("fault-connection", a_lost_connection_leaves_readable_records),
    ("fault-permission", a_denial_half_way_fails_the_revision),
    ("fault-retries", passing_faults_are_retried),
    ("fault-pages", lists_are_followed_to_their_end),
    ("fault-setup", a_bad_setup_is_named),
];

/// Installs the ConfigMaps `a` and `b` and a Deployment, from the chart `c`.
fn install(site: &Site) {
    site.chart("c", &[&setting("a"), &setting("b"), WEB]);
    site.run("install demo c --set value=1").ok();
}

fn stuck_upgrade(site: &Site, value: u8) -> Running {
    let upgrade = site.start(&format!("upgrade demo c --set value={value} --wait"));
    let value = value.to_string();
    until("the upgrade has begun", || site.setting("b") == value);
    upgrade
}

fn creates_record(request: &Request) -> bool {
    request.method == "POST" && request.path.contains("/secrets")
}

fn of_two_upgrades_one_wins_and_the_other_says_so(site: &Site) {
    install(site);
    let loser = proxy::run(site, "upgrade demo c --set value=2 --rollback-on-failure", |request| {
        if creates_record(request) {
            site.run("upgrade demo c --set value=3").ok();
        }
        Verdict::Pass
    });
    loser.fails(&["UPGRADE FAILED: release: already exists", "got to revision 2 first", "changed nothing"]);
    assert_eq!((site.history(), site.setting("a")), ("1:superseded 2:deployed".into(), "3".into()));

    let _first = stuck_upgrade(site, 4);
    site.run("upgrade demo c --set value=5").fails(&["another operation (install/upgrade/rollback) is in progress"]);
    site.helm(Helm::V4, "upgrade demo c").fails(&["another operation (install/upgrade/rollback) is in progress"]);
    assert_eq!(site.setting("a"), "4");
}

fn an_interrupt_marks_the_revision_failed(site: &Site) {
    install(site);
    for (value, signal) in [(2, "INT"), (3, "TERM")] {
        let upgrade = stuck_upgrade(site, value);
        upgrade.signal(signal);
        let outcome = upgrade.end();
        assert_eq!(outcome.stdout, "Release demo has been cancelled.\n");
        outcome.fails(&["context canceled", &format!("Revision {value} was interrupted")]);
    }
    assert_eq!(site.history(), "1:deployed 2:failed 3:failed");
    let next = site.run("upgrade demo c --set value=4");
    assert!(next.stderr.contains("revision 3 failed") && next.stderr.contains("starts from revision 1"), "{next:?}");
    assert_eq!(site.history(), "1:superseded 2:failed 3:failed 4:deployed");
}

/// Runs the command that a message puts between backticks.
pub fn follow(site: &Site, advice: &str) {
    site.run(advice.split_once("`chartroom ").unwrap().1.split('`').next().unwrap()).ok();
}

fn after_a_kill_the_next_run_tells_how_to_go_on(site: &Site) {
    install(site);
    drop(stuck_upgrade(site, 2));
    assert_eq!(site.history(), "1:deployed 2:pending-upgrade");
    follow(site, &site.run("upgrade demo c").fails(&["Revision 2 has been pending-upgrade since", "killed"]));
    assert_eq!((site.history(), site.setting("a")), ("1:superseded 2:pending-upgrade 3:deployed".into(), "1".into()));

    site.run("uninstall demo").ok();
    let install = site.start("install demo c --set value=5 --wait");
    until("the install has begun", || site.setting("b") == "5");
    drop(install);
    follow(site, &site.run("install demo c").fails(&["still in use", "pending-install"]));
    site.run("install demo c").ok();
}

fn a_lost_connection_leaves_readable_records(site: &Site) {
    install(site);
    let mut is_down = false;
    let cut = proxy::run(site, "upgrade demo c --set value=2", |request| {
        is_down |= request.method == "PATCH" && request.path.contains("configmaps/b");
        if is_down { Verdict::Lose } else { Verdict::Pass }
    });
    cut.fails(&["configmaps/b", "revision 2 could not be updated", "chartroom rollback demo 1"]);
    assert_eq!([site.setting("a"), site.setting("b")], ["2", "1"]);
    assert_eq!(site.history(), "1:deployed 2:pending-upgrade");
    follow(site, &site.run("plan demo c").fails(&["lost its connection"]));
    site.helm(Helm::V4, "upgrade demo c --set value=3").ok();
    assert_eq!([site.setting("a"), site.setting("b")], ["3", "3"]);
}

fn a_denial_half_way_fails_the_revision(site: &Site) {
    install(site);
    let user = site.limited_user();
    let review = site.run(&format!("plan demo c --set value=2 -o json {user}")).json();
    let refused = review["findings"].as_array().unwrap().iter().find(|finding| finding["kind"] == "refused").unwrap();
    assert_eq!(refused["object"], "Deployment/web");

    let words = ["cannot patch resource \"deployments\"", "Revision 2 is marked failed", "chartroom rollback demo 1"];
    site.run(&format!("upgrade demo c --set value=2 {user}")).fails(&words);
    assert_eq!((site.history(), site.setting("a")), ("1:deployed 2:failed".into(), "2".into()));
    site.run(&format!("uninstall demo {user}")).fails(&["cannot delete resource", "chartroom uninstall demo"]);
    assert_eq!(site.history(), "1:deployed 2:uninstalling");
    site.run("uninstall demo").ok();
    assert!(site.get("deployments/web").is_null());
}

fn passing_faults_are_retried(site: &Site) {
    install(site);
    let mut on_record = vec![Verdict::LoseAnswer];
    let mut on_patch = vec![Verdict::Refuse(429, "Retry-After: 1\r\n"), Verdict::Refuse(503, ""), Verdict::Lose];
    let mut on_list = vec![Verdict::Refuse(500, ""), Verdict::Refuse(504, "")];
    let upgrade = proxy::run(site, "upgrade demo c --set value=2", |request| {
        let faults = match &*request.method {
            "POST" => &mut on_record,
            "PATCH" => &mut on_patch,
            _ if request.path.contains("limit=") => &mut on_list,
            _ => return Verdict::Pass,
        };
        faults.pop().unwrap_or(Verdict::Pass)
    });
    upgrade.ok();
    assert!(on_record.is_empty() && on_patch.is_empty() && on_list.is_empty());
    assert_eq!((site.history(), site.setting("a")), ("1:superseded 2:deployed".into(), "2".into()));

    for (status, headers, expected) in [(429, "Retry-After: 0\r\n", 11), (403, "", 1)] {
        let mut attempts = 0;
        let refuse = |_: &mut Request| {
            attempts += 1;
            Verdict::Refuse(status, headers)
        };
        proxy::run(site, "list", refuse).fails(&["not now"]);
        assert_eq!(attempts, expected);
    }
}

fn lists_are_followed_to_their_end(site: &Site) {
    site.chart("c", &[&setting("a")]);
    (1..=5).for_each(|value| drop(site.run(&format!("upgrade -i demo c --set value={value}")).ok()));
    let mut pages = 0;
    let history = proxy::run(site, "history demo -o json", |request| {
        request.path = request.path.replace("limit=500", "limit=2");
        pages += usize::from(request.path.contains("limit="));
        // The token of the first second page has expired.
        if pages == 2 { Verdict::Refuse(410, "") } else { Verdict::Pass }
    });
    assert_eq!(history.json(), site.helm(Helm::V4, "history demo -o json").json());
    assert_eq!(pages, 5);
}

fn a_bad_setup_is_named(site: &Site) {
    site.chart("c", &[&setting("a")]);
    site.write("broken", "users: [{name: a, user: {token: hunter2, : }\n");
    assert!(!site.run("list --kubeconfig broken").fails(&["cluster unreachable", "kubeconfig"]).contains("hunter2"));
    site.run("list --kubeconfig /dev/null").fails(&["no current context"]);
    site.run("list --kube-context other").fails(&["context \"other\" does not exist"]);
    site.run("list --kube-token wrong").fails(&["Unauthorized"]);
    site.run("history 'a,owner!=x'").fails(&["release name is invalid"]);
    for flag in ["--post-renderer=x", "--verify", "--enable-dns", "--kube-version=1.30", "--no-such-flag"] {
        site.run(&format!("install demo c {flag}")).fails(&[flag.split('=').next().unwrap()]);
    }

    site.write("secret/Chart.yaml", "apiVersion: v2\nname: demo\nversion: 1.0.0\n");
    let secret =
        "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {good: c2VjcmV0cw==, key: '{{ .Values.key }}'}}";
    site.write("secret/templates/s.yaml", secret);
    site.run("install demo secret --server-side=false --set key=YQ==").ok();
    let error = site.run("upgrade demo secret --set key=not-base64").fails(&["illegal base64"]);
    assert!(!error.contains("not-base64") && !error.contains("c2VjcmV0cw"), "{error}");
}
