import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { configMapChart, eventually, pageTest } from "./harness.js";

const selected = (page) => page.getByRole("region", { name: "Selected value" });
const keys = (page) => page.locator(".value-tree .key").evaluateAll((cells) => cells.map((cell) => cell.title));
const hasKeys = (page, expected) => eventually(async () => assert.deepEqual(await keys(page), expected));

const layered = configMapChart("  size: {{ .Values.size | quote }}", {
  "Chart.yaml": `apiVersion: v2
name: demo
version: 1.0.0
dependencies:
  - { name: sub, version: 1.0.0, import-values: [{ child: shared, parent: taken }] }
`,
  "values.yaml": "# How big.\nsize: 1\nkept: 1\ngone: 1\nflag: 1\nglobal:\n  zone: a\nsub:\n  port: 2\n",
  "charts/sub/Chart.yaml": "apiVersion: v2\nname: sub\nversion: 1.0.0\n",
  "charts/sub/values.yaml": "port: 1\nshared:\n  name: x\n",
});

pageTest("each value names its origin, and leads to the layers that had a say", async (app, page) => {
  await app.open(layered);
  await app.write(app.values(), "size: 2\ngone: null\n");
  await page.getByLabel("--set").fill("flag=3");
  await app.tab("Values").click();
  for (const [path, cells] of Object.entries({
    size: /^size\s+2\s+2\s+F\s*values file$/,
    flag: /3\s+3\s+S\s*setting$/,
    kept: /^kept\s+1\s+D\s*chart default$/,
    gone: /null\s+×\s*deleted$/,
    "sub.port": /2\s+P\s*parent chart$/,
    "sub.global.zone": /"a"\s+G\s*global$/,
    "taken.name": /"x"\s+I\s*import$/,
  })) {
    await app.shows(app.row(path), cells);
  }
  await app.row("size").click();
  await app.shows(selected(page), /Set by.*my-values.yaml:1\s+2\s+Overrides.*values.yaml:2\s+1\s+How big\./s);
  await app.row("gone").click();
  await app.shows(selected(page), /Deleted by.*my-values.yaml:2\s+null\s+Overrides/s);
  await app.button("values.yaml:4").click();
  await app.shows(page.locator(".cm-focused .cm-activeLine"), /gone: 1/);

  await page.getByLabel("Only what I changed").check();
  await hasKeys(page, ["flag", "gone", "size"]);
  await page.getByLabel("Only what I changed").uncheck();
  await page.getByLabel("Search the values").fill("SUB zone");
  await hasKeys(page, ["sub", "sub.global", "sub.global.zone"]);

  await app.button("YAML").click();
  assert.equal(
    readFileSync(await app.download("Download user-supplied values"), "utf8"),
    "flag: 3\ngone: null\nsize: 2\n",
  );
});

pageTest("what Helm adds for a subchart is not shown as deleted", async (app) => {
  const sub = { "charts/sub/Chart.yaml": "apiVersion: v2\nname: sub\nversion: 1.0.0\n" };
  await app.open(configMapChart("  a: b", sub));
  await app.tab("Values").click();
  await app.shows(app.row("sub.global"), /^global\s+{}\s*$/);
  const lineOf = (name) => getComputedStyle(name).textDecorationLine;
  assert.equal(await app.row("sub").locator(".name").evaluate(lineOf), "none");
});

pageTest("a null default is not set rather than deleted, and an empty value is not called idle", async (app, page) => {
  const data = "  {{- with .Values.zone }}\n  zone: {{ . }}\n  {{- end }}\n  name: a";
  await app.open(configMapChart(data, { "values.yaml": "zone: null\nextra: []\nidle: 1\n" }));
  await app.tab("Values").click();
  const affected = page.getByRole("region", { name: "Affected lines" });
  await app.shows(app.row("zone"), /\(not set\)\s+D\s*chart default$/);
  await app.row("zone").click();
  await app.shows(selected(page), /Left unset by.*values.yaml:1\s+null/s);
  await app.shows(affected, /It is not set, so no line holds it yet/);
  await app.row("idle").click();
  await app.shows(affected, /No line of the manifests/);
  await app.row("extra").click();
  await app.shows(affected, /It is not set/);
});

pageTest("a long line of values wraps beneath its start", async (app) => {
  await app.write(app.values(), `env:\n  NOTE: ${"many words ".repeat(30)}`);
  const line = app.values().locator(".cm-line", { hasText: "NOTE" });
  await eventually(async () => assert.ok((await line.boundingBox()).height > 40));
  assert.ok(await app.values().evaluate(({ parentElement }) => parentElement.scrollWidth <= parentElement.clientWidth));
});

pageTest("setting and resetting a value keeps the comments, and can be undone", async (app, page) => {
  await app.write(app.values(), "# Mine.\nreplicas: 2 # two\n");
  await app.tab("Values").click();
  const set = async (path, value) => {
    await app.row(path).click();
    await page.getByLabel(`Value of ${path}`).fill(value);
    await app.button("Set").click();
  };
  await set("replicas", "[");
  await app.shows(selected(page).getByRole("alert"), /not valid YAML/);
  await set("replicas", "5");
  await app.shows(app.row("replicas"), /5\s+5/);
  await set("service.port", "81");
  await app.shows(app.row("service.port"), /81\s+81/);
  assert.equal(await app.text(app.values()), "# Mine.\nreplicas: 5 # two\nservice:\n  port: 81\n");
  await app.button("Reset").click();
  await app.shows(app.row("service.port"), /80\s+D/);
  assert.equal(await app.text(app.values()), "# Mine.\nreplicas: 5 # two\n");
  await app.values().press("ControlOrMeta+z");
  await app.shows(app.row("service.port"), /81\s+81/);
});

pageTest("an edit that a later file or --set would beat says so", async (app, page) => {
  await app.button("Add a values file").click();
  await app.write(app.values("my-values-2.yaml"), "replicas: 5");
  await app.tab("Values").click();
  await app.row("replicas").click();
  await app.shows(selected(page), /my-values-2.yaml:1/);
  assert.equal(await page.locator(".outranked").count(), 0);
  await app.tab("my-values.yaml").click();
  await app.shows(page.locator(".outranked"), /^my-values-2.yaml:1\s+would still win/);
  await page.getByLabel("--set").fill("replicas=6");
  await app.shows(page.locator(".outranked"), /^--set\s+would still win/);
});

pageTest("thousands of values draw a screenful, and work by keyboard", async (app, page) => {
  const groups = Array.from({ length: 5000 }, (_, index) => `g${1000 + index}:\n  size: ${index}\n`);
  await app.open(configMapChart('  size: "{{ .Values.g5999.size }}"', { "values.yaml": groups.join("") }));
  await app.tab("Values").click();
  await page.getByRole("treegrid").focus();
  const press = async (key, path) => {
    await page.keyboard.press(key);
    await app.row(path).and(page.locator("[aria-selected=true]")).waitFor();
  };
  await press("End", "g5999");
  await page.keyboard.press("ArrowRight");
  await app.row("g5999.size").waitFor();
  await press("ArrowRight", "g5999.size");
  assert.ok((await keys(page)).length < 100);
  await page.keyboard.press("Enter");
  await page.locator("textarea:focus").waitFor();
  await page.keyboard.type("7\n");
  await app.shows(page.getByRole("region", { name: "Affected lines" }), /size: "7"/);
  await press("ArrowLeft", "g5999");
  await press("Home", "g1000");
});

pageTest("a field for a string takes exactly what is typed, and a list keeps its comments", async (app, page) => {
  await app.open(configMapChart("  all: {{ toJson .Values | quote }}", { "values.yaml": 'word: ""\nhosts: []\n' }));
  await app.write(app.values(), "hosts:\n  # Public.\n  - a # Old.\n");
  await app.tab("Values").click();
  const field = (path) => page.getByLabel(`Value of ${path}`);
  const holds = (text) => eventually(async () => assert.equal(await app.text(app.values()), text));
  const hosts = "hosts:\n  # Public.\n  - a # Old.\n  - b\n";
  await app.row("hosts").click();
  await field("hosts").fill("- a\n- b");
  await app.button("Set").click();
  await holds(hosts);
  await app.row("word").click();
  for (const typed of ["#Secret1", "pass #1"]) {
    await field("word").fill(typed);
    await app.button("Set").click();
    await holds(`${hosts}word: '${typed}'\n`);
    await app.shows(app.row("word"), new RegExp(typed));
  }
  await field("word").fill("one");
  await field("word").press("Shift+Enter");
  await page.keyboard.type("two");
  await app.row("hosts").click();
  await field("hosts").waitFor();
  await app.row("word").click();
  await field("word").press("Enter");
  await holds(`${hosts}word: |-\n  one\n  two\n`);
  await app.button("As YAML").click();
  await field("word").fill("null");
  await app.button("Set").click();
  await holds(`${hosts}word: null\n`);
});
