//! What each strategy does with values. Each upgrade is compared with Helm's; the assertions here show that it is the
//! case that was meant.

use chartroom_model::{FindingKind, Review};
use serde_json::{Value, json};

use super::Stage;
use super::release::Release;
use crate::reviews::paths;

const FLAGS: [&str; 4] = ["", "--reuse-values", "--reset-values", "--reset-then-reuse-values"];

/// The computed values at `paths`, which are apart by spaces, with `-` for one that is absent.
fn computed(review: &Review, paths: &str) -> String {
    let show = |path: &str| match review.computed_values.pointer(&format!("/{}", path.replace('.', "/"))) {
        None => "-".into(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    };
    paths.split(' ').map(show).collect::<Vec<_>>().join(" ")
}

pub fn strategies(stage: &Stage, helm: u8) {
    let [none, u, n, both] = [json!({}), json!({"u": 1}), json!({"n": 2}), json!({"u": 1, "n": 2})];
    for (index, expected) in [[&u, &n], [&u, &both], [&none, &n], [&u, &both]].into_iter().enumerate() {
        let (flag, mut release) = (FLAGS[index], Release::install(stage, &format!("flag{index}"), helm, "one", "u=1"));
        let review = release.upgrade(&format!("two {flag}"));
        assert_eq!(review.user_values, *expected[0]);
        let defaults = computed(&review, "changed added.key dropped sub.changed sub.added sub.dropped fresh.tuned");
        let is_stale = flag == "--reuse-values";
        assert_eq!(defaults, if is_stale { "old - old old new old own" } else { "new new - new new - parent" });
        assert_eq!(paths(&review, FindingKind::StaleDefault).contains(&"changed"), is_stale);

        release.roll_back();
        let review = release.upgrade(&format!("two {flag} --set n=2"));
        assert_eq!(review.user_values, *expected[1]);
        assert_eq!(paths(&review, FindingKind::DroppedValue) == ["u"], *expected[1] == n);
    }
}

pub fn corners(stage: &Stage, helm: u8) {
    let mut release = Release::install(stage, "vanished", helm, "one", "");
    assert_eq!(release.upgrade("one --reuse-values --set a=a").user_values, json!({"a": "a"}));
    assert_eq!(release.upgrade("one --reuse-values --set b=b").user_values, json!({"a": "a", "b": "b"}));
    assert_eq!(release.upgrade("one --reuse-values --set a=c").user_values, json!({"a": "c", "b": "b"}));
    assert_eq!(release.upgrade("one -f ./empty.yaml").user_values, json!({"a": "c", "b": "b"}));

    let records = release.live().len();
    let error = release.try_upgrade("three --reuse-values").unwrap_err();
    assert!(error.contains("nil pointer") && error.contains("--reuse-values hides"), "{error}");
    assert_eq!(release.live().len(), records);

    let review = release.upgrade("two --reuse-values --reset-then-reuse-values --set l={a,b},global.g=user");
    assert_eq!(computed(&review, "changed sub.global.g"), "old user");
    let review = release.upgrade("two --reuse-values --set l[1]=z,global.g=later");
    assert_eq!(computed(&review, "changed l sub.global.g"), r#"old [null,"z"] later"#);
    assert_ne!(release.all_values()["sub"]["global"]["g"], "later");
    assert_eq!(computed(&release.upgrade("two"), "changed a"), "new c");
    assert_eq!(release.upgrade("two --reuse-values --reset-values").user_values, json!({}));

    let mut release = Release::install(stage, "loose", helm, "loose-one", "");
    assert_eq!(
        computed(&release.upgrade("loose-two --reuse-values"), "sub.changed sub.added sub.dropped"),
        "new new -"
    );
    assert_eq!(release.all_values().get("sub"), None);
}

pub fn nulls(stage: &Stage, helm: u8) {
    const NULLS: &str = "--set top=null,nested.key=null,sub.key=null,own=null,changed=null,sub.changed=null,never=null";
    const OVERRIDDEN: &str = "top nested.key sub.key own";
    let over_earlier = ["- - - null", "user user user user", "- - - null", "default default default -"];
    for (index, flag) in FLAGS.into_iter().enumerate() {
        let earlier = "top=user,nested.key=user,sub.key=user,own=user";
        let mut release = Release::install(stage, &format!("null{index}"), helm, "one", earlier);
        let review = release.upgrade(&format!("one {flag} {NULLS}"));
        assert_eq!(computed(&review, OVERRIDDEN), over_earlier[index], "{flag}");
        assert_eq!(computed(&review, "changed sub.changed never"), "- - null", "{flag}");
        assert_eq!(computed(&review, "blank"), if helm == 3 { "null" } else { "-" });

        let carried = computed(&release.upgrade(&format!("one {flag}")), "changed sub.changed");
        assert_eq!(carried, ["- -", "null -", "old old", "- -"][index], "{flag}");
        if flag.ends_with("reuse-values") {
            let repeated = computed(&release.upgrade(&format!("one {flag} {NULLS}")), "changed");
            assert!(flag == "--reuse-values" || repeated == if helm == 3 { "old" } else { "-" }, "{repeated}");
        }
    }
}
