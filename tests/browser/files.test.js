import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { configMapChart, eventually, helm, pageTest } from "./harness.js";

async function name(page, text) {
  await page.locator(".name-form input:focus").fill(text);
  await page.keyboard.press("Enter");
}

pageTest("files are created, renamed, deleted and brought back", async (app, page) => {
  await app.button("New file").click();
  await name(page, "templates/extra.yaml");
  await page.locator(".cm-focused").waitFor();
  await page.keyboard.insertText("kind: Namespace");
  await app.shows("Manifests", /templates\/extra.yaml\nkind: Namespace/);

  await app.button("Rename templates/extra.yaml").click();
  await name(page, "templates/more/space.yaml");
  await app.shows("Manifests", /templates\/more\/space.yaml\nkind: Namespace/);
  await app.file("templates/more/space.yaml").waitFor();

  await app.button("Delete templates/more/space.yaml").click();
  assert.doesNotMatch(await app.manifests(), /Namespace\b/);
  await app.button("Undo").click();
  await app.shows("Manifests", /kind: Namespace/);
});

pageTest("a name that is taken, or outside the chart, is refused", async (app, page) => {
  await app.button("New file").click();
  const complaint = () => page.getByLabel("Path of the new file").evaluate((field) => field.validationMessage);
  for (const [path, reason] of [
    ["values.yaml", /already exists/],
    ["templates", /already exists/],
    ["../x", /within the chart/],
  ]) {
    await name(page, path);
    assert.match(await complaint(), reason);
  }
});

pageTest("the later values file wins, and the order can be changed", async (app, page) => {
  await app.button("Add a values file").click();
  await app.write(app.values("my-values-2.yaml"), "replicas: 5");
  await app.shows("Manifests", /replicas: 5/);
  await app.button("Rename my-values-2.yaml").click();
  await name(page, "prod.yaml");
  await app.button("Apply this file earlier").click();
  await app.shows("Manifests", /replicas: 2/);
  await app.tab("my-values.yaml").click();
  await app.button("Delete my-values.yaml").click();
  await app.shows("Manifests", /replicas: 5/);
});

pageTest("Helm takes the downloaded chart, with its edits, line endings and binary files", async (app, page) => {
  const logo = Buffer.from([0x89, 0xff, 0x00, 0x01]);
  await app.open(
    configMapChart('  logo: {{ .Files.Get "logo.png" | b64enc }}\n  b: {{ .Values.b }}', {
      "values.yaml": "a: 1\r\n",
      "logo.png": logo,
    }),
  );
  await app.editor("values.yaml").focus();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText("b: 2\n");
  await app.file("logo.png").click();
  await page.getByText("This file is not text").waitFor();

  const archive = await app.download("Download chart");
  assert.equal(basename(archive), "demo-1.0.0.tgz");
  assert.equal(execFileSync("tar", ["-xOf", archive, "demo/values.yaml"]).toString(), "a: 1\r\nb: 2\r\n");
  assert.match(helm(["template", archive]), /logo: if8AAQ==\n {2}b: 2/);
  assert.equal(await app.manifests(), helm(["template", archive]));
});

pageTest("the tree finds a file in a closed folder", async (app, page) => {
  await app.example("Subcharts");
  await page.getByLabel("Find a file").fill("CACHE/val");
  await eventually(async () => assert.equal(await page.getByRole("treeitem").count(), 1));
  await page.getByRole("treeitem").click();
  await app.shows("charts/cache/values.yaml", /allkeys-lru/);
});

pageTest("a folder is renamed and deleted whole, and a name counts once its field is left", async (app, page) => {
  await app.open(configMapChart("  a: b", { "a/1.txt": "", "a/2.txt": "" }));
  await app.file("a/").click();
  await app.button("Rename a/").click();
  await page.getByLabel("New name").fill("b/");
  await app.values().click();
  await app.file("b/").click();
  await app.file("b/2.txt").waitFor();
  await app.button("Delete b/").click();
  await app.file("b/").waitFor({ state: "detached" });
  await app.button("Undo").click();
  await app.file("b/1.txt").waitFor();
});

pageTest("a values file is downloaded as it was typed", async (app) => {
  await app.write(app.values(), "# Why.\nreplicas: 3 # Three.\n");
  assert.equal(readFileSync(await app.download("Download my-values.yaml"), "utf8"), "# Why.\nreplicas: 3 # Three.\n");
});
