// Where releases come from: `chartroom serve`, or a folder or a file that the full worker reads.
import type { Discussion, Page } from "./page.js";

export interface Note {
  severity: "error" | "warning" | "info";
  message: string;
  at: string;
}

/** As in crates/share/src/releases.rs. */
export interface Row {
  key: string;
  label: string;
  source: string;
  target: string;
  at: string;
  action: string;
  chart: string;
  headline: string;
  losesData: boolean;
  notes: Note[];
  opens: boolean;
}

export interface List {
  id: string;
  title: string;
  verdict: string;
  notes: Note[];
  releases: Row[];
}

/** A release's charts and values. Only the page and the worker read the rest. */
export interface Shared {
  discussion: Discussion;
}

export type Uploads = [string, unknown][];

export interface Source {
  /** With the comments that came with it. */
  list(): Promise<[List, Discussion[]]>;
  open(key: string): Promise<Shared>;
  /** The text of a file with all releases. */
  file(discussions: Discussion[]): Promise<string>;
  /** Changes whenever the files may have, if they are followed. */
  revision?(): Promise<string>;
}

export function served({ askAgent }: Page): Source {
  const ask = <T>(route: string, body: unknown = {}): Promise<T> => askAgent(`repository/${route}`, body) as Promise<T>;
  return {
    list: async () => [await ask<List>("list"), []],
    open: (key) => ask("open", key),
    file: (discussions) => ask("file", discussions),
    revision: () => ask("revision"),
  };
}

async function askWorker<T>(page: Page, task: unknown, id: string = "", files?: Uploads): Promise<T> {
  let answer = await page.engine.ask<T>({ full: { releases: { id, task } } });
  // The worker may have been replaced, or have read something else since.
  if (answer.Err?.needs) answer = await page.engine.ask<T>({ full: { releases: { id, task, files } } });
  if (answer.Err) throw new Error(answer.Err.message);
  return answer.Ok;
}

let lastId = 0;

export function dropped(page: Page, files: Uploads): Source {
  const id = String(++lastId);
  return {
    list: async () => JSON.parse(await askWorker(page, "list", id, files)) as [List, Discussion[]],
    open: (key) => askWorker(page, { open: key }, id, files),
    file: (discussions) => askWorker(page, { file: discussions }, id, files),
  };
}

/** How many of a release's changed objects have a tick that still holds, and how many there are. */
export async function countSeen(page: Page, shared: Shared): Promise<[number, number]> {
  return JSON.parse(await askWorker(page, { seen: shared })) as [number, number];
}
