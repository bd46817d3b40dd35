// The engine in Node.js, on a thread.
import { readFile } from "node:fs/promises";
import { Worker as Thread } from "node:worker_threads";
import { unpack } from "../js/download.js";
import { type Download, Engine } from "../js/engine.js";

/** Gives a thread the globals that web/js/worker.ts uses, and runs that. */
const THREAD = `
  const { parentPort, workerData } = require("node:worker_threads");
  Object.assign(globalThis, {
    onmessage: null,
    postMessage: (data) => parentPort.postMessage(data),
    reportError: (error) => process.nextTick(() => { throw error; }),
  });
  require("node:vm").runInThisContext(require("node:fs").readFileSync(new URL(workerData), "utf8"));
  parentPort.on("message", (data) => onmessage({ data }));`;

export class HostedEngine extends Engine {
  protected override async compile({ wasm }: Download): Promise<WebAssembly.Module> {
    const file = new Blob([await readFile(new URL(wasm))]).stream();
    return WebAssembly.compile(await new Response(unpack(wasm, file)).arrayBuffer());
  }

  protected override launch(script: URL): Worker {
    // A thread would inherit flags such as --input-type, which are not meant for it.
    const thread = new Thread(THREAD, { eval: true, workerData: script.href, execArgv: [] });
    const worker = {
      postMessage: (message: unknown): void => thread.postMessage(message),
      terminate: (): void => void thread.terminate(),
    } as Worker;
    thread.on("message", (data) => worker.onmessage?.({ data } as MessageEvent));
    thread.on("error", ({ message }) => worker.onerror?.({ message, preventDefault: () => {} } as ErrorEvent));
    // An idle thread must not keep the program running. During a request, the timer of its time limit does.
    thread.unref();
    return worker;
  }
}
