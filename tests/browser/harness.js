// Serves dist/ from a sub-path and drives it in Chromium. `./dev test browser` builds the site and sets CHROMIUM,
// HELM4 and HELM3.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, extname, join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));

export const shared = join(root, "../shared");
export const withCorpus = { skip: !existsSync(shared) && "there is no ../shared" };

const SITE_PATH = "/some/where/";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const PATIENCE_MS = 30_000;

const scratch = mkdtempSync(join(tmpdir(), "chartroom-"));
const servers = [];
let browser;

after(async () => {
  await (await browser)?.close();
  for (const server of servers) server.close().closeAllConnections();
  rmSync(scratch, { recursive: true });
});

/** Starts a server on loopback that answers with `read(path)`, and gives its origin. */
export async function serve(read, headers = {}) {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://host").pathname.replace(/\/$/, "/index.html");
    const body = await Promise.resolve(read(path)).catch(() => undefined);
    response
      .writeHead(body ? 200 : 404, { "Content-Type": TYPES[extname(path)] ?? "text/plain", ...headers })
      .end(body);
  });
  servers.push(server.listen(0, "127.0.0.1"));
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/** Serves dist/, and gives its address. */
export async function serveSite() {
  const read = (path) => path.startsWith(SITE_PATH) && readFile(join(root, "dist", path.slice(SITE_PATH.length)));
  return (await serve(read)) + SITE_PATH;
}

/** Writes files into a new folder called `name`, and gives its path. */
export function folderOf(name, files) {
  const folder = join(mkdtempSync(join(scratch, "files-")), name);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export const chartOf = (name, files) =>
  folderOf(name, { "Chart.yaml": `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`, ...files });

/** A chart of one ConfigMap with these lines of data. */
export const configMapChart = (data, files = {}) =>
  chartOf("demo", {
    "templates/map.yaml": `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: demo\ndata:\n${data}\n`,
    ...files,
  });

export const helm = (args, version = 4) =>
  execFileSync(process.env[`HELM${version}`], args, { encoding: "utf8", maxBuffer: 1 << 28 });

/** Packages a chart with Helm, and gives the archive's path. */
export const packaged = (folder) =>
  helm(["package", folder, "-d", mkdtempSync(join(scratch, "package-"))])
    .trim()
    .split(": ")
    .at(-1);

/** Repeats `check` until it stops throwing. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(30)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** The playground, as a user works it. */
class Playground {
  constructor(page, site) {
    Object.assign(this, { page, site });
  }

  button = (name) => this.page.getByRole("button", { name, exact: true });
  tab = (name) => this.page.getByRole("tab", { name, exact: true });
  editor = (label) => this.page.locator(`.cm-content[aria-label="${label}"]`);
  values = (name = "my-values.yaml") => this.editor(`Your values: ${name}`);
  file = (path) => this.page.locator(`[role=treeitem][title="${path}"]`);
  problem = () => this.page.locator(".problem");
  findings = () => this.page.getByRole("region", { name: "Findings" });
  row = (path) => this.page.locator(`.value-tree [role=row]:has(> [title="${path}"])`);
  notice = () => this.page.locator(".notice");

  async visit(query = "") {
    await this.page.goto(this.site + query);
    await this.settled();
  }

  /** Opens the page in another tab of the same browser. */
  async newTab(address = this.site) {
    const other = new Playground(await this.page.context().newPage(), this.site);
    await other.page.goto(address);
    await other.settled();
    return other;
  }

  /** Opens the list of saved work, and gives its rows. */
  async savedWork() {
    await this.button("Saved work").click();
    const dialog = this.page.getByRole("dialog", { name: "Saved work" });
    await dialog.waitFor();
    return dialog.getByRole("list", { name: "Work" }).getByRole("listitem");
  }

  async reload() {
    await this.page.reload();
    await this.settled();
  }

  /** Loads the page again, since the mock cannot cancel a timer that was set before it. */
  async mockClock() {
    await this.page.clock.install();
    await this.reload();
  }

  settled() {
    return this.page.locator('.page:has(.panes, .notice) footer[aria-busy="false"]').waitFor();
  }

  /** Waits for the findings, which follow a render. */
  explained() {
    return this.page.locator('.tally[aria-busy="false"]').waitFor({ state: "attached" });
  }

  /** Picks a chart folder, or with an array some files. */
  async open(paths, button = "Open") {
    await this.button(button).click();
    await this.page.getByLabel(Array.isArray(paths) ? "Archive or values files" : "Chart folder").setInputFiles(paths);
    await this.page.getByRole("dialog").waitFor({ state: "detached" });
    await this.settled();
  }

  /** Drops files from the desktop at a point of the page. */
  async drop(files, x = 400) {
    const devtools = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files, dragOperationsMask: 1 };
    const send = (type) => devtools.send("Input.dispatchDragEvent", { type, x, y: 300, data });
    await send("dragEnter");
    await this.page.locator(".drop-hint").waitFor();
    await send("dragOver");
    await send("drop");
  }

  async example(title) {
    await this.button("Examples").click();
    await this.page.getByRole("dialog").getByText(title, { exact: true }).click();
    await this.settled();
  }

  /** Replaces an editor's text. */
  async write(editor, text) {
    await editor.focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  /** The lines that an editor has drawn, which in a long text are those near the viewport. */
  async text(editor) {
    return (await editor.locator(".cm-line").allTextContents()).join("\n");
  }

  /** Waits until a viewer, an editor or any other element matches. */
  shows(target, pattern) {
    const read = () => (typeof target === "string" ? this.text(this.editor(target)) : target.innerText());
    return eventually(async () => assert.match(await read(), pattern));
  }

  async download(buttonName) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button(buttonName).click()]);
    const path = join(mkdtempSync(join(scratch, "download-")), download.suggestedFilename());
    await download.saveAs(path);
    return path;
  }

  async manifests() {
    await this.settled();
    await this.tab("Manifests").click();
    return readFile(await this.download("Download manifests"), "utf8");
  }
}

/** Runs in the page, and puts an example first in the gallery, so that a new visitor starts on it. */
function startOn(id) {
  let bridge;
  Object.defineProperty(globalThis, "chartroomBridge", {
    get: () => bridge,
    set(own) {
      const examples = () => own.examples().toSorted((one, other) => (other.id === id) - (one.id === id));
      bridge = { ...own, examples };
    },
  });
}

/**
 * A test that starts on the page in a fresh profile, and fails if the page throws. It starts on an example with no
 * findings and nothing installed, or with `example: null` on the one that users start on.
 */
export function pageTest(name, run, { visit = true, skip = false, example = "hello", ...contextOptions } = {}) {
  test(name, { skip }, async () => {
    browser ??= chromium.launch({ executablePath: process.env.CHROMIUM });
    const site = await serveSite();
    const context = await (await browser).newContext({ viewport: { width: 1440, height: 900 }, ...contextOptions });
    context.setDefaultTimeout(PATIENCE_MS);
    if (example) await context.addInitScript(startOn, example);
    const page = await context.newPage();
    const errors = [];
    context.on("weberror", (failure) => errors.push(failure.error()));
    try {
      const playground = new Playground(page, site);
      if (visit) await playground.visit();
      await run(playground, page);
    } finally {
      await context.close();
      assert.deepEqual(errors, []);
    }
  });
}
