//! What functions can reach besides their arguments.

use std::any::Any;
use std::rc::Rc;

use chartroom_keys::{KeyKind, Pair, Request};
use chartroom_value::HelmVersion;

use crate::cycles::CycleBreaker;
use crate::failure::{Extra, Result};
use crate::regex::UnicodeClasses;
use crate::time::{Zone, ZoneRules};
use crate::{Budget, Failure, Host, Limits};

/// The heavy parts, each reached only through a field here, so that the linker leaves them out of a program that
/// never names [`Extras::ALL`]. A render that needs a missing one fails with [`crate::Failure::Needs`].
#[derive(Clone, Copy)]
pub struct Extras {
    /// A page fetches this part by itself.
    pub keys: Option<Keys>,
    pub(crate) time_zones: Option<LoadZone>,
    /// The engine's own entry points. Their type is erased, since it names the engine, which holds this.
    pub(crate) jinja: Option<&'static (dyn Any + Sync)>,
    pub(crate) unicode_classes: UnicodeClasses,
}

type LoadZone = fn(&str) -> Option<Rc<dyn ZoneRules>>;

impl Extras {
    /// For a small download.
    pub const NONE: Self = Self { keys: None, time_zones: None, jinja: None, unicode_classes: None };
}

/// The state of one render.
pub struct Context<'a> {
    /// The Helm to behave as.
    pub helm: HelmVersion,
    /// The outside world.
    pub host: &'a mut dyn Host,
    /// What is left to spend.
    pub budget: Budget,
    /// The heavy parts that this build has.
    pub extras: Extras,
    pub(crate) cycles: CycleBreaker,
}

impl<'a> Context<'a> {
    /// The start of a render.
    pub fn new(helm: HelmVersion, host: &'a mut dyn Host, limits: Limits, extras: Extras) -> Self {
        Self { helm, host, budget: Budget::new(limits), extras, cycles: CycleBreaker::default() }
    }
}

/// The entry points of the key code.
#[derive(Clone, Copy)]
pub struct Keys {
    /// [`chartroom_keys::generate`]
    pub generate: fn(KeyKind, [u8; 32]) -> String,
    /// [`chartroom_keys::stand_in`]
    pub stand_in: fn(KeyKind, [u8; 32]) -> String,
    /// [`chartroom_keys::issue`]
    pub issue: fn(&Request) -> Result<Pair, String>,
    /// [`chartroom_keys::check`]
    pub check: fn(&Pair) -> Result<(), String>,
}

impl Keys {
    pub(crate) const LINKED: Self = Self {
        generate: chartroom_keys::generate,
        stand_in: chartroom_keys::stand_in,
        issue: chartroom_keys::issue,
        check: chartroom_keys::check,
    };
}

/// Reading a zone's rules takes some microseconds.
const STEPS_PER_LOAD: u64 = 200;

impl Zone {
    pub(crate) fn local(context: &mut Context<'_>) -> Result<Self> {
        let name = context.host.time_zone().to_owned();
        Ok(Self::from_database(context, &name)?.renamed("Local"))
    }

    /// The zone of this name, or UTC if there is none.
    pub(crate) fn named(context: &mut Context<'_>, name: &str) -> Result<Self> {
        if name == "Local" { Self::local(context) } else { Self::from_database(context, name) }
    }

    fn from_database(context: &mut Context<'_>, name: &str) -> Result<Self> {
        if matches!(name, "" | "UTC" | "Etc/UTC") {
            return Ok(Self::utc());
        }
        let load = context.extras.time_zones.ok_or(Failure::Needs(Extra::TimeZones))?;
        context.budget.spend_steps(STEPS_PER_LOAD)?;
        Ok(load(name).map_or_else(Self::utc, |rules| Self::new(name, rules)))
    }
}
