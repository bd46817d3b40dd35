//! A workspace as it is shared.

use chartroom_protocol::{Content, Shared};

use super::{Upgrade, Workspace};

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
        let Self { files, inputs, upgrade, reviewing, discussion, left_out, .. } = self.clone();
        Shared { files, inputs, past: upgrade.past, flags: upgrade.flags, reviewing, discussion, left_out }
    }

    pub fn received(shared: Shared, addresses: Vec<String>) -> Self {
        let Shared { files, inputs, past, flags, reviewing, discussion, left_out } = shared;
        let upgrade = Upgrade { past, flags, ..Upgrade::default() };
        Self { inputs, upgrade, reviewing, discussion, left_out, addresses, ..Self::default() }.with_chart(files)
    }

    pub fn has_inputs_of(&self, other: &Self) -> bool {
        (&self.files, &self.inputs, &self.upgrade.past, self.upgrade.flags)
            == (&other.files, &other.inputs, &other.upgrade.past, other.upgrade.flags)
    }

    pub fn note_address(&mut self, address: String) {
        self.addresses.retain(|known| *known != address);
        self.addresses.insert(0, address);
        self.addresses.truncate(MAX_ADDRESSES);
    }
}
