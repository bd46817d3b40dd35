// The worker: a session of the core, which answers each message after the first in turn.
import init, { type Core, start } from "chartroom-wasm";

let core: Promise<Core> | undefined;

async function boot({ module, env }: { module: WebAssembly.Module; env: unknown }): Promise<Core> {
  await init({ module_or_path: module });
  return start(env);
}

onmessage = ({ data }: MessageEvent): void => {
  if (core) {
    // After a trap the core's memory cannot be trusted. Reporting it makes the page replace this worker.
    core.then((session) => postMessage(session.answer(data))).catch(reportError);
  } else {
    core = boot(data);
  }
};
