// How long `how` takes beside `helm template`, for the questions that people ask of a chart's first workload.
import { spawnSync } from "node:child_process";
import { CHARTROOM, HELM, chartsIn, geometricMean, heading, percentile, row, run, templateArgs } from "./measure.js";

const RUNS = 3;
const POD = "spec.template.spec";

/** The last has no answer in any chart, so the search goes through all that it has. */
const QUESTIONS = {
  "A field": `${POD}.containers[0].imagePullPolicy=Never`,
  "An image": `${POD}.containers[0].image=example.com/shop/web:2.0`,
  "A new field": "spec.template.metadata.annotations.team=blue",
  "A new item": `${POD}.containers[0].env[name=TEAM].value=blue`,
  "No answer": "apiVersion=apps/v9",
};

function workloadOf(chart) {
  const { stdout } = spawnSync(HELM, [...templateArgs(chart), "--no-hooks"], { encoding: "utf8", maxBuffer: 1 << 28 });
  for (const document of stdout.split(/^---$/m)) {
    const kind = document.match(/^kind: (Deployment|StatefulSet|DaemonSet)\s*$/m)?.[1];
    const name = document.match(/^metadata:\s*\n(?:[ #].*\n|\n)*? {2}name: "?([\w.-]+)/m)?.[1];
    if (kind && name) return `${kind}/${name}`;
  }
  return undefined;
}

const [folder, ...names] = process.argv.slice(2);
const ratios = [];
heading("Chart", "helm template, ms", ...Object.keys(QUESTIONS).map((title) => `${title}, in runs of that`));
for (const [name, chart] of chartsIn(folder, names)) {
  const object = workloadOf(chart);
  if (!object) continue;
  const asking = (question) => [CHARTROOM, ["how", "rel", chart, object, question, ...templateArgs(chart).slice(3)]];
  const commands = [[HELM, templateArgs(chart)], ...Object.values(QUESTIONS).map(asking)];
  const rounds = Array.from({ length: RUNS }, () => commands.map((command) => run(...command)));
  const failure = rounds.flat().find(({ status }) => status !== 0 && status !== 2);
  if (failure) throw new Error(`A question about ${name} failed:\n${failure.stderr}`);
  const median = (_, index) =>
    percentile(
      rounds.map((round) => round[index].ms),
      0.5,
    );
  const [helm, ...own] = commands.map(median);
  ratios.push(...own.map((ms) => ms / helm));
  row(name, helm, ...ratios.slice(-own.length));
}
heading("Questions", "Geometric mean, in runs of helm template", "95th percentile", "Slowest");
row(String(ratios.length), geometricMean(ratios), percentile(ratios, 0.95), Math.max(...ratios));
