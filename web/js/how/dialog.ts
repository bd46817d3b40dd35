// Asks which values give a field the wanted value. It is a script of its own, fetched when it is first opened. The
// requests and answers are those of crates/model/src/how.rs.
import { element } from "../dom.js";
import type { Engine } from "../engine.js";

interface At {
  file: string;
  line: number;
}

interface Found {
  keys: string[];
  file: string;
  text: string;
  hunks: { heading: string; lines: { change: "same" | "removed" | "added"; text: string }[] }[];
  changes: { object: string; path: string; change: string }[];
  findings: { severity: string; message: string }[];
}

type FieldAnswer =
  "already" | { found: Found; noWay?: never } | { found?: never; noWay: { message: string; at: At[] } };

export interface Subject {
  engine: Engine;
  spec: unknown;
  /** The values file that is on show. */
  file: string;
  object: { kind: string; name: string; skip: number };
  /** The index of a line of the object's text. */
  line: number;
  /** Whether a field is to be added beside that line. */
  isNew: boolean;
}

/** A file's name, its new text and what to call that step; or a place to show. */
export type Outcome = [string, string, string] | At | undefined;

/** A new name can change every object. */
const MAX_CHANGES = 200;

const SIGNS = { same: "  ", removed: "- ", added: "+ " };

/** What was typed and not used, by the field that the dialog opened on. */
const unsent = new Map<string, [string, string]>();

/** The core's sentences set names in backticks, and start in lower case. */
function sentence(text: string, className = ""): HTMLElement {
  const parts = `${text.charAt(0).toUpperCase()}${text.slice(1)}.`.split("`");
  return element("p", { className }, ...parts.map((part, index) => (index % 2 ? element("code", {}, part) : part)));
}

function section(title: string, ...children: Node[]): HTMLElement {
  return element("section", { ariaLabel: title }, element("h3", {}, title), ...children);
}

function edit({ file, hunks }: Found): HTMLElement {
  const lines = hunks.flatMap(({ heading, lines }) => [
    ...(hunks.length > 1 || heading !== "line 1" ? [element("div", { className: "hint" }, heading)] : []),
    ...lines.map(({ change, text }) => element("div", { className: change }, SIGNS[change] + text)),
  ]);
  return section(`The edit to ${file}`, element("pre", { tabIndex: 0 }, ...lines));
}

function otherChanges({ changes }: Found): HTMLElement {
  if (changes.length === 0) return element("p", { className: "hint" }, "Nothing else changes.");
  const rows = changes.slice(0, MAX_CHANGES).flatMap(({ object, path, change }, index) => {
    const isFirst = object !== changes[index - 1]?.object;
    if (!path) return [element("dt", {}, `${object} ${change}`)];
    const row = element("dd", {}, element("code", {}, path), " ", element("span", {}, change));
    return isFirst ? [element("dt", {}, object), row] : [row];
  });
  if (changes.length > MAX_CHANGES) rows.push(element("dt", {}, `and ${changes.length - MAX_CHANGES} more`));
  return section("This also changes", element("dl", { tabIndex: 0 }, ...rows));
}

function refusals({ findings }: Found): HTMLElement[] {
  const isRefused = findings.some(({ severity }) => severity === "error");
  const title = isRefused ? "A cluster would refuse the result" : "A cluster would warn of this";
  const sentences = findings.map(({ message, severity }) => sentence(message, severity === "error" ? "at-fault" : ""));
  return findings.length > 0 ? [section(title, ...sentences)] : [];
}

class HowDialog {
  outcome: Outcome;
  readonly dialog = element("dialog", { className: "how" });
  readonly field = element("input", { required: true, spellcheck: false, autocapitalize: "off" });
  readonly value = element("textarea", { rows: 1, spellcheck: false, autocapitalize: "off" });
  private readonly result = element("div", { className: "result", ariaLive: "polite" });
  private readonly find = element("button", { className: "primary" }, "Find the values");
  /** Counts the questions and the keystrokes, so that a late answer can tell that it is not wanted. */
  private turn = 0;

  constructor(private readonly subject: Subject) {
    const { dialog, field, value, result, find } = this;
    const { object, isNew } = subject;
    const title = isNew ? "Add a field" : "Change a field";
    const labelled = (label: string, control: Node): Node =>
      element("label", { className: "field" }, element("span", {}, label), control);
    const form = element("form", {}, labelled("Field", field), labelled("Wanted value", value), find);
    form.onsubmit = (event): void => {
      event.preventDefault();
      void this.ask();
    };
    form.oninput = (): void => {
      this.turn++;
      this.show();
    };
    value.onkeydown = (event): void => {
      const isOneLine = !value.value.includes("\n") && !event.shiftKey;
      if (event.key !== "Enter" || event.isComposing || !(isOneLine || event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      form.requestSubmit();
    };
    const close = element("button", { onclick: () => dialog.close() }, "Close");
    const name = element("span", { className: "hint" }, `${object.kind}/${object.name}`);
    const bar = element("div", { className: "bar" }, element("h2", {}, title), name, close);
    dialog.append(bar, element("div", { className: "content" }, form, result));
    dialog.ariaLabel = title;
    dialog.onmousedown = ({ target, detail }): void => {
      if (target === dialog && detail < 2) dialog.close();
    };
  }

  private show(...parts: Node[]): void {
    this.result.replaceChildren(...parts);
    this.find.hidden = false;
  }

  private finish(outcome: Outcome): void {
    this.outcome = outcome;
    this.dialog.close();
  }

  private async ask(): Promise<void> {
    const { engine, spec, object, file } = this.subject;
    const turn = ++this.turn;
    const question = { object, field: this.field.value, value: this.value.value, file };
    this.show(element("progress", { className: "late", ariaLabel: "Searching" }));
    const { Ok: answer, Err: problem } = await engine.ask<FieldAnswer>({ full: { how: [spec, question] } });
    if (turn !== this.turn) return;
    if (!answer) return this.show(sentence(problem?.message.replace(/\.$/, "") ?? "", "at-fault"));
    if (answer === "already") return this.show(sentence("the field has that value already"));
    if (answer.found) return this.offer(answer.found);
    const link = (at: At): Node =>
      element("button", { className: "link", onclick: () => this.finish(at) }, `${at.file}:${at.line}`);
    const { message, at } = answer.noWay;
    const places = at.length > 0 ? [section("It is up to this template line", ...at.map(link))] : [];
    this.show(sentence(message), ...places);
  }

  private offer(found: Found): void {
    const { keys, file, text } = found;
    const step = `Set ${keys.length > 3 ? `${keys.length} values` : keys.join(", ")} in ${file}.`;
    const write = element("button", { className: "primary" }, "Make the edit");
    write.onclick = (): void => this.finish([file, text, step]);
    this.show(edit(found), otherChanges(found), ...refusals(found), write);
    this.find.hidden = true;
    write.focus();
  }
}

/** Gives what the user chose, once the dialog closes. */
export async function showHow(subject: Subject): Promise<Outcome> {
  const { engine, spec, object, line, isNew } = subject;
  type OnLine = Record<"field" | "value" | "holder", string> | undefined;
  const { Ok: onLine, Err: problem } = await engine.ask<OnLine>({ full: { fieldOnLine: [spec, object, line] } });
  if (problem) throw new Error(problem.message);
  const { field = "", value = "", holder = "" } = onLine ?? {};
  const start: [string, string] = isNew ? [holder && `${holder}.`, ""] : [field, value];
  const key = JSON.stringify([object, start]);
  const how = new HowDialog(subject);
  [how.field.value, how.value.value] = unsent.get(key) ?? start;
  how.field.placeholder = "spec.template.spec.containers[name=web].image";
  document.body.append(how.dialog);
  how.dialog.showModal();
  if (isNew || !field) {
    how.field.focus();
  } else {
    how.value.focus();
    if (!how.value.value.includes("\n")) how.value.select();
  }
  await new Promise((resolve) => how.dialog.addEventListener("close", resolve));
  how.dialog.remove();
  if (Array.isArray(how.outcome)) unsent.delete(key);
  else unsent.set(key, [how.field.value, how.value.value]);
  return how.outcome;
}
