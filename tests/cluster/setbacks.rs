//! Operations that go wrong leave the same history and objects as under Helm.

use chartroom_test_support::Helm;
use serde_json::{Value, json};

use crate::Case;
use crate::interchange::differences;
use crate::site::{Outcome, Site, WEB, map_hook, setting};

pub const CASES: &[Case] = &[
    ("setback-install", |site| {
        let steps = [
            "! install demo bad",
            "! install demo good",
            "install demo good --replace --set value=1",
            "! rollback demo 1",
            "upgrade demo good --set value=2 --history-max 2",
        ];
        compare(site, Helm::V4, &steps);
    }),
    ("setback-undo", |site| {
        let steps = [
            "install demo good --server-side=false --set value=1",
            "! upgrade demo bad --set value=2 --server-side=true --force-conflicts --rollback-on-failure",
            "! upgrade demo good --force-replace",
            "uninstall demo --keep-history",
            "rollback demo 1",
        ];
        compare(site, Helm::V4, &steps);
    }),
    ("setback-hooks-4", |site| compare(site, Helm::V4, &FAILING_HOOKS)),
    ("setback-hooks-3", |site| compare(site, Helm::V3, &FAILING_HOOKS)),
    ("setback-wait", |site| {
        let steps = [
            "install demo slow",
            "upgrade demo good",
            "! rollback demo --wait --timeout 1s --cleanup-on-fail",
            "! upgrade demo both-names",
            "! upgrade demo generated",
            "! upgrade demo generated-hook",
        ];
        compare(site, Helm::V4, &steps);
    }),
    ("setback-kept", |site| {
        let steps = ["install demo kept", "upgrade demo good", "! rollback demo 1", "uninstall demo"];
        compare(site, Helm::V3, &steps);
        compare(site, Helm::V4, &["install demo kept", "uninstall demo"]);
    }),
];

const FAILING_HOOKS: [&str; 5] = [
    "install demo hooked --set value=1",
    "! upgrade demo hooked --set value=2",
    "! rollback demo 1",
    "! upgrade demo good",
    "! uninstall demo",
];

fn write_charts(site: &Site) {
    let a = setting("a");
    let events = "post-upgrade,pre-rollback,pre-delete";
    let with = |name, metadata: &str| setting(name).replace("metadata:", &format!("metadata:\n  {metadata}"));
    let policy = |name, policy: &str| with(name, &format!("annotations: {{helm.sh/resource-policy: {policy}}}"));
    site.chart("good", &[&a]);
    site.chart("bad", &[&a, &setting("b"), "{apiVersion: v1, kind: Service, metadata: {name: no-ports}}"]);
    site.chart("slow", &[&setting("b"), WEB]);
    site.chart("both-names", &[&with("c", "generateName: c-")]);
    let unnamed = |text: &str| text.replace("name: c", "generateName: c-");
    site.chart("generated", &[&unnamed(&setting("c"))]);
    site.chart("generated-hook", &[&unnamed(&with("c", "annotations: {helm.sh/hook: pre-upgrade}"))]);
    let list = format!("apiVersion: v1\nkind: List\nitems:\n- {}", policy("e", "keep").replace('\n', "\n  "));
    site.chart("kept", &[&list, &policy("b", "keep"), &policy("c", "other"), &policy("d", "keep")]);
    let hooks = [map_hook("first", events, "-1", "hook-succeeded"), map_hook("Bad_Name", events, "0", "hook-failed")];
    site.chart("hooked", &[&a, &hooks[0], &hooks[1]]);
}

/// Both tools take all the steps. Those that start with `!` must fail.
fn compare(site: &Site, helm: Helm, steps: &[&str]) {
    write_charts(site);
    let play = |tool: &dyn Fn(&str) -> Outcome| {
        let take = |step: &&str| {
            let outcome = tool(step.trim_start_matches("! "));
            assert_eq!(outcome.status, Some(step.starts_with('!').into()), "{step}: {outcome:#?}");
            (step.to_string(), state(site))
        };
        let seen: Value = steps.iter().map(take).collect();
        ["secrets", "configmaps", "deployments"].iter().for_each(|all| site.delete(all));
        seen
    };
    let faults = differences(&play(&|line| site.run_as(helm, line)), &play(&|line| site.helm(helm, line)), "");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn state(site: &Site) -> Value {
    let each =
        |kind, view: &dyn Fn(&Value) -> Value| site.get(kind)["items"].as_array().unwrap().iter().map(view).collect();
    let record = |secret: &Value| {
        let release = chartroom_release::decode(secret["data"]["release"].as_str().unwrap()).unwrap();
        json!([release.version, release.info.status, release.info.description.split(':').next(), release.apply_method])
    };
    let object =
        |it: &Value| json!([it["metadata"]["name"], it["data"], it["metadata"]["managedFields"][0]["operation"]]);
    Value::Array(vec![each("secrets", &record), each("configmaps", &object), each("deployments", &object)])
}
