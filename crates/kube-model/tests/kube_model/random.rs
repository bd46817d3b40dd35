//! Seeded sequences of upgrades and hand edits, drawn from `cases/random.yaml`.

use std::collections::BTreeMap;
use std::ops::Range;

use chartroom_test_support::Cluster;
use fastrand::Rng;
use serde_json::Value;

use crate::release::{Objects, Release};
use crate::{list, load, text};

const COPIES: usize = 5;

pub fn play(cluster: &Cluster, crd: &Value, seeds: Range<u64>) -> Vec<String> {
    let file = load("random.yaml");
    let mut faults = Vec::new();
    for seed in seeds {
        let mut dice = Dice { rng: Rng::with_seed(seed), rolls: BTreeMap::new() };
        let mut release = Release::new(cluster, crd, &format!("seed-{seed}"));
        let sequences = list(&file["sequences"]);
        for command in list(&sequences[seed as usize % sequences.len()]) {
            let mut objects = Objects::new();
            let mut edits = Vec::new();
            for (kind, copy) in list(&file["kinds"]).iter().flat_map(|kind| (0..COPIES).map(move |copy| (kind, copy))) {
                let name = format!("{}-{copy}", text(&kind["object"]["kind"]).to_lowercase());
                let mut object = dice.expand(&kind["object"], &name).expect("an object");
                object["metadata"]["name"] = name.as_str().into();
                for _ in 0..dice.rng.usize(..3) {
                    let edit = dice.rng.choice(list(&kind["edits"])).expect("an edit");
                    edits.extend(dice.expand(edit, &format!("{name} edit")).map(|edit| (object.clone(), edit)));
                }
                if dice.rng.usize(..15) > 0 {
                    objects.insert(name, object);
                }
            }
            release.upgrade(&objects, text(command));
            for (object, edit) in edits {
                // An edit that does not suit the object as it now is gets refused, and so is no edit.
                let _ = release.edit(&object, &edit);
            }
        }
        faults.append(&mut release.faults);
    }
    faults
}

struct Dice {
    rng: Rng,
    /// Most choices stay as they were in the previous revision.
    rolls: BTreeMap<String, u64>,
}

impl Dice {
    fn roll(&mut self, place: &str) -> Rng {
        if !self.rolls.contains_key(place) || self.rng.usize(..4) == 0 {
            self.rolls.insert(place.to_owned(), self.rng.u64(..));
        }
        Rng::with_seed(self.rolls[place])
    }

    fn expand(&mut self, pattern: &Value, place: &str) -> Option<Value> {
        if let Some(options) = pattern.get("one") {
            let index = self.roll(place).usize(..list(options).len());
            return self.expand(&options[index], &format!("{place}|{index}"));
        }
        let mut items: Vec<_> = list(pattern.get("some").unwrap_or(pattern)).iter().enumerate().collect();
        match pattern {
            _ if pattern == "absent" => return None,
            Value::Object(map) if map.contains_key("some") => {
                let mut rng = self.roll(place);
                rng.shuffle(&mut items);
                items.truncate(rng.usize(1..=items.len()));
            }
            Value::Object(map) => {
                let fields = map
                    .iter()
                    .filter_map(|(name, child)| Some((name.clone(), self.expand(child, &format!("{place}.{name}"))?)));
                return Some(Value::Object(fields.collect()));
            }
            Value::Array(_) => {}
            _ => return Some(pattern.clone()),
        }
        Some(items.into_iter().filter_map(|(index, item)| self.expand(item, &format!("{place}[{index}]"))).collect())
    }
}
