// Wraps the long lines of a values file or of plain text. The rest of a line hangs beneath its start, since indentation
// is YAML's meaning.
import type { Extension } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";

/** Deeper lines hang no further, or they would have no room left. */
const MAX_HANG = 16;

/** `source` is a `Source` of crates/protocol. */
export function isValuesFile(source: unknown): boolean {
  const { values, chart } = (source ?? {}) as { values?: string; chart?: string };
  return values !== undefined || /(?:^|\/)values\.yaml$/.test(chart ?? "");
}

const indents = new MatchDecorator({
  regexp: /^ *\S/g,
  decorate(add, from, to): void {
    add(from, from, Decoration.line({ attributes: { style: `--hang: ${Math.min(to - from + 1, MAX_HANG)}ch` } }));
  },
});

export const wrapping: Extension = [
  EditorView.lineWrapping,
  ViewPlugin.define(
    (view) => ({
      lines: indents.createDeco(view),
      update({ docChanged, viewportChanged }: ViewUpdate): void {
        if (docChanged || viewportChanged) this.lines = indents.createDeco(view);
      },
    }),
    { decorations: ({ lines }) => lines },
  ),
];
