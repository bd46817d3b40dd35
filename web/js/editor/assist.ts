// Completion and hover for values and functions. The worker knows them; this finds what the cursor is on.
import {
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import type { Extension, Text } from "@codemirror/state";
import { hoverTooltip, type Tooltip } from "@codemirror/view";
import type { Engine } from "../engine.js";
import type { HoverSource } from "../inspector/pointing.js";
import { KEYWORDS, type Syntax } from "./language.js";
import { askSchema, completeValue, typeOf } from "./schema.js";

interface FunctionDoc {
  name: string;
  usage: string;
  summary: string;
}

interface ValueDoc {
  preview?: string;
  keys: { name: string; brief: string }[];
}

interface Hover {
  origin?: string;
  comment?: string;
  kind?: string;
}

/** What the word that ends at a position names. */
type Subject = { word: string } & ({ kind: "value"; parents: string[] } | { kind: "function" } | { kind: "object" });

const OBJECTS = ["Values", "Release", "Chart", "Capabilities", "Files", "Template", "Subcharts"];
const LOOK_BACK = 2000;
const SCHEMA_PATIENCE_MS = 150;

function subjectInAction(doc: Text, end: number, dialect: "go" | "jinja"): Subject | undefined {
  const action = /\{[{%]((?:(?![%}]\}|\{[{%]).)*)$/s.exec(doc.sliceString(Math.max(0, end - LOOK_BACK), end))?.[1];
  if (action === undefined || /^[-\s]*\/\*/.test(action)) return undefined;
  const [, chain = "", word = ""] = /([\w$.]*?)(\w*)$/.exec(action) ?? [];
  const parents = /(?:^|\.)Values\.(.*)$/.exec(chain)?.[1];
  if (parents !== undefined) return { kind: "value", word, parents: parents.split(".").slice(0, -1) };
  if (action.replaceAll(/"(?:[^"\\]|\\.)*"/g, "").includes('"')) return undefined;
  if (dialect === "go" && /^\$?\.$/.test(chain)) return { kind: "object", word };
  if (chain) return undefined;
  return { kind: dialect === "jinja" && /^[A-Z]/.test(word) ? "object" : "function", word };
}

/** In a values file, the key at `end` and the less indented keys above it. */
function subjectInValues(doc: Text, end: number): Subject | undefined {
  const line = doc.lineAt(end);
  const [, indent, word] = /^( *)(\w[\w./-]*|)$/.exec(doc.sliceString(line.from, end)) ?? [];
  if (indent === undefined || word === undefined) return undefined;
  const parents: string[] = [];
  for (let number = line.number - 1, depth = indent.length; number > 0 && depth > 0; number--) {
    const { text } = doc.line(number);
    const column = text.search(/\S/);
    if (column < 0 || column >= depth || text[column] === "#") continue;
    const key = /^ *["']?([\w./-]+)["']?:\s*(?:#.*)?$/.exec(text)?.[1];
    if (!key) return undefined;
    parents.unshift(key);
    depth = column;
  }
  return { kind: "value", word, parents };
}

function card(title: string, body: string, bodyTag: "p" | "pre"): HTMLElement {
  const element = Object.assign(document.createElement("div"), { className: "card" });
  element.append(
    Object.assign(document.createElement("code"), { textContent: title }),
    Object.assign(document.createElement(bodyTag), { textContent: body }),
  );
  return element;
}

/** `source` is the file as the protocol names it. `extend` adds to what hovering shows. */
export function assist(
  engine: Engine,
  source: unknown,
  { actions }: Syntax,
  extend = (own: HoverSource): HoverSource => own,
): Extension {
  let library: FunctionDoc[] | undefined;
  const functions = async (): Promise<FunctionDoc[]> =>
    (library ??= (await engine.ask<FunctionDoc[]>("functions")).Ok) ?? [];
  const value = async (path: string[]): Promise<ValueDoc | undefined> =>
    (await engine.ask<ValueDoc>({ value: { from: source, path } })).Ok;
  const subjectAt = (doc: Text, end: number): Subject | undefined =>
    actions ? subjectInAction(doc, end, actions) : subjectInValues(doc, end);

  async function options(subject: Subject): Promise<Completion[]> {
    if (subject.kind === "object") return OBJECTS.map((label) => ({ label }));
    if (subject.kind === "value") {
      // The schema's keys come with the full worker, which completion does not wait long for.
      const late = new Promise<undefined>((resolve) => setTimeout(resolve, SCHEMA_PATIENCE_MS));
      const schema = Promise.race([askSchema(engine, source, subject.parents), late]);
      const keys = (await value(subject.parents))?.keys ?? [];
      const others = (await schema)?.keys.filter((key) => keys.every(({ name }) => name !== key)) ?? [];
      keys.push(...others.map((name) => ({ name, brief: "" })));
      // A template can follow a dot only with an identifier.
      const usable = keys.filter(({ name }) => !actions || /^\w+$/.test(name));
      return usable.map(({ name, brief }) => ({ label: name, detail: brief }));
    }
    const documented = (await functions()).map(({ name, usage, summary }) => ({
      label: name,
      detail: usage.replace(/^\S+ ?/, ""),
      info: summary,
    }));
    return [...documented, ...KEYWORDS[actions ?? "go"].map((label) => ({ label, boost: 1 }))];
  }

  async function complete({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> {
    const subject = subjectAt(state.doc, pos);
    if (!subject || !(explicit || subject.word || state.sliceDoc(pos - 1, pos) === ".")) return null;
    return { from: pos - subject.word.length, options: await options(subject), validFor: /^\w*$/ };
  }

  const completeOption = (context: CompletionContext): Promise<CompletionResult | null> =>
    completeValue(context, (end) => {
      const key = actions ? undefined : subjectInValues(context.state.doc, end);
      return key?.kind === "value" ? askSchema(engine, source, [...key.parents, key.word]) : undefined;
    });

  async function describe(subject: Subject): Promise<HTMLElement | undefined> {
    if (subject.kind === "value") {
      const path = [...subject.parents, subject.word];
      const story = engine.explainer().ask<Hover>({ full: { ask: { hover: { from: source, path } } } });
      const element = card(`.Values.${path.join(".")}`, (await value(path))?.preview ?? "not set", "pre");
      const { origin, comment, kind } = (await story).Ok ?? {};
      const schema = await askSchema(engine, source, path);
      for (const textContent of [typeOf(schema, kind), origin, comment ?? schema?.description].filter(Boolean)) {
        element.append(Object.assign(document.createElement("p"), { className: "hint", textContent }));
      }
      return element;
    }
    const found = subject.kind === "function" && (await functions()).find(({ name }) => name === subject.word);
    return found ? card(found.usage, found.summary, "p") : undefined;
  }

  const documented: HoverSource = async ({ state }, position): Promise<Tooltip | null> => {
    const rest = (actions ? /^\w*/ : /^[\w./-]*(?=:)/).exec(state.sliceDoc(position, state.doc.lineAt(position).to));
    const end = position + (rest?.[0].length ?? 0);
    const subject = rest && subjectAt(state.doc, end);
    const dom = subject?.word && (await describe(subject));
    return dom ? { pos: end - subject.word.length, end, above: true, create: () => ({ dom }) } : null;
  };
  const hover = hoverTooltip(extend(documented), { hideOnChange: true });

  return [autocompletion({ override: [complete, completeOption], icons: false }), hover];
}
