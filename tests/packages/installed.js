// The archives of `./dev package`, installed outside the checkout, and what their tests share.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { chartOf, folderOf, packaged, root } from "../browser/harness.js";

const packages = join(root, "target/packages");

export const version = /^version = "(.*)"$/m.exec(readFileSync(join(root, "Cargo.toml"), "utf8"))[1];

export const run = (program, args, options) => execFileSync(program, args, { encoding: "utf8", ...options });

export const binaryArchive = () =>
  join(
    packages,
    readdirSync(packages).find((name) => name.startsWith(`chartroom-${version}-`)),
  );

function unpacked(archive) {
  const folder = folderOf("unpacked", { ".keep": "" });
  run("tar", ["-xzf", archive, "--strip-components=1", "-C", folder]);
  return folder;
}

export const unpackBinary = () => unpacked(binaryArchive());
export const unpackSite = () => unpacked(join(packages, `chartroom-site-${version}.tar.gz`));

/** A new project with these files and the npm package. */
export function npmProject(files = {}) {
  const folder = folderOf("project", { "package.json": '{ "type": "module" }', ...files });
  const archive = join(packages, `chartroom-${version}.tgz`);
  run("npm", ["install", "--offline", "--no-audit", "--no-fund", archive], { cwd: folder });
  return folder;
}

/** The first code block after `heading` in a page of the manual, or a later one. */
export function fromManual(page, heading, index = 0) {
  const text = readFileSync(join(root, "docs", page), "utf8");
  return [...text.slice(text.indexOf(`# ${heading}`)).matchAll(/^```\w+\n(.*?)^```/gms)][index][1];
}

const head = (apiVersion, kind) => `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: {{ .Release.Name }}\n`;

/** Version 2 has a newer image, and no longer reads `tier`. */
export const shop = (major) =>
  chartOf("shop", {
    "Chart.yaml": `apiVersion: v2\nname: shop\nversion: ${major}.0.0\n`,
    "values.yaml": "replicas: 1\npassword: open-sesame\n",
    "crds/carts.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: carts}\n",
    "templates/NOTES.txt": "Helm {{ .Capabilities.HelmVersion.Version }}",
    "templates/secret.yaml": `${head("v1", "Secret")}stringData:\n  password: {{ .Values.password }}\n`,
    "templates/job.yaml": `${head("batch/v1", "Job")}  annotations: {helm.sh/hook: pre-install}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: job}]}}}
`,
    "templates/deployment.yaml": `${head("apps/v1", "Deployment")}  namespace: {{ .Release.Namespace }}
  labels: {tier: ${major === 1 ? '{{ .Values.tier | default "none" }}' : "none"}}
spec:
  replicas: {{ required "give replicas" .Values.replicas }}
  template:
    spec:
      containers: [{name: shop, image: "shop:${major}"}]
    metadata: {labels: {app: shop}}
  selector: {matchLabels: {app: shop}}
`,
  });

/** The files that the manual's examples name. */
export const shopFiles = () => ({
  "shop-1.0.0.tgz": readFileSync(packaged(shop(1))),
  "shop-2.0.0.tgz": readFileSync(packaged(shop(2))),
  "small.yaml": "replicas: 2\n",
});
