// Charts made for the benchmarks.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { root } from "./measure.js";

const scratch = mkdtempSync(join(tmpdir(), "chartroom-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

const header = (name) => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`;
const repeat = (count, text) => Array.from({ length: count }, (_, index) => text(index)).join("");

export function chartOf(files) {
  const folder = mkdtempSync(join(scratch, "chart-"));
  for (const [path, text] of Object.entries({ "Chart.yaml": header("demo"), ...files })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** The charts of tests/cases/runaway.json, whose texts are lists of strings and `[string, count]`. */
export function runaways() {
  const cases = JSON.parse(readFileSync(join(root, "tests/cases/runaway.json"), "utf8"));
  return cases.map(({ name, file = "templates/runaway.yaml", text }) => {
    const parts = text.map((part) => (Array.isArray(part) ? part[0].repeat(part[1]) : part));
    return [name, chartOf({ [file]: parts.join("") })];
  });
}

const OBJECTS = `{{- range $name, $item := .Values.items }}
---
apiVersion: v1
kind: {{ ternary "Secret" "ConfigMap" (hasSuffix "0" $name) }}
metadata:
  name: {{ $.Chart.Name }}-{{ $name }}
  labels: {{- include "labels" $ | nindent 4 }}
{{ ternary "stringData" "data" (hasSuffix "0" $name) }}: {{- toYaml $item | nindent 2 }}
{{- end }}
{{- define "labels" }}tag: {{ .Values.global.tag | quote }}{{ end }}`;

const items = (count, lines) =>
  `items:\n${repeat(count, (item) => `  item${item}:\n${repeat(lines, (line) => `    key${line}: text ${item} ${line}\n`)}`)}`;

const withObjects = (values) => ({ "values.yaml": `global:\n  tag: a\n${values}`, "templates/all.yaml": OBJECTS });

function umbrella(count) {
  const dependency = (index) => `  - { name: sub${index}, version: 1.0.0, condition: sub${index}.enabled }\n`;
  const files = { ...withObjects(""), "Chart.yaml": `${header("demo")}dependencies:\n${repeat(count, dependency)}` };
  for (let index = 0; index < count; index++) {
    const own = { "Chart.yaml": header(`sub${index}`), ...withObjects(`enabled: true\n${items(10, 20)}`) };
    for (const [path, text] of Object.entries(own)) files[`charts/sub${index}/${path}`] = text;
  }
  return chartOf(files);
}

/** Each makes a chart that is `scale` times the usual size. Setting `global.tag` changes all of its objects. */
export const GROWING = {
  "10 subcharts": (scale) => umbrella(10 * scale),
  "5,000 lines of values": (scale) => chartOf(withObjects(items(10, 500 * scale))),
  "200 objects": (scale) => chartOf(withObjects(items(200 * scale, 10))),
};
