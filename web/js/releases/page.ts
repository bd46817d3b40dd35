// What the list of a repository's releases and the rest of the page know of each other. The list itself is a script of
// its own, fetched when there is a repository. web/src/effects/releases.rs is the other end.
import { askAgent, hasAgent } from "../agent.js";
import type { Engine } from "../engine.js";
import { saveFile } from "../files.js";
import * as database from "../saved/database.js";
import type { Releases } from "./releases.js";

declare const RELEASES_SCRIPT: string;

/** Shows a release; takes in its saved files; drops its edits; or goes on with the edits of an earlier visit. */
export type Purpose = 0 | 1 | 2 | 3;

export interface Discussion {
  id: string;
  comments?: { on: unknown; text: string; resolved: boolean }[];
  ticks?: unknown[];
}

/** The work on show: its comments, whether it differs from its files, and a number that changes with other work. */
export type Work = [Discussion, boolean, number];

const services = { askAgent, hasAgent, saveFile, database };

export interface Page extends Readonly<typeof services> {
  engine: Engine;
  take(shared: unknown, purpose: Purpose): void;
  /** Merges comments with those that the browser has of the same release, in both directions. */
  storeComments(discussion: Discussion): Promise<Discussion>;
}

let page: Page;
let work: Work | undefined;
let releases: Releases | undefined;

async function load(): Promise<Releases> {
  const script = (await import(new URL(RELEASES_SCRIPT, import.meta.url).href).catch((cause: unknown) => {
    throw new Error("Could not load the list of releases. Check your connection, and reload the page.", { cause });
  })) as { Releases: typeof Releases };
  return (releases ??= new script.Releases(page, work));
}

/** Gives the place to save work for, if `chartroom serve` has a repository. */
export async function startReleases(
  engine: Engine,
  take: Page["take"],
  storeComments: Page["storeComments"],
): Promise<string | undefined> {
  page = { ...services, engine, take, storeComments };
  // A link in the address is what the page is to open on.
  if (location.hash || location.search) return undefined;
  return hasAgent() || sessionStorage.getItem("chartroom-releases") ? (await load()).start() : undefined;
}

export const openReleases = async (uploads: [string, unknown][]): Promise<boolean> => (await load()).open(uploads);

export function noteWork(...news: Work): void {
  work = news;
  releases?.hear(news);
}
