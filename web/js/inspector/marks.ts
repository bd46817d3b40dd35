// The marks in a template: text that never ran, with what kept it out, and keys that look misspelt.
import { type EditorState, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import type { FileMarks, Remark, Span, Template } from "./answers.js";

/** What a mark says when it is pointed at. */
export interface Note extends Remark {
  meant?: string;
}

const replace = StateEffect.define<DecorationSet>();

/** They move with the text as it is edited, until the next render's take their place. */
export const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, { effects, changes }) => effects.find((effect) => effect.is(replace))?.value ?? old.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export function mark({ view, start }: Template, answer?: FileMarks): void {
  const { doc } = view.state;
  const ranges: Range<Decoration>[] = [];
  const add = (span: Span, name: string, note: Note): void => {
    const to = Math.min(span.to + start, doc.length);
    if (span.from + start < to) ranges.push(Decoration.mark({ class: name, note }).range(span.from + start, to));
  };
  let hinted = 0;
  for (const unreached of answer?.unreached ?? []) {
    add(unreached, "unreached", unreached.reason);
    const line = doc.lineAt(Math.min(unreached.from + start, doc.length));
    // Within one line, the test is in plain sight.
    if (!unreached.hint || unreached.to + start <= line.to || line.number === hinted) continue;
    ranges.push(Decoration.line({ attributes: { "data-hint": unreached.hint } }).range(line.from));
    hinted = line.number;
  }
  for (const key of answer?.misspelt ?? []) add(key, "misspelt", { text: key.message, meant: key.meant });
  view.dispatch({ effects: replace.of(Decoration.set(ranges, true)) });
}

/** The notes of the marks at `position`, that of a misspelt key first. */
export function notesAt(state: EditorState, position: number): (Note & Span)[] {
  const notes: (Note & Span)[] = [];
  state.field(marks).between(position, position, (from, to, { spec }) => {
    if (spec.note) notes[spec.note.meant ? "unshift" : "push"]({ ...spec.note, from, to });
  });
  return notes;
}
