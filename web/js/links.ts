// Shared reviews in the page's address. crates/share has their format.

const FRAGMENT = "#review=";

/** The review in the page's address, if there is one. */
export const readFragment = (): string | undefined => (location.hash.startsWith(FRAGMENT) ? location.hash : undefined);

/** Follows the review in a link whose secrets the page that opened this tab has. A name for the occasion comes next. */
export const FROM_OPENER = "&opener=";

const OPENER_PATIENCE_MS = 3000;

/** For such a link, the review with its secrets. They stay with this tab, and are in no address. */
export async function wholeReview(fragment: string): Promise<string | undefined> {
  const name = fragment.split(FROM_OPENER)[1];
  const source = window.opener as Window | null;
  if (!name) return undefined;
  if (!source) return sessionStorage.getItem(FROM_OPENER + name) ?? undefined;
  const review = await new Promise<string | undefined>((resolve) => {
    addEventListener("message", (event) => {
      if (event.source === source && typeof event.data === "string") resolve(event.data);
    });
    setTimeout(() => resolve(undefined), OPENER_PATIENCE_MS);
    source.postMessage(FROM_OPENER + name, "*");
  });
  window.opener = null;
  try {
    if (review) sessionStorage.setItem(FROM_OPENER + name, review);
  } catch {
    // Then a reload shows the stand-ins, and says so.
  }
  return review;
}

/** Another link differs only in its fragment, so following it does not load the page by itself. */
export function reloadForLinks(): void {
  addEventListener("hashchange", ({ oldURL, newURL }) => {
    if ([oldURL, newURL].some((url) => url.includes(FRAGMENT)) && !newURL.includes("#token=")) location.reload();
  });
}

/** The whole of an address that may be relative to the page. */
export const absolute = (address: string): string => new URL(address, location.href).href;

/** The page's address with nothing to open. */
export const ownAddress = (): string => location.origin + location.pathname;

/** The host of an address, unless that is the page's own. */
export function foreignHost(address: string): string | undefined {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return url?.origin === location.origin ? undefined : (url?.host ?? address);
}

/** A short name for a text of any length, by FNV-1a. */
export function nameOf(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return `${text.length}-${hash >>> 0}`;
}

/** Unique, and later ones sort later. */
export function freshId(): string {
  const random = Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(36));
  return `${Date.now().toString(36).padStart(9, "0")}-${random.join("")}`;
}
