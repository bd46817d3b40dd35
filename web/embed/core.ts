// The one worker of a page or a program, lent to one chart at a time.
import { HostedEngine } from "#engine";
import { type Build, type Download, drawEnv } from "../js/engine.js";
import { type Chart, ChartroomError, type Finding } from "./types.js";

/** As in crates/model. */
export type Content = { text: string } | { binary: Uint8Array };
export type Files = Map<string, Content>;
export interface NamedText {
  name: string;
  text: string;
}

/** `Setting` of crates/model. */
export interface Setting {
  kind: string;
  text: string;
}

/** A `NamedFile` of crates/model. */
export const namedFile = ({ name, text }: NamedText): object => ({ name, content: { text } });

/** A `ValuesSpec` of crates/model. */
export const valuesSpec = (files: NamedText[], settings: Setting[]): object => ({
  files: files.map(namedFile),
  settings,
});

/** An `InstalledSpec` of crates/model, for one chart and its values. */
export const installedSpec = (chart: Files, values: object, live: string): object => ({
  charts: [chart],
  chart: 0,
  values,
  live: live.trim() ? [namedFile({ name: "live objects", text: live })] : [],
});

// web/build/bundle.js writes the names in. A user's bundler finds the files by this form of address.
declare const FULL_SCRIPT: string, FULL_WASM: string;
const [script, wasm] = [new URL(FULL_SCRIPT, import.meta.url).href, new URL(FULL_WASM, import.meta.url).href];
const full = { script, wasm, size: Infinity };

// Both engines draw the same passwords, so that nothing on show changes when one takes over from the other.
const env = drawEnv();
const engine = new HostedEngine(() => undefined, env, undefined, { lean: full, full });
/** Renders until the full engine has been fetched. */
let quick: HostedEngine | undefined;
let quickAnswer: Promise<unknown> | undefined;
let fullAnswer: Promise<void> | undefined;
let hasFull = false;
let queue: Promise<unknown> = Promise.resolve();
let loaded: Files = new Map();
let recalled: object | undefined;

/** Lets the `lean` build, which is a far smaller download, answer what it can for now. */
export function startLean(lean: Build, keys: Download): void {
  if (quick || fullAnswer) return;
  quick = new HostedEngine(() => undefined, env, undefined, { lean, full, keys });
  quick.edit([...loaded]);
}

/** Whether findings can be had with no download. */
export const isFull = (): boolean => hasFull;

/** Fetches the full build, without holding up renders, and then lets it take over. */
export function loadFull(): Promise<void> {
  return (fullAnswer ??= engine.ask("functions").then(async ({ Err }) => {
    if (Err) {
      fullAnswer = undefined;
      throw new Error(Err.message);
    }
    const retired = quick;
    quick = undefined;
    hasFull = true;
    await quickAnswer;
    retired?.stop("");
  }));
}

/** A request that needs no chart, or one made within `withChart`. */
export async function ask<T>(request: object): Promise<T> {
  const answer = await (quick && !("full" in request) ? (quickAnswer = quick.ask<T>(request)) : engine.ask<T>(request));
  if (answer.Err) throw new ChartroomError(answer.Err.message, (answer.Err as { findings?: Finding[] }).findings);
  return answer.Ok;
}

/** Runs `job` when the worker is free, with `files` as its chart and with what is `installed`. */
export function withChart<T>(files: Files, installed: object | undefined, job: () => Promise<T>): Promise<T> {
  const outcome = queue.then(() => {
    const paths = [...new Set([...loaded.keys(), ...files.keys()])];
    const changed = paths.filter((path) => loaded.get(path) !== files.get(path));
    for (const each of [engine, quick]) each?.edit(changed.map((path) => [path, files.get(path)]));
    loaded = files;
    if (installed && installed !== recalled) engine.hold({ full: { recall: (recalled = installed) } });
    return job();
  });
  queue = outcome.catch(() => undefined);
  return outcome;
}

/** Unlike `instanceof`, this holds for bytes from another frame or a test's sandbox. */
export const isBytes = (data: unknown): data is Uint8Array | ArrayBuffer =>
  /^\[object (Uint8Array|ArrayBuffer)\]$/.test(Object.prototype.toString.call(data));

const content = (data: string | Uint8Array | ArrayBuffer): Content =>
  typeof data === "string" ? { text: data } : { binary: new Uint8Array(data) };

export function filesOf(chart: Chart): Promise<Files> {
  if (isBytes(chart)) return ask({ unpack: content(chart) });
  return ask({ sift: new Map(Object.entries(chart).map(([path, data]) => [path, content(data)])) });
}
