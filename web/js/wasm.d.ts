// The glue that wasm-bindgen writes for crates/wasm. web/build/bundle.js points this name at the lean or the full build.
declare module "chartroom-wasm" {
  export interface Core {
    answer(request: unknown): unknown;
  }
  export function start(env: unknown, hasKeys: boolean): Core;
  export default function init(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
}

// The same for the key code, whose other exports only the lean build calls.
declare module "chartroom-keys" {
  export default function init(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
}

// The same for the page.
declare module "chartroom-web" {
  export default function init(options: { module_or_path: Promise<WebAssembly.Module> }): Promise<unknown>;
}
