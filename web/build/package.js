// Packs the npm package, from the built site, into the folder that its first argument names. The second is the version.
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import { cp, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import ts from "typescript";

const [destination = "", version = ""] = process.argv.slice(2);
const folder = await mkdtemp(join(tmpdir(), "chartroom-npm-"));

// The whole site is inside, so that a docs author can copy one folder and have "Open in playground" work.
await cp("dist", join(folder, "site"), { recursive: true });
await cp("docs/npm.md", join(folder, "README.md"));

const files = await readdir("dist");
/** @param {RegExp} pattern */
const siteFile = (pattern) => JSON.stringify(`./site/${files.find((name) => pattern.test(name))}`);
await build({
  entryPoints: ["web/embed/api.ts"],
  outfile: join(folder, "node.js"),
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // The xz reader asks for one of Node's modules in the manner of CommonJS.
  banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
  define: { FULL_SCRIPT: siteFile(/^full-.*\.js$/), FULL_WASM: siteFile(/^full-.*\.(xz|wasm)$/) },
});

for (const name of ["api", "embed", "types"]) {
  const { outputText, diagnostics = [] } = ts.transpileDeclaration(ts.sys.readFile(`web/embed/${name}.ts`) ?? "", {});
  if (diagnostics[0])
    throw new Error(`${name}.ts: ${ts.flattenDiagnosticMessageText(diagnostics[0].messageText, "\n")}`);
  await writeFile(join(folder, `${name}.d.ts`), outputText);
}

const manifest = {
  name: "chartroom",
  version,
  description: "Renders Helm charts and reviews upgrades, in Node.js and in browsers, with no Helm and no cluster",
  type: "module",
  engines: { node: ">=20" },
  types: "./api.d.ts",
  exports: {
    ".": { types: "./api.d.ts", node: "./node.js", default: "./site/api.js" },
    "./element": { types: "./embed.d.ts", default: "./site/embed.js" },
    "./site/*": "./site/*",
    "./package.json": "./package.json",
  },
};
await writeFile(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
execFileSync("npm", ["pack", "--silent", "--pack-destination", resolve(destination)], { cwd: folder });
await rm(folder, { recursive: true });
