// What the benchmarks share. `./dev bench` builds the release binary and the site, and sets HELM4 and CHROMIUM.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const CHARTROOM = process.env.CHARTROOM ?? join(root, "target/release/chartroom");
export const HELM = process.env.HELM4;

const RUNS = 7;

export const percentile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.ceil(numbers.length * share) - 1];

export const geometricMean = (numbers) => Math.exp(numbers.reduce((sum, n) => sum + Math.log(n), 0) / numbers.length);

/** The archives and chart folders in `folder`, and each `NAME/chart.tgz`, as `[name, path]`. */
export function chartsIn(folder, names = []) {
  return readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    const isChart = name.endsWith(".tgz") || existsSync(join(path, "Chart.yaml"));
    const chart = isChart ? path : join(path, "chart.tgz");
    return existsSync(chart) && (names.length === 0 || names.includes(name)) ? [[name, chart]] : [];
  });
}

export const templateArgs = (chart) => ["template", "rel", chart, "--kube-version", "1.34.0"];

/** Runs a whole process once. */
export function run(program, args) {
  const start = performance.now();
  const { status, stderr } = spawnSync(program, args, { stdio: ["ignore", "ignore", "pipe"], encoding: "utf8" });
  return { ms: performance.now() - start, status, stderr };
}

/** The median milliseconds of each `[program, args]`, taking turns. Missing for one that fails. */
export function timeInTurns(commands, runs = RUNS) {
  const rounds = Array.from({ length: runs }, () => commands.map((command) => run(...command)));
  return commands.map((_, index) => {
    const results = rounds.map((round) => round[index]);
    const times = results.map(({ ms }) => ms);
    return results.every(({ status }) => status === 0) ? percentile(times, 0.5) : undefined;
  });
}

/** Peak resident megabytes, from the system's `time`. */
export function peakMemory(program, args) {
  const isGnu = process.platform === "linux";
  const { stderr } = run("/usr/bin/time", [isGnu ? "-v" : "-l", program, ...args]);
  const size = stderr?.match(/.*maximum resident set size.*/i)?.[0].match(/\d+/)[0];
  return size / (isGnu ? 1 << 10 : 1 << 20);
}

/** Prints a row of a Markdown table. */
export function row(...cells) {
  const text = (cell) => (typeof cell === "number" ? cell.toFixed(cell < 100 ? 1 : 0) : cell);
  console.log(`| ${cells.map(text).join(" | ")} |`);
}

export function heading(...titles) {
  console.log();
  row(...titles);
  row(...titles.map(() => "---"));
}
