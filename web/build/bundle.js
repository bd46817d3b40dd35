// Makes the site of the programs, scripts and styles. Names have a content hash, so that no cache can pair a new page
// with an old worker.
import { build } from "esbuild";
import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { readExamples } from "../examples/read.js";

/** @typedef {import("./programs.js").Program} Program */
/** @typedef {import("esbuild").BuildOptions} BuildOptions */

/** The site is made here and then copied, so that a build which fails leaves the last one whole. */
const STAGING = "target/staging";

/** @type {BuildOptions} */
const common = {
  entryNames: "[name]-[hash]",
  outdir: STAGING,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["es2022", "chrome123", "firefox125", "safari17.5"],
  loader: { ".svg": "dataurl", ".wasm": "copy", ".xz": "copy" },
  metafile: true,
  logOverride: { "empty-import-meta": "silent" },
};

/**
 * @param {string} source
 * @param {string} name
 * @param {BuildOptions} options
 * @returns {Promise<string>} the name of the file written
 */
async function bundle(source, name, options = {}) {
  const { metafile } = await build({ ...common, entryPoints: { [name]: source }, ...options });
  return basename(Object.keys(metafile?.outputs ?? {})[0] ?? "");
}

/**
 * @param {string} source
 * @returns {Promise<string | undefined>} the styles as text, for a script that is fetched later to bring along
 */
async function inlined(source) {
  return (await build({ ...common, entryPoints: [source], write: false })).outputFiles?.[0]?.text;
}

/**
 * @param {Record<string, unknown>} values
 * @returns {Record<string, string>} esbuild's `define`
 */
const constants = (values) => Object.fromEntries(Object.entries(values).map(([it, v]) => [it, JSON.stringify(v)]));

/**
 * @param {string} name
 * @param {Program} program
 * @returns {Promise<import("../js/engine.js").Download>}
 */
const bundleModule = async (name, { module, size }) => ({ wasm: await bundle(module, name), size });

/**
 * @param {string} name
 * @param {Program} program
 * @param {Program} keys
 * @returns {Promise<import("../js/engine.js").Build>}
 */
async function bundleWorker(name, program, keys) {
  const alias = { "chartroom-wasm": program.glue, "chartroom-keys": keys.glue };
  const script = await bundle("web/js/worker.ts", name, { format: "iife", alias });
  return { script, ...(await bundleModule(name, program)) };
}

/**
 * @param {string} source
 * @param {string} name
 * @param {Record<string, string>} replacements
 */
async function writePage(source, name, replacements) {
  let html = await readFile(source, "utf8");
  for (const [plain, built] of Object.entries(replacements)) html = html.replace(plain, built);
  await writeFile(join(STAGING, name), html);
}

/**
 * @param {Program} page
 * @param {import("../js/engine.js").Builds} builds
 */
async function bundlePlayground(page, builds) {
  const { wasm } = await bundleModule("page", page);
  const releases = { define: constants({ RELEASES_CSS: await inlined("web/js/releases/releases.css") }) };
  const define = constants({
    PAGE_WASM: wasm,
    BUILDS: builds,
    EXAMPLES: await readExamples(),
    MARKDOWN_CSS: await inlined("web/styles/markdown.css"),
    RELEASES_SCRIPT: await bundle("web/js/releases/releases.ts", "releases", releases),
    INSPECTOR_STYLES: await bundle("web/styles/inspector.css", "inspector"),
    HOW_DIALOG: await bundle("web/js/how/dialog.ts", "how"),
    SAVED_WORK_DIALOG: await bundle("web/js/saved/dialog.ts", "saved-work"),
  });
  const entry = { entryPoints: { bridge: "web/js/bridge.ts" }, alias: { "chartroom-web": page.glue } };
  const { metafile } = await build({ ...common, ...entry, define, splitting: true });
  const [bridge = "", output] =
    Object.entries(metafile?.outputs ?? {}).find(([it]) => /bridge-\w+\.js$/.test(it)) ?? [];
  // These would otherwise be asked for a round trip later.
  const shared = output?.imports.filter(({ kind }) => kind === "import-statement") ?? [];
  const preloads = shared.map((it) => `<link rel="modulepreload" href="./${basename(it.path)}" />`);
  preloads.push(`<link rel="preload" href="./${wasm}" as="fetch" crossorigin />`);
  await writePage("web/index.html", "index.html", {
    "icon.svg": await bundle("web/icon.svg", "icon", { loader: { ".svg": "copy" } }),
    "styles.css": await bundle("web/styles/index.css", "styles"),
    "bridge.js": basename(bridge),
    "</head>": `${preloads.join("")}</head>`,
  });
  await writePage("web/help.html", "help.html", { "help.css": await bundle("web/styles/help.css", "help") });
}

/**
 * The element, its iframe page and the browser's `render` and `diff`. The playground loads none of it.
 * @param {Required<import("../js/engine.js").Builds>} builds
 */
async function bundleEmbed({ lean, full, keys }) {
  const define = constants({
    FULL_SCRIPT: `./${full.script}`,
    FULL_WASM: `./${full.wasm}`,
    LEAN_SCRIPT: `./${lean.script}`,
    LEAN_WASM: `./${lean.wasm}`,
    KEYS_WASM: `./${keys.wasm}`,
    PREVIEW_CSS: await inlined("web/embed/preview.css"),
  });
  // Other pages name these two, so they have no hash.
  const entryPoints = { embed: "web/embed/embed.ts", api: "web/embed/api.ts" };
  await build({ ...common, entryPoints, entryNames: "[name]", splitting: true, define });
  const frame = await bundle("web/embed/frame.ts", "frame", { external: ["./embed.js"] });
  await writePage("web/embed/frame.html", "embed.html", { "frame.js": frame });
}

/**
 * @param {string} site the folder to replace
 * @param {import("./programs.js").Programs} programs
 */
export async function bundleSite(site, { page, lean, full, keys }) {
  await rm(STAGING, { recursive: true, force: true });
  const builds = {
    lean: await bundleWorker("lean", lean, keys),
    full: await bundleWorker("full", full, keys),
    keys: await bundleModule("keys", keys),
  };
  await bundlePlayground(page, builds);
  await bundleEmbed(builds);
  await rm(site, { recursive: true, force: true });
  await cp(STAGING, site, { recursive: true });
}
