//! `chartroom diff` predicts each upgrade first. Then real Helm makes it, on a real API server.

mod objects;
mod random;
mod release;
mod values;

use std::thread;

use chartroom_test_support::Cluster;

use crate::tools::Folder;

pub const CHARTS: &str = include_str!("charts.txtar");

/// What the releases of one run share.
struct Stage {
    cluster: Cluster,
    charts: Folder,
}

/// One test, so that one cluster serves. `UPGRADE_SEEDS=10..20` plays only those random sequences.
#[test]
fn reviews_foretell_what_helm_does() {
    let Some(cluster) = Cluster::start() else { return };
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
