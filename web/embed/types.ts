// The npm package's public types. Findings and reviews are the JSON that the command line prints.

/** A chart archive (`.tgz`), or the files of a chart's folder by their paths. */
export type Chart = Uint8Array | ArrayBuffer | Record<string, string | Uint8Array>;

/** A values file: YAML, with a name for findings to use if you like. */
export type ValuesFile = string | { name: string; text: string };

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export type Values = Record<string, Json>;

export type Strategy = "default" | "reuse-values" | "reset-values" | "reset-then-reuse-values";

export interface CommonOptions {
  chart: Chart;
  /** As with `-f`: later files win. */
  values?: ValuesFile[];
  /** Each as the argument of one `--set`. */
  set?: string[];
  /** By default `release-name`. */
  releaseName?: string;
  /** By default `default`. */
  namespace?: string;
  /** By default that of the Helm version. */
  kubeVersion?: string;
  /** Added to `.Capabilities.APIVersions`. */
  apiVersions?: string[];
  /** By default 4. */
  helmVersion?: 3 | 4;
  /** Leaves Secret data unmasked in findings and reviews. A manifest is never masked. */
  showSecrets?: boolean;
}

export interface RenderOptions extends CommonOptions {
  /** Puts the files of `crds/` in the manifest. */
  includeCrds?: boolean;
}

export interface DiffOptions extends CommonOptions {
  /** The installed chart. `chart` is the new one. */
  oldChart: Chart;
  /** The installed values. With neither this nor `oldSet`, they are `values`. */
  oldValues?: ValuesFile[];
  oldSet?: string[];
  /** What becomes of the installed values, by the name of `helm upgrade`'s flag. */
  strategy?: Strategy;
  /** Live objects, as `kubectl get --show-managed-fields -o yaml` prints them. */
  live?: string;
  /** By default it follows the live objects, or else the Helm version. */
  serverSide?: boolean;
}

export interface Rendered {
  /** What `helm template` prints, hooks included. */
  manifest: string;
  /** `values` and `set`, merged. */
  userValues: Values;
  /** What the templates see. */
  computedValues: Values;
  /** What `chartroom check` reports, worst first. */
  findings: Finding[];
  /** `NOTES.txt`, rendered. */
  notes: string;
  /** What Helm warns of on standard error. */
  warnings: string[];
}

export interface Finding {
  /** Such as `unused-value` or `restart`. */
  kind: string;
  severity: "error" | "warning" | "info";
  /** Names and values are between backticks. */
  message: string;
  /** The value, as `--set` would name it. */
  path?: string;
  /** As `Kind/name`. */
  object?: string;
  /** Where to look, most telling first. Lines and columns count from 1. */
  at: { file: string; line: number; column?: number; source: "chart" | "values" | "set" }[];
}

export interface ChartName {
  name: string;
  version: string;
  appVersion: string;
}

/** Changed lines with their context. */
export interface Hunk {
  /** The keys that enclose the first line. */
  heading: string;
  lines: { change: "same" | "removed" | "added"; text: string }[];
}

export interface ObjectReview {
  /** As `Kind/name`. */
  object: string;
  namespace: string | null;
  /** The name of the template that writes it, or that wrote it. */
  template: string;
  action: "create" | "update" | "delete" | "keep" | "none";
  /** How much the change matters: `unstable` would be there on any upgrade, and a fold stands for `folded`. */
  weight: "real" | "unstable" | "folded" | "unchanged";
  why: string;
  /** Whether Helm or the API server will refuse. */
  refused: boolean;
  /** The object as it will be. */
  after: Values | null;
  /** The fields that change or have drifted. */
  fields: { path: string; fate: string; old: Json; live: Json; new: Json; result: Json; why: string }[];
  /** The old manifest against the new. */
  hunks: Hunk[];
}

/** One part of a review's first screen. */
export interface Topic {
  /** Such as `versions`, `images` or `restarts`. */
  kind: string;
  title: string;
  /** How many of the facts the first screen has room for. */
  shown: number;
  /** With neither `old` nor `new`, `name` is a few words that introduce the note. */
  facts: { name: string; old?: string | null; new?: string | null; note: string; objects: string[] }[];
}

export interface Review {
  /** Whether the chart, the user-supplied values or an object differs in more than unstable fields. */
  changed: boolean;
  /** The answer in words, and how many objects the upgrade does what to. */
  summary: {
    title: string;
    headline: string;
    verdict: string;
    /** What the errors and warnings come to. */
    caution: string;
    counts: Record<string, number>;
    topics: Topic[];
    /** Positions in `objects`, in the order to read them. */
    order: number[];
  };
  release: string;
  namespace: string;
  oldChart: ChartName | null;
  newChart: ChartName;
  strategy: Strategy;
  serverSide: boolean;
  findings: Finding[];
  userValues: Values;
  computedValues: Values;
  valueChanges: { path: string; old?: Json; new?: Json }[];
  objects: ObjectReview[];
  /** Changes that only follow from others, and that `hunks` leave out. */
  folded: { summary: string; objects: string[] }[];
  /** The CustomResourceDefinitions that differ. */
  crds: { name: string; applied: boolean; summary: string }[];
  /** The hooks that will run, in their order. */
  hooks: { object: string; event: string; weight: number; hunks: Hunk[] }[];
  /** What the review needed and was not given. */
  assumptions: { why: string; objects: string[] }[];
}

/** The chart or the values are at fault. The message is Helm's, and the findings say where. */
export class ChartroomError extends Error {
  override readonly name = "ChartroomError";

  constructor(
    message: string,
    readonly findings: Finding[] = [],
  ) {
    super(message);
  }
}
