//! What upgrades do to a release's objects as a whole. The merge of each one is tested in `crates/kube-model`.

use chartroom_model::{Action, FindingKind, Review};
use serde_json::json;

use super::Stage;
use super::release::Release;
use crate::reviews::{object, objects};

fn fate(review: &Review, label: &str) -> (Action, bool) {
    (object(review, label).action, object(review, label).refused)
}

pub fn repeats(stage: &Stage, helm: u8) {
    let mut release = Release::install(stage, "still", helm, "churn", "");
    let version = |release: &Release| release.live()["Deployment/fixed"]["metadata"]["resourceVersion"].clone();
    let installed = version(&release);
    let review = release.upgrade("churn");
    assert!(!review.changed && review.findings.is_empty(), "{:?}", review.findings);
    assert_eq!(version(&release), installed);

    let mut release = Release::install(stage, "churn", helm, "churn", "ways={random,included,held}");
    for generations in [[1, 2, 2, 1], [1, 3, 2, 1], [1, 4, 2, 1]] {
        let review = release.upgrade("churn");
        let live = release.live();
        let generation = |name| live[&format!("Deployment/{name}")]["metadata"]["generation"].clone();
        assert_eq!(["fixed", "random", "included", "held"].map(generation), generations);
        assert_eq!(objects(&review, FindingKind::UnstableField), ["Deployment/random", "Secret/random"]);
        // The install hashed a second password, so the first upgrade changes that checksum, but only by chance.
        assert!(!review.changed);
    }
}

pub fn removal_and_ownership(stage: &Stage, helm: u8) {
    let mut release = Release::install(stage, "owner", helm, "shop", "extra=true");

    // People also have what `helm get` prints, and no chart.
    let [manifest, values] = ["manifest", "values"].map(|what| release.save(what, &release.get(what)));
    for old in [manifest.clone(), format!("shop --old-manifest {manifest}")] {
        assert!(!release.diff(&format!("{old} shop --old-values {values}")).unwrap().changed);
        let review = release.diff(&format!("{old} shop --old-values {values} --reset-values")).unwrap();
        assert_eq!(fate(&review, "ConfigMap/extra"), (Action::Delete, false));
    }

    let review = release.upgrade("shop --set app=other,config.b=b");
    assert_eq!(objects(&review, FindingKind::ImmutableField), ["Deployment/web"]);
    assert_eq!(fate(&review, "ConfigMap/config"), (Action::Update, false));
    assert_eq!(fate(&review, "ConfigMap/extra"), (Action::Delete, true));
    assert!(release.get("values").contains("app: other"), "those of the latest revision, though it failed");
    assert_eq!(release.upgrade("shop").user_values, json!({"extra": true}), "those of the last deployed revision");

    release.edit("ConfigMap/extra", &json!({"metadata": {"annotations": {"meta.helm.sh/release-name": "other"}}}));
    assert_eq!(fate(&release.upgrade("shop --reset-values"), "ConfigMap/extra"), (Action::Delete, false));

    release.create_config_map(&json!({"metadata": {"name": "extra"}, "data": {"own": "own"}}));
    let review = release.upgrade("shop --set extra=true,config.c=c");
    assert_eq!(objects(&review, FindingKind::Ownership), ["ConfigMap/extra"]);
    assert_eq!(fate(&review, "ConfigMap/config"), (Action::Update, true));
    let review = release.upgrade("shop --set extra=true,keep=true --take-ownership");
    assert_eq!(object(&review, "ConfigMap/extra").after.as_ref().unwrap()["data"], json!({"a": "a", "own": "own"}));
    assert_eq!(objects(&release.upgrade("shop --reset-values"), FindingKind::KeptObject), ["ConfigMap/extra"]);
    assert!(!object(&release.upgrade("shop --set extra=true"), "ConfigMap/extra").refused, "it is still the release's");

    let mut release = Release::install(stage, "orphan", helm, "shop", "");
    assert_eq!(fate(&release.upgrade("shop --set app=other,extra=true"), "ConfigMap/extra"), (Action::Create, false));
    release.upgrade("shop");
    assert!(release.live().contains_key("ConfigMap/extra"));
}

/// Installed by `helm`, and upgraded by both.
pub fn between_versions(stage: &Stage, helm: u8) {
    let mut release = Release::install(stage, "moved", helm, "shop", "config.b=b,config.c=c");
    if helm == 4 {
        release.helm = 3;
        release.upgrade("shop");
    }
    release.helm = 4;
    assert!(!release.upgrade("shop --set config.b=b").server_side);
    assert!(release.try_upgrade("shop --force-conflicts").unwrap_err().contains("--force-conflicts"));

    release.edit("Deployment/web", &json!({"spec": {"replicas": 5}}));
    let review = release.upgrade("shop --reset-values --server-side=true");
    assert_eq!(objects(&review, FindingKind::Conflict), ["Deployment/web"]);
    let review = release.upgrade("shop --reset-values --force-conflicts");
    assert!(review.server_side, "as the latest revision was, though it failed");
    assert_eq!(objects(&review, FindingKind::RevertedDrift), ["Deployment/web"]);
}
