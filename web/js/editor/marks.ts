// Passing marks in an editor: the lines that just changed, and matches of a search.
import { type Extension, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  MatchDecorator,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";

/** Marks the lines that start at these positions, in place of any marked before. */
export const markChanged = StateEffect.define<number[]>();

const changedLine = Decoration.line({ class: "cm-changed" });

export const changedLines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, changes }) {
    const starts = effects.find((effect) => effect.is(markChanged))?.value as number[] | undefined;
    return starts ? Decoration.set(starts.map((start) => changedLine.range(start))) : marks.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

export function matches(text: string): Extension {
  if (!text) return [];
  const decorator = new MatchDecorator({
    regexp: new RegExp(text.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi"),
    decoration: Decoration.mark({ class: "cm-searchMatch" }),
  });
  return ViewPlugin.define(
    (view) => ({
      marks: decorator.createDeco(view),
      update(update: ViewUpdate): void {
        this.marks = decorator.updateDeco(update, this.marks);
      },
    }),
    { decorations: ({ marks }) => marks },
  );
}
