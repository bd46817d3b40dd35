// Drafts in IndexedDB, since a large chart does not fit in localStorage. web/src/state/draft.rs has their format.

const STORE = "drafts";

let database: Promise<IDBDatabase> | undefined;

function result<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = (): void => resolve(request.result);
    request.onerror = (): void => reject(request.error);
  });
}

function open(): Promise<IDBDatabase> {
  const request = indexedDB.open("chartroom");
  request.onupgradeneeded = (): void => void request.result.createObjectStore(STORE);
  return result(request);
}

async function store(mode: IDBTransactionMode): Promise<IDBObjectStore> {
  return (await (database ??= open())).transaction(STORE, mode).objectStore(STORE);
}

export async function loadDraft(key: string): Promise<unknown> {
  return result((await store("readonly")).get(key));
}

/** Saves a draft, or with none deletes it. */
export async function saveDraft(key: string, draft: unknown): Promise<void> {
  const drafts = await store("readwrite");
  if (draft === undefined) drafts.delete(key);
  else drafts.put(draft, key);
  // Committing at once lets the write finish while the page unloads.
  drafts.transaction.commit();
  return new Promise((resolve, reject) => {
    drafts.transaction.oncomplete = (): void => resolve();
    drafts.transaction.onabort = (): void => reject(drafts.transaction.error);
  });
}
