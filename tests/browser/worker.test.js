import assert from "node:assert/strict";
import { configMapChart, eventually, pageTest } from "./harness.js";

/** Makes the worker that renders do this in place of its next answer. */
const sabotage = (page, body) => page.workers().at(0).evaluate(`void (onmessage = () => { ${body} })`);

const set = (page, text) => page.getByLabel("--set").fill(text);

pageTest("a worker that dies is replaced, with the chart as edited", async (app, page) => {
  await app.write(app.editor("templates/deployment.yaml"), "kind: Edited\nsize: {{ .Values.size }}");
  await app.settled();
  await sabotage(page, "throw new Error('out of memory')");
  await set(page, "size=1");
  await app.shows(app.problem(), /stopped unexpectedly and was replaced.*out of memory/);
  await app.button("Try again").click();
  await app.shows("Manifests", /kind: Edited\nsize: 1/);
});

pageTest("a render that runs away can be stopped", async (app, page) => {
  await sabotage(page, "for (;;);");
  await set(page, "replicas=3");
  await page.getByRole("progressbar", { name: "Rendering" }).waitFor();
  await app.button("Stop").click();
  await app.shows(app.problem(), /You stopped the render/);
  await set(page, "replicas=4");
  await app.shows("Manifests", /replicas: 4/);
});

pageTest("a later edit takes over from a render that runs away", async (app, page) => {
  await sabotage(page, "for (;;);");
  await set(page, "replicas=3");
  await app.button("Stop").waitFor();
  await set(page, "replicas=4");
  await app.shows("Manifests", /replicas: 4/);
});

pageTest("a render that runs away is stopped at the time limit", async (app, page) => {
  await app.mockClock();
  await sabotage(page, "for (;;);");
  await set(page, "replicas=3");
  await app.button("Stop").waitFor();
  await page.clock.fastForward(31_000);
  await app.shows(app.problem(), /more than 30 seconds/);
});

pageTest("endless recursion is an error in the chart, not a crash", async (app) => {
  await app.open(
    configMapChart('  {{- define "again" }}{{ include "again" . }}{{ end }}\n  a: {{ include "again" . }}'),
  );
  await app.shows(app.problem(), /nested reference name: again/);
});

pageTest(
  "a chart shows without the full worker, which is fetched with progress, and again if that failed",
  async (app, page) => {
    const asked = [];
    await page.route("**/full-*.{xz,wasm}", (route) => asked.push(route));
    // The inspector wants the full worker too, and whoever asks first names the download.
    const fail = async (target, pattern) => {
      await page.getByRole("progressbar", { name: /^Loading (support for|explanations)/ }).waitFor();
      await eventually(async () => {
        await Promise.all(asked.splice(0).map((route) => route.abort()));
        assert.match((await target.allInnerTexts()).join(), pattern);
      });
    };
    await app.visit();
    await app.shows("Manifests", /kind: Deployment/);
    await fail(page.locator(".findings"), /Could not load explanations/);

    await app.write(app.editor("templates/deployment.yaml"), "{{ nothing }}");
    await fail(app.problem(), /function "nothing" not defined/);
    await app.write(app.editor("templates/deployment.yaml"), 'at: {{ dateInZone "MST" 0 "Asia/Tokyo" }}');
    await fail(app.problem(), /Could not load support for time zones/);

    await page.unrouteAll();
    await Promise.all(asked.splice(0).map((route) => route.continue().catch(() => {})));
    await app.button("Try again").click();
    await app.shows("Manifests", /at: JST/);
  },
  { visit: false },
);

pageTest(
  "a chart that makes keys waits only for the key code, which is fetched again if that failed",
  async (app, page) => {
    await page.route("**/full-*.{xz,wasm}", () => {});
    await page.route("**/keys-*", (route) => route.abort());
    await app.visit();
    await app.shows("Manifests", /kind: Deployment/);
    const template = app.editor("templates/deployment.yaml");
    const certificate = '{{ $it := genSignedCert "a" (list "10.0.0.1") (list "a.test") 9 (genCA "ca" 9) }}';
    const copy = "buildCustomCert (b64enc $it.Cert) (b64enc $it.Key)";
    await app.write(template, `${certificate}cert: {{ (${copy}).Cert | quote }}`);
    await app.shows(app.problem(), /Could not load support for keys/);

    await page.unroute("**/keys-*");
    await app.button("Try again").click();
    await app.shows("Manifests", /BEGIN CERTIFICATE/);
    await app.write(template, 'key: {{ genPrivateKey "ed25519" | quote }}');
    await app.shows("Manifests", /BEGIN PRIVATE KEY/);
  },
  { visit: false },
);
