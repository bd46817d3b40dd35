// How soon the default limits stop a runaway chart.
import { runaways } from "./inputs.js";
import { CHARTROOM, heading, peakMemory, row, run } from "./measure.js";

heading("Chart", "Command", "Status", "ms", "MB");
for (const [name, chart] of runaways()) {
  for (const command of ["template", "check"]) {
    const { ms, status } = run(CHARTROOM, [command, chart]);
    row(name, command, String(status), ms, peakMemory(CHARTROOM, [command, chart]));
  }
}
