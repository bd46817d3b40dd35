// Files of a chart repository, as far as a browser may fetch them.
import { fetchFile } from "./files.js";

const ADVICE =
  "Run helm pull and drop the archive on this page, have the host send the header Access-Control-Allow-Origin, or " +
  "open this page with chartroom serve.";

/** As in Helm, a relative address keeps the repository's query, which may hold a token. */
function resolve(repository: string, location: string): string {
  if (!/^https?:\/\//.test(repository) || !URL.canParse(repository)) {
    throw new Error(
      "A browser reads only repositories with an http or https address. For a registry, or a name from " +
        "helm repo add, open this page with chartroom serve.",
    );
  }
  if (!location) throw new Error("The repository's index gives no address for this version.");
  if (URL.canParse(location)) return location;
  const folder = new URL(repository);
  folder.pathname = folder.pathname.replace(/\/*$/, "/");
  const url = new URL(location, folder);
  if (url.origin === folder.origin) url.search = folder.search;
  return url.href;
}

/** Downloads what an index lists, and checks it against the index's `digest`, if there is one. */
export async function fetchListed(repository: string, location: string, digest: string): ReturnType<typeof fetchFile> {
  const [name, content] = await fetchFile(resolve(repository, location), undefined, ADVICE);
  // A browser hashes only for https pages and loopback.
  if (digest && isSecureContext) {
    const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", content.binary.slice()));
    const actual = Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("");
    if (actual !== digest.replace(/^sha256:/, "").toLowerCase()) {
      throw new Error(`${name} does not have the digest that the repository's index gives, so it was not opened.`);
    }
  }
  return [name, content];
}
