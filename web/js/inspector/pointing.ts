// What the inspector says of one position in a template, on hover and in its panel.
import { element } from "../dom.js";
import type { EditorView, Tooltip } from "@codemirror/view";
import { type PartValue, type Span, Template } from "./answers.js";
import { partCard } from "./cards.js";
import { button, remark } from "./parts.js";
import { type Note, notesAt } from "./marks.js";

export type HoverSource = (view: EditorView, position: number, side: number) => Promise<Tooltip | null>;

function correction(view: EditorView, note: Note & Span): HTMLElement {
  const { doc } = view.state;
  const changes = { from: note.from, to: note.to, insert: note.meant };
  const change = (): void => {
    if (view.state.doc === doc) view.dispatch({ changes, userEvent: "input" });
    view.focus();
  };
  const made = remark(note);
  made.append(" ", button("Change it", change));
  return made;
}

/** The sections for `position`, where `part` is. */
export function sections(template: Template, position: number, part?: PartValue): HTMLElement[] {
  const { view } = template;
  const notes = notesAt(view.state, position);
  const misspelt = notes.filter(({ meant }) => meant).map((note) => correction(view, note));
  const reasons = notes.filter(({ meant }) => !meant).map(remark);
  return [...misspelt, ...(part ? [partCard(template, position, part)] : reasons.slice(0, 1))];
}

/** Puts the inspector's sections above what `documented` says of a value or a function. */
export function hovering(file: string, documented: HoverSource): HoverSource {
  return async (view, position, side) => {
    const template = new Template(view, file);
    const at = side < 0 ? Math.max(position - 1, 0) : position;
    const [answer, docs] = await Promise.all([template.part(at), documented(view, position, side)]);
    if (!answer) return null;
    const part = answer.Ok;
    const own = sections(template, at, part);
    if (own.length === 0) return docs;
    const card = docs?.create(view).dom;
    if (part && card?.querySelector("pre")) {
      // A value that the render did read needs no second telling, which would not be masked either.
      const repeated = part.runs?.total ? ":scope > :is(code, pre)" : ":scope > code";
      for (const child of card.querySelectorAll(repeated)) child.remove();
    }
    const dom = element("div", "inspected", ...own, card?.hasChildNodes() && card);
    const word = view.state.wordAt(at);
    const line = view.state.doc.lineAt(at);
    // Within a chain or a call, another word has another value, so the card is for this word alone.
    const span = part?.template ? { from: part.from + template.start, to: part.to + template.start } : word;
    const { from, to } = span ?? { from: at, to: Math.min(at + 1, line.to) };
    return { pos: from, end: to, above: true, create: () => ({ dom }) };
  };
}
