// Reads the gallery. Each entry of gallery.json names a chart folder here, beside which lie the user's values.
import { readdir, readFile } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";

export const examplesFolder = fileURLToPath(new URL(".", import.meta.url));

/**
 * @param {string} folder
 * @returns {Promise<[string, Buffer][]>} every file beneath the folder, by its path from there
 */
export async function readFolder(folder) {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return Promise.all(
    paths.sort().map(async (path) => [relative(folder, path).replaceAll(sep, "/"), await readFile(path)]),
  );
}

/** @param {string} name */
const readText = (name) => readFile(join(examplesFolder, name), "utf8");

/**
 * @param {string} id names the values
 * @param {string} folder
 */
async function readChart(id, folder = id) {
  const files = await readFolder(join(examplesFolder, folder));
  return {
    files: Object.fromEntries(files.map(([path, bytes]) => [path, { text: bytes.toString() }])),
    values: await readText(`${id}.values.yaml`),
  };
}

/**
 * What an example upgrades.
 * @typedef {object} Installed
 * @property {string} [id] the chart folder, with its values, or else the example's own chart with none
 * @property {string} [chart] another example's folder, to go with the values of `id`
 * @property {string[]} [upgrades] the `--set` of each upgrade since, made with `--reuse-values`
 * @property {string} [live] a file of live objects
 */

/**
 * @param {Installed} installed
 * @param {object} ownFiles
 */
async function readPast({ id, chart, upgrades = [], live }, ownFiles) {
  const { files, values } = id ? await readChart(id, chart) : { files: ownFiles, values: "" };
  return {
    charts: [files],
    installed: { chart: 0, values: [{ name: "values.yaml", text: values }] },
    steps: upgrades.map((set) => ({ upgrade: { chart: 0, values: [], set, flags: { strategy: "reuse-values" } } })),
    live: live ? await readText(live) : "",
  };
}

/** @returns {Promise<object[]>} what `Example` in web/src/state/examples.rs reads */
export async function readExamples() {
  /** @type {{ id: string, chart?: string, installed?: Installed }[]} */
  const gallery = JSON.parse(await readText("gallery.json"));
  return Promise.all(
    gallery.map(async ({ installed, ...example }) => {
      const chart = await readChart(example.id, example.chart);
      return { ...example, ...chart, upgrade: installed && { past: await readPast(installed, chart.files) } };
    }),
  );
}
