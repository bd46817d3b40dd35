import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chartOf, configMapChart, folderOf, helm, packaged, pageTest, serve } from "./harness.js";

const chart = configMapChart("  size: {{ .Values.size }} {{ .Values.unit }}", { "values.yaml": "size: 1\n" });
const archive = packaged(chart);
const hosted = { "/demo.tgz": readFileSync(archive), "/a.yaml": "size: 2\nunit: kg", "/b.yaml": "size: 3" };
const openHost = () => serve((path) => hosted[path], { "Access-Control-Allow-Origin": "*" });

pageTest("a folder loses what .helmignore names, and its packed subcharts can be edited", async (app) => {
  const parent = chartOf("parent", {
    ".helmignore": "*.bak\n",
    "templates/old.bak": "{{ broken",
    "charts/demo-1.0.0.tgz": readFileSync(archive),
  });
  await app.open(parent);
  assert.equal(await app.manifests(), helm(["template", parent]));
  await app.button("Open charts/demo-1.0.0/templates/map.yaml").click();
  await app.shows("charts/demo-1.0.0/templates/map.yaml", /\.Values\.size/);
});

pageTest("an archive, a folder and values files can be dropped", async (app) => {
  await app.drop([archive]);
  await app.shows("Manifests", /size: 1/);
  await app.drop([join(folderOf("values", { "prod.yaml": "\ufeffsize: 9\r\nunit: m\r\n" }), "prod.yaml")]);
  await app.shows("Manifests", /size: 9 m/);
  await app.drop([configMapChart("  dropped: {{ .Values.size }}")]);
  await app.shows("Manifests", /dropped: 9/);
});

pageTest("what is not a chart is refused with the reason, and nothing is lost", async (app) => {
  const junk = folderOf("repo", { "junk.tgz": "not gzip", "deploy/app/Chart.yaml": "" });
  await app.open([join(junk, "junk.tgz")]);
  await app.shows(app.notice(), /Could not open junk.tgz as a chart archive/);
  await app.open(junk);
  await app.shows(app.notice(), /repo has no Chart.yaml. Did you mean repo\/deploy\/app\?/);
  await app.shows("Manifests", /release-name-hello/);
});

pageTest("a link opens a chart and values files in order", async (app) => {
  const host = await openHost();
  await app.visit(`index.html?chart=${host}/demo.tgz&values=${host}/a.yaml&values=${host}/b.yaml`);
  await app.shows("Manifests", /size: 3 kg/);
});

pageTest("the Open dialog fetches an address", async (app, page) => {
  await app.button("Open").click();
  await page.getByLabel("Address of").fill(`${await openHost()}/demo.tgz`);
  await page.keyboard.press("Enter");
  await app.shows("Manifests", /size: 1/);
});

pageTest("a host that refuses other sites gets advice, and following it works", async (app) => {
  const [closed, open] = [await serve((path) => hosted[path]), await openHost()];
  await app.visit(`?chart=${closed}/demo.tgz&values=${open}/a.yaml`);
  await app.shows(app.notice(), /\(CORS\)\. Download the file yourself and drop it on this page/);
  await app.open([archive]);
  await app.shows("Manifests", /size: 2 kg/);
});

pageTest("a missing file gives the server's status", async (app) => {
  await app.visit(`?chart=${await openHost()}/gone.tgz`);
  await app.shows(app.notice(), /gone.tgz: the server answered 404/);
});
