// Dialogs that list lines of the chart: the matches of a search in all files, and the uses of a template.
import { type Child, element } from "../dom.js";
import type { FileLine } from "./answers.js";
import { button, count, styled } from "./parts.js";
import { link } from "./link.js";

interface Matches {
  lines: FileLine[];
  total: number;
}

let lastSearch = "";

function highlighted(text: string, wanted: string): Child[] {
  const folded = /[A-Z]/.test(wanted) ? text : text.replaceAll(/[A-Z]/g, (letter) => letter.toLowerCase());
  const from = wanted ? folded.indexOf(wanted) : -1;
  const to = from + wanted.length;
  return from < 0 ? [text] : [text.slice(0, from), element("mark", "", text.slice(from, to)), text.slice(to)];
}

class LineList {
  readonly dialog = element("dialog", "line-list");
  readonly tally = element("output", "hint");
  private readonly list = element("div", "lines");

  constructor(title: string, field?: HTMLElement) {
    const { dialog } = this;
    const close = button("Close", () => dialog.close(), "");
    dialog.append(element("div", "bar", field ?? element("h2", "", title), this.tally, close), this.list);
    dialog.setAttribute("aria-label", title);
    dialog.onclose = (): void => dialog.remove();
    dialog.onmousedown = ({ target, detail }): void => {
      if (target === dialog && detail < 2) dialog.close();
    };
    dialog.onkeydown = (event): void => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      const stops = [...dialog.querySelectorAll<HTMLElement>("input, .lines button")];
      stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
    };
    document.body.append(dialog);
    dialog.showModal();
  }

  show(lines: FileLine[], wanted: string): void {
    const rows = lines.flatMap(({ file, line, text }, index) => {
      const row = element(
        "button",
        "",
        element("span", "hint", `${line}`),
        element("code", "", ...highlighted(text, wanted)),
      );
      row.title = `${file}:${line}`;
      row.onclick = (): void => {
        this.dialog.close();
        link.subject?.open(file, line);
      };
      return file === lines[index - 1]?.file ? [row] : [element("h3", "", file), row];
    });
    this.list.replaceChildren(...rows);
    this.list.scrollTop = 0;
  }

  get first(): HTMLElement | null {
    return this.list.querySelector("button");
  }
}

export async function showLines(title: string, lines: FileLine[], wanted = ""): Promise<void> {
  await styled;
  const list = new LineList(title);
  list.tally.textContent = count(lines.length, "line");
  list.show(lines, wanted);
  list.first?.focus();
}

export async function search(text = lastSearch): Promise<void> {
  await styled;
  if (document.querySelector("dialog.line-list")) return;
  const title = "Search all files";
  const field = Object.assign(element("input", ""), { placeholder: title, ariaLabel: title, spellcheck: false });
  field.value = text.split("\n")[0] ?? "";
  const list = new LineList(title, field);
  let shown: string | undefined;
  let searching = Promise.resolve();

  async function catchUp(): Promise<void> {
    const { subject } = link;
    const wanted = field.value;
    if (!subject || wanted === shown) return;
    lastSearch = shown = wanted;
    subject.prepare();
    const { Ok, Err } = await subject.engine.ask<Matches>({ full: { search: wanted } });
    const { lines = [], total = 0 } = Ok ?? {};
    const tally = `${lines.length < total ? `The first ${lines.length} of ` : ""}${count(total, "line")}`;
    list.tally.textContent = Err?.message ?? (wanted && tally);
    list.show(lines, wanted);
  }

  const update = (): Promise<void> => (searching = searching.then(catchUp));
  field.oninput = update;
  field.onkeydown = (event): void => {
    if (event.key !== "Enter") return;
    // Or the key would reach the editor that focus goes to.
    event.preventDefault();
    void update().then(() => list.first?.click());
  };
  field.select();
  await update();
}
