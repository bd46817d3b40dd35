//! What a render or a review is asked to do.

use serde::{Deserialize, Serialize};

/// The clock and the randomness of a render. They hold still, so that a render can be repeated exactly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RenderEnv {
    /// The source of all randomness. It is secret, and fresh whenever the output may reach a cluster.
    #[serde(with = "serde_bytes")]
    pub seed: [u8; 32],
    /// Seconds since 1970.
    pub now: i64,
    /// The nanoseconds past that second.
    #[serde(default)]
    pub nanoseconds: u32,
    /// The IANA name of the local time zone.
    pub time_zone: String,
}

impl RenderEnv {
    /// Other randomness, `days` away and at another time of day.
    pub fn shifted(&self, days: i16) -> Self {
        let mut other = self.clone();
        let counter = i32::from_le_bytes(std::array::from_fn(|index| self.seed[index]));
        other.seed[..4].copy_from_slice(&counter.wrapping_add(days.into()).to_le_bytes());
        other.now += i64::from(days) * 86_400 + i64::from(days.signum()) * 3661;
        other
    }
}
