import assert from "node:assert/strict";
import { chartOf, eventually, pageTest } from "./harness.js";

const chart = chartOf("shop", {
  "values.yaml": `image: {name: web, tag: "1.0"}
port: 80
password: first
podAnnotations: {}
service: {type: ClusterIP, nodePort: null}
`,
  "templates/web.yaml": `apiVersion: v1
kind: Pod
metadata:
  name: web
  {{- with .Values.podAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  restartPolicy: Never
  containers:
    - name: web
      image: {{ .Values.image.name }}:{{ .Values.image.tag }}
      args: [--port={{ .Values.port }}]
`,
  "templates/service.yaml": `apiVersion: v1
kind: Service
metadata:
  name: front
spec:
  type: {{ .Values.service.type }}
  ports:
    - port: {{ .Values.port }}
      {{- if and (eq .Values.service.type "NodePort") .Values.service.nodePort }}
      nodePort: {{ .Values.service.nodePort }}
      {{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  name: keys
data:
  password: {{ b64enc .Values.password }}
`,
});

const dialog = (page) => page.getByRole("dialog");
const hasValues = (app, text, name) => eventually(async () => assert.equal(await app.text(app.values(name)), text));

async function openOn(app, line, button) {
  await app.editor("Manifests").locator(".cm-line", { hasText: line }).first().click();
  await app.button(button).click();
  await dialog(app.page).waitFor();
}

async function want(page, value) {
  await page.getByLabel("Wanted value").fill(value);
  await page.keyboard.press("Enter");
}

pageTest("a line is changed by an edit that keeps comments, as one step to undo", async (app, page) => {
  const mine = "# Ours.\nimage:\n  name: acme # Our fork.\n";
  await app.open(chart);
  await app.write(app.values(), mine);
  await openOn(app, "image: acme:1.0", "Change this…");
  assert.equal(await page.getByLabel("Field", { exact: true }).inputValue(), "spec.containers[name=web].image");
  assert.equal(await page.getByLabel("Wanted value").inputValue(), "acme:1.0");
  await want(page, "acme:1.10");
  await app.shows(dialog(page), /The edit to my-values.yaml.*\+ {3}tag: "1.10".*Nothing else changes/s);
  await app.button("Make the edit").click();
  await hasValues(app, `${mine}  tag: "1.10"\n`);
  await app.shows("Manifests", /image: acme:1.10/);
  await app.shows(app.notice(), /Set image.tag in my-values.yaml/);

  await app.notice().getByRole("button", { name: "Undo" }).click();
  await hasValues(app, mine);
  await app.shows("Manifests", /image: acme:1.0\n/);
  await openOn(app, "password:", "Change this…");
  assert.equal(await page.getByLabel("Wanted value").inputValue(), "first");
  await want(page, "second");
  await app.button("Make the edit").click();
  await hasValues(app, `${mine}password: second\n`);
});

pageTest("a field is added with its switch, and what else changes is shown", async (app, page) => {
  await app.open(chart);
  await openOn(app, "- port: 80", "Add a field…");
  await page.keyboard.type("nodePort");
  assert.equal(await page.getByLabel("Field", { exact: true }).inputValue(), "spec.ports[0].nodePort");
  await want(page, "high");
  await app.shows(dialog(page), /A cluster would refuse the result.*nodePort/s);
  await want(page, "30080");
  await app.shows(
    dialog(page),
    /nodePort: 30080.*This also changes\s+Service\/front\s+spec.type ClusterIP → NodePort/s,
  );
  await page.keyboard.press("Enter");
  await app.shows("Manifests", /type: NodePort.*nodePort: 30080/s);

  await page.getByRole("option", { name: "web" }).click();
  await app.button("Add a field…").click();
  await page.getByLabel("Field", { exact: true }).fill('metadata.annotations["a.b/c"]');
  await want(page, "<b>true</b>");
  await app.shows(dialog(page), /a.b\/c: <b>true<\/b>/);
  await app.button("Make the edit").click();
  await app.shows("Manifests", /annotations:\n {4}a.b\/c: <b>true<\/b>/);
});

pageTest("with no way, the template line is named, and what was typed is kept", async (app, page) => {
  await app.open(chart);
  await openOn(app, "restartPolicy", "Change this…");
  await want(page, "Always");
  await app.shows(dialog(page), /No value goes into spec.restartPolicy of Pod\/web/);
  await app.button("Close").click();
  await app.button("Change this…").click();
  assert.equal(await page.getByLabel("Wanted value").inputValue(), "Always");
  await page.getByLabel("Field", { exact: true }).fill("spec..restartPolicy");
  await page.keyboard.press("Enter");
  await app.shows(dialog(page), /lacks a name after spec/);
  await page.getByLabel("Field", { exact: true }).fill("spec.restartPolicy");
  await page.keyboard.press("Enter");
  await dialog(page).getByRole("button", { name: "templates/web.yaml:9" }).click();
  await app.shows(page.locator(".cm-focused .cm-activeLine"), /restartPolicy: Never/);
});

pageTest("a --set that would win is named, and a failed render offers nothing", async (app, page) => {
  await app.open(chart);
  await page.getByLabel("--set").fill("port=81");
  await openOn(app, "- port: 81", "Change this…");
  await want(page, "82");
  await app.shows(dialog(page), /port would set .* but a --set flag wins/);
  await app.button("Close").click();
  await app.write(app.values(), "image: null");
  await app.problem().waitFor();
  await app.button("Change this…").waitFor({ state: "hidden" });
  await app.button("Add a field…").waitFor({ state: "hidden" });
});
