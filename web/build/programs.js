// Compiles the page and its workers to WebAssembly, and makes each ready for a browser.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

/**
 * @typedef {object} Program
 * @property {string} glue the path of the script that wasm-bindgen wrote
 * @property {string} module the path of the WebAssembly, or of its xz
 * @property {number} size of the WebAssembly, before compression
 */
/** @typedef {Record<"page" | "lean" | "full" | "keys", Program>} Programs */

const PAGE = "chartroom-web";
const run = promisify(execFile);

/** @type {string | undefined} The path of web/bindgen's program, once this process has built it. */
let builtBindgen;

/**
 * Builds with cargo, which tells the terminal how far it is.
 * @param {string[]} flags
 * @param {(name: string, path: string) => void} [onProgram] hears of each program as soon as it is linked
 * @returns {Promise<string>} the path of the last program
 */
async function cargoBuild(flags, onProgram) {
  const cargo = spawn("cargo", ["build", "--message-format=json-render-diagnostics", ...flags], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  let last = "";
  createInterface(cargo.stdout).on("line", (line) => {
    const { target, executable } = JSON.parse(line);
    if (!executable) return;
    last = executable;
    onProgram?.(target.name, executable);
  });
  const [status] = await once(cargo, "close");
  if (status !== 0) throw new Error("cargo could not compile the playground");
  return last;
}

const buildBindgen = async () =>
  (builtBindgen ??= await cargoBuild(["--quiet", "--profile=bindgen", "--package=chartroom-bindgen"]));

/**
 * Binds a linked module to JavaScript, and for a release shrinks and compresses it. Work that is done is not repeated.
 * @param {string} name
 * @param {string} linked
 * @param {string} bindgen
 * @param {boolean} isQuick
 * @returns {Promise<Program>}
 */
async function prepare(name, linked, bindgen, isQuick) {
  const folder = `${linked}.bound`;
  const wasm = join(folder, `${name}_bg.wasm`);
  const module = isQuick ? wasm : join(folder, `${name}.xz`);
  // It is written last, so a build that was interrupted starts again.
  const receipt = join(folder, "source");
  const source = `${(await stat(linked)).mtimeMs} ${(await stat(new URL(import.meta.url))).mtimeMs}`;
  if ((await readFile(receipt, "utf8").catch(() => "")) !== source) {
    console.error(`dev: ${isQuick ? "binding" : "binding, shrinking and compressing"} ${name}.wasm`);
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder);
    await run(bindgen, [linked, folder]);
    if (!isQuick) {
      // The page's own code is not what a keystroke waits for.
      await run("wasm-opt", [name === PAGE ? "-Oz" : "-Os", wasm, "--output", wasm]);
      // The reader in the page knows only this checksum.
      const packed = await run("xz", ["--check=crc32", "--stdout", wasm], { encoding: "buffer", maxBuffer: Infinity });
      await writeFile(module, packed.stdout);
    }
    await writeFile(receipt, source);
  }
  return { glue: join(folder, `${name}.js`), module, size: (await stat(wasm)).size };
}

/**
 * @param {boolean} isQuick
 * @returns {Promise<Programs>}
 */
export async function buildPrograms(isQuick) {
  const bindgen = buildBindgen();
  /** @type {Promise<[string, Program]>[]} */
  const prepared = [];
  const flags = ["--target=wasm32-unknown-unknown", `--profile=${isQuick ? "web-quick" : "web"}`];
  const compiled = cargoBuild([...flags, `--package=${PAGE}`, "--package=chartroom-wasm"], (name, linked) => {
    const entry = bindgen.then(
      /** @returns {Promise<[string, Program]>} */
      async (tool) => [name === PAGE ? "page" : name, await prepare(name, linked, tool, isQuick)],
    );
    // Its failure is reported below, once cargo has ended.
    entry.catch(() => undefined);
    prepared.push(entry);
  });
  // Nothing may still be writing when the next build starts.
  await Promise.allSettled([bindgen, compiled]);
  await Promise.allSettled(prepared);
  await compiled;
  return /** @type {Programs} */ (Object.fromEntries(await Promise.all(prepared)));
}
