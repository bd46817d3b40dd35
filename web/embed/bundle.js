// Adds the element, its iframe page and the browser's `render` and `diff` to the site. The playground loads none of it.
import { build } from "esbuild";
import { readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";

/**
 * @param {string} site
 * @param {Required<import("../js/engine.js").Builds>} builds
 * @param {import("esbuild").BuildOptions} common
 */
export async function bundleEmbed(site, { lean, full, keys }, common) {
  const css = await build({ ...common, entryPoints: ["web/embed/preview.css"], write: false });
  const define = {
    FULL_SCRIPT: JSON.stringify(`./${full.script}`),
    FULL_WASM: JSON.stringify(`./${full.wasm}`),
    LEAN_SCRIPT: JSON.stringify(`./${lean.script}`),
    LEAN_WASM: JSON.stringify(`./${lean.wasm}`),
    KEYS_WASM: JSON.stringify(`./${keys.wasm}`),
    PREVIEW_CSS: JSON.stringify(css.outputFiles?.[0]?.text),
  };
  // Other pages name these two, so they have no hash.
  const entryPoints = { embed: "web/embed/embed.ts", api: "web/embed/api.ts" };
  await build({ ...common, entryPoints, entryNames: "[name]", splitting: true, define });

  const frame = await build({ ...common, entryPoints: ["web/embed/frame.ts"], external: ["./embed.js"] });
  const script = basename(Object.keys(frame.metafile?.outputs ?? {})[0] ?? "");
  const html = await readFile("web/embed/frame.html", "utf8");
  await writeFile(join(site, "embed.html"), html.replace("./frame.js", `./${script}`));
}
