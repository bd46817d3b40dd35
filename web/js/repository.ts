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

/** Downloads what an index lists. */
export async function fetchListed(repository: string, location: string): ReturnType<typeof fetchFile> {
  return fetchFile(resolve(repository, location), undefined, ADVICE);
}
