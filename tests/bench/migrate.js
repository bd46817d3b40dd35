// How long `migrate` takes beside `helm template` of the new chart, from a usual values file to one ten times as long.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { CHARTROOM, HELM, heading, row, run, templateArgs, timeInTurns } from "./measure.js";

const COMPONENTS = 50;

/** Each setting's old key, its new key, its default, and the user's value. Seven of the ten move. */
const SETTINGS = [
  ["replicas", "replicaCount", 1, 3],
  ["imageTag", "image.tag", "v1", "v2"],
  ["pullPolicy", "image.pullPolicy", "IfNotPresent", "Always"],
  ["port", "containerPorts.http", 80, 8080],
  ["runAsUser", "podSecurityContext.runAsUser", 1000, 2000],
  ["debug", "logging.verbose", false, true],
  ["serviceType", "service.type", "ClusterIP", "NodePort"],
  ["priorityClassName", "priorityClassName", "normal", "high"],
  ["cpu", "cpu", "100m", "2"],
  ["memory", "memory", "64Mi", "1Gi"],
];

/** @type {(name: string, values: string[]) => string} */
const template = (name, [replicas, tag, policy, port, user, debug, type, priority, cpu, memory]) => `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-${name}
spec:
  replicas: {{ ${replicas} }}
  template:
    spec:
      priorityClassName: {{ ${priority} }}
      securityContext:
        runAsUser: {{ ${user} }}
      containers:
        - name: ${name}
          image: shop/${name}:{{ ${tag} }}
          imagePullPolicy: {{ ${policy} }}
          args: [serve{{ if ${debug} }}, --verbose{{ end }}]
          ports:
            - containerPort: {{ ${port} }}
          resources:
            limits: {cpu: {{ ${cpu} | quote }}, memory: {{ ${memory} }}}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-${name}
spec:
  type: {{ ${type} }}
  ports:
    - port: {{ ${port} }}
`;

const folder = mkdtempSync(join(tmpdir(), "chartroom-bench-"));
const names = Array.from({ length: COMPONENTS }, (_, index) => `part${index}`);

/** @type {(path: string, text: string) => string} */
function write(path, text) {
  const file = join(folder, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

/** @type {(components: string[], keyColumn: number, valueColumn: number) => string} */
function values(components, keyColumn, valueColumn) {
  const block = {};
  for (const setting of SETTINGS) {
    const [key, inner] = setting[keyColumn].split(".");
    block[key] = inner ? { ...block[key], [inner]: setting[valueColumn] } : setting[valueColumn];
  }
  const lines = Object.entries(block).map(([key, value]) => `  ${key}: ${JSON.stringify(value)}\n`);
  return components.map((name) => `${name}:\n${lines.join("")}`).join("");
}

const charts = ["old", "new"].map((chart, column) => {
  write(`${chart}/values.yaml`, values(names, column, 2));
  for (const name of names) {
    const keys = SETTINGS.map((setting) => `.Values.${name}.${setting[column]}`);
    write(`${chart}/templates/${name}.yaml`, template(name, keys));
  }
  return dirname(write(`${chart}/Chart.yaml`, `apiVersion: v2\nname: shop\nversion: ${column + 1}.0.0\n`));
});

heading("Values", "migrate, ms", "helm template, ms", "As many runs of helm template", "ms a value");
for (const count of [50, 100, 250, 500]) {
  const file = write("mine.yaml", values(names.slice(0, count / SETTINGS.length), 0, 3));
  const command = [CHARTROOM, ["migrate", "rel", ...charts, "-f", file]];
  const { status, stderr } = run(...command);
  if (status !== 0) throw new Error(`Not all of ${count} values were migrated:\n${stderr}`);
  const [own, helm] = timeInTurns([command, [HELM, templateArgs(charts[1])]], 3);
  row(String(count), own, helm, own / helm, own / count);
}
rmSync(folder, { recursive: true });
