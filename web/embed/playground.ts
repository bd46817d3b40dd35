// "Open in playground", by way of the playground's own links and review files.
import { saveFile } from "../js/files.js";
import { freshId, FROM_OPENER } from "../js/links.js";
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

function pack(example: Example, downloads: Example["downloads"], kept: number[]): Promise<Parcel> {
  const { files, flags, installed = {}, view } = example;
  const shared = { files, spec: { render: renderSpec(example), flags, installed }, reviewing: view === "upgrade" };
  return ask({ full: { send: { shared, downloads, kept } } });
}

/** Gives `review` to the playground in `tab` when that asks for it by `name`. */
function handOver(tab: Window, origin: string, name: string, review: string): void {
  addEventListener("message", function answer(event) {
    if (event.source !== tab || event.origin !== origin || event.data !== name) return;
    removeEventListener("message", answer);
    tab.postMessage(review, origin);
  });
}

/** Must be called during a click, or the browser may refuse the new tab. */
export async function openInPlayground(address: URL, example: Example): Promise<void> {
  const tab = open();
  if (!tab) throw new Error("The browser did not let this page open the playground in a new tab.");
  try {
    // A link that holds the chart opens with no download, and no question about one.
    const whole = await pack(example, [], []);
    const { fragment } = whole.fragment ? whole : await pack(example, example.downloads, []);
    const secrets = whole.suspects.map(({ number }) => number);
    const { file } = secrets.length > 0 ? await pack(example, [], secrets) : whole;
    if (!fragment) {
      saveFile(FILE_NAME, new TextEncoder().encode(file));
      throw new Error(`This is too large for a link, so it was saved as ${FILE_NAME}. Open that at ${address}`);
    }
    // An address stays in the browser's history, so it has stand-ins, and the secrets go from page to page.
    const name = secrets.length > 0 ? FROM_OPENER + freshId() : "";
    if (name) handOver(tab, address.origin, name, file);
    tab.location.replace(new URL(fragment + name, address));
    // Only now, since a sandboxed frame may steer a tab only while it is its opener.
    if (!name) tab.opener = null;
  } catch (error) {
    tab.close();
    throw error;
  }
}
