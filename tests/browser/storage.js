// The browser's storage, read and written without chartroom.
import { readFileSync } from "node:fs";

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}.json`, import.meta.url), "utf8");

/** Stores the records of a JSON object as the page does, with each chart as a Map of files. Gives all, as JSON. */
export const storage = (page, records = "{}") =>
  page.evaluate(async (records) => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const revive = (key, value) => {
      if (key === "binary") return Uint8Array.from(value);
      if (key === "charts") return value.map((chart) => new Map(Object.entries(chart)));
      return key === "files" ? new Map(Object.entries(value)) : value;
    };
    const opening = indexedDB.open("chartroom");
    opening.onupgradeneeded = () => opening.result.createObjectStore("drafts");
    const store = (await done(opening)).transaction("drafts", "readwrite").objectStore("drafts");
    for (const [key, record] of Object.entries(JSON.parse(records, revive))) store.put(record, key);
    const [keys, values] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
    return JSON.stringify(Object.fromEntries(keys.map((key, index) => [key, values[index]])), (_key, value) => {
      if (value instanceof Map) return Object.fromEntries(value);
      return value instanceof Uint8Array ? Array.from(value) : value;
    });
  }, records);
