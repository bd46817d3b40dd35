//! The theme and the panes' sizes. Where the browser denies storage they last until the page closes.

use web_sys::Storage;

fn storage() -> Option<Storage> {
    gloo::utils::window().local_storage().ok()?
}

fn key(name: &str) -> String {
    format!("chartroom.v1.{name}")
}

pub fn get(name: &str) -> Option<String> {
    storage()?.get_item(&key(name)).ok()?
}

pub fn set(name: &str, value: &str) {
    _ = storage().map(|storage| storage.set_item(&key(name), value));
}
