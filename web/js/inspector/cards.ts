// Draws the values of an expression, and what is known of a named template.
import { type Child, element } from "../dom.js";
import type { FileLine, NamedTemplate, PartValue, Runs, RunValue, Template } from "./answers.js";
import { button, count, place, remark } from "./parts.js";
import { showLines } from "./lists.js";

/** Asks the same again, from this run on. */
export type Again = (firstRun: number) => void;

const NAMED_CALLERS = 2;
/** The last page may have a single run. */
const LEAST_STEP = 50;

function callers(lines: FileLine[]): Child[] {
  if (lines.length > NAMED_CALLERS) {
    return ["from ", button(count(lines.length, "place"), () => void showLines("The lines that led here", lines))];
  }
  return lines.flatMap((line, index) => [index ? ", " : "from ", place(line)]);
}

function run({ first, last, callers: lines, goType, text }: RunValue, total: number): HTMLElement {
  const some = first === last ? `Run ${first}` : `Runs ${first}–${last}`;
  const times = last - first + 1 < total ? some : total > 1 && `All ${count(total, "run")}`;
  const facts = [[times], [goType !== "<nil>" && goType], callers(lines)].filter((fact) => fact[0]);
  const about = element("p", "hint", ...facts.flatMap((fact, index) => [index > 0 && " · ", ...fact]));
  return element("li", "", about, element("pre", goType ? "" : "at-fault", text));
}

export function runs(template: Template, { total, values, ...rest }: Runs, again: Again): Child[] {
  if (rest.remark) return [remark(rest.remark)];
  const { choices } = template;
  const start = (values[0]?.first ?? 1) - 1;
  const end = values.at(-1)?.last ?? 0;
  const page = end - start;
  const toggleSecrets = (): void => {
    choices.showSecrets = !choices.showSecrets;
    again(start);
  };
  const controls = [
    page < total && element("span", "", `Runs ${start + 1}–${end} of ${total.toLocaleString("en")}`),
    start > 0 && button("Earlier", () => again(Math.max(start - Math.max(page, LEAST_STEP), 0))),
    end < total && button("Later", () => again(end)),
    end + page < total && button("Last", () => again(total - values.length)),
    (rest.isMasked || choices.showSecrets) && button(`${rest.isMasked ? "Show" : "Hide"} secrets`, toggleSecrets),
  ];
  const list = element("ol", "runs", ...values.map((value) => run(value, total)));
  list.tabIndex = 0;
  list.ariaLabel = "Values";
  return [list, controls.some(Boolean) && element("p", "hint controls", ...controls)];
}

export function showUses({ label, template }: PartValue): void {
  if (template) void showLines(`Uses of ${label}`, template.uses, label);
}

function named(part: PartValue, { definitions, uses }: NamedTemplate): Child[] {
  const [first, ...others] = definitions;
  const showAll = (): void => void showLines(`Definitions of ${part.label}`, definitions, part.label);
  const defined = first ? ["Defined in ", place(first)] : ["No file defines it."];
  return [
    element(
      "p",
      "",
      ...defined,
      others.length > 0 && ", which replaces ",
      others.length > 0 && button(count(others.length, "other"), showAll),
    ),
    uses.length > 0 &&
      element(
        "p",
        "",
        button(count(uses.length, "use"), () => showUses(part)),
      ),
  ];
}

/** The card of the part at `position`. It redraws itself for other runs. */
export function partCard(template: Template, position: number, first: PartValue): HTMLElement {
  const card = element("div", "part");
  const again = (firstRun: number): void =>
    void template.part(position, firstRun).then((answer) => answer?.Ok && draw(answer.Ok));
  function draw(part: PartValue): void {
    const body = part.template ? named(part, part.template) : part.runs ? runs(template, part.runs, again) : [];
    card.replaceChildren(...element("div", "", element("code", "label", part.label), ...body).childNodes);
  }
  draw(first);
  return card;
}
