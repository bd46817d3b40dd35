import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { configMapChart, eventually, pageTest, shared, withCorpus } from "./harness.js";

const openFromCorpus = (app, name) => app.open([join(shared, "corpus", name, "chart.tgz")]);
const underlined = (editor, severity, texts) =>
  eventually(async () => {
    const marks = await editor.locator(`.cm-lintRange-${severity}`).allTextContents();
    assert.equal(marks.join(""), texts.join(""));
  });

pageTest("warnings are counted, marked at their columns, and lead to their places", async (app, page) => {
  await app.shows(page.locator(".tally"), /No findings/);
  await app.write(app.values(), "replica: 3\nimage: { tag: 2.10 }");
  await app.shows(page.locator(".tally"), /^2 warnings$/);
  await app.shows(app.findings(), /replica has no effect.*did you mean replicas/);
  await underlined(app.values(), "warning", ["replica: 3", "2.10 }"]);
  await app.button("my-values.yaml:2").click();
  await app.shows(page.locator(".cm-focused .cm-activeLine"), /tag/);
  await app.button("replica").click();
  await app.row("image.tag").click();
  await page.getByLabel("Value of image.tag").fill('"2.10"');
  await app.button("Set").click();
  await app.shows(page.locator(".tally"), /^1 warning$/);

  await page.getByRole("button", { name: "Findings" }).click();
  await app.findings().waitFor({ state: "detached" });
  await app.button("1 warning").click();
  await app.findings().waitFor();
});

pageTest(
  "what the cluster would refuse is marked at the user's line, with CRDs from the settings",
  async (app, page) => {
    const widget = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nsize: big\n";
    await app.open(configMapChart("  port: {{ .Values.port | default `none` }}", { "templates/widget.yaml": widget }));
    await app.write(app.values(), "port: 9090");
    await app.shows(app.findings(), /data.port of ConfigMap\/demo: it must be a string.*only the metadata.*Widget/s);
    await underlined(app.values(), "error", ["port: 9090"]);

    const schema = {
      type: "object",
      properties: { size: { type: "string", "x-kubernetes-validations": [{ rule: "self != 'big'" }] } },
    };
    const spec = {
      group: "example.com",
      names: { kind: "Widget" },
      versions: [{ name: "v1", schema: { openAPIV3Schema: schema } }],
    };
    const crd = { kind: "CustomResourceDefinition", metadata: { name: "widgets.example.com" }, spec };
    await app.button("Settings").click();
    await page.getByLabel("CRDs to check").fill(JSON.stringify(crd));
    await page.keyboard.press("Escape");
    await app.shows(app.findings(), /size of Widget\/w: it breaks a rule of the CRD/);
  },
);

pageTest("many findings with one cause are folded", async (app) => {
  await app.open(configMapChart("  size: small"));
  await app.write(app.values(), "{ a: x, b: x }");
  await app.shows(app.findings(), /^a has no effect.*b has no effect/s);
  await app.write(app.values(), "{ a: x, b: x, c: x, d: x }");
  await app.shows(app.findings(), /^4 values\s*nothing reads this key/);
  await app.button("4 values").click();
  await app.shows(app.findings(), /a has no effect.*b has no effect/s);
});

pageTest("bad YAML is shown where it is rendered, written and supplied", async (app, page) => {
  await app.open(configMapChart("  list:\n  {{- .Values.extra | nindent 4 }}"));
  await app.write(app.values(), "extra: |\n  - a: 1\n    b: 2\n   - c: 3\n");
  await app.shows(app.problem(), /output of templates\/map.yaml.*templates\/map.yaml:7.*my-values.yaml:4/s);
  assert.deepEqual(
    (await page.locator(".excerpts .marked").allTextContents()).map((line) => line.replace(/^\d+\s*/, "")),
    ["- c: 3", "{{- .Values.extra | nindent 4 }}", "- c: 3"],
  );
  await app.shows(app.values().locator(".cm-line:has(.cm-lintRange-error)").last(), /- c: 3/);
  await app.shows(page.locator(".tally"), /^1 error$/);
});

for (const [chart, settings] of Object.entries({
  "bitnami-redis": {
    "replica.replicacount=5": /did you mean replica\.replicaCount/,
    "usePassword=false": /usePassword has no effect: nothing reads this key/,
    "metrics.serviceMonitor.enabled=true": /switched off by metrics\.enabled.*servicemonitor\.yaml:\d+/s,
  },
  "prometheus-kube-prometheus-stack": { "kubeStateMetrics.replicas=3": /kube-state-metrics/ },
  "argo-cd": {
    "server.metrics.enabled=true,server.metrics.serviceMonitor.enabled=true":
      /needs the API monitoring\.coreos\.com\/v1/,
    "server.autoscaling.enabled=true,server.replicas=5": /switched off by server\.autoscaling\.enabled/,
  },
})) {
  pageTest(
    `the settings that ${chart} ignores are explained`,
    async (app, page) => {
      await openFromCorpus(app, chart);
      for (const [setting, finding] of Object.entries(settings)) {
        await page.getByLabel("--set").fill(setting);
        await app.shows(app.findings(), finding);
      }
    },
    withCorpus,
  );
}

pageTest(
  "a bad indent in the values of bitnami-redis is traced to its cause",
  async (app) => {
    await openFromCorpus(app, "bitnami-redis");
    await app.write(app.values(), readFileSync(join(shared, "examples/redis-bad-indent.yaml"), "utf8"));
    await app.button("templates/master/application.yaml:182").waitFor();
    await app.button("my-values.yaml:5").waitFor();
    await app.shows(app.problem().locator(".marked").first(), /- name: B/);
  },
  withCorpus,
);

pageTest("Helm's own warnings are shown", async (app, page) => {
  await app.open(configMapChart("  a: b", { "values.yaml": "image:\n  tag: 1\nport: 1\n" }));
  await app.write(app.values(), "port: { number: 2 }");
  await app.shows(app.findings(), /Helm warns: skipped value for demo\.port: Not a table/);
  await app.write(app.values(), "{}");
  await app.shows(page.locator(".tally"), /No findings/);
});

pageTest("a finding leads to what puts it right", async (app, page) => {
  const data = '  {{- if .Capabilities.APIVersions.Has "x.io/v1" }}\n  size: "{{ .Values.size }}"\n  {{- end }}';
  await app.open(configMapChart(`${data}\n  name: {{ .Values.name }}`, { "values.yaml": "name: a\nsize: 1\n" }));
  await app.write(app.values(), "size: 2\nNaMe: b\n");
  await app.findings().getByTitle("Add it to the settings").click();
  await app.shows("Manifests", /size: "2"/);
  await app.findings().getByRole("button", { name: "name", exact: true }).click();
  await page.getByLabel("Value of name").waitFor();
});
