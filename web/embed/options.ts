// Checks what a caller passed, since not every caller has types.
import { isBytes } from "./core.js";
import type { CommonOptions, DiffOptions, RenderOptions, Strategy } from "./types.js";

type Rule = [expected: string, accepts: (value: unknown) => boolean];

export const STRATEGIES: Strategy[] = ["default", "reuse-values", "reset-values", "reset-then-reuse-values"];

const isText = (value: unknown): boolean => typeof value === "string";
const isRecord = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === "[object Object]";
const isFile = (value: unknown): boolean => isText(value) || isBytes(value);
const isValues = (value: unknown): boolean =>
  isText(value) || (isRecord(value) && isText(value.name) && isText(value.text));

const oneOf = (...choices: unknown[]): Rule => [
  `one of ${choices.join(", ")}`,
  (value): boolean => choices.includes(value),
];
const text: Rule = ["a string", isText];
const flag = oneOf(true, false);
const texts: Rule = ["an array of strings", (value): boolean => Array.isArray(value) && value.every(isText)];
const values: Rule = ["an array of YAML texts", (value): boolean => Array.isArray(value) && value.every(isValues)];
const chart: Rule = [
  "the bytes of a chart archive, or an object of files by their paths",
  (value): boolean => isBytes(value) || (isRecord(value) && Object.values(value).every(isFile)),
];

const COMMON: Record<keyof CommonOptions, Rule> = {
  chart,
  values,
  set: texts,
  releaseName: text,
  namespace: text,
  kubeVersion: text,
  apiVersions: texts,
  helmVersion: oneOf(3, 4),
  showSecrets: flag,
};

export const RENDER: Record<keyof RenderOptions, Rule> = { ...COMMON, includeCrds: flag };

export const DIFF: Record<keyof DiffOptions, Rule> = {
  ...COMMON,
  oldChart: chart,
  oldValues: values,
  oldSet: texts,
  strategy: oneOf(...STRATEGIES),
  live: text,
  serverSide: flag,
};

export function check(options: unknown, rules: Record<string, Rule>): void {
  if (!isRecord(options)) throw new TypeError("expected an object of options, such as { chart, values }");
  const unknown = Object.keys(options).find((name) => !Object.hasOwn(rules, name));
  if (unknown) throw new TypeError(`${unknown} is not one of the options: ${Object.keys(rules).join(", ")}`);
  for (const [name, rule] of Object.entries(rules)) {
    const [expected, accepts] = rule;
    const isLeftOut = options[name] === undefined && rule !== chart;
    if (!isLeftOut && !accepts(options[name])) throw new TypeError(`${name} must be ${expected}`);
  }
}
