// The table of the fields in which environments differ.
import { button, h } from "../dom.js";

interface At {
  file: string;
  line: number;
  source: string;
}

interface Cell {
  text: string;
  at: At[];
}

/** As `chartroom compare -o json` prints it. */
interface Row {
  object: string;
  objectRef: unknown;
  path?: string;
  in: Record<string, Cell>;
  notIn?: Record<string, Cell>;
}

type Jump = (at: At) => void;

const PAGE = 300;
const MAX_CELL_LINES = 4;

/** Lets a long path or name break after its dots and slashes, and not within a word. */
const breakable = (text: string): (Node | string)[] => text.split(/(?<=[./])|(?=\[)/).flatMap((it) => [it, h("wbr")]);

const own = (cells: Record<string, Cell> | undefined, name: string): Cell | undefined =>
  cells && Object.hasOwn(cells, name) ? cells[name] : undefined;

function cell(row: Row, name: string, isOdd: (text: string) => boolean, jump: Jump): HTMLElement {
  const present = own(row.in, name);
  const shown = present ?? own(row.notIn, name);
  const made = h(present ? "td" : "td.absent");
  made.dataset.environment = name;
  if (!shown) return made;
  const lines = shown.text.split("\n");
  const more = lines.length > MAX_CELL_LINES + 1 ? lines.splice(MAX_CELL_LINES) : [];
  const text = h(present && row.path ? "code" : "span", lines.join("\n"));
  made.classList.toggle("odd", isOdd(shown.text));
  made.append(text);
  if (more.length > 0) {
    const rest = button("button.link", `${more.length} more lines…`, () => {
      text.textContent = shown.text;
      rest.remove();
    });
    made.append(rest);
  }
  const [at] = shown.at;
  if (at) {
    const place = button("button.link.decider", "", () => jump(at));
    // The chart and its user may each have a values.yaml.
    const whose = at.source === "chart" && at.file === "values.yaml" ? "chart's " : "";
    place.append(at.source === "set" ? at.file : `${whose}${at.file}:${at.line}`);
    place.title = `Show the line that decides this in ${name}`;
    made.append(place);
  }
  return made;
}

function line(row: Row, names: string[], jump: Jump): HTMLElement {
  const texts = names.map((name) => (own(row.in, name) ?? own(row.notIn, name))?.text);
  // Where most environments agree, the others stand out.
  const countOf = (text?: string): number => texts.filter((other) => other === text).length;
  const most = Math.max(...texts.map(countOf));
  const label = row.path ? h("code", ...breakable(row.path)) : "The object";
  const cells = names.map((name) => cell(row, name, (text) => countOf(text) < most, jump));
  return h("tr", Object.assign(h("th", label), { scope: "row" }), ...cells);
}

function table(names: string[], rows: Row[], limit: number, jump: Jump): HTMLElement {
  const heading = ["Field", ...names].map((name) => Object.assign(h("th", name), { scope: "col" }));
  const made = h("table", h("thead", h("tr", ...heading)));
  made.setAttribute("aria-label", "Fields that differ");
  made.style.setProperty("--columns", String(names.length));
  let object = "";
  for (const row of rows.slice(0, limit)) {
    if (object !== JSON.stringify(row.objectRef)) {
      object = JSON.stringify(row.objectRef);
      const title = Object.assign(h("th", ...breakable(row.object)), { colSpan: names.length + 1, scope: "rowgroup" });
      made.append(h("tbody", h("tr.object", title)));
    }
    made.lastElementChild?.append(line(row, names, jump));
  }
  return made;
}

const message = (title: string, hint: string): HTMLElement => h("div.empty", h("p", title), h("div.hint", hint));

/** Fills `parent` with the table that `json` holds, or else says that there is a `problem`. */
export function drawComparison(parent: HTMLElement, json: string, problem: string, jump: Jump): void {
  parent.setAttribute("aria-busy", "false");
  if (!json) return parent.replaceChildren(message("The environments cannot be compared", problem));
  const { environments, rows } = JSON.parse(json) as { environments: string[]; rows: Row[] };
  if (rows.length === 0) {
    const hint = "The fields in which their manifests differ appear here.";
    return parent.replaceChildren(message("The environments deploy the same", hint));
  }
  const draw = (limit: number): void => {
    parent.dataset.limit = String(limit);
    parent.replaceChildren(table(environments, rows, limit, jump));
    if (rows.length > limit) {
      parent.append(button("button.link.more", `${rows.length - limit} more…`, () => draw(limit + PAGE)));
    }
  };
  draw(Number(parent.dataset.limit ?? PAGE));
}
