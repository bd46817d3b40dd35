// `template` beside Helm's, on a folder of charts.
import { CHARTROOM, HELM, chartsIn, geometricMean, heading, peakMemory } from "./measure.js";
import { row, templateArgs, timeInTurns } from "./measure.js";

const [folder, ...names] = process.argv.slice(2);
const ratios = [];
heading("Chart", "Helm, ms", "chartroom, ms", "Times faster", "Helm, MB", "chartroom, MB");
for (const [name, chart] of chartsIn(folder, names)) {
  const commands = [HELM, CHARTROOM].map((program) => [program, templateArgs(chart)]);
  const [theirs, ours] = timeInTurns(commands);
  if (!theirs) continue;
  if (!ours) throw new Error(`chartroom fails on ${name}, which Helm renders`);
  ratios.push(theirs / ours);
  row(name, theirs, ours, theirs / ours, ...commands.map((command) => peakMemory(...command)));
}
console.log(`\nGeometric mean over ${ratios.length} charts: ${geometricMean(ratios).toFixed(1)} times faster`);
