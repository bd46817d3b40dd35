import assert from "node:assert/strict";
import { configMapChart, eventually, pageTest } from "./harness.js";

const origin = (page) => page.getByRole("region", { name: "Where the line comes from" });
const marked = (page, effect, lines) =>
  eventually(async () => assert.deepEqual(await page.locator(`.cm-line.affected.${effect}`).allTextContents(), lines));

const chart = configMapChart(
  `  {{- if .Values.enabled }}
  name: {{ include "name" . }}
  {{- end }}
  token: {{ randAlpha 4 }}`,
  {
    "templates/_helpers.tpl": '{{- define "name" -}}\nmy-{{ .Values.app.name }}\n{{- end }}',
    "values.yaml": "enabled: true\napp:\n  name: shop\n",
    "crds/thing.yaml": "kind: CustomResourceDefinition\nmetadata:\n  name: a\n---\nkind: Other\nmetadata:\n  name: b\n",
  },
);

pageTest("a line leads to its template, includes, values and conditions", async (app, page) => {
  await app.open(chart);
  await app.editor("Manifests").getByText("my-shop").click();
  await app.shows(
    origin(page),
    /_helpers.tpl:2.*Included from\s+templates\/map.yaml:7.*app.name\s+values.yaml:3\s+Conditions.*map.yaml:6.*enabled/s,
  );
  await page.keyboard.press("ArrowDown");
  await app.shows(origin(page), /map.yaml:9.*Differs each time\s+randAlpha/s);
  await page.keyboard.press("ControlOrMeta+Home");
  await app.shows(origin(page), /No template wrote this line/);

  await app.editor("Manifests").getByText("my-shop").click();
  await app.button("templates/_helpers.tpl:2").click();
  await app.shows(page.locator(".cm-focused .cm-activeLine"), /my-\{\{/);
  await app.button("app.name").click();
  await app.row("app.name").and(page.locator("[aria-selected=true]")).waitFor();
});

pageTest("a value's lines are listed by object, and marked in the manifests as they change", async (app, page) => {
  await app.open(chart);
  await app.tab("Values").click();
  await app.row("app.name").click();
  await app.shows(page.getByRole("region", { name: "Affected lines" }), /1 line in 1 object.*name: my-shop/s);
  await app.button("ConfigMap/demo").click();
  await marked(page, "text", ["  name: my-shop"]);
  await app.shows(origin(page), /name: my-shop/);
  await app.write(app.values(), "app: {name: bar}");
  await marked(page, "text", ["  name: my-bar"]);

  await app.tab("Values").click();
  await app.row("enabled").click();
  await app.tab("Manifests").click();
  await marked(page, "condition", ["  name: my-bar"]);
  await app.button("Clear the marks").click();
  await marked(page, "condition", []);
});

pageTest("typing does not wait for an explanation", async (app, page) => {
  await app.explained();
  await page.workers().at(1).evaluate("void (onmessage = () => {})");
  for (const replicas of [3, 4]) {
    await page.getByLabel("--set").fill(`replicas=${replicas}`);
    await app.shows("Manifests", new RegExp(`replicas: ${replicas}`));
    await page.getByText("Checking…").waitFor();
  }
});
