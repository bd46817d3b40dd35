//! The one door from templates to the outside: the clock, randomness and the cluster.

use chartroom_value::{Map, Value};
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use rustc_hash::FxHashMap;

/// A moment, counted from 1970 in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timestamp {
    /// Whole seconds.
    pub seconds: i64,
    /// Nanoseconds past them.
    pub nanoseconds: u32,
}

/// The arguments of `lookup`. An empty name asks for a list.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ObjectQuery {
    /// Such as `apps/v1`.
    pub api_version: String,
    /// Such as `Deployment`.
    pub kind: String,
    /// Empty for all namespaces, and for kinds that have none.
    pub namespace: String,
    /// The object's name.
    pub name: String,
}

/// What a render may ask of its surroundings.
pub trait Host {
    /// The time.
    fn now(&mut self) -> Timestamp;

    /// Fills `bytes` with randomness that is fit for keys.
    fn fill_random(&mut self, bytes: &mut [u8]);

    /// Announces that the next randomness is for `purpose`: one function, in one file.
    fn start_draw(&mut self, _purpose: &[u8]) {}

    /// Whether the private keys of the render can reach anyone. If not, RSA keys are quick stand-ins.
    fn shows_keys(&self) -> bool {
        true
    }

    /// The IANA name of the zone that Go calls `Local`.
    fn time_zone(&self) -> &str {
        "UTC"
    }

    /// A live object or a list of them. With no cluster the map is empty, as under `helm template`.
    fn lookup(&mut self, _query: &ObjectQuery) -> Result<Map, String> {
        Ok(Map::new())
    }

    /// Runs one of the functions of a [`crate::Library::of_host`].
    fn call(&mut self, _name: &str, _arguments: &[Value]) -> Result<Value, String> {
        Ok(Value::Nil)
    }
}

/// A host with no cluster and a stopped clock, whose randomness unfolds from a seed.
#[derive(Clone)]
pub struct SeededHost {
    generator: ChaCha20Rng,
    /// How many draws each of the generator's streams has served.
    draws: FxHashMap<u64, u32>,
    now: Timestamp,
    time_zone: String,
}

impl SeededHost {
    /// The seed must be secret and come from the operating system whenever the output may reach a cluster.
    pub fn new(seed: [u8; 32], now: Timestamp) -> Self {
        Self { generator: ChaCha20Rng::from_seed(seed), draws: FxHashMap::default(), now, time_zone: "UTC".into() }
    }

    /// Sets the local time zone by its IANA name.
    pub fn in_zone(self, time_zone: impl Into<String>) -> Self {
        Self { time_zone: time_zone.into(), ..self }
    }
}

impl Host for SeededHost {
    fn now(&mut self) -> Timestamp {
        self.now
    }

    fn fill_random(&mut self, bytes: &mut [u8]) {
        self.generator.fill_bytes(bytes);
    }

    /// A stream for each purpose keeps one file's passwords the same when an edit adds a draw to another file.
    fn start_draw(&mut self, purpose: &[u8]) {
        // FNV-1a, because the stream must not depend on the platform. Purposes that collide just share a stream.
        let stream = purpose
            .iter()
            .fold(0xcbf2_9ce4_8422_2325, |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        let draws = self.draws.entry(stream).or_default();
        *draws += 1;
        self.generator.set_stream(stream);
        self.generator.set_word_pos(u128::from(*draws) << 32);
    }

    fn time_zone(&self) -> &str {
        &self.time_zone
    }
}
