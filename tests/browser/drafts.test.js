import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { configMapChart, eventually, packaged, pageTest, serve } from "./harness.js";

const fixture = JSON.parse(readFileSync(new URL("fixtures/draft-1.json", import.meta.url)));

/** Stores a draft as the page does, with each chart as a Map of files. */
const store = (page, draft) =>
  page.evaluate((draft) => {
    const asMap = (chart) => {
      const files = Object.entries(chart);
      for (const [, content] of files) if (content.binary) content.binary = Uint8Array.from(content.binary);
      return new Map(files);
    };
    const { workspace } = draft;
    if (workspace.files) workspace.files = asMap(workspace.files);
    if (workspace.upgrade) workspace.upgrade.past.charts = workspace.upgrade.past.charts.map(asMap);
    return globalThis.chartroomBridge.saveDraft("", draft);
  }, draft);

const stored = (page, key) => page.evaluate((key) => globalThis.chartroomBridge.loadDraft(key), key);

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
  await eventually(async () => assert.equal((await stored(page, "")).workspace.inputs.set, "service.port=99"));
});

pageTest("a chart too large for localStorage survives a reload", async (app, page) => {
  const filler = "x".repeat(4 << 20);
  await app.open(
    configMapChart('  size: "{{ .Files.Get "c.txt" | len }}"', { "a.txt": filler, "b.txt": filler, "c.txt": filler }),
  );
  await eventually(async () =>
    assert.ok(await page.evaluate(async () => Boolean(await globalThis.chartroomBridge.loadDraft("")))),
  );
  await app.reload();
  await app.shows("Manifests", /size: "4194304"/);
});

pageTest("a draft of version 1 opens, with its upgrade", async (app, page) => {
  await store(page, fixture);
  await app.reload();
  await app.shows(page.getByRole("region", { name: "Summary" }), /saved 1.0.0.*saved 2.0.0.*revision 4.*three-way/s);
  await app.shows(page.locator('[data-object="ConfigMap/saved"]'), /all: old 1 4\s+all: new 1 2 3 4.*by-hand/s);
  await app.button("Preview").click();
  await app.shows("Manifests", /all: 1 2 3 web prod v1.30.0 true v3 \/wA=/);
  await app.editor("templates/map.yaml").waitFor();
  await app.values("base.yaml").waitFor();
});

pageTest("a newer or damaged draft is reported and kept", async (app, page) => {
  for (const [draft, reason] of [
    [{ version: 2, workspace: {} }, /from a newer chartroom/],
    [{ version: 1, workspace: { inputs: 7 } }, /is damaged/],
  ]) {
    await store(page, draft);
    await app.reload();
    await app.shows(app.notice(), reason);
    await app.shows("Manifests", /release-name-hello/);
    assert.deepEqual(await stored(page, "unread "), draft);
  }
});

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
