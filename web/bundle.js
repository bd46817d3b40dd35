// Trunk's last step. Bundles the scripts and styles, and puts a content hash in every name that Trunk leaves plain,
// so that no cache can pair a new page with an old worker.
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import { readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { bundleEmbed } from "./embed/bundle.js";
import { readExamples } from "./examples/read.js";

const site = process.env.TRUNK_STAGING_DIR ?? "dist";

/** @type {import("esbuild").BuildOptions} */
const common = {
  entryNames: "[name]-[hash]",
  outdir: site,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["es2022", "chrome123", "firefox125", "safari17.5"],
  metafile: true,
  logOverride: { "empty-import-meta": "silent" },
};

/**
 * @param {string} source
 * @param {string} name
 * @param {import("esbuild").BuildOptions} options
 * @returns {Promise<string>} the name of the file written
 */
async function bundle(source, name, options = {}) {
  const { metafile } = await build({ ...common, entryPoints: { [name]: source }, ...options });
  return basename(Object.keys(metafile?.outputs ?? {})[0] ?? "");
}

/**
 * @param {string} name
 * @returns {Promise<import("./js/engine.js").Download>}
 */
async function bundleModule(name) {
  const module = join(site, `${name}_bg.wasm`);
  const wasm = await bundle(module, name, { loader: { ".wasm": "copy" } });
  const { size } = await stat(module);
  await rm(module);
  return { wasm, size };
}

/**
 * @param {string} name
 * @returns {Promise<import("./js/engine.js").Build>}
 */
async function bundleWorker(name) {
  const alias = { "chartroom-wasm": join(site, `${name}.js`), "chartroom-keys": join(site, "keys.js") };
  const script = await bundle("web/js/worker.ts", name, { format: "iife", alias });
  await rm(alias["chartroom-wasm"]);
  return { script, ...(await bundleModule(name)) };
}

/**
 * Puts the xz of a module in its place, unless this is a quick build.
 * @param {string} wasm
 * @returns {Promise<string>} its name from now on
 */
async function compress(wasm) {
  if (process.env.TRUNK_PROFILE !== "release") return wasm;
  const name = wasm.replace(/\.wasm$/, ".xz");
  // The reader in the page knows only this checksum.
  const packed = execFileSync("xz", ["--check=crc32", "--stdout", join(site, wasm)], { maxBuffer: Infinity });
  await writeFile(join(site, name), packed);
  await rm(join(site, wasm));
  return name;
}

/**
 * @param {string} source
 * @returns {Promise<string>} the styles as a string literal, for a script that is fetched later to bring along
 */
async function inlined(source) {
  return JSON.stringify((await build({ ...common, entryPoints: [source], write: false })).outputFiles?.[0]?.text);
}

const builds = { lean: await bundleWorker("lean"), full: await bundleWorker("full"), keys: await bundleModule("keys") };
await rm(join(site, "keys.js"));
const pageModule = (await readdir(site)).find((name) => /^chartroom-web-\w+\.wasm$/.test(name)) ?? "";
const pageDownload = await compress(pageModule);
for (const early of [builds.lean, builds.keys]) early.wasm = await compress(early.wasm);
const RELEASES_CSS = await inlined("web/js/releases/releases.css");
const define = {
  MARKDOWN_CSS: await inlined("web/styles/markdown.css"),
  RELEASES_SCRIPT: JSON.stringify(
    await bundle("web/js/releases/releases.ts", "releases", { define: { RELEASES_CSS } }),
  ),
  BUILDS: JSON.stringify(builds),
  EXAMPLES: JSON.stringify(await readExamples()),
  INSPECTOR_STYLES: JSON.stringify(await bundle("web/styles/inspector.css", "inspector")),
  HOW_DIALOG: JSON.stringify(await bundle("web/js/how/dialog.ts", "how")),
  SAVED_WORK_DIALOG: JSON.stringify(await bundle("web/js/saved/dialog.ts", "saved-work")),
};
const entryPoints = { bridge: "web/js/bridge.ts" };
const { metafile } = await build({ ...common, entryPoints, define, splitting: true });
const [path = "", output] = Object.entries(metafile?.outputs ?? {}).find(([it]) => /bridge-\w+\.js$/.test(it)) ?? [];
const bridge = basename(path);
// What it shares with its later parts is a file of its own, which would otherwise be asked for a round trip later.
const shared = output?.imports.filter(({ kind }) => kind === "import-statement") ?? [];
const preloads = shared.map((it) => `<link rel="modulepreload" href="./${basename(it.path)}" />`).join("");
const styles = await bundle("web/styles/index.css", "styles", { loader: { ".svg": "dataurl" } });
const page = join(site, "index.html");
const html = (await readFile(page, "utf8")).replaceAll(pageModule, pageDownload);
const named = html.replace("./bridge.js", `./${bridge}`).replace("./styles.css", `./${styles}`);
await writeFile(page, named.replace("</head>", `${preloads}</head>`));
const help = await readFile("web/help.html", "utf8");
const helpStyles = await bundle("web/styles/help.css", "help", { loader: { ".svg": "dataurl" } });
await writeFile(join(site, "help.html"), help.replace("./help.css", `./${helpStyles}`));
await bundleEmbed(site, builds, common);
