// Draws the list of releases, and the bar above the one that is open. All that a repository says is set as text.
import { type Child, element } from "../dom.js";
import type { List, Note, Row } from "./sources.js";

declare const RELEASES_CSS: string;

const ROWS_PER_PAGE = 200;
const NOTES_PER_ROW = 3;
/** A list that is no longer than this has no search field. */
const FEW_ROWS = 8;

const TOOLS: Record<string, string> = { flux: "Flux", argocd: "Argo CD", skaffold: "Skaffold" };

/** What the view draws. */
export interface State {
  list?: List;
  /** The key of the release that is open. */
  current?: string;
  isListShown: boolean;
  isFollowed: boolean;
  canClose: boolean;
  hasWork: boolean;
  /** Whether the open release differs from its files. */
  differs: boolean;
  activity?: string;
  fault?: string;
  /** Words on each release's comments and ticks. */
  progress(row: Row): string[];
}

export interface Actions {
  show(key: string): void;
  showList(isShown: boolean): void;
  reset(): void;
  download(): void;
  close(): void;
}

/** `name` finds it again for the focus, once it has been drawn anew. */
function button(name: string, className: string, onclick: (() => void) | undefined, ...children: Child[]): HTMLElement {
  const made = Object.assign(element("button", className, ...children), { onclick, disabled: !onclick });
  made.dataset.name = name;
  return made;
}

function labelled<T extends Element>(made: T, label: string, role?: string): T {
  made.setAttribute("aria-label", label);
  if (role) made.setAttribute("role", role);
  return made;
}

const prose = (text: string): Child[] =>
  text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));

function notes(all: Note[], most: number = all.length): Child {
  const note = ({ severity, message, at }: Note): HTMLElement =>
    element("li", severity, element("b", "", severity), " ", ...prose(message), " ", at && element("span", "at", at));
  const more = all.length > most && element("li", "hint", `and ${all.length - most} more`);
  return all.length > 0 && element("ul", "notes", ...all.slice(0, most).map(note), more);
}

const where = ({ source, target }: Row): string => [TOOLS[source] ?? source, target].filter(Boolean).join(" · ");

export const isNotable = (row: Row): boolean =>
  row.action !== "none" || row.notes.some(({ severity }) => severity !== "info");

export class View {
  private readonly root = document.getElementById("releases") as HTMLElement;
  private readonly bar = labelled(element("nav", "bar release-bar"), "Releases");
  private readonly page = labelled(element("section", "release-list"), "List of releases");
  private readonly fault = element("p", "notice error");
  private readonly head = element("div", "head");
  private readonly search = labelled(element("input", ""), "Search the releases");
  private readonly rows = element("div", "");
  private most = ROWS_PER_PAGE;
  private showsUnchanged = false;
  private state?: State;

  constructor(private readonly actions: Actions) {
    const styles = new CSSStyleSheet();
    styles.replaceSync(RELEASES_CSS);
    document.adoptedStyleSheets.push(styles);
    this.fault.setAttribute("role", "alert");
    Object.assign(this.search, { type: "search", placeholder: "Search the releases" });
    this.search.oninput = (): void => this.draw();
    this.page.append(element("div", "", this.head, this.search, this.rows));
  }

  clear(): void {
    this.root.replaceChildren();
    this.search.value = "";
  }

  draw(state: State | undefined = this.state): void {
    if (!state) return;
    this.state = state;
    const focused = this.root.contains(document.activeElement) && (document.activeElement as HTMLElement).dataset.name;
    const wasListShown = this.page.isConnected && !this.page.hidden;
    if (!this.page.isConnected) this.root.append(this.fault, this.bar, this.page);
    this.fault.replaceChildren(element("span", "", ...prose(state.fault ?? "")));
    this.fault.hidden = !state.fault;
    this.bar.hidden = state.isListShown;
    this.page.hidden = !state.isListShown;
    if (state.isListShown) this.drawList(state);
    else this.drawBar(state);
    const turned = state.isListShown ? state.current : "list";
    const name = focused && wasListShown !== state.isListShown ? turned : focused;
    const buttons = (state.isListShown ? this.page : this.bar).querySelectorAll("button");
    if (name) [...buttons].find(({ dataset }) => dataset.name === name)?.focus({ preventScroll: name === focused });
  }

  private drawBar({ list, current, differs, activity }: State): void {
    const { actions } = this;
    const row = list?.releases.find(({ key }) => key === current);
    const alike = list?.releases.filter((it) => it.opens && row && isNotable(it) === isNotable(row)) ?? [];
    const index = alike.findIndex(({ key }) => key === current);
    const step = (label: string, sign: string, to?: Row): HTMLElement =>
      labelled(button(label, "square", to && ((): void => actions.show(to.key)), sign), label);
    const bar = element(
      "div",
      "",
      button("list", "link", () => actions.showList(true), "All releases"),
      row && element("strong", "", row.label),
      row && element("span", `badge ${row.action}`, row.action === "none" ? "unchanged" : row.action),
      row && element("span", "hint wide-only", [where(row), row.at].join(" · ")),
      element("span", "spacer"),
      activity && labelled(element("progress", "late"), activity),
      row && differs && element("span", "differs", "Edited here only"),
      row && differs && button("reset", "link", actions.reset, "Drop edits"),
      index >= 0 &&
        alike.length > 1 &&
        element(
          "span",
          "steps-between",
          step("Previous release", "‹", alike[index - 1]),
          `${index + 1} of ${alike.length}`,
          step("Next release", "›", alike[index + 1]),
        ),
    );
    this.bar.replaceChildren(...bar.childNodes);
  }

  private drawList(state: State): void {
    const { list, activity } = state;
    const { actions } = this;
    const hasFile = list?.releases.some(({ opens }) => opens);
    const download = button("download", "outlined", activity ? undefined : actions.download, "Download review");
    download.title = "One file with the releases that change, and the comments and ticks, without what looks secret";
    const about = [list?.title, state.isFollowed && !state.fault && "following the files as they are saved"];
    this.head.replaceChildren(
      element(
        "div",
        "",
        element("h2", "", list?.verdict ?? (state.fault ? "No releases to show" : "Reviewing the releases…")),
        element("p", "hint", about.filter(Boolean).join(", ")),
      ),
      element(
        "div",
        "tools",
        activity && labelled(element("progress", "late"), activity),
        hasFile && download,
        state.hasWork && !state.current && button("back", "", () => actions.showList(false), "Back to your work"),
        state.canClose && button("close", "", actions.close, "Close"),
      ),
    );
    this.page.setAttribute("aria-busy", String(Boolean(activity)));
    const all = list?.releases ?? [];
    this.search.hidden = all.length <= FEW_ROWS;
    const wanted = this.search.hidden ? "" : this.search.value.trim().toLowerCase();
    const found = all.filter((it) => [it.label, where(it), it.chart, it.at].join(" ").toLowerCase().includes(wanted));
    const isFirst = (row: Row): boolean => Boolean(wanted) || isNotable(row) || state.progress(row).length > 0;
    const others = found.filter((row) => !isFirst(row));
    const folded = element(
      "details",
      "",
      element("summary", "", `${others.length} unchanged release${others.length === 1 ? "" : "s"}`),
      this.showsUnchanged && this.list("Unchanged releases", others, state),
    );
    folded.open = this.showsUnchanged;
    folded.ontoggle = (): void => {
      if (folded.open === this.showsUnchanged) return;
      this.showsUnchanged = folded.open;
      if (folded.childElementCount === 1) folded.append(this.list("Unchanged releases", others, state));
    };
    const body = element(
      "div",
      "",
      list?.notes.length ? labelled(element("section", "unread", notes(list.notes)), "Not read") : undefined,
      this.list("Releases", found.filter(isFirst), state),
      wanted && found.length === 0 && element("p", "hint", "No release matches."),
      others.length > 0 && folded,
    );
    this.rows.replaceChildren(...body.childNodes);
  }

  private list(label: string, rows: Row[], state: State): HTMLElement {
    const showMore = (): void => {
      this.most += ROWS_PER_PAGE;
      this.draw();
    };
    const more = button(`more ${label}`, "link", showMore, `Show more of the ${rows.length}`);
    const items = rows.slice(0, this.most).map((row) => this.row(row, state));
    return labelled(element("ul", "rows", ...items, rows.length > this.most && element("li", "", more)), label);
  }

  private row(row: Row, state: State): HTMLElement {
    const { key, action } = row;
    const name = row.opens ? button(key, "link", () => this.actions.show(key), row.label) : row.label;
    const item = element(
      "li",
      row.notes[0]?.severity ?? "",
      element("div", "name", element("strong", "", name), element("span", "hint", where(row))),
      element("span", `badge ${action}`, action === "none" ? "unchanged" : action),
      element("div", "chart", row.chart, element("span", "hint", row.at)),
      element(
        "div",
        "result",
        element("span", "", ...prose(row.headline), row.losesData && element("b", "at-fault", " May lose data.")),
        element("span", "hint", state.progress(row).join(" · ")),
      ),
      notes(row.notes, NOTES_PER_ROW),
    );
    if (key === state.current) item.setAttribute("aria-current", "true");
    return item;
  }
}
