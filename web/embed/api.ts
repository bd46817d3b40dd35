// What `import { render, diff } from "chartroom"` gives.
import { drawSurroundings } from "../js/engine.js";
import { ask, filesOf, type NamedText, withChart } from "./core.js";
import { check, DIFF, RENDER } from "./options.js";
import {
  ChartroomError,
  type CommonOptions,
  type DiffOptions,
  type Rendered,
  type RenderOptions,
  type Review,
  type ValuesFile,
} from "./types.js";

export * from "./types.js";

const named = (files: ValuesFile[] = []): NamedText[] =>
  files.map((file, index) => (typeof file === "string" ? { name: `values[${index}]`, text: file } : file));

/** The core takes these as the page's field has them, which is as they would be typed in a shell. */
const setField = (settings: string[] = []): string =>
  settings.map((setting) => `--set='${setting.replaceAll("'", "'\\''")}'`).join(" ");

async function call<T>(options: CommonOptions, job: object): Promise<T> {
  const { releaseName = "", namespace = "", kubeVersion = "", apiVersions = [], helmVersion = 4 } = options;
  const inputs = {
    values: named(options.values),
    set: setField(options.set),
    settings: { releaseName, namespace, kubeVersion, apiVersions: apiVersions.join(), helmVersion: `${helmVersion}` },
  };
  // What a call gives may reach a cluster, so no two calls share their randomness.
  const call = { surroundings: drawSurroundings(), inputs, showSecrets: options.showSecrets ?? false, job };
  const files = await filesOf(options.chart);
  return JSON.parse(await withChart(files, undefined, () => ask<string>({ inquire: { call } }))) as T;
}

/** Renders a chart as `helm template` does. Where Helm would fail, rejects with a `ChartroomError`. */
export async function render(options: RenderOptions): Promise<Rendered> {
  check(options, RENDER);
  return call(options, { render: { includeCrds: options.includeCrds ?? false } });
}

/** Reviews an upgrade as `chartroom diff -o json` does. Where that would fail, rejects with a `ChartroomError`. */
export async function diff(options: DiffOptions): Promise<Review> {
  check(options, DIFF);
  const { oldValues, oldSet, live = "", strategy = "default", serverSide } = options;
  if (serverSide && options.helmVersion === 3) throw new TypeError("serverSide needs helmVersion 4");
  const oldChart = await filesOf(options.oldChart).catch(({ message }: Error) => {
    throw new ChartroomError(`in the installed chart: ${message}`);
  });
  const installed = { chart: 0, values: named(oldValues ?? (oldSet ? [] : options.values)), set: setField(oldSet) };
  const merge = serverSide === undefined ? "auto" : serverSide ? "server-side" : "client-side";
  return call(options, { diff: { past: { charts: [oldChart], installed, live }, flags: { strategy, merge } } });
}
