// A one-line change in a repository of many releases, against `helm template` on both sides of each.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chartOf } from "./inputs.js";
import { CHARTROOM, HELM, chartsIn, heading, peakMemory, row, run, timeInTurns } from "./measure.js";

const [folder, ...names] = process.argv.slice(2);
const COUNT = Number(process.env.RELEASES ?? 200);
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
  helmfile: (index, values) => ({
    [`helmfile.d/r${index}.yaml`]: JSON.stringify({
      repositories: [{ name: "charts", url: REPOSITORY }],
      releases: [
        {
          name: `r${index}`,
          chart: `charts/${chartFor(index).name}`,
          version: chartFor(index).version,
          values: [values],
        },
      ],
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
for (let index = 0; index < 2 * COUNT; index++) {
  const release = Math.floor(index / 2);
  helmMs += run(HELM, ["template", `r${release}`, chartFor(release).path, "--set", `podLabels.team=t${release}`]).ms;
}
console.log(`\n${charts.length} charts. Helm takes ${helmMs.toFixed(0)} ms for both sides of ${COUNT} releases.`);

const COUNTS = [COUNT, 10 * COUNT];
const columns = (unit) => [...COUNTS.map((count) => `${count} releases, ${unit}`), "Growth"];
heading("Tool", "Times faster than Helm", ...columns("ms"), ...columns("peak MB"));
for (const [tool, declare] of Object.entries(TOOLS)) {
  const review = (count) => {
    const args = ["review", repositoryOf(declare, count), "--base", "HEAD", "--charts", packed, "--offline"];
    // A review that missed the releases or the change would be quick too.
    const { stdout, stderr } = spawnSync(CHARTROOM, args, { encoding: "utf8", maxBuffer: 1 << 28 });
    assert.ok(stdout.endsWith(`This changes 1 of ${count} releases.\n`), stdout.slice(-2000) + stderr);
    return [CHARTROOM, args];
  };
  const commands = COUNTS.map(review);
  const times = timeInTurns(commands, 3);
  const memory = commands.map((command) => peakMemory(...command));
  row(tool, helmMs / times[0], ...times, times[1] / times[0], ...memory, memory[1] / memory[0]);
}
