// The releases of a repository: which one is open, their comments, and following their files.
// This is a script of its own, so it imports only types from the rest of the page.
import type { Discussion, Page, Purpose, Work } from "./page.js";
import { type List, type Row, type Source, type Uploads, countSeen, dropped, served } from "./sources.js";
import { View } from "./view.js";

const SHOW = 0;
const FOLLOW = 1;
const RESET = 2;
const RESUME_EDITED = 3;

const PAUSE_MS = 400;
const TAB_KEY = "chartroom-releases";
/** The last file that was opened. A folder may hold Secrets, so it is not kept. */
const FILE_KEY = "about the releases' file";

/** What outlasts a reload of the tab. */
interface Visit {
  /** The id of the list, if that is of the kept file. */
  file?: string;
  isListShown?: boolean;
  differs?: boolean;
}

function lastVisit(): Visit {
  try {
    return JSON.parse(sessionStorage.getItem(TAB_KEY) ?? "{}") as Visit;
  } catch {
    return {};
  }
}

const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;

export class Releases {
  private source?: Source;
  /** What `chartroom serve` has, which comes back when a dropped file is closed. */
  private own?: Source;
  private list?: List;
  private keptFile?: string;
  private isListShown = false;
  private activity?: string;
  /** Why the user's last wish failed, and why the files are not followed. */
  private refusal?: string;
  private fault?: string;
  /** Tells the latest choice of a release from those that it has overtaken. */
  private choice = 0;
  /** The release whose files the page last got, by the id of its comments. */
  private given?: string;
  private readonly visit = lastVisit();
  private readonly discussions = new Map<string, Discussion>();
  /** For each release with ticks: what they were counted for, and the count. */
  private readonly seen = new Map<string, [string, string]>();
  private readonly view = new View({
    show: (key): void => void this.attempt("Opening the release", () => this.show(key)),
    showList: (isShown): void => this.showList(isShown),
    reset: (): void => void this.attempt("Reading the release", () => this.hand(RESET)),
    download: (): void => void this.attempt("Packing the review", () => this.download()),
    close: (): void => void this.close(),
  });

  constructor(
    private readonly page: Page,
    private work: Work = [{ id: "" }, false, 0],
  ) {
    // Another tab may have added comments.
    addEventListener("focus", () => void (this.isListShown && this.readComments()));
  }

  /** Gives the place to save work for, if `chartroom serve` has a repository. */
  async start(): Promise<string | undefined> {
    const { page, visit } = this;
    const offer = page.hasAgent() ? await page.askAgent("repository/source", {}).catch(() => undefined) : undefined;
    const { place, file } = (offer ?? {}) as { place?: string; file?: string };
    if (place) this.own = file ? dropped(page, [["The review", { text: file }]]) : served(page);
    const kept = visit.file && (await page.database.readRecord<[string, Uploads]>(FILE_KEY).catch(() => undefined));
    if (kept && kept[0] === visit.file) {
      this.keptFile = visit.file;
      this.use(dropped(page, kept[1]), visit.isListShown ?? true);
    } else if (this.own) {
      this.use(this.own, visit.isListShown ?? true);
    }
    return place;
  }

  /** Lists a dropped file or folder. A folder with no more than one plain chart is none of its business. */
  async open(uploads: Uploads): Promise<boolean> {
    const source = dropped(this.page, uploads);
    const [{ id, releases, notes }] = await source.list();
    const isFile = !uploads[0]?.[0].includes("/");
    const isRepository = notes.length > 0 || releases.length > 1 || releases.some((it) => it.source !== "chart");
    if (!isFile && !isRepository) return false;
    this.keptFile = isFile ? id : undefined;
    if (isFile) await this.page.database.writeRecords([[FILE_KEY, [id, uploads]]]).catch(() => {});
    this.use(source, true);
    return true;
  }

  hear(work: Work): void {
    const [discussion, , opened] = work;
    const isOther = opened !== this.work[2] && this.work[2] + opened > 0 && discussion.id !== this.work[0].id;
    this.work = work;
    if (!this.source) return;
    if (isOther) this.isListShown = false;
    if (this.current()) this.discussions.set(discussion.id, discussion);
    // Undo and saved work also lead to releases, whose files may have changed since.
    if (this.current() && this.given !== discussion.id) void this.catchUp();
    this.draw();
  }

  private idOf = (key: string): string => `${this.list?.id}-${key}`;
  private current = (): Row | undefined => this.list?.releases.find(({ key }) => this.idOf(key) === this.work[0].id);

  private use(source: Source, isListShown: boolean): void {
    Object.assign(this, { source, isListShown, list: undefined, refusal: undefined, fault: undefined });
    this.given = undefined;
    this.choice++;
    this.discussions.clear();
    this.draw();
    void this.follow(source);
  }

  private async close(): Promise<void> {
    if (this.keptFile) await this.page.database.writeRecords([[FILE_KEY, undefined]]).catch(() => {});
    this.keptFile = undefined;
    if (this.own) return this.use(this.own, true);
    this.source = this.list = undefined;
    this.view.clear();
    this.remember();
  }

  /** Reads the list, and again whenever its files are saved. */
  private async follow(source: Source): Promise<void> {
    for (let known: string | undefined; source === this.source;) {
      try {
        const revision = await source.revision?.();
        if (revision === undefined || revision !== known) await this.read(source);
        known = revision;
      } catch (error) {
        const fault = `${source.revision ? "The page is not following the files: " : ""}${(error as Error).message}`;
        known = undefined;
        if (source === this.source && fault !== this.fault) {
          this.fault = fault;
          this.draw();
        }
      }
      if (!source.revision) return;
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
  }

  private async read(source: Source): Promise<void> {
    // The open release comes first, since the others may take long.
    await this.catchUp();
    const [list, discussions] = await source.list();
    if (source !== this.source) return;
    const isNew = this.list?.id !== list.id;
    const wasListed = this.current() !== undefined;
    this.list = list;
    this.fault = undefined;
    this.seen.forEach((counted) => (counted[0] = ""));
    for (const discussion of isNew ? discussions : []) await this.page.storeComments(discussion);
    if (!wasListed) await this.catchUp();
    await this.readComments();
  }

  private async readComments(): Promise<void> {
    const { list, page, discussions } = this;
    const stored = new Set(await page.database.recordKeys().catch(() => []));
    const ids = list?.releases.map(({ key }) => this.idOf(key)).filter((id) => stored.has(`comments ${id}`)) ?? [];
    for (const id of ids) discussions.set(id, await page.storeComments(discussions.get(id) ?? { id }));
    if (this.current() && !discussions.has(this.work[0].id)) discussions.set(this.work[0].id, this.work[0]);
    this.draw();
    void this.countTicks();
  }

  /** A tick holds only while its object stays the same, which takes a review to tell. */
  private async countTicks(): Promise<void> {
    for (const { key, opens } of this.list?.releases ?? []) {
      const id = this.idOf(key);
      const discussion = this.discussions.get(id);
      const ticks = JSON.stringify(discussion?.ticks);
      if (!this.isListShown || !this.source) return;
      if (!opens || !discussion?.ticks?.length || this.seen.get(id)?.[0] === ticks) continue;
      const counted: [string, string] = [ticks, this.seen.get(id)?.[1] ?? ""];
      this.seen.set(id, counted);
      const [seen, all] = await this.source
        .open(key)
        .then((shared) => countSeen(this.page, { ...shared, discussion }))
        .catch(() => [0, 0]);
      counted[1] = seen ? `${seen} of ${all} seen` : "";
      this.draw();
    }
  }

  private progress(row: Row): string[] {
    const id = this.idOf(row.key);
    const comments = this.discussions.get(id)?.comments?.filter(({ text }) => text) ?? [];
    const open = comments.filter(({ resolved }) => !resolved).length;
    const words = open > 0 ? count(open, "open comment") : comments.length > 0 && "comments resolved";
    return [words, this.seen.get(id)?.[1]].filter((it): it is string => Boolean(it));
  }

  private showList(isShown: boolean): void {
    this.isListShown = isShown;
    this.refusal = undefined;
    this.choice++;
    this.draw();
    if (isShown) void this.readComments();
  }

  private async show(key: string): Promise<void> {
    const choice = ++this.choice;
    const shared = await this.source?.open(key);
    if (!shared || choice !== this.choice) return;
    this.given = shared.discussion.id;
    this.isListShown = false;
    this.page.take(shared, SHOW);
  }

  /** Gives the page the open release as its files now have it. */
  private async hand(purpose: Purpose): Promise<void> {
    const { source } = this;
    const row = this.current();
    if (!row || !source) return;
    this.given = this.idOf(row.key);
    const shared = await source.open(row.key);
    if (source === this.source) this.page.take(shared, purpose);
  }

  private async catchUp(): Promise<void> {
    const row = this.current();
    if (!row) return;
    const purpose = this.visit.differs ? RESUME_EDITED : FOLLOW;
    this.visit.differs = false;
    this.refusal = await this.hand(purpose).then(
      () => undefined,
      (error: Error) => `This is ${row.label} as it was. Its files no longer give it: ${error.message}`,
    );
    this.draw();
  }

  private async download(): Promise<void> {
    await this.readComments();
    const text = await this.source?.file([...this.discussions.values()]);
    const name = /^[\w.-]+/.exec(this.list?.title ?? "")?.[0] ?? "releases";
    if (text) this.page.saveFile(`${name}.review.json`, new TextEncoder().encode(text));
  }

  private async attempt(activity: string, work: () => Promise<void>): Promise<void> {
    this.activity = activity;
    this.refusal = undefined;
    this.draw();
    await work().catch((error: Error) => (this.refusal = `${activity} failed: ${error.message}`));
    this.activity = undefined;
    this.draw();
  }

  private remember(): void {
    const { keptFile: file, isListShown } = this;
    const visit: Visit = { file, isListShown, differs: this.work[1] || this.visit.differs };
    try {
      if (this.source) sessionStorage.setItem(TAB_KEY, JSON.stringify(visit));
      else sessionStorage.removeItem(TAB_KEY);
    } catch {
      // Where storage is denied, a reload starts on the list.
    }
  }

  private draw(): void {
    if (!this.source) return;
    this.remember();
    const hasWork = document.querySelector(".panes") !== null;
    this.view.draw({
      list: this.list,
      current: this.current()?.key,
      isListShown: this.isListShown,
      isFollowed: Boolean(this.source.revision),
      canClose: this.source !== this.own,
      hasWork,
      differs: this.work[1],
      activity: this.activity ?? (this.list || this.fault ? undefined : "Reviewing the releases"),
      fault: this.fault ?? this.refusal,
      progress: (row) => this.progress(row),
    });
  }
}
