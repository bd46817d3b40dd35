//! Seeded sequences of upgrades and hand edits.

use fastrand::Rng;
use serde_json::json;

use super::Stage;
use super::release::Release;

const UPGRADES: usize = 6;
const STRATEGIES: [&str; 6] =
    ["", "", "--reuse-values", "--reuse-values", "--reset-values", "--reset-then-reuse-values"];
const PROBE_KEYS: &str =
    "top changed own nested.key nested.more added.key blank sub.key sub.changed global.g fresh.tuned";
const SHOP_KEYS: &str = "config.a config.b secret.a secret.b env.a env.b";
const SHOP_SETTINGS: &str =
    "config=null secret=null env=null replicas=null replicas=3 extra=true extra=false keep=true";

fn pick<'a>(rng: &mut Rng, words: &'a str) -> &'a str {
    rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
}

/// Sorted, since Helm cannot set a key within a map that the same argument has made null.
fn some(rng: &mut Rng, setting: impl Fn(&mut Rng) -> String) -> String {
    let mut settings: Vec<_> = (0..rng.usize(..4)).map(|_| setting(rng)).collect();
    settings.sort();
    settings.join(",")
}

fn probe_setting(rng: &mut Rng) -> String {
    format!("{}={}", pick(rng, PROBE_KEYS), pick(rng, "null null x y 7 true {a,b}"))
}

fn shop_setting(rng: &mut Rng) -> String {
    if rng.bool() { pick(rng, SHOP_SETTINGS).into() } else { format!("{}={}", pick(rng, SHOP_KEYS), pick(rng, "x z")) }
}

/// Seeds 0 and 1 of every four vary the values, and 2 and 3 the objects. Odd ones start with Helm 4.
pub fn play(stage: &Stage, seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let is_shop = seed % 4 >= 2;
    let (charts, setting): (_, fn(&mut Rng) -> String) =
        if is_shop { ("shop", shop_setting) } else { ("one two", probe_setting) };
    let helm = 3 + u8::from(seed % 2 == 1);
    let chart = pick(rng, charts);
    let mut release = Release::install(stage, &format!("seed{seed}"), helm, chart, &some(rng, setting));
    for _ in 0..UPGRADES {
        release.helm = if rng.u8(..8) == 0 { 7 - helm } else { helm };
        let chart = pick(rng, charts);
        let strategy = rng.choice(STRATEGIES).unwrap();
        let mut line = format!("{chart} {strategy} --set={}", some(rng, setting));
        if is_shop {
            (0..rng.usize(..3)).for_each(|_| edit(&release, rng));
            if release.helm == 4 && rng.bool() {
                line += [" --server-side=false", " --server-side=true --force-conflicts"][usize::from(rng.u8(..3) > 0)];
            }
        }
        release.upgrade(&line);
    }
}

fn edit(release: &Release, rng: &mut Rng) {
    let key = pick(rng, "a b hand");
    let value = rng.bool().then_some("aGFuZA==");
    match rng.u8(..5) {
        0 => release.edit("Deployment/web", &json!({"spec": {"replicas": rng.u8(1..5)}})),
        1 => {
            release.edit("Deployment/web", &json!({"spec": {"template": {"metadata": {"annotations": {key: value}}}}}))
        }
        2 => release.edit("Secret/secret", &json!({"data": {key: value}})),
        _ => release.edit("ConfigMap/config", &json!({"data": {key: value}})),
    }
}
