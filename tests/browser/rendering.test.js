import assert from "node:assert/strict";
import { join } from "node:path";
import { examplesFolder } from "../../web/examples/read.js";
import { configMapChart, helm, packaged, pageTest } from "./harness.js";

pageTest("editing a subchart's value changes all three views", async (app) => {
  await app.open([packaged(join(examplesFolder, "subcharts"))]);
  await app.shows("Manifests", /memory: 256mb/);
  await app.write(app.values(), "cache:\n  memory: 1gb\n");
  await app.shows("Manifests", /memory: 1gb/);
  await app.tab("Values").click();
  await app.button("YAML").click();
  await app.shows("User-supplied values", /^cache:\n {2}memory: 1gb\n$/);
  await app.shows("Computed values", /memory: 1gb\n {2}policy: allkeys-lru/);
});

pageTest("a broken template names its line and dims the last output until it is mended", async (app, page) => {
  await app.file("templates/service.yaml").click();
  await app.write(app.editor("templates/service.yaml"), "kind: Service\nspec: {{ .Values.no.such }}\n");
  await app.shows(app.problem(), /\.Values\.no is not set: nil pointer/);
  assert.match(await app.text(page.locator(".stale .cm-content[aria-label=Manifests]")), /targetPort: 80/);

  await app.file("values.yaml").click();
  await app.button("templates/service.yaml:2").click();
  await app.shows(page.locator(".cm-focused .cm-activeLine .cm-lintRange-error"), /^\.Values\.no\.such/);

  await app.write(app.editor("templates/service.yaml"), "kind: Service\nspec: mended\n");
  await app.shows("Manifests", /spec: mended/);
  assert.equal(await page.locator(".stale, .problem, .cm-lintRange-error").count(), 0);
});

pageTest("errors in values, --set and the schema lead to the user's own text", async (app, page) => {
  const schema = { properties: { size: { type: "integer" } } };
  await app.open(configMapChart("  a: b", { "values.schema.json": JSON.stringify(schema) }));
  await app.write(app.values(), "a: 1\nb: c: d\n");
  await app.button("my-values.yaml:2").waitFor();
  await app.write(app.values(), "a: 1\nb: 2\nsize: big\n");
  await app.button("my-values.yaml:3").waitFor();
  await page.getByLabel("--set").fill("novalue");
  await app.problem().getByRole("button", { name: "--set" }).click();
  await page.locator("input[aria-invalid=true]:focus").waitFor();
});

pageTest("--set takes an argument or pasted flags, and the notes follow", async (app, page) => {
  await page.getByLabel("--set").fill("replicas=7");
  await app.shows("Manifests", /replicas: 7/);
  await page.getByLabel("--set").fill("--set ingress.enabled=true --set-string 'ingress.host=a.example'");
  await app.tab("Notes").click();
  await app.shows("Notes", /Visit http:\/\/a.example\//);
});

pageTest("each setting has the effect of Helm's flag", async (app, page) => {
  const chart = configMapChart(`  release: {{ .Release.Name }} in {{ .Release.Namespace }}
  cluster: {{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "b.example/v2" }}
  helm: {{ .Capabilities.HelmVersion.Version | trunc 2 }}`);
  await app.open(chart);
  await app.button("Settings").click();
  await page.getByLabel("Release name").fill("web");
  await page.getByLabel("Namespace").fill("prod");
  await page.getByLabel("Kubernetes version").fill("1.29.3");
  await page.getByLabel("Extra API versions").fill("a.example/v1, b.example/v2");
  await page.getByLabel("Helm version").selectOption("3");
  await page.keyboard.press("Escape");
  const flags = ["-n", "prod", "--kube-version", "1.29.3", "-a", "a.example/v1,b.example/v2"];
  assert.equal(await app.manifests(), helm(["template", "web", chart, ...flags], 3));
});

pageTest("random values and the clock hold still in a tab, and differ in the next", async (app) => {
  await app.open(configMapChart("  drawn: {{ randAlphaNum 24 }} {{ now.UnixNano }}\n  size: {{ .Values.size }}"));
  const drawn = async () => /drawn: .*/.exec(await app.manifests())[0];
  const first = await drawn();
  await app.write(app.values(), "size: 3");
  await app.shows("Manifests", /size: 3/);
  assert.equal(await drawn(), first);
  await app.reload();
  assert.notEqual((await drawn()).split(" ")[1], first.split(" ")[1]);
});

pageTest("markup in a chart stays text", async (app, page) => {
  const markup = "<img src=x onerror=alert(1)>";
  await app.open(configMapChart(`  a: {{ fail "${markup}" }}`));
  await app.shows(app.problem(), /<img src=x/);
  assert.equal(await page.locator("#app img[onerror]").count(), 0);
});
