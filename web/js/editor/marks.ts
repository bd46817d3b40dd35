// Passing marks in an editor: the lines that just changed, those that a value affects, and matches of a search.
import { type Extension, StateEffect, type StateEffectType, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  MatchDecorator,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";

/** Gives lines a class each, by the positions where they start, in place of any that it marked before. */
function lineMarks(): { set: StateEffectType<[number, string][]>; field: Extension } {
  const set = StateEffect.define<[number, string][]>();
  const field = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update(marks, { effects, changes }) {
      const lines = effects.find((effect) => effect.is(set))?.value as [number, string][] | undefined;
      if (!lines) return marks.map(changes);
      return Decoration.set(lines.map(([start, name]) => Decoration.line({ class: name }).range(start)));
    },
    provide: (field) => EditorView.decorations.from(field),
  });
  return { set, field };
}

export const changedLines = lineMarks();
export const affectedLines = lineMarks();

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
