// The worker: a session of the core, which answers each message after the first in turn.
import initKeys, * as chartroomKeys from "chartroom-keys";
import init, { type Core, start } from "chartroom-wasm";

let core: Promise<Core> | undefined;

interface Boot {
  module: WebAssembly.Module;
  keys?: WebAssembly.Module;
  env: unknown;
}

async function boot({ module, keys, env }: Boot): Promise<Core> {
  if (keys) {
    await initKeys({ module_or_path: keys });
    Object.assign(globalThis, { chartroomKeys });
  }
  await init({ module_or_path: module });
  return start(env, Boolean(keys));
}

onmessage = ({ data }: MessageEvent): void => {
  if (core) {
    // After a trap the core's memory cannot be trusted. Reporting it makes the page replace this worker.
    core.then((session) => postMessage(session.answer(data))).catch(reportError);
  } else {
    core = boot(data);
  }
};
