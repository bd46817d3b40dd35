// The part of a chart's output that the `templates` attribute asks for.
import type { Files } from "./core.js";

/** `Object` of crates/protocol. */
export interface Printed {
  kind: string;
  name: string;
  file: string;
  firstLine: number;
  lastLine: number;
}

/** One document of a render. */
export interface Manifest {
  /** As `Kind/name`. */
  object: string;
  kind: string;
  template: string;
  lines: string[];
}

const IN_CRDS = /^(?:charts\/[^/]+\/)*crds\//;

/** As with `--show-only`, `*` and `?` stay within one part of a path. */
function matches(pattern: string, path: string): boolean {
  const source = pattern.replaceAll(/[\\^$.+()[\]{}|]/g, "\\$&");
  return new RegExp(`^${source.replaceAll("?", "[^/]").replaceAll("*", "[^/]*")}$`).test(path);
}

/** Helm's name for a template starts with the chart's, and has a subchart's alias where the file has its folder. */
export const isSelected = (patterns: string[], template: string): boolean =>
  patterns.length === 0 || patterns.some((pattern) => matches(pattern, template.replace(/^[^/]*\//, "")));

/** The documents that `patterns` name, or with none those that `helm template` prints. */
export function select(manifest: string, objects: Printed[], patterns: string[]): Manifest[] {
  const lines = manifest.split("\n");
  let template = "";
  return objects.flatMap(({ kind, name, file, firstLine, lastLine }) => {
    // Only the first document of a file in crds/ has this comment.
    template = /^# Source: (.*)/.exec(lines[firstLine] ?? "")?.[1] ?? template;
    const isShown = patterns.length > 0 ? isSelected(patterns, template) : !IN_CRDS.test(file);
    const object = [kind, name].filter(Boolean).join("/") || file;
    return isShown ? { object, kind, template, lines: lines.slice(firstLine - 1, lastLine) } : [];
  });
}

/** The text of `manifests`, and a comment for each of `patterns` that gave none. */
export function print(manifests: Manifest[], patterns: string[], files: Files): string {
  const shown = manifests.map(({ lines }) => lines.join("\n"));
  for (const pattern of patterns.filter((pattern) => !manifests.some((it) => isSelected([pattern], it.template)))) {
    const exists = pattern.startsWith("charts/") || [...files.keys()].some((path) => matches(pattern, path));
    shown.push(exists ? `# ${pattern} renders nothing with these values.` : `# The chart has no ${pattern}.`);
  }
  return shown.join("\n") || "# The chart renders nothing with these values.";
}
