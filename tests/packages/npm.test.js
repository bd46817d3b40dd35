// The npm package in Node.js, beside real Helm and the packaged binary.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { helm, root } from "../browser/harness.js";
import { fromManual, npmProject, run, shopFiles, unpackBinary } from "./installed.js";

const MINE = "replicas: 3\ntier: gold\npassword: hunter22\n";
const files = shopFiles();
const project = npmProject({ ...files, "mine.yaml": MINE, "main.js": 'export * from "chartroom";' });
const { ChartroomError, diff, render } = await import(pathToFileURL(join(project, "main.js")));
const [oldChart, chart] = [files["shop-1.0.0.tgz"], files["shop-2.0.0.tgz"]];
const values = [{ name: "mine.yaml", text: MINE }];

const binary = join(unpackBinary(), "chartroom");
const printed = (line) => JSON.parse(run(binary, [...line.split(" "), "-o", "json"], { cwd: project }));
const tiny = (template) => ({ "Chart.yaml": "apiVersion: v2\nname: a\nversion: 1.0.0", "templates/a.yaml": template });

test("render gives what helm template prints", async () => {
  const line = ["template", "web", join(project, "shop-2.0.0.tgz"), "-f", join(project, "mine.yaml")];
  assert.equal((await render({ chart, values: [MINE], releaseName: "web" })).manifest, helm(line));
  const set = ["password=it's a --set b", "replicas=4"];
  const options = { chart, values, set, releaseName: "web", namespace: "prod", includeCrds: true, helmVersion: 3 };
  const { manifest, notes } = await render(options);
  assert.equal(manifest, helm([...line, ...set.map((it) => `--set=${it}`), "-n", "prod", "--include-crds"], 3));
  assert.equal(notes, "Helm v3.19.0");
});

test("render gives the values and the findings of the command line", async () => {
  const { userValues, computedValues, findings } = await render({ chart, values });
  assert.deepEqual(userValues, printed("values shop-2.0.0.tgz -f mine.yaml --user"));
  assert.deepEqual(computedValues, printed("values shop-2.0.0.tgz -f mine.yaml"));
  assert.deepEqual(findings, printed("check shop-2.0.0.tgz -f mine.yaml"));
  assert.equal(findings[0].path, "tier");
});

test("diff gives the review of the command line", async () => {
  const line = "diff shop-1.0.0.tgz shop-2.0.0.tgz";
  const review = await diff({ oldChart, chart, values });
  assert.deepEqual(review, printed(`${line} -f mine.yaml`));
  assert.equal(review.changed, true);
  assert.doesNotMatch(JSON.stringify(review), /hunter22/);
  const flags = { set: ["replicas=5"], strategy: "reuse-values", serverSide: false, showSecrets: true };
  assert.deepEqual(
    await diff({ oldChart, chart, oldValues: values, ...flags }),
    printed(`${line} --old-values mine.yaml --set replicas=5 --reuse-values --server-side=false --show-secrets`),
  );
});

test("values may come from Windows, or from helm get values", async () => {
  // Places and fixes count the bytes of the very file that was given.
  const withoutOffsets = (rendered) =>
    JSON.stringify(rendered, (key, value) => (["edits", "range"].includes(key) ? undefined : value));
  const clean = withoutOffsets(await render({ chart, values: [MINE] }));
  assert.equal(withoutOffsets(await render({ chart, values: [`\uFEFF${MINE.replaceAll("\n", "\r\n")}\r\n`] })), clean);
  const review = await diff({ oldChart: chart, chart, oldValues: [MINE], values: [`USER-SUPPLIED VALUES:\n${MINE}`] });
  assert.equal(review.changed, false);
});

test("calls made together keep their own charts, and share no randomness", async () => {
  const charts = ["a", "b", "a"].map((name) => tiny(`${name}: {{ randAlpha 20 }}`));
  const lines = (await Promise.all(charts.map((chart) => render({ chart })))).map((it) => it.manifest.split("\n")[2]);
  assert.equal(lines.map((line) => line[0]).join(""), "aba");
  assert.notEqual(lines[0], lines[2]);
});

test("a failure has Helm's words and its place, and the next call works", async () => {
  await assert.rejects(render({ chart, values: ["replicas: null"] }), (error) => {
    assert.ok(error instanceof ChartroomError);
    assert.match(error.message, /execution error at \(shop\/templates\/deployment.yaml:8:\d+\): give replicas/);
    return error.findings[0].at.some(({ file, line }) => file === "values[0]" && line === 1);
  });
  await assert.rejects(render({ chart: new Uint8Array(9) }), { name: "ChartroomError", message: /gzip/ });
  await assert.rejects(diff({ oldChart: new Uint8Array(9), chart }), /in the installed chart/);
  await assert.rejects(
    render({ chart: tiny('{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}') }),
    ChartroomError,
  );
  assert.match((await render({ chart })).manifest, /replicas: 1/);
});

test("a wrong option is refused by name", async () => {
  const refused = (promise, message) => assert.rejects(promise, { name: "TypeError", message });
  await refused(render({ chart: "shop.tgz" }), /^chart must be the bytes/);
  await refused(render({ chart, values: [{ replicas: 1 }] }), /^values must be an array of YAML texts/);
  await refused(render({ chart, release: "web" }), /^release is not one of the options/);
  await refused(diff({ chart }), /^oldChart must be/);
  await refused(diff({ chart, oldChart, strategy: "reuse" }), /^strategy must be one of/);
});

test("the manual's example runs, and the program then ends", () => {
  const script = `import "chartroom/element";\n${fromManual("npm.md", "The npm package")}`;
  const output = run(process.execPath, ["--input-type=module", "-e", script], { cwd: project });
  assert.match(output, /replicas: 3.*^update Deployment\/release-name$/ms);
});

test("the types accept right use and refuse wrong use", () => {
  const source = `
    import { ChartroomError, diff, render, type Review } from "chartroom";
    import "chartroom/element";
    const chart = new Uint8Array();
    const manifest: string = (await render({ chart, values: ["a: 1"], releaseName: "web" })).manifest;
    const review: Review = await diff({ oldChart: chart, chart, strategy: "reuse-values" });
    document.createElement("chartroom-preview").setAttribute("view", manifest + review.objects[0]?.action);
    new ChartroomError("").findings[0]?.at[0]?.line.toFixed();
    // @ts-expect-error
    await render({ chart, helmVersion: 2 });`;
  writeFileSync(join(project, "use.ts"), source);
  const flags = ["--noEmit", "--strict", "--skipDefaultLibCheck", "--module", "nodenext", "--target", "es2022"];
  run(join(root, "node_modules/.bin/tsc"), [...flags, "use.ts"], { cwd: project, stdio: "inherit" });
});
