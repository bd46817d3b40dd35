//! The stored form of a workspace. tests/browser/fixtures has one of each version.

use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

use super::Workspace;
use crate::bridge::{from_js, to_js};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Draft {
    version: u32,
    workspace: Workspace,
}

impl Draft {
    pub fn write(workspace: Workspace) -> JsValue {
        to_js(&Self { version: VERSION, workspace })
    }

    /// The error completes "Your saved work ...".
    pub fn read(stored: &JsValue) -> Result<Workspace, &'static str> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        if from_js(stored.clone()).is_ok_and(|Header { version }| version > VERSION) {
            return Err("is from a newer chartroom");
        }
        from_js(stored.clone()).map(|Self { workspace, .. }| workspace).map_err(|_| "is damaged")
    }
}
