//! Helm's release record, as it is stored in a Secret. Fields that are not known here survive a rewrite.

mod codec;
mod history;
mod record;

pub use codec::{Error, MAX_RECORD_BYTES, MAX_STORED_BYTES, SECRET_TYPE, clearly_fits, decode, encode, stored_size};
pub use history::{NextUpgrade, RecordsError, is_record, records};
pub use record::{ApplyMethod, Hook, HookRun, Info, Json, Release, Status, StoredChart, StoredFile};
