// What `import { render, diff } from "chartroom"` gives.
import { drawEnv } from "../js/engine.js";
import { ask, filesOf, installedSpec, type NamedText, valuesSpec, withChart } from "./core.js";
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

const valuesOf = (files?: ValuesFile[], set: string[] = []): object =>
  valuesSpec(
    named(files),
    set.map((text) => ({ kind: "typed", text })),
  );

/** A `RenderSpec` of crates/model. */
function renderSpec(options: CommonOptions): object {
  const { releaseName, namespace, kubeVersion, apiVersions = [], helmVersion = 4 } = options;
  const release = { name: releaseName || undefined, namespace: namespace || undefined };
  return {
    values: valuesOf(options.values, options.set),
    options: {
      helm: `${helmVersion}`,
      release,
      kubeVersion: kubeVersion || undefined,
      apiVersions: apiVersions.flatMap((names) => names.split(",")).filter(Boolean),
    },
  };
}

async function call<T>(options: CommonOptions, asked: object): Promise<T> {
  // What a call gives may reach a cluster, so no two calls share their randomness.
  const call = { env: drawEnv(), showSecrets: options.showSecrets ?? false, function: asked };
  const files = await filesOf(options.chart);
  return JSON.parse(await withChart(files, undefined, () => ask<string>({ full: { call } }))) as T;
}

/** Renders a chart as `helm template` does. Where Helm would fail, rejects with a `ChartroomError`. */
export async function render(options: RenderOptions): Promise<Rendered> {
  check(options, RENDER);
  return call(options, { render: { spec: renderSpec(options), includeCrds: options.includeCrds ?? false } });
}

/** Reviews an upgrade as `chartroom diff -o json` does. Where that would fail, rejects with a `ChartroomError`. */
export async function diff(options: DiffOptions): Promise<Review> {
  check(options, DIFF);
  const { oldValues, oldSet, live = "", strategy = "default", serverSide } = options;
  if (serverSide && options.helmVersion === 3) throw new TypeError("serverSide needs helmVersion 4");
  const oldChart = await filesOf(options.oldChart).catch(({ message }: Error) => {
    throw new ChartroomError(`in the installed chart: ${message}`);
  });
  const installed = installedSpec(oldChart, valuesOf(oldValues ?? (oldSet ? [] : options.values), oldSet), live);
  return call(options, { diff: { render: renderSpec(options), flags: { strategy, serverSide }, installed } });
}
