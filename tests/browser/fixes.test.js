import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { examplesFolder } from "../../web/examples/read.js";
import { chartOf, configMapChart, eventually, folderOf, helm, pageTest, shared, withCorpus } from "./harness.js";
import { upgradeView } from "./upgrade.js";

const dialog = (page, name) => page.getByRole("dialog", { name, exact: true });
const lines = async (within, tag) => (await within.locator(`${tag}.line`).allTextContents()).map((it) => it.trim());
const valuesText = async (app, name = "my-values.yaml") => readFileSync(await app.download(`Download ${name}`), "utf8");
const hasValues = (app, text) => eventually(async () => assert.equal(await app.text(app.values()), text));

async function apply(app) {
  await app.button("Apply").click();
  await app.page.getByRole("dialog").waitFor({ state: "detached" });
}

pageTest("a finding's fix shows its edit first, mends the value, and can be undone", async (app, page) => {
  await app.write(app.values(), "# Mine.\nreplica: 3 # for now\n");
  await app.button("Move it to replicas").click();
  await app.shows(dialog(page, "Fix"), /replica has no effect/);
  assert.deepEqual(await lines(page, "del"), ["replica: 3 # for now"]);
  assert.deepEqual(await lines(page, "ins"), ["replicas: 3 # for now"]);
  await app.button("Cancel").click();
  await hasValues(app, "# Mine.\nreplica: 3 # for now\n");

  await app.button("Move it to replicas").click();
  await apply(app);
  await hasValues(app, "# Mine.\nreplicas: 3 # for now\n");
  await app.shows(page.locator(".tally"), /No findings/);
  assert.equal(await page.locator(".cm-fix").count(), 0);

  await app.button("Undo").click();
  await hasValues(app, "# Mine.\nreplica: 3 # for now\n");
  await app.button("Move it to replicas").click();
  await apply(app);
  await app.shows("Manifests", /replicas: 3/);
});

pageTest("the editor has the fix on its line, in a file that keeps its line ends", async (app, page) => {
  const text = (tag) => `\ufeff# Größe\r\nimage:\r\n  tag: ${tag}\r\n`;
  await app.open([join(folderOf("files", { "prod.yaml": text("1.10") }), "prod.yaml")]);
  const line = app.values("prod.yaml").locator(".cm-line", { hasText: "tag" });
  await line.getByRole("button", { name: "Fix: Put it in quotes" }).click();
  await dialog(page, "Fix").getByRole("region", { name: "Edit to prod.yaml" }).waitFor();
  await apply(app);
  await app.shows("Manifests", /image: nginx:1.10$/m);
  assert.equal(await valuesText(app, "prod.yaml"), text('"1.10"'));
});

pageTest("a fix that is chosen just after an edit is made in the edited text", async (app, page) => {
  await app.write(app.values(), "replica: 3\n");
  await app.button("Move it to replicas").waitFor();
  await app.write(app.values(), "service: { port: 81 }\nreplica: 4\n");
  await app.button("Move it to replicas").click();
  await apply(app);
  await hasValues(app, "service: { port: 81 }\nreplicas: 4\n");
  await app.shows(page.locator(".tally"), /No findings/);
});

pageTest("Fix all switches nothing on, and the switch is offered by itself", async (app, page) => {
  const typed = "replica: 3\nimage:\n  tag: 1.10\ningress:\n  host: a.example\n";
  await app.write(app.values(), typed);
  await app.button("Fix all").click();
  await app.shows(dialog(page, "Fix all"), /2 fixes/);
  await apply(app);
  await hasValues(app, 'replicas: 3\nimage:\n  tag: "1.10"\ningress:\n  host: a.example\n');
  await app.shows(page.locator(".tally"), /^1 (warning|note)$/);
  await app.button("Fix all").waitFor({ state: "detached" });

  await app.button("Set ingress.enabled: true").click();
  await app.shows(dialog(page, "Fix"), /This sets a switch/);
  await apply(app);
  await app.shows(page.getByRole("listbox", { name: "Objects" }), /Ingress/);
  await app.button("Undo: Fixed ingress.host.").click();
  await app.button("Undo: Made the fixes.").click();
  await hasValues(app, typed);
});

pageTest("a value that the schema refuses is fixed from the error", async (app) => {
  const schema = JSON.stringify({ properties: { zone: { type: "string" } } });
  await app.open(configMapChart("  zone: {{ quote .Values.zone }}", { "values.schema.json": schema }));
  await app.write(app.values(), "zone: 7\n");
  await app.problem().getByRole("button", { name: "Put it in quotes" }).click();
  await apply(app);
  await app.shows("Manifests", /zone: "7"/);
  await app.problem().waitFor({ state: "detached" });
});

pageTest("neither typing nor the findings wait for a search for fixes", async (app, page) => {
  await app.write(app.values(), "replica: 3\n");
  await app.button("Move it to replicas").waitFor();
  const searcher = page.workers().at(2);
  await searcher.evaluate("void (onmessage = () => { console.log('searching'); for (;;); })");
  await Promise.all([page.waitForEvent("console"), app.write(app.values(), "replica: 4\n")]);
  await app.write(app.values(), "image: { tag: 1.10 }\n");
  await app.shows("Manifests", /image: nginx:1.1$/m);
  await app.shows(app.findings(), /image.tag/);
  await app.button("Put it in quotes").waitFor();
  await eventually(() => assert.ok(!page.workers().includes(searcher)));
});

pageTest("a dropped value is moved from the review", async (app) => {
  const view = upgradeView(app);
  await app.example("A renamed key");
  await view.findings("dropped-value").getByRole("button", { name: "Move it to ingress.hostname" }).click();
  await apply(app);
  await app.shows(app.values(), /hostname: news.corp.example/);
  await view.findings("dropped-value").waitFor({ state: "detached" });
  await app.button("Migrate values").waitFor({ state: "detached" });
});

pageTest("values that the new chart refuses are migrated, each with its account", async (app, page) => {
  const view = upgradeView(app);
  const account = (name) => dialog(page, "Migrate values").getByRole("list", { name });
  await app.example("A migration");
  await app.shows(view.error(), /redis is gone/);
  const before = await valuesText(app);
  await app.button("Migrate values").click();
  await app.shows(dialog(page, "Migrate values"), /7 values: 4 moved, 2 kept, 1 with no home/);
  await app.shows(account("Moved"), /disableMetrics moves to metrics.enabled, which means the opposite/);
  await app.shows(account("Left for you to decide"), /^theme has no home/);
  await apply(app);
  await view.error().waitFor({ state: "detached" });
  await app.shows(view.findings("dropped-value"), /theme/);

  const migrated = await app.download("Download my-values.yaml");
  assert.match(readFileSync(migrated, "utf8"), /# One for each zone.\nreplicas: 3\n.*checkout service.\n {2}url:/s);
  const render = (chart, ...flags) => helm(["template", join(examplesFolder, chart), ...flags, "--set", "image.tag=v"]);
  assert.equal(
    render("shop", "-f", migrated),
    render("shop-old", "-f", join(examplesFolder, "migration.values.yaml"), "--set", "theme="),
  );

  await app.button("Migrate values").click();
  await app.shows(dialog(page, "Migrate values"), /No file needs to change/);
  await app.button("Close").click();
  await app.button("Undo: Migrated the values.").click();
  await app.shows(view.error(), /redis is gone/);
  assert.equal(await valuesText(app), before);
});

pageTest("an upgrade with no values of its own migrates the installed ones", async (app, page) => {
  const view = upgradeView(app);
  await app.example("A renamed key");
  await app.button("Delete my-values.yaml").click();
  await app.shows(view.findings("dropped-value"), /installed values.yaml/);
  await app.button("Migrate values").click();
  await app.shows(dialog(page, "Migrate values"), /adds 1 file with the installed ones/);
  await apply(app);
  await app.shows(app.values("values.yaml"), /^replicas: 2\ningress:\n {2}hostname: news.corp.example/);
  await view.findings("dropped-value").waitFor({ state: "detached" });
});

pageTest("a migration shows its progress, and can be stopped and begun again", async (app, page) => {
  const chart = (version, key) =>
    chartOf("demo", {
      "Chart.yaml": `apiVersion: v2\nname: demo\nversion: ${version}\n`,
      "values.yaml": `${key}: small\n`,
      "templates/map.yaml": `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: demo}\ndata: {size: {{ .Values.${key} }} }`,
    });
  await app.open(chart("2.0.0", "capacity"));
  await app.write(app.values(), "size: large\n");
  await app.button("Upgrade").click();
  await upgradeView(app).openInstalled(chart("1.0.0", "size"));
  await app.button("Move it to capacity").waitFor();
  // The worker stalls once it has told of its second render.
  const searcher = page.workers().at(2);
  await searcher.evaluate(`{
    const post = postMessage;
    postMessage = (message) => { post(message); while (message.progress?.renders === 2); };
  }; 0`);
  await app.button("Migrate values").click();
  await app.shows(dialog(page, "Migrate values"), /0 of 1 decided, in 2 renders/);
  await dialog(page, "Migrate values").getByRole("button", { name: "Stop" }).click();
  await eventually(() => assert.ok(!page.workers().includes(searcher)));
  await app.tab("Upgrade to").click();
  await hasValues(app, "size: large\n");

  await app.button("Migrate values").click();
  await apply(app);
  await hasValues(app, "capacity: large\n");
});

pageTest(
  "the values of argo-cd 5.55.0 are migrated to 6.0.0",
  async (app, page) => {
    const view = upgradeView(app);
    const chart = (version) => join(shared, `corpus/argo-cd-${version}/chart.tgz`);
    await app.open([chart("6.0.0"), join(shared, "examples/argo-cd-5-values.yaml")]);
    await app.button("Upgrade").click();
    await view.openInstalled([chart("5.55.0")]);
    await app.button("Migrate values").click();
    await app.shows(dialog(page, "Migrate values"), /server.config.url moves to configs.cm.url/);
    await apply(app);
    await view.findings("dropped-value").waitFor({ state: "detached" });

    await app.tab("Upgrade to").click();
    const manifest = helm(["template", chart("6.0.0"), "-f", await app.download("Download argo-cd-5-values.yaml")]);
    for (const line of [
      "  url: https://argocd.corp.example",
      "  policy.default: role:readonly",
      "    - host: argocd.corp.example",
      "      secretName: corp-tls",
    ]) {
      assert.ok(manifest.includes(`\n${line}\n`), line);
    }
  },
  withCorpus,
);
