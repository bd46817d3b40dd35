// Serves a quick build of the playground. When a source changes, it builds again and reloads the open tabs.
import { once } from "node:events";
import { watch } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import open from "open";
import sirv from "sirv";
import { bundleSite } from "./bundle.js";
import { buildPrograms } from "./programs.js";

const SITE = "target/site";
const RELOADS = "/reloads";
/** A stream takes one of the browser's six connections to a host, so only a tab that is in view has one. */
const RELOADER = `<script type="module">
let stream;
function listen() {
  stream?.close();
  if (document.hidden) return;
  stream = new EventSource("${RELOADS}");
  stream.onmessage = ({ data }) => data === "BUILD" || location.reload();
}
document.addEventListener("visibilitychange", listen);
listen();
</script>`;
/** An editor saves a file in several steps. */
const SETTLING_MS = 50;

const { values: flags } = parseArgs({
  options: {
    address: { type: "string", short: "a", default: "127.0.0.1" },
    port: { type: "string", short: "p", default: "8080" },
    open: { type: "string", default: "true" },
  },
});

/** @type {Set<import("node:http").ServerResponse>} */
const tabs = new Set();
let lastBuild = "";
let isStale = true;
/** @type {(() => void) | undefined} */
let wake;

async function build() {
  const started = Date.now();
  await bundleSite(SITE, await buildPrograms(true));
  lastBuild = String(started);
  const page = join(SITE, "index.html");
  const html = await readFile(page, "utf8");
  await writeFile(page, html.replace("</body>", `${RELOADER.replace("BUILD", lastBuild)}</body>`));
  for (const tab of tabs) tab.write(`data: ${lastBuild}\n\n`);
  console.error(`dev: built in ${((Date.now() - started) / 1000).toFixed(1)} s`);
}

async function listen() {
  const files = sirv(SITE, { dev: true });
  const server = createServer((request, response) => {
    if (request.url !== RELOADS) return files(request, response);
    response.writeHead(200, { "Content-Type": "text/event-stream" }).write(`data: ${lastBuild}\n\n`);
    tabs.add(response.on("close", () => tabs.delete(response)));
  });
  await once(server.listen(Number(flags.port), flags.address), "listening").catch((error) => {
    console.error(`dev: ${error.message}; choose another with --port`);
    process.exit(1);
  });
  const { address, family, port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const url = `http://${family === "IPv6" ? `[${address}]` : address}:${port}/`;
  console.error(`dev: the playground is at ${url}`);
  if (flags.open !== "false") await open(url);
}

for (const folder of ["crates", "web"]) {
  watch(folder, { recursive: true }, () => {
    isStale = true;
    wake?.();
  });
}

for (;;) {
  if (!isStale) await new Promise((resolve) => (wake = () => resolve(undefined)));
  await setTimeout(SETTLING_MS);
  isStale = false;
  const isFirst = !lastBuild;
  try {
    await build();
    if (isFirst) await listen();
  } catch (error) {
    console.error(`dev: ${/** @type {Error} */ (error).message}; waiting for a change`);
  }
}
