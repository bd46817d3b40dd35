// The runs whose profile tunes a release build. Code that none of them reaches is compiled to be small, not fast.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { examplesFolder, readFolder } from "../../web/examples/read.js";
import { GROWING, chartOf } from "./inputs.js";
import { root, run } from "./measure.js";

const [program] = process.argv.slice(2);
const COMPONENTS = ["server", "worker", "store", "cache"];
const FEATURES = ["ingress", "autoscaling", "persistence", "metrics", "migration"];
const typical = Object.fromEntries(await readFolder(join(root, "tests/bench/typical")));

/** An archive of the typical chart. Public charts hold far more templates than run, and a long README. */
function archive(components, edit = (text) => text) {
  const [common, server] = String(typical["values.yaml"]).split(/^server:\n/m);
  const enabled = { type: "object", properties: { enabled: { type: "boolean" } }, required: ["enabled"] };
  const files = {
    ...typical,
    "values.yaml":
      common + COMPONENTS.map((name, at) => `${name}:\n${server.replace("true", at < components)}`).join(""),
    "values.schema.json": JSON.stringify({ properties: Object.fromEntries(COMPONENTS.map((it) => [it, enabled])) }),
    "README.md": readFileSync(join(root, "README.md")),
  };
  for (const [path, text] of Object.entries(typical).filter(([path]) => path.startsWith("templates/"))) {
    for (const name of COMPONENTS)
      files[path.replace("/", `/${name}-`)] = `{{- if .Values.${name}.old }}${text}{{ end }}`;
  }
  const folder = chartOf(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, edit(String(text))])));
  execFileSync("tar", ["-czf", `${folder}.tgz`, "-C", dirname(folder), basename(folder)]);
  return `${folder}.tgz`;
}

const switchedOn = FEATURES.map((feature) => `  ${feature}:\n    enabled: true\n`).join("");
const own = chartOf({
  "few.yaml":
    "commonLabels:\n  team: shop\nserver:\n  replicaCount: 3\n  ingress:\n    className: other\n  replica: 2\n",
  "many.yaml": `server:\n${switchedOn}  kind: StatefulSet\n  auth:\n    password: correct-horse-9\n  rbac:\n    create: false\n`,
  "none.yaml": "",
});
const [few, many, none] = ["few", "many", "none"].map((name) => join(own, `${name}.yaml`));
const [small, large] = [archive(1), archive(4)];
const next = archive(4, (text) => text.replaceAll("replicaCount", "replicas").replace("1.4.0", "2.0.0"));

const usual = [small, large].flatMap((chart) => [
  ["template", "web", chart, "--kube-version", "1.34.0"],
  ...[few, many].flatMap((values) => [
    ["template", "web", chart, "-f", values],
    ["check", "web", chart, "-f", values],
    ["diff", "web", chart, chart, "--old-values", none, "-f", values],
  ]),
]);
const examples = readdirSync(examplesFolder, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => join(examplesFolder, name));
const rare = [
  ...["template", "check"].map((command) => [command, small, "--set", "server.tls.enabled=true"]),
  ["diff", small, small, "--old-values", none, "--set", "server.tls.enabled=true"],
  ...["text", "json", "markdown"].map((format) => ["diff", large, next, "-f", few, "-o", format]),
  ["migrate", large, next, "-f", few],
  ["values", large, "-f", few, "--explain", "server.replicaCount"],
  ["compare", large, "--env", `a=${few}`, "--env", `b=${many}`],
  ["how", "web", small, "Deployment/web-typical-server", "spec.replicas=3"],
  ...Object.values(GROWING).map((make) => ["template", make(1)]),
  ...examples.map((chart) => ["diff", chart, chart, "--old-values", none, "-f", `${chart}.values.yaml`]),
];

for (const args of [...usual, ...usual, ...usual, ...rare]) {
  const { status, stderr } = run(program, args);
  if (status !== 0) throw new Error(`${args.join(" ")} failed: ${stderr}`);
}
