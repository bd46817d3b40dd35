// Runs the core in a worker, one request at a time. The worker can be replaced at any moment, so the chart is kept
// here as well. Requests and answers are those of crates/protocol.

export interface Build {
  script: string;
  wasm: string;
  /** Of the wasm, before compression. */
  size: number;
}

/** A download under way. */
interface Progress {
  what: string;
  fraction: number;
}

export type Answer<T = unknown> = { Ok: T; Err?: never } | { Ok?: never; Err: { message: string; needs?: string } };

declare const BUILDS: Record<"lean" | "full", Build>;

function drawSurroundings(): object {
  return {
    seed: crypto.getRandomValues(new Uint8Array(32)),
    now: Math.floor(Date.now() / 1000),
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
}

const address = (file: string): URL => new URL(file, import.meta.url);

async function compile(build: Build, onProgress: (fraction: number) => void): Promise<WebAssembly.Module> {
  const response = await fetch(address(build.wasm));
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  let loaded = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      onProgress((loaded += chunk.length) / build.size);
      controller.enqueue(chunk);
    },
  });
  // The type is set here because some static hosts do not know it.
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(response.body.pipeThrough(counter), { headers }));
}

export class Engine {
  private loaded?: { build: Build; module: WebAssembly.Module };
  private worker?: Worker;
  private queue: Promise<unknown> = Promise.resolve();
  /** Answers the request that the worker is busy with. */
  private settle?: (answer: Answer) => void;
  private readonly files = new Map<string, unknown>();
  private readonly unsent = new Set<string>();

  constructor(
    private readonly onProgress: (progress?: Progress) => void,
    private readonly surroundings: object = drawSurroundings(),
    private readonly timeLimitSeconds: number = 30,
  ) {}

  /** Changes the chart for all later requests. */
  edit(files: [string, unknown][]): void {
    for (const [path, content] of files) {
      if (content) this.files.set(path, content);
      else this.files.delete(path);
      this.unsent.add(path);
    }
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

  private async answer(request: unknown): Promise<Answer> {
    const answer = await this.exchange(request);
    if (!answer.Err?.needs || this.loaded?.build === BUILDS.full) return answer;
    await this.load(BUILDS.full, `support for ${answer.Err.needs}`);
    this.stop("");
    return this.exchange(request);
  }

  private async load(build: Build, what: string): Promise<NonNullable<Engine["loaded"]>> {
    this.onProgress({ what, fraction: 0 });
    try {
      this.loaded = { build, module: await compile(build, (fraction) => this.onProgress({ what, fraction })) };
      return this.loaded;
    } catch (error) {
      const advice = "Check your connection and try again, or reload the page.";
      throw new Error(`Could not load ${what} (${(error as Error).message}). ${advice}`, { cause: error });
    } finally {
      this.onProgress();
    }
  }

  private async spawn(): Promise<Worker> {
    const { build, module } = this.loaded ?? (await this.load(BUILDS.lean, "the renderer"));
    const worker = new Worker(address(build.script));
    worker.onmessage = ({ data }: MessageEvent<Answer>): void => {
      if (worker === this.worker) this.settle?.(data);
    };
    worker.onerror = (event): void => {
      event.preventDefault();
      const cause = event.message || "its script did not load";
      if (worker === this.worker) this.stop(`The renderer stopped unexpectedly and was replaced: ${cause}`);
    };
    worker.postMessage({ module, surroundings: this.surroundings });
    for (const path of this.files.keys()) this.unsent.add(path);
    return worker;
  }

  private async exchange(request: unknown): Promise<Answer> {
    const worker = (this.worker ??= await this.spawn());
    const files = Array.from(this.unsent, (path) => [path, this.files.get(path)]);
    this.unsent.clear();
    const edited = await this.send(worker, { edit: files });
    return edited.Err ? edited : this.send(worker, request);
  }

  private send(worker: Worker, request: unknown): Promise<Answer> {
    return new Promise((resolve) => {
      const late = `The render took more than ${this.timeLimitSeconds} seconds and was stopped.`;
      const timer = setTimeout(() => this.stop(late), this.timeLimitSeconds * 1000);
      this.settle = (answer): void => {
        clearTimeout(timer);
        this.settle = undefined;
        resolve(answer);
      };
      worker.postMessage(request);
    });
  }
}
