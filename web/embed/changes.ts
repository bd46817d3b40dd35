// What an example's values change, against the manifests that the chart's defaults give.
import { diffArrays } from "diff";
import { h, word } from "../js/dom.js";
import { drawHunk } from "./review.js";
import type { Manifest } from "./selection.js";
import type { Hunk } from "./types.js";

const CONTEXT = 2;
/** Past this many changed lines an object counts as rewritten, since finding them takes quadratic time. */
const MAX_EDITS = 1000;

type Line = Hunk["lines"][number];

/** The keys that enclose line `index`. */
function heading(lines: Line[], index: number): string {
  const keys: string[] = [];
  let inner = Infinity;
  for (let at = index; at >= 0 && inner > 0; at--) {
    const [, indentation = "", key] = /^([ -]*)(?:([^\s#:]+):)?/.exec(lines[at]?.text ?? "") ?? [];
    if (at < index && (!key || indentation.length >= inner)) continue;
    if (at < index && key) keys.unshift(key);
    inner = indentation.length;
  }
  return keys.join(".");
}

function hunks(before: string[], after: string[]): Hunk[] {
  const parts = diffArrays(before, after, { maxEditLength: MAX_EDITS }) ?? [
    { removed: true, added: false, value: before },
    { removed: false, added: true, value: after },
  ];
  const lines = parts.flatMap(({ added, removed, value }) =>
    value.map((text): Line => ({ change: added ? "added" : removed ? "removed" : "same", text })),
  );
  const found: Hunk[] = [];
  let last = -2;
  for (const [index, line] of lines.entries()) {
    const near = lines.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1);
    if (near.every(({ change }) => change === "same")) continue;
    if (index > last + 1) found.push({ heading: heading(lines, index), lines: [] });
    found.at(-1)?.lines.push(line);
    last = index;
  }
  return found;
}

/** Each new manifest with its old one, and then the old ones that are left. A value may rename an object. */
function pairs(before: Manifest[], after: Manifest[]): [Manifest | undefined, Manifest | undefined][] {
  const left = new Set(before);
  const earlier = new Map<Manifest, Manifest>();
  for (const keyOf of [
    (it: Manifest): string => it.template + it.object,
    (it: Manifest): string => it.template + it.kind,
  ]) {
    const candidates = new Map<string, Manifest[]>();
    for (const old of left) candidates.set(keyOf(old), [...(candidates.get(keyOf(old)) ?? []), old]);
    for (const next of after.filter((next) => !earlier.has(next))) {
      const old = candidates.get(keyOf(next))?.shift();
      if (old && left.delete(old)) earlier.set(next, old);
    }
  }
  return [
    ...after.map((next): [Manifest | undefined, Manifest] => [earlier.get(next), next]),
    ...Array.from(left, (old): [Manifest, undefined] => [old, undefined]),
  ];
}

/** `before` is missing if the chart does not render without values. */
export function drawChanges(before: Manifest[] | undefined, after: Manifest[]): HTMLElement[] {
  const body = (manifest?: Manifest): string[] =>
    manifest?.lines.filter((line) => line.trim() && !/^(---|# Source: )/.test(line)) ?? [];
  const size = (changes: Hunk[]): number => changes.reduce((sum, { lines }) => sum + lines.length, 0);
  const compared = pairs(before ?? [], after).map(([old, next]) => ({
    old,
    next,
    changes: hunks(body(old), body(next)),
  }));
  // Short diffs come first, so that a whole new object does not push them out of sight.
  compared.sort((first, second) => size(first.changes) - size(second.changes));
  const drawn = compared.flatMap(({ old, next, changes }) => {
    const [verb, style] = !old ? ["added", "create"] : next ? ["changed", "update"] : ["removed", "delete"];
    const summary = h("summary", h(`span.action.${style}`, verb), " ", word((next ?? old)?.object ?? ""));
    return changes.length > 0 ? Object.assign(h("details", summary, ...changes.map(drawHunk)), { open: !!next }) : [];
  });
  if (!before) return [h("p", "The chart does not render with its defaults alone, so all of this is new."), ...drawn];
  return drawn.length > 0 ? drawn : [h("p", "These values change nothing here, against the chart's defaults.")];
}
