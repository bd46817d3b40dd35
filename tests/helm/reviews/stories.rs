//! Three stories from Helm's users, with small charts and, where `../shared` is there, with the real ones.

use std::rc::Rc;

use chartroom_chart::{Chart, File, Options, SizeLimits, UserValues};
use chartroom_model::FindingKind::{DataLoss, DroppedValue, KeptDrift, NotApplied, Restart, UnstableField};
use chartroom_model::{Action, SetKind, Setting, Strategy};
use chartroom_review::{Settings, Timeline};
use chartroom_value::HelmVersion;
use serde_json::json;

use super::{corpus, object, objects, paths, print, review, run, shared};
use crate::tools::Folder;
use crate::upgrades;

pub const CHARTS: &str = include_str!("charts.txtar");

#[test]
fn a_history_tells_which_revision_a_value_came_from() {
    let helm = HelmVersion::V4;
    let chart = |version: &str, values: &str| {
        let metadata = format!("{{apiVersion: v2, name: demo, version: {version}}}");
        let files = vec![File::new("Chart.yaml", metadata.as_bytes()), File::new("values.yaml", values.as_bytes())];
        Rc::new(Chart::load(files, helm, SizeLimits::default()).unwrap())
    };
    let set = |text: &str| {
        let setting = Setting { kind: SetKind::Typed, text: text.into() };
        UserValues::recording().merge(&[], &[setting], helm, &mut |_| unreachable!()).unwrap()
    };
    let one = chart("1.0.0", "size: small");
    let two = chart("2.0.0", "size: large");
    let env = chartroom_model::RenderEnv::fixed([0; 32], 0);
    let mut timeline = Timeline::new(Settings::new(Options::new(helm), env));
    for (chart, setting) in [(&one, ""), (&one, "a=a"), (&one, "b=b"), (&two, "a=c")] {
        timeline.upgrade(chart.clone(), set(setting), Strategy::ReuseValues).unwrap();
    }
    let sources = &timeline.revisions().last().unwrap().provenance;
    let sources: Vec<_> = sources.iter().map(|it| (&*it.path, it.revision, it.supplied)).collect();
    assert_eq!(sources, [("a", 4, true), ("b", 3, true), ("size", 1, false)]);

    timeline.roll_back(2).unwrap();
    let users = timeline.revisions().map(|revision| &revision.user_values).collect::<Vec<_>>();
    assert_eq!(json!(users), json!([{}, {"a": "a"}, {"a": "a", "b": "b"}, {"a": "c", "b": "b"}, {"a": "a"}]));
    let differences = timeline.compare(&two, &set("n=1")).differences;
    let rows: Vec<_> = differences.iter().map(|it| (&it.path, &it.values)).collect();
    let [a, small, large] = ["\"a\"", "\"small\"", "\"large\""];
    assert_eq!(json!(rows), json!([["a", [null, a, null, a]], ["size", [large, small, large, large]]]));
}

#[test]
fn dropped_keys_come_first_and_the_rest_is_summarised() {
    let folder = Folder::of(CHARTS);
    let review = review(&folder, "old new -f mine.yaml");
    assert_eq!(review.findings[0].message, "`hosts` no longer reaches `ConfigMap/site`: nothing reads this key");
    assert_eq!(review.findings[0].at[0].to_string(), "mine.yaml:1");
    assert_eq!(review.folded[0].objects, ["ServiceAccount/site", "ConfigMap/site"]);
    let crds: Vec<_> =
        review.crds.iter().map(|it| (&it.name, it.applied, &it.added_fields, &it.removed_fields)).collect();
    let expected =
        json!([["widgets.example.com", true, ["v1 colour"], ["v1 size"]], ["gears.example.com", false, [], []]]);
    assert_eq!(json!(crds), expected);
    assert_eq!(objects(&review, NotApplied), ["CustomResourceDefinition/gears.example.com"]);
    assert_eq!(review.hooks.iter().map(|hook| &hook.object).collect::<Vec<_>>(), ["Pod/migrate", "Pod/late"]);

    let text = print(&folder, "old new -f mine.yaml --no-hooks");
    assert!(text.find("dropped-value").unwrap() < text.find("-   host: shop.example.com").unwrap(), "{text}");
    assert!(!text.contains("update ServiceAccount") && !text.contains("Pod/migrate"), "{text}");
    let columns = print(&folder, "old new -f mine.yaml --side-by-side");
    assert!(
        columns.lines().any(|line| line.contains("host: shop.example.com") && line.contains("| +   host: localhost"))
    );
}

#[test]
#[ignore = "needs ../shared"]
fn argo_cd_6_stops_reading_the_host_and_the_policy() {
    let [old, new] = ["argo-cd-5.55.0", "argo-cd-6.0.0"].map(corpus);
    let values = shared("examples/argo-cd-5-values.yaml");
    let review = review(&Folder::of(""), &format!("{old} {new} -f {values}"));
    let dropped =
        ["server.config.url", "server.ingress.hosts", "server.ingress.tls", r"server.rbacConfig.policy\.default"];
    assert_eq!(paths(&review, DroppedValue), dropped);
    assert!(review.findings[..dropped.len()].iter().all(|finding| finding.kind == DroppedValue));
    let after = |label| object(&review, label).after.clone().unwrap();
    assert_eq!(after("Ingress/release-name-argocd-server")["spec"]["rules"][0]["host"], "argocd.example.com");
    assert_eq!(after("ConfigMap/argocd-rbac-cm")["data"]["policy.default"], "");
    assert_eq!(review.objects.iter().filter(|object| !object.hunks.is_empty()).count(), 3);
}

#[test]
fn a_generated_password_is_no_change_but_restarts_pods() {
    let folder = Folder::of(upgrades::CHARTS);
    let line = "churn churn --old-set ways={random,held}";
    let repeated = review(&folder, line);
    assert_eq!((repeated.changed, objects(&repeated, Restart)), (false, vec!["Deployment/random"]));
    assert_eq!(paths(&repeated, UnstableField), ["password"]);
    assert_eq!(review(&folder, &format!("{line},password=pinned")).findings, []);

    let status = |more: &str| run(&folder, &format!("{line} {more}")).status.unwrap();
    assert_eq!(["--detailed-exitcode", "--detailed-exitcode --set a=b", "--set a=b"].map(status), [0, 2, 0]);
    assert_eq!(status("--detailed-exitcode --set ways=7"), 1);
}

#[test]
#[ignore = "needs ../shared"]
fn redis_restarts_on_every_upgrade_and_mysql_does_not() {
    let [redis, mysql] = ["stable-redis-8.0.17", "stable-mysql-1.2.1"].map(corpus);
    let folder = Folder::of("-- open.yaml --\nusePassword: false\n");
    let churning = review(&folder, &format!("db {redis} {redis}"));
    assert_eq!((churning.changed, paths(&churning, UnstableField)), (false, vec!["password"]));
    assert_eq!(objects(&churning, Restart), ["StatefulSet/db-redis-master", "StatefulSet/db-redis-slave"]);
    let open = review(&folder, &format!("db {redis} {redis} -f open.yaml"));
    assert!(open.findings.iter().all(|finding| finding.kind == chartroom_model::FindingKind::RemovedApi));

    let quiet = review(&folder, &format!("db {mysql} {mysql}"));
    assert_eq!(paths(&quiet, UnstableField), ["mysqlPassword", "mysqlRootPassword"]);
    assert_eq!((quiet.changed, objects(&quiet, Restart)), (false, vec![]));
}

#[test]
fn data_added_by_hand_stays_and_data_that_the_chart_drops_goes() {
    let live = "{apiVersion: v1, kind: Secret, metadata: {name: secret}, type: Opaque, data: {a: eA==, hand: eQ==}}";
    let folder = Folder::of(upgrades::CHARTS);
    folder.write("live.yaml", live.as_bytes());
    let line = "shop shop --old-set secret.a=x --set secret.a=null,secret.b=z --live live.yaml --server-side=false";
    let own = review(&folder, &format!("{line} --show-secrets"));
    assert_eq!(object(&own, "Secret/secret").after.as_ref().unwrap()["data"], json!({"b": "eg==", "hand": "eQ=="}));
    assert_eq!([DataLoss, KeptDrift].map(|kind| objects(&own, kind)), [["Secret/secret"]; 2]);
}

#[test]
#[ignore = "needs ../shared"]
fn of_two_secrets_only_the_one_that_the_chart_filled_loses_data() {
    let folder = Folder::of("");
    let example = shared("examples/two-secrets");
    for side in ["client", "server"] {
        let review =
            review(&folder, &format!("{example}/before {example}/after --live {example}/live-{side}-side.yaml"));
        assert_eq!((&*review.release, review.server_side), ("demo", side == "server"));
        assert_eq!(objects(&review, DataLoss), ["Secret/filled-by-chart"]);
        let kept = object(&review, "Secret/filled-by-hand");
        assert_eq!(
            (kept.action, &kept.after.as_ref().unwrap()["data"]),
            (Action::None, &json!({"note.txt": "(hidden)"}))
        );
    }
}
