//! The one place that names every heavy part.

use crate::Extras;
use crate::context::Keys;
use crate::engine::Jinja;
use crate::regex::unicode_class;
use crate::time::load_rules;

impl Extras {
    /// Everything.
    pub const ALL: Self = Self {
        keys: Some(Keys::LINKED),
        time_zones: Some(load_rules),
        jinja: Some(&Jinja::LINKED),
        unicode_classes: Some(unicode_class),
    };
}
