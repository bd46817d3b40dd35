// Shared reviews in the page's address. crates/share has their format.

const FRAGMENT = "#review=";

/** The review in the page's address, if there is one. */
export const readFragment = (): string | undefined => (location.hash.startsWith(FRAGMENT) ? location.hash : undefined);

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
