//! A connection that is cut, a server that goes away, and states that do not last.

use std::{env, thread};

use chartroom_test_support::{Cluster, Helm};
use serde_json::json;

use crate::Case;
use crate::faults::follow;
use crate::proxy::{self, Request, Verdict};
use crate::site::{Site, WEB, map_hook, setting, until};
use crate::waits::{end_job, job_hook, make_ready};

pub const CASES: &[Case] = &[
    ("outage-each-request", an_upgrade_can_be_cut_anywhere),
    ("outage-record", a_record_that_may_be_stored_gets_advice),
    ("outage-restart", a_wait_outlasts_a_restart),
    ("outage-watch", a_wait_outlasts_its_watch),
    ("outage-removed-job", a_job_that_is_removed_at_once_still_counts),
    ("outage-refusals", passing_refusals_and_empty_answers_stop_nothing),
];

/// A cut upgrade mostly sleeps between its attempts.
const CUTS_AT_ONCE: usize = 12;
const SPARE_REQUESTS: usize = 6;

/// `SEED` chooses the upgrade's flags, and for each request whether it or its answer is the first thing lost.
fn an_upgrade_can_be_cut_anywhere(site: &Site) {
    let seed = env::var("SEED").map_or(13, |seed| seed.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(seed);
    let merge = random.choice(["--server-side=true", "--server-side=false"]).unwrap();
    let failing = random.choice(["--wait", "--rollback-on-failure", "--cleanup-on-fail"]).unwrap();
    let line = format!("upgrade demo two --set value=2 --history-max 2 --timeout 1s {merge} {failing}");
    let requests = cut_upgrade(site, &line, usize::MAX, false);
    assert!(requests > 15, "{requests}");
    let cuts: Vec<_> = (0..requests).map(|index| (index, random.bool())).collect();
    thread::scope(|scope| {
        for share in cuts.chunks(requests.div_ceil(CUTS_AT_ONCE)) {
            scope.spawn(|| {
                for &(index, arrives) in share.iter() {
                    let site = Site::new(site.cluster, format!("{}-{index}", site.namespace).leak());
                    let is_cut = cut_upgrade(&site, &line, index, arrives) > index;
                    // An upgrade can take a few requests fewer than the first did, so the last cuts may find none.
                    assert!(is_cut || index + SPARE_REQUESTS >= requests, "request {index} of {requests} was not made");
                }
            });
        }
    });
}

/// Loses every request from number `index` on, and checks that the release can go on. Gives the number of requests.
fn cut_upgrade(site: &Site, line: &str, index: usize, arrives: bool) -> usize {
    let hook = map_hook("hook", "pre-upgrade,post-upgrade", "0", "before-hook-creation");
    site.chart("one", &[&setting("both"), &setting("old")]);
    site.chart("two", &[&setting("both"), &setting("new"), &hook]);
    site.run("install demo one --server-side=false").ok();
    site.run("upgrade demo one --set value=1").ok();
    let mut requests = 0;
    let outcome = proxy::run(site, line, |_| {
        requests += 1;
        match requests - 1 {
            number if number < index => Verdict::Pass,
            number if number == index && arrives => Verdict::LoseAnswer,
            _ => Verdict::Lose,
        }
    });
    let history = site.history();
    let story = format!("{line}, cut at {index} (arrives: {arrives}), left {history}: {outcome:#?}");
    assert_eq!(outcome.status, Some((index < requests).into()), "{story}");
    if history.contains("pending") {
        assert!(outcome.stderr.contains("`chartroom rollback demo 2"), "{story}");
        follow(site, &outcome.stderr);
        assert_eq!(
            [site.setting("both"), site.setting("old"), site.setting("new")],
            [json!("1"), json!("1"), json!(null)],
            "{story}"
        );
    }
    assert_eq!(site.helm(Helm::V4, "upgrade demo two --set value=3").status, Some(0), "{story}");
    assert_eq!(
        [site.setting("both"), site.setting("old"), site.setting("new")],
        [json!("3"), json!(null), json!("3")],
        "{story}"
    );
    requests
}

fn a_record_that_may_be_stored_gets_advice(site: &Site) {
    let is_record = |request: &Request| request.method == "POST" && request.path.contains("/secrets");
    let lose_answer = |line| {
        let mut is_cut = false;
        proxy::run(site, line, |request| match is_cut {
            true => Verdict::Lose,
            false => {
                is_cut = is_record(request);
                if is_cut { Verdict::LoseAnswer } else { Verdict::Pass }
            }
        })
    };
    site.chart("c", &[&setting("a")]);
    follow(site, &lose_answer("install demo c").fails(&["chartroom uninstall demo"]));
    site.run("install demo c").ok();
    let refuse = |request: &mut Request| if is_record(request) { Verdict::Refuse(403, "") } else { Verdict::Pass };
    assert!(!proxy::run(site, "upgrade demo c", refuse).fails(&["not now"]).contains("rollback"));
    follow(site, &lose_answer("upgrade demo c").fails(&["may have been stored", "chartroom rollback demo 1"]));
    assert_eq!(site.history(), "1:superseded 2:pending-upgrade 3:deployed");
}

fn a_wait_outlasts_a_restart(_: &Site) {
    let cluster = Cluster::start();
    let site = &Site::new(&cluster, "restart");
    site.chart("c", &[WEB]);
    let mut install = site.start("install demo c --wait");
    install.await_error("waiting");
    cluster.restart_api_server();
    make_ready(site);
    install.end().ok();
    assert_eq!(site.history(), "1:deployed");
}

fn a_wait_outlasts_its_watch(site: &Site) {
    site.chart("c", &[WEB]);
    site.run("install demo c").ok();
    let event = |code: u16| json!({"type": "ERROR", "object": {"kind": "Status", "code": code}}).to_string();
    let mut faults =
        vec![Verdict::Answer(200, event(410)), Verdict::Answer(200, "{\"type\": \"MOD".into()), Verdict::Lose];
    let mut outage = 0;
    let upgrade = proxy::run(site, "upgrade demo c --set value=1 --wait", |request| {
        // More than the retries of one request.
        if outage > 0 && outage < 9 {
            outage += 1;
            return Verdict::Refuse(503, "");
        }
        if !request.watches("deployments") {
            return Verdict::Pass;
        }
        outage += usize::from(faults.len() == 1);
        faults.pop().unwrap_or_else(|| {
            make_ready(site);
            Verdict::Pass
        })
    });
    upgrade.ok();
    assert_eq!(outage, 9);

    // This user may read Deployments, and may not watch them.
    let upgrade = proxy::run(site, "upgrade demo c --set value=2 --wait", |request| {
        if !request.watches("deployments") {
            return Verdict::Pass;
        }
        make_ready(site);
        Verdict::Refuse(403, "")
    });
    upgrade.ok();
}

fn a_job_that_is_removed_at_once_still_counts(site: &Site) {
    let hook = job_hook("pre-install", "before-hook-creation");
    site.chart("hook", &[&setting("a"), &hook]);
    site.chart("plain", &[&hook.replace("helm.sh/hook", "example.com/hook")]);
    // The Job ends and goes between the answer to its creation and the next request.
    let install = |flags: &str, succeeds: Option<bool>| {
        let outcome = proxy::run(site, &format!("install demo {flags}"), |_| {
            if !site.get("jobs/migrate").is_null() {
                succeeds.into_iter().for_each(|succeeds| end_job(site, succeeds));
                site.delete("jobs/migrate?propagationPolicy=Background");
                until("the Job is gone", || site.get("jobs/migrate").is_null());
            }
            Verdict::Pass
        });
        let left = (site.history(), site.get("configmaps/a").is_null());
        site.run("uninstall demo").ok();
        (outcome, left)
    };
    for flags in ["hook", "plain --wait --wait-for-jobs", "plain --wait --wait-for-jobs --helm-version 3"] {
        let (failed, left) = install(flags, Some(false));
        failed.fails(&["Job Failed"]);
        assert_eq!(left, ("1:failed".into(), true), "{flags}");
        install(flags, Some(true)).0.ok();
    }
    install("hook --timeout 1s", None).0.fails(&["Resource not found"]);
}

fn passing_refusals_and_empty_answers_stop_nothing(site: &Site) {
    let status =
        |code, reason, message| Verdict::Answer(code, json!({"reason": reason, "message": message}).to_string());
    let quota = "Operation cannot be fulfilled on resourcequotas \"team\": the object has been modified";
    site.chart("c", &[&setting("a")]);
    for flags in ["--server-side=true", "--server-side=false"] {
        let mut faults = vec![status(409, "Conflict", quota), status(500, "", "etcdserver: leader changed")];
        let install = proxy::run(site, &format!("install demo c {flags}"), |request| {
            let is_write = request.method != "GET" && request.path.contains("/configmaps");
            faults.pop_if(|_| is_write).unwrap_or(Verdict::Pass)
        });
        install.ok();
        assert!(faults.is_empty());
        let uninstall = proxy::run(site, "uninstall demo", |request| {
            if request.method != "DELETE" {
                return Verdict::Pass;
            }
            site.cluster.send("DELETE", &request.path, "application/json", "").unwrap();
            Verdict::Answer(204, String::new())
        });
        uninstall.ok();
    }

    // This user may neither read nor write namespaces.
    let mut line = "install demo c --create-namespace".to_owned();
    let limited = |request: &mut Request| {
        let is_namespace = request.path.starts_with("/api/v1/namespaces") && request.path.matches('/').count() <= 4;
        if is_namespace { Verdict::Refuse(403, "") } else { Verdict::Pass }
    };
    proxy::run(site, &line, limited).ok();
    line += " -n outage-nowhere";
    proxy::run(site, &line, limited).fails(&["namespaces \"outage-nowhere\" not found"]);
}
