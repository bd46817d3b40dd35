// How time and memory grow from a chart of the usual size to one ten times as large.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { GROWING, chartOf } from "./inputs.js";
import { CHARTROOM, heading, peakMemory, row, timeInTurns } from "./measure.js";

const otherTag = join(chartOf({ "other.yaml": "global:\n  tag: b\n" }), "other.yaml");

const JOBS = {
  template: (chart) => ["template", chart],
  check: (chart) => ["check", chart, "-f", join(chart, "values.yaml"), "--set", "global.tag=b,unread=1"],
  diff: (chart) => ["diff", chart, chart, "-f", join(chart, "values.yaml"), "--set", "global.tag=b"],
  values: (chart) => ["values", chart, "-f", join(chart, "values.yaml"), "--explain", "global.tag"],
  compare: (chart) => ["compare", chart, "--env", `a=${join(chart, "values.yaml")}`, "--env", `b=${otherTag}`],
  how: (chart) => {
    const owner = existsSync(join(chart, "charts")) ? "sub1" : "demo";
    return ["how", chart, `ConfigMap/${owner}-item1`, "data.key1=other"];
  },
};

heading("Usual size", "Command", "ms", "At ten times, ms", "MB", "At ten times, MB");
for (const [size, make] of Object.entries(GROWING)) {
  const charts = [make(1), make(10)];
  for (const [job, args] of Object.entries(JOBS)) {
    const commands = charts.map((chart) => [CHARTROOM, args(chart)]);
    row(size, job, ...timeInTurns(commands, 3), ...commands.map((command) => peakMemory(...command)));
  }
}
