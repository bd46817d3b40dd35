// The list of saved work, and tabs.
import assert from "node:assert/strict";
import { configMapChart, eventually, packaged, pageTest } from "./harness.js";
import { storage } from "./storage.js";

pageTest("work outlasts two examples and a reload, and is named, reopened and deleted", async (app, page) => {
  await app.open(configMapChart("  all: {{ .Values.size }} {{ .Release.Name }}"));
  await app.write(app.values(), "size: hunter2");
  await app.button("Settings").click();
  await page.getByLabel("Release name").fill("web");
  await page.keyboard.press("Escape");
  await app.example("Nulls");
  await app.example("Subcharts");
  await app.reload();
  assert.equal(await (await app.savedWork()).count(), 2);
  await page.getByLabel("Name of demo 1.0.0").fill("My <b>shop</b>");
  await app.button("Close").click();
  await app.savedWork();
  await app.button("Open My <b>shop</b>").click();
  await app.shows("Manifests", /all: hunter2 web/);

  await app.button("Delete my-values.yaml").click();
  await app.example("Nulls");
  await app.savedWork();
  await app.button("Delete My <b>shop</b>").click();
  await app.button("Undo deleting My <b>shop</b>").click();
  await eventually(async () => assert.match(await storage(page), /hunter2/));
  await app.button("Delete My <b>shop</b>").click();
  await eventually(async () => assert.doesNotMatch(await storage(page), /hunter2|shop/));
});

pageTest("a deleted file can be had back after a reload", async (app, page) => {
  await app.write(app.values(), "replicas: 41");
  await app.button("Delete my-values.yaml").click();
  await app.reload();
  await app.savedWork();
  await page.getByText("Earlier versions").click();
  const version = page.getByRole("listitem").filter({ hasText: "Before: Deleted my-values.yaml." });
  await version.getByRole("button", { name: "Open" }).click();
  await app.shows("Manifests", /replicas: 41/);
});

for (const [where, prepare] of [
  ["", () => {}],
  [", also without locks, as over plain HTTP", () => delete Navigator.prototype.locks],
]) {
  pageTest(`two tabs at one address each keep their work${where}`, async (older, page) => {
    await page.context().addInitScript(prepare);
    await older.write(older.values(), "replicas: 11");
    await older.reload();
    const newer = await older.newTab();
    await newer.shows("Manifests", /replicas: 11/);
    await newer.write(newer.values(), "replicas: 12");
    await older.write(older.values(), "replicas: 13");
    await older.reload();
    await newer.reload();
    await older.shows("Manifests", /replicas: 13/);
    await newer.shows("Manifests", /replicas: 12/);
    assert.equal(await (await newer.savedWork()).count(), 2);
  });
}

// web/src/state/tests/walk.rs takes many more steps, with no browser. This one has real tabs and storage.
pageTest("a seeded random walk in two tabs loses no typed text", async (first, page) => {
  let seed = 11;
  const pick = (items) => items[(seed = (seed * 48271) % 2147483647) % items.length];
  const tabs = [first, await first.newTab()];
  const typed = [];
  const chart = [packaged(configMapChart("  a: b"))];
  async function type(app, part) {
    await app.page.getByRole("region", { name: part }).locator(".cm-content").focus();
    await app.page.keyboard.press("ControlOrMeta+End");
    await app.page.keyboard.insertText(`\n# word-${typed.push(`word-${typed.length + 1}.`)}.`);
  }
  const actions = [
    (app) => type(app, "Your values"),
    (app) => type(app, "Your values"),
    (app) => type(app, "Chart file"),
    (app) => app.page.getByRole("region", { name: "Your values" }).getByRole("button", { name: "Delete" }).click(),
    (app) => app.example(pick(["Nulls", "Subcharts"])),
    (app) => app.open(chart),
    (app) => app.page.locator("#undo").dispatchEvent("click"),
    (app) => app.page.locator("#redo").dispatchEvent("click"),
    (app) => app.reload(),
    async (app) => {
      const choices = await (await app.savedWork()).getByRole("button", { name: /^Open/ }).all();
      await (pick(choices) ?? app.button("Close")).click();
      if (choices.length > 0) await app.shows(app.notice(), /Opened saved work/);
    },
  ];
  for (let step = 0; step < 40; step++) await pick(actions)(pick(tabs));
  assert.ok(typed.length > 5);
  await eventually(async () => {
    const stored = await storage(page);
    assert.deepEqual(
      typed.filter((word) => !stored.includes(word)),
      [],
    );
  });
});
