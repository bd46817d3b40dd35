// Drafts: when they are written, what they leave out, and those of earlier versions.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { configMapChart, eventually, packaged, pageTest, serve } from "./harness.js";
import { follow, fragmentOf, plain } from "./sharing.js";
import { fixture, storage } from "./storage.js";
import { upgradeView } from "./upgrade.js";

const LIVE = "apiVersion: v1\nkind: Secret\nmetadata: {name: other}\nstringData: {login: hunter2}\n";

const isStored = (page, pattern) => eventually(async () => assert.match(await storage(page), pattern));

pageTest("an edit survives a reload that follows at once", async (app, page) => {
  await app.write(app.values(), "replicas: 12");
  await page.getByLabel("--set").fill("service.port=99");
  await app.reload();
  await app.shows("Manifests", /port: 99.*replicas: 12/s);
});

pageTest("a keystroke that is not yet drawn is saved on leaving", async (app, page) => {
  await page.getByLabel("--set").evaluate((field) => {
    field.value = "service.port=99";
    field.dispatchEvent(new Event("input", { bubbles: true }));
    globalThis.dispatchEvent(new Event("beforeunload"));
    // No timer may save it instead.
    globalThis.setTimeout = () => 0;
  });
  await isStored(page, /"set":"service.port=99"/);
});

pageTest("a chart too large for localStorage survives a reload", async (app, page) => {
  const filler = "x".repeat(4 << 20);
  await app.open(
    configMapChart('  size: "{{ .Files.Get "c.txt" | len }}"', { "a.txt": filler, "b.txt": filler, "c.txt": filler }),
  );
  await isStored(page, /"c.txt"/);
  await app.reload();
  await app.shows("Manifests", /size: "4194304"/);
});

pageTest("a draft of version 1 opens, with its upgrade", async (app, page) => {
  await storage(page, `{"": ${fixture("draft-1")}}`);
  await app.reload();
  await app.shows(page.getByRole("region", { name: "Summary" }), /saved 1.0.0.*saved 2.0.0.*revision 4.*three-way/s);
  await app.shows(page.locator('[data-object="ConfigMap/saved"]'), /all: old 1 4\s+all: new 1 2 3 4.*by-hand/s);
  await app.button("Preview").click();
  await app.shows("Manifests", /all: 1 2 3 web prod v1.30.0 true v3 \/wA=/);
  await app.editor("templates/map.yaml").waitFor();
  await app.values("base.yaml").waitFor();
});

pageTest("what the released page of version 1 stored opens whole, and is listed", async (app, page) => {
  const view = upgradeView(app);
  await storage(page, fixture("storage-1"));
  await app.reload();
  await app.shows(view.summary(), /revision 3 of web/);
  await app.shows(view.object("ConfigMap/demo"), /size: "?1 kg[^]*size: "?1 lb/);
  await app.shows("Your values: my-values.yaml", /# Mine\./);
  await app.tab("Live objects").click();
  await app.shows("live objects", /hunter2/);

  await follow(app, app.site + readFileSync(new URL("fixtures/storage-1.link.txt", import.meta.url), "utf8").trim());
  await app.shows("Your values: my-values.yaml", /size: 3/);
  await view.object("ConfigMap/demo").getByRole("button", { name: "Seen", pressed: true }).waitFor();
  // An object that was seen is folded.
  await view.object("ConfigMap/demo").locator('.card-heading[aria-expanded="false"]').click();
  await app.shows(view.object("ConfigMap/demo"), /Is three enough\?/);
  assert.equal(await (await app.savedWork()).count(), 3);
});

pageTest("comments that version 1 stored apart join their review", async (app, page) => {
  const [key, record] = Object.entries(JSON.parse(fixture("storage-1"))).find(([key]) => key.startsWith("comments "));
  await storage(page, JSON.stringify({ [key]: record }));
  const upgrade = { charts: [{ likeNew: true }], installed: { chart: 0, set: "size=1" } };
  const discussion = { id: record.workspace.discussion.id };
  const template = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: demo}\ndata: {size: s{{ .Values.size }} }";
  await follow(app, app.site + fragmentOf({ ...plain("size: 2", template), reviewing: true, upgrade, discussion }));
  await app.shows(upgradeView(app).object("ConfigMap/demo"), /Is three enough\?/);
});

pageTest("a draft of version 2 opens", async (app, page) => {
  await storage(page, `{"": ${fixture("draft-2")}}`);
  await app.reload();
  await app.shows(upgradeView(app).object("ConfigMap/demo"), /size: "?1 kg[^]*size: "?1 lb/);
  await app.shows(app.notice(), /without the live objects/);
});

pageTest("a newer or damaged draft is reported, and never written over", async (app, page) => {
  for (const [draft, reason] of [
    [{ version: 3, workspace: {} }, /from a newer chartroom/],
    [{ version: 1, workspace: { inputs: 7 } }, /is damaged/],
  ]) {
    await storage(page, JSON.stringify({ "": draft }));
    await app.reload();
    await app.shows(app.notice(), reason);
    await app.shows("Manifests", /release-name-hello/);
  }
  await app.write(app.values(), "replicas: 12");
  await isStored(page, /^{"":{"version":1,"workspace":{"inputs":7}}.*replicas: 12/);
});

pageTest("pasted Secrets outlast a reload, and not the tab", async (app, page) => {
  await app.button("Upgrade").click();
  await app.tab("Release Secret").click();
  await app.write(app.editor("release Secret"), "hunter1");
  await app.tab("Live objects").click();
  await app.write(app.editor("live objects"), LIVE);
  await app.tab("Installed now").click();
  await app.button("Clear").click();
  await app.button("Undo").click();
  await app.reload();
  await app.tab("Live objects").click();
  await app.shows("live objects", /hunter2/);
  assert.doesNotMatch(await storage(page), /hunter/);

  const later = await app.newTab();
  await later.shows(later.notice(), /without the release Secret[^]*without the live objects/);
  await later.button("Do without").click();
  await later.notice().waitFor({ state: "detached" });
});

pageTest("the Secrets of a link come back from the link", async (app, page) => {
  const link = app.site + fragmentOf({ ...plain("size: 2"), reviewing: true, upgrade: { live: LIVE } });
  await follow(app, link);
  await app.tab("Upgrade to").click();
  await app.write(app.values(), "size: 3");
  await isStored(page, /size: 3/);
  assert.doesNotMatch(await storage(page), /hunter/);
  const later = await app.newTab(link);
  await later.tab("Live objects").click();
  await later.shows("live objects", /hunter2/);
});

for (const [name, message] of [
  ["QuotaExceededError", /storage is full/],
  ["SecurityError", /does not let the page save/],
]) {
  pageTest(`storage that answers ${name} is reported while it lasts, with a download`, async (app, page) => {
    const put = await page.evaluateHandle((name) => {
      const { put } = IDBObjectStore.prototype;
      IDBObjectStore.prototype.put = () => {
        throw new DOMException("Refused.", name);
      };
      return put;
    }, name);
    await app.open(configMapChart('  all: {{ .Values.a }} {{ .Files.Get "b" | b64enc }}', { b: Buffer.from([255]) }));
    await app.write(app.values(), "a: mine");
    await app.shows(page.getByRole("alert"), message);
    const file = await app.download("Download my work");
    await app.example("Nulls");
    await app.open([file]);
    await app.shows("Manifests", /all: mine \/w==/);

    await put.evaluate((put) => void (IDBObjectStore.prototype.put = put));
    await app.write(app.values(), "a: later");
    await page.getByRole("alert").waitFor({ state: "detached" });
    await isStored(page, /a: mine.*a: later/);
  });
}

pageTest("a link has its own draft, and leaves the main one alone", async (app) => {
  const archive = readFileSync(packaged(configMapChart("  size: {{ .Values.size | default 1 }}")));
  const link = `?chart=${await serve(() => archive, { "Access-Control-Allow-Origin": "*" })}/demo.tgz`;
  await app.write(app.values(), "replicas: 12");
  await app.visit(link);
  await app.write(app.values(), "size: 5");
  await app.visit();
  await app.shows("Manifests", /replicas: 12/);
  await app.visit(link);
  await app.shows("Manifests", /size: 5/);
  await app.button("Open the original").click();
  await app.shows("Manifests", /size: 1/);
});
