//! `bindgen NAME.wasm FOLDER` writes `NAME.js` and `NAME_bg.wasm` into the folder, as `wasm-bindgen --target web` does.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = &arguments[..] else { bail!("usage: bindgen NAME.wasm FOLDER") };
    Bindgen::new().input_path(module).web(true)?.generate(folder)
}
