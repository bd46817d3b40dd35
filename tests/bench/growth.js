// How time and memory grow from a chart of the usual size to one ten times as large.
import { join } from "node:path";
import { GROWING } from "./inputs.js";
import { CHARTROOM, heading, peakMemory, row, timeInTurns } from "./measure.js";

const JOBS = {
  template: (chart) => ["template", chart],
  check: (chart) => ["check", chart, "-f", join(chart, "values.yaml"), "--set", "global.tag=b,unread=1"],
  diff: (chart) => ["diff", chart, chart, "-f", join(chart, "values.yaml"), "--set", "global.tag=b"],
};

heading("Usual size", "Command", "ms", "At ten times, ms", "MB", "At ten times, MB");
for (const [size, make] of Object.entries(GROWING)) {
  const charts = [make(1), make(10)];
  for (const [job, args] of Object.entries(JOBS)) {
    const commands = charts.map((chart) => [CHARTROOM, args(chart)]);
    row(size, job, ...timeInTurns(commands, 3), ...commands.map((command) => peakMemory(...command)));
  }
}
