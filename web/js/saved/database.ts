// Records in IndexedDB, since a large chart does not fit in localStorage.

const STORE = "drafts";

let database: Promise<IDBDatabase> | undefined;

function result<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = (): void => resolve(request.result);
    request.onerror = (): void => reject(request.error);
  });
}

async function open(): Promise<IDBDatabase> {
  const request = indexedDB.open("chartroom");
  request.onupgradeneeded = (): void => void request.result.createObjectStore(STORE);
  const opened = await result(request);
  // The browser closes it when the user clears the site's data.
  opened.onclose = (): void => (database = undefined);
  return opened;
}

async function store(mode: IDBTransactionMode): Promise<IDBObjectStore> {
  return (await (database ??= open())).transaction(STORE, mode).objectStore(STORE);
}

export async function readRecord<T>(key: string): Promise<T | undefined> {
  return result<T | undefined>((await store("readonly")).get(key));
}

export async function recordKeys(): Promise<string[]> {
  return (await result((await store("readonly")).getAllKeys())).map(String);
}

/** Writes all of the records or none. One that is undefined is deleted. */
export async function writeRecords(records: [string, unknown][]): Promise<void> {
  const written = await store("readwrite");
  for (const [key, record] of records) {
    if (record === undefined) written.delete(key);
    else written.put(record, key);
  }
  // Committing at once lets the write finish while the page unloads.
  written.transaction.commit();
  return new Promise((resolve, reject) => {
    written.transaction.oncomplete = (): void => resolve();
    written.transaction.onabort = (): void => reject(written.transaction.error);
  });
}
