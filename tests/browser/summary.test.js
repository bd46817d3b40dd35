// The first screen of a review.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { chartOf, pageTest } from "./harness.js";
import { upgradeView } from "./upgrade.js";

const TEMPLATE = `apiVersion: v1
kind: ConfigMap
metadata: {name: long}
data: {{ toYaml .Values.limits | nindent 2 }}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web, labels: {helm.sh/chart: shop-{{ .Chart.Version }}}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: {{ required "give replicas" .Values.replicas }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "example.com/web:{{ .Chart.AppVersion }}"}]}
`;

const shop = (major) =>
  chartOf("shop", {
    "Chart.yaml": `{apiVersion: v2, name: shop, version: ${major}.0.0, appVersion: v${major}.5,
      annotations: {artifacthub.io/changes: "[{kind: fixed, description: A <i>leak</i>}]"}}`,
    "values.yaml": `replicas: 1\nlimits: {${[..."abcdefgh"].map((key) => `${key}: ${major}m`)}}`,
    "templates/all.yaml": TEMPLATE,
  });

async function bump(app) {
  const view = upgradeView(app);
  await app.open(shop(2));
  await app.button("Upgrade").click();
  await view.openInstalled(shop(1));
  await app.shows(view.summary(), /changes 2 objects, and only version labels or checksums in 1 more/);
  await app.tab("Upgrade to").click();
  return view;
}

const topic = (page, kind) => page.locator(`[data-topic="${kind}"]`);

pageTest("a bump opens with its versions, images, restarts, defaults and changelog", async (app, page) => {
  const view = await bump(app);
  await app.shows(topic(page, "versions"), /appVersion v1.5 → v2.5/);
  await app.shows(topic(page, "images"), /example.com\/web v1.5 → v2.5 in Deployment\/web/);
  await app.shows(topic(page, "restarts"), /for a new image Deployment\/web/);
  await app.shows(topic(page, "changelog"), /fixed A <i>leak<\/i>/);
  const cards = page.locator("[data-object]:visible");
  assert.deepEqual(await cards.evaluateAll((all) => all.map((it) => it.dataset.object)), [
    "Deployment/web",
    "ConfigMap/long",
  ]);

  await app.button("4 more…").click();
  await app.shows(topic(page, "reaching-defaults"), /limits.h 1m → 2m/);
  await view.set("limits.h=5m");
  await app.shows(topic(page, "overridden-defaults"), /limits.h 1m → 2m but it is 5m, from --set/);
});

pageTest("a new side that does not render still has a review, and its report", async (app, page) => {
  const view = await bump(app);
  await view.set("replicas=null");
  await app.shows(view.summary(), /This upgrade will fail/);
  await app.shows(view.error(), /give replicas/);
  await app.shows(topic(page, "changelog"), /leak/);
  await app.shows(page.locator('[data-value="replicas"]'), /null/);
  assert.equal(await page.locator("[data-object]").count(), 0);
  assert.ok(await app.button("Simulate").isDisabled());
  assert.match(readFileSync(await app.download("Download the Markdown report"), "utf8"), /give replicas/);

  await view.set("replicas=3");
  await app.shows(view.object("Deployment/web"), /replicas: 3/);
  assert.equal(await view.error().count(), 0);
});
