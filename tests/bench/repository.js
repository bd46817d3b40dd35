// A one-line change in a repository of many releases, against `helm template` on both sides of each.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chartOf } from "./inputs.js";
import { CHARTROOM, HELM, chartsIn, heading, peakMemory, row, run, timeInTurns } from "./measure.js";

const [folder, ...names] = process.argv.slice(2);
const REPOSITORY = "https://charts.example.com";

function folderOf(files) {
  const made = chartOf(files);
  rmSync(join(made, "Chart.yaml"));
  return made;
}

// Only charts that render with their defaults take part, under the names that `--charts` looks for.
const packed = folderOf({});
const charts = chartsIn(folder, names).flatMap(([, path]) => {
  if (run(HELM, ["template", "rel", path, "--set", "podLabels.team=a"]).status !== 0) return [];
  const metadata = execFileSync(HELM, ["show", "chart", path], { encoding: "utf8" });
  const [name, version] = ["name", "version"].map((key) => metadata.match(RegExp(`^${key}: "?([^"\n]+)`, "m"))[1]);
  if (path.endsWith(".tgz")) execFileSync("cp", [path, join(packed, `${name}-${version}.tgz`)]);
  else execFileSync(HELM, ["package", path, "--destination", packed]);
  return [{ name, version, path: join(packed, `${name}-${version}.tgz`) }];
});
const chartFor = (index) => charts[index % charts.length];

const object = (apiVersion, kind, name, namespace, spec) =>
  JSON.stringify({ apiVersion, kind, metadata: { name, namespace }, spec }, null, 1);
const kustomization = (name, path) =>
  object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, "flux-system", {
    path,
    prune: true,
    sourceRef: { kind: "GitRepository", name: "flux-system" },
  });

/** Each gives the files that declare one release. Flux has one Kustomization for every 20. */
const TOOLS = {
  Flux: (index, values) => ({
    "cluster/sync.yaml": kustomization("flux-system", "cluster"),
    "cluster/charts.yaml": object("source.toolkit.fluxcd.io/v1", "HelmRepository", "charts", "apps", {
      url: REPOSITORY,
    }),
    [`cluster/team-${Math.floor(index / 20)}.yaml`]: kustomization(
      `team-${Math.floor(index / 20)}`,
      `apps/${Math.floor(index / 20)}`,
    ),
    [`apps/${Math.floor(index / 20)}/r${index}.yaml`]: object(
      "helm.toolkit.fluxcd.io/v2",
      "HelmRelease",
      `r${index}`,
      "apps",
      {
        chart: {
          spec: {
            chart: chartFor(index).name,
            version: chartFor(index).version,
            sourceRef: { kind: "HelmRepository", name: "charts" },
          },
        },
        values,
      },
    ),
  }),
  "Argo CD": (index, valuesObject) => ({
    [`apps/r${index}.yaml`]: object("argoproj.io/v1alpha1", "Application", `r${index}`, "argocd", {
      destination: { name: "in-cluster", namespace: "apps" },
      source: {
        repoURL: REPOSITORY,
        chart: chartFor(index).name,
        targetRevision: chartFor(index).version,
        helm: { valuesObject },
      },
    }),
  }),
};

function repositoryOf(declare, count) {
  const releases = Array.from({ length: count }, (_, index) => declare(index, { podLabels: { team: `t${index}` } }));
  const cwd = folderOf(Object.assign({}, ...releases));
  for (const step of ["init --quiet", "add .", "commit --quiet --message base"]) {
    execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.com", ...step.split(" ")], { cwd });
  }
  for (const [path, text] of Object.entries(declare(0, { podLabels: { team: "changed" } }))) {
    writeFileSync(join(cwd, path), text);
  }
  return cwd;
}

let helmMs = 0;
for (let index = 0; index < 400; index++) {
  const release = Math.floor(index / 2);
  helmMs += run(HELM, ["template", `r${release}`, chartFor(release).path, "--set", `podLabels.team=t${release}`]).ms;
}
console.log(`\n${charts.length} charts. Helm takes ${helmMs.toFixed(0)} ms for both sides of 200 releases.`);

heading("Tool", "200 releases, ms", "Times faster than Helm", "2,000 releases, ms", "200, peak MB", "2,000, peak MB");
for (const [tool, declare] of Object.entries(TOOLS)) {
  const review = (count) => ["review", repositoryOf(declare, count), "--base", "HEAD", "--charts", packed, "--offline"];
  const commands = [200, 2000].map((count) => [CHARTROOM, review(count)]);
  const [usual, large] = timeInTurns(commands, 3);
  row(tool, usual, helmMs / usual, large, ...commands.map((command) => peakMemory(...command)));
}
