// What belongs to this tab alone: the work that it shows, the drafts that it may write, and pasted Secrets.

const SECRETS = "chartroom-secrets";
const MAX_SECRETS = 12;

interface Shown {
  key: string;
  isOwned: boolean;
}

const owned = new Set<string>();

function recall<T>(name: string): T | undefined {
  try {
    return JSON.parse(sessionStorage.getItem(name) ?? "") as T;
  } catch {
    return undefined;
  }
}

/** Gives false where the browser refuses. */
function remember(name: string, value: unknown): boolean {
  try {
    sessionStorage.setItem(name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export const shownAt = (place: string): Shown | undefined => recall(`chartroom-work ${place}`);

export function showAt(place: string, key: string): void {
  remember(`chartroom-work ${place}`, { key, isOwned: owned.has(key) });
}

/** Takes a lock until the tab closes, unless another tab has it. */
function lock(key: string): Promise<boolean> {
  return new Promise((resolve) => {
    const hold = (held: Lock | null): Promise<never> | null => {
      resolve(held !== null);
      return held && new Promise(() => {});
    };
    navigator.locks.request(key, { ifAvailable: true }, hold).catch(() => resolve(false));
  });
}

/** Makes this tab the only one to write a new draft. */
export function own(key: string): void {
  if (!owned.has(key) && navigator.locks) void lock(key);
  owned.add(key);
}

/** The same for a stored draft. Gives false if another tab may be writing it. */
export async function claim(place: string, key: string): Promise<boolean> {
  // A page served over plain HTTP has no locks. A duplicated tab inherits what this one recalls, but is no reload.
  const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const before = visit?.type === "reload" ? shownAt(place) : undefined;
  if (owned.has(key) || (navigator.locks ? await lock(key) : before?.isOwned && before.key === key)) owned.add(key);
  return owned.has(key);
}

let secrets = recall<string[]>(SECRETS) ?? [];
let keptSecrets = secrets.length;

/** The texts with Secrets that were left out of this tab's drafts, the latest first. */
export const heldSecrets = (): string[] => secrets;

/** Keeps texts until the tab closes, and gives false if they will not outlast a reload. */
export function holdSecrets(texts: string[]): boolean {
  if (texts.some((text, index) => secrets[index] !== text)) {
    secrets = [...texts, ...secrets.filter((text) => !texts.includes(text))].slice(0, MAX_SECRETS);
    keptSecrets = secrets.length;
    while (keptSecrets > 0 && !remember(SECRETS, secrets.slice(0, keptSecrets))) keptSecrets--;
  }
  return keptSecrets >= texts.length;
}
