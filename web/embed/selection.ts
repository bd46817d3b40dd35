// The part of a chart's output that the `templates` attribute asks for.
import type { Files } from "./core.js";

/** `Object` of crates/protocol. */
export interface Printed {
  file: string;
  firstLine: number;
  lastLine: number;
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
export function select(manifest: string, objects: Printed[], patterns: string[], files: Files): string {
  const lines = manifest.split("\n");
  const shown: string[] = [];
  const templates: string[] = [];
  for (const { file, firstLine, lastLine } of objects) {
    // Only the first document of a file in crds/ has this comment.
    const template = /^# Source: (.*)/.exec(lines[firstLine] ?? "")?.[1] ?? templates.at(-1) ?? "";
    templates.push(template);
    const isShown = patterns.length > 0 ? isSelected(patterns, template) : !IN_CRDS.test(file);
    if (isShown) shown.push(lines.slice(firstLine - 1, lastLine).join("\n"));
  }
  for (const pattern of patterns.filter((pattern) => !templates.some((it) => isSelected([pattern], it)))) {
    const exists = pattern.startsWith("charts/") || [...files.keys()].some((path) => matches(pattern, path));
    shown.push(exists ? `# ${pattern} renders nothing with these values.` : `# The chart has no ${pattern}.`);
  }
  return shown.join("\n") || "# The chart renders nothing with these values.";
}
