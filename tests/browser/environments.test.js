import assert from "node:assert/strict";
import { join } from "node:path";
import { chartOf, eventually, folderOf, helm, pageTest } from "./harness.js";
import { contentsOf, linkOf } from "./sharing.js";

const chart = chartOf("demo", {
  "values.yaml": "zone: north\nsize: small\n",
  "templates/all.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: demo
data:
  zone: {{ .Values.zone }}
  size: {{ required "give a size" .Values.size }}
{{- if .Values.mailer }}
---
apiVersion: v1
kind: Secret
metadata:
  name: mail
stringData:
  login: {{ .Values.mailer }}
{{- end }}
`,
});
const FILES = {
  "values.yaml": "zone: south\n",
  "values-dev.yaml": "# Nothing yet.\n",
  "values-prod.yaml": "mailer: made-up-login\nsize: <b>large</b>\n",
};
const folder = folderOf("values", FILES);

const rendered = (...names) =>
  helm(["template", "release-name", chart, ...names.flatMap((name) => ["-f", join(folder, name)])]);
const environment = (app, name) => app.page.getByRole("group", { name: "Environment" }).getByText(name);
const cells = (app, field) => app.page.locator(".comparison tr", { hasText: field }).locator("td");

async function openFiles(app) {
  await app.open(chart);
  await app.open(Object.keys(FILES).map((name) => join(folder, name)));
}

async function nameEnvironments(app) {
  await openFiles(app);
  await app.button("Environments…").click();
  await app.button("Save").click();
  await environment(app, "prod").waitFor();
}

pageTest("a values file is switched off and on without being lost", async (app, page) => {
  await openFiles(app);
  await page.getByRole("checkbox", { name: "Apply this file" }).uncheck();
  assert.equal(await app.manifests(), rendered("values.yaml"));
  await app.shows(app.values("values-prod.yaml"), /made-up-login/);
  await page.getByRole("checkbox", { name: "Apply this file" }).check();
  assert.equal(await app.manifests(), rendered(...Object.keys(FILES)));
});

pageTest("environments are named, switched, saved and undone", async (app, page) => {
  await nameEnvironments(app);
  assert.equal(await app.manifests(), rendered("values.yaml", "values-dev.yaml"));
  await environment(app, "prod").click();
  assert.equal(await app.manifests(), rendered("values.yaml", "values-prod.yaml"));

  await app.button("Edit the environments").click();
  await app.button("Add an environment").click();
  await page.keyboard.type("prod\n");
  const dialog = page.getByRole("dialog", { name: "Environments" });
  assert.match(await dialog.locator("input:invalid").evaluate((it) => it.validationMessage), /already exists/);
  await page.keyboard.type("-eu\n");
  await environment(app, "prod-eu").waitFor();
  await app.notice().getByRole("button", { name: "Undo" }).click();
  await environment(app, "prod-eu").waitFor({ state: "detached" });

  await eventually(async () => {
    const other = await app.newTab();
    try {
      assert.equal(await environment(other, "prod").getAttribute("aria-pressed", { timeout: 1000 }), "true");
      assert.equal(await other.manifests(), rendered("values.yaml", "values-prod.yaml"));
    } finally {
      await other.page.close();
    }
  });
});

pageTest("a cell of the comparison leads to its line, and the table follows edits and failures", async (app, page) => {
  await nameEnvironments(app);
  await app.tab("Compare").click();
  await app.shows(cells(app, "data.size").first(), /^small\s+chart's values\.yaml:2$/);
  await app.shows(cells(app, "data.size").last(), /^<b>large<\/b>\s+values-prod\.yaml:2$/);
  await app.shows(cells(app, "The object").first(), /^not deployed/);
  assert.equal(await cells(app, "data.zone").count(), 0);

  await cells(app, "data.size").last().getByRole("button").click();
  await app.shows(app.values("values-prod.yaml").locator(".cm-activeLine"), /^size:/);
  await app.write(app.values("values-prod.yaml"), "size: null\n");
  await app.shows(page.locator(".comparison"), /in prod: .*give a size/);
  await app.write(app.values("values-prod.yaml"), "size: small\n");
  await app.shows(page.locator(".comparison"), /deploy the same/);
});

pageTest("a link has the environments, without the secrets of a file that is switched off", async (app) => {
  await nameEnvironments(app);
  await app.button("Share").click();
  const link = await linkOf(app);
  assert.doesNotMatch(JSON.stringify(contentsOf(link)), /made-up-login/);
  const reader = await app.newTab(link);
  assert.equal(await reader.manifests(), rendered("values.yaml", "values-dev.yaml"));
  await environment(reader, "prod").click();
  assert.match(await reader.manifests(), /size: <b>large/);
});
