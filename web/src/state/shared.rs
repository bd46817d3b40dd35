//! A workspace as it is shared.

use std::sync::Arc;

use chartroom_model::{Content, Discussion, Shared, UpgradeSpec};

use super::upgrade::Upgrade;
use super::workspace::Workspace;
use crate::form::{Inputs, Past, UpgradeFlags};

/// Charts are looked for at this many of the addresses that they last came from.
const MAX_ADDRESSES: usize = 4;

/// A review that someone sent.
#[derive(Clone, PartialEq)]
pub struct Arrival {
    /// The file's name. A review without one came in the page's address, or from `chartroom serve`.
    pub file_name: Option<String>,
    pub data: Content,
    /// The charts that it names by address, once that is known.
    pub needs: Vec<String>,
}

impl Workspace {
    pub fn shared(&self) -> Shared {
        let spec = UpgradeSpec {
            render: self.inputs.spec_to_share(),
            flags: self.upgrade.flags.spec(),
            installed: self.upgrade.past.spec(),
        };
        let discussion = Discussion::clone(&self.discussion);
        let Self { reviewing, left_out, .. } = *self;
        let environments = self.inputs.environments.clone();
        let files = self.files.clone();
        let mut shared = Shared { files, spec, reviewing, discussion, left_out, environments, ..Shared::default() };
        shared.set_all_values(self.inputs.all_values());
        shared
    }

    /// What is shared from Preview: the chart, the values and the comments on values.
    pub fn preview(&self) -> Shared {
        let mut shared = self.shared();
        shared.spec = UpgradeSpec { render: shared.spec.render, ..UpgradeSpec::default() };
        shared.reviewing = false;
        shared.discussion.comments.retain(|comment| comment.on.object.is_empty());
        shared.discussion.ticks.clear();
        shared
    }

    /// This work with the charts and values of `other`.
    pub fn with_inputs_of(&self, other: Self) -> Self {
        let Self { files, mut inputs, upgrade, reviewing, left_out, .. } = other;
        inputs.settings.limits.clone_from(&self.inputs.settings.limits);
        let mut work = Self { files, inputs, upgrade, reviewing, left_out, example: None, ..self.clone() };
        work.settle_values();
        work
    }

    pub fn received(shared: Shared, addresses: Vec<String>) -> Self {
        let values = shared.all_values();
        let Shared { files, mut spec, reviewing, discussion, left_out, environments, .. } = shared;
        spec.render.values = values;
        let past = Past::from_spec(Arc::unwrap_or_clone(spec.installed)).into();
        let upgrade = Upgrade { past, flags: UpgradeFlags::from_spec(spec.flags), ..Upgrade::default() };
        let inputs = Inputs { environments, ..Inputs::from_spec(spec.render) };
        let work = Self { inputs, upgrade, reviewing, left_out, addresses, ..Self::default() }.with_chart(files);
        Self { discussion: discussion.into(), ..work }
    }

    pub fn has_inputs_of(&self, other: &Self) -> bool {
        // The same flags can be typed in several ways, so it is the specs that are compared.
        self.files == other.files
            && self.shared().spec == other.shared().spec
            && self.inputs.values == other.inputs.values
            && self.inputs.environments.named == other.inputs.environments.named
    }

    pub fn note_address(&mut self, address: String) {
        self.addresses.retain(|known| *known != address);
        self.addresses.insert(0, address);
        self.addresses.truncate(MAX_ADDRESSES);
    }
}
