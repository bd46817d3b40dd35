//! Finds homes for the texts and numbers whose places markers can show.

use std::cmp::Reverse;
use std::rc::Rc;

use chartroom_chart::ValuePath;
use chartroom_explain::{Write, remove_at};
use chartroom_value::{Map, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, Proof, Search, State, UserValue};
use crate::keys::Candidate;
use crate::markers::printed;
use crate::paths::{is_taken, sorted_set, value_at};
use crate::probe::{FROM_SECRET, Landings, Place, Prober};

/// How many candidates have been tried after each round. Most values are at home after the first.
const ROUNDS: [usize; 3] = [2, 8, 24];

/// How often a value chooses again after a render has refused its choice.
const MAX_CHOICES: usize = 3;

/// Names that agree this much stand for the same thing, so such a key may also reach further than the old one did.
pub const CLOSE_SIMILARITY: f32 = 0.5;

/// Names that agree this much have a telling word in common.
pub const FAINT_SIMILARITY: f32 = 0.3;

/// A value that has lost some of its places.
pub struct Displaced {
    pub index: usize,
    /// The places to get back.
    pub wanted: Vec<Place>,
    /// The places that its old key still fills.
    pub kept: Vec<Place>,
    pub candidates: Vec<Candidate>,
    /// The candidates that were probed, and where they land.
    pub probed: Vec<(Candidate, Landings)>,
}

/// A probed candidate that reaches some wanted places.
struct Home<'s> {
    candidate: &'s Candidate,
    hits: Vec<&'s Place>,
    /// How many places it fills that the value did not, in objects that both charts have.
    strays: usize,
}

/// The word that names a place for people, and probably in the key that fills it.
pub fn word_for(place: &Place) -> &str {
    let field = place.field.trim_end_matches("[]");
    let variable = field.strip_suffix("].value").and_then(|field| field.rsplit_once('[')).map(|(_, name)| name);
    let entry =
        [".data.", ".annotations.", ".labels."].iter().find_map(|map| field.split_once(map)).map(|(_, key)| key);
    let label = Some(place.label.trim_start_matches('-')).filter(|label| !label.is_empty());
    label.or(variable).or(entry).or(field.rsplit('.').next()).unwrap_or_default()
}

/// Whether `landings` has the value at `place` as a whole. A key that fills only a part of an image or an address
/// cannot take a value that has the other parts too, nor can a key for all of it take one part.
fn reaches(landings: &Landings, place: &Place, old_separator: Option<char>) -> bool {
    landings.get(place).is_some_and(|separator| match (old_separator, *separator) {
        (None, Some(separator)) => !place.text.contains(separator),
        (old, new) => old == new,
    })
}

impl Search<'_> {
    pub(super) fn move_data(&mut self, is_first_pass: bool) {
        let mut seekers = self.keep_what_works();
        if seekers.is_empty() {
            return;
        }
        let hints = self.new.hints();
        for seeker in &mut seekers {
            let setting = &self.settings[seeker.index];
            let places = sorted_set(seeker.wanted.iter().map(|place| (&*place.object, word_for(place))));
            seeker.candidates = self.ranker.candidates(&setting.path, &setting.value, &places, &hints);
            let is_switch = |it: &Candidate| {
                self.new.keys.get(&it.write.path.0).is_some_and(|key| matches!(key.default, Value::Bool(_)))
            };
            seeker.candidates.retain(|candidate| !is_switch(candidate));
            // A key that still works in some way is joined only by one that is plainly its like.
            if !seeker.kept.is_empty() || setting.lands_elsewhere {
                seeker.candidates.retain(|candidate| candidate.similarity >= FAINT_SIMILARITY);
            }
        }
        let mut tried = 0;
        for &count in if is_first_pass { &ROUNDS[..] } else { &ROUNDS[1..2] } {
            let mut probes = Vec::new();
            for (position, seeker) in seekers.iter().enumerate().filter(|(_, seeker)| self.may_gain(seeker)) {
                probes.extend(seeker.candidates.iter().take(count).skip(tried).map(|it| (position, it.clone())));
            }
            let failed = probe(&self.new.prober(), &mut seekers, probes);
            failed.into_iter().filter(|_| tried == 0).for_each(|index| self.settings[index].resists_markers = true);
            tried = count;
        }
        self.confirm(&mut seekers);
        self.rebuild_fields(&seekers);
        for _ in 0..MAX_CHOICES {
            self.choose(&mut seekers, &[]);
        }
        self.open_gates(&mut seekers);
        for seeker in seekers.iter().filter(|seeker| !seeker.kept.is_empty()) {
            if self.settings[seeker.index].is_open() {
                self.settle(seeker.index, State::Kept);
            }
        }
    }

    /// Settles the values whose own keys still put them in their places, and returns the others.
    fn keep_what_works(&mut self) -> Vec<Displaced> {
        let open = self.open(|setting| !setting.places.is_empty());
        let present: Vec<_> = open.iter().copied().filter(|index| self.new.has(&self.settings[*index])).collect();
        let writes: Vec<_> = present.iter().map(|index| self.settings[*index].write()).collect();
        let found = self.new.prober().locate(&writes.iter().collect::<Vec<_>>());
        let mut found: FxHashMap<_, _> = present.into_iter().zip(found).collect();
        let mut seekers = Vec::new();
        let values = self.new.values.deep_copy();
        let mut has_set_aside = false;
        for index in open {
            let setting = &self.settings[index];
            let is_expected = self.new.keys.expects(&setting.path.0, &setting.value);
            let landings = found.remove(&index);
            let breaks_on_markers = matches!(landings, Some(None));
            let landings = landings.flatten().unwrap_or_default();
            let is_kept = |place: &Place| match breaks_on_markers {
                true => Proof::of(place).holds(&self.new.objects),
                false => reaches(&landings, place, setting.places[place]),
            };
            let (kept, mut wanted): (Vec<_>, Vec<_>) = setting.places.keys().cloned().partition(is_kept);
            // A list of which some items work is no better off as two lists.
            let is_list_in_use = !kept.is_empty() && setting.value.as_list().is_some();
            if !kept.is_empty() {
                let has_field = |place: &Place| !self.new.objects.texts(&place.object, &place.field).is_empty();
                wanted.retain(|place| has_field(place) && !Proof::of(place).holds(&self.new.objects));
            } else if !is_expected && self.new.has(setting) && self.new.keys.known_length(&setting.path.0) > 0 {
                // It may be in the way of its own new home, as `strategy: Recreate` is for `strategy.type`.
                let is_in_the_way = self.new.keys.index(&setting.path.0).is_some() || !landings.is_empty();
                let holder = &setting.path.0[..self.new.keys.known_length(&setting.path.0)];
                if is_in_the_way || self.new.keys.get(holder).is_some_and(|key| !key.has_children) {
                    remove_at(&values, &setting.path.0);
                    has_set_aside = true;
                }
            }
            self.proofs.extend(kept.iter().map(Proof::of).filter(|proof| proof.holds(&self.new.objects)));
            self.settings[index].lands_elsewhere = is_expected && !landings.is_empty();
            match wanted.is_empty() || is_list_in_use {
                true => self.settle(index, State::Kept),
                false => seekers.push(Displaced { index, wanted, kept, candidates: Vec::new(), probed: Vec::new() }),
            }
        }
        if let Some(objects) = has_set_aside.then(|| self.new.renders.objects(&values)).flatten() {
            self.proofs.retain(|proof| proof.holds(&objects));
            self.commit(&[], values, objects);
        }
        seekers
    }

    /// Whether more probes could give the value a better home.
    fn may_gain(&self, seeker: &Displaced) -> bool {
        let clean = self.homes(seeker).into_iter().filter(|home| home.strays == 0);
        let reached: FxHashSet<_> = clean.flat_map(|home| home.hits).map(std::ptr::from_ref).collect();
        let is_reachable = |place: &Place| match reached.is_empty() {
            true => self.new.objects.0.contains_key(&place.object),
            false => !self.new.objects.texts(&place.object, &place.field).is_empty(),
        };
        let may_add_object = seeker.probed.len() < ROUNDS[1] && reached.is_empty();
        may_add_object
            || seeker.wanted.iter().any(|place| !reached.contains(&std::ptr::from_ref(place)) && is_reachable(place))
    }

    pub(super) fn has_home(&self, seeker: &Displaced) -> bool {
        !self.homes(seeker).is_empty()
    }

    fn homes<'s>(&self, seeker: &'s Displaced) -> Vec<Home<'s>> {
        let setting = &self.settings[seeker.index];
        let home = |(candidate, landings): &'s (Candidate, Landings)| {
            let hits: Vec<_> =
                seeker.wanted.iter().filter(|place| reaches(landings, place, setting.places[*place])).collect();
            let is_stray = |place: &&Place| {
                !setting.places.contains_key(place)
                    && !place.field.ends_with(FROM_SECRET)
                    && self.old.objects.0.contains_key(&place.object)
            };
            let strays = landings.keys().filter(is_stray).count();
            let is_renamed = |place: &&Place| {
                self.new.objects.0.get(&place.object).is_some_and(|it| it.document.label != place.object)
            };
            let is_plausible = match candidate.similarity >= CLOSE_SIMILARITY {
                true => strays <= 3 * hits.len() + 3,
                // That two objects of different names are one is a guess, which the key's name must support.
                false => {
                    strays <= hits.len() && (candidate.similarity >= FAINT_SIMILARITY || !hits.iter().all(is_renamed))
                }
            };
            let texts =
                |places: &mut dyn Iterator<Item = &Place>| sorted_set(places.map(|place| place.text.clone())).len();
            let is_whole = texts(&mut hits.iter().copied()) == texts(&mut seeker.wanted.iter());
            (!hits.is_empty() && is_whole && is_plausible).then_some(Home { candidate, hits, strays })
        };
        seeker.probed.iter().filter_map(home).collect()
    }

    /// The fewest of a value's homes that fill the most of its places.
    fn cover<'s>(&self, seeker: &'s Displaced, is_free: impl Fn(&Write) -> bool) -> Vec<Home<'s>> {
        let mut homes = self.homes(seeker);
        homes.retain(|home| is_free(&home.candidate.write));
        let mut chosen = Vec::<Home>::new();
        loop {
            let gain =
                |home: &Home| home.hits.iter().filter(|hit| chosen.iter().all(|it| !it.hits.contains(hit))).count();
            let is_first = chosen.is_empty() && seeker.kept.is_empty();
            // A second key is not worth putting the value where it never was, unless the first is a makeshift: an
            // entry that the chart merely passes on.
            let is_declared = |home: &Home| self.new.keys.index(&home.candidate.write.path.0).is_some();
            let is_makeshift = seeker.kept.is_empty() && !chosen.iter().any(is_declared);
            let is_welcome = |home: &Home| match home.strays {
                0 => is_first || home.candidate.similarity >= FAINT_SIMILARITY,
                _ => is_first || is_makeshift && is_declared(home) && home.candidate.similarity >= CLOSE_SIMILARITY,
            };
            let useful = homes.iter().enumerate().filter(|(_, home)| gain(home) > 0 && is_welcome(home));
            let best = useful.min_by_key(|(_, home)| (home.strays as isize - gain(home) as isize, home.strays));
            let Some((position, _)) = best else { return chosen };
            let home = homes.remove(position);
            chosen.retain(|earlier| !earlier.hits.iter().all(|hit| home.hits.contains(hit)));
            chosen.push(home);
        }
    }

    /// Probes the best keys again without their rivals, which may have hidden some or all of the places that they fill.
    fn confirm(&self, seekers: &mut [Displaced]) {
        let mut probes = Vec::new();
        for (position, seeker) in seekers.iter().enumerate() {
            let best = match self.homes(seeker).len() {
                0 => seeker.candidates.iter().take(1).collect(),
                1 => Vec::new(),
                _ => self.cover(seeker, |_| true).into_iter().map(|home| home.candidate).collect(),
            };
            probes.extend(best.into_iter().map(|candidate| (position, candidate.clone())));
        }
        probe(&self.new.prober(), seekers, probes);
    }

    /// Gives each value its best homes that are free, and adopts what a render proves.
    pub(super) fn choose(&mut self, seekers: &mut [Displaced], switches: &[Write]) {
        let mut order: Vec<_> = seekers.iter_mut().filter(|seeker| self.settings[seeker.index].is_open()).collect();
        // Where two values want one key, the one with fewer strays there and then the closer name has it.
        order.sort_by_cached_key(|seeker| {
            let best = self
                .cover(seeker, |_| true)
                .first()
                .map(|home| (Reverse(home.strays), (home.candidate.score * 100.0) as i32));
            Reverse(best)
        });
        let claimed = self.new.values.deep_copy();
        let mut changes = Vec::<Rc<Change>>::new();
        for seeker in order {
            let setting = &self.settings[seeker.index];
            let is_free = |write: &Write| can_write(&claimed, write, setting, seeker.kept.is_empty());
            let homes = self.cover(seeker, is_free);
            if homes.is_empty() {
                let rival = self.homes(seeker).first().map(|home| home.candidate.write.path.clone());
                self.settings[seeker.index].rival = rival;
                continue;
            }
            let writes: Vec<_> = homes.iter().map(|home| home.candidate.write.clone()).collect();
            let proofs = homes.iter().flat_map(|home| &home.hits).map(|place| Proof::of(place));
            // Where the old chart changes the text on its way, only the marker can tell.
            let proofs = proofs.filter(|proof| proof.holds(&self.old.objects)).collect();
            writes.iter().for_each(|write| write.apply(&claimed));
            seeker.probed.retain(|(candidate, _)| !writes.iter().any(|write| is_same(write, &candidate.write)));
            let keeps_old_key = !seeker.kept.is_empty();
            let settings = vec![seeker.index];
            changes.push(Rc::new(Change {
                settings,
                writes,
                switches: switches.to_vec(),
                keeps_old_key,
                proofs,
                is_idle: false,
            }));
        }
        // Which key of a Secret a variable reads can depend on other values, such as the user's name, so those go first.
        changes.sort_by_key(|change| change.proofs.iter().any(|proof| proof.field.ends_with(FROM_SECRET)));
        self.adopt(&changes);
    }
}

/// Whether `write` would replace nothing in `values` but the same value, or `setting` itself if that `is_leaving`.
pub(super) fn can_write(values: &Map, write: &Write, setting: &UserValue, is_leaving: bool) -> bool {
    let present = value_at(values, &write.path.0);
    let is_own =
        write.path.0.starts_with(&setting.path.0) && value_at(values, &setting.path.0).as_ref() == Some(&setting.value);
    !is_taken(values, &write.path.0)
        || is_leaving && is_own
        || present
            .is_some_and(|value| if write.appends { value.as_list().is_some() } else { value.same_data(&write.value) })
}

fn is_same(one: &Write, other: &Write) -> bool {
    one.path == other.path && one.value == other.value
}

/// Probes candidates, each for the seeker at its position. Returns the settings with a candidate that broke the render.
pub fn probe(prober: &Prober, seekers: &mut [Displaced], probes: Vec<(usize, Candidate)>) -> Vec<usize> {
    // One marker can stand for all the texts, or all the numbers, that want the same key.
    let mut shared = FxHashMap::<(&ValuePath, &str), usize>::default();
    let mut writes = Vec::<&Write>::new();
    let mut slots = Vec::new();
    for (_, Candidate { write, .. }) in &probes {
        let is_plain = printed(&write.value).is_some_and(|text| !text.contains('\n'));
        let next = writes.len();
        let slot = if is_plain { *shared.entry((&write.path, write.value.kind())).or_insert(next) } else { next };
        writes.extend((slot == next).then_some(write));
        slots.push(slot);
    }
    let found = prober.locate(&writes);
    let mut failed = Vec::new();
    for ((position, candidate), slot) in probes.iter().zip(slots) {
        let seeker = &mut seekers[*position];
        let mut landings = found[slot].clone().unwrap_or_default();
        if let Some(text) = printed(&candidate.write.value).map(Rc::<str>::from) {
            landings =
                landings.into_iter().map(|(place, after)| (Place { text: text.clone(), ..place }, after)).collect();
        }
        let is_scalar = !matches!(candidate.write.value, Value::List(_) | Value::Map(_));
        failed.extend(
            (found[slot].is_none() && is_scalar && candidate.similarity >= CLOSE_SIMILARITY).then_some(seeker.index),
        );
        match seeker.probed.iter_mut().find(|(earlier, _)| is_same(&earlier.write, &candidate.write)) {
            Some(earlier) => earlier.1 = landings,
            None => seeker.probed.push((candidate.clone(), landings)),
        }
    }
    failed
}
