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

/** @returns {Promise<object[]>} what `Example` in web/src/state/examples.rs reads */
export async function readExamples() {
  /** @type {{ id: string }[]} */
  const gallery = JSON.parse(await readFile(join(examplesFolder, "gallery.json"), "utf8"));
  return Promise.all(
    gallery.map(async (example) => {
      const files = await readFolder(join(examplesFolder, example.id));
      return {
        ...example,
        files: Object.fromEntries(files.map(([path, bytes]) => [path, { text: bytes.toString() }])),
        values: await readFile(join(examplesFolder, `${example.id}.values.yaml`), "utf8"),
      };
    }),
  );
}
