// The list of saved work. It is a script of its own, fetched when it is first opened, so it is handed what holds state.
import { element } from "../dom.js";
import type * as Database from "./database.js";
import type * as List from "./entries.js";

function button(text: string, subject: string, onclick: () => void): HTMLButtonElement {
  const made = element("button", { onclick }, text);
  made.setAttribute("aria-label", `${text} ${subject}`);
  return made;
}

function origin(place: string): string {
  if (place.startsWith("review ")) return "a shared review";
  // Flags and queries may hold passwords.
  return place.startsWith("serve ") ? `chartroom ${place.replace(/ (-f|--set).*/s, "")}` : place.replace(/[ ?].*/s, "");
}

function details({ savedAt, values, place, before }: List.Entry): string {
  const time = savedAt && new Date(savedAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return [before && `Before: ${before}`, time, values.join(", "), origin(place)].filter(Boolean).join(" · ");
}

class SavedWork {
  chosen?: List.Entry;
  readonly dialog = element("dialog", { className: "saved-work" });
  private readonly refusal = element("p", { className: "at-fault", hidden: true });
  private readonly rows = new Map<List.Entry, HTMLElement>();
  private readonly deleted = new Set<List.Entry>();

  constructor(
    private readonly list: typeof List,
    private readonly database: typeof Database,
    private readonly all: List.Entry[],
    private readonly shownKey: string,
  ) {}

  async draw(): Promise<void> {
    const { dialog } = this;
    const listOf = async (label: string, entries: List.Entry[]): Promise<HTMLElement> => {
      const made = element("ul", {}, ...(await Promise.all(entries.map((entry) => this.row(entry)))));
      made.setAttribute("aria-label", label);
      return made;
    };
    const work = this.all.filter(({ versionOf }) => !versionOf);
    const versions = this.all.filter(({ versionOf }) => versionOf);
    const about =
      "Your work is saved in this browser as you type. Pasted Secrets are kept only until their tab closes.";
    const content = element("div", { className: "content" }, element("p", { className: "hint" }, about), this.refusal);
    content.append(work.length > 0 ? await listOf("Work", work) : element("p", {}, "Nothing is saved yet."));
    if (versions.length > 0) {
      const summary = element("summary", {}, `Earlier versions (${versions.length})`);
      content.append(element("details", {}, summary, await listOf("Earlier versions", versions)));
    }
    const close = element("button", { onclick: () => dialog.close() }, "Close");
    const heading = [element("h2", {}, "Saved work"), element("span", { className: "spacer" }), close];
    dialog.append(element("div", { className: "bar" }, ...heading), content);
    dialog.setAttribute("aria-label", "Saved work");
    this.refusal.setAttribute("role", "alert");
    dialog.onmousedown = ({ target, detail }): void => {
      if (target === dialog && detail < 2) dialog.close();
    };
  }

  private attempt(work: Promise<unknown>): void {
    this.refusal.hidden = true;
    work.catch((error?: Error) => {
      this.refusal.textContent = `The browser's storage refused that. ${error?.message ?? ""}`;
      this.refusal.hidden = false;
    });
  }

  private async row(entry: List.Entry): Promise<HTMLElement> {
    const { key, title } = entry;
    const given = await this.database.readRecord<string>(`name ${key}`).catch(() => undefined);
    const field = element("input", { value: given ?? "", placeholder: title, title: "Name it", maxLength: 100 });
    field.setAttribute("aria-label", `Name of ${title}`);
    field.oninput = (): void =>
      this.attempt(this.database.writeRecords([[`name ${key}`, field.value.trim() || undefined]]));
    const name = given ?? title;
    const open = button("Open", name, () => {
      this.chosen = entry;
      this.dialog.close();
    });
    const download = async (): Promise<void> => this.list.downloadDraft((await this.list.readDraft(key)) ?? {});
    const hint = (given ? `${title} · ` : "") + details(entry);
    const row = element(
      "li",
      {},
      entry.versionOf ? element("strong", {}, title) : field,
      key === this.shownKey ? element("span", { className: "badge" }, "on show") : open,
      button("Download", name, () => this.attempt(download())),
      button("Delete", name, () => this.attempt(this.delete(entry, field.value || title))),
      element("p", { className: "hint" }, hint),
    );
    this.rows.set(entry, row);
    return row;
  }

  /** Deletes work with its earlier versions and comments. Until the dialog closes, that can be undone. */
  private async delete(entry: List.Entry, name: string): Promise<void> {
    const { list, database, deleted, rows } = this;
    const going = this.all.filter((it) => !deleted.has(it) && (it === entry || it.versionOf === entry.key));
    const staying = this.all.filter((it) => !deleted.has(it) && !going.includes(it));
    const reviews = going.map(({ review }) => review).filter((id) => id && !staying.some((it) => it.review === id));
    const keys = [...going.flatMap(({ key }) => list.recordsOf(key)), ...reviews.map((id) => `comments ${id}`)];
    const records = await Promise.all(
      keys.map(async (key): Promise<[string, unknown]> => [key, await database.readRecord(key)]),
    );
    const waiting = list.unsaved.get(entry.key);
    const mark = (isDeleted: boolean): void => {
      for (const it of going) {
        deleted[isDeleted ? "add" : "delete"](it);
        rows.get(it)?.toggleAttribute("hidden", isDeleted);
      }
    };
    const undo = async (): Promise<void> => {
      await database.writeRecords(records);
      if (waiting) list.unsaved.set(entry.key, waiting);
      mark(false);
      gap.remove();
      rows.get(entry)?.querySelector("button")?.focus();
    };
    const offer = button("Undo", `deleting ${name}`, () => this.attempt(undo()));
    const gap = element("li", { className: "deleted" }, element("span", {}, `Deleted ${name}.`), offer);
    await list.deleteRecords(keys);
    mark(true);
    rows.get(entry)?.after(gap);
    offer.focus();
  }
}

/** Gives the work that the user chose to open, if any, once the dialog closes. */
export async function showSavedWork(
  list: typeof List,
  database: typeof Database,
  shownKey: string,
): Promise<List.Entry | undefined> {
  const saved = new SavedWork(list, database, await list.entries(), shownKey);
  await saved.draw();
  document.body.append(saved.dialog);
  saved.dialog.showModal();
  await new Promise((resolve) => saved.dialog.addEventListener("close", resolve));
  saved.dialog.remove();
  return saved.chosen;
}
