// Saving and resuming work. No two tabs write one draft: a tab that opens another's goes on with a copy.
import { freshId } from "../links.js";
import * as database from "./database.js";
import type { showSavedWork } from "./dialog.js";
import type { Draft, Entry } from "./entries.js";
import * as list from "./entries.js";
import { claim, heldSecrets, holdSecrets, own, showAt, shownAt } from "./tab.js";

declare const SAVED_WORK_DIALOG: string;

const MAX_VERSIONS = 30;
/** The page numbers the work that it begins. With this, a number is a key that no other page has. */
const OWN_PREFIX = `work ${freshId()}-`;

/** The id to save it under, the draft, the Secrets that it may lack, and whether it belongs to this place. */
export type Loaded = [string, Draft, string[], boolean];

let place = "";
let isRefused = false;
/** The stored work that this tab has opened or saved, and whether each is passing. */
const met = new Map<string, boolean>();

const keyOf = (id: string): string => (/^\d+$/.test(id) ? OWN_PREFIX + id : id);

async function load(entry?: Entry): Promise<Loaded | undefined> {
  if (!entry) return undefined;
  const isHere = entry.place === place;
  const isOwned = isHere && !entry.versionOf && (await claim(place, entry.key));
  const draft = await list.readDraft(entry.key);
  if (isOwned) met.set(entry.key, Boolean(entry.isPassing));
  return draft && [isOwned ? entry.key.replace(OWN_PREFIX, "") : `work ${freshId()}`, draft, heldSecrets(), isHere];
}

const entriesHere = async (): Promise<Entry[]> =>
  (await list.entries()).filter((entry) => entry.place === place && !entry.versionOf);

/** What this tab last showed at a place, or else the latest work there. Later work is saved for that place. */
export async function resumeWork(name: string): Promise<Loaded | undefined> {
  place = list.placeOf(name);
  const here = await entriesHere();
  const entry = here.find(({ key }) => key === shownAt(place)?.key) ?? here[0];
  const loaded = await load(entry);
  if (entry) showAt(place, entry.key);
  return loaded;
}

/** The latest work on the files that `chartroom serve` follows, and this tab's if it has any. */
export async function followingWork(): Promise<Loaded | undefined> {
  const following = (await entriesHere()).filter(({ follows }) => follows);
  return load(following.find(({ key }) => met.has(key)) ?? following[0]);
}

const write = (entry: Entry, draft: Draft): Promise<void> =>
  database.writeRecords([
    [entry.key, draft],
    [`about ${entry.key}`, entry],
  ]);

/** Stores all that is unsaved, and gives the reason if some of it stays so. */
async function catchUp(): Promise<string | undefined> {
  const writes = Array.from(list.unsaved, async ([key, waiting]) => {
    await write(...waiting);
    if (list.unsaved.get(key) === waiting) list.unsaved.delete(key);
  });
  const refusal = (await Promise.allSettled(writes)).find((outcome) => outcome.status === "rejected");
  isRefused = refusal !== undefined;
  if (!refusal) return undefined;
  return (refusal.reason as Error | null)?.name === "QuotaExceededError"
    ? "This browser's storage is full, so your work is not being saved. Download it, or delete other saved work."
    : "This browser does not let the page save your work. Download it before you leave.";
}

addEventListener("beforeunload", (event) => {
  if (isRefused && [...list.unsaved.values()].some(([entry]) => !entry.isPassing)) event.preventDefault();
});

async function dropPassing(key: string): Promise<void> {
  met.delete(key);
  list.unsaved.delete(key);
  if (!(await database.readRecord(`name ${key}`))) await list.deleteRecords(list.recordsOf(key));
}

/** Saves the work on show, and gives the reason if it will not outlast a reload. */
export async function saveWork(
  id: string,
  draft: Draft,
  secrets: string[],
  isOwn: boolean,
): Promise<string | undefined> {
  const key = keyOf(id);
  const isPassing = !isOwn && (met.get(key) ?? true);
  for (const [other, passes] of met) if (passes && other !== key) dropPassing(other).catch(() => {});
  met.set(key, isPassing);
  own(key);
  showAt(place, key);
  list.unsaved.set(key, [{ ...list.describe(key, place, draft), savedAt: Date.now(), isPassing }, draft]);
  const areHeld = holdSecrets(secrets);
  return (
    (await catchUp()) ?? (areHeld ? undefined : "This tab cannot keep the pasted Secrets, so a reload will lose them.")
  );
}

async function dropOldVersions(): Promise<void> {
  const oldest = (await list.entries()).filter(({ versionOf }) => versionOf).slice(MAX_VERSIONS);
  await list.deleteRecords(oldest.flatMap(({ key }) => list.recordsOf(key)));
}

/** Keeps work as it was before a step. Where storage is refused, Undo still has it. */
export function saveVersion(id: string, draft: Draft, before: string): void {
  const entry = list.describe(`work ${freshId()}`, place, draft);
  write({ ...entry, savedAt: Date.now(), versionOf: keyOf(id), before }, draft)
    .then(dropOldVersions)
    .catch(() => {});
}

/** Reads what `downloadDraft` wrote. */
export async function readDraftFile(bytes: Uint8Array): Promise<Loaded> {
  const { chartroomDraft } = JSON.parse(new TextDecoder().decode(bytes)) as { chartroomDraft: Draft };
  return ["", chartroomDraft, heldSecrets(), false];
}

/** Shows the list, and gives the work that was chosen, if any. */
export async function chooseWork(shownId: string): Promise<Loaded | undefined> {
  const script = new URL(SAVED_WORK_DIALOG, import.meta.url).href;
  const dialog = (await import(script).catch((cause: unknown) => {
    throw new Error("Could not load the list of saved work. Check your connection, and reload the page.", { cause });
  })) as { showSavedWork: typeof showSavedWork };
  return load(await dialog.showSavedWork(list, database, keyOf(shownId)));
}
