// The terminal, the page's worker and the npm package share one driver, so they must give the same review.
import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { pageTest } from "../browser/harness.js";
import { npmProject, run, shopFiles, unpackBinary } from "./installed.js";

const VALUES = "USER-SUPPLIED VALUES:\nreplicas: 3\ntier: gold\npassword: hunter22\n";

function pendingRecord() {
  const record = { name: "web", namespace: "prod", version: 7, info: { status: "pending-upgrade" } };
  const metadata = { name: "sh.helm.release.v1.web.v7", namespace: "prod" };
  const data = { release: btoa(btoa(JSON.stringify(record))) };
  return { apiVersion: "v1", kind: "Secret", type: "helm.sh/release.v1", metadata, data };
}

function editedSecret() {
  const annotations = { "meta.helm.sh/release-name": "web", "meta.helm.sh/release-namespace": "prod" };
  const metadata = { name: "web", namespace: "prod", annotations, labels: { "app.kubernetes.io/managed-by": "Helm" } };
  return { apiVersion: "v1", kind: "Secret", metadata, data: { password: btoa("set by hand") } };
}

/** Runs in the page, and sends what the page itself would. */
async function reviewInWorker({ archives, values, live }) {
  const engine = new globalThis.chartroomBridge.Engine(() => {}).explainer();
  const unpacked = archives.map((bytes) => engine.ask({ unpack: { binary: new Uint8Array(bytes) } }));
  const [oldChart, chart] = (await Promise.all(unpacked)).map(({ Ok }) => Ok);
  const files = [{ name: "mine.yaml", content: { text: values } }];
  engine.edit([...chart]);
  const liveFiles = [{ name: "live objects", content: { text: live } }];
  engine.hold({ full: { recall: { charts: [oldChart], chart: 0, values: { files }, live: liveFiles } } });
  const render = { values: { files, settings: [{ kind: "typed", text: "replicas=5" }] } };
  const { Ok } = await engine.ask({ full: { upgrade: [{ render, flags: {}, showSecrets: false }, "review"] } });
  const plain = (value) => (typeof value === "bigint" ? Number(value) : (value ?? null));
  return JSON.stringify(Ok, (_, value) => (value instanceof Map ? Object.fromEntries(value) : plain(value)));
}

/** The page leaves out what it does not draw, and adds each line's field for comments. */
const drawn = (json) =>
  JSON.parse(json, (key, value) => (["after", "computedValues", "fix", "field"].includes(key) ? undefined : value));

pageTest("the terminal, the worker and npm give the same review", async (_, page) => {
  const charts = shopFiles();
  const live = JSON.stringify([editedSecret(), pendingRecord()]);
  const texts = { "mine.yaml": VALUES, "live objects": live, "main.js": 'export * from "chartroom";' };
  const project = npmProject({ ...charts, ...texts });
  const [oldChart, chart] = [charts["shop-1.0.0.tgz"], charts["shop-2.0.0.tgz"]];

  const line = "diff shop-1.0.0.tgz shop-2.0.0.tgz -f mine.yaml --set replicas=5 -o json --live".split(" ");
  const printed = run(join(unpackBinary(), "chartroom"), [...line, "live objects"], { cwd: project });
  const review = JSON.parse(printed);
  assert.deepEqual([review.release, review.namespace, review.revision], ["web", "prod", 8]);
  assert.match(review.assumptions[0].why, /pending/);
  assert.ok(review.findings.some(({ kind }) => kind === "dropped-value"));

  const { diff } = await import(pathToFileURL(join(project, "main.js")));
  const values = [{ name: "mine.yaml", text: VALUES }];
  assert.deepEqual(await diff({ oldChart, chart, values, set: ["replicas=5"], live }), review);

  const archives = [oldChart, chart].map((bytes) => [...bytes]);
  assert.deepEqual(drawn(await page.evaluate(reviewInWorker, { archives, values: VALUES, live })), drawn(printed));
});
