// The list of saved work. A draft is stored under its key, and what the list says of it under `about KEY` and
// `name KEY`. web/src/state/draft.rs has the format of a draft.
import { plain } from "../agent.js";
import { saveFile } from "../files.js";
import { readRecord, recordKeys, writeRecords } from "./database.js";

/** The little of a draft that the list reads. A damaged one may lack any of it. */
export interface Draft {
  workspace?: {
    files?: Map<string, { text?: string }>;
    inputs?: { values?: { name: string; text: string }[] };
    followed?: unknown;
    discussion?: { id: string };
  };
}

export interface Entry {
  key: string;
  /** The link, review or `serve` command that it belongs to. Empty for the plain page. */
  place: string;
  title: string;
  /** The names of its values files that are not empty. */
  values: string[];
  /** In milliseconds. Version 1 kept no time. */
  savedAt?: number;
  /** Whether it follows the files on disk. */
  follows: boolean;
  /** The id under which its comments are stored. */
  review?: string;
  /** Whether it is an unedited example or copy, which goes once its tab shows something else. */
  isPassing?: boolean;
  /** For an earlier version: the key of its work, and the step that replaced it. */
  versionOf?: string;
  before?: string;
}

/** What the browser refused to store. It stays in the list while the page is open. */
export const unsaved = new Map<string, [Entry, Draft]>();

function resolvePath(folder: string, path: string): string {
  const parts: string[] = [];
  for (const part of (/^(\w:)?[/\\]/.test(path) ? path : `${folder}/${path}`).split(/[/\\]/)) {
    if (part === "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return `/${parts.join("/")}`;
}

/** Makes one place of all the ways to spell the paths of a `serve` command. */
export function placeOf(name: string): string {
  if (!name.startsWith("serve [")) return name;
  const [folder, chart, values, set, settings] = JSON.parse(name.slice(6)) as [
    string,
    string,
    string[],
    string,
    object,
  ];
  const given = Object.entries(settings).filter(([, value]) => typeof value === "string" && value);
  const flags = [
    ...values.map((path) => `-f ${resolvePath(folder, path)}`),
    set,
    ...given.map((it) => it.join("=")).sort(),
  ];
  return ["serve", resolvePath(folder, chart), ...flags].filter(Boolean).join(" ");
}

export function describe(key: string, place: string, draft?: Draft): Entry {
  const { files, inputs, followed, discussion } = draft?.workspace ?? {};
  const chart = files?.get?.("Chart.yaml")?.text ?? "";
  const field = (name: string): string => new RegExp(`^${name}:[ "']*([^\\s"']*)`, "m").exec(chart)?.[1] ?? "";
  const title = `${field("name") || "Unnamed chart"} ${field("version")}`.trim();
  const values = inputs?.values?.filter(({ text }) => text).map(({ name }) => name) ?? [];
  return { key, place, title, values, follows: Boolean(followed), review: discussion?.id };
}

export const readDraft = async (key: string): Promise<Draft | undefined> =>
  unsaved.get(key)?.[1] ?? readRecord<Draft>(key);

/** The latest first. Version 1 stored one draft for each place, under the name of the place, with no entry. */
export async function entries(): Promise<Entry[]> {
  const keys = await recordKeys().catch(() => []);
  const read = async (key: string): Promise<Entry> =>
    (await readRecord<Entry>(`about ${key}`)) ?? describe(key, placeOf(key), await readDraft(key));
  const drafts = keys.filter((key) => !/^(about|name|comments) /.test(key) && !unsaved.has(key));
  const all = [...Array.from(unsaved.values(), ([entry]) => entry), ...(await Promise.all(drafts.map(read)))];
  return all.sort((one, other) => (other.savedAt ?? 0) - (one.savedAt ?? 0));
}

export const recordsOf = (key: string): string[] => [key, `about ${key}`, `name ${key}`];

export function deleteRecords(keys: string[]): Promise<void> {
  for (const key of keys) unsaved.delete(key);
  return writeRecords(keys.map((key) => [key, undefined]));
}

/** Downloads a draft as a file that the page opens again. */
export function downloadDraft(draft: Draft): void {
  const name = describe("", "", draft).title.replaceAll(" ", "-");
  saveFile(`${name}.draft.json`, new TextEncoder().encode(JSON.stringify({ chartroomDraft: draft }, plain)));
}
