// The worker: a session of the core, which answers each message after the first in turn.
import initKeys, * as chartroomKeys from "chartroom-keys";
import init, { type Core, start } from "chartroom-wasm";
import type { Answer } from "./engine.js";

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

/** The answer to the last of `requests`, or to the first that fails. */
function answer(session: Core, requests: unknown[]): Answer | undefined {
  let last: Answer | undefined;
  for (const request of requests) if ((last = session.answer(request) as Answer).Err) break;
  return last;
}

onmessage = ({ data }: MessageEvent): void => {
  if (core) {
    // After a trap the core's memory cannot be trusted. Reporting it makes the page replace this worker.
    core.then((session) => postMessage(answer(session, data))).catch(reportError);
  } else {
    core = boot(data);
  }
};
