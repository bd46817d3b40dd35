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

pageTest("what was typed into the first example stays when a chart is opened", async (app, page) => {
  await app.write(app.values(), "size: 4");
  await page.getByLabel("--set").fill("unit=t");
  await app.open([archive]);
  await app.shows("Manifests", /size: 4 t/);
});

async function fetchFrom(app, address) {
  await app.button("Open").click();
  await app.page.getByLabel("Address of").fill(address);
  await app.page.keyboard.press("Enter");
}

pageTest("the last choice wins over a slow download", async (app, page) => {
  let answer;
  const slow = new Promise((resolve) => (answer = resolve));
  await fetchFrom(app, `${await serve(() => slow, { "Access-Control-Allow-Origin": "*" })}/demo.tgz`);
  await app.open(configMapChart("  last: choice"));
  await Promise.all([
    page.waitForEvent("requestfinished", (it) => it.url().endsWith(".tgz")),
    answer(hosted["/demo.tgz"]),
  ]);
  await app.write(app.values(), "a: 1");
  assert.match(await app.manifests(), /last: choice/);
});

pageTest("a download can be stopped, and a silent host is given up", async (app, page) => {
  const silent = `${await serve(() => new Promise(() => {}))}/demo.tgz`;
  await app.mockClock();
  await fetchFrom(app, silent);
  await Promise.all([page.waitForEvent("requestfailed"), app.button("Stop").click()]);
  await app.settled();
  assert.equal(await app.notice().count(), 0);
  await fetchFrom(app, silent);
  await app.button("Stop").waitFor();
  await page.clock.fastForward(31_000);
  await app.shows(app.notice(), /sent nothing for 30 seconds/);
});

pageTest("values that a link could not get are said to be missing until they are opened", async (app, page) => {
  const host = await openHost();
  await app.visit(`?chart=${host}/demo.tgz&values=${host}/prod.yaml`);
  await app.write(app.values(), "unit: m");
  await app.reload();
  await app.shows("Manifests", /size: 1 m/);
  await app.shows(page.getByRole("alert"), /without prod.yaml.*the server answered 404/);
  await app.open([join(folderOf("values", { "prod.yaml": "size: 9" }), "prod.yaml")]);
  await page.getByRole("alert").waitFor({ state: "detached" });
});

pageTest("an error goes with the next attempt, or with the edit that mends its cause", async (app, page) => {
  const host = await openHost();
  await fetchFrom(app, `${host}/gone.yaml`);
  await app.shows(app.notice(), /404/);
  await fetchFrom(app, `${host}/a.yaml`);
  await app.notice().waitFor({ state: "detached" });
  await app.file("Chart.yaml").click();
  await app.write(app.editor("Chart.yaml"), "name: [");
  await app.button("Download chart").click();
  await app.shows(app.notice(), /Could not pack/);
  await app.editor("Chart.yaml").focus();
  await page.keyboard.press("ControlOrMeta+z");
  await app.notice().waitFor({ state: "detached" });
});

pageTest("a newer values file replaces the one of its name, or on request joins it", async (app) => {
  const prod = (text) => [join(folderOf("values", { "prod.yaml": text }), "prod.yaml")];
  await app.open([archive, ...prod("size: 2\nunit: kg")]);
  await app.open(prod("size: 3"));
  await app.shows(app.notice(), /Replaced prod.yaml/);
  assert.match(await app.manifests(), /size: 3\s*$/);
  await app.button("Keep both").click();
  await app.shows("Manifests", /size: 3 kg/);
});
