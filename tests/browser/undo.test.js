import assert from "node:assert/strict";
import { configMapChart, eventually, pageTest } from "./harness.js";
import { upgradeView } from "./upgrade.js";

pageTest("a double click deletes one file, and Undo goes back past later typing", async (app, page) => {
  const hasFiles = (count) => eventually(async () => assert.equal(await page.getByRole("treeitem").count(), count));
  const all = await page.getByRole("treeitem").count();
  await app.button("Delete templates/deployment.yaml").dblclick({ delay: 50 });
  await hasFiles(all - 1);
  await app.button("Delete templates/ingress.yaml").click();
  await app.write(app.values(), "replicas: 41");
  await app.button("Undo: Deleted templates/ingress.yaml.").click();
  await page.keyboard.press("ControlOrMeta+z");
  await hasFiles(all);
  await app.shows("Manifests", /replicas: 41/);
  await page.keyboard.press("ControlOrMeta+Shift+z");
  await hasFiles(all - 1);
});

pageTest("the focus stays on the button as Undo becomes Redo", async (app, page) => {
  await app.example("Nulls");
  await app.button("Undo").press("Enter");
  await app.shows("Manifests", /release-name-hello/);
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Redo");
});

async function beginUpgrade(app) {
  await app.button("Upgrade").click();
  await app.button("Use the current chart and values").click();
  const view = upgradeView(app);
  await view.set("replicas=5");
  return view;
}

pageTest("a double click rolls back once, and a history outlasts another installed chart", async (app, page) => {
  const view = await beginUpgrade(app);
  const revisions = page.getByRole("listbox", { name: "Revisions" }).getByRole("option");
  const hasRevisions = (count) => eventually(async () => assert.equal(await revisions.count(), count));
  await view.simulate(2);
  await revisions.first().click();
  await app.button("Roll back to 1").dblclick();
  await hasRevisions(3);
  await view.openInstalled(configMapChart("  a: b"));
  await app.shows(app.notice(), /The simulated history went with the other chart/);
  await hasRevisions(1);
  await app.button("Undo").click();
  await hasRevisions(3);
});

pageTest("a deleted comment is brought back, for good", async (app, page) => {
  const object = (await beginUpgrade(app)).object("Deployment/release-name-hello");
  await app.button("Comment on Deployment/release-name-hello").click();
  await page.getByRole("textbox", { name: "Comment", exact: true }).fill("Why five?");
  await app.button("Add comment").click();
  await app.button("Delete").click();
  await page.getByText("Why five?").waitFor({ state: "detached" });
  await app.button("Undo").click();
  await app.reload();
  await app.shows(object, /Why five\?/);
});
