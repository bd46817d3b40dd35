// Runs the core in a worker, one request at a time. The worker can be replaced at any moment, so the chart is kept
// here as well. Requests and answers are those of crates/protocol.
import { compile } from "./download.js";

export interface Download {
  wasm: string;
  /** Of the wasm, before compression. */
  size: number;
}

export interface Build extends Download {
  script: string;
}

export interface Builds {
  lean: Build;
  full: Build;
  /** What `lean` needs to make keys. */
  keys?: Download;
}

/** A download under way. */
interface Progress {
  what: string;
  fraction: number;
}

export type Answer<T = unknown> = { Ok: T; Err?: never } | { Ok?: never; Err: { message: string; needs?: string } };

/** How far a migration has come. */
export interface Step {
  renders: number;
  settled: number;
  total: number;
}

declare const BUILDS: Builds;

/** What a render that makes keys `needs`. */
const KEYS = "keys and certificates";
const USUAL_SECONDS = 30;
/** A timer that is set for weeks fires at once. */
const MOST_SECONDS = 86_400;

export function drawEnv(): object {
  return {
    seed: crypto.getRandomValues(new Uint8Array(32)),
    now: Math.floor(Date.now() / 1000),
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
}

// Written in place below, it would make the bundler of an npm user look for a file by every possible name.
const ownAddress = import.meta.url;
const address = (file: string): URL => new URL(file, ownAddress);

/** Each build is fetched once, for all the engines of a page. */
const modules = new Map<Download, Promise<WebAssembly.Module>>();

export class Engine {
  private build: Build;
  private keys?: WebAssembly.Module;
  private worker?: Worker;
  private queue: Promise<unknown> = Promise.resolve();
  /** Answers the request that the worker is busy with. */
  private settle?: (answer: Answer) => void;
  private readonly files = new Map<string, unknown>();
  private readonly unsent = new Set<string>();
  private held?: { request: unknown; sentTo?: Worker };
  private second?: Engine;
  private readonly others: Engine[] = [];
  /** Gives the request under way its whole time limit again. */
  private extend?: () => void;
  /** Hears of each step of the request under way. */
  onStep?: (step: Step) => void;

  constructor(
    private readonly onProgress: (progress?: Progress) => void,
    private readonly env: object = drawEnv(),
    private timeLimitSeconds: number = USUAL_SECONDS,
    private readonly builds: Builds = BUILDS,
  ) {
    this.build = builds.lean;
  }

  /** An engine that renders as this one does, in a full worker of its own. It has its own files and queue. */
  fork(): Engine {
    const other = new Engine(this.onProgress, this.env, this.timeLimitSeconds);
    other.build = this.builds.full;
    this.others.push(other);
    return other;
  }

  /** The fork that explains and reviews. */
  explainer(): Engine {
    return (this.second ??= this.fork());
  }

  /** Sets how long later requests may take, here and in the forks. */
  allow(seconds: number = USUAL_SECONDS): void {
    this.timeLimitSeconds = Math.min(seconds, MOST_SECONDS);
    for (const other of this.others) other.allow(seconds);
  }

  /** Changes the chart for all later requests. */
  edit(files: [string, unknown][]): void {
    for (const [path, content] of files) {
      if (content) this.files.set(path, content);
      else this.files.delete(path);
      this.unsent.add(path);
    }
  }

  /** Sends this ahead of the next request, and again to any later worker, until another takes its place. */
  hold(request: unknown): void {
    this.held = { request };
  }

  ask<T>(request: unknown): Promise<Answer<T>> {
    const answer = this.queue
      .then(() => this.answer(request))
      .catch((error: Error): Answer => ({ Err: { message: error.message } }));
    this.queue = answer;
    return answer as Promise<Answer<T>>;
  }

  /** Ends the worker, and fails the request under way with `message`. The next request starts a new worker. */
  stop(message: string): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.settle?.({ Err: { message } });
  }

  protected compile(build: Download, onProgress: (fraction: number) => void): Promise<WebAssembly.Module> {
    return compile(address(build.wasm), (bytes) => onProgress(bytes / build.size));
  }

  protected launch(script: URL): Worker {
    return new Worker(script);
  }

  private async answer(request: unknown): Promise<Answer> {
    const answer = await this.exchange(request);
    if (!answer.Err?.needs || this.build === this.builds.full) return answer;
    const { full, keys } = this.builds;
    const what = `support for ${answer.Err.needs}`;
    try {
      if (keys && !this.keys && answer.Err.needs === KEYS) {
        this.keys = await this.load(keys, what);
      } else {
        await this.load(full, what);
        this.build = full;
      }
    } catch (error) {
      return { Err: { message: `${answer.Err.message}\n${(error as Error).message}` } };
    }
    this.stop("");
    return this.answer(request);
  }

  private async load(build: Download, what: string): Promise<WebAssembly.Module> {
    try {
      if (!modules.has(build)) {
        this.onProgress({ what, fraction: 0 });
        modules.set(
          build,
          this.compile(build, (fraction) => this.onProgress({ what, fraction })).finally(() => this.onProgress()),
        );
      }
      return await (modules.get(build) as Promise<WebAssembly.Module>);
    } catch (error) {
      modules.delete(build);
      const advice = "Check your connection and try again, or reload the page.";
      throw new Error(`Could not load ${what} (${(error as Error).message}). ${advice}`, { cause: error });
    }
  }

  private async spawn(): Promise<Worker> {
    const { build } = this;
    const module = await this.load(build, build === this.builds.lean ? "the renderer" : "explanations");
    const worker = this.launch(address(build.script));
    worker.onmessage = ({ data }: MessageEvent<Answer | { progress: Step }>): void => {
      if (worker !== this.worker) return;
      if (!("progress" in data)) return this.settle?.(data);
      this.extend?.();
      this.onStep?.(data.progress);
    };
    worker.onerror = (event): void => {
      event.preventDefault();
      const cause = event.message || "its script did not load";
      if (worker === this.worker) this.stop(`The renderer stopped unexpectedly and was replaced: ${cause}`);
    };
    worker.postMessage({ module, keys: this.keys, env: this.env });
    for (const path of this.files.keys()) this.unsent.add(path);
    return worker;
  }

  private async exchange(request: unknown): Promise<Answer> {
    const worker = (this.worker ??= await this.spawn());
    const files = Array.from(this.unsent, (path) => [path, this.files.get(path)]);
    this.unsent.clear();
    const requests: unknown[] = files.length > 0 ? [{ edit: files }] : [];
    if (this.held && this.held.sentTo !== worker) {
      requests.push(this.held.request);
      this.held.sentTo = worker;
    }
    // They go as one message, or the worker would idle between them while the page paints the keystroke.
    return this.send(worker, [...requests, request]);
  }

  private send(worker: Worker, requests: unknown[]): Promise<Answer> {
    return new Promise((resolve) => {
      const late = `The render took more than ${this.timeLimitSeconds} seconds and was stopped.`;
      let timer: ReturnType<typeof setTimeout> | undefined;
      this.extend = (): void => {
        clearTimeout(timer);
        timer = setTimeout(() => this.stop(late), this.timeLimitSeconds * 1000);
      };
      this.extend();
      this.settle = (answer): void => {
        clearTimeout(timer);
        this.settle = undefined;
        resolve(answer);
      };
      worker.postMessage(requests);
    });
  }
}
