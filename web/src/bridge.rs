//! The page's TypeScript, as web/js/bridge.ts exports it.

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::js_sys::{Array, Error, Promise};
use web_sys::{DataTransfer, HtmlElement, HtmlInputElement, KeyboardEvent};

#[wasm_bindgen(js_namespace = chartroomBridge)]
extern "C" {
    pub type Engine;
    #[wasm_bindgen(constructor)]
    pub fn new(on_progress: &JsValue) -> Engine;
    #[wasm_bindgen(method)]
    pub fn explainer(this: &Engine) -> Engine;
    #[wasm_bindgen(method)]
    pub fn fork(this: &Engine) -> Engine;
    #[wasm_bindgen(method)]
    pub fn edit(this: &Engine, edit: JsValue);
    #[wasm_bindgen(method)]
    pub fn hold(this: &Engine, request: JsValue);
    #[wasm_bindgen(method)]
    pub fn allow(this: &Engine, seconds: Option<u32>);
    #[wasm_bindgen(method)]
    pub fn ask(this: &Engine, request: JsValue) -> Promise;
    #[wasm_bindgen(method)]
    pub fn stop(this: &Engine, message: &str);

    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &HtmlElement, engine: &Engine, on_change: &JsValue, on_cursor: &JsValue) -> Editor;
    #[wasm_bindgen(method)]
    pub fn show(this: &Editor, document: JsValue);
    #[wasm_bindgen(method)]
    pub fn patch(this: &Editor, hunks: JsValue, is_from_disk: bool);
    #[wasm_bindgen(method)]
    pub fn fold(this: &Editor, folds: JsValue);
    #[wasm_bindgen(method)]
    pub fn mark(this: &Editor, markers: JsValue);
    #[wasm_bindgen(method)]
    pub fn shade(this: &Editor, lines: JsValue);
    #[wasm_bindgen(method)]
    pub fn highlight(this: &Editor, text: &str);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Editor, line: u32, at_top: bool);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Editor);

    pub fn inspect(engine: &Engine, prepare: JsValue, open: JsValue, state: &str, is_reviewing: bool);
    #[wasm_bindgen(js_name = toggleEvaluation)]
    pub fn toggle_evaluation();
    #[wasm_bindgen(js_name = searchFiles)]
    pub fn search_files(text: &str);

    pub fn examples() -> JsValue;
    #[wasm_bindgen(js_name = readRecord)]
    pub fn read_record(key: &str) -> Promise;
    #[wasm_bindgen(js_name = writeRecord)]
    pub fn write_record(key: &str, record: JsValue) -> Promise;
    #[wasm_bindgen(js_name = resumeWork)]
    pub fn resume_work(place: &str) -> Promise;
    #[wasm_bindgen(js_name = followingWork)]
    pub fn following_work() -> Promise;
    #[wasm_bindgen(js_name = askHow)]
    pub fn ask_how(
        engine: &Engine,
        spec: JsValue,
        file: &str,
        kind: &str,
        name: &str,
        skip: usize,
        line: u32,
        is_new: bool,
    ) -> Promise;
    #[wasm_bindgen(js_name = chooseWork)]
    pub fn choose_work(shown_id: &str) -> Promise;
    #[wasm_bindgen(js_name = findFixes)]
    pub fn find_fixes(engine: &Engine, subject: JsValue) -> Promise;
    #[wasm_bindgen(js_name = forgetFixes)]
    pub fn forget_fixes();
    #[wasm_bindgen(js_name = chooseEdit)]
    pub fn choose_edit(engine: &Engine, subject: JsValue, choice: JsValue) -> Promise;
    #[wasm_bindgen(js_name = saveWork)]
    pub fn save_work(id: &str, draft: JsValue, secrets: Array, is_own: bool) -> Promise;
    #[wasm_bindgen(js_name = saveVersion)]
    pub fn save_version(id: &str, draft: JsValue, before: &str);
    #[wasm_bindgen(js_name = downloadDraft)]
    pub fn download_draft(draft: JsValue);
    #[wasm_bindgen(js_name = readDraftFile)]
    pub fn read_draft_file(bytes: &[u8]) -> Promise;
    #[wasm_bindgen(js_name = stopDownloads)]
    pub fn stop_downloads();
    #[wasm_bindgen(js_name = readLink)]
    pub fn read_link() -> JsValue;
    #[wasm_bindgen(js_name = readPicked)]
    pub fn read_picked(input: &HtmlInputElement) -> Promise;
    #[wasm_bindgen(js_name = readDrop)]
    pub fn read_drop(transfer: &DataTransfer) -> Promise;
    #[wasm_bindgen(js_name = fetchFile)]
    pub fn fetch_file(address: &str) -> Promise;
    #[wasm_bindgen(js_name = fetchNamed)]
    pub fn fetch_named(address: &str) -> Promise;
    pub fn absolute(address: &str) -> String;
    #[wasm_bindgen(js_name = readFragment)]
    pub fn read_fragment() -> Option<String>;
    #[wasm_bindgen(js_name = wholeReview)]
    pub fn whole_review(fragment: &str) -> Promise;
    #[wasm_bindgen(js_name = ownAddress)]
    pub fn own_address() -> String;
    #[wasm_bindgen(js_name = foreignHost)]
    pub fn foreign_host(address: &str) -> Option<String>;
    #[wasm_bindgen(js_name = nameOf)]
    pub fn name_of(text: &str) -> String;
    #[wasm_bindgen(js_name = freshId)]
    pub fn fresh_id() -> String;
    #[wasm_bindgen(js_name = fetchListed)]
    pub fn fetch_listed(repository: &str, location: &str) -> Promise;
    #[wasm_bindgen(js_name = editEnvironments)]
    pub fn edit_environments(files: JsValue, environments: JsValue) -> Promise;
    #[wasm_bindgen(js_name = drawComparison)]
    pub fn draw_comparison(parent: &HtmlElement, table: &str, problem: &str, on_jump: &JsValue);
    #[wasm_bindgen(js_name = saveFile)]
    pub fn save_file(name: &str, bytes: Vec<u8>);
    #[wasm_bindgen(js_name = copyText)]
    pub fn copy_text(text: &str) -> Promise;
    #[wasm_bindgen(js_name = moveFocus)]
    pub fn move_focus(event: &KeyboardEvent);
}

pub fn to_js(value: &impl Serialize) -> JsValue {
    let serializer = serde_wasm_bindgen::Serializer::new();
    value.serialize(&serializer).expect("the page's own types are plain data")
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, String> {
    serde_wasm_bindgen::from_value(value).map_err(|error| error.to_string())
}

/// What a promise gives, or the message of its error.
pub async fn settled(promise: Promise) -> Result<JsValue, String> {
    wasm_bindgen_futures::JsFuture::from(promise)
        .await
        .map_err(|error| error.unchecked_into::<Error>().message().into())
}
