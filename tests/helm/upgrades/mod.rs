//! `chartroom diff` predicts each upgrade first. Then real Helm makes it, on a real API server.

mod history;
mod objects;
mod random;
mod release;
mod values;

use std::thread;

use chartroom_test_support::Cluster;
use chartroom_value::HelmVersion;

use crate::tools::Folder;

pub const CHARTS: &str = include_str!("charts.txtar");

/// What the releases of one run share.
struct Stage {
    cluster: Cluster,
    charts: Folder,
}

/// One test, so that one cluster serves. `UPGRADE_SEEDS=10..20` plays only those random sequences.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs kube-apiserver, which is released for Linux only")]
fn reviews_foretell_what_helm_does() {
    let cluster = Cluster::start();
    let stage = &Stage { cluster, charts: Folder::of(CHARTS) };
    if let Ok(seeds) = std::env::var("UPGRADE_SEEDS") {
        let (from, to) = seeds.split_once("..").expect("a range of seeds");
        return (from.parse().unwrap()..to.parse().unwrap()).for_each(|seed| random::play(stage, seed));
    }
    thread::scope(|scope| {
        for helm in [3, 4] {
            scope.spawn(move || {
                values::strategies(stage, helm);
                values::corners(stage, helm);
                values::nulls(stage, helm);
            });
            scope.spawn(move || {
                objects::repeats(stage, helm);
                objects::removal_and_ownership(stage, helm);
                objects::between_versions(stage, helm);
                (0..2).for_each(|seed| random::play(stage, 2 * seed + u64::from(helm) - 3));
            });
        }
    });
}

/// `HISTORY_SEEDS=10..50` plays those sequences in place of the usual few.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs kube-apiserver, which is released for Linux only")]
fn simulated_and_stored_histories_equal_helms() {
    let cluster = Cluster::start();
    let stage = &Stage { cluster, charts: Folder::of(CHARTS) };
    let seeds = std::env::var("HISTORY_SEEDS").unwrap_or("0..4".into());
    let (from, to) = seeds.split_once("..").expect("a range of seeds");
    history::a_null_outlasts_a_rollback(stage, HelmVersion::V4);
    history::a_null_outlasts_a_rollback(stage, HelmVersion::V3);
    history::a_failed_upgrade_writes_its_null(stage);
    (from.parse().unwrap()..to.parse().unwrap()).for_each(|seed| history::play(stage, seed));
}
