// "Open in playground", by way of the playground's own links and review files.
import { saveFile } from "../js/files.js";
import { ask } from "./core.js";
import { type Example, renderSpec } from "./example.js";

/** `Parcel` of crates/model. */
interface Parcel {
  fragment: string;
  file: string;
  suspects: { number: number }[];
}

const FILE_NAME = "example.review.json";

// Kept from a user's bundler, which would take `new URL(..., import.meta.url)` for a file to copy.
const ownAddress = import.meta.url;

/** The address that the element names, or else the playground beside these files, unless a bundler has moved them. */
export function playgroundOf(element: Element): URL | undefined {
  const beside = /\/preview-[A-Z\d]{8}\.js$/.test(ownAddress) ? new URL("index.html", ownAddress).href : "none";
  const given = element.getAttribute("playground") || beside;
  const address =
    given !== "none" && URL.canParse(given, document.baseURI) ? new URL(given, document.baseURI) : undefined;
  return address && /^https?:$/.test(address.protocol) ? address : undefined;
}

/** The link is for the reader's own tab, so what looks secret stays in. */
async function parcel(example: Example, downloads: Example["downloads"]): Promise<Parcel> {
  const { files, flags, installed = {}, view } = example;
  const shared = { files, spec: { render: renderSpec(example), flags, installed }, reviewing: view === "upgrade" };
  const send = (kept: number[]): Promise<Parcel> => ask({ full: { send: { shared, downloads, kept } } });
  const first = await send([]);
  return first.suspects.length > 0 ? send(first.suspects.map(({ number }) => number)) : first;
}

/** Must be called during a click, or the browser may refuse the new tab. */
export async function openInPlayground(address: URL, example: Example): Promise<void> {
  const tab = open();
  if (!tab) throw new Error("The browser did not let this page open the playground in a new tab.");
  try {
    // A link that holds the chart opens with no download, and no question about one.
    const whole = await parcel(example, []);
    const { fragment } = whole.fragment ? whole : await parcel(example, example.downloads);
    if (fragment) {
      tab.location.replace(new URL(fragment, address));
      // Only now, since a sandboxed frame may steer a tab only while it is its opener.
      tab.opener = null;
      return;
    }
    saveFile(FILE_NAME, new TextEncoder().encode(whole.file));
    throw new Error(`This is too large for a link, so it was saved as ${FILE_NAME}. Open that at ${address}`);
  } catch (error) {
    tab.close();
    throw error;
  }
}
