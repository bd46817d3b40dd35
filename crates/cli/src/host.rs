//! The clock, randomness and time zone of this machine.

use std::env;
use std::time::SystemTime;

use anyhow::{Result, anyhow};
use chartroom_model::RenderEnv;

/// The time, and a fresh seed from the operating system.
pub fn env() -> Result<RenderEnv> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed).map_err(|error| anyhow!("the system gave no randomness: {error}"))?;
    let elapsed = SystemTime::UNIX_EPOCH.elapsed()?;
    let time_zone = time_zone().unwrap_or_else(|| "UTC".into());
    let now = elapsed.as_secs().try_into()?;
    Ok(RenderEnv { seed, now, nanoseconds: elapsed.subsec_nanos(), time_zone, hides_keys: false })
}

/// [`env`], for a command that touches no cluster and masks all that it prints, unless `show_secrets`.
pub fn offline_env(show_secrets: bool) -> Result<RenderEnv> {
    Ok(RenderEnv { hides_keys: !show_secrets, ..env()? })
}

/// As in Go, `TZ` overrules the system's setting, even when it is empty.
fn time_zone() -> Option<String> {
    match env::var("TZ") {
        Ok(name) => Some(name.trim_start_matches(':').to_owned()).filter(|name| !name.is_empty()),
        Err(_) => iana_time_zone::get_timezone().ok(),
    }
}
