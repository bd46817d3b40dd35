import assert from "node:assert/strict";
import { configMapChart, eventually, helm, pageTest } from "./harness.js";

const crd = (name, lines) =>
  `apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: ${name}\nspec:\n` +
  Array.from({ length: lines }, (_, index) => `  ${name}-field-${index}: some words that describe this field\n`).join(
    "",
  );

const large = configMapChart('  size: "{{ .Values.size }}"', {
  "crds/both.yaml": `${crd("ants", 30_000)}---\n${crd("bees", 30_000)}`,
  "templates/job.yaml": "kind: Job\nmetadata:\n  name: migrate\n  annotations:\n    helm.sh/hook: pre-install\n",
});

const groups = (page) => page.getByRole("listbox", { name: "Objects" }).getByRole("group");
const objects = async (page) => (await groups(page).allInnerTexts()).map((text) => text.replaceAll("\n", " "));

pageTest("megabytes of CRDs are listed and folded, and stay so through an edit", async (app, page) => {
  await app.open(large);
  assert.deepEqual(await objects(page), ["ConfigMap demo", "Job (hook) migrate", "CustomResourceDefinition ants bees"]);
  assert.equal(await app.manifests(), helm(["template", large, "--include-crds"]));
  await app.write(app.values(), "size: 8");
  await app.shows("Manifests", /size: "8"/);
  const folds = await page.locator(".cm-foldPlaceholder").allTextContents();
  assert.deepEqual(folds, ["ants · 30,006 lines", "bees · 30,006 lines"]);
  await app.editor("Manifests").locator(".tok-propertyName", { hasText: "size" }).waitFor();

  await page.locator(".cm-foldPlaceholder").first().click();
  await app.shows("Manifests", /ants-field-0:/);
  assert.ok((await app.editor("Manifests").locator(".cm-line").count()) < 500, "only lines in view are drawn");
  await page.getByRole("option", { name: "bees" }).click();
  await app.shows("Manifests", /bees-field-0:/);
  await page.getByRole("option", { name: "migrate" }).click();
  await app.shows("Manifests", /name: migrate/);
});

pageTest("the manifests open on the first workload, and long names are whole", async (app, page) => {
  const name = "release-name-with-a-long-prefix-that-many-objects-share-and-an-end-of-its-own";
  const chart = configMapChart(Array.from({ length: 300 }, (_, index) => `  key-${index}: text`).join("\n"), {
    "crds/ants.yaml": crd("ants", 500),
    "templates/app.yaml": `kind: Deployment\nmetadata:\n  name: ${name}\nsize: {{ .Values.size }}\n`,
  });
  await app.open(chart);
  assert.deepEqual(await objects(page), [`Deployment ${name}`, "ConfigMap demo", "CustomResourceDefinition ants"]);
  const selected = page.getByRole("option", { name, selected: true }).locator("span");
  assert.ok(await selected.evaluate((text) => text.scrollWidth <= text.clientWidth));
  const isInView = async (text) => {
    const line = await app.editor("Manifests").locator(".cm-line", { hasText: text }).boundingBox();
    assert.ok(line.y > 0 && line.y < page.viewportSize().height);
  };
  await eventually(() => isInView("kind: Deployment"));
  assert.equal(await app.manifests(), helm(["template", chart, "--include-crds"]));

  await page.getByRole("option", { name: "demo" }).click();
  await app.write(app.values(), "size: 8");
  await app.settled();
  await eventually(() => isInView("kind: ConfigMap"));
});

pageTest("a search narrows the list, and steps through matches inside folds", async (app, page) => {
  await app.open(large);
  await page.getByLabel("Search the manifests").fill("FIELD-29999");
  await app.shows(page.locator("output"), /^1 of 2$/);
  assert.equal(await page.getByRole("option").count(), 2);
  await page.keyboard.press("Enter");
  await app.shows(page.locator("output"), /^2 of 2$/);
  await app.shows(app.editor("Manifests").locator(".cm-activeLine:has(.cm-searchMatch)"), /bees-field-29999/);
  await page.getByLabel("Search the manifests").fill("wasps");
  await page.getByText("No object matches").waitFor();
});

pageTest("the lines that an edit changed are marked for a moment", async (app, page) => {
  const marked = () => app.editor("Manifests").locator(".cm-changed").allTextContents();
  await page.getByLabel("--set").fill("service.port=81");
  await eventually(async () => assert.deepEqual(await marked(), ["    - port: 81"]));
  await eventually(async () => assert.deepEqual(await marked(), []));
});

pageTest("the list follows the cursor", async (app, page) => {
  await app.editor("Manifests").getByText("replicas").click();
  await app.shows(groups(page).filter({ has: page.getByRole("option", { selected: true }) }), /Deployment/);
});

pageTest(
  "copying gives the whole text",
  async (app, page) => {
    await app.button("Copy manifests").click();
    await app.button("Copied").waitFor();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), await app.manifests());
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);
