//! What functions can reach besides their arguments.

use std::fmt;
use std::rc::Rc;

use chartroom_value::HelmVersion;

use crate::cycles::CycleBreaker;
use crate::engine::Jinja;
use crate::functions::Keys;
use crate::regex::{UnicodeClasses, unicode_class};
use crate::time::{ZoneRules, load_rules};
use crate::{Budget, Host, Limits};

/// A heavy part that few charts need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    /// Key and certificate generation.
    Keys,
    /// The time zone database.
    TimeZones,
    /// Jinja templates.
    Jinja,
    /// The tables behind `\p{Greek}` and the like in a pattern.
    UnicodeClasses,
}

impl fmt::Display for Extra {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Keys => "keys and certificates",
            Self::TimeZones => "time zones",
            Self::Jinja => "Jinja templates",
            Self::UnicodeClasses => "Unicode classes in patterns",
        })
    }
}

/// The heavy parts, each reached only through a field here, so that the linker leaves them out of a program that
/// never names [`Extras::ALL`]. A render that needs a missing one fails with [`crate::Failure::Needs`].
#[derive(Clone, Copy)]
pub struct Extras {
    pub(crate) keys: Option<Keys>,
    pub(crate) time_zones: Option<LoadZone>,
    pub(crate) jinja: Option<Jinja>,
    pub(crate) unicode_classes: UnicodeClasses,
}

type LoadZone = fn(&str) -> Option<Rc<dyn ZoneRules>>;

impl Extras {
    /// For a small download.
    pub const NONE: Self = Self { keys: None, time_zones: None, jinja: None, unicode_classes: None };

    /// Everything.
    pub const ALL: Self = Self {
        keys: Some(Keys::LINKED),
        time_zones: Some(load_rules),
        jinja: Some(Jinja::LINKED),
        unicode_classes: Some(unicode_class),
    };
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
